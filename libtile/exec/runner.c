// One thread plans and decides; every job runs in a process of its own.
#include "exec/runner.h"

#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/report.h"
#include "base/text.h"
#include "exec/attempt.h"
#include "exec/subjects.h"
#include "plan/leftovers.h"
#include "plan/plan.h"
#include "plan/product_store.h"

// Only so many targets are planned ahead, so that memory stays flat however long the input is.
enum { TARGETS_AHEAD = 128, TARGETS_AHEAD_PER_SLOT = 4, WAKE_MILLISECONDS = 25 };

// Results come in the order asked for, unless that would hold one back for longer than this.
enum { TIMEOUT_SECONDS = 2 };

// A job whose outputs were asked for.
typedef struct {
    Job *job;
    time_t done_at; // 0 until then
} WantedJob;

typedef struct {
    const Recipe *recipe;
    const RunOptions *options;
    SubjectQueue subjects;
    Planner planner;
    KeyMap made, failed;
    KeyMap replanned[JOB_MAX_REPLANS]; // the targets that were planned again once, twice, and so on
    TileError last_change;             // why the latest job was outdated
    KeyMap left_out;                   // the scenes that the user has been told of
    Job *last_stack;                   // stays planned for the next target, which may need it too
    WantedJob *targets;
    size_t target_count, max_targets, finished_count;
    Attempt *attempts; // those that run, and then those that are about to
    int running, starting;
    struct pollfd *events;
    int pixel_cache; // its descriptor, or 0
    unsigned visit;
    bool has_shown_traceback, has_made_any, has_printed_any;
} Runner;

// Jobs in two archives may have one key.
static const char *full_key(const Job *job, char out[PATH_MAX + JOB_KEY_SIZE])
{
    text_format(out, PATH_MAX + JOB_KEY_SIZE, "%s %s", name_of_archive(job->subject.archive),
                job->key);
    return out;
}

// Tells whether the job is new to the set.
static bool note_job(KeyMap *set, const Job *job)
{
    char key[PATH_MAX + JOB_KEY_SIZE];
    return key_map_add(set, full_key(job, key));
}

static bool is_noted(const KeyMap *set, const Job *job)
{
    char key[PATH_MAX + JOB_KEY_SIZE];
    return key_map_find(set, full_key(job, key)) != NULL;
}

static bool has_ended(const Job *job)
{
    return job->state == JOB_DONE || job->state == JOB_FAILED || job->state == JOB_OUTDATED;
}

static void end_job(Job *job, JobState state)
{
    job->state = state;
    job_drop_inputs(job, 0);
}

static void fail_job(Runner *runner, Job *job, TileError *error)
{
    job_blame(job->recipe, &job->subject, error);
    report_error(error);
    note_job(&runner->failed, job);
    end_job(job, JOB_FAILED);
}

// A job that many need may be planned more than once in a long run, but is forced only once.
static bool is_forced(const Runner *runner, const Job *job)
{
    return runner->options->is_forced && job->recipe == runner->recipe &&
           !is_noted(&runner->made, job);
}

static bool is_fresh(const Runner *runner, Job *job, TileError *reason)
{
    if (is_forced(runner, job))
        return fail(reason, "it is forced");
    // A job checks the tiles that it reads, and is planned again if one is damaged. Until that has
    // happened, they need not be decoded twice.
    bool is_checked_later = job->recipe != runner->recipe && job_stage(job) == STAGE_CELL &&
                            !runner->options->is_dry_run && !runner->last_change.message[0];
    return (is_checked_later ? store_has_fresh_headers : store_find)(job, reason);
}

static void print_plan_line(const char *verb, const Job *job, const char *reason)
{
    TileError line;
    error_set(&line, "%s %s: %s", verb, job->key, reason);
    report_result(line.message);
}

static void print_plan(Runner *runner, Job *job, bool is_target)
{
    TileError reason;
    if (job->state == JOB_DONE || is_noted(&runner->made, job))
        return;
    if (!is_fresh(runner, job, &reason)) {
        for (size_t i = 0; i < job->input_count; i++)
            if (job->inputs[i].maker)
                print_plan(runner, job->inputs[i].maker, false);
        print_plan_line("make", job, reason.message);
        note_job(&runner->made, job);
    } else if (is_target) {
        print_plan_line("keep", job, "it is up to date");
    }
    job->state = JOB_DONE;
}

