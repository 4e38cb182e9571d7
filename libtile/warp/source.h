// The pixels of some bands of one raster, read by windows in the fastest way that it allows.
#ifndef WARP_SOURCE_H
#define WARP_SOURCE_H

#include "warp/layout.h"

typedef struct Source Source;

typedef struct {
    int threads;
    size_t cache_bytes;
    const char *work_folder;
    bool will_shrink;
    int coarse_spacing; // 0, or the spacing of one of the file's own overviews to shrink to
    bool will_read_all;
} SourceOptions;

// The layout's part, type, bands and alpha are given.
MUST_CHECK bool source_open(const Layout *layout, const SourceOptions *options, Source **source,
                            TileError *error);
void source_close(Source *source); // accepts NULL

const Layout *source_layout(const Source *source);

// Returns the bytes that one pixel takes in a window's memory.
size_t source_pixel_bytes(const Source *source);

// Fills the window's spans, and points its bands and masks at them. It is thread-safe.
MUST_CHECK bool source_read(Source *source, Window *window, TileError *error);

// Makes another source of a sample of every so many pixels, which the caller closes. The result
// does not depend on what was read before. Call it once, after all reading has ended, since the
// sample is often gathered on the way.
MUST_CHECK bool source_shrink(Source *source, Source **shrunk, TileError *error);

// Tells whether source_shrink may be called while other threads read, and costs no more for it.
bool source_can_shrink_early(const Source *source);

// The spacing that source_shrink gives a source of ordinary size.
int source_sample_spacing(int width, int height, int coarse_spacing);

// 1, or in a shrunk source the original pixels between samples.
int source_spacing(const Source *source);

#endif
