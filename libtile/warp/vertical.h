// What a DEM declares of its heights.
#ifndef WARP_VERTICAL_H
#define WARP_VERTICAL_H

#include <gdal.h>

#include "scene/scene.h"

enum { DATUM_NAME_SIZE = 128 };

typedef struct {
    bool is_ellipsoidal;
    char datum[DATUM_NAME_SIZE]; // of heights above a geoid; empty if it names none
    double metres_per_unit;      // negative for depths
} VerticalReference;

// Opens the raster, which the caller closes, and reads its first band and its CRS.
MUST_CHECK bool vertical_open(const ImagePart *part, GDALDatasetH *dataset,
                              VerticalReference *vertical, TileError *error);

#endif
