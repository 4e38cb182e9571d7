// What a worker asks of the queue.
#ifndef POLICY_CLAIM_H
#define POLICY_CLAIM_H

#include "policy/view.h"

typedef enum { CLAIM_OLDEST, CLAIM_LONGEST, CLAIM_SHORTEST } ClaimSequence;

// The first `count` ready jobs of `lane`, in `sequence`, among those no larger than `largest`.
typedef struct {
    int count; // 0: take nothing now
    OrderView *order;
    LaneView *lane;
    ClaimSequence sequence;
    double largest; // may be INFINITY
    // With a count of 0: when to ask again even if nothing is announced and no job of this worker
    // ends. INFINITY if there is no such need.
    double retry_seconds;
} Claim;

#endif
