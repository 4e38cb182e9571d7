// How the vector kernels load the taps of each band, and store its results. Integer taps come in
// pairs: a source pixel and the one to its right.
#ifndef WARP_VECTOR_BANDS_H
#define WARP_VECTOR_BANDS_H

#include <sys/param.h>

#include "warp/kernel.h"
#include "warp/vector_lanes.h"

enum { INTERLEAVED_BANDS = 4, LANES_PER_PREFETCH = 4 };

typedef struct {
    // For integers. Without nodata, `lacks_nodata` has every bit set and `nodata` equals no sample.
    PairLanes nodata_pairs, lacks_nodata, max_unsaturated_pairs;
    IntLanes nodata, min, max_unsaturated, max;
    // Ordinary integers lie in a range that holds neither nodata nor saturated values.
    PairLanes min_ordinary, ordinary_span;
    // For floats. Without nodata, `float_nodata` is NaN.
    float float_nodata, tolerance, float_max_unsaturated;
    const uint8_t *source, *source_mask;
    uint8_t *pixels, *mask; // at the run's first pixel
} LaneBand;

// The first three are constants wherever the kernels are inlined.
typedef struct {
    SampleType type;
    bool is_interleaved; // four 16-bit bands side by side with no mask, which is Gaofen's layout
    int band_count;
    const KernelRun *run;
    Resampling resampling;
    const Plane *planes;
    size_t count;    // of the run
    Rect rect;       // of the window
    int stride;      // bytes from one source pixel to the next
    ptrdiff_t ahead; // bytes from a pixel's taps to those of the pixel below it
    const LaneBand *bands;
} LaneRun;

// A source pixel for each lane, as its offset in the bands and in the masks.
typedef struct {
    uint32_t in_band[LANES], in_mask[LANES];
} TapOffsets;

// What a band's taps have held so far. A tap's validity is zero if it is invalid.
typedef struct {
    PairLanes min_validity, any_validity, peak;
} TapSummary;

// The vector code may write only the usable lanes. Where `sure_of_saturation` is zero, a saturated
// tap does not settle that the result is saturated.
typedef struct {
    IntLanes sure_of_saturation;
    LaneSet usable;
} LaneChoice;

INLINE size_t vector_count(const LaneRun *lanes)
{
    return (lanes->count + LANES - 1) / LANES;
}

// The place of a vector's first lane in the run. The last vector overlaps the one before it.
INLINE size_t vector_start(const LaneRun *lanes, size_t vector)
{
    return MIN(vector * LANES, lanes->count - LANES);
}

INLINE size_t sample_size(const LaneRun *lanes)
{
    return lanes->type == SAMPLE_UINT8 ? 1 : lanes->type == SAMPLE_FLOAT32 ? 4 : 2;
}

INLINE IntLanes left_of(const LaneRun *lanes, PairLanes pairs)
{
    if (lanes->type != SAMPLE_INT16)
        return (IntLanes)pairs & UINT16_MAX;
    return (IntLanes)INTRINSIC(slli_epi32)(RAW(pairs), 16) >> 16;
}

INLINE IntLanes right_of(const LaneRun *lanes, PairLanes pairs)
{
    if (lanes->type != SAMPLE_INT16)
        return (IntLanes)INTRINSIC(srli_epi32)(RAW(pairs), 16);
    return (IntLanes)pairs >> 16;
}

INLINE PairLanes max_pairs(const LaneRun *lanes, PairLanes a, PairLanes b)
{
    if (lanes->type != SAMPLE_INT16)
        return (PairLanes)INTRINSIC(max_epu16)(RAW(a), RAW(b));
    return (PairLanes)INTRINSIC(max_epi16)(RAW(a), RAW(b));
}

INLINE PairLanes min_validity(PairLanes a, PairLanes b)
{
    return (PairLanes)INTRINSIC(min_epu16)(RAW(a), RAW(b));
}

// `index` counts the pixels of the window.
INLINE void find_offsets(const LaneRun *lanes, IntLanes index, TapOffsets *offsets)
{
    IntLanes bytes = index * lanes->stride;
    memcpy(offsets->in_band, &bytes, sizeof bytes);
    memcpy(offsets->in_mask, &index, sizeof index);
    // The compiler must read them back, since that is faster than taking the vectors apart.
    __asm__("" : "+m"(*offsets));
}

// A tilted row crosses many rows of the window, which the processor cannot foresee.
INLINE void prefetch_ahead(const LaneRun *lanes, const uint8_t *base, const TapOffsets *offsets)
{
    for (int lane = 0; lane < LANES; lane += LANES_PER_PREFETCH)
        __builtin_prefetch(base + lanes->ahead + offsets->in_band[lane]);
}

