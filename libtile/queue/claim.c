// Shows the policy the cluster, and claims what it chooses.
#include <math.h>

#include "base/array.h"
#include "base/clock.h"
#include "base/text.h"
#include "policy/schedule.h"
#include "policy/straggler.h"
#include "queue/queue_internal.h"
#include "queue/scheduler_view.h"

// Every worker reads a row for every other, so in a large cluster each reads less often.
static const double MIN_VIEW_SECONDS = 1, VIEW_SECONDS_A_WORKER = 0.05;
static const double NEWS_SECONDS_A_WORKER = 0.002;
// It also reads a row for every open order. So that those add nothing to the cost of a job, it
// works through a view for longer when there are many.
static const double VIEW_SECONDS_AN_ORDER = 0.002;
// Jobs that are ready may still wait out a pause, or be left to other nodes. Nothing announces when
// that ends.
static const double WITHHELD_SECONDS = 0.25;
static const double BRIEF_SECONDS = 0.1;
static const double MIN_STRAGGLER_SECONDS = 1, MAX_STRAGGLER_SECONDS = 10;

static const char *const LANE_KIND_NAMES[LANE_KIND_COUNT] = {"cell", "scene", "cut", "expand"};

static const char *const SEQUENCE_NAMES[] = {
    [CLAIM_OLDEST] = "oldest", [CLAIM_LONGEST] = "longest", [CLAIM_SHORTEST] = "shortest"};

void held_job_free(HeldJob *job)
{
    json_decref(job->row);
    *job = (HeldJob){0};
}

static bool read_job(json_t *lane, json_t *attempt, HeldJob *job)
{
    json_int_t id = 0, order = 0, lane_id = 0, version = 0;
    const char *kind = NULL;
    int is_copy = 0;
    if (json_unpack(lane, "{sI sI ss ss ss sI si so so}", "id", &lane_id, "order_id", &order,
                    "kind", &kind, "collection", &job->collection, "algorithm", &job->algorithm,
                    "version", &version, "depth", &job->depth, "settings", &job->settings,
                    "requires", &job->required) != 0 ||
        json_unpack(attempt, "{sI ss sF sF sb so}", "attempt", &id, "subject", &job->subject,
                    "size", &job->size, "predicted_seconds", &job->predicted_seconds, "is_copy",
                    &is_copy, "fences", &job->fences) != 0)
        return false;
    job->attempt = id;
    job->order = order;
    job->lane = lane_id;
    job->version = version;
    job->is_copy = is_copy;
    job->kind = (LaneKind)text_choice(kind, LANE_KIND_NAMES, LANE_KIND_COUNT);
    job->row = json_pack("[OO]", lane, attempt);
    return job->row != NULL;
}

// Takes over the answer of claim_jobs or copy_attempt. Attempts that cannot be read are not
// offered, and so are handed back after the next heartbeat.
static bool read_claimed(json_t *answer, double memory_bytes, ClaimedJobs *claimed)
{
    if (!answer)
        return false;
    const json_t *attempts = json_object_get(answer, "jobs");
    size_t count = json_array_size(attempts);
    for (size_t i = 0; i < count; i++) {
        HeldJob job = {.memory_bytes = memory_bytes};
        if (read_job(json_object_get(answer, "lane"), json_array_get(attempts, i), &job))
            *ARRAY_APPEND(claimed->jobs, claimed->count) = job;
    }
    json_decref(answer);
    return true;
}

// This node's seconds for a unit of size.
static void format_rate(Queue *queue, double reference_rate, char out[NUMBER_TEXT_SIZE])
{
    queue->claimed_slowness = predict_slowness(&queue->policy, &queue->speeds);
    text_of_double(reference_rate * queue->claimed_slowness, out);
}

