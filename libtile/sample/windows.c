#include "sample/windows.h"

#include <math.h>
#include <stdlib.h>

#include "base/array.h"
#include "base/memory.h"
#include "region/coverage.h"
#include "region/scan.h"

// Two rows of cells, by up to three columns where the narrow last one of the world is among them.
enum { MAX_WINDOW_PARTS = 6 };

static const int64_t PIXEL_UNITS_PER_DEGREE = (int64_t)UNITS_PER_DEGREE * TILE_SIZE;

// The pixels of a window in one cell, with rows counted from the south.
typedef struct {
    Cell cell;
    CellRange pixels;
} WindowPart;

typedef struct {
    Cell from, to;
} CellPair;

// Like a cell, a pixel holds its south and west edges, which are compared exactly.
static int64_t pixel_at(Level level, int origin, double degrees)
{
    int64_t index = llround((degrees - origin) / level_pixel_degrees(level));
    int64_t edge = index * level_cell_units(level) + origin * PIXEL_UNITS_PER_DEGREE;
    return index - ((double)edge / (double)PIXEL_UNITS_PER_DEGREE > degrees);
}

// How many of `wanted` pixels from `first` lie in one cell and before `end`.
static int stretch_in_cell(int64_t first, int64_t wanted, int64_t end)
{
    int64_t room = TILE_SIZE - first % TILE_SIZE;
    room = room < end - first ? room : end - first;
    return (int)(wanted < room ? wanted : room);
}

static int split_window(Level level, Point point, int window, WindowPart parts[MAX_WINDOW_PARTS])
{
    int64_t columns = pixel_at(level, -HALF_TURN, HALF_TURN);
    int64_t rows = columns / 2;
    int64_t centre_row =
        point.latitude < POLE_LATITUDE ? pixel_at(level, -POLE_LATITUDE, point.latitude) : rows - 1;
    int64_t west = pixel_at(level, -HALF_TURN, point.longitude) - window / 2 + columns;
    int64_t south = centre_row - window / 2;
    int count = 0;
    for (int64_t row = south > 0 ? south : 0, height; row < south + window && row < rows;
         row += height) {
        height = stretch_in_cell(row, south + window - row, rows);
        for (int done = 0, width; done < window; done += width) {
            int64_t column = (west + done) % columns;
            width = stretch_in_cell(column, window - done, columns);
            int32_t y = (int32_t)(row % TILE_SIZE);
            int32_t x = (int32_t)(column % TILE_SIZE);
            parts[count++] =
                (WindowPart){{level, (int32_t)(row / TILE_SIZE), (int32_t)(column / TILE_SIZE)},
                             {y, y + (int32_t)height - 1, x, x + width - 1}};
        }
    }
    return count;
}

static bool has_tiles(const TileList *list, Cell cell)
{
    size_t at = tile_list_find(list, cell);
    return at < list->count && cell_compare(list->tiles[at].name.cell, cell) == 0;
}

// The position of the first tile of a coarser level than that of the tile at `first`.
static size_t level_end(const TileList *list, size_t first)
{
    return tile_list_find(list, (Cell){.level = list->tiles[first].name.cell.level + 1});
}

static int compare_pairs(const void *first, const void *second)
{
    const CellPair *a = first;
    const CellPair *b = second;
    int order = cell_compare(a->from, b->from);
    return order ? order : cell_compare(a->to, b->to);
}

// Lists the cells that a window joins to a cell with tiles.
static void pair_cells(const TileList *list, Level level, Point point, int window, CellPair **pairs,
                       size_t *count)
{
    WindowPart parts[MAX_WINDOW_PARTS];
    int part_count = split_window(level, point, window, parts);
    for (int from = 0; from < part_count; from++) {
        for (int to = 0; to < part_count; to++) {
            if (from == to || !has_tiles(list, parts[from].cell))
                continue;
            *ARRAY_APPEND(*pairs, *count) = (CellPair){parts[from].cell, parts[to].cell};
        }
    }
}

static bool add_neighbours(const Plots *plots, int window, TileList *list, TileError *error)
{
    CellPair *pairs = NULL;
    size_t count = 0;
    for (size_t at = 0; at < list->count; at = level_end(list, at))
        for (size_t i = 0; i < plots->count; i++)
            pair_cells(list, list->tiles[at].name.cell.level, plots->items[i].point, window, &pairs,
                       &count);
    if (count > 0)
        qsort(pairs, count, sizeof *pairs, compare_pairs);
    size_t given_count = list->count;
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        if (i > 0 && compare_pairs(&pairs[i - 1], &pairs[i]) == 0)
            continue;
        TileList given = {list->tiles, given_count};
        size_t at = tile_list_find(&given, pairs[i].from);
        for (size_t end = tile_list_cell_end(&given, at); ok && at < end; at++)
            ok = tile_list_add_neighbour(list, at, pairs[i].to, error);
    }
    free(pairs);
    tile_list_sort(list);
    return ok;
}

// Takes over the runs, which are sorted and counted from `origin`, the cell's south-west pixel.
static void add_window(Windows *windows, SampleWindow window, CellRange origin)
{
    for (CellRun *run = window.runs; run < window.runs + window.run_count; run++)
        *run = (CellRun){TILE_SIZE - 1 - (run->row - origin.first_row),
                         run->first_column - origin.first_column,
                         run->last_column - origin.first_column};
    window.first_row = window.runs[window.run_count - 1].row;
    window.last_row = window.runs[0].row;
    *ARRAY_APPEND(windows->items, windows->count) = window;
}

static int64_t count_range(CellRange range)
{
    return (int64_t)(range.last_row - range.first_row + 1) *
           (range.last_column - range.first_column + 1);
}