INLINE PairLanes gather_pairs(const uint8_t *base, const uint32_t *offsets, size_t size,
                              size_t stride)
{
    IntLanes left = gather(base, offsets);
    if (size == 2 && stride == 2)
        return (PairLanes)left;
    IntLanes right = stride == size ? left >> 8 : gather(base + stride, offsets);
    IntLanes pairs = (left & UINT16_MAX) | (IntLanes)INTRINSIC(slli_epi32)(RAW(right), 16);
    return size == 1 ? (PairLanes)pairs & UINT8_MAX : (PairLanes)pairs;
}

// One load brings a lane's pairs of all four bands.
INLINE void load_interleaved(const uint8_t *base, const uint32_t *offsets, PairLanes *pairs)
{
    // The samples of bands 1 2 3 4 1 2 3 4 become those of 1 1 2 2 3 3 4 4.
    const RawLanes pair_up =
        in_each_segment(_mm_setr_epi8(0, 1, 8, 9, 2, 3, 10, 11, 4, 5, 12, 13, 6, 7, 14, 15));
    RawLanes a = INTRINSIC(shuffle_epi8)(load_segments(base, offsets), pair_up);
    RawLanes b = INTRINSIC(shuffle_epi8)(load_segments(base, offsets + 1), pair_up);
    RawLanes c = INTRINSIC(shuffle_epi8)(load_segments(base, offsets + 2), pair_up);
    RawLanes d = INTRINSIC(shuffle_epi8)(load_segments(base, offsets + 3), pair_up);
    RawLanes ab_low = INTRINSIC(unpacklo_epi32)(a, b);
    RawLanes ab_high = INTRINSIC(unpackhi_epi32)(a, b);
    RawLanes cd_low = INTRINSIC(unpacklo_epi32)(c, d);
    RawLanes cd_high = INTRINSIC(unpackhi_epi32)(c, d);
    pairs[0] = (PairLanes)INTRINSIC(unpacklo_epi64)(ab_low, cd_low);
    pairs[1] = (PairLanes)INTRINSIC(unpackhi_epi64)(ab_low, cd_low);
    pairs[2] = (PairLanes)INTRINSIC(unpacklo_epi64)(ab_high, cd_high);
    pairs[3] = (PairLanes)INTRINSIC(unpackhi_epi64)(ab_high, cd_high);
}

// Loads each band's pairs from `shift` pixels after the offsets.
INLINE void load_pairs(const LaneRun *lanes, const TapOffsets *offsets, size_t shift,
                       PairLanes *pairs)
{
    size_t stride = (size_t)lanes->stride;
    for (int i = 0; i < (lanes->is_interleaved ? 1 : lanes->band_count); i++) {
        const uint8_t *base = lanes->bands[i].source + shift * stride;
        prefetch_ahead(lanes, base, offsets);
        if (lanes->is_interleaved)
            load_interleaved(base, offsets->in_band, pairs);
        else
            pairs[i] = gather_pairs(base, offsets->in_band, sample_size(lanes), stride);
    }
}

INLINE TapSummary empty_summary(const LaneRun *lanes)
{
    const PairLanes zero = {0};
    uint16_t min = lanes->type == SAMPLE_INT16 ? (uint16_t)INT16_MIN : 0;
    return (TapSummary){~zero, zero, zero + min};
}

// The offsets and the shift are those that the pairs were loaded from.
INLINE void add_to_summary(const LaneRun *lanes, const LaneBand *band, const TapOffsets *offsets,
                           size_t shift, PairLanes pairs, TapSummary *summary)
{
    PairLanes validity = (pairs ^ band->nodata_pairs) | band->lacks_nodata;
    if (!lanes->is_interleaved && band->source_mask)
        validity =
            min_validity(validity, gather_pairs(band->source_mask + shift, offsets->in_mask, 1, 1));
    summary->min_validity = min_validity(summary->min_validity, validity);
    summary->any_validity |= validity;
    summary->peak = max_pairs(lanes, summary->peak, pairs);
}

INLINE void start_summaries(const LaneRun *lanes, TapSummary *summaries)
{
    for (int i = 0; i < lanes->band_count; i++)
        summaries[i] = empty_summary(lanes);
}

