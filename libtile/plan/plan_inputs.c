// Finds the tiles, jobs and ancillary data that meet a recipe's needs for one scene.
#include <string.h>

#include "api/input.h"
#include "base/array.h"
#include "base/memory.h"
#include "base/text.h"
#include "plan/band_file.h"
#include "plan/plan.h"
#include "plan/sources.h"
#include "raster/copy.h"
#include "raster/product.h"
#include "sensor/sensor_files.h"

// One need being met at one place of a block.
typedef struct {
    Planner *planner;
    Job *job;
    const Need *need;
    Subject subject; // at that place
    int member, place;
} NeedContext;

static bool lack(const NeedContext *context)
{
    context->planner->inventory.failure = PLAN_NO_INPUT;
    return false;
}

bool plan_can_do_without(Planner *planner)
{
    PlanFailure *failure = &planner->inventory.failure;
    if (*failure != PLAN_NO_INPUT && *failure != PLAN_NO_PIXELS)
        return false;
    *failure = PLAN_FAULT;
    planner->inventory.should_serve = false;
    return true;
}

// Tells whether the job's subjects are periods, which have no bands of their own.
static bool is_over_periods(const Job *job)
{
    const Recipe *recipe = job->recipe;
    return (recipe->manifest->is_stack ? recipe->members_dated_by : recipe->dated_by) != NULL;
}

// Takes the label over.
static JobInput *add_input(const NeedContext *context, const char *name, char *label)
{
    Job *job = context->job;
    JobInput *input = ARRAY_APPEND(job->inputs, job->input_count);
    *input = (JobInput){.member = context->member, .place = context->place, .label = label};
    input->cell = context->subject.cell;
    input->is_part = input->cell.level != job->subject.cell.level;
    input->is_from_set = !context->need->reference.name[0];
    text_format(input->name, sizeof input->name, "%s", name);
    return input;
}

static bool add_band(const NeedContext *context, const char *name, const KnownBand *band,
                     TileError *error)
{
    char path[PATH_MAX];
    char key[STORED_KEY_SIZE];
    StoredFile file = subject_band(&context->subject, band->name);
    if (!stored_path(context->subject.archive, &file, path, error))
        return false;
    JobInput *input = add_input(context, name, text_copy(stored_key(&file, key)));
    input->is_provisional = tags_equal(band->tags, TAG_PROVISIONAL, "yes");
    input->is_expired = band->is_expired;
    input->path = text_copy(path);
    input->file_state = band->file_state;
    return known_band_content(&context->subject, band, &input->fingerprint, error);
}

static bool add_named_band(const NeedContext *context, const KnownBands *bands, TileError *error)
{
    SceneInventory *inventory = &context->planner->inventory;
    const Reference *reference = &context->need->reference;
    const KnownBand *band = inventory_find_band(bands, reference->part);
    if (band)
        return add_band(context, reference->name[0] ? reference->name : reference->part, band,
                        error);
    if (reference->optional || inventory_await_cut(inventory, &context->subject, error))
        inventory_explain_absence(inventory, &context->subject, reference->part, error);
    return false;
}

// Such counts would serve, if only they had their gains.
static bool has_red_counts(const KnownBands *bands)
{
    const KnownBand *red = inventory_find_band(bands, "red");
    return red && tags_equal(red->tags, TAG_QUANTITY, "counts");
}

static bool add_band_set(const NeedContext *context, const KnownBands *bands, TileError *error)
{
    ReferenceKind kind = context->need->reference.kind;
    size_t before = context->job->input_count;
    if (!inventory_check_intact(&context->planner->inventory, &context->subject, NULL, error))
        return false;
    const KnownBand *red = inventory_find_band(bands, "red");
    for (size_t i = 0; i < bands->count; i++) {
        const KnownBand *band = &bands->items[i];
        const Tags *tags = band->tags;
        const char *role = tags_get(tags, TAG_ROLE);
        if ((kind == REFERS_TO_REFLECTIVE_BANDS && !tags_give_reflectance(tags)) ||
            (kind == REFERS_TO_THERMAL_BANDS && !tags_give_temperature(tags)))
            continue;
        // HLS leaves the bands in which the air absorbs uncorrected.
        if (kind == REFERS_TO_REFLECTIVE_BANDS && red &&
            tags_equal(red->tags, TAG_QUANTITY, "sr") && tags_equal(tags, TAG_QUANTITY, "toa"))
            continue;
        if (!add_band(context, role && word_is_name(role) ? role : band->name, band, error))
            return false;
    }
    if (context->job->input_count > before)
        return true;
    error_set(error, kind == REFERS_TO_THERMAL_BANDS
                         ? "the scene has no calibrated thermal band"
                         : "no band is calibrated to reflectance; cut the provider's package, or "
                           "give tilecut --satellite, --sensor and --quantity");
    context->planner->inventory.should_serve =
        kind == REFERS_TO_REFLECTIVE_BANDS && has_red_counts(bands);
    return lack(context);
}

