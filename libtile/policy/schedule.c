#include "policy/schedule.h"

#include <math.h>

#include "policy/finish.h"
#include "policy/match.h"
#include "policy/priority.h"

// Past use counts for less than present use, so that an earlier user is slowed, but not stopped.
static const double PAST_USE_WEIGHT = 0.5;
// A deadline is at risk once the order's estimate fills this share of the time left.
static const double AT_RISK_SHARE = 0.5;
// An account at its cap falls below it when other workers end jobs, which is not announced.
static const double CAP_RETRY_SECONDS = 1;

typedef struct {
    const Policy *policy;
    const View *view;
    size_t worker;
    int contenders;
    double retry_seconds; // the soonest that any lane asked for
} Decision;

// Orders are served by these, in turn; less goes first.
enum { BY_ACCOUNT_USE, BY_ACCOUNT, BY_PRIORITY, BY_DEADLINE, BY_USE, BY_AGE, RANK_KEYS };

typedef struct {
    double keys[RANK_KEYS];
} LaneRank;

static double cores_used(const Policy *policy, const Usage *usage)
{
    return usage->running + PAST_USE_WEIGHT * usage->core_seconds * M_LN2 / policy->half_life;
}

static bool is_at_risk(const Decision *decision, const OrderView *order)
{
    if (order->deadline == 0)
        return false;
    // An order of unknown length is at risk until its first jobs tell.
    double seconds = finish_seconds(decision->policy, decision->view, order);
    return isnan(seconds) || seconds >= (order->deadline - decision->view->now) * AT_RISK_SHARE;
}

static LaneRank rank_of(const Decision *decision, const OrderView *order)
{
    return (LaneRank){{
        [BY_ACCOUNT_USE] = cores_used(decision->policy, &order->account_usage),
        [BY_ACCOUNT] = (double)order->account,
        [BY_PRIORITY] = -(double)order->priority,
        [BY_DEADLINE] = is_at_risk(decision, order) ? order->deadline : INFINITY,
        [BY_USE] = cores_used(decision->policy, &order->usage),
        [BY_AGE] = (double)order->id,
    }};
}

static bool outranks(const LaneRank *one, const LaneRank *other)
{
    for (int i = 0; i < RANK_KEYS; i++)
        if (one->keys[i] != other->keys[i])
            return one->keys[i] < other->keys[i];
    return false;
}

// Later stages go first, so that results come early, from inputs that are still cached.
static bool lane_outranks(const Policy *policy, const LaneView *one, const LaneView *other)
{
    if (one->depth != other->depth)
        return one->depth < other->depth;
    return policy_ranks_tasks(policy) &&
           priority_of_task(policy, one->seconds_per_size, one->largest) >
               priority_of_task(policy, other->seconds_per_size, other->largest);
}

// Small jobs would refill a worker's memory for ever, so it stops taking them for a large one that
// has waited long.
static bool saves_memory_for(const Decision *decision, const LaneView *lane)
{
    const WorkerView *worker = &decision->view->workers[decision->worker];
    return worker->running > 0 && lane->memory <= worker->memory &&
           lane->unclaimed_seconds >= decision->policy->cost_patience;
}

// A claim with a lane but no count keeps the worker for that lane.
static Claim claim_in_lane(Decision *decision, OrderView *order, LaneView *lane)
{
    Claim claim = {.retry_seconds = INFINITY};
    if (view_free_cores(&decision->view->workers[decision->worker], lane) > 0) {
        claim = match_lane(decision->policy, decision->view, order, lane, decision->worker,
                           decision->contenders);
        if (claim.count == 0) {
            decision->retry_seconds = fmin(decision->retry_seconds, claim.retry_seconds);
            return claim;
        }
    } else if (!saves_memory_for(decision, lane)) {
        return claim;
    }
    claim.order = order;
    claim.lane = lane;
    return claim;
}

// How many more jobs the order's account may hold.
static double room_under_cap(const View *view, const OrderView *order)
{
    if (order->account_cap >= 1)
        return INFINITY;
    double cores = 0;
    for (size_t i = 0; i < view->worker_count; i++)
        cores += view->workers[i].cores;
    double allowed = order->account_cap > 0 ? fmax(floor(order->account_cap * cores), 1) : 0;
    return allowed - order->account_usage.running;
}

static Claim claim_in_order(Decision *decision, OrderView *order)
{
    Claim best = {0};
    double room = room_under_cap(decision->view, order);
    if (room < 1) {
        decision->retry_seconds = fmin(decision->retry_seconds, CAP_RETRY_SECONDS);
        return best;
    }
    for (size_t i = 0; i < order->lane_count; i++) {
        LaneView *lane = &order->lanes[i];
        if (lane->ready == 0 || !lane_suits(lane, decision->worker) ||
            (best.lane && !lane_outranks(decision->policy, lane, best.lane)))
            continue;
        Claim claim = claim_in_lane(decision, order, lane);
        if (claim.lane)
            best = claim;
    }
    best.count = (int)fmin(best.count, room);
    return best;
}

static bool has_work_for(const OrderView *order, size_t worker)
{
    for (size_t i = 0; i < order->lane_count; i++)
        if (order->lanes[i].ready > 0 && lane_suits(&order->lanes[i], worker))
            return true;
    return false;
}

Claim schedule_decide(const Policy *policy, const View *view, size_t worker)
{
    const WorkerView *self = &view->workers[worker];
    if (self->running + self->waiting >= self->cores)
        return (Claim){.retry_seconds = INFINITY};
    Decision decision = {policy, view, worker, .retry_seconds = INFINITY};
    for (size_t i = 0; i < view->order_count; i++)
        decision.contenders += has_work_for(&view->orders[i], worker);

    Claim best = {0};
    LaneRank best_rank = {0};
    for (size_t i = 0; i < view->order_count; i++) {
        OrderView *order = &view->orders[i];
        if (!has_work_for(order, worker))
            continue;
        LaneRank rank = rank_of(&decision, order);
        if (best.lane && !outranks(&rank, &best_rank))
            continue;
        Claim claim = claim_in_order(&decision, order);
        if (claim.lane) {
            best = claim;
            best_rank = rank;
        }
    }
    best.retry_seconds = decision.retry_seconds;
    return best;
}

static void note_in_worker(const Policy *policy, View *view, WorkerView *worker,
                           const LaneView *lane, int jobs, double size)
{
    int started = (int)fmin(jobs, view_free_cores(worker, lane));
    worker->work_seconds = view_work_in_hand(view, worker) +
                           predict_seconds(policy, &worker->speeds, size * lane->seconds_per_size);
    worker->reported_at = view->now;
    worker->running += started;
    worker->waiting += jobs - started;
    worker->free_memory -= started * lane->memory;
}

void schedule_note_claim(const Policy *policy, View *view, size_t worker, const Claim *claim,
                         int jobs, double size)
{
    LaneView *lane = claim->lane;
    note_in_worker(policy, view, &view->workers[worker], lane, jobs, size);
    lane->ready = jobs > 0 && jobs < lane->ready ? lane->ready - jobs : 0;
    lane->ready_size = lane->ready > 0 ? fmax(lane->ready_size - size, 0) : 0;
    lane->running_size += size;
    lane->unclaimed_seconds = 0;
    claim->order->usage.running += jobs;
    for (size_t i = 0; i < view->order_count; i++)
        if (view->orders[i].account == claim->order->account)
            view->orders[i].account_usage.running += jobs;
}

double schedule_decayed_use(const Policy *policy, double core_seconds, double seconds)
{
    return core_seconds * exp2(-seconds / policy->half_life);
}
