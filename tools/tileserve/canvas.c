#include "tileserve/canvas.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "raster/angles.h"
#include "tileserve/overview_store.h"
#include "tileserve/planes.h"
#include "tileserve/summary.h"

// Where the web tile's columns, or its rows, fall at one level.
typedef struct {
    int32_t cells[WEB_TILE_SIDE];
    int pixels[WEB_TILE_SIDE]; // within the cell, from its west or its north
} CanvasAxis;

typedef struct {
    CanvasAxis columns, rows;
    int reduction;
} CanvasLevel;

typedef struct {
    const ServeCall *call;
    const MapLayer *layer;
    MapCanvas *canvas;
    double longitudes[WEB_TILE_SIDE], latitudes[WEB_TILE_SIDE];
    double pixel_degrees; // the smallest side of a web pixel
    CanvasLevel *levels[LEVEL_COUNT];
} Painting;

typedef struct {
    int first, end;
} CanvasSpan;

static void place_pixels(Painting *painting, int zoom, long column, long row)
{
    double world = ldexp(WEB_TILE_SIDE, zoom);
    for (int i = 0; i < WEB_TILE_SIDE; i++) {
        double x = ((double)column * WEB_TILE_SIDE + i + 0.5) / world;
        double y = ((double)row * WEB_TILE_SIDE + i + 0.5) / world;
        painting->longitudes[i] = 360 * x - 180;
        painting->latitudes[i] = atan(sinh(M_PI * (1 - 2 * y))) / RADIANS_PER_DEGREE;
    }
    const double *latitudes = painting->latitudes;
    painting->pixel_degrees = fmin(latitudes[0] - latitudes[1],
                                   latitudes[WEB_TILE_SIDE - 2] - latitudes[WEB_TILE_SIDE - 1]);
}

// An overview is used only if its pixels are no larger than the web tile's.
static CanvasLevel *place_level(const Painting *painting, Level level)
{
    CanvasLevel *placed = malloc(sizeof *placed);
    double pixel = level_pixel_degrees(level);
    for (int i = 0; placed && i < WEB_TILE_SIDE; i++) {
        int64_t x = (int64_t)((painting->longitudes[i] + 180) / pixel);
        int64_t y = (int64_t)((painting->latitudes[i] + 90) / pixel);
        placed->columns.cells[i] = (int32_t)(x / TILE_SIZE);
        placed->columns.pixels[i] = (int)(x % TILE_SIZE);
        placed->rows.cells[i] = (int32_t)(y / TILE_SIZE);
        placed->rows.pixels[i] = TILE_SIZE - 1 - (int)(y % TILE_SIZE);
    }
    double span = painting->pixel_degrees / pixel;
    if (placed)
        placed->reduction = span >= COARSE_OVERVIEW ? COARSE_OVERVIEW
                            : span >= FINE_OVERVIEW ? FINE_OVERVIEW
                                                    : 1;
    return placed;
}

// The collection's extent may be a little old, so it only serves to save much work.
static CellLine distinct_cells(const CanvasAxis *axis, int32_t first, int32_t last,
                               int32_t out[WEB_TILE_SIDE])
{
    enum { FEW_CELLS = 16 };
    bool are_few = abs(axis->cells[0] - axis->cells[WEB_TILE_SIDE - 1]) < FEW_CELLS;
    size_t count = 0;
    for (int i = 0; i < WEB_TILE_SIDE; i++) {
        int32_t cell = axis->cells[i];
        if ((are_few || (cell >= first && cell <= last)) && (count == 0 || out[count - 1] != cell))
            out[count++] = cell;
    }
    return (CellLine){out, count};
}

static bool find_scenes(Painting *painting, Cover *cover, TileError *error)
{
    const CollectionSummary *summary = painting->layer->summary;
    for (size_t i = 0; i < summary->level_count; i++) {
        CellRange held = summary->levels[i].cells;
        int32_t rows[WEB_TILE_SIDE];
        int32_t columns[WEB_TILE_SIDE];
        Level level = summary->levels[i].level;
        const CanvasLevel *placed = painting->levels[level] = place_level(painting, level);
        if (!placed)
            return fail_memory(error);
        if (!cover_add_cells(
                painting->call, painting->layer, level,
                distinct_cells(&placed->rows, held.first_row, held.last_row, rows),
                distinct_cells(&placed->columns, held.first_column, held.last_column, columns),
                cover, error))
            return false;
    }
    return true;
}

// Of one day's levels, the coarsest that shows all that the web tile can is the cheapest. Those
// that are coarser still come last.
static int rank_of_level(const Painting *painting, Level level)
{
    return level_pixel_degrees(level) <= painting->pixel_degrees ? -level : level + 1;
}

static int compare_scenes(const void *first, const void *second, void *painting)
{
    const CoverScene *a = first;
    const CoverScene *b = second;
    if (a->day != b->day)
        return a->day < b->day ? 1 : -1;
    int order = rank_of_level(painting, a->cell.level) - rank_of_level(painting, b->cell.level);
    order = order ? order : a->newer_processings - b->newer_processings;
    return order ? order : a->row_of_band[0] - b->row_of_band[0];
}

