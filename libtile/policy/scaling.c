#include "policy/scaling.h"

#include <math.h>

enum { SECONDS_PER_MINUTE = 60, FIRST_RETRY_SECONDS = 5, MAX_RETRY_SECONDS = 600 };

typedef struct {
    int pending, staying; // pilots; those that stay include the pending
    double cores;         // that take jobs now, or will once they have started
    double demand;        // cores that would be busy if there were no end of them
} PoolCounts;

static double useful_cores(const ScalingPilot *pilot)
{
    return pilot->state == PILOT_DRAINING || pilot->is_expiring ? 0 : pilot->cores;
}

static PoolCounts pool_of(const ScalingView *view)
{
    PoolCounts pool = {.cores = view->other_cores,
                       .demand = (double)view->waiting_jobs + view->other_busy_cores};
    for (size_t i = 0; i < view->pilot_count; i++) {
        const ScalingPilot *pilot = &view->pilots[i];
        pool.pending += pilot->state == PILOT_PENDING;
        pool.staying += pilot->state != PILOT_DRAINING;
        pool.cores += useful_cores(pilot);
        pool.demand += useful_cores(pilot) > 0 ? pilot->busy_cores : 0;
    }
    return pool;
}

// A clock that was put back must not freeze the pool.
static bool has_passed(double seconds, double since, double now)
{
    return now - since >= seconds || now < since;
}

static void measure_growth(const ScalingSettings *settings, const ScalingView *view,
                           ScalingMemory *memory)
{
    if (memory->has_sample &&
        !has_passed(fmax(settings->cooldown_seconds, 1), memory->sampled_at, view->now))
        return;
    double jobs = (double)view->waiting_jobs;
    double minutes = memory->has_sample ? (view->now - memory->sampled_at) / SECONDS_PER_MINUTE : 0;
    memory->queue_growth = minutes > 0 ? (jobs - memory->sampled_jobs) / minutes : 0;
    memory->wait_growth =
        minutes > 0 ? (view->mean_wait_seconds - memory->sampled_wait) / minutes : 0;
    memory->has_sample = true;
    memory->sampled_at = view->now;
    memory->sampled_jobs = jobs;
    memory->sampled_wait = view->mean_wait_seconds;
}

static ScalingReason find_trigger(const ScalingSettings *settings, const ScalingView *view,
                                  const PoolCounts *pool, const ScalingMemory *memory)
{
    if (view->waiting_jobs == 0)
        return SCALING_STEADY;
    if (pool->cores == 0)
        return SCALING_NO_WORKER;
    if (memory->has_stepped &&
        !has_passed(settings->cooldown_seconds, memory->stepped_at, view->now))
        return SCALING_STEADY;
    if (view->mean_wait_seconds > settings->wait_seconds)
        return SCALING_WAIT_LONG;
    if ((double)view->waiting_jobs > settings->queue_jobs)
        return SCALING_QUEUE_LONG;
    if (memory->queue_growth > settings->queue_growth)
        return SCALING_QUEUE_GROWING;
    return memory->wait_growth > settings->wait_growth ? SCALING_WAIT_GROWING : SCALING_STEADY;
}

// New pilots are taken to be like those that have come.
static double mean_slowness(const ScalingView *view)
{
    double cores = 0, capacity = 0;
    for (const ScalingPilot *pilot = view->pilots; pilot < view->pilots + view->pilot_count;
         pilot++)
        if (pilot->slowness > 0) {
            cores += pilot->cores;
            capacity += pilot->cores / pilot->slowness;
        }
    return capacity > 0 ? cores / capacity : 1;
}

static double pilots_for_work(const ScalingSettings *settings, const ScalingView *view,
                              const PoolCounts *pool, ScalingReason trigger)
{
    double cores = ceil(view->work_seconds * mean_slowness(view) / settings->horizon_seconds);
    // Jobs that go on waiting with no help on its way show that the prediction is too low.
    if (trigger == SCALING_NO_WORKER || (trigger == SCALING_WAIT_LONG && pool->pending == 0))
        cores = fmax(cores, pool->cores + 1);
    double lacking = fmin(cores, pool->demand) - pool->cores;
    return fmin(ceil(lacking / view->pilot_cores), settings->step_pilots);
}

static ScalingStep grow(const ScalingSettings *settings, const ScalingView *view,
                        const PoolCounts *pool, const ScalingMemory *memory)
{
    ScalingReason reason = find_trigger(settings, view, pool, memory);
    double count = reason == SCALING_STEADY ? 0 : pilots_for_work(settings, view, pool, reason);
    if (count < view->min_pilots - pool->staying) {
        count = view->min_pilots - pool->staying;
        reason = SCALING_BELOW_LEAST;
    }
    // A draining pilot still holds its machine.
    count = fmin(count, view->max_pilots - (double)view->pilot_count);
    return count > 0 ? (ScalingStep){.start = (int)count, .reason = reason} : (ScalingStep){0};
}

