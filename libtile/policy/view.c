#include "policy/view.h"

int view_free_cores(const WorkerView *worker, const LaneView *lane)
{
    int idle = worker->cores - worker->running - worker->waiting;
    if (idle > 0 && worker->memory > 0 && idle * lane->memory > worker->free_memory)
        idle = worker->free_memory > 0 ? (int)(worker->free_memory / lane->memory) : 0;
    return idle > 0 ? idle : 0;
}

double view_work_in_hand(const View *view, const WorkerView *worker)
{
    double left = worker->work_seconds - worker->running * (view->now - worker->reported_at);
    return left > 0 ? left : 0;
}

double view_work_to_start(const OrderView *order)
{
    double seconds = 0;
    for (size_t i = 0; i < order->lane_count; i++) {
        const LaneView *lane = &order->lanes[i];
        seconds += (lane->ready_size + lane->blocked_size) * lane->seconds_per_size;
    }
    return seconds;
}
