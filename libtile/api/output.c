// Makes tiles from physical values, and writes them.
#include <errno.h>
#include <float.h>
#include <math.h>
#include <sys/param.h>

#include "api/input.h"
#include "base/memory.h"
#include "raster/copy.h"

static const SampleType SAMPLE_TYPES[] = {
    [TILE_UINT8] = SAMPLE_UINT8, [TILE_UINT16] = SAMPLE_UINT16,   [TILE_INT16] = SAMPLE_INT16,
    [TILE_INT32] = SAMPLE_INT32, [TILE_FLOAT32] = SAMPLE_FLOAT32,
};

// What stays true of values wherever they are copied to.
static const char *const VALUE_TAGS[] = {TAG_QUANTITY, TAG_INPUT_QUANTITY, TAG_ROLE,
                                         TAG_UNITS,    TAG_FLAG_SCHEME,    TAG_CLASSES};

static bool check_grid(TileGrid grid, TileError *error)
{
    return (MIN(grid.width, grid.height) >= 1 && MAX(grid.width, grid.height) <= RASTER_MAX_SIDE) ||
           fail(error, "a tile's sides must be from 1 to %d pixels", RASTER_MAX_SIDE);
}

static bool check_encoding(TileEncoding encoding, TileError *error)
{
    if ((size_t)encoding.type >= COUNT_OF(SAMPLE_TYPES) || !isnormal(encoding.scale) ||
        !isfinite(encoding.offset))
        return fail(error, "an encoding needs a TileType, a scale other than 0 and an offset");
    SampleType type = SAMPLE_TYPES[encoding.type];
    return sample_holds(type, encoding.nodata) ||
           fail(error, "nodata %g does not fit in %s", encoding.nodata, SAMPLE_TRAITS[type].name);
}

Tile *tile_new(TileGrid grid, TileEncoding encoding, TileError *error)
{
    if (!check_grid(grid, error) || !check_encoding(encoding, error))
        return NULL;
    Tile *tile = NEW(Tile);
    tile->end_row = grid.height;
    Raster *raster = &tile->pieces[BLOCK_CENTRE].raster;
    *raster = raster_on(grid, SAMPLE_TYPES[encoding.type]);
    if (!raster_allocate(raster, error)) {
        tile_free(tile);
        return NULL;
    }
    raster->scale = encoding.scale;
    raster->offset = encoding.offset;
    raster->has_nodata = true;
    raster->nodata = encoding.type == TILE_FLOAT32 ? (float)encoding.nodata : encoding.nodata;
    sample_fill(raster->type, raster->pixels, raster_pixel_count(raster), raster->nodata);
    calibrated_read_tags(&tile->pieces[BLOCK_CENTRE]);
    return tile;
}

Tile *tile_new_like(const Tile *model, TileGrid grid, TileError *error)
{
    Tile *tile = NEW(Tile);
    tile->end_row = grid.height;
    Raster *raster = &tile->pieces[BLOCK_CENTRE].raster;
    if (!check_grid(grid, error) ||
        !raster_start_like(&model->pieces[BLOCK_CENTRE].raster, grid, raster, error)) {
        tile_free(tile);
        return NULL;
    }
    json_object_clear(raster->tags);
    for (size_t i = 0; i < COUNT_OF(VALUE_TAGS); i++)
        if (tile_tag(model, VALUE_TAGS[i]))
            tags_set(raster->tags, VALUE_TAGS[i], tile_tag(model, VALUE_TAGS[i]));
    calibrated_read_tags(&tile->pieces[BLOCK_CENTRE]);
    return tile;
}

// Adding and subtracting 1.5 / epsilon rounds to a whole number, in a loop that vectorises.
#define DEFINE_STORE(Sample, Real, EPSILON)                                                        \
    TILE_VECTOR_CLONES static void store_##Sample(Raster *raster, size_t first, size_t count,      \
                                                  const float *values)                             \
    {                                                                                              \
        typedef Sample Stored;                                                                     \
        Stored *restrict pixels = (Stored *)raster->pixels + first;                                \
        const Real rounder = (Real)1.5 / (EPSILON);                                                \
        const Real steps_per_unit = (Real)(1 / raster->scale), offset = (Real)raster->offset;      \
        const Real min = (Real)SAMPLE_TRAITS[raster->type].min;                                    \
        const Real max = (Real)SAMPLE_TRAITS[raster->type].max;                                    \
        const Real nodata = (Real)raster->nodata;                                                  \
        const Real beside_nodata = nodata < max ? nodata + 1 : nodata - 1;                         \
        for (size_t i = 0; i < count; i++) {                                                       \
            Real stored = (values[i] - offset) * steps_per_unit + rounder - rounder;               \
            bool fits = (stored >= min) & (stored <= max);                                         \
            stored = stored == nodata ? beside_nodata : stored;                                    \
            pixels[i] = (Stored)(int32_t)(fits ? stored : nodata);                                 \
        }                                                                                          \
    }
