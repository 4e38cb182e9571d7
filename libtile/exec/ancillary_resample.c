#include "exec/ancillary_resample.h"

#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "exec/regrid.h"
#include "raster/copy.h"
#include "raster/kind.h"

// Decides alike everywhere when a pixel's centre lies on the edge between two others.
static const double TIE_BREAK_PIXELS = 1e-4;

// The source pixels, counted from the world's west or south edge, around one column or row.
typedef struct {
    int64_t nearest;
    int64_t pair[2];
    float weights[2];
} AncillaryTaps;

typedef struct {
    AncillaryTaps *columns, *rows;
    bool interpolates;
    float *weights;       // of what each pixel has gathered so far
    AzimuthSum *azimuths; // NULL unless the values are such
    Raster *raster;
} AncillaryResampling;

// `count` wraps the positions round the world, or is 0.
static AncillaryTaps taps_at(double position, double tie_break, int64_t count)
{
    double before = floor(position - 0.5);
    float share = (float)(position - 0.5 - before);
    AncillaryTaps taps = {(int64_t)floor(position + tie_break),
                          {(int64_t)before, (int64_t)before + 1},
                          {1 - share, share}};
    if (count > 0) {
        taps.nearest = (taps.nearest + count) % count;
        taps.pair[0] = (taps.pair[0] + count) % count;
        taps.pair[1] = (taps.pair[1] + count) % count;
    }
    return taps;
}

static void place_taps(AncillaryResampling *resampling, TileGrid grid, Level level)
{
    double pixel = level_pixel_degrees(level);
    for (int i = 0; i < grid.width; i++)
        resampling->columns[i] = taps_at((grid.west + (i + 0.5) * grid.pixel_width + 180) / pixel,
                                         TIE_BREAK_PIXELS, llround(360 / pixel));
    for (int i = 0; i < grid.height; i++)
        resampling->rows[i] = taps_at((grid.north - (i + 0.5) * grid.pixel_height + 90) / pixel,
                                      -TIE_BREAK_PIXELS, 0);
}

// Each is negative if the world's pixel is not in the cell.
static int column_in(Cell cell, int64_t pixel)
{
    pixel -= (int64_t)cell.column * TILE_SIZE;
    return pixel >= 0 && pixel < TILE_SIZE ? (int)pixel : -1;
}

static int row_in(Cell cell, int64_t pixel)
{
    pixel -= (int64_t)cell.row * TILE_SIZE;
    return pixel >= 0 && pixel < TILE_SIZE ? TILE_SIZE - 1 - (int)pixel : -1;
}

static void copy_nearest(const AncillaryResampling *resampling, const Raster *tile, Cell cell)
{
    Raster *raster = resampling->raster;
    for (int y = 0; y < raster->height; y++) {
        int row = row_in(cell, resampling->rows[y].nearest);
        for (int x = 0; row >= 0 && x < raster->width; x++) {
            int column = column_in(cell, resampling->columns[x].nearest);
            if (column >= 0)
                raster_copy_pixels(tile, (size_t)row * TILE_SIZE + (size_t)column, 1, raster,
                                   (size_t)y * (size_t)raster->width + (size_t)x);
        }
    }
}

// Adds one source row's part to output row `y`. The mask notes where the nearest pixel is valid.
static void gather_row(const AncillaryResampling *resampling, const float *values, Cell cell, int y,
                       int tap)
{
    Raster *raster = resampling->raster;
    const AncillaryTaps *down = &resampling->rows[y];
    size_t at = (size_t)y * (size_t)raster->width;
    for (int x = 0; x < raster->width; x++, at++) {
        const AncillaryTaps *across = &resampling->columns[x];
        for (int side = 0; side < 2; side++) {
            int column = column_in(cell, across->pair[side]);
            if (column < 0 || !isfinite(values[column]))
                continue;
            float weight = down->weights[tap] * across->weights[side];
            ((float *)raster->pixels)[at] += weight * values[column];
            resampling->weights[at] += weight;
            if (resampling->azimuths)
                azimuth_sum_add(&resampling->azimuths[at], values[column], weight);
            raster->mask[at] |=
                down->pair[tap] == down->nearest && across->pair[side] == across->nearest;
        }
    }
}

static void gather_bilinear(const AncillaryResampling *resampling, const Raster *tile, Cell cell)
{
    float values[TILE_SIZE];
    for (int y = 0; y < resampling->raster->height; y++) {
        for (int tap = 0; tap < 2; tap++) {
            int row = row_in(cell, resampling->rows[y].pair[tap]);
            if (row < 0)
                continue;
            raster_physical(tile, (size_t)row * TILE_SIZE, TILE_SIZE, values);
            gather_row(resampling, values, cell, y, tap);
        }
    }
}

