// The bits of the cloud layer, and their use as a mask. See decitile-cloud(7).
#ifndef COMMON_CLOUD_FLAGS_H
#define COMMON_CLOUD_FLAGS_H

#include <math.h>

#include "tile.h"

enum {
    FLAG_CLOUD = 1,
    FLAG_SHADOW = 2,
    FLAG_WATER = 4,
    FLAG_SNOW = 8,
    FLAG_SATURATED = 16,
    FLAG_NEAR = 32
};
enum { FLAGS_HIDDEN = FLAG_CLOUD | FLAG_SHADOW | FLAG_SATURATED | FLAG_NEAR };

static const TileEncoding FLAG_ENCODING = {TILE_UINT8, 1, 0, 255};

// The bits of a value of the cloud layer. An unknown pixel has them all.
static inline int flag_bits(float flags)
{
    return (int)(flags < 255 ? flags : 255);
}

static inline bool has_flags(float flags, int bits)
{
    return (flag_bits(flags) & bits) != 0;
}

// The water test of Zhu and Woodcock (2012), widened to take in muddy water.
static inline bool looks_like_water(float red, float nir)
{
    float ndvi = (nir - red) / (nir + red);
    return ((ndvi < 0.1F) & (nir < 0.05F)) | ((ndvi < 0.01F) & (nir < 0.11F)) |
           ((ndvi < -0.05F) & (nir < 0.2F));
}

#endif