static void add_point_windows(Windows *windows, const TileList *list, SampleWindow window,
                              Point point, int side)
{
    WindowPart parts[MAX_WINDOW_PARTS];
    int count = split_window(window.cell.level, point, side, parts);
    for (int i = 0; i < count; i++)
        window.plot_pixels += (double)count_range(parts[i].pixels);
    for (int i = 0; i < count; i++) {
        if (!has_tiles(list, parts[i].cell))
            continue;
        CellRange pixels = parts[i].pixels;
        window.cell = parts[i].cell;
        window.run_count = (size_t)(pixels.last_row - pixels.first_row) + 1;
        window.runs = memory_new(window.run_count, sizeof *window.runs);
        for (size_t row = 0; row < window.run_count; row++)
            window.runs[row] =
                (CellRun){pixels.first_row + (int32_t)row, pixels.first_column, pixels.last_column};
        add_window(windows, window, (CellRange){0});
    }
}

static int64_t count_feature_pixels(const Feature *feature, Level level)
{
    int32_t top = level_rows(level) - 1;
    int32_t half = level_columns(level) / 2;
    CellRange hemispheres[] = {{0, top, 0, half - 1}, {0, top, half, level_columns(level) - 1}};
    int64_t count = 0;
    for (size_t i = 0; i < COUNT_OF(hemispheres) && count != UNKNOWN_PIXELS; i++) {
        TileError too_many;
        Scan scan = scan_of_pixels(level, hemispheres[i]);
        if (scan_feature(&scan, feature, &too_many)) {
            scan_merge(&scan);
            for (size_t j = 0; j < scan.count; j++)
                count += scan.runs[j].last_column - scan.runs[j].first_column + 1;
        } else {
            count = UNKNOWN_PIXELS;
        }
        free(scan.runs);
    }
    return count;
}

static bool window_feature_in_cell(Windows *windows, SampleWindow window, const Feature *feature,
                                   TileError *error)
{
    Cell cell = window.cell;
    Scan scan =
        scan_of_pixels(cell.level, (CellRange){cell.row, cell.row, cell.column, cell.column});
    bool ok = scan_feature(&scan, feature, error);
    if (!ok || scan.count == 0) {
        free(scan.runs);
        return ok;
    }
    scan_merge(&scan);
    window.runs = scan.runs;
    window.run_count = scan.count;
    add_window(windows, window, scan.lattice.window);
    return true;
}

static void cover_feature_in_cell(Windows *windows, SampleWindow window, const Feature *feature)
{
    PixelCoverage coverage = coverage_of_cell(feature, window.cell);
    window.runs = coverage.runs;
    window.shares = coverage.shares;
    window.run_count = coverage.count;
    if (coverage.count > 0)
        add_window(windows, window, (CellRange){0});
}

// The list holds tiles of one level.
static bool add_feature_windows(Windows *windows, const TileList *list, SampleWindow window,
                                const Feature *feature, bool is_exact, TileError *error)
{
    Level level = window.cell.level;
    Scan scan = scan_of_cells(level, (CellRange){list->tiles[0].name.cell.row,
                                                 list->tiles[list->count - 1].name.cell.row, 0,
                                                 level_columns(level) - 1});
    bool ok = scan_feature(&scan, feature, error);
    scan_merge(&scan);
    double area = is_exact ? feature_area(feature) / pow(level_pixel_degrees(level), 2) : 0;
    window.plot_pixels =
        area > 0 || !ok || scan.count == 0 ? area : (double)count_feature_pixels(feature, level);
    for (size_t i = 0; ok && i < scan.count; i++) {
        CellRun run = scan.runs[i];
        size_t end = tile_list_find(list, (Cell){level, run.row, run.last_column + 1});
        for (size_t at = tile_list_find(list, (Cell){level, run.row, run.first_column});
             ok && at < end; at = tile_list_cell_end(list, at)) {
            window.cell = list->tiles[at].name.cell;
            if (area > 0)
                cover_feature_in_cell(windows, window, feature);
            else
                ok = window_feature_in_cell(windows, window, feature, error);
        }
    }
    free(scan.runs);
    return ok;
}

static int compare_windows(const void *first, const void *second)
{
    const SampleWindow *a = first;
    const SampleWindow *b = second;
    int order = cell_compare(a->cell, b->cell);
    return order ? order : a->first_row - b->first_row;
}

bool windows_plan(const Plots *plots, int window, bool is_exact, TileList *list, Windows *windows,
                  TileError *error)
{
    *windows = (Windows){0};
    tile_list_sort(list);
    bool ok = window == 1 || add_neighbours(plots, window, list, error);
    for (size_t at = 0; at < list->count; at = level_end(list, at)) {
        TileList of_level = {list->tiles + at, level_end(list, at) - at};
        for (size_t i = 0; ok && i < plots->count; i++) {
            const Plot *plot = &plots->items[i];
            SampleWindow start = {.cell = of_level.tiles->name.cell, .plot = i};
            size_t before = windows->count;
            if (plot->feature)
                ok = add_feature_windows(windows, &of_level, start, plot->feature, is_exact,
                                         error) ||
                     fail_within(error, "%s", plots->region->path);
            else
                add_point_windows(windows, &of_level, start, plot->point, window);
            if (windows->count == before + 1)
                windows->items[before].is_whole_plot = true;
        }
    }
    if (windows->count > 0)
        qsort(windows->items, windows->count, sizeof *windows->items, compare_windows);
    return ok;
}

void windows_free(Windows *windows)
{
    for (size_t i = 0; i < windows->count; i++) {
        free(windows->items[i].runs);
        free(windows->items[i].shares);
    }
    free(windows->items);
    *windows = (Windows){0};
}
