#include "worker/task.h"

#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/descriptors.h"
#include "base/memory.h"
#include "base/pages.h"
#include "exec/attempt.h"

enum { READ_BYTES = 1 << 16 };

// The process itself holds its program to the time limit. Beyond that, it is the one that hangs.
static const double OVERTIME_SECONDS = 120;
static const double SECONDS_TO_CLEAN_UP = 5;

Task *task_new(const HeldJob *job)
{
    Task *task = NEW(Task);
    *task = (Task){*job, .claimed_at = clock_seconds()};
    return task;
}

static void reap(Task *task, TileError *death)
{
    (void)!attempt_reap(task->process, death);
    close(task->channel);
    task->process = 0;
}

void task_dismiss(Task *task)
{
    if (task->process <= 0)
        return;
    kill(task->process, SIGKILL);
    reap(task, &(TileError){0});
}

void task_free(Task *task)
{
    task_dismiss(task);
    free(task->received.text);
    held_job_free(&task->job);
    json_decref(task->attachments);
    free(task);
}

bool task_is_test(const Task *task)
{
    return task->job.attempt == 0;
}

// Whatever else the worker has open may hold a lock, or a connection that should end with it.
static void keep_only(int *channel)
{
    *channel = dup2(*channel, STDERR_FILENO + 1);
    descriptors_close_from(STDERR_FILENO + 2);
    fcntl(*channel, F_SETFD, FD_CLOEXEC);
}

// The worker names it among those that waited when this process was forked.
static const Task *await_next(const Task *task, int channel)
{
    long attempt = 0;
    if (recv(channel, &attempt, sizeof attempt, MSG_WAITALL) != sizeof attempt)
        return NULL;
    while (task && task->job.attempt != attempt)
        task = task->next;
    return task;
}

// What a new process starts with.
typedef struct {
    const Task *task;
    const JobProcess *process;
} FirstJob;

static bool run_jobs(void *context, int channel)
{
    const FirstJob *first = context;
    keep_only(&channel);
    // The jobs of a batch then use the same pages for their tiles.
    if (first->task->job.kind == LANE_CELL && !task_is_test(first->task))
        pages_prepare_heap();
    sigset_t stop;
    sigemptyset(&stop);
    sigaddset(&stop, SIGTERM);
    for (const Task *task = first->task; task; task = await_next(task, channel)) {
        JobProcess process = *first->process;
        process.channel = channel;
        process.job = task_is_test(task) ? NULL : &task->job;
        sigprocmask(SIG_UNBLOCK, &stop, NULL);
        if (!job_process_run(&process))
            return false;
    }
    return true;
}

static void mark_running(Task *task, const JobProcess *process)
{
    task->state = TASK_RUNNING;
    task->cores = process->threads;
    task->started_at = clock_seconds();
    task->due_at = task->started_at + process->limits.seconds + OVERTIME_SECONDS;
}

bool task_start(Task *task, JobProcess *process, TileError *error)
{
    task->forked_at = clock_seconds();
    if (!attempt_fork(run_jobs, &(FirstJob){task, process}, &task->process, &task->channel, error))
        return false;
    mark_running(task, process);
    return true;
}

bool task_pass_on(Task *ended, Task *next, const JobProcess *process)
{
    long attempt = next->job.attempt;
    if (ended->state != TASK_ENDED || ended->process <= 0 || ended->job.lane != next->job.lane ||
        next->claimed_at >= ended->forked_at ||
        send(ended->channel, &attempt, sizeof attempt, MSG_NOSIGNAL) != sizeof attempt)
        return false;
    next->process = ended->process;
    next->channel = ended->channel;
    next->forked_at = ended->forked_at;
    ended->process = 0;
    mark_running(next, process);
    return true;
}

void task_end(Task *task, JobOutcome outcome, const TileError *log)
{
    task->state = TASK_ENDED;
    task->job_result = (JobResult){.outcome = outcome};
    if (log)
        task->job_result.log = task->job_result.test.fault = *log;
}

static bool take_job_result(Task *task)
{
    size_t head = 1 + sizeof task->job_result;
    if (task->received.length < head)
        return false;
    memcpy(&task->job_result, task->received.text + 1, sizeof task->job_result);
    size_t size = task->received.length - head;
    if (size != task->job_result.attachments_size)
        return false;
    task->attachments = json_loadb(task->received.text + head, size, 0, NULL);
    return task->attachments != NULL;
}

bool task_is_done(const Task *task)
{
    return task->job_result.outcome == OUTCOME_MADE || task->job_result.outcome == OUTCOME_FRESH;
}

// A job that was done before the order to halt reached it stays done.
static void conclude(Task *task)
{
    TileError death = {.message = "the job ended without a word"};
    task->asks_to_win = false;
    task->state = TASK_ENDED;
    if (!task->attachments) {
        reap(task, &death);
        task_end(task, OUTCOME_FAILED, &death);
    }

    if (!task_is_done(task) || task->job.kind != LANE_CELL || task->job.is_copy ||
        task->stop_reason != STOP_NONE)
        task_dismiss(task);
    if (task->job_result.outcome != OUTCOME_FAILED)
        return;
    if (task->stop_reason == STOP_RECALLED)
        task_end(task, OUTCOME_RETURNED, NULL);
    else if (task->stop_reason == STOP_OVERDUE)
        task_end(task, OUTCOME_FAILED,
                 &(TileError){.message = "hung far past its time limit; check this node's mounts"});
}

void task_listen(Task *task)
{
    char bytes[READ_BYTES];
    ssize_t got = read(task->channel, bytes, sizeof bytes);
    if (got > 0 && task->received.length == 0 && bytes[0] == CHANNEL_ASKS_TO_WIN) {
        task->asks_to_win = true;
        return;
    }
    if (got > 0)
        buffer_add_bytes(&task->received, bytes, (size_t)got);
    if (got <= 0 || take_job_result(task))
        conclude(task);
}

void task_answer(Task *task, const json_t *fences)
{
    char *text = json_dumps(fences, JSON_COMPACT);
    send(task->channel, text, strlen(text), MSG_NOSIGNAL);
    free(text);
    task->asks_to_win = false;
    shutdown(task->channel, SHUT_WR);
}

void task_stop(Task *task, StopReason why)
{
    if (task->state == TASK_WAITING)
        task_end(task, OUTCOME_RETURNED, NULL);
    if (task->state != TASK_RUNNING)
        return;
    if (task->stop_reason == STOP_NONE) {
        task->stop_reason = why;
        task->asks_to_win = false;
        task->due_at = clock_seconds() + SECONDS_TO_CLEAN_UP;
        shutdown(task->channel, SHUT_WR);
        kill(task->process, SIGTERM);
        kill(task->process, SIGCONT);
    } else if (why == STOP_OVERDUE) {
        task->due_at = INFINITY;
        kill(task->process, SIGKILL);
    }
}

AttemptResult task_result(const Task *task)
{
    const JobResult *job_result = &task->job_result;
    return (AttemptResult){
        .attempt = task->job.attempt,
        .outcome = job_result->outcome,
        .predicted_seconds = task->job.predicted_seconds,
        .seconds = job_result->seconds,
        .peak_bytes = job_result->peak_bytes,
        .log = job_result->log.message[0] ? job_result->log.message : NULL,
        .entries = task_is_done(task) ? json_object_get(task->attachments, "entries") : NULL,
        .graph = json_object_get(task->attachments, "graph"),
    };
}
