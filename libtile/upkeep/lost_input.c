#include "upkeep/lost_input.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "api/input.h"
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

// A stack's members lie in its cell, at its own level or a finer one.
static bool lies_in_cell(const WithdrawnScene *scene, Cell cell)
{
    bool is_in = false;
    for (Level level = MAX(cell.level - STACK_FINER_LEVELS, 0); level <= cell.level; level++) {
        CellSet inner = plan_cells_at(cell, level, 0);
        for (size_t i = 0; i < inner.count; i++)
            is_in |= cell_set_has(scene->cells, inner.cells[i]);
        free(inner.cells);
    }
    return is_in;
}

// Only the stacks at the end of a chain take scenes. A margin on the way brings in those of the
// cells around.
// NOLINTNEXTLINE(misc-no-recursion): recipes have no cycles, and are few
static bool stacks_select(const Recipe *recipe, Cell cell, const WithdrawnScene *scene)
{
    if (recipe->manifest->is_stack && !recipe->members_dated_by &&
        plan_stack_selects(recipe, scene->name) && lies_in_cell(scene, cell))
        return true;
    const Needs *needs = &recipe->needs[STAGE_CELL];
    for (size_t i = 0; i < needs->count; i++) {
        const Recipe *needed = needs->items[i].recipe;
        if (!needed || needed == recipe || !needed->uses_stack)
            continue;
        for (int place = 0; place < BLOCK_PLACES; place++) {
            Cell beside;
            if ((place == BLOCK_CENTRE || recipe->manifest->margin > 0) &&
                plan_neighbour(cell, place, &beside) && stacks_select(needed, beside, scene))
                return true;
        }
    }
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

static bool stacks_take_scene(const Recipe *recipe, const TileName *tile,
                              const WithdrawnScene *scene)
{
    return recipe->uses_stack && scene->name->day != 0 &&
           stacks_take_day(recipe, tile, scene->name->day) &&
           stacks_select(recipe, tile->cell, scene);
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
