// Clouds as objects in a scene's overview: their extent, and where their shadows fall.
#ifndef CLOUD_OBJECTS_H
#define CLOUD_OBJECTS_H

#include <stdint.h>

#include "tile.h"

enum {
    MARK_CORE = 1,
    MARK_FRINGE = 2, // hazy enough to be cloud if it touches a core
    MARK_DARK = 4,   // land that may be shadow
    MARK_LIT = 8,    // land that is not
    MARK_LISTED = 16,
    MARK_CLOUD = 32,
    MARK_SHADOW = 64,
};

typedef struct {
    const Tile *source; // gives the grid and the angles
    int width, height;
    uint8_t *marks;
    int32_t *members; // room for every pixel
} Marks;

// Sets MARK_CLOUD on each connected patch of core and fringe that has enough core, and MARK_SHADOW
// where that cloud's shadow best meets dark land.
void objects_mark(const Marks *marks);

#endif
