// The files of a folder or a package, wherever their bytes lie.
#ifndef SCENE_LISTING_H
#define SCENE_LISTING_H

#include "base/file.h"

enum { LISTING_MAX_DEPTH = 32, METADATA_MAX_BYTES = 8 << 20 };

typedef struct {
    char *name;  // from the top of the listing; a folder's ends with a slash
    char *path;  // for GDAL
    char *label; // for messages
} ListedFile;

// In the order of their names, once sorted.
typedef struct {
    ListedFile *members;
    size_t count;
} FileListing;

void listing_add(FileListing *listing, const char *name, const char *path, const char *label);
void listing_sort(FileListing *listing);
void listing_free(FileListing *listing);

// Lists, and sorts, what starts with `start` in a folder ("" for the current one) and in `depth`
// levels below it. Hidden files are left out.
MUST_CHECK bool listing_read_folder(const char *folder, const char *start, int depth,
                                    FileListing *listing, TileError *error);

// The members whose names start with `start`. They still belong to `listing`.
FileListing listing_starting(const FileListing *listing, const char *start);

// The member of this name, in any letter case, or NULL.
const ListedFile *listing_find(const FileListing *listing, const char *format, ...) PRINTF_LIKE(2);

// The first member whose name matches, as for name_matches, or NULL.
const ListedFile *listing_match(const FileListing *listing, const char *pattern);

// The same among those that follow `member`, which is one of the listing's.
const ListedFile *listing_match_after(const FileListing *listing, const ListedFile *member,
                                      const char *pattern);

// Hidden files, and what macOS adds to a zip.
bool name_is_hidden(const char *name);

// Whether the name matches an extended regular expression, in any letter case. `length`, unless
// NULL, receives where the match starts.
bool name_matches(const char *name, const char *pattern, size_t *length);

bool member_is_folder(const ListedFile *member);

// Whether both texts occur in the first kilobytes of the file, in any letter case.
bool member_mentions(const ListedFile *member, const char *first, const char *second);

// Reads a metadata file and adds a NUL. The caller frees *bytes with CPLFree, come what may.
MUST_CHECK bool member_read(const ListedFile *member, char **bytes, size_t *size, TileError *error);

#endif
