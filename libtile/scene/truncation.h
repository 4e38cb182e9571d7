// Finds files that are cut short, in formats where GDAL reads what is missing as zeros.
#ifndef SCENE_TRUNCATION_H
#define SCENE_TRUNCATION_H

#include <gdal.h>

#include "base/error.h"

// `file` is the one that holds the dataset.
MUST_CHECK bool truncation_check(GDALDatasetH dataset, const char *file, TileError *error);

// The bytes that a classic netCDF file needs to hold its variables; 0 for any other file.
double netcdf_min_size(const char *file);

#endif
