// The part of a level's grid that a mosaic shows.
#ifndef MOSAIC_FRAME_H
#define MOSAIC_FRAME_H

#include "mosaic/mosaic.h"

enum { GEOTRANSFORM_TERMS = 6 };

// An edge this near a pixel's edge is meant to be on it.
static const double SNAP_PIXELS = 1e-4;

// Edges are counted in pixels from the south-west corner of the world. Across the antimeridian,
// the east edge lies past the world's end.
typedef struct {
    Level level;
    int64_t west, south, east, north;
    int reduction; // pixels of the grid along one pixel of the frame; it divides every edge
} MosaicFrame;

// A block of a cell's pixels and its place in the frame, all in the frame's pixels.
typedef struct {
    int column, row, width, height;
    int frame_column, frame_row;
} Patch;

// Drops the tiles that lie outside the box or region, and frames the rest.
MUST_CHECK bool frame_tiles(const MosaicRequest *request, TileList *list, MosaicFrame *frame,
                            TileError *error);

// Makes each pixel of the frame span up to `max_factor` pixels of the grid along each side.
void frame_reduce(MosaicFrame *frame, double max_factor);

int64_t frame_width(const MosaicFrame *frame);
int64_t frame_height(const MosaicFrame *frame);
void frame_geotransform(const MosaicFrame *frame, double terms[GEOTRANSFORM_TERMS]);

// Where a cell shows, and how often: twice if the frame begins and ends in it.
int frame_patches(const MosaicFrame *frame, Cell cell, Patch patches[2]);

#endif
