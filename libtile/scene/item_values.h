// What the values of an item's one raster mean, as its asset, its file and the user say.
#ifndef SCENE_ITEM_VALUES_H
#define SCENE_ITEM_VALUES_H

#include "scene/pieces.h"

// Gives the image its bands. No pixel is read, so the result is the same for any of the pieces.
// The caller destroys the style's colours, whatever the result.
MUST_CHECK bool item_values_read(const json_t *asset, const PieceFile *piece,
                                 const SceneOverrides *given, SceneImage *image, PieceStyle *style,
                                 TileError *error);

// Tells whether two assets state the same scales and offsets, and no different nodata.
bool item_values_agree(const json_t *asset, const json_t *other);

#endif
