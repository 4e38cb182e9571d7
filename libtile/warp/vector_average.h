// Average for one vector of pixels, with the arithmetic of kernel_template.h. The lanes' boxes
// differ in size, so a lane that has run out of rows or pairs loads its last again, with no weight.
#ifndef WARP_VECTOR_AVERAGE_H
#define WARP_VECTOR_AVERAGE_H

#include "warp/taps.h"
#include "warp/vector_bands.h"

// A row of a wider box could overflow its sum.
enum { MAX_BOX_WIDTH = 1 << 14 };

// One axis of each lane's box, as in AxisTaps.
typedef struct {
    DoubleLanes low[HALVES], high[HALVES];
    IntLanes first, count;
    IntLanes has_nearest; // whether the window holds the pixel under the position
} BoxAxis;

// The pixels of one row of a box: only the two at the ends have less than the row's whole weight.
typedef struct {
    IntLanes first, middle, last;
} BoxRow;

// The weight of each of those pixels.
typedef struct {
    DoubleLanes first, middle, last;
} BoxRowWeights;

INLINE BoxAxis find_box_axis(const AxisPositions *axis, const float *extents, size_t from,
                             int start, int size)
{
    IntLanes whole = load_ints(&axis->whole[from]);
    IntLanes fraction = load_words(&axis->fraction[from]);
    IntLanes nearest = whole - (fraction >= FRACTION_ONE / 2);
    BoxAxis box = {.has_nearest = (nearest >= start) & (nearest < start + size)};
    DoubleLanes first[HALVES];
    DoubleLanes last[HALVES];
#pragma GCC unroll 2
    for (int half = 0; half < HALVES; half++) {
        DoubleLanes centre =
            to_doubles(whole, half) + to_doubles(fraction, half) / FRACTION_ONE + 0.5;
        DoubleLanes extent = load_half_of_floats(&extents[from + half * LANES / HALVES]);
        box.low[half] = centre - extent;
        box.high[half] = centre + extent;
        first[half] = max_doubles(box.low[half] + EDGE_TOLERANCE, every_double(start));
        last[half] = min_doubles(box.high[half] - EDGE_TOLERANCE, every_double(start + size - 1));
    }
    box.first = choose(box.has_nearest, floor_to_ints(first[0], first[1]), every_lane(start));
    box.count = (floor_to_ints(last[0], last[1]) & box.has_nearest) - box.first + 1;
    return box;
}

// As share_of, but zero for a pixel past the box's last.
INLINE DoubleLanes shares_of(const BoxAxis *box, IntLanes pixel, int half)
{
    DoubleLanes edge = to_doubles(pixel, half);
    DoubleLanes end = to_doubles(min_ints(pixel + 1, box->first + box->count), half);
    DoubleLanes share = min_doubles(box->high[half], end) - max_doubles(box->low[half], edge);
    return max_doubles(share, every_double(0));
}

// Loads one row of the boxes, whose first pixels in the window are at `start`.
INLINE void load_box_rows(const LaneRun *lanes, IntLanes start, IntLanes count, int max_count,
                          BoxRow *rows, TapSummary *summaries)
{
    TapOffsets offsets;
    PairLanes pairs[MAX_BANDS_AT_ONCE];
    find_offsets(lanes, start, &offsets);
    load_and_summarise(lanes, &offsets, 0, pairs, summaries);
    for (int i = 0; i < lanes->band_count; i++)
        rows[i] = (BoxRow){.first = left_of(lanes, pairs[i]), .middle = right_of(lanes, pairs[i])};
    for (int column = 2; column < max_count; column += 2) {
        // A pair that would pass the row's end moves back, and what it repeats is left out.
        find_offsets(lanes, start + min_ints(every_lane(column), count - 2), &offsets);
        IntLanes is_new = ((count > column + 1) & UINT16_MAX) | ((count > column) & ~UINT16_MAX);
        load_and_summarise(lanes, &offsets, 0, pairs, summaries);
        for (int i = 0; i < lanes->band_count; i++) {
            PairLanes added = pairs[i] & (PairLanes)is_new;
            rows[i].middle += left_of(lanes, added) + right_of(lanes, added);
        }
    }
    for (int i = 0; i < lanes->band_count; i++) {
        rows[i].last = right_of(lanes, pairs[i]);
        rows[i].middle -= rows[i].last;
    }
}

