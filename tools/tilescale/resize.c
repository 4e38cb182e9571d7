#include "tilescale/resize.h"

#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "tilescale/backend.h"
#include "tilescale/pilot_reconcile.h"
#include "tilescale/pool_db.h"

typedef struct {
    int all, pending, queued, standing;
} Headcount;

// One round's changes to a pool.
typedef struct {
    Pool *pool;
    FreeSlot free_slot;
    bool is_open; // the first back end has answered, and can be asked for pilots
    Headcount counts[BACKEND_COUNT];
    int started;
} Resizing;

static bool has_cloud(const Pool *pool)
{
    return pool->options->backend == BACKEND_SLURM && pool->options->start.count > 0;
}

static bool is_queued(const Pilot *pilot)
{
    return pilot->state == PILOT_PENDING && pilot->facts.sighting == SEEN_QUEUED;
}

static Resizing begin(Pool *pool)
{
    int cores = pool->options->cores > 0 ? pool->options->cores : pool->view.pilot_cores;
    Resizing resizing = {pool, .free_slot = {.cores = cores > 0 ? cores : 1}};
    for (const Pilot *pilot = pool->pilots; pilot < pool->pilots + pool->pilot_count; pilot++) {
        Headcount *count = &resizing.counts[pilot->backend];
        count->all++;
        count->pending += pilot->state == PILOT_PENDING;
        count->queued += is_queued(pilot);
        count->standing += pilot->is_standing && pilot->state != PILOT_DRAINING;
    }
    return resizing;
}

// Only when pilots are wanted, so that an idle pool asks nothing of a batch system.
static void enquire(Resizing *resizing)
{
    Pool *pool = resizing->pool;
    BackendKind kind = pool->options->backend;
    const Backend *backend = backend_of(kind);
    Backoff *backoff = &pool->unreachable[kind];
    if (!backoff_is_over(backoff))
        return;
    FreeSlot free_slot = resizing->free_slot;
    TileError cause;
    if (backend->enquire && !backend->enquire(pool, &free_slot, &cause)) {
        json_decref(free_slot.excluded);
        pool_note_failure(backoff, &cause);
        return;
    }
    resizing->free_slot = free_slot;
    resizing->is_open = true;
    if (backoff_clear(backoff))
        pool_say(pool, "%s answers again", BACKEND_NAMES[kind]);
}

static int allowance(const Resizing *resizing, BackendKind kind)
{
    const Pool *pool = resizing->pool;
    const ScalerOptions *options = pool->options;
    const Headcount *count = &resizing->counts[kind];
    bool is_first = kind == options->backend;
    if (!backoff_is_over(&pool->refusing[kind]) ||
        !(is_first ? resizing->is_open : has_cloud(pool)))
        return 0;
    int trusted =
        probation_allowance(&pool->memory.probations[kind], pool->view.now, count->pending);
    return is_first ? trusted : (int)fmin(trusted, options->cloud_max - count->all);
}

static bool start_one(Resizing *resizing, BackendKind kind, const char *reason, TileError *error)
{
    Pool *pool = resizing->pool;
    const Backend *backend = backend_of(kind);
    int standing = 0;
    for (BackendKind each = 0; each < BACKEND_COUNT; each++)
        standing += resizing->counts[each].standing;
    Pilot pilot = {.backend = kind,
                   .is_standing = standing < pool->options->min,
                   .was_launched = !backend->cancel};
    if (!pool_db_add(pool, &pilot, error))
        return false;
    TileError cause;
    if (!backend->start(pool, &resizing->free_slot, &pilot, &cause)) {
        pool_note_failure(&pool->refusing[kind], &cause);
        // The next round ends whatever was started all the same.
        pilot.facts.is_dismissed = true;
        return pool_db_save(pool, &pilot, error);
    }
    backoff_clear(&pool->refusing[kind]);
    probation_note_start(&pool->memory.probations[kind], pool->view.now);
    resizing->started++;
    resizing->counts[kind].all++;
    resizing->counts[kind].pending++;
    resizing->counts[kind].standing += pilot.is_standing;
    char title[PILOT_TEXT_SIZE];
    pool_say(pool, "started %s: %s", pilot_title(&pilot, title), reason);
    return pool_db_save(pool, &pilot, error);
}

static bool start_some(Resizing *resizing, BackendKind kind, int count, const char *reason,
                       TileError *error)
{
    for (int i = 0; i < count && allowance(resizing, kind) > 0; i++)
        if (!start_one(resizing, kind, reason, error))
            return false;
    return true;
}

