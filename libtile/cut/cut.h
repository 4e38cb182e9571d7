// Cuts packages into an archive.
#ifndef CUT_CUT_H
#define CUT_CUT_H

#include "raster/raster.h"
#include "scene/scene.h"
#include "warp/terrain.h"

enum { DEFAULT_MAX_FILES = 100000 };

typedef struct {
    const char *archive;
    const char *attempt_folder; // a worker's, to stage in; NULL for a work area of its own
    uint32_t levels;            // a bit for each; none means each image's default
    const char *bands;          // names or roles with commas between, or NULL for all
    bool has_box;
    Box box;
    const char *region; // may be NULL
    bool has_resampling;
    Resampling resampling;
    TerrainFiles terrain; // used if it names a DEM
    bool has_height;
    double height;
    const char *reference; // may be NULL
    Compression compression;
    SceneOverrides overrides;
    double settle_seconds;
    size_t max_files; // for one scene
    bool is_dry_run, is_forced;
    bool takes_only_items; // a confined cutter that has the network opens no packages
    int jobs;
} CutOptions;

typedef struct Cutter Cutter;

// The options must outlive the cutter.
MUST_CHECK bool cutter_open(const CutOptions *options, Cutter **cutter, TileError *error);
void cutter_close(Cutter *cutter); // accepts NULL

// Cuts a package, every package in a folder, or STAC items. Prints the tiles' paths and reports
// its errors. The items of a mosaic wait for cutter_finish, since more of them may follow.
// Packages may wait too, in their order, while they are being unpacked.
void cutter_cut(Cutter *cutter, const char *path);

// Cuts the first package that waits, when no other input is at hand. Returns false if none waits.
bool cutter_cut_waiting(Cutter *cutter);

void cutter_finish(Cutter *cutter);

// For a process that is about to end by a signal: removes the files of the open cutter.
void cutter_remove_scratch(void);

#endif