// At the head of a lane, each claim must step over the jobs that all the others are claiming. So
// a crowd takes brief jobs from anywhere, until the lane's end is near and the sequence counts.
static const char *sequence_of(const View *view, const Claim *claim)
{
    enum { CROWD = 8, LAST_ROUNDS = 2 };
    const LaneView *lane = claim->lane;
    double longest = lane->largest * lane->seconds_per_size;
    return view->worker_count > CROWD && longest > 0 && longest < BRIEF_SECONDS &&
                   (size_t)lane->ready > LAST_ROUNDS * view->worker_count * (size_t)claim->count
               ? "random"
               : SEQUENCE_NAMES[claim->sequence];
}

static bool take(Queue *queue, const Claim *claim, ClaimedJobs *claimed, TileError *error)
{
    char lane[NUMBER_TEXT_SIZE], largest[NUMBER_TEXT_SIZE], count[NUMBER_TEXT_SIZE],
        rate[NUMBER_TEXT_SIZE];
    text_format(lane, sizeof lane, "%ld", (long)claim->lane->id);
    text_format(largest, sizeof largest, "%.17g", claim->largest);
    text_format(count, sizeof count, "%d", claim->count);
    format_rate(queue, claim->lane->seconds_per_size, rate);
    json_t *answer =
        sql_json(queue->database, "SELECT claim_jobs($1, $2, $3, $4, $5, $6)",
                 SQL_VALUES(queue->key, lane, sequence_of(&queue->snapshot.view, claim), largest,
                            count, rate),
                 error);
    if (!read_claimed(answer, claim->lane->memory, claimed))
        return false;
    double size = 0;
    for (size_t i = 0; i < claimed->count; i++)
        size += claimed->jobs[i].size;
    schedule_note_claim(&queue->policy, &queue->snapshot.view, queue->snapshot.self, claim,
                        (int)claimed->count, size);
    return true;
}

// Such a worker claims its next jobs while the last ones run.
static bool is_about_to_idle(const Capacity *capacity)
{
    return capacity->free_cores == 0 && capacity->waiting == 0 && capacity->seconds_in_hand > 0 &&
           capacity->seconds_in_hand < BRIEF_SECONDS * capacity->running;
}

static WorkerView *describe_self(Queue *queue, const Capacity *capacity)
{
    SchedulerView *snapshot = &queue->snapshot;
    snapshot->view.now = snapshot->loaded_epoch + clock_seconds() - snapshot->loaded;
    WorkerView *self = &snapshot->view.workers[snapshot->self];
    // A job may take several cores.
    self->running = (int)fmax(capacity->running, self->cores - capacity->free_cores);
    if (is_about_to_idle(capacity))
        self->running = (int)fmax(self->cores - 1, 0);
    self->waiting = capacity->waiting;
    self->work_seconds = capacity->seconds_in_hand;
    self->reported_at = snapshot->view.now;
    self->free_memory = capacity->free_memory_bytes;
    self->speeds = queue->speeds;
    return self;
}

// Goes on to the next choice while lanes turn out to have nothing for this worker.
static bool claim_from_view(Queue *queue, const Capacity *capacity, ClaimedJobs *claimed,
                            TileError *error)
{
    SchedulerView *snapshot = &queue->snapshot;
    *claimed = (ClaimedJobs){.again_seconds = INFINITY};
    if (snapshot->has_self)
        describe_self(queue, capacity);
    while (snapshot->has_self && claimed->count == 0) {
        Claim claim = schedule_decide(&queue->policy, &snapshot->view, snapshot->self);
        claimed->again_seconds =
            fmin(claimed->again_seconds, claim.count > 0 ? WITHHELD_SECONDS : claim.retry_seconds);
        if (claim.count == 0)
            break;
        if (!take(queue, &claim, claimed, error))
            return false;
    }
    return true;
}

static RunningJob running_job_at(const PGresult *rows, int row)
{
    return (RunningJob){
        .reference_seconds = column_number(rows, row, "reference_seconds"),
        .elapsed_seconds = column_number(rows, row, "elapsed_seconds"),
        .speeds = column_speeds(rows, row),
        .cost = column_number(rows, row, "cost"),
        .wants_least_cost = sql_is_true(rows, row, PQfnumber(rows, "least_cost")),
    };
}

