// The algorithms that are installed: those on $TILE_ALGORITHM_PATH, then the built-in ones.
#ifndef RUN_LIBRARY_H
#define RUN_LIBRARY_H

#include "base/fingerprint.h"
#include "run/manifest.h"

typedef struct {
    Manifest manifest; // only as far as it could be read, if there is a fault
    char *folder;      // absolute
    bool is_built_in;
    char *fault; // why the manifest is unusable, or NULL
} Algorithm;

// In the order found.
typedef struct {
    Algorithm *items;
    size_t count;
} Library;

// The caller frees the library whatever the result.
MUST_CHECK bool library_load(Library *library, TileError *error);
void library_free(Library *library);

// Changes when an algorithm comes or goes, or a plug-in's file changes. No file is read for it.
Fingerprint library_stamp(void);

// Whether some manifest, usable or not, has or may have this name.
bool library_has(const Library *library, const char *name);

// `version` may be NEWEST_VERSION. Fails rather than pass over a faulty manifest that may be meant.
const Algorithm *library_find(const Library *library, const char *name, long version,
                              TileError *error);

// Of a plug-in's files. A built-in algorithm's version alone stands for its code.
MUST_CHECK bool algorithm_fingerprint(const Algorithm *algorithm, Fingerprint *print,
                                      TileError *error);

#endif
