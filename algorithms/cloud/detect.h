// Finds cloud and its shadow in a cell by the spectrum, with what the scene stage has mapped.
#ifndef CLOUD_DETECT_H
#define CLOUD_DETECT_H

#include "cloud/canvas.h"
#include "cloud/spectrum.h"

// What stands for an invalid pixel in a plane of flags. It has none of their bits.
enum { FLAGS_UNKNOWN = 128 };

// A cell and its margin.
typedef struct {
    Canvas canvas;
    uint8_t *flags; // these may lack cloud and shadow, which the sets hold
    PixelSet *cloud, *shadow;
} CloudMask;

// The spectrum and the canvas have the widest margin. The mask is right to `exact` pixels into it.
MUST_CHECK bool detect_clouds(Frame *frame, const Spectrum *spectrum, int exact,
                              const CloudMask *mask);

#endif
