// An image of a scene, and where it lies.
#ifndef CUT_GEOREFERENCED_H
#define CUT_GEOREFERENCED_H

#include "cut/cutter.h"
#include "warp/footprint.h"

enum { PLACEMENT_TEXT_SIZE = 256 };

// Where the heights under an RPC come from.
typedef enum { HEIGHTS_GIVEN, HEIGHTS_OF_ARCHIVE, HEIGHTS_ESTIMATED } HeightSource;

typedef struct {
    const SceneImage *image;
    Geometry geometries[IMAGE_MAX_PARTS];
    Footprint footprints[IMAGE_MAX_PARTS];
    Box box, reach; // of all the footprints
    double height;  // of the ground, or on terrain of its gaps
    bool is_on_terrain;
    HeightSource height_source;
    Terrain *terrain; // the cutter's if the heights are given, and otherwise its own
    TerrainSummary summary;
    TerrainSummary world; // the coarse heights in and around it, unless the heights are given
    char placement[PLACEMENT_TEXT_SIZE];
    char *recorded_placement; // that of the archive's tiles of it, or NULL
    json_t *registration;     // what TAG_REGISTRATION says, or NULL
    bool has_failed_to_register;
    Slopes slopes;   // at the middle
    uint32_t levels; // a bit for each that it is cut at
} GeoreferencedImage;

// The caller frees `georeferenced` whatever the result.
MUST_CHECK bool image_place(const Cutter *cutter, const Scene *scene, const SceneImage *image,
                            GeoreferencedImage *georeferenced, TileError *error);

// Finds its footprints again, after its geometries have been corrected.
MUST_CHECK bool georeferenced_retrace(GeoreferencedImage *georeferenced, TileError *error);

void georeferenced_free(GeoreferencedImage *georeferenced);

static inline bool georeferenced_has_level(const GeoreferencedImage *georeferenced, Level level)
{
    return georeferenced->levels >> level & 1;
}

bool image_is_pan(const SceneImage *image);

// North to south.
double georeferenced_pixel_metres(const GeoreferencedImage *georeferenced);

// How many source pixels a tile pixel spans along its longer axis.
double georeferenced_span(const GeoreferencedImage *georeferenced, Level level);

// The pixels of a cell's tile that may fall in one part of the image.
Rect georeferenced_clip(const GeoreferencedImage *georeferenced, int part, Cell cell);

#endif
