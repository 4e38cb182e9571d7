// What a pixel may be, given its spectrum and that of the clear land around it.
#ifndef CLOUD_MARKS_H
#define CLOUD_MARKS_H

#include "cloud/spectrum.h"
#include "common/field.h"

enum {
    MARK_CORE = 1,
    MARK_FRINGE = 2, // hazy enough to be cloud if it is near a core
    MARK_DARK = 4,   // land that may be shadow
    MARK_LIT = 8,    // land that is not
    MARK_LISTED = 16,
    MARK_CLOUD = 32,
    MARK_SHADOW = 64,
    MARK_THIN = 128, // a fringe so hazy that a wide patch of it is cloud by itself
};

// The smooth fields that the scene stage makes.
enum { CLEAR_HAZE, CLEAR_NIR, CLEAR_KELVIN, CIRRUS_LIMIT, BACKGROUNDS };

static const char *const BACKGROUND_NAMES[BACKGROUNDS] = {"clear_haze", "clear_nir", "clear_kelvin",
                                                          "cirrus_limit"};

// Gives each pixel of a row one of the first four marks, or none, and perhaps MARK_THIN.
void marks_of_row(const Spectrum *spectrum, const SpectrumRow *pixels,
                  FieldReader backgrounds[BACKGROUNDS], int row, uint8_t *marks);

#endif
