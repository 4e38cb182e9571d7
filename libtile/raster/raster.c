#include "raster/raster.h"

#include <math.h>
#include <stdlib.h>

#include "base/pages.h"
#include "raster/pixel_cache.h"

static const double GRID_TOLERANCE_PIXELS = 0.01;

const char *const COMPRESSION_NAMES[COMPRESS_COUNT] = {"deflate", "zstd", "none"};

Raster raster_on(TileGrid grid, SampleType type)
{
    return (Raster){
        .width = grid.width,
        .height = grid.height,
        .type = type,
        .is_wgs84 = true,
        .west = grid.west,
        .north = grid.north,
        .pixel_width = grid.pixel_width,
        .pixel_height = grid.pixel_height,
        .scale = 1,
        .tags = json_object(),
    };
}

bool raster_allocate(Raster *raster, TileError *error)
{
    raster->cache_lock = 0;
    raster->pixels = pages_allocate(raster_pixel_count(raster) * SAMPLE_TRAITS[raster->type].size);
    return raster->pixels || fail_memory(error);
}

void raster_free_pixels(Raster *raster)
{
    if (raster->cache_lock)
        pixel_cache_release(raster);
    else
        free(raster->pixels);
    free(raster->mask);
    raster->pixels = raster->mask = NULL;
    raster->cache_lock = 0;
}

void raster_free(Raster *raster)
{
    json_decref(raster->tags);
    free(raster->palette);
    raster_free_pixels(raster);
    *raster = (Raster){0};
}

size_t raster_pixel_count(const Raster *raster)
{
    return (size_t)raster->width * (size_t)raster->height;
}

bool raster_is_on_cell(const Raster *raster, Cell cell)
{
    Box bounds = cell_bounds(cell);
    double tolerance = GRID_TOLERANCE_PIXELS * level_pixel_degrees(cell.level);
    return raster->width == TILE_SIZE && raster->height == TILE_SIZE && raster->is_wgs84 &&
           fabs(raster->west - bounds.west) <= tolerance &&
           fabs(raster->north - bounds.north) <= tolerance &&
           fabs(raster->west + TILE_SIZE * raster->pixel_width - bounds.east) <= tolerance &&
           fabs(raster->north - TILE_SIZE * raster->pixel_height - bounds.south) <= tolerance;
}

// Returns N if the scale is 1 / N and there is no offset, and 0 otherwise. For 16-bit samples, a
// division of floats is then faster than a product of doubles, and rounds to the same float.
static float divisor_of(const Raster *raster)
{
    enum { MAX_DIVISOR = 1 << 20 };
    double inverse = 1 / raster->scale;
    int divisor = inverse >= 1 && inverse <= MAX_DIVISOR ? (int)(inverse + 0.5) : 0;
    return divisor > 0 && raster->offset == 0 && raster->scale == 1.0 / divisor ? (float)divisor
                                                                                : 0;
}

// Written without branches, so that the loops below become vector code.
#define IS_VALUE(sample) (((sample) == (sample)) & !(has_nodata & ((sample) == nodata)))

