#include "cut/handover.h"

#include "base/first_error.h"
#include "base/memory.h"
#include "base/thread.h"

enum { MAX_THREADS = 32 };

struct Handover {
    JobHandler *handler;
    void *context;
    FirstError first_error;
    pthread_mutex_t lock; // guards all that follows
    pthread_cond_t changed;
    CellJob **jobs;
    size_t job_count, taken_count;
    pthread_t threads[MAX_THREADS];
    size_t thread_count, busy_count;
    bool is_finishing;
};

Handover *handover_start(size_t max_jobs, JobHandler *handler, void *context)
{
    Handover *handover = NEW(Handover);
    *handover = (Handover){.handler = handler,
                           .context = context,
                           .jobs = memory_new(max_jobs, sizeof(CellJob *)),
                           .lock = PTHREAD_MUTEX_INITIALIZER,
                           .changed = PTHREAD_COND_INITIALIZER};
    return handover;
}

// Called with the lock held, which it lets go of while the handler works.
static void handle_next(Handover *handover)
{
    CellJob *job = handover->jobs[handover->taken_count++];
    handover->busy_count++;
    pthread_mutex_unlock(&handover->lock);
    TileError error;
    if (!handover->first_error.failed && !handover->handler(handover->context, job, &error))
        first_error_set(&handover->first_error, &error);
    pthread_mutex_lock(&handover->lock);
    handover->busy_count--;
}

static void *handle_jobs(void *context)
{
    Handover *handover = context;
    pthread_mutex_lock(&handover->lock);
    for (;;) {
        if (handover->taken_count < handover->job_count)
            handle_next(handover);
        else if (handover->is_finishing)
            break;
        else
            pthread_cond_wait(&handover->changed, &handover->lock);
    }
    pthread_mutex_unlock(&handover->lock);
    return NULL;
}

// If no thread can be started, handover_finish does the work.
void handover_add(Handover *handover, CellJob *job)
{
    pthread_mutex_lock(&handover->lock);
    handover->jobs[handover->job_count++] = job;
    size_t unfinished = handover->job_count - handover->taken_count + handover->busy_count;
    size_t count = handover->thread_count;
    if (count < unfinished && count < MAX_THREADS &&
        thread_start(&handover->threads[count], handle_jobs, handover) == 0)
        handover->thread_count++;
    pthread_cond_signal(&handover->changed);
    pthread_mutex_unlock(&handover->lock);
}

bool handover_has_failed(const Handover *handover)
{
    return handover->first_error.failed;
}

bool handover_finish(Handover *handover, TileError *error)
{
    pthread_mutex_lock(&handover->lock);
    handover->is_finishing = true;
    pthread_cond_broadcast(&handover->changed);
    pthread_mutex_unlock(&handover->lock);
    handle_jobs(handover);
    for (size_t i = 0; i < handover->thread_count; i++)
        pthread_join(handover->threads[i], NULL);
    bool ok = first_error_check(&handover->first_error, error);
    free(handover->jobs);
    free(handover);
    return ok;
}
