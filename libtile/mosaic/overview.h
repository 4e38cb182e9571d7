// The overviews of a mosaic, each made from the one before it.
#ifndef MOSAIC_OVERVIEW_H
#define MOSAIC_OVERVIEW_H

#include "mosaic/canvas.h"

// Makes a canvas with half as many pixels along each side, rounded down, over the same ground. Each
// is the mean of the valid pixels under it, or for values that may not be averaged one of those
// pixels. Close the result also after a failure.
MUST_CHECK bool overview_make(const MosaicCanvas *source, const char *name, MosaicCanvas *half,
                              TileError *error);

#endif
