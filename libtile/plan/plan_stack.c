// Finds the members of a stack: the scenes of one cell and period.
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "api/job_file.h"
#include "archive/withdrawn.h"
#include "base/array.h"
#include "base/json_support.h"
#include "base/text.h"
#include "base/utc.h"
#include "plan/plan.h"
#include "plan/product_store.h"
#include "plan/provenance.h"
#include "plan/scene_cover.h"
#include "plan/sources.h"
#include "plan/stack_scenes.h"
#include "raster/observation.h"

typedef struct {
    Subject subject; // in the first of its cells
    const CellSet *cells;
    bool is_pan_level; // the scene's other bands lie at another, so it is no loss
    SceneOrigin origin;
    int64_t start; // the earliest time of its observation
    int observation;
    int member; // NO_MEMBER unless it has become one
    char *lack; // NULL, or why it cannot be one
} StackCandidate;

typedef struct {
    StackCandidate *items;
    size_t count;
} StackCandidates;

static bool add_candidate(SceneInventory *inventory, const Job *job, const StackScene *scene,
                          StackCandidates *candidates, TileError *error)
{
    Subject subject = {job->subject.archive, scene->name, scene->cells.cells[0], false};
    const KnownBands *bands = inventory_await_cut(inventory, &subject, error)
                                  ? inventory_bands(inventory, &subject, error)
                                  : NULL;
    if (!bands)
        return false;
    *ARRAY_APPEND(candidates->items, candidates->count) =
        (StackCandidate){.subject = subject,
                         .cells = &scene->cells,
                         .is_pan_level = inventory_is_pan_level(bands),
                         .origin = origin_of_scene(&scene->name, inventory_any_tags(bands)),
                         .member = NO_MEMBER};
    return true;
}

static int compare_passes(const void *a, const void *b)
{
    return origin_compare_passes(&((const StackCandidate *)a)->origin,
                                 &((const StackCandidate *)b)->origin);
}

static int compare_candidates(const void *first, const void *second)
{
    const StackCandidate *a = first;
    const StackCandidate *b = second;
    if (a->start != b->start)
        return a->start < b->start ? -1 : 1;
    if (a->observation != b->observation)
        return a->observation - b->observation;
    return origin_compare_preference(&a->origin, &b->origin);
}

// Puts the oldest observation first, and within each the preferred scene.
static void order_candidates(StackCandidate *items, size_t count)
{
    qsort(items, count, sizeof *items, compare_passes);
    for (size_t i = 0; i < count; i++) {
        bool continues = i > 0 && origin_same_observation(&items[i - 1].origin, &items[i].origin);
        items[i].start = continues ? items[i - 1].start : items[i].origin.acquired;
        items[i].observation = continues ? items[i - 1].observation : (int)i;
    }
    qsort(items, count, sizeof *items, compare_candidates);
}

static bool list_candidates(SceneInventory *inventory, const Job *job, const StackScenes *scenes,
                            StackCandidates *candidates, TileError *error)
{
    Period period = plan_job_period(job->recipe, job->subject.scene.day);
    bool ok = true;
    for (size_t i = 0; ok && i < scenes->count; i++)
        ok = !plan_stack_takes_day(job->recipe, period, scenes->items[i].name.day) ||
             add_candidate(inventory, job, &scenes->items[i], candidates, error);
    if (candidates->count > 0)
        order_candidates(candidates->items, candidates->count);
    return ok;
}

static bool member_has_input(const Job *job, int member, const char *name)
{
    for (size_t i = job->input_count; i-- > 0 && job->inputs[i].member >= member;)
        if (job->inputs[i].member == member && strcmp(job->inputs[i].name, name) == 0)
            return true;
    return false;
}

// Moves the inputs from `first` on that the member lacks to the end, and returns where they start.
static size_t set_extra_inputs_apart(Job *job, size_t first, int member)
{
    size_t shared_end = first;
    for (size_t i = first; i < job->input_count; i++) {
        JobInput input = job->inputs[i];
        if (!member_has_input(job, member, input.name))
            continue;
        memmove(&job->inputs[shared_end + 1], &job->inputs[shared_end],
                (i - shared_end) * sizeof input);
        job->inputs[shared_end++] = input;
    }
    return shared_end;
}

