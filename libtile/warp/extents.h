// The box of source pixels that each pixel covers, for average and mode.
#ifndef WARP_EXTENTS_H
#define WARP_EXTENTS_H

#include "warp/mesh.h"

// Half of each side. Rows are BLOCK_WIDTH apart.
typedef struct {
    float x[BLOCK_PIXELS], y[BLOCK_PIXELS];
} Extents;

void extents_measure(const Positions *positions, Extents *extents);

#endif