INLINE DoubleLanes add_box_row(DoubleLanes sum, const BoxRow *row, const BoxRowWeights *weights,
                               int half)
{
    sum += to_doubles(row->first, half) * weights->first;
    sum += to_doubles(row->middle, half) * weights->middle;
    return sum + to_doubles(row->last, half) * weights->last;
}

typedef struct {
    DoubleLanes weight[HALVES];
    DoubleLanes sums[MAX_BANDS_AT_ONCE][HALVES];
    TapSummary summaries[MAX_BANDS_AT_ONCE];
} BoxSums;

INLINE void sum_boxes(const LaneRun *lanes, const BoxAxis *across, const BoxAxis *down,
                      BoxSums *boxes)
{
    const DoubleLanes zero = {0};
    DoubleLanes first_shares[HALVES];
    DoubleLanes last_shares[HALVES];
    start_summaries(lanes, boxes->summaries);
#pragma GCC unroll 2
    for (int half = 0; half < HALVES; half++) {
        first_shares[half] = shares_of(across, across->first, half);
        last_shares[half] = shares_of(across, across->first + across->count - 1, half);
        boxes->weight[half] = zero;
        for (int i = 0; i < lanes->band_count; i++)
            boxes->sums[i][half] = zero;
    }
    const BoxRow ones = {every_lane(1), across->count - 2, every_lane(1)};
    int max_count = largest_lane(across->count);
    for (int row = 0, end = largest_lane(down->count); row < end; row++) {
        IntLanes y = down->first + min_ints(every_lane(row), down->count - 1) - lanes->rect.top;
        IntLanes start = y * lanes->rect.width + (across->first - lanes->rect.left);
        BoxRow rows[MAX_BANDS_AT_ONCE];
        load_box_rows(lanes, start, across->count, max_count, rows, boxes->summaries);
#pragma GCC unroll 2
        for (int half = 0; half < HALVES; half++) {
            DoubleLanes share = shares_of(down, down->first + row, half);
            BoxRowWeights weights = {share * first_shares[half], share, share * last_shares[half]};
            boxes->weight[half] = add_box_row(boxes->weight[half], &ones, &weights, half);
            for (int i = 0; i < lanes->band_count; i++)
                boxes->sums[i][half] = add_box_row(boxes->sums[i][half], &rows[i], &weights, half);
        }
    }
}

INLINE void average_of_integers(const LaneRun *lanes, size_t at)
{
    const KernelRun *run = lanes->run;
    const Rect rect = lanes->rect;
    size_t from = run->first + at;
    BoxAxis across =
        find_box_axis(&run->positions->x, run->extents->x, from, rect.left, rect.width);
    BoxAxis down = find_box_axis(&run->positions->y, run->extents->y, from, rect.top, rect.height);
    IntLanes has_nearest = across.has_nearest & down.has_nearest;
    IntLanes is_usable = has_nearest & (across.count >= 2) & (across.count <= MAX_BOX_WIDTH);
    LaneChoice choice = {.usable = lanes_where(is_usable)};
    if (choice.usable != ALL_LANES) {
        for (int i = 0; i < lanes->band_count; i++)
            leave_lanes(lanes, i, at, lanes_where(has_nearest) & ~choice.usable);
        if (!choice.usable)
            return;
        // The other lanes load the first pair of a row, and their results are dropped.
        across.first = choose(is_usable, across.first, every_lane(rect.left));
        across.count = choose(is_usable, across.count, every_lane(2));
        down.count = choose(is_usable, down.count, every_lane(1));
    }
    choice.sure_of_saturation = across.count * down.count <= VERY_MANY_PIXELS;
    BoxSums boxes;
    sum_boxes(lanes, &across, &down, &boxes);
    for (int i = 0; i < lanes->band_count; i++) {
        IntLanes means = floor_to_ints(boxes.sums[i][0] / boxes.weight[0] + 0.5,
                                       boxes.sums[i][1] / boxes.weight[1] + 0.5);
        store_blends(lanes, i, at, means, &boxes.summaries[i], &choice);
    }
}

// The run's pixels must need no other window.
INLINE void average_run(const LaneRun *lanes)
{
    for (size_t i = 0; i < vector_count(lanes); i++)
        average_of_integers(lanes, vector_start(lanes, i));
}

#endif
