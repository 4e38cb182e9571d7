// The values that tilesample takes from one tile, and what they are.
#ifndef SAMPLE_MEASURE_H
#define SAMPLE_MEASURE_H

#include "archive/tile_list.h"
#include "base/utc.h"
#include "raster/calibrated.h"
#include "raster/kind.h"
#include "raster/observation.h"
#include "region/region.h"

enum { LABEL_SIZE = 64 };

typedef enum { CALIBRATE_NONE, CALIBRATE_RADIANCE, CALIBRATE_TOA, CALIBRATE_COUNT } Calibration;

// What a tile's values are, once any calibration is applied.
typedef struct {
    char time[UTC_TEXT_SIZE], role[LABEL_SIZE], quantity[LABEL_SIZE], units[LABEL_SIZE];
    char input_quantity[LABEL_SIZE];
    char band[BAND_SIZE]; // a cut tile's role if it has one, else the band in its name
    double gain, offset;  // the calibration that was not applied to counts; else 0
    SceneOrigin origin;
    ValueKind kind;
    bool is_kind_presumed, is_provisional, is_single_precision;
} TileFacts;

// Some rows of a tile. The caller frees calibrated.raster.
typedef struct {
    CalibratedRaster calibrated;
    TileMeasure measure;
} TileRows;

// `facts` may be NULL. After a failure there is nothing to free.
MUST_CHECK bool tile_rows_read(const ListedTile *tile, Calibration calibration, int first_row,
                               int last_row, TileRows *rows, TileFacts *facts, TileError *error);

// Returns the run's length. Invalid pixels are NaN.
int tile_rows_measure(const TileRows *rows, CellRun run, double values[TILE_SIZE]);

// Reads the whole tile if its kind is only presumed, and corrects the kind by its pixels.
MUST_CHECK bool tile_facts_check_kind(const ListedTile *tile, TileFacts *facts, TileError *error);

// Tells whether the values of two tiles of one band may enter one mean.
bool tile_facts_agree(const TileFacts *a, const TileFacts *b);

#endif
