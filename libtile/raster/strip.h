// Compresses the strips of a TIFF, several times faster than libtiff would.
#ifndef RASTER_STRIP_H
#define RASTER_STRIP_H

#include "raster/raster.h"

enum { STRIP_ROWS = 50 };

typedef struct StripEncoder StripEncoder;

// Returns NULL if memory ran out. The raster must outlive the encoder, and not change meanwhile.
StripEncoder *strip_encoder_new(const Raster *raster);
void strip_encoder_free(StripEncoder *encoder);

// The TIFF predictor that the strips are encoded with.
int strip_predictor(const Raster *raster);

// The bytes of the strip that starts at `first_row`, valid until the next call. Returns NULL on
// failure.
const void *strip_encode(StripEncoder *encoder, int first_row, size_t *size);

#endif
