// Lays lattices on the grid, and finds the cells of a region.
#include <stdlib.h>

#include "region/scan.h"

static const Box WORLD = {-HALF_TURN, -POLE_LATITUDE, HALF_TURN, POLE_LATITUDE};

Scan scan_of_cells(Level level, CellRange range)
{
    return (Scan){.lattice = {WORLD.west, WORLD.south, level_cell_degrees(level), range}};
}

Scan scan_of_pixels(Level level, CellRange range)
{
    // The finest level has more pixels around the world than a column can count.
    int32_t half = level_columns(level) / 2;
    bool from_greenwich =
        level_columns(level) > INT32_MAX / TILE_SIZE && range.first_column >= half;
    int32_t origin = from_greenwich ? half : 0;
    CellRange window = {range.first_row * TILE_SIZE, (range.last_row + 1) * TILE_SIZE - 1,
                        (range.first_column - origin) * TILE_SIZE,
                        (range.last_column + 1 - origin) * TILE_SIZE - 1};
    return (Scan){
        .lattice = {from_greenwich ? 0 : WORLD.west, WORLD.south, level_pixel_degrees(level),
                    window},
        .by_centre = true,
    };
}

bool region_cells(const Region *region, Level level, const Box *within, CellRun **runs,
                  size_t *count, TileError *error)
{
    CellRange ranges[2];
    int range_count = box_cells(within ? *within : WORLD, level, ranges);
    Scan scan = scan_of_cells(level, ranges[0]);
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
