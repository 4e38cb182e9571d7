#include "cut/execute.h"

#include <string.h>

#include "base/report.h"
#include "cut/memo.h"
#include "cut/pass.h"
#include "cut/record.h"
#include "warp/outcome.h"

typedef struct {
    Plan *plan;
    size_t next_to_print, tile_count;
    size_t steps_done, steps; // a step is one pass over one cell
    size_t gaps;
    Outcome outcome;
} Execution;

static bool publish(const Plan *plan, Job *job, TileError *error)
{
    for (size_t band = 0; band < plan->band_count; band++) {
        char staged[PATH_MAX];
        char final[PATH_MAX];
        if (!cut_plan_staged_path(plan, job, band, staged, error) ||
            !cut_plan_final_path(plan, job, band, final, error))
            return false;
        if (job->states[band] == FILE_STAGED) {
            if (!file_publish(staged, final, error))
                return false;
            job->states[band] = FILE_IN_PLACE;
        }
        bool replaces_with_nothing =
            job->states[band] == FILE_EMPTY && plan->cutter->options->is_forced;
        if (replaces_with_nothing && !file_withdraw(final, plan->cutter->scratch, error))
            return false;
    }
    return true;
}

static bool print_finished(Execution *execution, TileError *error)
{
    const Plan *plan = execution->plan;
    for (; execution->next_to_print < plan->job_count; execution->next_to_print++) {
        const Job *job = &plan->jobs[execution->next_to_print];
        if (!job->is_finished)
            break;
        for (size_t band = 0; band < plan->band_count; band++) {
            char path[PATH_MAX];
            if (job->states[band] != FILE_IN_PLACE)
                continue;
            if (!cut_plan_final_path(plan, job, band, path, error) ||
                !memo_note(plan, job, band, path, error))
                return false;
            if (!job->is_overview)
                report_result(path);
            execution->tile_count += !job->is_overview;
        }
    }
    return true;
}

static bool finish_if_whole(Execution *execution, Job *job, TileError *error)
{
    const Plan *plan = execution->plan;
    if (memchr(job->states, FILE_WANTED, plan->band_count))
        return true;
    if (!publish(plan, job, error))
        return false;
    bool ok = true;
#pragma omp critical(printing)
    {
        job->is_finished = true;
        ok = print_finished(execution, error);
    }
    return ok;
}

static void run_jobs(Execution *execution, const Pass *pass, size_t first, size_t end)
{
    Plan *plan = execution->plan;
#pragma omp parallel for schedule(dynamic) num_threads(plan->cutter->options->jobs)
    for (size_t i = first; i < end; i++) {
        Job *job = &plan->jobs[i];
        TileError error;
        if (execution->outcome.failed || !pass_is_wanted(pass, job))
            continue;
        if (!pass_run(pass, job, &error) || !finish_if_whole(execution, job, &error))
            outcome_fail(&execution->outcome, &error);
#pragma omp critical(printing)
        report_progress(plan->name, execution->steps_done += !job->is_overview, execution->steps);
    }
}

static size_t count_wanted(const Pass *pass, size_t first, size_t end)
{
    size_t count = 0;
    for (size_t i = first; i < end; i++)
        count += pass_is_wanted(pass, &pass->plan->jobs[i]);
    return count;
}

static bool run_pass(Execution *execution, Pass *pass, TileError *error)
{
    const Plan *plan = execution->plan;
    bool wants_overviews = count_wanted(pass, plan->cell_count, plan->job_count) > 0;
    if (!wants_overviews && count_wanted(pass, 0, plan->cell_count) == 0)
        return true;
    if (!pass_open(pass, wants_overviews, error))
        return false;
    run_jobs(execution, pass, 0, plan->cell_count);
    execution->gaps += pass_gaps(pass);
    if (wants_overviews && !execution->outcome.failed) {
        if (!pass_turn_to_overviews(pass, error))
            return false;
        run_jobs(execution, pass, plan->cell_count, plan->job_count);
    }
    return outcome_result(&execution->outcome, error);
}

static bool run_passes(Execution *execution, TileError *error)
{
    Plan *plan = execution->plan;
    for (size_t band = 0; band < plan->band_count;) {
        Pass pass = pass_from(plan, band);
        execution->steps += count_wanted(&pass, 0, plan->cell_count);
        band += pass.band_count;
    }
    for (size_t band = 0; band < plan->band_count;) {
        Pass pass = pass_from(plan, band);
        bool ok = run_pass(execution, &pass, error);
        pass_close(&pass);
        if (!ok)
            return false;
        band += pass.band_count;
    }
    return true;
}

static void warn_of_gaps(const Plan *plan, size_t gaps)
{
    const CutOptions *options = plan->cutter->options;
    if (options->has_height)
        report_warning("%s: the DEM %s has voids or gaps under %zu of its pixels; they were placed "
                       "at --height",
                       plan->name, options->terrain.dem, gaps);
    else
        report_warning("%s: the DEM %s has voids or gaps under %zu of its pixels; they are nodata. "
                       "Fill the DEM, or give --height for them, and use --force",
                       plan->name, options->terrain.dem, gaps);
}

bool cut_plan_execute(Plan *plan, TileError *error)
{
    Execution execution = {.plan = plan};
    for (size_t i = 0; i < plan->job_count; i++)
        if (!finish_if_whole(&execution, &plan->jobs[i], error))
            return false;
    if (!run_passes(&execution, error))
        return false;
    if (execution.gaps > 0)
        warn_of_gaps(plan, execution.gaps);
    if (execution.tile_count == 0 && plan->cell_count > 0)
        report_warning("%s: has no valid pixel in the cells asked for, so it has no tiles there",
                       plan->name);
    for (size_t i = plan->cell_count; i < plan->job_count; i++)
        if (!record_update(plan, plan->jobs[i].cell.level, error))
            return false;
    return true;
}
