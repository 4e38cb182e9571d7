// The decoded values of tiles, of which those used last stay in memory. They are known by their
// files' status, so a tile that is replaced is read anew. Any thread may call.
#ifndef TILESERVE_PLANES_H
#define TILESERVE_PLANES_H

#include "archive/tile_list.h"
#include "tileserve/cover.h"

// At full detail a tile is read in bands of this many rows.
enum { PLANE_ROWS = 100 };

typedef struct {
    ListedTile tile;
    char path[PATH_MAX];
    Fingerprint identity; // 0 if a tool has just removed the file
    bool as_reflectance;
} PlaneSource;

MUST_CHECK bool plane_source_open(const Archive *archive, const MapLayer *layer,
                                  const CoverScene *scene, int band, PlaneSource *source,
                                  TileError *error);

typedef struct ValuePlane ValuePlane;

// With a reduction of 1, it holds the rows from `part` * PLANE_ROWS on. Otherwise it is a whole
// overview, and `part` is 0. Returns NULL on failure.
ValuePlane *plane_get(PlaneSource *source, int reduction, int part, TileError *error);
const float *plane_values(const ValuePlane *plane);
void plane_release(ValuePlane *plane); // accepts NULL

// Has the tile's coarse overview stored, and takes no room in memory for it.
MUST_CHECK bool plane_prepare(PlaneSource *source, TileError *error);

#endif
