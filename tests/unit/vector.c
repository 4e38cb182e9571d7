// The vector kernels against the portable ones, on random windows and positions.
#include <string.h>

#include "base/memory.h"
#include "unit.h"
#include "warp/vector.h"

enum { CASES = 1500, MAX_WIDTH = 150, MAX_HEIGHT = 70, MAX_COUNT = 70, MAX_BANDS = 5 };
enum { MAX_PIXELS = MAX_WIDTH * MAX_HEIGHT, MAX_SAMPLE_BYTES = 4, UNWRITTEN = 0x5a };

typedef struct {
    uint8_t pixels[MAX_BANDS][MAX_COUNT * MAX_SAMPLE_BYTES];
    uint8_t masks[MAX_BANDS][MAX_COUNT];
} RunResult;

typedef struct {
    uint64_t seed;
    Layout layout;
    Window window;
    Positions positions;
    Extents extents;
    KernelCounts tallies[MAX_BANDS];
    Plane planes[MAX_BANDS];
    size_t count;
    uint8_t samples[MAX_BANDS * MAX_PIXELS * MAX_SAMPLE_BYTES + WINDOW_SLACK];
    uint8_t mask[MAX_PIXELS + WINDOW_SLACK];
} RunCase;

static bool one_in(RunCase *test, int count)
{
    return random_below(&test->seed, count) == 0;
}

// Fill comes in a block and in specks. A narrow range of values makes ties, and blends that land on
// nodata or beside the saturation.
static void make_band(RunCase *test, int band, uint8_t *samples)
{
    uint64_t *seed = &test->seed;
    SampleType type = test->layout.type;
    const SampleTraits *traits = &SAMPLE_TRAITS[type];
    int min = traits->is_float ? -9999 : (int)traits->min;
    int max = traits->is_float ? 9999 : (int)traits->max;
    int span = one_in(test, 2) ? max - min : 12;
    int low = min + random_below(seed, max - min - span + 1);
    int fills[] = {min, max, low + span / 2};
    int nodata = fills[random_below(seed, 3)];
    int limit = low + span - random_below(seed, span / 8 + 1);
    test->planes[band] = (Plane){.has_nodata = !one_in(test, 4), .nodata = nodata};
    test->layout.saturations[band] = (Saturation){one_in(test, 2), limit, limit - 1};
    if (traits->is_float)
        test->layout.saturations[band].max_unsaturated = nextafterf((float)limit, -INFINITY);
    int rarity = one_in(test, 2) ? 40 : 100000;
    int filled_columns = one_in(test, 3) ? test->window.rect.width / 2 : 0;
    for (int i = 0; i < test->window.rect.width * test->window.rect.height; i++) {
        bool is_fill = i % test->window.rect.width < filled_columns || one_in(test, rarity);
        int32_t value = is_fill ? nodata : low + random_below(seed, span + 1);
        float real = one_in(test, 5 * rarity) ? (i % 2 ? NAN : INFINITY) : (float)value;
        memcpy(samples + (size_t)i * test->window.step * traits->size,
               traits->is_float ? (void *)&real : &value, traits->size);
    }
}

static void make_window(RunCase *test)
{
    static const SampleType TYPES[] = {SAMPLE_UINT8, SAMPLE_UINT16, SAMPLE_UINT16, SAMPLE_INT16,
                                       SAMPLE_FLOAT32};
    uint64_t *seed = &test->seed;
    int bands = one_in(test, 2) ? 4 : 1 + random_below(seed, MAX_BANDS);
    test->layout =
        (Layout){.type = TYPES[random_below(seed, COUNT_OF(TYPES))], .band_count = bands};
    Rect rect = {random_below(seed, 40000) - 100, random_below(seed, 40000) - 100,
                 1 + random_below(seed, MAX_WIDTH), 1 + random_below(seed, MAX_HEIGHT)};
    test->window = (Window){.rect = rect, .step = one_in(test, 2) ? bands : 1};
    bool is_masked = one_in(test, 5);
    for (int i = 0; is_masked && i < rect.width * rect.height; i++)
        test->mask[i] = i % rect.width > rect.width * 3 / 4 || one_in(test, 200) ? 0 : 1 + i % 255;
    size_t band_bytes =
        SAMPLE_TRAITS[test->layout.type].size * (test->window.step > 1 ? 1 : MAX_PIXELS);
    for (int band = 0; band < bands; band++) {
        test->window.bands[band] = test->samples + band * band_bytes;
        test->window.masks[band] = is_masked ? test->mask : NULL;
        make_band(test, band, test->samples + band * band_bytes);
    }
}

