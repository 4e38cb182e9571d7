// The bands of a mosaic: which tiles make each, which lie on top, and how values are stored.
#ifndef MOSAIC_BANDS_H
#define MOSAIC_BANDS_H

#include "mosaic/mosaic.h"
#include "raster/observation.h"
#include "render/band.h"

#define MOSAIC_DATE_TAG "DATE"

// A tile, with what its header tells.
typedef struct {
    const ListedTile *tile;
    size_t band;
    SceneOrigin origin;
    int64_t observed; // the earliest time among the scenes of its observation
    SampleType type;
    bool has_nodata;
    SampleValue nodata;
    double scale, offset;
} MosaicTile;

typedef struct {
    MosaicTile *tiles; // by cell, then band, then from the top down
    size_t tile_count;
    MosaicBand *bands;
    size_t band_count;
    // If the bands are by date, band i is variable i % variable_count on day i / variable_count.
    int *days;
    size_t variable_count;
    SampleType type;
    bool has_nodata; // else a mask tells what is valid
    SampleValue nodata;
} MosaicBands;

// Refuses a sorted list with tiles of several levels or collections.
MUST_CHECK bool mosaic_bands_check_names(const TileList *list, TileError *error);

// Reads the headers, and refuses tiles that do not belong together. The list must outlive the
// result, which is to be freed also after a failure.
MUST_CHECK bool mosaic_bands_plan(const MosaicRequest *request, const TileList *list,
                                  MosaicBands *mosaic_bands, TileError *error);

void mosaic_bands_free(MosaicBands *mosaic_bands);

// The earliest and latest times of acquisition. Returns false if any is unknown.
bool mosaic_bands_period(const MosaicBands *mosaic_bands, int64_t *first, int64_t *last);

// The position after the last tile that shares a cell with the one at `first`.
size_t mosaic_bands_cell_end(const MosaicBands *mosaic_bands, size_t first);

#endif
