// A mosaic's pixels while it is made. They lie in a file, so that memory does not grow with the
// area.
#ifndef MOSAIC_CANVAS_H
#define MOSAIC_CANVAS_H

#include <gdal.h>

#include "mosaic/plan.h"
#include "warp/rect.h"

// No rectangle that is written at once has a longer side.
enum { CANVAS_MAX_PIECE = TILE_SIZE };

// The planes are the mosaic's bands, and then a mask of bytes if it has no nodata.
typedef struct MosaicCanvas {
    const MosaicPlan *plan;
    Rect whole;
    GDALDatasetH dataset; // borrowed; NULL if the pixels are in a file of our own
    struct CanvasFile *file;
} MosaicCanvas;

// Makes a blank canvas in the staging folder. Close it also after a failure.
MUST_CHECK bool canvas_create(const MosaicPlan *plan, const char *name, int width, int height,
                              MosaicCanvas *canvas, TileError *error);

// A canvas for pixels that GDAL is to read, or has written. An extra band is taken as the mask.
MosaicCanvas canvas_of_dataset(const MosaicPlan *plan, GDALDatasetH dataset);

// Removes its file. Accepts {0}, and leaves that.
void canvas_close(MosaicCanvas *canvas);

int canvas_plane_count(const MosaicCanvas *canvas);
SampleType canvas_plane_type(const MosaicCanvas *canvas, int plane);

// Sets pixels to what the plane holds where nothing was written: nodata, or zero.
void canvas_fill_blank(const MosaicCanvas *canvas, int plane, void *pixels, size_t count);

// Threads may write at once, but no pixel twice. The rows of `pixels` are `stride` samples apart.
MUST_CHECK bool canvas_write(const MosaicCanvas *canvas, int plane, Rect rect, const void *pixels,
                             int stride, TileError *error);

// Threads may read at once, when all writing is done. The rectangle may pass the far edges.
MUST_CHECK bool canvas_read(const MosaicCanvas *canvas, int plane, Rect rect, void *pixels,
                            TileError *error);

// True only if nothing was written there in any plane.
bool canvas_is_blank(const MosaicCanvas *canvas, Rect rect);

// The canvas cut into rectangles of this size, row by row. Those at the far edges are smaller.
int canvas_part_count(const MosaicCanvas *canvas, int width, int height);
Rect canvas_part(const MosaicCanvas *canvas, int width, int height, int index);

// Writes all the bytes to a file of the staging folder. A failure is reported as the output's.
MUST_CHECK bool staged_write(const MosaicPlan *plan, int descriptor, const void *bytes, size_t size,
                             int64_t offset, TileError *error);

#endif
