// The algorithms that are installed: those on $TILE_ALGORITHM_PATH, then the built-in ones.
#ifndef ALGORITHM_REGISTRY_H
#define ALGORITHM_REGISTRY_H

#include "algorithm/manifest.h"
#include "algorithm/source_files.h"

typedef struct {
    Manifest manifest; // only as far as it could be read, if there is a fault
    char *folder;      // absolute
    bool is_built_in;
    char *fault; // why the manifest is unusable, or NULL
} Algorithm;

// The algorithms are kept in the order in which they were found.
typedef struct {
    Algorithm *items;
    size_t count;
} AlgorithmRegistry;

// The caller frees the registry whatever the result.
MUST_CHECK bool registry_load(AlgorithmRegistry *registry, TileError *error);
void registry_free(AlgorithmRegistry *registry);

// Changes when an algorithm comes or goes, or a plug-in's file changes. No file is read for it.
Fingerprint registry_stamp(void);

// Does the same for the tables, and for the files that plug-ins use outside their folders.
Fingerprint registry_stamp_other_files(const AlgorithmRegistry *registry);

// Tells whether some manifest, usable or not, has or may have this name.
bool registry_has(const AlgorithmRegistry *registry, const char *name);

// `version` may be NEWEST_VERSION. Fails rather than pass over a faulty manifest that may be meant.
const Algorithm *registry_find(const AlgorithmRegistry *registry, const char *name, long version,
                               TileError *error);

// Of its revision, its tables, the files that it declares, and a plug-in's folder. It is the same
// on every host.
MUST_CHECK bool algorithm_fingerprint(const Algorithm *algorithm, Fingerprint *print,
                                      TileError *error);

// Does the same, and lists the files as source_files_add does.
MUST_CHECK bool algorithm_list_code(const Algorithm *algorithm, SourceFiles *files, KeyMap *cache,
                                    Fingerprint *print, TileError *error);

#endif
