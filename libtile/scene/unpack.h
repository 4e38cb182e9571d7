// Tar and zip files. Links, devices, names that lead outside, and endless inflation are refused.
#ifndef SCENE_UNPACK_H
#define SCENE_UNPACK_H

#include <stdatomic.h>

#include "scene/spare_files.h"

// Only the folder must be given.
typedef struct {
    const char *folder;
    SpareFiles *spares;
    void (*before_member)(void *context, int64_t bytes); // may wait
    void *context;
    const atomic_bool *is_cancelled; // makes the unpacking fail
} UnpackTarget;

// Tells by the path's ending whether it is a package that we unpack.
bool unpack_knows(const char *path);

// Unpacks all members into the folder, verifies the format's checksums, and lists them.
MUST_CHECK bool unpack_all(const char *path, const UnpackTarget *target, FileListing *listing,
                           TileError *error);

// Lists the members of an uncompressed tar file where they lie; GDAL finds no sidecars beside such
// paths. The listing stays empty if the package has to be unpacked.
MUST_CHECK bool unpack_in_place(const char *path, FileListing *listing, TileError *error);

#endif