static bool leaves_before(const ScalingPilot *one, const ScalingPilot *other, ShrinkOrder order)
{
    if (one->state != other->state)
        return one->state == PILOT_PENDING;
    if (one->is_rented != other->is_rented)
        return one->is_rented;
    if (one->cores != other->cores &&
        (order == SHRINK_LARGEST_FIRST || one->busy_cores == other->busy_cores))
        return one->cores > other->cores;
    return one->busy_cores < other->busy_cores;
}

// Of equals, the last in the view.
static ScalingPilot *next_to_leave(ScalingView *view, ShrinkOrder order, double max_cores)
{
    ScalingPilot *next = NULL;
    for (size_t i = 0; i < view->pilot_count; i++) {
        ScalingPilot *pilot = &view->pilots[i];
        if (!pilot->is_chosen && pilot->state != PILOT_DRAINING &&
            useful_cores(pilot) <= max_cores && !(next && leaves_before(next, pilot, order)))
            next = pilot;
    }
    return next;
}

// Chooses up to `max` pilots, with `cores` between them at most.
static int choose(ScalingView *view, ShrinkOrder order, int max, double cores)
{
    int count = 0;
    for (ScalingPilot *pilot; count < max && (pilot = next_to_leave(view, order, cores)); count++) {
        pilot->is_chosen = true;
        cores -= useful_cores(pilot);
    }
    return count;
}

// The cores that nothing has asked for during the whole idle time; negative until that is over.
static double spare_cores(const ScalingSettings *settings, double now, const PoolCounts *pool,
                          ScalingMemory *memory)
{
    if (!memory->has_spare) {
        memory->spare_since = now;
        memory->peak_demand = 0;
    }
    memory->peak_demand = fmax(memory->peak_demand, pool->demand);
    memory->has_spare = memory->peak_demand < pool->cores;
    if (!memory->has_spare || !has_passed(settings->idle_seconds, memory->spare_since, now))
        return -1;
    double spare = pool->cores - memory->peak_demand;
    memory->spare_since = now;
    memory->peak_demand = pool->demand;
    return spare;
}

static ScalingStep shrink(const ScalingSettings *settings, ScalingView *view,
                          const PoolCounts *pool, ScalingMemory *memory)
{
    int max = pool->staying - view->min_pilots;
    double cores = spare_cores(settings, view->now, pool, memory);
    ScalingReason reason = SCALING_SPARE;
    if (pool->staying > view->max_pilots) {
        max = pool->staying - view->max_pilots;
        cores = INFINITY;
        reason = SCALING_ABOVE_MOST;
    } else if (cores < 0 && pool->demand == 0 && view->work_seconds == 0) {
        // With no work at all, a pilot that has yet to start would only start to leave again.
        max = max < pool->pending ? max : pool->pending;
        cores = INFINITY;
    }
    int count = choose(view, settings->shrink, max, cores);
    return count > 0 ? (ScalingStep){.stop = count, .reason = reason} : (ScalingStep){0};
}

ScalingStep scaling_decide(const ScalingSettings *settings, ScalingView *view,
                           ScalingMemory *memory)
{
    for (size_t i = 0; i < view->pilot_count; i++)
        view->pilots[i].is_chosen = false;
    PoolCounts pool = pool_of(view);
    measure_growth(settings, view, memory);
    ScalingStep step = grow(settings, view, &pool, memory);
    if (step.start > 0)
        memory->has_spare = false;
    else
        step = shrink(settings, view, &pool, memory);
    if (step.reason != SCALING_STEADY) {
        memory->has_stepped = true;
        memory->stepped_at = view->now;
    }
    return step;
}

const char *scaling_reason_text(ScalingReason reason)
{
    static const char *const TEXTS[] = {
        [SCALING_STEADY] = "nothing has changed",
        [SCALING_BELOW_LEAST] = "there are fewer than the minimum",
        [SCALING_NO_WORKER] = "jobs have no worker",
        [SCALING_QUEUE_LONG] = "the queue is long",
        [SCALING_QUEUE_GROWING] = "the queue is growing",
        [SCALING_WAIT_LONG] = "the wait is long",
        [SCALING_WAIT_GROWING] = "the wait is growing",
        [SCALING_ABOVE_MOST] = "there are more than the maximum",
        [SCALING_SPARE] = "cores are spare",
    };
    return TEXTS[reason];
}

double scaling_retry_seconds(int failures)
{
    return failures > 0 ? fmin(ldexp(FIRST_RETRY_SECONDS, failures - 1), MAX_RETRY_SECONDS) : 0;
}
