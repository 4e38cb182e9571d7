#include "cut/passes.h"

#include <string.h>

#include "base/first_error.h"
#include "base/report.h"
#include "cut/pass.h"
#include "cut/prefetch.h"

// The overviews start this many cells a thread before the end of a pass, so that they end with it.
// By then most of their source has been read from the disk.
enum { CELLS_BESIDE_OVERVIEWS = 4 };

typedef struct {
    CutPlan *plan;
    Handover *handover;
    size_t steps_done, steps; // a step is one pass over one cell
    size_t gaps;
    FirstError first_error;
} Passes;

static bool has_failed(const Passes *passes)
{
    return passes->first_error.failed || handover_has_failed(passes->handover);
}

static bool is_whole(const CutPlan *plan, const CellJob *job)
{
    return !memchr(job->states, FILE_WANTED, plan->band_count);
}

static bool is_wanted(const Pass *pass, const CellJob *job)
{
    return !job->is_handed_over && pass_is_wanted(pass, job);
}

static size_t count_wanted(const Pass *pass, size_t first, size_t end)
{
    size_t count = 0;
    for (size_t i = first; i < end; i++)
        count += is_wanted(pass, &pass->plan->jobs[i]);
    return count;
}

static void run_cell(Passes *passes, const Pass *pass, CellJob *job)
{
    TileError error;
    if (has_failed(passes) || !is_wanted(pass, job))
        return;
    if (!pass_run(pass, job, &error)) {
        first_error_set(&passes->first_error, &error);
        return;
    }
    job->is_handed_over = is_whole(pass->plan, job);
    if (job->is_handed_over)
        handover_add(passes->handover, job);
#pragma omp critical(printing)
    report_progress(pass->plan->name, ++passes->steps_done, passes->steps);
}

static void shrink_sources(Passes *passes, Pass *pass)
{
    TileError error;
    if (!has_failed(passes) && !pass_shrink(pass, &error))
        first_error_set(&passes->first_error, &error);
}

static void run_overviews(Passes *passes, const Pass *pass)
{
    CutPlan *plan = passes->plan;
    for (CellJob *job = plan->jobs + plan->cell_count; job < plan->jobs + plan->job_count; job++) {
        TileError error;
        if (!has_failed(passes) && is_wanted(pass, job) && !pass_run(pass, job, &error))
            first_error_set(&passes->first_error, &error);
    }
}

// A thread that finds no cell left takes on the tasks into which the others divide theirs.
static void run_cells(Passes *passes, Pass *pass, bool with_overviews)
{
    CutPlan *plan = passes->plan;
    int threads = plan->cutter->options->jobs;
    size_t beside = (size_t)threads * CELLS_BESIDE_OVERVIEWS;
    size_t overview_turn = plan->cell_count > beside ? plan->cell_count - beside : 0;
#pragma omp parallel for schedule(dynamic) num_threads(threads)
    for (size_t turn = 0; turn <= plan->cell_count; turn++) {
        if (turn != overview_turn) {
            run_cell(passes, pass, &plan->jobs[turn < overview_turn ? turn : turn - 1]);
        } else if (with_overviews) {
            shrink_sources(passes, pass);
            run_overviews(passes, pass);
        }
    }
}

static bool run_pass(Passes *passes, Pass *pass, TileError *error)
{
    const CutPlan *plan = passes->plan;
    size_t cells = count_wanted(pass, 0, plan->cell_count);
    PassNeeds needs = {.overviews = count_wanted(pass, plan->cell_count, plan->job_count) > 0,
                       .every_pixel = cells == plan->cell_count && cut_plan_is_everywhere(plan)};
    if (!needs.overviews && cells == 0)
        return true;
    if (!pass_open(pass, needs, error))
        return false;
    bool is_early = needs.overviews && pass_can_shrink_early(pass);
    run_cells(passes, pass, is_early);
    if (needs.overviews && !is_early) {
        shrink_sources(passes, pass);
#pragma omp parallel num_threads(plan->cutter->options->jobs)
#pragma omp single
        run_overviews(passes, pass);
    }
    passes->gaps += pass_gaps(pass);
    return first_error_check(&passes->first_error, error);
}

static bool run_all(Passes *passes, TileError *error)
{
    CutPlan *plan = passes->plan;
    for (size_t band = 0; band < plan->band_count;) {
        Pass pass = pass_from(plan, band);
        passes->steps += count_wanted(&pass, 0, plan->cell_count);
        band += pass.band_count;
    }
    for (size_t band = 0; band < plan->band_count && !has_failed(passes);) {
        Pass pass = pass_from(plan, band);
        bool ok = run_pass(passes, &pass, error);
        pass_close(&pass);
        if (!ok)
            return false;
        band += pass.band_count;
    }
    return true;
}

static bool handle_whole_jobs(CutPlan *plan, JobHandler *handler, void *context, TileError *error)
{
    for (CellJob *job = plan->jobs; job < plan->jobs + plan->job_count; job++) {
        if (job->is_handed_over || !is_whole(plan, job))
            continue;
        job->is_handed_over = true;
        if (!handler(context, job, error))
            return false;
    }
    return true;
}

bool passes_run(CutPlan *plan, JobHandler *handler, void *context, size_t *gaps, TileError *error)
{
    if (!handle_whole_jobs(plan, handler, context, error))
        return false;
    prefetch_plan(plan);
    Passes passes = {.plan = plan, .handover = handover_start(plan->cell_count, handler, context)};
    bool is_cut = run_all(&passes, error);
    *gaps = passes.gaps;
    if (!handover_finish(passes.handover, error) || !is_cut)
        return false;
    // Only the overviews are left, which must come after the cells.
    return handle_whole_jobs(plan, handler, context, error);
}