static void check_job(Runner *runner, Job *job)
{
    TileError error;
    bool is_result = job->recipe == runner->recipe && job_stage(job) == STAGE_CELL;
    bool is_temporary = runner->options->is_lean && !is_result;
    if (is_temporary)
        job->scratch = subjects_scratch(&runner->subjects, job->subject.archive, &error);
    if (is_temporary && !job->scratch)
        fail_job(runner, job, &error);
    else if (is_noted(&runner->failed, job))
        end_job(job, JOB_FAILED);
    else if (is_fresh(runner, job, &error))
        end_job(job, JOB_DONE);
    else
        job->state = JOB_WANTED;
}

static bool has_free_slot(const Runner *runner)
{
    return runner->running + runner->starting < runner->options->slots;
}

// Picks, depth first, the jobs that this one waits for and that can start. A fresh job's inputs
// are never looked for, so it does not matter whether they still exist.
static void advance(Runner *runner, Job *job)
{
    if (job->state == JOB_PLANNED)
        check_job(runner, job);
    if (job->state != JOB_WANTED || job->visit == runner->visit || !has_free_slot(runner))
        return;
    job->visit = runner->visit;
    bool is_ready = true;
    for (size_t i = 0; i < job->input_count; i++) {
        Job *maker = job->inputs[i].maker;
        if (!maker)
            continue;
        advance(runner, maker);
        if (maker->state == JOB_FAILED || maker->state == JOB_OUTDATED) {
            end_job(job, maker->state);
            return;
        }
        is_ready &= maker->state == JOB_DONE;
    }
    if (is_ready && has_free_slot(runner)) {
        job->state = JOB_RUNNING;
        runner->attempts[runner->running + runner->starting++].job = job_hold(job);
    }
}

static void print_outputs(Runner *runner, const Job *job)
{
    runner->has_made_any |= job->state == JOB_DONE;
    for (size_t i = 0; job->state == JOB_DONE && i < job->output_count; i++) {
        runner->has_printed_any |= !job->outputs[i].is_empty;
        if (!job->outputs[i].is_empty)
            report_result(job->outputs[i].path);
    }
}

// Returns false if that has been tried too often.
static bool plan_again(Runner *runner, const Job *job)
{
    for (int i = 0; i < JOB_MAX_REPLANS; i++) {
        if (note_job(&runner->replanned[i], job)) {
            subjects_defer(&runner->subjects, &job->subject, &job->subject);
            return true;
        }
    }
    return false;
}

static void finish_target(Runner *runner, Job *job)
{
    bool is_outdated = job->state == JOB_OUTDATED;
    if (!is_outdated || !plan_again(runner, job)) {
        if (is_outdated)
            report_error(&runner->last_change);
        print_outputs(runner, job);
        runner->finished_count++;
    }
    job_release(job);
}

static void finish_targets(Runner *runner)
{
    time_t now = time(NULL);
    bool is_crowded = runner->target_count == runner->max_targets;
    size_t kept = 0;
    for (size_t i = 0; i < runner->target_count; i++) {
        WantedJob target = runner->targets[i];
        if (has_ended(target.job) && target.done_at == 0)
            target.done_at = now;
        if (target.done_at && (kept == 0 || is_crowded || now - target.done_at > TIMEOUT_SECONDS)) {
            finish_target(runner, target.job);
        } else {
            runner->targets[kept++] = target;
        }
    }
    runner->target_count = kept;
}

static void warn_of_left_out(Runner *runner, const Job *job)
{
    const char *scene = NULL;
    const json_t *reason = NULL;
    json_object_foreach (job->left_out, scene, reason)
        if (key_map_add(&runner->left_out, scene))
            report_warning("%s: is left out of %s: %s", scene, job->recipe->manifest->name,
                           json_string_value(reason));
}

// What was made before the scene was cut again must not outlive its inputs.
static bool remove_product(Runner *runner, const Subject *subject, TileError *error)
{
    TileNames names;
    if (!leftovers_list(runner->recipe, subject, NULL, &names, error))
        return false;
    free(names.items);
    if (names.count == 0)
        return true;
    if (runner->options->is_dry_run) {
        Job *job = job_new(runner->recipe, subject);
        print_plan_line("remove", job, "its inputs have no valid pixel");
        job_release(job);
        return true;
    }
    const char *folder = subjects_scratch(&runner->subjects, subject->archive, error);
    return folder && leftovers_remove(runner->recipe, subject, NULL, folder, error);
}

