// What kind of values each band of a mosaic holds, from the kinds of its tiles.
#ifndef MOSAIC_BAND_KIND_H
#define MOSAIC_BAND_KIND_H

#include "mosaic/bands.h"

// Gives both the more telling of two quantities that agree. Returns false if memory ran out.
MUST_CHECK bool band_share_quantity(Tags *a, Tags *b);

// Takes account of one more of the band's tiles.
void band_note_kind(MosaicBand *band, const Raster *header);

// Holds presumed codes against their pixels, and makes the band's QUANTITY tell its kind, so that
// the mosaic keeps it when it is cut again.
MUST_CHECK bool band_settle_kind(MosaicBands *mosaic_bands, size_t index, TileError *error);

// The first band that is not continuous, or NULL.
const MosaicBand *mosaic_bands_find_unblendable(const MosaicBands *mosaic_bands);

// Tells whether the band, or any band, is taken from the nearest pixel when no method is asked for.
bool band_stays_exact(const MosaicBand *band);
bool mosaic_bands_stays_exact(const MosaicBands *mosaic_bands);

// Reads the tiles, and refuses a value that a 32-bit float cannot hold, since GDAL's mode would
// round it.
MUST_CHECK bool mosaic_bands_check_for_mode(const MosaicBands *mosaic_bands, TileError *error);

#endif
