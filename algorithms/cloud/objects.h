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
    MARK_CLOUD = 16,
    MARK_SHADOW = 32,
};

typedef struct {
    const Tile *source; // gives the grid and the angles
    int width, height;
    uint8_t *marks;
    int32_t *members; // room for every pixel
} Marks;

// Sets MARK_CLOUD on the cores and all the fringe connected to them, and MARK_SHADOW where each
// such cloud's shadow best meets dark land.
void objects_mark(const Marks *marks);

#endif