// A scene's pan band and its colour bands lie at two levels, of which an algorithm runs at one.
static bool is_other_level(Runner *runner, const Subject *subject)
{
    const KnownBands *bands = inventory_bands(&runner->planner.inventory, subject, &(TileError){0});
    if (!bands)
        return false;
    return inventory_find_band(bands, "red")
               ? list_has(&runner->recipe->manifest->other_level_inputs, "red")
               : inventory_is_pan_level(bands);
}

static void handle_unplanned(Runner *runner, const Subject *subject, TileError *error)
{
    runner->finished_count++;
    if (plan_found_no_use(&runner->planner)) {
        subjects_pass_over(&runner->subjects, is_other_level(runner, subject), error);
        return;
    }
    runner->subjects.was_any_of_use = true;
    bool is_empty = runner->planner.inventory.failure == PLAN_NO_PIXELS;
    if (!is_empty || (!runner->recipe->dated_by && !remove_product(runner, subject, error)))
        report_error(error);
}

static void keep_stack_planned(Runner *runner, const Job *job)
{
    Job *maker = job->input_count > 0 ? job->inputs[0].maker : NULL;
    Job *last = runner->last_stack;
    runner->last_stack = maker && maker->recipe->manifest->has_steps ? job_hold(maker) : NULL;
    job_release(last);
}

static void add_target(Runner *runner, const Subject *subject)
{
    TileError error;
    const SceneInventory *inventory = &runner->planner.inventory;
    Job *job = plan_job(&runner->planner, runner->recipe, subject, &error);
    if (!job && inventory->failure == PLAN_STILL_CUTTING) {
        subjects_defer(&runner->subjects, subject, &inventory->cutting);
        return;
    }
    if (!job) {
        handle_unplanned(runner, subject, &error);
        return;
    }
    runner->subjects.was_any_of_use = true;
    warn_of_left_out(runner, job);
    keep_stack_planned(runner, job);
    if (runner->options->is_dry_run) {
        print_plan(runner, job, true);
        job_release(job);
        runner->finished_count++;
        return;
    }
    runner->targets[runner->target_count++] = (WantedJob){.job = job};
    advance(runner, job);
    finish_targets(runner);
}

static bool wants_targets(const Runner *runner)
{
    return has_free_slot(runner) && runner->target_count < runner->max_targets;
}

// Only a job that reads its neighbours, or that another one waits for, has tiles that will be read
// again. A stack has too many to keep.
static PixelCache cache_for(const Runner *runner, const Job *job)
{
    if (!runner->pixel_cache || !job->recipe->algorithm->is_built_in || job->members)
        return (PixelCache){0};
    bool is_read_again = job->recipe != runner->recipe || job->recipe->manifest->margin > 0;
    return (PixelCache){runner->pixel_cache, is_read_again};
}

// A scene stage gets every CPU, since so much waits for it.
static void start_picked(Runner *runner)
{
    const RunOptions *options = runner->options;
    int end = runner->running + runner->starting;
    runner->starting = 0;
    for (int i = runner->running; i < end; i++) {
        Job *job = runner->attempts[i].job;
        int threads = job_stage(job) == STAGE_SCENE ? options->slots : options->slots / end;
        ExecuteOptions execute = {threads, options->limits, options->echo,
                                  NULL,    options->keep,   cache_for(runner, job)};
        TileError error;
        if (attempt_start(&runner->attempts[runner->running], job, &execute, is_forced(runner, job),
                          &error)) {
            runner->running++;
        } else {
            fail_job(runner, job, &error);
            job_release(job);
        }
    }
}

// Any job that is planned may rest on the same outdated files, so none is used for a new target.
static void outdate_job(Runner *runner, Job *job, TileError *error)
{
    job_blame(job->recipe, &job->subject, error);
    runner->last_change = *error;
    job_table_clear(&runner->planner.jobs);
    end_job(job, JOB_OUTDATED);
}

