// Reads any raster through GDAL. Threads decode in parallel and share what they decode, so that
// a block on the border of two cells is decoded once.
#ifndef WARP_CHUNKS_H
#define WARP_CHUNKS_H

#include "warp/layout.h"

// A chunk is a whole number of the file's blocks, and at least this wide.
enum { MIN_CHUNK_SIDE = 256 };

typedef struct Chunks Chunks;

// Told of each chunk when it is first decoded, on any thread.
typedef void ChunkWatcher(void *context, const SourcePlanes *chunk);

typedef struct {
    const Layout *layout;
    GDALDatasetH dataset; // borrowed
    int threads;
    size_t cache_bytes;
    const char *work_folder; // for rows that keep being needed and do not fit the cache
    ChunkWatcher *watch;     // may be NULL
    void *watch_context;
    bool will_read_all; // so a thread may decode a later chunk instead of waiting for one
} ChunkOptions;

MUST_CHECK bool chunks_open(const ChunkOptions *options, Chunks **chunks, TileError *error);
void chunks_close(Chunks *chunks); // accepts NULL

// It is thread-safe.
MUST_CHECK bool chunks_read(Chunks *chunks, Window *window, TileError *error);

// Reads the whole raster at the size of `planes`, past the cache. It is thread-safe.
MUST_CHECK bool chunks_read_reduced(Chunks *chunks, const SourcePlanes *planes, TileError *error);

// Tells whether threads can decode at once, and in any order.
bool chunks_are_independent(const Chunks *chunks);

// Decodes, in parallel, every chunk that the watcher has not seen.
MUST_CHECK bool chunks_visit_rest(Chunks *chunks, TileError *error);

#endif
