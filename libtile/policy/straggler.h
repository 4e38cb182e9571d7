// Second copies of jobs that run far too long.
#ifndef POLICY_STRAGGLER_H
#define POLICY_STRAGGLER_H

#include "policy/view.h"

// A running job that has no second copy yet.
typedef struct {
    double reference_seconds; // its size times its lane's past run time; 0 if unknown
    double elapsed_seconds;
    NodeSpeeds speeds; // of the node that runs it
    double cost;       // of a core-hour there
    bool wants_least_cost;
} RunningJob;

// How long until the job deserves a second copy on `worker`: 0 if it does now, INFINITY if it never
// will. For a worker on another node that is able to run it and has nothing else to claim.
double straggler_wait_seconds(const Policy *policy, const RunningJob *job, const WorkerView *worker,
                              double now);

#endif
