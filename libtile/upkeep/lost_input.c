#include "upkeep/lost_input.h"

#include <stdlib.h>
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

// Only the stacks at the end of a chain take scenes, and they may leave out a satellite or sensor.
// NOLINTNEXTLINE(misc-no-recursion): recipes have no cycles, and are few
static bool any_stack_selects(const Recipe *recipe, const SceneName *scene)
{
    if (recipe->manifest->is_stack && !recipe->members_dated_by &&
        plan_stack_selects(recipe, scene))
        return true;
    const Needs *needs = &recipe->needs[STAGE_CELL];
    for (size_t i = 0; i < needs->count; i++)
        if (needs->items[i].recipe && needs->items[i].recipe != recipe &&
            any_stack_selects(needs->items[i].recipe, scene))
            return true;
    return false;
}

// Through a chain of stacks, only the first and the last day are known.
static bool stacks_take_day(const Recipe *recipe, const TileName *tile, int day)
{
    if (!needs_a_stack(recipe))
        return plan_stack_takes_day(recipe, plan_job_period(recipe, tile->scene.day), day);
    DayRange days = plan_source_days(recipe, &(Subject){.scene = tile->scene});
    return day >= days.first && day <= days.last;
}

static bool reads_any_cell(const Recipe *recipe, Cell cell, const CellSet *cells)
{
    CellSet sources = plan_source_cells(recipe, cell, ALL_LEVELS);
    bool reads = false;
    for (size_t i = 0; !reads && i < sources.count; i++)
        reads = cell_set_has(cells, sources.cells[i]);
    free(sources.cells);
    return reads;
}

static bool stacks_take_scene(const Recipe *recipe, const TileName *tile,
                              const WithdrawnScene *scene)
{
    return recipe->uses_stack && scene->name->day != 0 && any_stack_selects(recipe, scene->name) &&
           stacks_take_day(recipe, tile, scene->name->day) &&
           reads_any_cell(recipe, tile->cell, scene->cells);
}

// NOLINTNEXTLINE(misc-no-recursion): as above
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

bool lost_input_use_of(const WithdrawnScene *scene, const Recipe *user, const StoredFile *input,
                       LostInputUse *use, TileError *error)
{
    const TileName *tile = &input->name;
    const Recipe *recipe = needed_recipe(user, input->collection);
    *use = recipe && stacks_take_scene(recipe, tile, scene) ? LOST_INPUT_MAY_USE
                                                            : LOST_INPUT_UNRELATED;
    if (*use == LOST_INPUT_MAY_USE || !recipe || !needs_ancillary(recipe, scene->name->id))
        return true;
    AncillaryQuery query = {scene->name->id, grid_of_cell(tile->cell), tile->cell.level,
                            .day = tile->scene.day};
    TileName found;
    if (!ancillary_look_up(scene->archive, NULL, &query, &found, error))
        return false;
    // The members of a stack may each have taken another date.
    if (found.cell.level != NO_LEVEL)
        *use = recipe->uses_stack || found.scene.day == scene->name->day
                   ? LOST_INPUT_MAY_USE
                   : LOST_INPUT_MAY_USE_IF_STALE;
    return true;
}
