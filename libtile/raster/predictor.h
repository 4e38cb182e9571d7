// TIFF's predictors, which turn a row of samples into differences that compress better.
#ifndef RASTER_PREDICTOR_H
#define RASTER_PREDICTOR_H

#include <stddef.h>

typedef struct {
    int predictor; // as libtiff names it
    size_t width, bands, sample_size;
} RowFormat;

// The bands of each pixel lie side by side. `out` is as long as the row, and apart from it.
void predict_row(const RowFormat *format, const void *restrict row, void *restrict out);

#endif