static bool grow(Resizing *resizing, ScalingStep step, TileError *error)
{
    const Pool *pool = resizing->pool;
    BackendKind first = pool->options->backend;
    PilotRoom room = {
        .free_pilots = resizing->free_slot.free_pilots - resizing->counts[first].queued,
        .batch_max = allowance(resizing, first),
    };
    // Money is spent when Slurm is full, but not for a short spell in which it fails.
    bool is_full = resizing->is_open && room.free_pilots < step.start;
    if (has_cloud(pool) && pool->view.mean_wait_seconds > pool->options->cloud_after_seconds)
        room.cloud_max = allowance(resizing, BACKEND_COMMAND);
    else if (has_cloud(pool) && is_full)
        room.cloud_max =
            (int)fmin(allowance(resizing, BACKEND_COMMAND), step.start - fmax(room.free_pilots, 0));
    PilotShares shares = scaling_share(step.start, room);
    const char *reason = scaling_reason_text(step.reason);
    return start_some(resizing, first, shares.batch, reason, error) &&
           start_some(resizing, BACKEND_COMMAND, shares.cloud, "Slurm has no free cores", error);
}

static bool dismiss(Pool *pool, Pilot *pilot, const char *reason, TileError *error)
{
    char title[PILOT_TEXT_SIZE];
    pool_say(pool, "dismissed %s: %s", pilot_title(pilot, title), reason);
    pilot->facts.is_dismissed = true;
    return pilot_reconcile_pilot(pool, pilot, error);
}

// Cores that look free may be closed to us by a limit, or be promised to others.
static bool move_overdue(Resizing *resizing, TileError *error)
{
    static const char REASON[] = "Slurm has kept a pilot waiting";
    Pool *pool = resizing->pool;
    for (Pilot *pilot = pool->pilots; pilot < pool->pilots + pool->pilot_count; pilot++) {
        if (!is_queued(pilot) || pilot->submitted_seconds <= pool->options->cloud_after_seconds ||
            allowance(resizing, BACKEND_COMMAND) <= 0)
            continue;
        int before = resizing->started;
        if (!start_one(resizing, BACKEND_COMMAND, REASON, error) ||
            (resizing->started > before &&
             !dismiss(pool, pilot, "the cloud takes its place", error)))
            return false;
    }
    return true;
}

static ScalingStep decide(const Resizing *resizing, ScalingPilot *pilots, ScalingMemory *memory)
{
    const Pool *pool = resizing->pool;
    ScalingView view = pool->view;
    view.min_pilots = pool->options->min;
    view.max_pilots = pool->options->max;
    view.pilot_cores = resizing->free_slot.cores;
    view.pilots = pilots;
    view.pilot_count = pool->pilot_count;
    for (size_t i = 0; i < pool->pilot_count; i++) {
        const Pilot *pilot = &pool->pilots[i];
        int cores = pilot->cores > 0 ? pilot->cores : view.pilot_cores;
        pilots[i] = (ScalingPilot){.state = pilot->state,
                                   .cores = cores,
                                   .busy_cores = pilot->jobs < cores ? pilot->jobs : cores,
                                   .slowness = pilot->slowness,
                                   .is_expiring = pilot->is_useless,
                                   .is_rented = pilot->backend == BACKEND_COMMAND};
    }
    *memory = pool->memory.scaling;
    return scaling_decide(&pool->settings, &view, memory);
}

static void tell_of_probation(const Pool *pool)
{
    double seconds =
        probation_wait(&pool->memory.probations[pool->options->backend], pool->view.now);
    if (seconds > 0 && pool->options->runs_once)
        pool_say(pool, "pilots have been failing, so the next is tried in %.0f s", ceil(seconds));
}

static bool take_step(Resizing *resizing, ScalingPilot *pilots, TileError *error)
{
    Pool *pool = resizing->pool;
    ScalingMemory memory;
    ScalingStep step = decide(resizing, pilots, &memory);
    if (step.start > 0) {
        // Only now is it known how large a pilot would be.
        enquire(resizing);
        step = decide(resizing, pilots, &memory);
    }
    if (step.start > 0 && !grow(resizing, step, error))
        return false;
    if (step.start == 0 || resizing->started > 0)
        pool->memory.scaling = memory;
    else
        tell_of_probation(pool);
    for (size_t i = 0; i < pool->pilot_count; i++)
        if (pilots[i].is_chosen &&
            !dismiss(pool, &pool->pilots[i], scaling_reason_text(step.reason), error))
            return false;
    return !has_cloud(pool) || pool->view.waiting_jobs == 0 || move_overdue(resizing, error);
}

bool resize_pool(Pool *pool, TileError *error)
{
    Resizing resizing = begin(pool);
    ScalingPilot *pilots = memory_new(pool->pilot_count, sizeof *pilots);
    bool ok = take_step(&resizing, pilots, error);
    free(pilots);
    json_decref(resizing.free_slot.excluded);
    return ok;
}
