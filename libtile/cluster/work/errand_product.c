// A job of a cell or a scene stage: the steps that tilerun takes, with a fence in place of its
// lock.
#include <string.h>

#include "cluster/order/graph.h"
#include "cluster/work/errand.h"
#include "run/plan.h"
#include "run/store.h"

static bool read_subject(const Errand *errand, Subject *subject, TileError *error)
{
    const HeldJob *held = errand->job;
    if (!subject_parse(&errand->catalog->archive, held->subject, held->kind == LANE_SCENE, subject,
                       error))
        return false;
    char name[TILE_TEXT_SIZE];
    return !errand->recipe->manifest->is_stack ||
           (plan_stack_subject(errand->recipe, subject, error) &&
            (strcmp(subject_format(subject, name), held->subject) == 0 ||
             fail(error, "%s: is not the name of a stack; %s is", held->subject, name)));
}

// Also finds the paths of the inputs that other jobs have made.
static bool has_all_inputs(const Job *job)
{
    TileError reason;
    for (size_t i = 0; i < job->input_count; i++) {
        Job *maker = job->inputs[i].maker;
        if (maker && maker->state != JOB_DONE && !store_find(maker, &reason))
            return false;
        if (maker)
            maker->state = JOB_DONE;
    }
    return true;
}

static bool make(Errand *errand, Job *job, TileError *error)
{
    ExecuteOptions options = {errand->threads, .limit_remedy = "raise it in " MANIFEST_FILE};
    if (errand->worker_bytes < errand->limits.bytes) {
        options.limits.bytes = errand->worker_bytes;
        options.limit_remedy = "raise it in " MANIFEST_FILE ", within the worker's --memory";
    }
    return job_execute(job, errand->folder, &options, &errand->trace, error) &&
           errand_win(errand, error) && store_publish(job, errand->folder, error) &&
           (store_find(job, error) || fail_within(error, "another run replaced the product"));
}

static bool index_outputs(Errand *errand, const Job *job, TileError *error)
{
    for (size_t i = 0; job_stage(job) == STAGE_CELL && i < job->output_count; i++)
        if (!job->outputs[i].is_empty && !errand_index(errand, job->outputs[i].path, error))
            return false;
    return true;
}

static Outcome pursue(Errand *errand, Survey *survey, Job *job, TileError *error)
{
    bool is_fresh = store_find(job, error);
    if (!is_fresh && !has_all_inputs(job)) {
        errand->graph = graph_of_needs(survey, job, errand->job->depth, error);
        return errand->graph ? OUTCOME_NEEDS : OUTCOME_FAILED;
    }
    if (!(is_fresh || make(errand, job, error)) || !index_outputs(errand, job, error))
        return OUTCOME_FAILED;
    return is_fresh ? OUTCOME_FRESH : OUTCOME_MADE;
}

Outcome errand_make_product(Errand *errand, TileError *error)
{
    Subject subject;
    if (!read_subject(errand, &subject, error))
        return OUTCOME_FAILED;
    Planner planner = {0};
    Job *job = plan_job(&planner, errand->recipe, &subject, error);
    Obstacle obstacle = planner.survey.obstacle;
    Outcome outcome = job                            ? pursue(errand, &planner.survey, job, error)
                      : obstacle == OBSTACLE_CUTTING ? OUTCOME_LATER
                      : obstacle == OBSTACLE_NOTHING ? OUTCOME_FRESH
                                                     : OUTCOME_FAILED;
    job_release(job);
    survey_close(&planner.survey);
    return outcome;
}
