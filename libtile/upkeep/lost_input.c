#include "upkeep/lost_input.h"

#include <string.h>

#include "archive/ancillary.h"
#include "plan/sources.h"
#include "raster/copy.h"

static const Recipe *needed_recipe(const Recipe *user, const char *collection)
{
    const Needs *needs = &user->needs[STAGE_CELL];
    for (size_t i = 0; i < needs->count; i++)
        if (needs->items[i].recipe && strcmp(needs->items[i].recipe->collection, collection) == 0)
            return needs->items[i].recipe;
    return NULL;
}

static bool needs_a_stack(const Recipe *recipe)
{
    const Needs *needs = &recipe->needs[STAGE_CELL];
    for (size_t i = 0; i < needs->count; i++)
        if (needs->items[i].recipe && needs->items[i].recipe->uses_stack)
            return true;
    return false;
}

// Through a chain of stacks, only the first and the last day are known.
static bool stacks_take_scene(const Recipe *recipe, const TileName *tile, const SceneName *scene)
{
    if (!recipe->uses_stack || scene->day == 0)
        return false;
    if (!needs_a_stack(recipe))
        return plan_stack_selects(recipe, scene) &&
               plan_stack_takes_day(recipe, plan_job_period(recipe, tile->scene.day), scene->day);
    DayRange days = plan_source_days(recipe, &(Subject){.scene = tile->scene});
    return scene->day >= days.first && scene->day <= days.last;
}

// NOLINTNEXTLINE(misc-no-recursion): recipes have no cycles, and are few
static bool needs_ancillary(const Recipe *recipe, const char *id)
{
    for (int stage = 0; stage < STAGE_COUNT; stage++) {
        for (size_t i = 0; i < recipe->needs[stage].count; i++) {
            const Need *need = &recipe->needs[stage].items[i];
            char wanted[ID_SIZE];
            name_keep_field(need->reference.source, wanted, sizeof wanted);
            if (need->reference.kind == REFERS_TO_ANCILLARY && strcmp(wanted, id) == 0)
                return true;
            if (need->recipe && need->recipe != recipe && needs_ancillary(need->recipe, id))
                return true;
        }
    }
    return false;
}

bool lost_input_uses_scene(const Archive *archive, const Recipe *user, const StoredFile *input,
                           const SceneName *scene, bool *uses, TileError *error)
{
    const TileName *tile = &input->name;
    const Recipe *recipe = needed_recipe(user, input->collection);
    *uses = recipe && stacks_take_scene(recipe, tile, scene);
    if (*uses || !recipe || !needs_ancillary(recipe, scene->id))
        return true;
    AncillaryQuery query = {scene->id, grid_of_cell(tile->cell), tile->cell.level,
                            .day = tile->scene.day};
    TileName found;
    if (!ancillary_look_up(archive, NULL, &query, &found, error))
        return false;
    // The members of a stack may each have taken another date.
    *uses = found.cell.level != NO_LEVEL && (recipe->uses_stack || found.scene.day == scene->day);
    return true;
}
