// What an archive holds of a scene, as the planner needs to know it.
#ifndef PLAN_INVENTORY_H
#define PLAN_INVENTORY_H

#include <sys/stat.h>

#include "algorithm/clause.h"
#include "archive/listing.h"
#include "archive/record.h"
#include "base/error.h"
#include "base/key_map.h"
#include "plan/band_cache.h"
#include "plan/subject.h"
#include "raster/tags.h"

// Why planning stopped.
typedef enum {
    PLAN_FAULT,         // something is wrong
    PLAN_NO_INPUT,      // the scene has no such input
    PLAN_NO_PIXELS,     // it has, but with no valid pixel in this cell
    PLAN_STILL_CUTTING, // it is still being cut
} PlanFailure;

// Starts as {0}.
typedef struct {
    PlanFailure failure; // set by whatever fails for another reason than a fault
    bool should_serve;  // for PLAN_NO_INPUT: the scene is of the right kind, so the lack is a fault
    Subject cutting;    // for PLAN_STILL_CUTTING
    KeyMap places;      // in `known`, by subject
    KnownBands **known; // until inventory_forget
    size_t known_count;
    ListingCache listings;
    BandCache headers;
    SceneRecord record; // the last one read
    struct stat record_status;
} SceneInventory;

void inventory_forget(SceneInventory *inventory);
void inventory_close(SceneInventory *inventory);

// Fails with PLAN_STILL_CUTTING while more of the scene may appear.
MUST_CHECK bool inventory_await_cut(SceneInventory *inventory, const Subject *subject,
                                    TileError *error);

// The result lasts until inventory_forget, and may be empty.
const KnownBands *inventory_bands(SceneInventory *inventory, const Subject *subject,
                                  TileError *error);

// Those of the first band that can be read, or NULL.
const Tags *inventory_any_tags(const KnownBands *bands);

// The band with this role, or else this name. Returns NULL if there is none.
const KnownBand *inventory_find_band(const KnownBands *bands, const char *wanted);

// Tells whether these are a pan band without the colour bands, which lie at another level.
bool inventory_is_pan_level(const KnownBands *bands);

// Fails if a band that could be the one wanted is damaged or has vanished. NULL is any band.
MUST_CHECK bool inventory_check_intact(SceneInventory *inventory, const Subject *subject,
                                       const char *wanted, TileError *error);

// Sets the failure and the error for a band that inventory_find_band did not find.
void inventory_explain_absence(SceneInventory *inventory, const Subject *subject,
                               const char *wanted, TileError *error);

// Sets them for a subject that has no band at all.
void inventory_explain_no_bands(SceneInventory *inventory, const Subject *subject,
                                TileError *error);

// Adds the bands that are damaged or have vanished, each with its fault. The caller frees them.
MUST_CHECK bool inventory_lost_bands(SceneInventory *inventory, const Subject *subject,
                                     KnownBands *lost, TileError *error);
void known_bands_free(KnownBands *bands);

// The cut tiles in the subject's cell whose names begin with `start`, as list_cut_and_expired gives
// them.
MUST_CHECK bool inventory_list_cell(SceneInventory *inventory, const Subject *subject,
                                    const char *start, TileNames *names, TileError *error);

#endif
