// Heights above the ellipsoid, from a DEM and the geoid.
#ifndef WARP_TERRAIN_H
#define WARP_TERRAIN_H

#include "warp/warp.h"

typedef struct Terrain Terrain;

typedef struct {
    const char *dem;
    const char *geoid; // NULL for the DEM's own, from PROJ's data, or else EGM96
    bool has_datum;    // the user says what the heights are above, whatever the DEM declares
    bool is_ellipsoidal;
    const char *underlay; // NULL, or coarse heights for the DEM's gaps
} TerrainFiles;

// The terrain under one image, sampled coarsely.
typedef struct {
    Grid grid;
    float *heights; // NaN in gaps
    uint8_t *gaps;  // 1 where the DEM has no height, even if the underlay has
    double lowest, highest, mean;
    Fingerprint fingerprint; // of the heights, so that no path or format enters into it
} TerrainSummary;

MUST_CHECK bool terrain_open(const TerrainFiles *files, int threads, const char *work_folder,
                             Terrain **terrain, TileError *error);
void terrain_close(Terrain *terrain); // accepts NULL

// Tells whether the DEM's heights are taken as above the ellipsoid.
bool terrain_is_ellipsoidal(const Terrain *terrain);

// Room for a grid of this many pixels.
MUST_CHECK bool height_grid_allocate(HeightGrid *height_grid, size_t pixels, TileError *error);
void height_grid_free(HeightGrid *height_grid); // accepts {0}

// Sets the heights and gaps within `clip`, with `stand_in` as the height of gaps. Those that
// the underlay fills are marked, but do not set has_gaps. It is thread-safe.
MUST_CHECK bool terrain_fill(const Terrain *terrain, Sampler *sampler, const Grid *grid, Rect clip,
                             double stand_in, HeightGrid *height_grid, TileError *error);

// The heights are all NaN, and so is their mean, if the DEM has none in the box.
MUST_CHECK bool terrain_summarise(const Terrain *terrain, Sampler *sampler, Box box,
                                  TerrainSummary *summary, TileError *error);
void terrain_summary_free(TerrainSummary *summary); // accepts {0}

typedef struct {
    double lowest, highest, gap_share;
} TerrainPart;

// Of the samples that the box reaches.
TerrainPart terrain_summary_part(const TerrainSummary *summary, Box box);

// The nearest sample, or the mean in a gap.
double terrain_summary_height(const TerrainSummary *summary, Point place);

#endif