// A line that may begin and end outside the window, and may keep to centres and edges of pixels.
static void make_axis(RunCase *test, int start, int size, AxisPositions *axis, float *halves)
{
    uint64_t *seed = &test->seed;
    double margin = one_in(test, 2) ? 5 : -size / 4.0;
    double from = start + random_between(seed, -margin, size + margin);
    double to = start + random_between(seed, -margin, size + margin);
    double half = one_in(test, 8) ? random_between(seed, 10, 30) : random_between(seed, 0.01, 3);
    bool is_aligned = one_in(test, 4);
    for (size_t i = 0; i < test->count; i++) {
        double position = from + (to - from) * (double)i / (double)test->count;
        position = is_aligned ? rint(2 * position) / 2 : position;
        axis->whole[i] = one_in(test, 300) ? NOWHERE : (int32_t)floor(position);
        axis->fraction[i] = (uint16_t)((position - floor(position)) * FRACTION_ONE);
        halves[i] = (float)(is_aligned ? ceil(2 * half) / 2 : half * random_between(seed, 0.7, 1));
    }
}

// Returns false if the vector code declined.
static bool resample(RunCase *test, VectorSet set, Resampling resampling, RunResult *result)
{
    memset(result, UNWRITTEN, sizeof *result);
    for (int band = 0; band < test->layout.band_count; band++) {
        test->planes[band].pixels = result->pixels[band];
        test->planes[band].mask = test->planes[band].has_nodata ? NULL : result->masks[band];
    }
    KernelRun run = {.layout = &test->layout,
                     .window = &test->window,
                     .positions = &test->positions,
                     .count = test->count,
                     .extents = &test->extents,
                     .tallies = test->tallies,
                     .is_opening = true,
                     .is_closing = true};
    if (set != VECTORS_NONE)
        return vector_resample(set, &run, resampling, test->planes);
    for (int band = 0; band < test->layout.band_count; band++)
        assert_true(kernel_for(resampling, test->layout.type)(&run, band, &test->planes[band]));
    return true;
}

static void compare_with_portable(Resampling resampling)
{
    RunCase *test = memory_new(1, sizeof *test);
    test->seed = resampling;
    int compared = 0;
    for (int i = 0; i < CASES; i++) {
        make_window(test);
        Rect rect = test->window.rect;
        test->count = 1 + (size_t)random_below(&test->seed, MAX_COUNT);
        make_axis(test, rect.left, rect.width, &test->positions.x, test->extents.x);
        make_axis(test, rect.top, rect.height, &test->positions.y, test->extents.y);
        RunResult expected;
        RunResult found;
        resample(test, VECTORS_NONE, resampling, &expected);
        for (VectorSet set = VECTORS_AVX2; set <= vector_set_of_cpu(); set++) {
            if (!resample(test, set, resampling, &found))
                continue;
            compared++;
            if (memcmp(&found, &expected, sizeof found) != 0)
                fail_msg("case %d differs with vector set %d", i, set);
        }
    }
    free(test);
    if (vector_set_of_cpu() == VECTORS_NONE)
        skip();
    assert_true(compared > CASES / 2);
}

static void bilinear_is_the_same_at_every_width(void **state)
{
    (void)state;
    compare_with_portable(RESAMPLE_BILINEAR);
}

static void cubic_is_the_same_at_every_width(void **state)
{
    (void)state;
    compare_with_portable(RESAMPLE_CUBIC);
}

static void average_is_the_same_at_every_width(void **state)
{
    (void)state;
    compare_with_portable(RESAMPLE_AVERAGE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(bilinear_is_the_same_at_every_width),
                                       cmocka_unit_test(cubic_is_the_same_at_every_width),
                                       cmocka_unit_test(average_is_the_same_at_every_width)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
