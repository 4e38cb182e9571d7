// The kernels for one type. kernel.c includes this once for each, after defining:
//   Sample  the pixels' type, and TYPE its enumerator
//   Blend   the type that bilinear interpolation works in, as the vector code does
//   Whole   the type that adds up a row of pixels with no loss
//   Real    the type for all other sums, which holds every Sample
#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "base/cpu.h"
#include "warp/taps.h"

#define KernelView NAMED(KernelView)
#define BoxSum NAMED(BoxSum)
#define view_of NAMED(view_of)
#define is_nodata NAMED(is_nodata)
#define is_data NAMED(is_data)
#define may_hold_nodata NAMED(may_hold_nodata)
#define fetch NAMED(fetch)
#define put NAMED(put)
#define put_rounded NAMED(put_rounded)
#define has_saturated_tap NAMED(has_saturated_tap)
#define blend_valid NAMED(blend_valid)
#define blend NAMED(blend)
#define are_all_data NAMED(are_all_data)
#define blend_cubic NAMED(blend_cubic)
#define sum_row NAMED(sum_row)
#define sum_rows NAMED(sum_rows)
#define sum_huge_box NAMED(sum_huge_box)
#define weigh_saturated NAMED(weigh_saturated)
#define sum_box NAMED(sum_box)
#define count_box NAMED(count_box)
#define open_tally NAMED(open_tally)
#define box_wraps NAMED(box_wraps)
#define sum_azimuths NAMED(sum_azimuths)

#define IS_FLOAT (TYPE == SAMPLE_FLOAT32 || TYPE == SAMPLE_FLOAT64)

typedef struct {
    Rect rect;
    size_t step;
    const Sample *source;
    const uint8_t *source_mask;
    bool has_nodata;
    Sample nodata, tolerance, min, max;
    Sample min_saturated, max_unsaturated; // both `max` if the band has no saturation
    Sample *pixels;                        // at the run's first pixel
    uint8_t *mask;
} KernelView;

ALWAYS_INLINE KernelView view_of(const KernelRun *run, int band, const Plane *plane)
{
    const Saturation *saturation = &run->layout->saturations[band];
    const Sample max = (Sample)SAMPLE_TRAITS[TYPE].max;
    return (KernelView){
        .rect = run->window->rect,
        .step = (size_t)run->window->step,
        .source = run->window->bands[band],
        .source_mask = run->window->masks[band],
        .has_nodata = plane->has_nodata,
        .nodata = plane->has_nodata ? (Sample)plane->nodata : 0,
        .tolerance = IS_FLOAT ? (Sample)nodata_tolerance(plane) : 0,
        .min = (Sample)SAMPLE_TRAITS[TYPE].min,
        .max = max,
        .min_saturated = saturation->exists ? (Sample)saturation->min_saturated : max,
        .max_unsaturated = saturation->exists ? (Sample)saturation->max_unsaturated : max,
        .pixels = (Sample *)plane->pixels + run->target,
        .mask = plane->mask ? plane->mask + run->target : NULL,
    };
}

ALWAYS_INLINE bool is_nodata(const KernelView *view, Sample value)
{
    bool is_near = IS_FLOAT && fabs((Blend)value - (Blend)view->nodata) <= view->tolerance;
    return view->has_nodata & ((value == view->nodata) | is_near);
}

// With no branch but the mask's, which is the same for a whole window.
ALWAYS_INLINE bool is_data(const KernelView *view, size_t at, Sample value)
{
    bool is_fill = (IS_FLOAT && !isfinite((Blend)value)) | is_nodata(view, value);
    return !is_fill & (!view->source_mask || view->source_mask[at]);
}

// Finding the range of many pixels, which the saturation needs anyway, spares a test of each.
ALWAYS_INLINE bool may_hold_nodata(const KernelView *view, Sample min, Sample max)
{
    bool is_between = view->has_nodata & (min <= view->nodata) & (view->nodata <= max);
    return is_between || (IS_FLOAT && (is_nodata(view, min) || is_nodata(view, max)));
}

