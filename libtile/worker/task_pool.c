#include "worker/task_pool.h"

#include <math.h>

#include "base/clock.h"
#include "base/descendants.h"
#include "base/file.h"
#include "base/text.h"
#include "exec/execute.h"

// For jobs that have no manifest to give them limits.
static const double MAX_ORDER_JOB_SECONDS = 6 * 3600;
static const double MAX_TEST_SECONDS = 60;

static const double SECONDS_BETWEEN_MEASUREMENTS = 0.2;

// So that one job does not keep a large node from all others.
static const double MAX_THREADS = 8;

// Until a job of the lane has been measured.
static const double UNKNOWN_BYTES[LANE_KIND_COUNT] = {
    [LANE_CELL] = 0x1p26, [LANE_SCENE] = 0x1p26, [LANE_CUT] = 0x1p29, [LANE_EXPAND] = 0x1p26};

void task_pool_close(TaskPool *task_pool)
{
    for (Task *task; (task = task_pool->tasks); task_free(task))
        task_pool->tasks = task->next;
    work_area_close(&task_pool->area);
    algorithm_cache_close(&task_pool->algorithm_cache);
}

void task_pool_add(TaskPool *task_pool, const HeldJob *job)
{
    Task **end = &task_pool->tasks;
    while (*end)
        end = &(*end)->next;
    *end = task_new(job);
    (*end)->bytes = job->memory_bytes > 0 ? job->memory_bytes : UNKNOWN_BYTES[job->kind];
}

static void count_running(const Task *task, double now, TaskCounts *counts)
{
    double run = now - task->started_at;
    double predicted = task->job.predicted_seconds;
    counts->running += !task_is_test(task);
    counts->busy_cores += task->cores;
    counts->busy_bytes += task->bytes;
    counts->due_at = fmin(counts->due_at, task->due_at);
    counts->longest_seconds = fmax(counts->longest_seconds, predicted > 0 ? predicted : INFINITY);
    // A job that has outrun its prediction may well take as long again.
    counts->seconds_in_hand += fabs(predicted - run);
}

TaskCounts task_pool_count(const TaskPool *task_pool)
{
    double now = clock_seconds();
    TaskCounts counts = {.due_at = INFINITY};
    for (const Task *task = task_pool->tasks; task; task = task->next) {
        counts.has_test |= task_is_test(task);
        counts.has_question |= task->asks_to_win;
        if (task->state == TASK_RUNNING) {
            count_running(task, now, &counts);
        } else if (task->state == TASK_ENDED) {
            counts.ended++;
        } else if (!task_is_test(task)) {
            counts.waiting++;
            counts.waiting_bytes += task->bytes;
            counts.seconds_in_hand += task->job.predicted_seconds;
        }
    }
    if (counts.running > 0)
        counts.due_at = fmin(counts.due_at, task_pool->measure_at);
    return counts;
}

Task *task_pool_find(const TaskPool *task_pool, long attempt)
{
    Task *task = task_pool->tasks;
    while (task && task->job.attempt != attempt)
        task = task->next;
    return task;
}

size_t task_pool_channels(const TaskPool *task_pool, struct pollfd *events)
{
    size_t count = 0;
    for (const Task *task = task_pool->tasks; task; task = task->next)
        if (task->state == TASK_RUNNING)
            events[count++] = (struct pollfd){task->channel, POLLIN, 0};
    return count;
}

// A process that was killed has left its folder.
static void tidy_after(const TaskPool *task_pool, const Task *task)
{
    char folder[PATH_MAX];
    if (!task->attachments &&
        text_format(folder, sizeof folder, "%s/%ld", task_pool->area.folder, task->job.attempt))
        folder_remove(folder);
}

// Jobs may take more than was expected. Those that then do not fit are handed back, though never
// the oldest, which its own limit holds.
static void measure_tasks(TaskPool *task_pool)
{
    double total = 0;
    for (Task *task = task_pool->tasks; task; task = task->next) {
        if (task->state != TASK_RUNNING || task->stop_reason != STOP_NONE)
            continue;
        double bytes = descendants_resident_bytes(task->process);
        task->bytes = fmax(task->bytes, bytes);
        if (total > 0 && total + bytes > task_pool->memory_bytes)
            task_stop(task, STOP_RECALLED);
        else
            total += bytes;
    }
}