static bool start_bilinear(AncillaryResampling *resampling, TileGrid grid, ValueKind kind,
                           TileError *error)
{
    Raster *raster = resampling->raster;
    *raster = raster_on(grid, SAMPLE_FLOAT32);
    if (!raster_allocate(raster, error))
        return false;
    size_t count = raster_pixel_count(raster);
    sample_fill(raster->type, raster->pixels, count, 0);
    raster->mask = calloc(count, 1);
    resampling->weights = calloc(count, sizeof *resampling->weights);
    if (!raster->mask || !resampling->weights)
        return fail_memory(error);
    if (kind != VALUES_AZIMUTH)
        return true;
    resampling->azimuths = calloc(count, sizeof *resampling->azimuths);
    return (resampling->azimuths && tags_set(raster->tags, TAG_QUANTITY, QUANTITY_AZIMUTH)) ||
           fail_memory(error);
}

static void finish_bilinear(const AncillaryResampling *resampling)
{
    Raster *raster = resampling->raster;
    float *values = raster->pixels;
    for (size_t i = 0, count = raster_pixel_count(raster); i < count; i++) {
        if (!raster->mask[i])
            values[i] = NAN;
        else if (resampling->azimuths)
            values[i] = (float)azimuth_sum_mean(resampling->azimuths[i]);
        else
            values[i] /= resampling->weights[i];
    }
    free(raster->mask);
    raster->mask = NULL;
    raster->has_nodata = true;
    raster->nodata = NAN;
}

static bool have_same_gain(const Raster *a, const Raster *b)
{
    const char *gain = tags_get(a->tags, TAG_RADIANCE_GAIN);
    return !gain || tags_equal(b->tags, TAG_RADIANCE_GAIN, gain);
}

static bool add_tile(AncillaryResampling *resampling, const Ancillary *ancillary, Cell cell,
                     TileError *error)
{
    char path[PATH_MAX];
    Raster tile = {0};
    Raster *raster = resampling->raster;
    bool ok = ancillary_tile_path(ancillary, cell, path, error) &&
              raster_read(path, &tile, error) &&
              (raster_is_on_cell(&tile, cell) || fail(error, "%s: is not on its cell", path));
    if (ok && resampling->interpolates) {
        gather_bilinear(resampling, &tile, cell);
    } else if (ok) {
        ok = (raster->pixels || regrid_start(&tile, ancillary->grid, raster, error)) &&
             ((raster_is_alike(&tile, raster) && have_same_gain(&tile, raster)) ||
              fail(error, "%s: differs in type or scale from its neighbours; cut it again", path));
        if (ok)
            copy_nearest(resampling, &tile, cell);
    }
    raster_free(&tile);
    return ok;
}

static bool read_kind(const char *path, ValueKind *kind, bool *is_presumed, TileError *error)
{
    Raster tile;
    if (!raster_read_header(path, &tile, error))
        return false;
    *kind = raster_kind(&tile);
    *is_presumed = raster_kind_is_presumed(&tile);
    raster_free(&tile);
    if (!*is_presumed)
        return true;
    if (!raster_read(path, &tile, error))
        return false;
    *kind = raster_kind_by_pixels(&tile);
    raster_free(&tile);
    return true;
}

// One tile that declares a kind settles it. Presumed codes must look so in every tile.
static bool find_kind(const Ancillary *ancillary, ValueKind *kind, TileError *error)
{
    *kind = VALUES_CODES;
    for (size_t i = 0; i < ancillary->cell_count; i++) {
        char path[PATH_MAX];
        ValueKind own = VALUES_CONTINUOUS;
        bool is_presumed = false;
        if (!ancillary_tile_path(ancillary, ancillary->cells[i], path, error) ||
            !read_kind(path, &own, &is_presumed, error))
            return false;
        if (own == VALUES_CONTINUOUS || !is_presumed)
            *kind = own;
        if (own != VALUES_CONTINUOUS && !is_presumed)
            break;
    }
    return true;
}

bool ancillary_resample(const Ancillary *ancillary, Raster *raster, TileError *error)
{
    *raster = (Raster){0};
    ValueKind kind = VALUES_CODES;
    if (ancillary->is_continuous && !find_kind(ancillary, &kind, error))
        return false;
    TileGrid grid = ancillary->grid;
    AncillaryResampling resampling = {
        .columns = memory_new((size_t)grid.width, sizeof(AncillaryTaps)),
        .rows = memory_new((size_t)grid.height, sizeof(AncillaryTaps)),
        .interpolates = kind != VALUES_CODES,
        .raster = raster};
    bool ok = (!resampling.interpolates || start_bilinear(&resampling, grid, kind, error));
    if (ok)
        place_taps(&resampling, grid, ancillary->name.cell.level);
    for (size_t i = 0; ok && i < ancillary->cell_count; i++)
        ok = add_tile(&resampling, ancillary, ancillary->cells[i], error);
    if (ok && resampling.interpolates)
        finish_bilinear(&resampling);
    free(resampling.columns);
    free(resampling.rows);
    free(resampling.weights);
    free(resampling.azimuths);
    return ok;
}