// One is enough, since the jobs of a faulty plug-in mostly fail alike.
static void show_traceback(Runner *runner, const OutputTail *printed)
{
    char text[TAIL_BYTES + 1];
    char *rest =
        runner->has_shown_traceback || runner->options->echo ? NULL : tail_traceback(printed, text);
    runner->has_shown_traceback |= rest != NULL;
    for (const char *line; (line = strsep(&rest, "\n"));) {
        TileError shown;
        error_set(&shown, "  %s", line);
        if (*line)
            report_error(&shown);
    }
}

static void finish_attempt(Runner *runner, Attempt *attempt)
{
    TileError error;
    OutputTail printed = {0};
    Job *job = attempt->job;
    if (attempt_finish(attempt, &printed, &error))
        end_job(job, JOB_DONE);
    else if (error.code == TILE_ERROR_OUTDATED)
        outdate_job(runner, job, &error);
    else
        fail_job(runner, job, &error);
    if (job->state == JOB_FAILED)
        show_traceback(runner, &printed);
    if (job->state != JOB_OUTDATED && is_forced(runner, job))
        note_job(&runner->made, job);
    job_release(job);
    *attempt = runner->attempts[--runner->running];
}

static void await_events(Runner *runner)
{
    int count = runner->running;
    for (int i = 0; i < count; i++)
        runner->events[i] = (struct pollfd){.fd = runner->attempts[i].channel, .events = POLLIN};
    bool wants_input = wants_targets(runner) && !runner->subjects.input_ended;
    runner->events[count] = (struct pollfd){wants_input ? STDIN_FILENO : -1, POLLIN, 0};
    bool only_input_matters = runner->target_count == 0 && !runner->subjects.waits;
    poll(runner->events, (nfds_t)count + 1, only_input_matters ? -1 : WAKE_MILLISECONDS);
    for (int i = count - 1; i >= 0; i--)
        if (runner->events[i].revents)
            finish_attempt(runner, &runner->attempts[i]);
}

static bool is_finished(const Runner *runner)
{
    return runner->subjects.input_ended && !runner->subjects.waits && runner->target_count == 0 &&
           runner->running == 0;
}

static void pick_jobs(Runner *runner)
{
    runner->visit++;
    for (size_t i = 0; i < runner->target_count; i++)
        advance(runner, runner->targets[i].job);
    finish_targets(runner);
    Subject subject;
    while (wants_targets(runner) && subjects_next(&runner->subjects, &subject))
        add_target(runner, &subject);
}

static void run_all(Runner *runner)
{
    for (;;) {
        pick_jobs(runner);
        start_picked(runner);
        if (is_finished(runner))
            return;
        report_progress(runner->recipe->collection, runner->finished_count,
                        runner->subjects.input_ended ? runner->subjects.seen_count : 0);
        await_events(runner);
    }
}

void runner_run(const Recipe *recipe, Inputs *inputs, const RunOptions *options)
{
    size_t slots = (size_t)options->slots;
    size_t max_targets = TARGETS_AHEAD + TARGETS_AHEAD_PER_SLOT * slots;
    Runner runner = {
        .recipe = recipe,
        .options = options,
        .subjects = {.inputs = inputs,
                     .recipe = recipe,
                     .archive_option = options->archive,
                     .is_dry_run = options->is_dry_run},
        .targets = memory_new(max_targets, sizeof(WantedJob)),
        .max_targets = max_targets,
        .attempts = memory_new(slots, sizeof(Attempt)),
        .events = memory_new(slots + 1, sizeof(struct pollfd)),
        .pixel_cache = pixel_cache_create(options->slots),
    };
    run_all(&runner);
    job_release(runner.last_stack);
    if (recipe->dated_by && runner.has_made_any && !runner.has_printed_any)
        report_warning("%s gave no valid pixel; it may need more dates than these cells have",
                       recipe->manifest->name);
    subjects_report_passed_over(&runner.subjects);
    inventory_close(&runner.planner.inventory);
    subjects_free(&runner.subjects);
    key_map_free(&runner.made);
    key_map_free(&runner.failed);
    key_map_free(&runner.left_out);
    for (int i = 0; i < JOB_MAX_REPLANS; i++)
        key_map_free(&runner.replanned[i]);
    free(runner.targets);
    free(runner.attempts);
    free(runner.events);
    if (runner.pixel_cache)
        close(runner.pixel_cache);
}
