// Tells whether an input that was not kept, as after `tilerun --lean`, may have come from a scene.
// It has no header to say so, so its name and its recipe must.
#ifndef UPKEEP_LOST_INPUT_H
#define UPKEEP_LOST_INPUT_H

#include "algorithm/recipe.h"
#include "archive/stored.h"
#include "grid/cell_set.h"

typedef enum {
    LOST_INPUT_UNRELATED,
    LOST_INPUT_MAY_USE,
    // A run would now take ancillary data of another date, which may have come later.
    LOST_INPUT_MAY_USE_IF_STALE,
} LostInputUse;

typedef struct {
    const Archive *archive;
    const SceneName *name;
    const CellSet *cells; // sorted
} WithdrawnScene;

// `user` is the recipe of the product that names the input.
MUST_CHECK bool lost_input_use_of(const WithdrawnScene *scene, const Recipe *user,
                                  const StoredFile *input, LostInputUse *use, TileError *error);

#endif