static bool has_extra_inputs(const Job *job, size_t first, int member)
{
    for (size_t i = first; i < job->input_count; i++)
        if (!member_has_input(job, member, job->inputs[i].name))
            return true;
    return false;
}

// Tells whether a preferred member makes the scene needless. The scene's inputs start at `first`.
static bool is_replaced_by(SceneInventory *inventory, Job *job, size_t first,
                           const StackCandidate *scene, const StackCandidate *preferred)
{
    bool is_reprocessed = origin_same_acquisition(&scene->origin, &preferred->origin);
    if (is_reprocessed && scene->origin.level < preferred->origin.level) {
        // A program that does not join scenes itself would mix counts with reflectance.
        if (!job->recipe->manifest->keeps_overlaps)
            return true;
        // Level 1 is not processed merely for its pan and cirrus bands.
        job_drop_inputs(job, set_extra_inputs_apart(job, first, preferred->member));
    }
    Level level = job->subject.cell.level;
    return scene->subject.cell.level == level && preferred->subject.cell.level == level &&
           job->recipe->manifest->margin == 0 && !has_extra_inputs(job, first, preferred->member) &&
           scene_covers(inventory, &preferred->subject, &scene->subject, is_reprocessed);
}

static bool has_only_pan(const Job *job, size_t first)
{
    return job->input_count == first + 1 && strcmp(job->inputs[first].name, "pan") == 0;
}

// Forgives a failure to plan the scene, whose inputs start at `first`, if it has nothing to give.
static bool excuse(Planner *planner, Job *job, size_t first, StackCandidate *scene, bool is_spare,
                   TileError *error)
{
    PlanFailure *failure = &planner->inventory.failure;
    bool has_first_input = job->input_count > first && !has_only_pan(job, first);
    bool is_empty = *failure == PLAN_NO_PIXELS;
    bool lacks = *failure == PLAN_NO_INPUT;
    bool is_excused = is_empty || (lacks && is_spare) ||
                      (lacks && plan_found_no_use(planner) && !has_first_input);
    job_drop_inputs(job, first);
    if (is_empty || lacks)
        *failure = PLAN_FAULT;
    if (!is_excused)
        return fail_within(error, "%s", scene->origin.scene);
    planner->inventory.should_serve = false;
    if (is_empty && !has_first_input)
        return true;
    scene->lack = text_copy(error->message);
    return true;
}

static bool has_member_like(const StackCandidates *candidates, const StackCandidate *scene)
{
    for (size_t i = 0; i < candidates->count; i++)
        if (candidates->items[i].member != NO_MEMBER &&
            origin_same_acquisition(&candidates->items[i].origin, &scene->origin))
            return true;
    return false;
}

// Of a finer level's cells, some may have no valid pixel.
static bool add_inputs(Planner *planner, Job *job, const StackCandidate *scene, int member,
                       TileError *error)
{
    Subject subject = scene->subject;
    size_t first = job->input_count;
    for (size_t i = 0; i < scene->cells->count; i++) {
        size_t before = job->input_count;
        subject.cell = scene->cells->cells[i];
        if (plan_inputs(planner, job, &subject, member, error))
            continue;
        bool is_last_cell_left = before == first && i + 1 == scene->cells->count;
        if (is_last_cell_left || planner->inventory.failure != PLAN_NO_PIXELS ||
            !plan_can_do_without(planner))
            return false;
        job_drop_inputs(job, before);
    }
    return true;
}

