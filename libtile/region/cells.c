// The cells of a region.
#include <stdlib.h>

#include "region/scan.h"

static const Box WORLD = {-HALF_TURN, -POLE_LATITUDE, HALF_TURN, POLE_LATITUDE};

bool region_cells(const Region *region, Level level, const Box *within, CellRun **runs,
                  size_t *count, TileError *error)
{
    CellRange ranges[2];
    int range_count = box_cells(within ? *within : WORLD, level, ranges);
    Scan scan = {.lattice = {WORLD.west, WORLD.south, level_cell_degrees(level), ranges[0]}};
    for (int i = 0; i < range_count; i++) {
        scan.lattice.window = ranges[i];
        for (size_t j = 0; j < region->count; j++) {
            if (!scan_feature(&scan, &region->features[j], error)) {
                free(scan.runs);
                return fail_within(error, "%s", region->path);
            }
        }
    }
    scan_merge(&scan);
    *runs = scan.runs;
    *count = scan.count;
    return true;
}
