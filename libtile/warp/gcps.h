// Ground control points, through which GDAL fits a polynomial.
#ifndef WARP_GCPS_H
#define WARP_GCPS_H

#include <gdal.h>

#include "base/error.h"

// If the points' longitudes jump at the antimeridian, replaces the dataset by one with no pixels
// whose longitudes run on.
MUST_CHECK bool gcps_unwrap(GDALDatasetH *dataset, const char *label, TileError *error);

// Warns if the polynomial misses some point by more than a pixel.
void gcps_check_fit(GDALDatasetH dataset, const char *label);

#endif
