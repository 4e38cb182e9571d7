// Finds the squares of a lattice that shapes cover. The squares are cells, or a cell's pixels.
#ifndef REGION_SCAN_H
#define REGION_SCAN_H

#include "region/shapes.h"

// Squares are counted from a south-west corner. Only those in `window` are wanted.
typedef struct {
    double west, south, step;
    CellRange window;
} Lattice;

// The caller frees `runs`.
typedef struct {
    Lattice lattice;
    bool by_centre; // a polygon takes the squares whose centre it holds, not all that it meets
    CellRun *runs;
    size_t count;
    size_t steps; // rows crossed by edges so far, which is limited
} Scan;

// Scans for the cells of a range.
Scan scan_of_cells(Level level, CellRange range);

// Scans for the pixels of a range of cells, which at the finest level must lie in one hemisphere.
// The window's first row and column are those of the range's south-west pixel.
Scan scan_of_pixels(Level level, CellRange range);

MUST_CHECK bool scan_shape(Scan *scan, const Shape *shape, TileError *error);
MUST_CHECK bool scan_feature(Scan *scan, const Feature *feature, TileError *error);

// Sorts the runs by row and column, and joins those that touch.
void scan_merge(Scan *scan);

#endif
