// The taps of a pixel: the source pixels that have weight in it.
#ifndef WARP_TAPS_H
#define WARP_TAPS_H

#include <math.h>

#include "warp/kernel.h"

// A box's edge this close to a source pixel's lies on it.
static const double EDGE_TOLERANCE = 1e-4;

// A saturated pixel loses its value. So a mean of very many source pixels stays a measurement while
// the saturated ones supply less of it than the error of a sensor's calibration.
enum { VERY_MANY_PIXELS = 1000 };
static const double NEGLIGIBLE_SHARE = 0.02;

// Catmull-Rom, as gdalwarp's cubic. It is a macro so that it serves doubles and vectors of them.
#define SET_CUBIC_WEIGHTS(weights, t)                                                              \
    do {                                                                                           \
        (weights)[0] = (t) * (-1 + (t) * (2 - (t))) / 2;                                           \
        (weights)[1] = 1 + (t) * (t) * (-5 + 3 * (t)) / 2;                                         \
        (weights)[2] = (t) * (1 + (t) * (4 - 3 * (t))) / 2;                                        \
        (weights)[3] = (t) * (t) * ((t)-1) / 2;                                                    \
    } while (0)

// One axis of a pixel's box, and the source pixels that it touches, the end excluded.
typedef struct {
    double low, high;
    int first, end;
} AxisTaps;

static inline double position_from_edge(const AxisPositions *axis, size_t at)
{
    return axis->whole[at] + axis->fraction[at] / (double)FRACTION_ONE + 0.5;
}

// Finds the taps for average and mode, among `size` source pixels from `start`.
static inline AxisTaps taps_of_box(const AxisPositions *axis, size_t at, double half, int start,
                                   int size)
{
    double centre = position_from_edge(axis, at);
    AxisTaps taps = {centre - half, centre + half, start, start + size};
    if (taps.low + EDGE_TOLERANCE > start)
        taps.first = (int)floor(taps.low + EDGE_TOLERANCE);
    if (taps.high - EDGE_TOLERANCE < taps.end)
        taps.end = (int)floor(taps.high - EDGE_TOLERANCE) + 1;
    return taps;
}

// For bilinear, cubic or average. A position on a source pixel's centre interpolates from that
// pixel alone. The weights of bilinear are the shares of a box that is one source pixel wide.
static inline AxisTaps taps_along(Resampling resampling, const AxisPositions *axis,
                                  const float *halves, size_t at, int start, int size)
{
    if (resampling == RESAMPLE_AVERAGE)
        return taps_of_box(axis, at, halves[at], start, size);
    double centre = position_from_edge(axis, at);
    int after = axis->fraction[at] > 0;
    int beyond = resampling == RESAMPLE_CUBIC ? after : 0;
    return (AxisTaps){centre - 0.5, centre + 0.5, max_of(axis->whole[at] - beyond, start),
                      min_of(axis->whole[at] + 1 + after + beyond, start + size)};
}

static inline AxisTaps taps_across(const KernelRun *run, Resampling resampling, size_t at,
                                   Rect within)
{
    return taps_along(resampling, &run->positions->x, run->extents->x, at, within.left,
                      within.width);
}

static inline AxisTaps taps_down(const KernelRun *run, Resampling resampling, size_t at,
                                 Rect within)
{
    return taps_along(resampling, &run->positions->y, run->extents->y, at, within.top,
                      within.height);
}

// The length of the box that lies in one source pixel.
static inline double share_of(const AxisTaps *taps, int pixel)
{
    return (taps->high < pixel + 1 ? taps->high : pixel + 1) -
           (taps->low > pixel ? taps->low : pixel);
}

#endif
