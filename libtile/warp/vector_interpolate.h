// Bilinear and cubic for one vector of pixels, with the arithmetic of kernel_template.h.
#ifndef WARP_VECTOR_INTERPOLATE_H
#define WARP_VECTOR_INTERPOLATE_H

#include "warp/taps.h"
#include "warp/vector_bands.h"

enum { CUBIC_SIDE = 4 };

// The square of taps around each lane's position.
typedef struct {
    TapOffsets corner;
    IntLanes right, below; // the fractions of the position
    LaneChoice choice;
} TapSquares;

INLINE IntLanes is_within(IntLanes values, int min, int end)
{
    return (values >= min) & (values < end);
}

// Leaves the lanes at the window's edge to the portable kernel.
INLINE void find_squares(const LaneRun *lanes, size_t at, int side, TapSquares *squares)
{
    const Positions *positions = lanes->run->positions;
    const Rect rect = lanes->rect;
    size_t from = lanes->run->first + at;
    IntLanes x = load_ints(&positions->x.whole[from]) - rect.left;
    IntLanes y = load_ints(&positions->y.whole[from]) - rect.top;
    int before = side / 2 - 1;
    IntLanes is_inside =
        is_within(x, before, rect.width - side / 2) & is_within(y, before, rect.height - side / 2);
    LaneSet inside = lanes_where(is_inside);
    squares->choice.usable = inside;
    if (inside != ALL_LANES) {
        LaneSet near = lanes_where(is_within(x, -1, rect.width) & is_within(y, -1, rect.height));
        for (int i = 0; i < lanes->band_count; i++)
            leave_lanes(lanes, i, at, near & ~inside);
    }
    // The other lanes load the window's first square, and their results are dropped.
    IntLanes corner = ((y - before) & is_inside) * rect.width + ((x - before) & is_inside);
    find_offsets(lanes, corner, &squares->corner);
    squares->right = load_words(&positions->x.fraction[from]);
    squares->below = load_words(&positions->y.fraction[from]);
    // Where a position lies on a pixel's centre, some taps have no weight.
    squares->choice.sure_of_saturation = min_ints(squares->right, squares->below);
}

INLINE FloatLanes mix(FloatLanes from, FloatLanes to, IntLanes fraction)
{
    return from + (to - from) * (to_floats(fraction) * (1.0F / FRACTION_ONE));
}

INLINE FloatLanes mix_pairs(const LaneRun *lanes, PairLanes pairs, IntLanes fraction)
{
    return mix(to_floats(left_of(lanes, pairs)), to_floats(right_of(lanes, pairs)), fraction);
}

// Halves round up, though adding a half in floats could itself round.
INLINE IntLanes round_floats(const LaneRun *lanes, FloatLanes values)
{
    // With the float just below a half, a sum that is not negative reaches the next whole number
    // exactly when the remainder is a half or more.
    if (lanes->type != SAMPLE_INT16)
        return __builtin_convertvector(values + 0x1.fffffep-2F, IntLanes);
    FloatLanes whole = INTRINSIC(floor_ps)(values);
    return __builtin_convertvector(whole, IntLanes) - (values - whole >= 0.5F);
}

// A bilinear blend of ordinary values lies between them, so it needs no further test.
INLINE bool are_ordinary(const LaneRun *lanes, const LaneBand *band, PairLanes upper,
                         PairLanes lower)
{
    if (!lanes->is_interleaved && band->source_mask)
        return false;
    RawLanes highest =
        INTRINSIC(max_epu16)(RAW(upper - band->min_ordinary), RAW(lower - band->min_ordinary));
    return are_all_zero((IntLanes)INTRINSIC(subs_epu16)(highest, RAW(band->ordinary_span)));
}

INLINE void bilinear_of_integers(const LaneRun *lanes, size_t at, const TapSquares *squares)
{
    const size_t width = (size_t)lanes->rect.width;
    const IntLanes right = squares->right;
    const IntLanes below = squares->below;
    const bool are_all_usable = squares->choice.usable == ALL_LANES;
    PairLanes upper[MAX_BANDS_AT_ONCE];
    PairLanes lower[MAX_BANDS_AT_ONCE];
    load_pairs(lanes, &squares->corner, 0, upper);
    load_pairs(lanes, &squares->corner, width, lower);
#pragma GCC unroll 4
    for (int i = 0; i < lanes->band_count; i++) {
        const LaneBand *band = &lanes->bands[i];
        FloatLanes blends =
            mix(mix_pairs(lanes, upper[i], right), mix_pairs(lanes, lower[i], right), below);
        IntLanes rounded = round_floats(lanes, blends);
        if (__builtin_expect(are_all_usable && are_ordinary(lanes, band, upper[i], lower[i]),
                             true)) {
            store_lanes(lanes, band, at, rounded, ALL_LANES);
            continue;
        }
        TapSummary summary = empty_summary(lanes);
        add_to_summary(lanes, band, &squares->corner, 0, upper[i], &summary);
        add_to_summary(lanes, band, &squares->corner, width, lower[i], &summary);
        store_blends(lanes, i, at, rounded, &summary, &squares->choice);
    }
}