INLINE void load_and_summarise(const LaneRun *lanes, const TapOffsets *offsets, size_t shift,
                               PairLanes *pairs, TapSummary *summaries)
{
    load_pairs(lanes, offsets, shift, pairs);
    for (int i = 0; i < lanes->band_count; i++)
        add_to_summary(lanes, &lanes->bands[i], offsets, shift, pairs[i], &summaries[i]);
}

// Has the portable kernel do some lanes of one band. `at` is the first lane's place in the run.
static void resample_portably(const KernelRun *run, Resampling resampling, int band,
                              const Plane *plane, size_t at, LaneSet left)
{
    Kernel *kernel = kernel_for(resampling, run->layout->type);
    KernelRun part = *run;
    while (left) {
        size_t first = (size_t)__builtin_ctz(left);
        part.count = (size_t)__builtin_ctz(~(left >> first));
        part.first = run->first + at + first;
        part.target = run->target + at + first;
        kernel(&part, band, plane);
        left &= ~0U << (first + part.count);
    }
}

INLINE void leave_lanes(const LaneRun *lanes, int band, size_t at, LaneSet left)
{
    if (left)
        resample_portably(lanes->run, lanes->resampling, band, &lanes->planes[band], at, left);
}

// The values are those of the type, or the bits of floats.
INLINE void store_lanes(const LaneRun *lanes, const LaneBand *band, size_t at, IntLanes values,
                        LaneSet chosen)
{
    size_t size = sample_size(lanes);
    uint8_t *pixels = band->pixels + at * size;
    if (chosen != ALL_LANES) {
        int32_t each[LANES];
        memcpy(each, &values, sizeof each);
        for (; chosen; chosen &= chosen - 1) {
            size_t lane = (size_t)__builtin_ctz(chosen);
            memcpy(pixels + lane * size, &each[lane], size);
            if (band->mask)
                band->mask[at + lane] = 1;
        }
        return;
    }
    if (size == 1)
        store_bytes(pixels, values);
    else if (size == 2)
        store_words(pixels, values);
    else
        memcpy(pixels, &values, sizeof values);
    if (band->mask)
        memset(band->mask + at, 1, LANES);
}

// Not zero in the lanes that have an invalid tap.
INLINE IntLanes invalid_taps(const TapSummary *summary)
{
    const PairLanes one = (PairLanes){0} + 1;
    return (IntLanes)INTRINSIC(subs_epu16)(RAW(one), RAW(summary->min_validity));
}

// Not zero in the lanes that have a saturated tap.
INLINE IntLanes saturated_taps(const LaneRun *lanes, const LaneBand *band,
                               const TapSummary *summary)
{
    PairLanes limit = band->max_unsaturated_pairs;
    return (IntLanes)(max_pairs(lanes, summary->peak, limit) ^ limit);
}

// A lane that is doubtful, or that lands on nodata, is the portable kernel's.
__attribute__((noinline)) VECTOR_CODE static void
store_unusual_blends(LaneRun lanes, int index, size_t at, IntLanes blends, IntLanes doubtful,
                     IntLanes saturated, LaneSet usable)
{
    const LaneBand *band = &lanes.bands[index];
    IntLanes min = choose(saturated != 0, band->max_unsaturated + 1, band->min);
    IntLanes max = choose(saturated != 0, band->max, band->max_unsaturated);
    IntLanes values = min_ints(max_ints(blends, min), max);
    LaneSet left = lanes_where((doubtful != 0) | (values == band->nodata));
    store_lanes(&lanes, band, at, values, usable & ~left);
    leave_lanes(&lanes, index, at, usable & left);
}

// Stores a band's rounded blends, each on its own side of the saturation.
INLINE void store_blends(const LaneRun *lanes, int index, size_t at, IntLanes blends,
                         const TapSummary *summary, const LaneChoice *choice)
{
    const LaneBand *band = &lanes->bands[index];
    IntLanes values = min_ints(max_ints(blends, band->min), band->max_unsaturated);
    IntLanes invalid = invalid_taps(summary);
    IntLanes saturated = saturated_taps(lanes, band, summary);
    bool are_usual = are_all_zero(invalid | saturated | (values == band->nodata));
    if (__builtin_expect(are_usual && choice->usable == ALL_LANES, true)) {
        store_lanes(lanes, band, at, values, ALL_LANES);
        return;
    }
    // A lane whose taps are all invalid has no result.
    LaneSet usable = choice->usable & lanes_where((IntLanes)summary->any_validity != 0);
    if (!usable)
        return;
    IntLanes doubtful = invalid | (saturated & (choice->sure_of_saturation == 0));
    store_unusual_blends(*lanes, index, at, blends, doubtful, saturated, usable);
}

#endif
