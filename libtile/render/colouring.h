// How a quick-look turns one band's physical values into colours.
#ifndef RENDER_COLOURING_H
#define RENDER_COLOURING_H

#include "base/error.h"
#include "render/band.h"

enum { CHANNELS = 3, CHANNEL_BITS = 8 };
enum { RAMP_STOPS = 7, MAX_CLASSES = 16, CLASS_LABEL_SIZE = 48 };

typedef uint32_t Colour; // 0xRRGGBB

// The values whose bits under `mask` equal `bits`.
typedef struct {
    uint32_t mask, bits;
    Colour colour;
    char label[CLASS_LABEL_SIZE];
} ValueClass;

// A ramp from `low` to `high`, or else classes, of which the first that matches counts.
typedef struct {
    const Colour *ramp;
    double low, high;
    ValueClass classes[MAX_CLASSES + 1];
    size_t class_count;
    const Raster *palette_holder; // NULL, or the header whose palette colours every value
} Colouring;

// Valid values, evenly drawn from a picture and sorted.
typedef struct {
    float *values;
    size_t count;
} ValueSample;

// Returns false if memory ran out. The caller frees sample->values; `sample` starts as {0}.
MUST_CHECK bool sample_draw(const float *plane, size_t count, ValueSample *sample);

// The value below which a share of the sample lies; zero if it is empty.
double sample_quantile(ValueSample sample, double share);

// `range` is NULL, or the two ends of the ramp.
Colouring colouring_choose(const MosaicBand *band, ValueSample sample, const double *range);

Colour colouring_apply(const Colouring *colouring, double value);

// The greatest of 1, 2 and 5 times a power of ten that is not above `max`.
double round_step(double max);

#endif