INLINE IntLanes is_float_fill(const LaneBand *band, FloatLanes values)
{
    FloatLanes magnitude = (FloatLanes)((IntLanes)values & INT32_MAX);
    FloatLanes distance = (FloatLanes)((IntLanes)(values - band->float_nodata) & INT32_MAX);
    return ~(magnitude < INFINITY) | (distance <= band->tolerance);
}

INLINE void bilinear_of_float_band(const LaneRun *lanes, int index, size_t at,
                                   const TapSquares *squares)
{
    const LaneBand *band = &lanes->bands[index];
    FloatLanes taps[4];
    IntLanes is_unusual = {0};
    IntLanes is_empty = every_lane(-1);
#pragma GCC unroll 4
    for (size_t i = 0; i < 4; i++) {
        size_t shift = i / 2 * (size_t)lanes->rect.width + i % 2;
        const uint8_t *base = band->source + shift * (size_t)lanes->stride;
        if (i % 2 == 0)
            prefetch_ahead(lanes, base, &squares->corner);
        taps[i] = (FloatLanes)gather(base, squares->corner.in_band);
        IntLanes is_fill = is_float_fill(band, taps[i]);
        if (band->source_mask)
            is_fill |=
                (gather(band->source_mask + shift, squares->corner.in_mask) & UINT8_MAX) == 0;
        is_unusual |= is_fill | (taps[i] > band->float_max_unsaturated);
        is_empty &= is_fill;
    }
    FloatLanes blends = mix(mix(taps[0], taps[1], squares->right),
                            mix(taps[2], taps[3], squares->right), squares->below);
    is_unusual |= is_float_fill(band, blends) | (blends > band->float_max_unsaturated);
    LaneSet with_data = squares->choice.usable & ~lanes_where(is_empty);
    LaneSet left = lanes_where(is_unusual);
    store_lanes(lanes, band, at, (IntLanes)blends, with_data & ~left);
    leave_lanes(lanes, index, at, with_data & left);
}

INLINE void bilinear_of_floats(const LaneRun *lanes, size_t at, const TapSquares *squares)
{
    for (int i = 0; i < lanes->band_count; i++)
        bilinear_of_float_band(lanes, i, at, squares);
}

// For each row of the square, its two pairs in each band.
typedef PairLanes CubicTaps[CUBIC_SIDE][2][MAX_BANDS_AT_ONCE];

INLINE IntLanes cubic_tap(const LaneRun *lanes, CubicTaps taps, int band, int row, int column)
{
    PairLanes pairs = taps[row][column / 2][band];
    return column % 2 ? right_of(lanes, pairs) : left_of(lanes, pairs);
}

typedef struct {
    DoubleLanes across[CUBIC_SIDE], down[CUBIC_SIDE];
} CubicWeights;

INLINE void find_cubic_weights(const TapSquares *squares, CubicWeights weights[HALVES])
{
    for (int half = 0; half < HALVES; half++) {
        DoubleLanes right = to_doubles(squares->right, half) / FRACTION_ONE;
        DoubleLanes below = to_doubles(squares->below, half) / FRACTION_ONE;
        SET_CUBIC_WEIGHTS(weights[half].across, right);
        SET_CUBIC_WEIGHTS(weights[half].down, below);
    }
}

INLINE DoubleLanes sum_cubic(const LaneRun *lanes, CubicTaps taps, int band, int half,
                             const CubicWeights *weights)
{
    DoubleLanes columns[CUBIC_SIDE];
#pragma GCC unroll 4
    for (int column = 0; column < CUBIC_SIDE; column++) {
#pragma GCC unroll 4
        for (int row = 0; row < CUBIC_SIDE; row++) {
            IntLanes tap = cubic_tap(lanes, taps, band, row, column);
            DoubleLanes term = to_doubles(tap, half) * weights->down[row];
            columns[column] = row == 0 ? term : columns[column] + term;
        }
    }
    const DoubleLanes *across = weights->across;
    return (columns[0] * across[0] + columns[1] * across[1]) +
           (columns[2] * across[2] + columns[3] * across[3]);
}

