// Starts the raster that an input's tiles are brought onto.
#ifndef EXEC_REGRID_H
#define EXEC_REGRID_H

#include "raster/copy.h"

// As raster_start_like, but without the tile's grids of angles, which would be taken to span the
// whole raster.
MUST_CHECK bool regrid_start(const Raster *tile, TileGrid grid, Raster *raster, TileError *error);

#endif
