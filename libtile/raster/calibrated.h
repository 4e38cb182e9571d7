// One raster with what is needed to turn its stored values into measures.
#ifndef RASTER_CALIBRATED_H
#define RASTER_CALIBRATED_H

#include "base/fingerprint.h"
#include "raster/angles.h"
#include "raster/raster.h"

typedef struct {
    Raster raster; // has no tags if it is absent
    // The angles cover the whole tile, in which a cropped raster starts at `left` and `top`.
    int whole_width, whole_height, left, top;
    bool has_sun, has_view;
    AngleGrid sun, view;
    Fingerprint sun_print;   // is equal for rasters of one size and one grid of sun angles
    TileScaling radiance;    // a gain is NaN if the raster has no such calibration
    TileScaling reflectance; // still to be divided by the cosine of the sun's zenith angle
    bool stores_reflectance;
    double k1, k2, saturation;
} CalibratedRaster;

// Fills in all but the raster from the raster's tags.
void calibrated_read_tags(CalibratedRaster *calibrated);

// Works as raster_crop does. The pixels that are kept give the same measures as before.
MUST_CHECK bool calibrated_crop(CalibratedRaster *calibrated, int left, int top, int width,
                                int height, TileError *error);

bool calibrated_has(const CalibratedRaster *calibrated, TileMeasure measure);

// Works as tile_scaling does.
TileScaling calibrated_scaling(const CalibratedRaster *calibrated, TileMeasure measure);

// `count` values of one row, from `column`.
void calibrated_measure(const CalibratedRaster *calibrated, TileMeasure measure, int row,
                        int column, int count, float *values);

// Tells whether a band with these tags has the calibration for a measure.
bool tags_give_reflectance(const Tags *tags);
bool tags_give_temperature(const Tags *tags);

#endif