typedef struct {
    FloatLanes across[CUBIC_SIDE], down[CUBIC_SIDE];
} RoughWeights;

INLINE void find_rough_weights(const TapSquares *squares, RoughWeights *weights)
{
    FloatLanes right = to_floats(squares->right) / FRACTION_ONE;
    FloatLanes below = to_floats(squares->below) / FRACTION_ONE;
    SET_CUBIC_WEIGHTS(weights->across, right);
    SET_CUBIC_WEIGHTS(weights->down, below);
}

// Floats are faster than doubles. For unsigned taps, all their roundings add up to less than
// 28 / 2^24 of the largest. Returns false if so much could change how a lane is rounded.
INLINE bool round_rough_cubic(const LaneRun *lanes, CubicTaps taps, int band,
                              const RoughWeights *weights, PairLanes peak, IntLanes *blends)
{
    static const float ERROR_PER_COUNT = 0x1p-19F;
    FloatLanes terms[CUBIC_SIDE];
#pragma GCC unroll 4
    for (int column = 0; column < CUBIC_SIDE; column++) {
        FloatLanes sum = to_floats(cubic_tap(lanes, taps, band, 0, column)) * weights->down[0];
#pragma GCC unroll 3
        for (int row = 1; row < CUBIC_SIDE; row++)
            sum += to_floats(cubic_tap(lanes, taps, band, row, column)) * weights->down[row];
        terms[column] = sum * weights->across[column];
    }
    FloatLanes value = (terms[0] + terms[1]) + (terms[2] + terms[3]);
    FloatLanes error =
        to_floats(max_ints(left_of(lanes, peak), right_of(lanes, peak))) * ERROR_PER_COUNT;
    // Truncating does not round down below zero, but such blends all become zero later.
    *blends = __builtin_convertvector(value + (0.5F - error), IntLanes);
    return are_all_zero(*blends ^ __builtin_convertvector(value + (0.5F + error), IntLanes));
}

INLINE void cubic_of_integers(const LaneRun *lanes, size_t at, const TapSquares *squares)
{
    TapSummary summaries[MAX_BANDS_AT_ONCE];
    CubicTaps taps;
    start_summaries(lanes, summaries);
    for (size_t row = 0; row < CUBIC_SIDE; row++)
        for (size_t pair = 0; pair < 2; pair++)
            load_and_summarise(lanes, &squares->corner, row * (size_t)lanes->rect.width + 2 * pair,
                               taps[row][pair], summaries);
    RoughWeights rough;
    CubicWeights exact[HALVES];
    bool has_exact = false;
    find_rough_weights(squares, &rough);
    for (int i = 0; i < lanes->band_count; i++) {
        IntLanes blends;
        if (lanes->type == SAMPLE_INT16 ||
            !round_rough_cubic(lanes, taps, i, &rough, summaries[i].peak, &blends)) {
            if (!has_exact)
                find_cubic_weights(squares, exact);
            has_exact = true;
            blends = floor_to_ints(sum_cubic(lanes, taps, i, 0, &exact[0]) + 0.5,
                                   sum_cubic(lanes, taps, i, 1, &exact[1]) + 0.5);
        }
        store_blends(lanes, i, at, blends, &summaries[i], &squares->choice);
    }
}

// Finding all the squares first lets the loads of their taps start without waiting.
INLINE void interpolate_run(const LaneRun *lanes, Resampling resampling)
{
    TapSquares all[BLOCK_WIDTH / LANES + 1];
    size_t count = vector_count(lanes);
    for (size_t i = 0; i < count; i++)
        find_squares(lanes, vector_start(lanes, i), resampling == RESAMPLE_CUBIC ? CUBIC_SIDE : 2,
                     &all[i]);
    for (size_t i = 0; i < count; i++) {
        if (!all[i].choice.usable)
            continue;
        if (lanes->type == SAMPLE_FLOAT32)
            bilinear_of_floats(lanes, vector_start(lanes, i), &all[i]);
        else if (resampling == RESAMPLE_BILINEAR)
            bilinear_of_integers(lanes, vector_start(lanes, i), &all[i]);
        else
            cubic_of_integers(lanes, vector_start(lanes, i), &all[i]);
    }
}

#endif
