#include "policy/priority.h"

#include <math.h>

// Free memory earns half of its weight at this much, and little more beyond a few times it.
static const double AMPLE_MEMORY = 4e9;

double priority_of_node(const Policy *policy, const WorkerView *worker)
{
    const NodeSpeeds *speeds = &worker->speeds;
    double cpu =
        (speeds->cpu > 0 ? speeds->cpu : 1) / (speeds->correction > 0 ? speeds->correction : 1);
    double memory = worker->free_memory > 0 ? worker->free_memory : 0;
    double load = policy->node_running * worker->running + policy->node_waiting * worker->waiting;
    return policy->node_cpu * cpu + policy->node_memory * memory / (memory + AMPLE_MEMORY) -
           load / (worker->cores > 0 ? worker->cores : 1);
}

double priority_of_task(const Policy *policy, double seconds_per_size, double size)
{
    return policy->task_time * log1p(seconds_per_size * size) + policy->task_data * log1p(size);
}
