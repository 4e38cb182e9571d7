#include "cut/cell_selection.h"

#include <stdlib.h>

#include "base/array.h"
#include "cut/source_pixels.h"

// The cells that --bbox and --region leave, in the footprint's box.
typedef struct {
    bool is_everything;
    CellRun *runs; // by row and column
    size_t count;
} CellSelection;

static bool select_cells(const Cutter *cutter, const GeoreferencedImage *georeferenced, Level level,
                         CellSelection *selection, TileError *error)
{
    Box reach = box_wrapped(georeferenced->reach);
    *selection = (CellSelection){.is_everything = !cutter->region && !cutter->options->has_box};
    if (cutter->region)
        return region_cells(cutter->region, level, &reach, &selection->runs, &selection->count,
                            error);
    if (selection->is_everything)
        return true;
    CellRange ranges[2];
    CellRange reached[2];
    int count = box_cells(cutter->options->box, level, ranges);
    box_cells(reach, level, reached);
    for (int32_t row = max_of(ranges[0].first_row, reached[0].first_row);
         row <= min_of(ranges[0].last_row, reached[0].last_row); row++)
        for (int i = 0; i < count; i++)
            *ARRAY_APPEND(selection->runs, selection->count) =
                (CellRun){row, ranges[i].first_column, ranges[i].last_column};
    return true;
}

static size_t first_run_from(const CellSelection *selection, int32_t row)
{
    size_t low = 0;
    for (size_t high = selection->count; low < high;) {
        size_t middle = (low + high) / 2;
        if (selection->runs[middle].row < row)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static double size_of(CellRange range)
{
    return (range.last_row - range.first_row + 1.0) *
           (range.last_column - range.first_column + 1.0);
}

static void add_range(CellSet *set, Level level, CellRange range)
{
    for (int32_t row = range.first_row; set && row <= range.last_row; row++)
        for (int32_t column = range.first_column; column <= range.last_column; column++)
            cell_set_add(set, (Cell){level, row, column});
}

// Adds to *count the selected cells of a range, and lists them if there is a set.
static void take_selected(const CellSelection *selection, Level level, CellRange range,
                          double *count, CellSet *set)
{
    if (selection->is_everything) {
        *count += size_of(range);
        add_range(set, level, range);
        return;
    }
    for (size_t i = first_run_from(selection, range.first_row);
         i < selection->count && selection->runs[i].row <= range.last_row; i++) {
        CellRun run = selection->runs[i];
        CellRange part = {run.row, run.row, max_of(run.first_column, range.first_column),
                          min_of(run.last_column, range.last_column)};
        *count += fmax(size_of(part), 0);
        add_range(set, level, part);
    }
}

// Each piece counts for its area in cells, less the share of its surroundings that is not selected.
static bool visit_pieces(const Cutter *cutter, const GeoreferencedImage *georeferenced, Level level,
                         double *estimate, CellSet *set, TileError *error)
{
    CellSelection selection;
    bool ok = select_cells(cutter, georeferenced, level, &selection, error);
    *estimate = 0;
    for (int part = 0; part < georeferenced->image->part_count; part++) {
        for (size_t i = 0; ok && i < georeferenced->footprints[part].count; i++) {
            const FootprintPiece *piece = &georeferenced->footprints[part].pieces[i];
            CellRange ranges[2];
            double selected = 0;
            double all = 0;
            for (int j = box_cells(box_wrapped(piece->reach), level, ranges) - 1; ok && j >= 0;
                 j--) {
                all += size_of(ranges[j]);
                take_selected(&selection, level, ranges[j], &selected, set);
            }
            *estimate += piece->area / pow(level_cell_degrees(level), 2) * selected / all;
        }
    }
    free(selection.runs);
    return ok;
}

bool cell_selection_estimate(const Cutter *cutter, const GeoreferencedImage *georeferenced,
                             Level level, double *cells, TileError *error)
{
    return visit_pieces(cutter, georeferenced, level, cells, NULL, error);
}

static bool touches(const Cutter *cutter, const GeoreferencedImage *georeferenced, Cell cell)
{
    Grid grid = cell_grid(cell);
    if (georeferenced->image->parts[0].piece_count > 0 &&
        !pieces_of_cell(georeferenced, cell).has_asked)
        return false;
    for (int part = 0; part < georeferenced->image->part_count; part++) {
        Warp warp = {.geometry = &georeferenced->geometries[part], .height = georeferenced->height};
        if (warp_touches(&warp, cutter->samplers[0], &grid,
                         georeferenced_clip(georeferenced, part, cell)))
            return true;
    }
    return false;
}

bool cell_selection_list(const Cutter *cutter, const GeoreferencedImage *georeferenced, Level level,
                         CellSet *set, size_t *certain, TileError *error)
{
    double estimate = 0;
    if (!visit_pieces(cutter, georeferenced, level, &estimate, set, error))
        return false;
    cell_set_sort(set);
    size_t kept = 0;
    *certain = 0;
    for (size_t i = 0; i < set->count; i++) {
        Cell cell = set->cells[i];
        bool is_touched = touches(cutter, georeferenced, cell);
        *certain += is_touched;
        if ((is_touched || georeferenced->is_on_terrain) &&
            (!cutter->options->has_box || box_meets_cell(cutter->options->box, cell)))
            set->cells[kept++] = cell;
    }
    set->count = kept;
    return true;
}
