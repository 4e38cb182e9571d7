// Tells whether an input that was not kept, as after `tilerun --lean`, may have come from a scene.
// It has no header to say so, so its name and its recipe must.
#ifndef UPKEEP_LOST_INPUT_H
#define UPKEEP_LOST_INPUT_H

#include "algorithm/recipe.h"
#include "archive/stored.h"

// `user` is the recipe of the product that names the input.
MUST_CHECK bool lost_input_uses_scene(const Archive *archive, const Recipe *user,
                                      const StoredFile *input, const SceneName *scene, bool *uses,
                                      TileError *error);

#endif
