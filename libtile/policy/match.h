// Which of one lane's jobs suit one worker.
#ifndef POLICY_MATCH_H
#define POLICY_MATCH_H

#include "policy/claim.h"

// For a lane with ready jobs and a worker that is able and has a free core for it. `contenders` is
// the number of orders with ready jobs, this one included. The claim's order and lane are not set.
Claim match_lane(const Policy *policy, const View *view, const OrderView *order,
                 const LaneView *lane, size_t worker, int contenders);

#endif
