// Finds the tiles that a layer has in some cells.
#ifndef TILESERVE_COVER_H
#define TILESERVE_COVER_H

#include "tileserve/layer.h"

// One scene in one cell, with all the layer's bands. It points into its Cover.
typedef struct {
    const PGresult *rows;
    int row_of_band[CHANNELS];
    Cell cell;
    int day;
    int newer_processings; // of the scene, none of which covers as much of the cell
} CoverScene;

// Starts as {0}.
typedef struct {
    PGresult *results[LEVEL_COUNT];
    CoverScene *scenes;
    size_t count;
} Cover;

// Rows or columns of cells.
typedef struct {
    const int32_t *numbers;
    size_t count;
} CellLine;

// Adds the newest scenes of each cell of one level: fewer, the more cells there are.
MUST_CHECK bool cover_add_cells(const ServeCall *call, const MapLayer *layer, Level level,
                                CellLine rows, CellLine columns, Cover *cover, TileError *error);

// Finds up to `count` scenes in cells from all over the collection.
MUST_CHECK bool cover_spread(const ServeCall *call, const MapLayer *layer, int count, Cover *cover,
                             TileError *error);

// Finds the newest `count` scenes in cells.
MUST_CHECK bool cover_newest(const ServeCall *call, const MapLayer *layer, int count, Cover *cover,
                             TileError *error);

MUST_CHECK bool cover_tile_name(const CoverScene *scene, int band, TileName *name,
                                TileError *error);

void cover_free(Cover *cover);

#endif
