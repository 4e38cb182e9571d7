#include "mosaic/overview.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/cpu.h"
#include "base/first_error.h"

enum { PART_WIDTH = CANVAS_MAX_PIECE, PART_HEIGHT = 128, TAPS = 3 };
enum { SOURCE_WIDTH = 2 * PART_WIDTH + 1, SOURCE_PIXELS = SOURCE_WIDTH * (2 * PART_HEIGHT + 1) };

// One thread's work on one part of the overview.
typedef struct {
    const MosaicCanvas *source, *half;
    Rect part, under; // in the overview and in its source
    double across[TAPS][PART_WIDTH];
    double pixels[SOURCE_PIXELS]; // of any type, as is `result`
    double result[PART_WIDTH * PART_HEIGHT];
    uint8_t mask[SOURCE_PIXELS];
    uint8_t result_mask[PART_WIDTH * PART_HEIGHT];
} OverviewWork;

// The share of source pixel 2 * index + tap that lies under a pixel. Where the source's size is
// odd, the pixels drift by one source pixel from the first to the last.
static double share_under(int source_size, int index, int tap)
{
    int size = source_size / 2;
    if (size == 0 || source_size % 2 == 0)
        return tap < min_of(source_size, 2);
    if (tap == 1)
        return 1;
    return (tap == 0 ? size - index : index + 1) / (double)size;
}

// GDAL's overviews take the same pixel.
static int nearest_under(int source_size, int size, int index)
{
    return min_of((int)(0.5 + index * ((double)source_size / size)), source_size - 1);
}

static void pick_nearest(OverviewWork *work, size_t size)
{
    Rect from = work->source->whole;
    Rect to = work->half->whole;
    size_t columns[PART_WIDTH];
    for (int i = 0; i < work->part.width; i++)
        columns[i] =
            (size_t)(nearest_under(from.width, to.width, work->part.left + i) - work->under.left);
    uint8_t *result = (uint8_t *)work->result;
    for (int row = 0; row < work->part.height; row++) {
        int y = nearest_under(from.height, to.height, work->part.top + row) - work->under.top;
        const uint8_t *pixels =
            (uint8_t *)work->pixels + (size_t)y * (size_t)work->under.width * size;
        for (int i = 0; i < work->part.width; i++, result += size)
            memcpy(result, pixels + columns[i] * size, size);
    }
}

// The weighted sums of the valid pixels in each column under one row of the overview.
typedef struct {
    double values[SOURCE_WIDTH], weights[SOURCE_WIDTH];
} ColumnSums;

ALWAYS_INLINE void add_pixel(ColumnSums *sums, int column, double value, double share,
                             bool is_valid)
{
    sums->values[column] += is_valid ? value * share : 0;
    sums->weights[column] += is_valid ? share : 0;
}

ALWAYS_INLINE void add_source_row(const OverviewWork *work, int row, double share,
                                  ColumnSums *restrict sums)
{
    const MosaicBands *bands = &work->source->plan->mosaic_bands;
    const int count = work->under.width;
    const size_t first = (size_t)row * (size_t)count;
    const uint8_t *mask = work->mask + first;
    const bool has_nodata = bands->has_nodata;
#define ADD(TYPE, Sample)                                                                          \
    if (bands->type == (TYPE)) {                                                                   \
        const Sample *pixels = (const Sample *)work->pixels + first;                               \
        const Sample nodata = bands->has_nodata ? (Sample)bands->nodata : 0;                       \
        for (int i = 0; has_nodata && i < count; i++)                                              \
            add_pixel(sums, i, (double)pixels[i], share,                                           \
                      (pixels[i] != nodata) & !isnan((double)pixels[i]));                          \
        for (int i = 0; !has_nodata && i < count; i++)                                             \
            add_pixel(sums, i, (double)pixels[i], share, mask[i]);                                 \
    }
    EACH_SAMPLE_TYPE(ADD)
}

static SampleValue beside_nodata(const MosaicBands *bands)
{
    double towards = bands->nodata < SAMPLE_TRAITS[bands->type].max ? INFINITY : -INFINITY;
    if (bands->type == SAMPLE_FLOAT32)
        return nextafterf((float)bands->nodata, (float)towards);
    if (bands->type == SAMPLE_FLOAT64)
        return nextafter((double)bands->nodata, towards);
    return bands->nodata + copysign(1, towards);
}

