// Hashes of a raster that are stored among its tags.
#ifndef RASTER_STAMP_H
#define RASTER_STAMP_H

#include "base/fingerprint.h"
#include "raster/raster.h"

// Of the pixels and the mask, so that it survives a change of compression.
Fingerprint stamp_checksum(const Raster *raster);

// Sets TAG_CALIBRATION_FINGERPRINT from all that gives the stored values their meaning.
MUST_CHECK bool stamp_calibration(Raster *raster, TileError *error);

#endif