// Returns false if the source pixel is invalid or there is none.
ALWAYS_INLINE bool fetch(const KernelView *view, int32_t x, int32_t y, Sample *value)
{
    size_t at = 0;
    if (!window_find(view->rect, x, y, 1, &at))
        return false;
    *value = view->source[at * view->step];
    return is_data(view, at, *value);
}

ALWAYS_INLINE void put(const KernelView *view, size_t i, Sample value)
{
    view->pixels[i] = value;
    if (view->mask)
        view->mask[i] = 1;
}

// The result is kept on its own side of the saturation. One that lands on nodata moves to the
// nearest other value.
ALWAYS_INLINE void put_rounded(const KernelView *view, size_t i, Real value, bool is_saturated)
{
    Sample min = is_saturated ? view->min_saturated : view->min;
    Sample max = is_saturated ? view->max : view->max_unsaturated;
    Real rounded = IS_FLOAT ? value : floor(value + (Real)0.5);
    Sample sample = (Sample)(rounded < min ? min : rounded > max ? max : rounded);
    if (is_nodata(view, sample)) {
        bool down = sample == max || (value < view->nodata && sample != min);
        if (IS_FLOAT)
            sample = (Sample)beside_float((double)view->nodata, (double)view->tolerance, down);
        else
            sample = (Sample)(down ? sample - 1 : sample + 1);
    }
    put(view, i, sample);
}

static bool NAMED(nearest)(const KernelRun *run, int band, const Plane *plane)
{
    const KernelView view = view_of(run, band, plane);
    const Positions *positions = run->positions;
    for (size_t i = 0, at = run->first; i < run->count; i++, at++) {
        Sample value = 0;
        if (fetch(&view, nearest_pixel(&positions->x, at), nearest_pixel(&positions->y, at),
                  &value))
            put(&view, i, value);
    }
    return true;
}

// This serves the bilinear and cubic kernels.
static bool has_saturated_tap(const KernelView *view, const Positions *positions, size_t at,
                              Resampling resampling)
{
    Rect rect = view->rect;
    AxisTaps across = taps_along(resampling, &positions->x, NULL, at, rect.left, rect.width);
    AxisTaps down = taps_along(resampling, &positions->y, NULL, at, rect.top, rect.height);
    for (int y = down.first; y < down.end; y++) {
        for (int x = across.first; x < across.end; x++) {
            Sample value = 0;
            if (fetch(view, x, y, &value) && value > view->max_unsaturated)
                return true;
        }
    }
    return false;
}

// Bilinear among those of the four neighbours that are valid. The nearest must be.
static Real blend_valid(const KernelView *view, const Positions *positions, size_t at)
{
    double right = positions->x.fraction[at] / (double)FRACTION_ONE;
    double below = positions->y.fraction[at] / (double)FRACTION_ONE;
    Real sum = 0;
    double total = 0;
    for (int tap = 0; tap < 4; tap++) {
        double weight = (tap & 1 ? right : 1 - right) * (tap & 2 ? below : 1 - below);
        Sample value = 0;
        if (weight > 0 && fetch(view, positions->x.whole[at] + (tap & 1),
                                positions->y.whole[at] + (tap >> 1), &value)) {
            sum += (Real)value * weight;
            total += weight;
        }
    }
    return sum / total;
}

ALWAYS_INLINE void blend(const KernelView *view, const Positions *positions, size_t at, size_t i)
{
    int32_t x = positions->x.whole[at];
    int32_t y = positions->y.whole[at];
    Sample a = 0, b = 0, c = 0, d = 0;
    if (fetch(view, x, y, &a) && fetch(view, x + 1, y, &b) && fetch(view, x, y + 1, &c) &&
        fetch(view, x + 1, y + 1, &d)) {
        Blend right = (Blend)positions->x.fraction[at] / FRACTION_ONE;
        Blend below = (Blend)positions->y.fraction[at] / FRACTION_ONE;
        Blend upper = (Blend)a + ((Blend)b - (Blend)a) * right;
        Blend lower = (Blend)c + ((Blend)d - (Blend)c) * right;
        Blend value = upper + (lower - upper) * below;
        if (isfinite(value)) {
            Sample peak = MAX(MAX(a, b), MAX(c, d));
            bool is_saturated = peak > view->max_unsaturated &&
                                has_saturated_tap(view, positions, at, RESAMPLE_BILINEAR);
            put_rounded(view, i, value, is_saturated);
            return;
        }
    }
    if (!fetch(view, nearest_pixel(&positions->x, at), nearest_pixel(&positions->y, at), &a))
        return;
    bool is_saturated = view->max_unsaturated < view->max &&
                        has_saturated_tap(view, positions, at, RESAMPLE_BILINEAR);
    put_rounded(view, i, blend_valid(view, positions, at), is_saturated);
}

