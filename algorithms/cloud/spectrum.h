// What a pixel's own spectrum says of it.
#ifndef CLOUD_SPECTRUM_H
#define CLOUD_SPECTRUM_H

#include "common/frame.h"
#include "common/interpolate.h"

enum { BLUE, GREEN, RED, NIR, SWIR, CIRRUS, THERMAL, SPECTRUM_BANDS };

// Haze above this, with a white colour, is the core of a cloud.
static const float CORE_HAZE = 0.13F;

typedef struct {
    const Tile *bands[SPECTRUM_BANDS]; // any may be NULL
    int width;                         // with the margins
    float blank[MAX_ROW];              // NaN, which stands for a row of a band that is missing
} Spectrum;

typedef struct {
    int flags[MAX_ROW];  // all but shadow; FLAG_CLOUD marks cores
    float haze[MAX_ROW]; // how far blue exceeds half of red; NaN unless four bands are valid
    const float *bands[SPECTRUM_BANDS]; // each is a row of `values`, or the spectrum's blank one
    float values[SPECTRUM_BANDS][MAX_ROW];
} SpectrumRow;

MUST_CHECK bool spectrum_open(Frame *frame, int margin, Spectrum *spectrum);

void spectrum_row(const Spectrum *spectrum, int row, SpectrumRow *result);

#endif
