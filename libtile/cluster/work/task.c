#include "cluster/work/task.h"

#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/clock.h"
#include "run/attempt.h"

enum { READ_BYTES = 1 << 16 };

// The process itself holds its program to the time limit. Beyond that, it is the one that hangs.
static const double OVERTIME_SECONDS = 120;
static const double SECONDS_TO_CLEAN_UP = 5;

Task *task_new(HeldJob *job)
{
    Task *task = malloc(sizeof *task);
    if (task)
        *task = (Task){*job, .claimed_at = clock_seconds()};
    else
        held_job_free(job);
    return task;
}

static void forget_message(Task *task)
{
    if (task->heard)
        fclose(task->heard);
    free(task->message);
    task->heard = NULL;
    task->message = NULL;
}

void task_free(Task *task)
{
    TileError ignored;
    if (task->state == TASK_RUNNING) {
        kill(task->process, SIGKILL);
        (void)!attempt_reap(task->process, &ignored);
        close(task->channel);
    }
    forget_message(task);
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
    closefrom(STDERR_FILENO + 2);
    fcntl(*channel, F_SETFD, FD_CLOEXEC);
}

static _Noreturn void become_errand(Errand *errand)
{
    keep_only(&errand->channel);
    sigset_t stop;
    sigemptyset(&stop);
    sigaddset(&stop, SIGTERM);
    sigprocmask(SIG_UNBLOCK, &stop, NULL);
    _exit(errand_run(errand) ? EXIT_SUCCESS : EXIT_FAILURE);
}

bool task_start(Task *task, Errand *errand, TileError *error)
{
    if (!(task->heard = open_memstream(&task->message, &task->message_size)))
        return fail_memory(error);
    task->process = attempt_fork(&errand->channel, error);
    if (task->process == 0)
        become_errand(errand);
    if (task->process < 0)
        return false;
    task->state = TASK_RUNNING;
    task->channel = errand->channel;
    task->cores = errand->threads;
    task->started_at = clock_seconds();
    task->due_at = task->started_at + errand->limits.seconds + OVERTIME_SECONDS;
    return true;
}

void task_end(Task *task, Outcome outcome, const TileError *log)
{
    task->state = TASK_ENDED;
    task->verdict = (Verdict){.outcome = outcome};
    if (log)
        task->verdict.log = task->verdict.test.fault = *log;
}

static bool take_verdict(Task *task)
{
    size_t head = 1 + sizeof task->verdict;
    if (fflush(task->heard) != 0 || task->message_size < head)
        return false;
    memcpy(&task->verdict, task->message + 1, sizeof task->verdict);
    task->attachments = json_loadb(task->message + head, task->message_size - head, 0, NULL);
    return task->attachments != NULL;
}

// A job that was done before the order to halt reached it stays done.
static void conclude(Task *task)
{
    TileError death = {"the job ended without a word"};
    (void)!attempt_reap(task->process, &death);
    close(task->channel);
    task->asks_to_win = false;
    task->state = TASK_ENDED;
    if (!take_verdict(task))
        task_end(task, OUTCOME_FAILED, &death);
    forget_message(task);
    if (task->verdict.outcome != OUTCOME_FAILED)
        return;
    if (task->halt == HALT_RECALLED)
        task_end(task, OUTCOME_RETURNED, NULL);
    else if (task->halt == HALT_OVERDUE)
        task_end(task, OUTCOME_FAILED,
                 &(TileError){"hung far past its time limit; check this node's mounts"});
}

void task_listen(Task *task)
{
    char bytes[READ_BYTES];
    ssize_t got = read(task->channel, bytes, sizeof bytes);
    if (got <= 0)
        conclude(task);
    else if (ftell(task->heard) == 0 && bytes[0] == ERRAND_ASKS_TO_WIN)
        task->asks_to_win = true;
    else
        fwrite(bytes, 1, (size_t)got, task->heard);
}

void task_answer(Task *task, const json_t *fences)
{
    char *text = json_dumps(fences, JSON_COMPACT);
    if (text)
        send(task->channel, text, strlen(text), MSG_NOSIGNAL);
    free(text);
    task->asks_to_win = false;
    shutdown(task->channel, SHUT_WR);
}

void task_halt(Task *task, Halt why)
{
    if (task->state == TASK_WAITING)
        task_end(task, OUTCOME_RETURNED, NULL);
    if (task->state != TASK_RUNNING)
        return;
    if (task->halt == HALT_NONE) {
        task->halt = why;
        task->asks_to_win = false;
        task->due_at = clock_seconds() + SECONDS_TO_CLEAN_UP;
        shutdown(task->channel, SHUT_WR);
        kill(task->process, SIGTERM);
        kill(task->process, SIGCONT);
    } else if (why == HALT_OVERDUE) {
        task->due_at = INFINITY;
        kill(task->process, SIGKILL);
    }
}

Result task_result(const Task *task)
{
    const Verdict *verdict = &task->verdict;
    bool is_done = verdict->outcome == OUTCOME_MADE || verdict->outcome == OUTCOME_FRESH;
    return (Result){
        .attempt = task->job.attempt,
        .outcome = verdict->outcome,
        .predicted_seconds = task->job.predicted_seconds,
        .seconds = verdict->seconds,
        .peak_bytes = verdict->peak_bytes,
        .log = verdict->log.message[0] ? verdict->log.message : NULL,
        .entries = is_done ? json_object_get(task->attachments, "entries") : NULL,
        .graph = json_object_get(task->attachments, "graph"),
    };
}