static bool NAMED(bilinear)(const KernelRun *run, int band, const Plane *plane)
{
    const KernelView view = view_of(run, band, plane);
    for (size_t i = 0; i < run->count; i++)
        blend(&view, run->positions, run->first + i, i);
    return true;
}

static bool are_all_data(const KernelView *view, size_t corner, size_t side)
{
    bool all_valid = true;
    for (size_t row = 0; row < side; row++, corner += (size_t)view->rect.width)
        for (size_t at = corner; at < corner + side; at++)
            all_valid &= is_data(view, at, view->source[at * view->step]);
    return all_valid;
}

// Writes nothing, and is false, unless all sixteen neighbours are valid.
ALWAYS_INLINE bool blend_cubic(const KernelView *view, const Positions *positions, size_t at,
                               size_t i)
{
    size_t corner = 0;
    if (!window_find(view->rect, positions->x.whole[at] - 1, positions->y.whole[at] - 1, 4,
                     &corner))
        return false;
    double across[4];
    double down[4];
    cubic_weights(positions->x.fraction[at], across);
    cubic_weights(positions->y.fraction[at], down);
    Sample taps[16];
    for (size_t row = 0, first = corner; row < 4; row++, first += (size_t)view->rect.width)
        for (size_t column = 0; column < 4; column++)
            taps[4 * row + column] = view->source[(first + column) * view->step];
    Sample low = view->max;
    Sample peak = view->min;
    // The compiler makes vector code of this only if it stays a loop.
#pragma GCC unroll 1
    for (size_t tap = 0; tap < 16; tap++) {
        low = MIN(low, taps[tap]);
        peak = MAX(peak, taps[tap]);
    }
    Real columns[4] = {0};
    for (size_t row = 0; row < 4; row++)
        for (size_t column = 0; column < 4; column++)
            columns[column] += (Real)taps[4 * row + column] * down[row];
    Real sum = (columns[0] * across[0] + columns[1] * across[1]) +
               (columns[2] * across[2] + columns[3] * across[3]);
    bool is_doubtful = view->source_mask || may_hold_nodata(view, low, peak);
    if (!isfinite(sum) || (is_doubtful && !are_all_data(view, corner, 4)))
        return false;
    bool is_saturated =
        peak > view->max_unsaturated && has_saturated_tap(view, positions, at, RESAMPLE_CUBIC);
    put_rounded(view, i, sum, is_saturated);
    return true;
}

TILE_VECTOR_CLONES static bool NAMED(cubic)(const KernelRun *run, int band, const Plane *plane)
{
    const KernelView view = view_of(run, band, plane);
    for (size_t i = 0; i < run->count; i++)
        if (!blend_cubic(&view, run->positions, run->first + i, i))
            blend(&view, run->positions, run->first + i, i);
    return true;
}

// Returns false if the pixel is now known to be invalid.
ALWAYS_INLINE bool open_tally(const KernelView *view, const KernelRun *run, size_t at,
                              KernelCounts *tally)
{
    if (run->is_opening) {
        tally->is_valid = false;
        tally->sum = tally->weight = tally->saturated_weight = 0;
    }
    Sample nearest = 0;
    tally->is_valid |= fetch(view, nearest_pixel(&run->positions->x, at),
                             nearest_pixel(&run->positions->y, at), &nearest);
    return tally->is_valid || !run->is_closing;
}

typedef struct {
    Real sum;
    double weight;
    Sample low, peak; // of all the pixels, valid or not
} BoxSum;

