#include "sample/summary.h"

#include <math.h>

// Directions whose mean vector is shorter than this have cancelled.
static const double MIN_RESULTANT = 1e-9;

PixelSummary summary_of(const double *values, int count, PixelWeight each, ValueKind kind)
{
    PixelSummary result = {.min = INFINITY, .max = -INFINITY};
    for (int i = 0; i < count; i++) {
        if (isnan(values[i]))
            continue;
        result.count++;
        result.mean += values[i];
        result.min = values[i] < result.min ? values[i] : result.min;
        result.max = values[i] > result.max ? values[i] : result.max;
    }
    result.mean /= (double)result.count;
    for (int i = 0; i < count; i++)
        result.squares +=
            isnan(values[i]) ? 0 : (values[i] - result.mean) * (values[i] - result.mean);
    for (int i = 0; kind == VALUES_AZIMUTH && i < count; i++)
        if (!isnan(values[i]))
            azimuth_sum_add(&result.directions, values[i], each.weight);
    result.squares *= each.weight;
    result.weight = each.weight * (double)result.count;
    result.cover = each.cover * (double)result.count;
    result.area = each.area * (double)result.count;
    return result;
}

PixelSummary summary_combine(PixelSummary a, PixelSummary b)
{
    if (a.count == 0 || b.count == 0)
        return a.count ? a : b;
    double share = b.weight / (a.weight + b.weight);
    double step = b.mean - a.mean;
    return (PixelSummary){
        .count = a.count + b.count,
        .weight = a.weight + b.weight,
        .cover = a.cover + b.cover,
        .area = a.area + b.area,
        .mean = a.mean + step * share,
        .min = fmin(a.min, b.min),
        .max = fmax(a.max, b.max),
        .squares = a.squares + b.squares + step * step * share * a.weight,
        .directions = {a.directions.east + b.directions.east,
                       a.directions.north + b.directions.north,
                       a.directions.is_signed || b.directions.is_signed},
    };
}

static double resultant(PixelSummary statistics)
{
    double length = hypot(statistics.directions.east, statistics.directions.north);
    return fmin(1, length / statistics.weight);
}

double summary_mean(PixelSummary statistics, ValueKind kind)
{
    if (statistics.count == 0 || kind == VALUES_CODES)
        return NAN;
    if (kind == VALUES_CONTINUOUS || statistics.min == statistics.max)
        return statistics.mean;
    return resultant(statistics) < MIN_RESULTANT ? NAN : azimuth_sum_mean(statistics.directions);
}

double summary_deviation(PixelSummary statistics, ValueKind kind)
{
    if (isnan(summary_mean(statistics, kind)))
        return NAN;
    if (statistics.min == statistics.max)
        return 0;
    if (kind == VALUES_AZIMUTH)
        return sqrt(2 * log(1 / resultant(statistics))) * 180 / M_PI;
    return sqrt(statistics.squares / statistics.weight);
}
