// The public interface of libtile, for authors of algorithms. See libtile(3).
#ifndef TILE_H
#define TILE_H

#define TILE_VERSION "0.1.0"

// Pixels along each side of a tile.
#define TILE_SIZE 1000

// Why a call failed: one line that names the file and the cause.
typedef struct {
    char message[2048];
} TileError;

#endif
