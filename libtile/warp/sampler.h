// Resamples a block whose positions are known, reading as little of the source as will do.
#ifndef WARP_SAMPLER_H
#define WARP_SAMPLER_H

#include "warp/source.h"
#include "warp/worst.h"

// One thread's working memory.
typedef struct Sampler Sampler;

Sampler *sampler_new(void);          // NULL if memory ran out
void sampler_free(Sampler *sampler); // accepts NULL

// Returns the positions that mesh_map is to fill in.
Positions *sampler_positions(Sampler *sampler);

// Where the windows come from. `read` works as source_read does.
typedef struct {
    const Layout *layout;
    Rect extent;        // the pixels that a window may hold
    size_t pixel_bytes; // in a window's memory
    bool (*read)(void *context, Window *window, TileError *error);
    void *context;
} WindowReader;

typedef struct {
    WindowReader reader;
    Resampling resampling;
    const WorstSearch *worst; // if given, the positions and the resampling are another band's
    const Plane *planes;      // one for each band
    int grid_width;           // the length of their rows
} SamplerOptions;

// Writes the block's valid pixels into the planes.
MUST_CHECK bool sampler_run(Sampler *sampler, const SamplerOptions *sampling, TileError *error);

#endif