// Halves round away from zero. A mean that lands on nodata moves to the next value.
ALWAYS_INLINE void store_means(OverviewWork *work, int row, const double *means)
{
    const MosaicBands *bands = &work->source->plan->mosaic_bands;
    const SampleTraits *traits = &SAMPLE_TRAITS[bands->type];
    const int count = work->part.width;
    const size_t first = (size_t)row * (size_t)count;
    const bool has_nodata = bands->has_nodata;
    const double rounding = traits->is_float ? 0 : 0.5;
    const double min = (double)traits->min;
    // The largest 64-bit integers round up as doubles, to a value that their type cannot hold.
    const double max =
        traits->max < (double)traits->max ? nextafter((double)traits->max, 0) : (double)traits->max;
    const SampleValue other = has_nodata ? beside_nodata(bands) : 0;
#define STORE(TYPE, Sample)                                                                        \
    if (bands->type == (TYPE)) {                                                                   \
        const Sample blank = has_nodata ? (Sample)bands->nodata : 0;                               \
        const Sample beside = (Sample)other;                                                       \
        for (int i = 0; i < count; i++) {                                                          \
            double mean = means[i] + copysign(rounding, means[i]);                                 \
            mean = mean > min ? mean : min;                                                        \
            Sample sample = (Sample)(mean < max ? mean : max);                                     \
            sample = sample == blank ? beside : sample;                                            \
            ((Sample *)work->result)[first + i] = isnan(means[i]) ? blank : sample;                \
        }                                                                                          \
    }
    EACH_SAMPLE_TYPE(STORE)
    for (int i = 0; !has_nodata && i < count; i++)
        work->result_mask[first + i] = !isnan(means[i]);
}

TILE_VECTOR_CLONES static void average_row(OverviewWork *work, int row)
{
    ColumnSums sums = {0};
    for (int tap = 0; tap < TAPS; tap++) {
        // An eighth keeps the sums of the largest doubles finite.
        double share = share_under(work->source->whole.height, work->part.top + row, tap) / 8;
        if (share > 0)
            add_source_row(work, 2 * row + tap, share, &sums);
    }
    double means[PART_WIDTH]; // NaN where no pixel is valid
    for (int i = 0; i < work->part.width; i++) {
        double value = 0;
        double weight = 0;
        for (int tap = 0; tap < TAPS; tap++) {
            value += sums.values[2 * i + tap] * work->across[tap][i];
            weight += sums.weights[2 * i + tap] * work->across[tap][i];
        }
        means[i] = value / weight;
    }
    store_means(work, row, means);
}

static bool average_part(OverviewWork *work, TileError *error)
{
    const MosaicBands *bands = &work->source->plan->mosaic_bands;
    int mask = (int)bands->band_count;
    for (int tap = 0; tap < TAPS; tap++)
        for (int i = 0; i < work->part.width; i++)
            work->across[tap][i] = share_under(work->source->whole.width, work->part.left + i, tap);
    if (!bands->has_nodata && !canvas_read(work->source, mask, work->under, work->mask, error))
        return false;
    for (int band = 0; band < (int)bands->band_count; band++) {
        if (!canvas_read(work->source, band, work->under, work->pixels, error))
            return false;
        for (int row = 0; row < work->part.height; row++)
            average_row(work, row);
        if (!canvas_write(work->half, band, work->part, work->result, work->part.width, error))
            return false;
    }
    return bands->has_nodata ||
           canvas_write(work->half, mask, work->part, work->result_mask, work->part.width, error);
}

static bool pick_part(OverviewWork *work, TileError *error)
{
    for (int plane = 0; plane < canvas_plane_count(work->source); plane++) {
        if (!canvas_read(work->source, plane, work->under, work->pixels, error))
            return false;
        pick_nearest(work, SAMPLE_TRAITS[canvas_plane_type(work->source, plane)].size);
        if (!canvas_write(work->half, plane, work->part, work->result, work->part.width, error))
            return false;
    }
    return true;
}

static bool make_part(OverviewWork *work, const MosaicCanvas *source, const MosaicCanvas *half,
                      int index, TileError *error)
{
    Rect part = canvas_part(half, PART_WIDTH, PART_HEIGHT, index);
    work->source = source;
    work->half = half;
    work->part = part;
    work->under = (Rect){2 * part.left, 2 * part.top, 2 * part.width + source->whole.width % 2,
                         2 * part.height + source->whole.height % 2};
    if (canvas_is_blank(source, work->under))
        return true;
    return target_may_average(source->plan, NULL) ? average_part(work, error)
                                                  : pick_part(work, error);
}

bool overview_make(const MosaicCanvas *source, const char *name, MosaicCanvas *half,
                   TileError *error)
{
    if (!canvas_create(source->plan, name, max_of(source->whole.width / 2, 1),
                       max_of(source->whole.height / 2, 1), half, error))
        return false;
    int count = canvas_part_count(half, PART_WIDTH, PART_HEIGHT);
    FirstError first_error = {0};
#pragma omp parallel num_threads(source->plan->request->jobs)
    {
        TileError own;
        OverviewWork *work = malloc(sizeof *work);
#pragma omp for schedule(dynamic)
        for (int i = 0; i < count; i++) {
            if (first_error.failed)
                continue;
            if (work ? !make_part(work, source, half, i, &own) : !fail_memory(&own))
                first_error_set(&first_error, &own);
        }
        free(work);
    }
    return first_error_check(&first_error, error);
}
