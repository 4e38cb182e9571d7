// Resamples a source onto a longitude and latitude grid.
#ifndef WARP_WARP_H
#define WARP_WARP_H

#include "warp/sampler.h"

// Heights above the ellipsoid for each pixel of a grid.
typedef struct {
    float *heights;
    uint8_t *gaps; // 1 where the DEM has none, and a stand-in is given
    bool has_gaps, keeps_gaps;
    size_t gaps_met; // added to: the gaps that fell within the source
} HeightGrid;

typedef struct {
    const Geometry *geometry;
    Source *source;
    const WindowReader *reader; // stands in for the source, if that is NULL
    Resampling resampling;
    double height;           // of the ground, for an RPC...
    HeightGrid *height_grid; // ...unless this is given
    // For a source of flags that has been warped already: the search for worse codes. The geometry
    // and resampling are then the other band's, and `flags_wrap` is the source's own wrap.
    const WorstSearch *worst;
    Wrap flags_wrap;
} Warp;

Grid cell_grid(Cell cell);
Rect grid_whole(const Grid *grid);

// The pixels of the grid that the box reaches, and a few more. The box may run past 180 degrees.
Rect grid_clip(const Grid *grid, Box box);

// Writes the valid pixels within `clip` into a plane for each of the source's bands.
MUST_CHECK bool warp_run(const Warp *warp, Sampler *sampler, const Grid *grid, Rect clip,
                         const Plane *planes, TileError *error);

// Tells whether any pixel within `clip` falls in the source, which is not read.
bool warp_touches(const Warp *warp, Sampler *sampler, const Grid *grid, Rect clip);

#endif