static void add_output(const NeedContext *context, const char *name, Job *maker, size_t output)
{
    char file[TILE_TEXT_SIZE];
    TileName tile = job_output_name(maker, output);
    JobInput *input =
        add_input(context, name,
                  job_stage(maker) == STAGE_CELL
                      ? text_new("%s/%s", maker->recipe->collection, tile_name_format(&tile, file))
                      : text_new("%s-%s", maker->key, tile.band));
    input->maker = job_hold(maker);
    input->output = output;
    input->fingerprint = maker->fingerprint;
    input->is_provisional = maker->is_provisional;
}

static bool gives_layer(const Job *maker, const char *layer)
{
    for (size_t i = 0; i < maker->output_count; i++)
        if (strcmp(maker->outputs[i].layer, layer) == 0)
            return true;
    return false;
}

// What a stack left out is missing from all that is made of it.
static void adopt_left_out(Job *job, const Job *maker)
{
    if (!job->left_out && maker->left_out)
        job->left_out = json_object();
    json_object_update(job->left_out, maker->left_out);
}

static bool add_outputs_of(const NeedContext *context, Job *maker, TileError *error)
{
    const Reference *reference = &context->need->reference;
    const char *name = maker->recipe->manifest->name;
    const char *wanted = strcmp(reference->part, name) == 0 && !gives_layer(maker, name)
                             ? recipe_main_layer(maker->recipe)
                             : reference->part;
    if (*wanted && !gives_layer(maker, wanted)) {
        error_set(error, "%s gives no layer %s for this scene; it gives others, such as %s:%s",
                  name, wanted, name, maker->outputs[0].layer);
        return lack(context);
    }
    for (size_t i = 0; i < maker->output_count; i++) {
        const JobOutput *output = &maker->outputs[i];
        if ((!*wanted || strcmp(output->layer, wanted) == 0) &&
            (!output->step.first_day || period_has_day(output->step, context->subject.scene.day)))
            add_output(context,
                       reference->kind == REFERS_TO_LAYER ? reference->name : output->layer, maker,
                       i);
    }
    adopt_left_out(context->job, maker);
    return true;
}

// The job that gives the tile of the period in which the subject's day lies.
static Job *plan_period_of_day(const NeedContext *context, const Recipe *recipe, TileError *error)
{
    Subject subject = context->subject;
    int first_day = subject.scene.day ? plan_tile_period(recipe, subject.scene.day).first_day : 0;
    subject.scene.day = first_day ? first_day : subject.scene.day;
    if (plan_stack_subject(recipe, &subject, error) &&
        (first_day || fail(error, "has no step on this day")))
        return plan_dependency(context->planner, recipe, &subject, error);
    lack(context);
    return NULL;
}

// Tiles from another system have no overviews, and so lack all that is made of a whole scene.
static Job *plan_scene_stage(const NeedContext *context, const Recipe *recipe, TileError *error)
{
    SceneInventory *inventory = &context->planner->inventory;
    const KnownBands *bands = inventory_bands(inventory, &context->subject, error);
    if (!bands)
        return NULL;
    bool is_foreign = !tags_get(inventory_any_tags(bands), TAG_PIXEL_FINGERPRINT);
    Subject scene = subject_whole_scene(&context->subject);
    Job *maker = plan_dependency(context->planner, recipe, &scene, error);
    if (!maker && is_foreign && !context->subject.is_whole_scene &&
        inventory->failure == PLAN_FAULT && !inventory->record.description) {
        inventory->failure = PLAN_NO_INPUT;
        inventory->should_serve = true;
    }
    return maker;
}

static bool add_layers(const NeedContext *context, TileError *error)
{
    const Need *need = context->need;
    Job *maker = need->recipe->dated_by ? plan_period_of_day(context, need->recipe, error)
                 : recipe_has_scene_output(need->recipe, need->reference.part)
                     ? plan_scene_stage(context, need->recipe, error)
                     : plan_dependency(context->planner, need->recipe, &context->subject, error);
    bool ok = maker ? add_outputs_of(context, maker, error)
                    : fail_within(error, "%s", need->recipe->manifest->name);
    job_release(maker);
    return ok;
}