#define DEFINE_LOOPS(TYPE, Sample)                                                                 \
    TILE_VECTOR_CLONES static size_t count_##Sample(const Raster *raster)                          \
    {                                                                                              \
        const Sample *pixels = raster->pixels;                                                     \
        const uint8_t *mask = raster->mask;                                                        \
        const bool has_nodata = raster->has_nodata;                                                \
        const Sample nodata = has_nodata ? (Sample)raster->nodata : 0;                             \
        size_t valid = 0;                                                                          \
        for (size_t at = 0, end = raster_pixel_count(raster); at < end;) {                         \
            uint16_t in_row = 0;                                                                   \
            for (size_t row_end = at + (size_t)raster->width; at < row_end; at++)                  \
                in_row += IS_VALUE(pixels[at]) & (!mask || mask[at]);                              \
            valid += in_row;                                                                       \
        }                                                                                          \
        return valid;                                                                              \
    }                                                                                              \
    TILE_VECTOR_CLONES static void convert_##Sample(const Raster *raster, size_t first,            \
                                                    size_t count, float *values)                   \
    {                                                                                              \
        const Sample *pixels = (const Sample *)raster->pixels + first;                             \
        const bool has_nodata = raster->has_nodata;                                                \
        const Sample nodata = has_nodata ? (Sample)raster->nodata : 0;                             \
        const double scale = raster->scale;                                                        \
        const double offset = raster->offset;                                                      \
        if (sizeof(Sample) <= 2 && scale == 1 && offset == 0) {                                    \
            for (size_t i = 0; i < count; i++)                                                     \
                values[i] = IS_VALUE(pixels[i]) ? (float)pixels[i] : NAN;                          \
            return;                                                                                \
        }                                                                                          \
        const float divisor = sizeof(Sample) <= 2 ? divisor_of(raster) : 0;                        \
        for (size_t i = 0; divisor > 0 && i < count; i++) {                                        \
            float value = (float)pixels[i] / divisor;                                              \
            values[i] = IS_VALUE(pixels[i]) ? value : NAN;                                         \
        }                                                                                          \
        for (size_t i = 0; divisor == 0 && i < count; i++) {                                       \
            float value = (float)((double)pixels[i] * scale + offset);                             \
            values[i] = IS_VALUE(pixels[i]) ? value : NAN;                                         \
        }                                                                                          \
    }
EACH_SAMPLE_TYPE(DEFINE_LOOPS)

size_t raster_count_valid(const Raster *raster)
{
#define COUNTER(TYPE, Sample) [TYPE] = count_##Sample,
    static size_t (*const counters[])(const Raster *) = {EACH_SAMPLE_TYPE(COUNTER)};
    return counters[raster->type](raster);
}

bool raster_has_valid(const Raster *raster)
{
    size_t width = (size_t)raster->width;
    Raster row = *raster;
    row.height = 1;
    for (size_t i = 0; i < (size_t)raster->height; i++) {
        row.pixels = (uint8_t *)raster->pixels + i * width * SAMPLE_TRAITS[raster->type].size;
        row.mask = raster->mask ? raster->mask + i * width : NULL;
        if (raster_count_valid(&row) > 0)
            return true;
    }
    return false;
}

// Callers go down a row at a time, with so much work in between that the processor does not see
// the pattern.
static void prefetch_row_below(const Raster *raster, size_t first, size_t count)
{
    enum { CACHE_LINE = 64 };
    size_t size = SAMPLE_TRAITS[raster->type].size;
    size_t below = first + (size_t)raster->width;
    if (below + count > raster_pixel_count(raster))
        return;
    for (size_t at = below * size; at < (below + count) * size; at += CACHE_LINE)
        __builtin_prefetch((const char *)raster->pixels + at, 0, 2);
}

void raster_physical(const Raster *raster, size_t first, size_t count, float *values)
{
#define CONVERTER(TYPE, Sample) [TYPE] = convert_##Sample,
    static void (*const converters[])(const Raster *, size_t, size_t,
                                      float *) = {EACH_SAMPLE_TYPE(CONVERTER)};
    converters[raster->type](raster, first, count, values);
    prefetch_row_below(raster, first, count);
    for (size_t i = 0; raster->mask && i < count; i++)
        values[i] = raster->mask[first + i] ? values[i] : NAN;
}

void raster_stored(const Raster *raster, size_t first, size_t count, double *values)
{
#define CONVERT(TYPE, Sample)                                                                      \
    if (raster->type == (TYPE)) {                                                                  \
        const Sample *pixels = (const Sample *)raster->pixels + first;                             \
        const bool has_nodata = raster->has_nodata;                                                \
        const Sample nodata = has_nodata ? (Sample)raster->nodata : 0;                             \
        for (size_t i = 0; i < count; i++)                                                         \
            values[i] = has_nodata && pixels[i] == nodata ? NAN : (double)pixels[i];               \
    }
    EACH_SAMPLE_TYPE(CONVERT)
    for (size_t i = 0; SAMPLE_TRAITS[raster->type].is_float && i < count; i++)
        values[i] = isinf(values[i]) ? NAN : values[i];
    for (size_t i = 0; raster->mask && i < count; i++)
        values[i] = raster->mask[first + i] ? values[i] : NAN;
}