DEFINE_STORE(uint8_t, float, FLT_EPSILON)
DEFINE_STORE(uint16_t, float, FLT_EPSILON)
DEFINE_STORE(int16_t, float, FLT_EPSILON)
DEFINE_STORE(int32_t, double, DBL_EPSILON)

TILE_VECTOR_CLONES static void store_float(Raster *raster, size_t first, size_t count,
                                           const float *values)
{
    float *restrict pixels = (float *)raster->pixels + first;
    const float steps_per_unit = (float)(1 / raster->scale), offset = (float)raster->offset;
    const float nodata = (float)raster->nodata;
    const float beside_nodata = nextafterf(nodata, nodata > 0 ? 0 : INFINITY);
    for (size_t i = 0; i < count; i++) {
        float stored = (values[i] - offset) * steps_per_unit;
        bool fits = fabsf(stored) <= FLT_MAX;
        stored = stored == nodata ? beside_nodata : stored;
        pixels[i] = fits ? stored : nodata;
    }
}

double tile_round_stored(const Tile *tile, double stored)
{
    const Raster *raster = &tile->pieces[BLOCK_CENTRE].raster;
    stored = SAMPLE_TRAITS[raster->type].is_float ? stored : nearbyint(stored);
    bool is_nodata = raster->has_nodata && stored == raster->nodata;
    return !is_nodata && sample_holds(raster->type, stored) ? stored : NAN;
}

// These are slower than the loops above, and serve every type.
#define DEFINE_PUT(TYPE, Sample)                                                                   \
    static void put_##Sample(Raster *raster, size_t first, size_t count, const double *values)     \
    {                                                                                              \
        for (size_t i = 0; i < count; i++)                                                         \
            if (!isnan(values[i]))                                                                 \
                ((Sample *)raster->pixels)[first + i] = (Sample)values[i];                         \
    }
EACH_SAMPLE_TYPE(DEFINE_PUT)

static void put_stored_row(Raster *raster, int row, const double *values)
{
#define PUTTER(TYPE, Sample) [TYPE] = put_##Sample,
    static void (*const PUTTERS[])(Raster *, size_t, size_t,
                                   const double *) = {EACH_SAMPLE_TYPE(PUTTER)};
    size_t width = (size_t)raster->width;
    PUTTERS[raster->type](raster, (size_t)row * width, width, values);
    for (size_t i = 0; raster->mask && i < width; i++)
        raster->mask[(size_t)row * width + i] |= !isnan(values[i]);
}

static bool can_put_row(const Tile *tile, int row)
{
    int end = MIN(tile->end_row, tile->pieces[BLOCK_CENTRE].raster.height);
    return tile->margin == 0 && row >= tile->first_row && row < end;
}

void tile_put_rows(Tile *tile, int first_row, int row_count, const float *values)
{
    static void (*const STORES[SAMPLE_TYPE_COUNT])(Raster *, size_t, size_t, const float *) = {
        [SAMPLE_UINT8] = store_uint8_t, [SAMPLE_UINT16] = store_uint16_t,
        [SAMPLE_INT16] = store_int16_t, [SAMPLE_INT32] = store_int32_t,
        [SAMPLE_FLOAT32] = store_float,
    };
    Raster *raster = &tile->pieces[BLOCK_CENTRE].raster;
    size_t width = (size_t)raster->width;
    for (int row = first_row; row < first_row + row_count; row++, values += width) {
        if (!can_put_row(tile, row))
            continue;
        if (STORES[raster->type] && raster->has_nodata && !raster->mask) {
            STORES[raster->type](raster, (size_t)row * width, width, values);
            continue;
        }
        double stored[RASTER_MAX_SIDE];
        for (size_t i = 0; i < width; i++)
            stored[i] = tile_round_stored(tile, (values[i] - raster->offset) / raster->scale);
        put_stored_row(raster, row, stored);
    }
}

void tile_put_stored(Tile *tile, int first_row, int row_count, const double *values)
{
    Raster *raster = &tile->pieces[BLOCK_CENTRE].raster;
    size_t width = (size_t)raster->width;
    for (int row = first_row; row < first_row + row_count; row++, values += width)
        if (can_put_row(tile, row))
            put_stored_row(raster, row, values);
}

bool tile_set_tag(Tile *tile, const char *name, const char *value, TileError *error)
{
    CalibratedRaster *calibrated = &tile->pieces[BLOCK_CENTRE];
    if (!tags_set(calibrated->raster.tags, name, value))
        return fail(error, "%s: metadata must be UTF-8 text", name);
    calibrated_read_tags(calibrated);
    return true;
}

bool block_check_whole(const Tile *tile, const char *path, TileError *error)
{
    return (tile->first_row == 0 && tile->end_row >= tile->pieces[BLOCK_CENTRE].raster.height) ||
           fail(error, "%s: only some rows of this tile were read", path);
}

bool tile_write(Tile *tile, const char *path, TileError *error)
{
    return block_check_whole(tile, path, error) &&
           raster_write(path, &tile->pieces[BLOCK_CENTRE].raster, error);
}