static bool add_member(Planner *planner, Job *job, const StackCandidates *candidates,
                       StackCandidate *scene, TileError *error)
{
    size_t first = job->input_count;
    int member = (int)json_array_size(job->members);
    if (!add_inputs(planner, job, scene, member, error))
        return excuse(planner, job, first, scene, has_member_like(candidates, scene), error);
    int observation = member;
    for (const StackCandidate *other = candidates->items; other < scene; other++) {
        if (other->observation != scene->observation || other->member == NO_MEMBER)
            continue;
        if (is_replaced_by(&planner->inventory, job, first, scene, other)) {
            job_drop_inputs(job, first);
            return true;
        }
        observation = MIN(observation, other->member);
    }
    scene->member = member;
    char time[UTC_TEXT_SIZE];
    json_t *entry =
        json_pack("{ss ss si}", JOB_KEY_SCENE, scene->origin.scene, JOB_KEY_TIME,
                  utc_format(scene->origin.acquired, time), JOB_KEY_OBSERVATION, observation);
    json_array_append_new(job->members, entry);
    return true;
}

// A scene without the first input, such as a map of land cover, is no member. That is an error only
// if no member is left. Nothing is lost if another processing of the scene is a member.
static bool note_left_out(SceneInventory *inventory, Job *job, const StackCandidates *candidates,
                          TileError *error)
{
    const StackCandidate *last = NULL;
    for (size_t i = 0; i < candidates->count; i++) {
        const StackCandidate *scene = &candidates->items[i];
        if (!scene->lack || has_member_like(candidates, scene))
            continue;
        last = scene;
        if (!scene->is_pan_level)
            json_object_set_new(job->left_out, scene->origin.scene, string_of_bytes(scene->lack));
    }
    if (json_array_size(job->members) > 0)
        return true;
    inventory->failure = last ? PLAN_NO_INPUT : PLAN_NO_PIXELS;
    return last ? fail(error, "%s: %s", last->origin.scene, last->lack)
                : fail(error, "no scene is selected");
}

static bool add_scenes(Planner *planner, Job *job, const StackScenes *scenes, TileError *error)
{
    StackCandidates candidates = {0};
    bool ok = list_candidates(&planner->inventory, job, scenes, &candidates, error);
    for (size_t i = 0; ok && i < candidates.count; i++)
        ok = add_member(planner, job, &candidates, &candidates.items[i], error);
    ok = ok && note_left_out(&planner->inventory, job, &candidates, error);
    for (size_t i = 0; i < candidates.count; i++)
        free(candidates.items[i].lack);
    free(candidates.items);
    return ok;
}

bool plan_members(Planner *planner, Job *job, TileError *error)
{
    StackScenes scenes = {0};
    job->members = json_array();
    job->left_out = json_object();
    bool ok = stack_scenes_list(&planner->inventory, job,
                                plan_source_days(job->recipe, &job->subject), &scenes, error) &&
              (job->recipe->members_dated_by ? plan_period_members : add_scenes)(planner, job,
                                                                                 &scenes, error);
    stack_scenes_free(&scenes);
    return ok;
}

static bool check_former_member(SceneInventory *inventory, const Job *job, const char *label,
                                TileError *error)
{
    TileName name;
    if (!tile_name_parse(label, &name, &(TileError){0}) ||
        name.cell.level > job->subject.cell.level ||
        !box_meets_cell(cell_bounds(job->subject.cell), name.cell) ||
        scene_is_withdrawn(job->subject.archive, &name.scene))
        return true;
    Subject member = {job->subject.archive, name.scene, name.cell, false};
    const KnownBands *bands = inventory_bands(inventory, &member, error);
    if (!bands)
        return false;
    return bands->count > 0 || inventory_check_intact(inventory, &member, NULL, error) ||
           fail_with_more(error, ", or withdraw it with tileremove --withdraw");
}

// A scene that was cut again and has left the cell is no loss, and its record shows that.
bool plan_check_former_members(Planner *planner, const Job *job, TileError *error)
{
    Tags *stored = store_read_tags(job);
    json_t *inputs = provenance_read_tag(stored, TAG_INPUTS);
    StringList labels = object_keys(inputs);
    bool ok = true;
    for (size_t i = 0; ok && i < labels.count; i++)
        ok = check_former_member(&planner->inventory, job, labels.items[i], error);
    list_free(&labels);
    json_decref(inputs);
    json_decref(stored);
    return ok;
}