static bool is_of_other_level(const NeedContext *context)
{
    return !context->subject.is_whole_scene &&
           list_has(&context->job->recipe->manifest->other_level_inputs,
                    context->need->reference.name);
}

static bool find_ancillary(const NeedContext *context, Ancillary *ancillary, TileError *error)
{
    const Subject *subject = &context->subject;
    const Reference *reference = &context->need->reference;
    SceneInventory *inventory = &context->planner->inventory;
    ancillary->grid = subject->is_whole_scene ? context->job->grid : grid_of_cell(subject->cell);
    ancillary->is_continuous = context->need->is_continuous;
    if (reference->kind == REFERS_TO_BAND) {
        if (!ancillary_find_band(inventory, subject, reference->part, ancillary, error))
            return false;
    } else if (!ancillary_find(inventory, subject, reference, ancillary, error)) {
        inventory->should_serve = true;
        return false;
    }
    return !is_of_other_level(context) ||
           ancillary_take_window(inventory, subject,
                                 context->job->recipe->manifest->other_level_margin, ancillary,
                                 error);
}

static bool add_ancillary(const NeedContext *context, TileError *error)
{
    const Reference *reference = &context->need->reference;
    Ancillary *ancillary = NEW(Ancillary);
    if (!find_ancillary(context, ancillary, error)) {
        ancillary_free(ancillary);
        return false;
    }
    char name[TILE_TEXT_SIZE];
    Subject data = context->subject;
    data.scene = ancillary->name.scene;
    JobInput *input =
        add_input(context, reference->name,
                  text_new("%s/%s-%s", reference->kind == REFERS_TO_BAND ? "levels" : "ancillary",
                           subject_format(&data, name), ancillary->name.band));
    input->ancillary = ancillary;
    input->is_expired = ancillary->is_expired;
    input->is_provisional = ancillary->is_provisional;
    return ancillary_fingerprint(ancillary, &input->fingerprint, error);
}

static bool meet_need(const NeedContext *context, TileError *error)
{
    ReferenceKind kind = context->need->reference.kind;
    if (context->need->recipe && context->need->recipe->dated_by)
        return add_layers(context, error);
    if (kind != REFERS_TO_ANCILLARY && is_over_periods(context->job))
        return true;
    if (kind == REFERS_TO_ANCILLARY || (kind == REFERS_TO_BAND && is_of_other_level(context)))
        return add_ancillary(context, error);
    const KnownBands *bands =
        inventory_bands(&context->planner->inventory, &context->subject, error);
    if (!bands)
        return false;
    if (kind == REFERS_TO_BAND || (kind == REFERS_TO_ALL_BANDS && context->need->reference.part[0]))
        return add_named_band(context, bands, error);
    if (bands->count == 0) {
        error_set(error, "the scene has no tile here");
        return inventory_check_intact(&context->planner->inventory, &context->subject, NULL,
                                      error) &&
               lack(context);
    }
    return context->need->recipe ? add_layers(context, error) : add_band_set(context, bands, error);
}

static bool wants_margin(const Job *job, const JobInput *input)
{
    const Manifest *manifest = job->recipe->manifest;
    return manifest->margin > 0 && job_stage(job) == STAGE_CELL &&
           !(input->ancillary && input->ancillary->is_window) &&
           (!input->maker || job_stage(input->maker) == STAGE_CELL) &&
           (manifest->margin_inputs.count == 0 || list_has(&manifest->margin_inputs, input->name));
}

// Meets the need again in each neighbouring cell, for the one input that it gave at `index`.
static bool add_neighbours(const NeedContext *centre, size_t index, TileError *error)
{
    Need need = *centre->need;
    JobInput *input = &centre->job->inputs[index];
    input->has_margin = true;
    // A finer member's cells cover the margin already.
    if (input->is_part)
        return true;
    if (input->is_from_set) {
        need.reference.kind = input->maker ? REFERS_TO_LAYER : REFERS_TO_BAND;
        text_format(need.reference.name, sizeof need.reference.name, "%s", input->name);
        text_format(need.reference.part, sizeof need.reference.part, "%s", input->name);
    }
    need.reference.optional = true;
    if (!inventory_await_cut(&centre->planner->inventory, &centre->subject, error))
        return false;
    NeedContext beside = *centre;
    beside.need = &need;
    for (beside.place = 0; beside.place < BLOCK_PLACES; beside.place++)
        if (beside.place != BLOCK_CENTRE &&
            plan_neighbour(centre->subject.cell, beside.place, &beside.subject.cell) &&
            !meet_need(&beside, error) && !plan_can_do_without(centre->planner))
            return false;
    return true;
}