void task_pool_serve(TaskPool *task_pool, const struct pollfd *events)
{
    double now = clock_seconds();
    if (now >= task_pool->measure_at) {
        measure_tasks(task_pool);
        task_pool->measure_at = now + SECONDS_BETWEEN_MEASUREMENTS;
    }
    for (Task *task = task_pool->tasks; task; task = task->next) {
        if (!task_is_test(task) && task->state != TASK_ENDED)
            task_pool->last_busy_at = now;
        if (task->state != TASK_RUNNING)
            continue;
        if ((events++)->revents)
            task_listen(task);
        if (task->state == TASK_ENDED)
            tidy_after(task_pool, task);
        else if (now >= task->due_at)
            task_stop(task, STOP_OVERDUE);
    }
}

// The catalogue learns what a lane's jobs take only when one has ended.
static double bytes_of_lane(const TaskPool *task_pool, const Task *task)
{
    double max = 0;
    for (const Task *other = task_pool->tasks; other; other = other->next)
        if (other->job.lane == task->job.lane)
            max = fmax(max, other->bytes);
    return max;
}

// It also sets aside the memory that this machine's manifest asks for.
static bool prepare(TaskPool *task_pool, Task *task, JobProcess *process, TileError *error)
{
    LaneKind kind = task->job.kind;
    bool is_test = task_is_test(task);
    *process = (JobProcess){
        .catalog = task_pool->catalog,
        .area = task_pool->area.folder,
        .threads = 1,
        .limits = {is_test ? MAX_TEST_SECONDS : MAX_ORDER_JOB_SECONDS, task_pool->memory_bytes},
        .worker_bytes = task_pool->memory_bytes,
        .min_cpu_speed = task_pool->min_cpu_speed,
    };
    task->bytes = bytes_of_lane(task_pool, task);
    if (is_test || kind == LANE_CUT || kind == LANE_EXPAND)
        return true;
    process->recipe = algorithm_cache_recipe(&task_pool->algorithm_cache, &task->job, error);
    if (!process->recipe)
        return false;
    const Manifest *manifest = process->recipe->manifest;
    const Stage *stage = &manifest->stages[kind == LANE_SCENE ? STAGE_SCENE : STAGE_CELL];
    process->limits = limits_for(stage, (Limits){0});
    task->bytes = fmax(task->bytes, stage->limits.bytes);
    return true;
}

// Many jobs wait for a cut or a scene stage, so those share the cores that would be idle.
static int threads_for(const TaskPool *task_pool, const Task *task, const TaskCounts *counts)
{
    LaneKind kind = task->job.kind;
    if (kind != LANE_CUT && kind != LANE_SCENE)
        return 1;
    double share = (task_pool->cores - counts->busy_cores) / fmax(counts->waiting, 1);
    return (int)fmin(fmax(share, 1), MAX_THREADS);
}

static bool inherit_process(TaskPool *task_pool, Task *task, const JobProcess *process)
{
    for (Task *earlier = task_pool->tasks; earlier != task; earlier = earlier->next)
        if (task_pass_on(earlier, task, process))
            return true;
    return false;
}

// Returns false if the task must wait for memory. Those behind it wait too, or it might wait for
// ever.
static bool try_to_start(TaskPool *task_pool, Task *task, const TaskCounts *counts)
{
    if (!algorithm_cache_has_code(&task_pool->algorithm_cache, &task->job)) {
        task_end(task, OUTCOME_RETURNED, NULL);
        return true;
    }
    JobProcess process;
    TileError error;
    bool ok = prepare(task_pool, task, &process, &error);
    if (ok && counts->running > 0 && counts->busy_bytes + task->bytes > task_pool->usable_bytes)
        return false;
    process.threads = threads_for(task_pool, task, counts);
    if (!ok || !(inherit_process(task_pool, task, &process) || task_start(task, &process, &error)))
        task_end(task, OUTCOME_FAILED, &error);
    return true;
}

void task_pool_start_tasks(TaskPool *task_pool)
{
    for (Task *task = task_pool->tasks; task; task = task->next) {
        if (task->state != TASK_WAITING)
            continue;
        TaskCounts counts = task_pool_count(task_pool);
        if (counts.busy_cores >= task_pool->cores || clock_seconds() > task_pool->lease_ends ||
            !try_to_start(task_pool, task, &counts))
            break;
    }
    for (Task *task = task_pool->tasks; task; task = task->next)
        if (task->state == TASK_ENDED)
            task_dismiss(task);
}

void task_pool_recall(TaskPool *task_pool, TaskState state)
{
    for (Task *task = task_pool->tasks; task; task = task->next)
        if (task->state == state)
            task_stop(task, STOP_RECALLED);
}

Task *task_pool_take_ended(TaskPool *task_pool)
{
    Task **link = &task_pool->tasks;
    while (*link && (*link)->state != TASK_ENDED)
        link = &(*link)->next;
    Task *task = *link;
    if (task)
        *link = task->next;
    return task;
}
