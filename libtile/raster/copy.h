// Rasters on any grid, and copying between them.
#ifndef RASTER_COPY_H
#define RASTER_COPY_H

#include "raster/raster.h"

TileGrid grid_of_raster(const Raster *raster);
TileGrid grid_of_cell(Cell cell);
TileGrid grid_with_margin(TileGrid grid, int margin);

// Starts a raster with the type, nodata, scale, palette and tags of `model`. Every pixel is
// invalid.
MUST_CHECK bool raster_start_like(const Raster *model, TileGrid grid, Raster *raster,
                                  TileError *error);

// Keeps only the pixels of a window, and frees the rest.
MUST_CHECK bool raster_crop(Raster *raster, int left, int top, int width, int height,
                            TileError *error);

// Tells whether their stored values mean the same.
bool raster_is_alike(const Raster *a, const Raster *b);

// Copies `count` stored values and their validity between rasters that are alike.
void raster_copy_pixels(const Raster *from, size_t first, size_t count, Raster *to, size_t at);

#endif
