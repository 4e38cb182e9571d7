// Decoded tiles in memory, which the programs of one run share, so that a tile is decoded once.
//
// The runner makes the cache, a file in memory with a slot for each tile, and passes its descriptor
// to each program. A program adds the tiles that it reads or writes, each in place of the oldest
// that is not in use. A writer holds a slot's write lock, and gives the slot its key only after its
// pixels. A reader holds the read lock for as long as it has the pixels mapped. So a slot with a
// key is whole, and never changes under a reader, whenever a program is killed. Nobody waits for a
// lock.
//
// A tile is known by its checksums. One whose strips are damaged may therefore be read, rightly,
// from the pixels of an equal tile, and its damage is then not reported.
#ifndef RASTER_PIXEL_CACHE_H
#define RASTER_PIXEL_CACHE_H

#include "raster/integrity.h"

typedef struct {
    int descriptor; // 0 if there is no cache
    bool may_add;
} PixelCache;

// Returns the descriptor of a cache for so many jobs at once, or 0 if it would not help or cannot
// be made.
int pixel_cache_create(int jobs);

// Has this process use the cache from now on. Call it before any thread starts.
void pixel_cache_use(PixelCache cache);

// Gives a raster with a sound header its pixels, if the cache has at least those rows. The caller
// may change them, which no other process sees.
bool pixel_cache_take(Raster *raster, RowRange rows);

// This is for raster_free_pixels.
void pixel_cache_release(const Raster *raster);

// The rows must match the raster's checksums. They are kept if they are the whole tile, or its top
// or its bottom, which the margins of three cells need.
void pixel_cache_add(const Raster *raster, RowRange rows);

#endif