static bool copy_job(Queue *queue, const PGresult *rows, int row, ClaimedJobs *claimed,
                     TileError *error)
{
    char rate[NUMBER_TEXT_SIZE];
    format_rate(queue, column_number(rows, row, "rate"), rate);
    json_t *answer = sql_json(queue->database, "SELECT copy_attempt($1, $2, $3)",
                              SQL_VALUES(queue->key, sql_text(rows, row, 0), rate), error);
    return read_claimed(answer, column_number(rows, row, "memory"), claimed);
}

static bool copy_straggler(Queue *queue, const WorkerView *self, ClaimedJobs *claimed,
                           TileError *error)
{
    PGresult *rows = sql_query(queue->database, "SELECT * FROM view_stragglers($1)",
                               SQL_VALUES(queue->key), error);
    bool ok = rows != NULL;
    double soonest = MAX_STRAGGLER_SECONDS;
    for (int row = 0; ok && claimed->count == 0 && row < PQntuples(rows); row++) {
        if (column_number(rows, row, "memory") > self->free_memory)
            continue;
        RunningJob job = running_job_at(rows, row);
        double wait = straggler_wait_seconds(&queue->policy, &job, self, self->reported_at);
        soonest = fmin(soonest, wait);
        if (wait == 0)
            ok = copy_job(queue, rows, row, claimed, error);
    }
    PQclear(rows);
    queue->stragglers_due = clock_seconds() + fmax(soonest, MIN_STRAGGLER_SECONDS);
    return ok;
}

// For a worker that has been given nothing.
static bool mind_stragglers(Queue *queue, const Capacity *capacity, ClaimedJobs *claimed,
                            TileError *error)
{
    if (!queue->snapshot.has_prospects || !queue->policy.minds_reliability)
        return true;
    const WorkerView *self = describe_self(queue, capacity);
    if (capacity->free_cores == 0 || self->running + self->waiting >= self->cores)
        return true;
    bool ok =
        clock_seconds() < queue->stragglers_due || copy_straggler(queue, self, claimed, error);
    claimed->again_seconds = fmin(claimed->again_seconds, queue->stragglers_due - clock_seconds());
    return ok;
}

static bool is_view_usable(const Queue *queue)
{
    double workers = (double)queue->snapshot.view.worker_count;
    double max = queue->is_stale ? workers * NEWS_SECONDS_A_WORKER
                                 : fmax(MIN_VIEW_SECONDS, workers * VIEW_SECONDS_A_WORKER);
    max = fmax(max, (double)queue->snapshot.view.order_count * VIEW_SECONDS_AN_ORDER);
    return clock_seconds() - queue->snapshot.loaded < max;
}

bool queue_claim(Queue *queue, const Capacity *capacity, ClaimedJobs *claimed, TileError *error)
{
    *claimed = (ClaimedJobs){0};
    if (is_view_usable(queue) && !claim_from_view(queue, capacity, claimed, error))
        return false;
    if (claimed->count > 0)
        return true;
    queue->is_stale = false;
    if (!scheduler_view_load(&queue->snapshot, queue->database, queue->key, error) ||
        !claim_from_view(queue, capacity, claimed, error))
        return false;
    // A worker that is missing from the view is late with its heartbeat, and has seen nothing.
    claimed->is_exhausted = queue->snapshot.view.order_count == 0 ||
                            (queue->snapshot.has_self && !queue->snapshot.has_prospects);
    return claimed->count > 0 || mind_stragglers(queue, capacity, claimed, error);
}

bool queue_win(Queue *queue, long attempt, json_t **fences, TileError *error)
{
    char id[NUMBER_TEXT_SIZE];
    text_format(id, sizeof id, "%ld", attempt);
    json_t *answer =
        sql_json(queue->database, "SELECT win_job($1, $2)", SQL_VALUES(queue->key, id), error);
    *fences = json_is_null(answer) ? NULL : answer;
    return answer != NULL;
}