// Adds `count` pixels of the window, each with the same weight.
ALWAYS_INLINE void sum_row(const KernelView *view, size_t at, int count, double weight,
                           bool skips_fill, BoxSum *box)
{
    Whole values = 0;
    int valid = 0;
    for (size_t end = at + (size_t)count; at < end; at++) {
        Sample value = view->source[at * view->step];
        bool counts = !skips_fill || is_data(view, at, value);
        values += counts ? value : 0;
        valid += counts;
        box->low = MIN(box->low, value);
        box->peak = MAX(box->peak, value);
    }
    box->sum += (Real)values * weight;
    box->weight += valid * weight;
}

ALWAYS_INLINE BoxSum sum_rows(const KernelView *view, const AxisTaps *across, const AxisTaps *down,
                              bool skips_fill)
{
    BoxSum box = {.low = view->max, .peak = view->min};
    int count = across->end - across->first;
    double first_share = share_of(across, across->first);
    double last_share = share_of(across, across->end - 1);
    for (int y = down->first; count > 0 && y < down->end; y++) {
        size_t at = index_in_window(view->rect, across->first, y);
        double share = share_of(down, y);
        sum_row(view, at, 1, share * first_share, skips_fill, &box);
        if (count > 1) {
            sum_row(view, at + 1, count - 2, share, skips_fill, &box);
            sum_row(view, at + (size_t)count - 1, 1, share * last_share, skips_fill, &box);
        }
    }
    return box;
}

// For doubles whose sum is more than a double holds.
static long double sum_huge_box(const KernelView *view, const AxisTaps *across,
                                const AxisTaps *down)
{
    long double sum = 0;
    for (int y = down->first; y < down->end; y++) {
        for (int x = across->first; x < across->end; x++) {
            Sample value = 0;
            if (fetch(view, x, y, &value))
                sum += (long double)value * share_of(across, x) * share_of(down, y);
        }
    }
    return sum;
}

static double weigh_saturated(const KernelView *view, const AxisTaps *across, const AxisTaps *down)
{
    double weight = 0;
    for (int y = down->first; y < down->end; y++) {
        size_t at = index_in_window(view->rect, across->first, y);
        for (int x = across->first; x < across->end; x++, at++) {
            Sample value = view->source[at * view->step];
            if (value > view->max_unsaturated && is_data(view, at, value))
                weight += share_of(across, x) * share_of(down, y);
        }
    }
    return weight;
}

ALWAYS_INLINE void sum_box(const KernelView *view, const AxisTaps *across, const AxisTaps *down,
                           KernelCounts *tally)
{
    BoxSum box = {0};
    if (!view->source_mask)
        box = sum_rows(view, across, down, false);
    if (view->source_mask || may_hold_nodata(view, box.low, box.peak) ||
        (IS_FLOAT && !isfinite(box.sum)))
        box = sum_rows(view, across, down, true);
    bool overflowed = TYPE == SAMPLE_FLOAT64 && !isfinite(box.sum);
    tally->sum += overflowed ? sum_huge_box(view, across, down) : box.sum;
    tally->weight += box.weight;
    if (box.peak > view->max_unsaturated)
        tally->saturated_weight += weigh_saturated(view, across, down);
}

TILE_VECTOR_CLONES static bool NAMED(average)(const KernelRun *run, int band, const Plane *plane)
{
    const KernelView view = view_of(run, band, plane);
    KernelCounts *tally = &run->tallies[band];
    for (size_t i = 0, at = run->first; i < run->count; i++, at++) {
        if (!open_tally(&view, run, at, tally))
            continue;
        AxisTaps across = taps_across(run, RESAMPLE_AVERAGE, at, view.rect);
        AxisTaps down = taps_down(run, RESAMPLE_AVERAGE, at, view.rect);
        sum_box(&view, &across, &down, tally);
        if (!run->is_closing)
            continue;
        Real mean = (Real)tally->sum / tally->weight;
        if (TYPE == SAMPLE_FLOAT64 && !isfinite(mean))
            mean = (Real)(tally->sum / tally->weight);
        put_rounded(&view, i, mean, is_saturated_mean(tally, (double)view.min_saturated));
    }
    return true;
}

