#include "tilesim/pool.h"

#include <math.h>

#include "tilesim/claims.h"
#include "tilesim/running.h"

static bool is_present(const SimNode *node)
{
    return node->state == NODE_WORKING || node->state == NODE_DRAINING;
}

static void leave(SimState *sim_state, int node)
{
    const SimNode *self = &sim_state->nodes[node];
    if (is_present(self))
        sim_state_pay(sim_state, self->group, self->since);
    claims_set_state(sim_state, node, NODE_OFF);
}

void pool_settle(SimState *sim_state, int node)
{
    if (sim_state->nodes[node].state == NODE_DRAINING && sim_state->view.workers[node].running == 0)
        leave(sim_state, node);
}

void pool_boot(SimState *sim_state, int node)
{
    SimNode *self = &sim_state->nodes[node];
    if (self->state != NODE_BOOTING || self->boots_at != sim_state->view.now)
        return;
    self->since = sim_state->view.now;
    self->has_run = false;
    sim_state->tally.pilots++;
    if (self->group->time_limit > 0) {
        sim_state->view.workers[node].leaves_at = sim_state->view.now + self->group->time_limit;
        events_add(&sim_state->events, sim_state->view.workers[node].leaves_at, EVENT_TIME_LIMIT,
                   node);
    }
    claims_set_state(sim_state, node, NODE_WORKING);
}

// Tells whether some lane has waited for a pilot's whole life, with no other node to run it.
static bool has_starved(const SimState *sim_state)
{
    for (size_t order = 0; order < sim_state->view.order_count; order++) {
        const LaneView *lane = &sim_state->lanes[order];
        if (lane->ready > 0 && lane->unclaimed_seconds >= sim_state->scenario->pilots.time_limit &&
            (sim_state->first_pilot == 0 || !lane_suits(lane, 0)) &&
            lane_suits(lane, sim_state->first_pilot))
            return true;
    }
    return false;
}

void pool_reach_time_limit(SimState *sim_state, int node)
{
    if (!is_present(&sim_state->nodes[node]) ||
        sim_state->view.workers[node].leaves_at != sim_state->view.now)
        return;
    sim_state->has_hopeless_jobs = !sim_state->nodes[node].has_run && has_starved(sim_state);
    leave(sim_state, node);
    running_halt(sim_state, node);
    running_take_back(sim_state, node);
}

// Adds the work of the lanes that pilots can run. Gives the reference seconds of its shortest job.
static double add_work(const SimState *sim_state, ScalingView *view)
{
    double shortest = INFINITY;
    for (size_t order = 0; order < sim_state->view.order_count; order++) {
        const LaneView *lane = &sim_state->lanes[order];
        if (!lane_suits(lane, sim_state->first_pilot))
            continue;
        const SimOrder *waiting = &sim_state->orders[order];
        view->waiting_jobs += waiting->unstarted;
        view->mean_wait_seconds +=
            (double)waiting->unstarted * sim_state->view.now - waiting->ready_sum;
        view->work_seconds += (lane->ready_size + lane->running_size) * lane->seconds_per_size;
        if (lane->ready > 0)
            shortest = fmin(shortest, lane->smallest * lane->seconds_per_size);
    }
    view->mean_wait_seconds /= fmax((double)view->waiting_jobs, 1);
    return isfinite(shortest) ? shortest : 0;
}

static void add_workers(const SimState *sim_state, double shortest, ScalingView *view)
{
    for (size_t node = 0; node < sim_state->view.worker_count; node++) {
        const SimNode *self = &sim_state->nodes[node];
        const WorkerView *worker = &sim_state->view.workers[node];
        if (node < sim_state->first_pilot) {
            view->other_cores += worker->cores;
            view->other_busy_cores += worker->running;
        } else if (self->state != NODE_OFF) {
            double slowness = predict_slowness(&sim_state->scenario->policy, &worker->speeds);
            view->pilots[view->pilot_count++] = (ScalingPilot){
                .state = self->state == NODE_BOOTING   ? PILOT_PENDING
                         : self->state == NODE_WORKING ? PILOT_WORKING
                                                       : PILOT_DRAINING,
                .cores = (int)self->group->cores,
                .busy_cores = worker->running,
                .slowness = is_present(self) ? slowness : 0,
                // One that is new and has too little time would only be replaced by its like.
                .is_expiring = self->state == NODE_WORKING && self->has_run &&
                               worker->leaves_at > 0 &&
                               sim_state->view.now + shortest * slowness > worker->leaves_at,
            };
        }
    }
}

static void act(SimState *sim_state, const ScalingView *view, int starts)
{
    const ScalingPilot *pilot = view->pilots;
    for (int node = (int)sim_state->first_pilot; node < (int)sim_state->view.worker_count; node++) {
        SimNode *self = &sim_state->nodes[node];
        if (self->state == NODE_OFF) {
            if (starts-- <= 0)
                continue;
            claims_set_state(sim_state, node, NODE_BOOTING);
            self->boots_at = sim_state->view.now + self->group->boot;
            events_add(&sim_state->events, self->boots_at, EVENT_BOOT, node);
        } else if (pilot++->is_chosen) {
            claims_set_state(sim_state, node,
                             self->state == NODE_BOOTING ? NODE_OFF : NODE_DRAINING);
            pool_settle(sim_state, node);
        }
    }
}

void pool_scale(SimState *sim_state)
{
    const NodeGroup *pilots = &sim_state->scenario->pilots;
    ScalingView view = {.now = sim_state->view.now,
                        .min_pilots = (int)pilots->min,
                        .max_pilots = (int)pilots->count,
                        .pilot_cores = (int)pilots->cores,
                        .pilots = sim_state->pilot_views};
    add_workers(sim_state, add_work(sim_state, &view), &view);
    act(sim_state, &view,
        scaling_decide(&sim_state->scenario->scaling, &view, &sim_state->scaling).start);
    events_add(&sim_state->events, sim_state->view.now + POOL_TURN_SECONDS, EVENT_SCALE, 0);
}

void pool_close(SimState *sim_state)
{
    for (size_t node = sim_state->first_pilot; node < sim_state->view.worker_count; node++)
        leave(sim_state, (int)node);
}
