// Large files that are no longer needed, and that new ones may overwrite. Overwriting costs the
// kernel less than half as much as freeing one file's pages and clearing others for the next.
#ifndef SCENE_SPARE_FILES_H
#define SCENE_SPARE_FILES_H

#include <stdint.h>

#include "scene/listing.h"

typedef struct {
    char *path;
    int64_t size; // 0 once it is taken
} SpareFile;

// Starts as {0}.
typedef struct {
    SpareFile *items;
    size_t count;
} SpareFiles;

// Takes note of those among the listed files that are large enough.
SpareFiles spare_files_among(const FileListing *listing);
void spare_files_free(SpareFiles *spares); // leaves the files

// Moves the file that is nearest to `size` to `path`, and returns its size. Returns 0 if none
// suits, or if `path` exists.
int64_t spare_files_take(SpareFiles *spares, int64_t size, const char *path);

#endif