static CanvasSpan span_in_cell(const CanvasAxis *axis, int32_t cell)
{
    CanvasSpan span = {0, 0};
    while (span.first < WEB_TILE_SIDE && axis->cells[span.first] != cell)
        span.first++;
    for (span.end = span.first; span.end < WEB_TILE_SIDE && axis->cells[span.end] == cell;)
        span.end++;
    return span;
}

static bool has_gap(const MapCanvas *canvas, CanvasSpan rows, CanvasSpan columns)
{
    for (int row = rows.first; row < rows.end; row++)
        for (int column = columns.first; column < columns.end; column++)
            if (isnan(canvas->values[0][row * WEB_TILE_SIDE + column]))
                return true;
    return false;
}

// `offsets` holds, for each column of the web tile, its place in a row of the planes.
static void fill_row(MapCanvas *canvas, int row, CanvasSpan columns, const int *offsets,
                     const float *const lines[CHANNELS], int band_count)
{
    size_t start = (size_t)row * WEB_TILE_SIDE;
    for (int column = columns.first; column < columns.end; column++) {
        size_t at = start + (size_t)column;
        float value = lines[0][offsets[column]];
        if (!isnan(canvas->values[0][at]))
            continue;
        if (band_count == CHANNELS) {
            float green = canvas->values[1][at] = lines[1][offsets[column]];
            float blue = canvas->values[2][at] = lines[2][offsets[column]];
            value = isnan(green + blue) ? NAN : value;
        }
        canvas->values[0][at] = value;
    }
}

// The rows all lie in one plane of each band.
static bool fill_rows(const Painting *painting, const CanvasLevel *placed, PlaneSource *sources,
                      CanvasSpan rows, CanvasSpan columns, TileError *error)
{
    int band_count = painting->layer->band_count;
    int reduction = placed->reduction;
    int part = reduction == 1 ? placed->rows.pixels[rows.first] / PLANE_ROWS : 0;
    ValuePlane *planes[CHANNELS] = {0};
    bool ok = true;
    for (int i = 0; ok && i < band_count; i++) {
        planes[i] = plane_get(&sources[i], reduction, part, error);
        ok = planes[i] != NULL;
    }
    int offsets[WEB_TILE_SIDE];
    for (int column = columns.first; column < columns.end; column++)
        offsets[column] = placed->columns.pixels[column] / reduction;
    for (int row = rows.first; ok && row < rows.end; row++) {
        size_t line = (size_t)(placed->rows.pixels[row] / reduction - part * PLANE_ROWS);
        const float *lines[CHANNELS];
        for (int i = 0; i < CHANNELS; i++)
            lines[i] = plane_values(planes[i < band_count ? i : 0]) +
                       line * (size_t)(TILE_SIZE / reduction);
        fill_row(painting->canvas, row, columns, offsets, lines, band_count);
    }
    for (int i = 0; i < band_count; i++)
        plane_release(planes[i]);
    return ok;
}

// The rows from `first` on that lie in the same plane.
static CanvasSpan rows_of_plane(const CanvasLevel *placed, int first, int end)
{
    const int *pixels = placed->rows.pixels;
    CanvasSpan rows = {first, first + 1};
    while (rows.end < end &&
           (placed->reduction > 1 || pixels[rows.end] / PLANE_ROWS == pixels[first] / PLANE_ROWS))
        rows.end++;
    return rows;
}

// A tile that a tool has removed since it was indexed is passed over.
static bool paint_scene(const Painting *painting, const CoverScene *scene, TileError *error)
{
    const CanvasLevel *placed = painting->levels[scene->cell.level];
    CanvasSpan columns = span_in_cell(&placed->columns, scene->cell.column);
    CanvasSpan rows = span_in_cell(&placed->rows, scene->cell.row);
    if (!has_gap(painting->canvas, rows, columns))
        return true;
    PlaneSource sources[CHANNELS];
    for (int i = 0; i < painting->layer->band_count; i++) {
        if (!plane_source_open(painting->call->archive, painting->layer, scene, i, &sources[i],
                               error))
            return false;
        if (!sources[i].identity.hash)
            return true;
    }
    for (CanvasSpan part = {0, rows.first}; part.end < rows.end;) {
        part = rows_of_plane(placed, part.end, rows.end);
        if (has_gap(painting->canvas, part, columns) &&
            !fill_rows(painting, placed, sources, part, columns, error))
            return false;
    }
    return call_check_time(painting->call, error);
}

bool canvas_paint(const ServeCall *call, const MapLayer *layer, int zoom, long column, long row,
                  MapCanvas *canvas, TileError *error)
{
    Painting painting = {.call = call, .layer = layer, .canvas = canvas};
    place_pixels(&painting, zoom, column, row);
    for (int band = 0; band < layer->band_count; band++)
        for (size_t i = 0; i < WEB_TILE_PIXELS; i++)
            canvas->values[band][i] = NAN;
    Cover cover = {0};
    bool ok = find_scenes(&painting, &cover, error);
    if (ok && cover.count > 0)
        qsort_r(cover.scenes, cover.count, sizeof *cover.scenes, compare_scenes, &painting);
    for (size_t i = 0; ok && i < cover.count; i++)
        ok = paint_scene(&painting, &cover.scenes[i], error);
    cover_free(&cover);
    for (Level level = 0; level < LEVEL_COUNT; level++)
        free(painting.levels[level]);
    return ok;
}
