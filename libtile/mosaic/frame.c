#include "mosaic/frame.h"

#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "region/shapes.h"

static int64_t min_int64(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static int64_t max_int64(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static int64_t world_width(Level level)
{
    return (int64_t)FULL_TURN * UNITS_PER_DEGREE * TILE_SIZE / level_cell_units(level);
}

// The pixels that a box meets. Its east is not less than its west.
static MosaicFrame frame_of_box(Level level, Box box)
{
    double pixel = level_pixel_degrees(level);
    MosaicFrame frame = {
        level,
        (int64_t)floor((box.west + HALF_TURN) / pixel + SNAP_PIXELS),
        (int64_t)floor((box.south + POLE_LATITUDE) / pixel + SNAP_PIXELS),
        (int64_t)ceil((box.east + HALF_TURN) / pixel - SNAP_PIXELS),
        (int64_t)ceil((box.north + POLE_LATITUDE) / pixel - SNAP_PIXELS),
        1,
    };
    frame.east = max_int64(frame.east, frame.west + 1);
    frame.north = max_int64(frame.north, frame.south + 1);
    return frame;
}

static MosaicFrame frame_of_cell(Cell cell, int turn)
{
    int64_t world = world_width(cell.level);
    int64_t west = (int64_t)cell.column * TILE_SIZE;
    int64_t south = (int64_t)cell.row * TILE_SIZE;
    return (MosaicFrame){cell.level,
                         west + turn * world,
                         south,
                         min_int64(west + TILE_SIZE, world) + turn * world,
                         min_int64(south + TILE_SIZE, world / 2),
                         1};
}

static MosaicFrame intersection(MosaicFrame a, MosaicFrame b)
{
    return (MosaicFrame){a.level,
                         max_int64(a.west, b.west),
                         max_int64(a.south, b.south),
                         min_int64(a.east, b.east),
                         min_int64(a.north, b.north),
                         a.reduction};
}

static bool is_empty(MosaicFrame frame)
{
    return frame.west >= frame.east || frame.south >= frame.north;
}

static MosaicFrame hull(MosaicFrame a, MosaicFrame b)
{
    if (is_empty(a) || is_empty(b))
        return is_empty(a) ? b : a;
    return (MosaicFrame){a.level,
                         min_int64(a.west, b.west),
                         min_int64(a.south, b.south),
                         max_int64(a.east, b.east),
                         max_int64(a.north, b.north),
                         a.reduction};
}

static int compare_columns(const void *a, const void *b)
{
    return *(const int32_t *)a - *(const int32_t *)b;
}

// Leaves out the widest gap between the tiles' columns, which need not be at the antimeridian.
static void frame_of_list(const TileList *list, MosaicFrame *frame)
{
    int32_t *columns = memory_new(list->count, sizeof *columns);
    for (size_t i = 0; i < list->count; i++)
        columns[i] = list->tiles[i].name.cell.column;
    qsort(columns, list->count, sizeof *columns, compare_columns);
    int32_t start = columns[0];
    int32_t widest = start + level_columns(list->tiles->name.cell.level) - columns[list->count - 1];
    for (size_t i = 1; i < list->count; i++) {
        if (columns[i] - columns[i - 1] > widest) {
            widest = columns[i] - columns[i - 1];
            start = columns[i];
        }
    }
    free(columns);
    *frame = (MosaicFrame){0};
    for (size_t i = 0; i < list->count; i++) {
        Cell cell = list->tiles[i].name.cell;
        *frame = hull(*frame, frame_of_cell(cell, cell.column < start));
    }
}

static MosaicFrame part_in_shape(MosaicFrame frame, const Shape *shape)
{
    MosaicFrame part = {0};
    Box extent = shape->outlines[0].extent;
    double first_turn = floor((-HALF_TURN - extent.east) / FULL_TURN);
    for (int turn = (int)first_turn; extent.west + turn * FULL_TURN < 3 * HALF_TURN; turn++) {
        Box moved = {extent.west + turn * FULL_TURN, extent.south, extent.east + turn * FULL_TURN,
                     extent.north};
        part = hull(part, intersection(frame, frame_of_box(frame.level, moved)));
    }
    return part;
}

static bool narrow_to_region(const Region *region, MosaicFrame *frame, TileError *error)
{
    MosaicFrame narrowed = {0};
    for (const Feature *at = region->features; at < region->features + region->count; at++)
        for (size_t i = 0; i < at->count; i++)
            if (at->shapes[i].is_area)
                narrowed = hull(narrowed, part_in_shape(*frame, &at->shapes[i]));
    *frame = narrowed;
    return !is_empty(narrowed) ||
           fail(error, "%s: has no polygon on the tiles, and only polygons can clip", region->path);
}

static int compare_cell_to_run(const void *key, const void *item)
{
    const Cell *cell = key;
    const CellRun *run = item;
    if (cell->row != run->row)
        return cell->row - run->row;
    return (cell->column > run->last_column) - (cell->column < run->first_column);
}

static bool drop_tiles_outside(const MosaicRequest *request, TileList *list, TileError *error)
{
    CellRun *runs = NULL;
    size_t run_count = 0;
    Box rows = {-HALF_TURN, cell_bounds(list->tiles[0].name.cell).south, HALF_TURN,
                fmin(cell_bounds(list->tiles[list->count - 1].name.cell).north, POLE_LATITUDE)};
    if (request->region && !region_cells(request->region, list->tiles->name.cell.level, &rows,
                                         &runs, &run_count, error))
        return false;
    size_t kept = 0;
    for (size_t i = 0; i < list->count; i++) {
        Cell cell = list->tiles[i].name.cell;
        if (request->box
                ? box_meets_cell(*request->box, cell)
                : runs && bsearch(&cell, runs, run_count, sizeof *runs, compare_cell_to_run))
            list->tiles[kept++] = list->tiles[i];
        else
            free(list->tiles[i].path);
    }
    free(runs);
    list->count = kept;
    return kept > 0 || fail(error, "%s: none of the tiles lies in it",
                            request->box ? "--bbox" : request->region->path);
}

bool frame_tiles(const MosaicRequest *request, TileList *list, MosaicFrame *frame, TileError *error)
{
    if ((request->box || request->region) && !drop_tiles_outside(request, list, error))
        return false;
    if (!request->box) {
        frame_of_list(list, frame);
        return !request->region || narrow_to_region(request->region, frame, error);
    }
    Box box = *request->box;
    if (box.west > box.east)
        box.east += FULL_TURN;
    *frame = frame_of_box(list->tiles->name.cell.level, box);
    return true;
}

void frame_reduce(MosaicFrame *frame, double max_factor)
{
    int factor = (int)fmax(1, fmin(max_factor, TILE_SIZE));
    while (TILE_SIZE % factor != 0 || world_width(frame->level) / 2 % factor != 0)
        factor--;
    frame->reduction = factor;
    frame->west -= frame->west % factor;
    frame->south -= frame->south % factor;
    frame->east = (frame->east + factor - 1) / factor * factor;
    frame->north = (frame->north + factor - 1) / factor * factor;
}

int64_t frame_width(const MosaicFrame *frame)
{
    return (frame->east - frame->west) / frame->reduction;
}

int64_t frame_height(const MosaicFrame *frame)
{
    return (frame->north - frame->south) / frame->reduction;
}

// One division of exact integers, so that the result equals what its decimal text reads as.
static double degrees_of(Level level, int64_t pixels)
{
    return (double)(pixels * level_cell_units(level)) / ((double)UNITS_PER_DEGREE * TILE_SIZE);
}

void frame_geotransform(const MosaicFrame *frame, double terms[GEOTRANSFORM_TERMS])
{
    int64_t world = world_width(frame->level);
    terms[0] = degrees_of(frame->level, frame->west - world / 2);
    terms[1] = degrees_of(frame->level, frame->reduction);
    terms[2] = terms[4] = 0;
    terms[3] = degrees_of(frame->level, frame->north - world / 4);
    terms[5] = -terms[1];
}

int frame_patches(const MosaicFrame *frame, Cell cell, Patch patches[2])
{
    int count = 0;
    for (int turn = 0; turn < 2; turn++) {
        MosaicFrame whole = frame_of_cell(cell, turn);
        MosaicFrame part = intersection(*frame, whole);
        if (!is_empty(part))
            patches[count++] = (Patch){
                .column = (int)((part.west - whole.west) / frame->reduction),
                .row = (int)((whole.south + TILE_SIZE - part.north) / frame->reduction),
                .width = (int)frame_width(&part),
                .height = (int)frame_height(&part),
                .frame_column = (int)((part.west - frame->west) / frame->reduction),
                .frame_row = (int)((frame->north - part.north) / frame->reduction),
            };
    }
    return count;
}
