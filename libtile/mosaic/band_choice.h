// Which bands a mosaic shows, and in what order.
#ifndef MOSAIC_BAND_CHOICE_H
#define MOSAIC_BAND_CHOICE_H

#include "mosaic/bands.h"

// Gives positions in mosaic_bands->bands. `chosen` has room for them all.
MUST_CHECK bool bands_choose(const MosaicRequest *request, const MosaicBands *mosaic_bands,
                             size_t *chosen, size_t *count, TileError *error);

#endif