ALWAYS_INLINE bool count_box(const KernelView *view, const AxisTaps *across, const AxisTaps *down,
                             KernelCounts *tally)
{
    for (int y = down->first; y < down->end; y++) {
        for (int x = across->first; x < across->end; x++) {
            Sample value = 0;
            uint64_t bits = 0;
            if (!fetch(view, x, y, &value))
                continue;
            memcpy(&bits, &value, sizeof value);
            if (!histogram_add(&tally->histogram, bits, share_of(across, x) * share_of(down, y)))
                return false;
        }
    }
    return true;
}

static bool NAMED(mode)(const KernelRun *run, int band, const Plane *plane)
{
    const KernelView view = view_of(run, band, plane);
    KernelCounts *tally = &run->tallies[band];
    for (size_t i = 0, at = run->first; i < run->count; i++, at++) {
        if (!open_tally(&view, run, at, tally))
            continue;
        if (run->is_opening)
            histogram_clear(&tally->histogram);
        AxisTaps across = taps_across(run, RESAMPLE_AVERAGE, at, view.rect);
        AxisTaps down = taps_down(run, RESAMPLE_AVERAGE, at, view.rect);
        if (!count_box(&view, &across, &down, tally))
            return false;
        Sample commonest = 0;
        memcpy(&commonest, &tally->histogram.best, sizeof commonest);
        if (run->is_closing)
            put(&view, i, commonest);
    }
    return true;
}

static bool box_wraps(const KernelView *view, const AxisTaps *across, const AxisTaps *down,
                      const SceneBand *band)
{
    double min = INFINITY;
    double max = -INFINITY;
    for (int y = down->first; y < down->end; y++) {
        for (int x = across->first; x < across->end; x++) {
            Sample value = 0;
            if (!fetch(view, x, y, &value))
                continue;
            double degrees = (double)value * band->scale;
            min = degrees < min ? degrees : min;
            max = degrees > max ? degrees : max;
        }
    }
    return azimuths_wrap(min, max);
}

static void sum_azimuths(const KernelView *view, const AxisTaps *across, const AxisTaps *down,
                         const SceneBand *band, AzimuthBlend *sum)
{
    for (int y = down->first; y < down->end; y++) {
        for (int x = across->first; x < across->end; x++) {
            Sample value = 0;
            if (fetch(view, x, y, &value))
                azimuth_blend_add(sum, (double)value * band->scale + band->offset,
                                  share_of(across, x) * share_of(down, y));
        }
    }
}

static void NAMED(wrap_azimuths)(const KernelRun *run, Resampling resampling, int band,
                                 const Plane *plane)
{
    const KernelView view = view_of(run, band, plane);
    const SceneBand *from = &run->layout->bands[band];
    KernelCounts *tally = &run->tallies[band];
    AzimuthBlend *sum = &tally->azimuths;
    bool is_one_window = run->is_opening && run->is_closing;
    for (size_t i = 0, at = run->first; i < run->count; i++, at++) {
        Sample nearest = 0;
        bool has_nearest = fetch(&view, nearest_pixel(&run->positions->x, at),
                                 nearest_pixel(&run->positions->y, at), &nearest);
        if (is_one_window && !has_nearest)
            continue;
        AxisTaps across = taps_across(run, resampling, at, view.rect);
        AxisTaps down = taps_down(run, resampling, at, view.rect);
        if (is_one_window && !box_wraps(&view, &across, &down, from))
            continue;
        if (run->is_opening)
            *sum = (AzimuthBlend){.nearest = (double)nearest * from->scale + from->offset};
        sum_azimuths(&view, &across, &down, from, sum);
        bool is_due = is_one_window || (run->is_closing && tally->is_valid);
        if (!is_due || !azimuths_wrap(sum->min, sum->max))
            continue;
        double degrees =
            resampling == RESAMPLE_AVERAGE ? azimuth_mean(sum) : azimuth_interpolated(sum);
        put_rounded(&view, i, (degrees - from->offset) / from->scale, false);
    }
}

#undef TYPE
#undef Sample
#undef Blend
#undef Whole
#undef Real
