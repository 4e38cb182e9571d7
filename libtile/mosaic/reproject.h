// Brings a canvas to the target's grid with the cutter's mesh and kernels, which are faster than
// GDAL's warper and follow the exact transform more closely.
#ifndef MOSAIC_REPROJECT_H
#define MOSAIC_REPROJECT_H

#include "mosaic/canvas.h"

// Tells whether those kernels follow GDAL's rules for this mosaic. If not, use target_warp.
bool reproject_suits(const MosaicPlan *plan);

// Close the result also after a failure.
MUST_CHECK bool reproject_canvas(const MosaicCanvas *source, MosaicCanvas *result,
                                 TileError *error);

#endif
