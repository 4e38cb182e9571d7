// Decoded tiles in memory, which the programs of one run share, so that a tile is decoded once.
//
// The runner makes the cache and passes its descriptor to each program. A program adds the tiles
// that it reads or writes, each in place of the oldest. There are no locks, so a slot may be half
// written or overwritten at any time. A reader therefore checks what it takes against the checksums
// in the tile's own header, and decodes the file if they differ.
#ifndef RASTER_PIXEL_CACHE_H
#define RASTER_PIXEL_CACHE_H

#include "raster/integrity.h"

typedef struct {
    int descriptor; // 0 if there is no cache
    bool may_add;
} PixelCache;

// Returns the descriptor of a cache for so many jobs at once, or 0 if none can be made.
int pixel_cache_create(int jobs);

// Has this process use the cache from now on. Call it before any thread starts.
void pixel_cache_use(PixelCache cache);

// Fills rows that integrity_rows_to_read gave. Returns false unless they are found, and sound.
bool pixel_cache_read(Raster *raster, RowRange rows);

// The raster must have all its pixels, and its checksums.
void pixel_cache_add(const Raster *raster);

#endif
