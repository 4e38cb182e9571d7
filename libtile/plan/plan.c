// Plans one job: its grid, inputs, outputs, fingerprint and provenance.
#include "plan/plan.h"

#include <string.h>

#include "base/array.h"
#include "base/file.h"
#include "base/text.h"
#include "plan/product_store.h"
#include "plan/provenance.h"
#include "raster/copy.h"

static bool add_output(Job *job, const char *layer, TileError *error)
{
    for (size_t i = 0; i < job->output_count; i++)
        if (strcmp(job->outputs[i].layer, layer) == 0)
            return true;
    if (!word_check_name(layer, error))
        return false;
    JobOutput *output = ARRAY_APPEND(job->outputs, job->output_count);
    return text_format(output->layer, WORD_SIZE, "%s", layer);
}

static bool add_output_word(Job *job, const char *word, TileError *error)
{
    char layer[WORD_SIZE] = "";
    bool is_set = !word_take_name(&word, layer);
    if (!is_set && *word != '?')
        return add_output(job, layer, error);
    for (size_t i = 0; i < job->input_count; i++) {
        const JobInput *input = &job->inputs[i];
        if ((is_set ? input->is_from_set : strcmp(input->name, layer) == 0) &&
            !add_output(job, input->name, error))
            return false;
    }
    return true;
}

static bool plan_outputs(Planner *planner, Job *job, const KnownBands *bands, TileError *error)
{
    const Clauses *clauses = &job->recipe->manifest->stages[job_stage(job)].outputs;
    StringList words = {0};
    clauses_list_words(clauses, job->recipe->parameters, bands, &words);
    bool ok = true;
    for (size_t i = 0; ok && i < words.count; i++)
        ok = add_output_word(job, words.items[i], error);
    list_free(&words);
    if (!ok || job->output_count > 0)
        return ok;
    planner->inventory.failure = PLAN_NO_INPUT;
    return fail(error, "the scene has none of the bands that it works on; see tilerun --describe");
}

static bool plan_grid(Job *job, const KnownBands *bands, TileError *error)
{
    job->grid = grid_of_cell(job->subject.cell);
    if (!job->subject.is_whole_scene)
        return true;
    char path[PATH_MAX];
    Raster overview;
    if (!subject_band_path(&job->subject, bands->items[0].name, path, error) ||
        !raster_read_header(path, &overview, error))
        return false;
    job->grid = grid_of_raster(&overview);
    raster_free(&overview);
    return true;
}

// Repeats the outputs for each step.
static bool plan_steps(Job *job, TileError *error)
{
    // A program holds one layer of every step in memory.
    enum { MAX_STEPS = 400 };
    Period period = plan_job_period(job->recipe, job->subject.scene.day);
    size_t layers = job->output_count;
    size_t count = 0;
    for (Period step = {0}; (step = plan_next_step(job->recipe, period, step)).first_day; count++) {
        if (count == MAX_STEPS)
            return fail(error,
                        "a period may have %d steps at most; take a shorter one, or longer steps",
                        MAX_STEPS);
        for (size_t i = 0; i < layers; i++) {
            JobOutput output = job->outputs[i];
            output.step = step;
            *(count == 0 ? &job->outputs[i] : ARRAY_APPEND(job->outputs, job->output_count)) =
                output;
        }
    }
    return count > 0 || fail(error, "no step begins in this period; take shorter steps");
}

static bool plan_stack(Planner *planner, Job *job, TileError *error)
{
    job->grid = grid_of_cell(job->subject.cell);
    if (!plan_members(planner, job, error) || !plan_outputs(planner, job, NULL, error) ||
        (job->recipe->manifest->has_steps && !plan_steps(job, error)) ||
        !plan_check_former_members(planner, job, error))
        return false;
    provenance_record(job, NULL);
    return true;
}

// Its inputs are stacks' tiles, and it is named as they are.
static bool plan_of_stacks(Planner *planner, Job *job, TileError *error)
{
    job->grid = grid_of_cell(job->subject.cell);
    if (!plan_inputs(planner, job, &job->subject, NO_MEMBER, error) ||
        !plan_outputs(planner, job, &(KnownBands){0}, error))
        return false;
    provenance_record(job, NULL);
    return true;
}

static bool plan_single(Planner *planner, Job *job, TileError *error)
{
    const KnownBands *bands = inventory_bands(&planner->inventory, &job->subject, error);
    if (!bands)
        return false;
    if (bands->count == 0) {
        inventory_explain_no_bands(&planner->inventory, &job->subject, error);
        return false;
    }
    if (!plan_grid(job, bands, error) ||
        !plan_inputs(planner, job, &job->subject, NO_MEMBER, error) ||
        !plan_outputs(planner, job, bands, error))
        return false;
    provenance_record(job, inventory_any_tags(bands));
    store_keep_if_irreplaceable(job);
    return true;
}

static Fingerprint record_status_of(const Subject *subject)
{
    char path[PATH_MAX];
    TileError ignored;
    Fingerprint status = {0};
    if (stored_record_path(subject->archive, &subject->scene, subject->cell.level, path, &ignored))
        fingerprint_add_status(&status, path);
    return status;
}

// Other targets may hold a job for long, and its scene may be cut again meanwhile.
static Job *find_current(Planner *planner, const Recipe *recipe, const Subject *subject,
                         Fingerprint record_status)
{
    Job *job = job_find(&planner->jobs, recipe, subject);
    if (!job || (job->record_status.hash == record_status.hash &&
                 !(subject->is_whole_scene && subject_is_being_cut(subject))))
        return job;
    job_leave(job);
    job_release(job);
    return NULL;
}

Job *plan_dependency(Planner *planner, const Recipe *recipe, const Subject *subject,
                     TileError *error)
{
    Fingerprint record_status = record_status_of(subject);
    Job *job = find_current(planner, recipe, subject, record_status);
    if (job)
        return job;
    job = job_new(recipe, subject);
    job->record_status = record_status;
    if ((recipe->manifest->is_stack ? plan_stack
         : recipe->dated_by         ? plan_of_stacks
                                    : plan_single)(planner, job, error)) {
        job_enter(&planner->jobs, job);
        return job;
    }
    job_release(job);
    return NULL;
}

Job *plan_job(Planner *planner, const Recipe *recipe, const Subject *subject, TileError *error)
{
    inventory_forget(&planner->inventory);
    planner->inventory.failure = PLAN_FAULT;
    planner->inventory.should_serve = false;
    Job *job = plan_dependency(planner, recipe, subject, error);
    if (!job)
        job_blame(recipe, subject, error);
    return job;
}

bool plan_found_no_use(const Planner *planner)
{
    return planner->inventory.failure == PLAN_NO_INPUT && !planner->inventory.should_serve;
}