static bool add_need(const NeedContext *context, TileError *error)
{
    Job *job = context->job;
    size_t first = job->input_count;
    if (!meet_need(context, error))
        return context->need->reference.optional && plan_can_do_without(context->planner);
    for (size_t i = first, end = job->input_count; i < end; i++)
        if (wants_margin(job, &job->inputs[i]) && !add_neighbours(context, i, error))
            return false;
    return true;
}

static bool add_own_scene_stage(NeedContext context, const KnownBands *bands, TileError *error)
{
    const Recipe *recipe = context.job->recipe;
    const Clauses *outputs = &recipe->manifest->stages[STAGE_SCENE].outputs;
    bool runs = false;
    for (size_t i = 0; i < outputs->count; i++)
        runs |= clause_holds(&outputs->items[i], recipe->parameters, bands);
    if (!runs)
        return true;
    const Need need = {.reference = {.kind = REFERS_TO_ALL_LAYERS, .name = "*"}};
    context.need = &need;
    Job *maker = plan_scene_stage(&context, recipe, error);
    bool ok = maker && add_outputs_of(&context, maker, error);
    job_release(maker);
    return ok;
}

static bool check_names(const Job *job, size_t first, TileError *error)
{
    for (const JobInput *a = job->inputs + first; a < job->inputs + job->input_count; a++)
        for (const JobInput *b = job->inputs + first; a->place == BLOCK_CENTRE && b < a; b++)
            if (b->place == BLOCK_CENTRE && strcmp(a->name, b->name) == 0 &&
                strcmp(a->label, b->label) != 0)
                return fail(error, "two inputs are named %s; rename one, as in other=%s", a->name,
                            a->name);
    return true;
}

// Missing ancillary data is a fault only where the scene is of use, so the other needs come first.
static bool add_needs(NeedContext context, const KnownBands *bands, TileError *error)
{
    const Job *job = context.job;
    const Needs *needs = &job->recipe->needs[job_stage(job)];
    SceneInventory *inventory = &context.planner->inventory;
    bool lacks_any = false;
    TileError first_lack;
    for (size_t i = 0; i < needs->count; i++) {
        context.need = &needs->items[i];
        if (!clause_holds(context.need->clause, job->recipe->parameters, bands) ||
            add_need(&context, error))
            continue;
        if (!inventory->should_serve || !plan_can_do_without(context.planner))
            return false;
        if (!lacks_any)
            first_lack = *error;
        lacks_any = true;
    }
    if (!lacks_any)
        return true;
    *error = first_lack;
    inventory->should_serve = true;
    return lack(&context);
}

static bool add_sensor_file(Job *job, const SceneName *scene, const char *extension,
                            TileError *error)
{
    char name[PATH_MAX];
    char text[FINGERPRINT_TEXT_SIZE];
    Fingerprint print;
    text_format(name, sizeof name, "%s_%s.%s", scene->satellite, scene->sensor, extension);
    if (!sensor_file_fingerprint(name, &print, error))
        return false;
    if (!job->sensor_files)
        job->sensor_files = json_object();
    return tags_set(job->sensor_files, name, fingerprint_text(print, text));
}

static bool add_sensor_files(Job *job, const SceneName *scene, const KnownBands *bands,
                             TileError *error)
{
    StringList extensions = {0};
    clauses_list_words(&job->recipe->manifest->stages[job_stage(job)].sensor_files,
                       job->recipe->parameters, bands, &extensions);
    bool ok = true;
    for (size_t i = 0; ok && i < extensions.count; i++)
        ok = add_sensor_file(job, scene, extensions.items[i], error);
    list_free(&extensions);
    return ok;
}

bool plan_inputs(Planner *planner, Job *job, const Subject *subject, int member, TileError *error)
{
    const KnownBands *bands = is_over_periods(job)
                                  ? &(KnownBands){0}
                                  : inventory_bands(&planner->inventory, subject, error);
    if (!bands || !plan_check_conditions(&planner->inventory, job, subject, bands, error))
        return false;
    size_t first = job->input_count;
    NeedContext context = {planner, job, NULL, *subject, member, BLOCK_CENTRE};
    return add_needs(context, bands, error) &&
           (subject->is_whole_scene || add_own_scene_stage(context, bands, error)) &&
           (job->input_count == first || check_names(job, first, error)) &&
           add_sensor_files(job, &subject->scene, bands, error);
}
