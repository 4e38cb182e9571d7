// Tells whether a run would remake a stored product. It plans the product's job as tilerun does, so
// the two cannot disagree. Only headers are read.
#ifndef PLAN_FRESHNESS_H
#define PLAN_FRESHNESS_H

#include "plan/plan.h"
#include "plan/verdicts.h"

typedef enum {
    FRESHNESS_NO_PRODUCT, // a cut tile, or one that no algorithm made
    FRESHNESS_FRESH,
    FRESHNESS_STALE,
    FRESHNESS_UNKNOWN, // its job cannot be planned here
} Freshness;

// Starts with at most its first field set, and must not move once it is used.
typedef struct {
    bool uses_verdicts; // which is far quicker, but gives no reason why a product is stale
    Verdicts *verdicts;
    AlgorithmRegistry registry;
    RecipeCache recipes;
    Planner planner;
    Archive archive;
    // What was last worked out, since the tiles of a collection, and of a job, come together.
    char collection[COLLECTION_SIZE], subject[TILE_TEXT_SIZE];
    const Recipe *recipe;
    Freshness answer;
    TileError reason; // for FRESHNESS_STALE and FRESHNESS_UNKNOWN
} FreshnessCheck;

Freshness freshness_of(FreshnessCheck *check, const Archive *archive, const char *collection,
                       const TileName *name);

// The recipe of a product with these tags, which lasts until the check is closed. If the installed
// algorithms have none, it is NULL and `reason` says why.
const Recipe *freshness_recipe_of(FreshnessCheck *check, const Tags *tags, const char *collection);

void freshness_close(FreshnessCheck *check);

#endif
