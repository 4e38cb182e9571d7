// Statistics of pixels, which can be gathered part by part.
#ifndef SAMPLE_SUMMARY_H
#define SAMPLE_SUMMARY_H

#include "raster/kind.h"

// A summary of the valid pixels. It starts as {0}.
typedef struct {
    int64_t count;
    double weight;      // their sum
    double cover, area; // the same in whole pixels, and in square metres
    double mean, min, max;
    double squares;        // the weighted sum of squared differences from the mean
    AzimuthSum directions; // gathered only for azimuths
} PixelSummary;

// What each pixel of a run counts for.
typedef struct {
    double weight, cover, area;
} PixelWeight;

// Values that are NaN are left out.
PixelSummary summary_of(const double *values, int count, PixelWeight each, ValueKind kind);

PixelSummary summary_combine(PixelSummary a, PixelSummary b);

// For azimuths, the mean direction and the circular standard deviation. Each is NaN where it has
// no meaning: for codes, and for azimuths that cancel.
double summary_mean(PixelSummary statistics, ValueKind kind);
double summary_deviation(PixelSummary statistics, ValueKind kind);

#endif
