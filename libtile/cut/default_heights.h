// The heights under an RPC when the user gives none: the archive's DEM, or else an estimate from a
// coarse grid of the world.
#ifndef CUT_DEFAULT_HEIGHTS_H
#define CUT_DEFAULT_HEIGHTS_H

#include "cut/georeferenced.h"

// Refuses an image that is to become the archive's DEM, if its heights are above the ellipsoid.
// Tiles do not record that, so the geoid would be added to them a second time.
MUST_CHECK bool default_heights_check_source(const Cutter *cutter, const Scene *scene,
                                             const SceneImage *image, TileError *error);

// Sets the source of the heights, and either the terrain or one height. The image's footprints must
// allow for any height.
MUST_CHECK bool default_heights_choose(const Cutter *cutter, GeoreferencedImage *georeferenced,
                                       TileError *error);

// How many of the image's pixels the heights may put it off by within a box. It is 0 if they are
// given, or if the archive's DEM covers the box.
double default_heights_doubt(const GeoreferencedImage *georeferenced, Box box);

#endif
