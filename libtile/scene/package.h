// Opens whatever a user received, and finds the scenes in it.
#ifndef SCENE_PACKAGE_H
#define SCENE_PACKAGE_H

#include "scene/listing.h"
#include "scene/scene.h"

typedef struct {
    FileListing listing;
    Signature signature; // of the package, from before it was unpacked
} UnpackedPackage;

typedef struct {
    SceneOverrides overrides;
    const char *work_folder;  // empty, and removed by the caller: for what must be unpacked
    const char *cache_folder; // NULL, or where content hashes are kept between runs; may not exist
    int jobs;
    const char *bands;               // as for band_list.h; only an item leaves the others out
    const UnpackedPackage *unpacked; // NULL, or what the work folder holds already
} PackageOptions;

// Owns all that it points to.
typedef struct {
    Scene *scenes;
    size_t scene_count;
    size_t problem_count; // images that were reported as errors and left out
} Package;

typedef void PackageVisitor(void *context, const char *path);

// Visits `path` if it is one package or raster; else every package and raster in that folder and
// below it, in name order. Passes over those changed in the last `settle_seconds`, and over
// archives of tiles. Reports its own errors.
void package_find(const char *path, double settle_seconds, PackageVisitor *visit, void *context);

// Checksums have been verified when this succeeds. An image that cannot be used is reported, and
// the others are still given; with none left, it fails. Warnings are reported too.
MUST_CHECK bool package_open(const char *path, const PackageOptions *options, Package *package,
                             TileError *error);

void package_close(Package *package); // accepts {0}

// For a package that is costly to open (a .tar.gz), a cheap hash that changes when its content
// does. Returns false for any other.
bool package_quick_hash(const char *path, Fingerprint *hash);

// The location of the providers' scenes in a package that is one file.
Fingerprint package_location(const char *path);

#endif
