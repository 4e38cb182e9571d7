// When an order will be done.
#ifndef POLICY_FINISH_H
#define POLICY_FINISH_H

#include "policy/view.h"

// Estimated seconds until one of the view's orders ends, given the orders that share the workers
// with it. NAN while none of its lanes has a past run time, or if no worker can run one of them.
double finish_seconds(const Policy *policy, const View *view, const OrderView *order);

#endif
