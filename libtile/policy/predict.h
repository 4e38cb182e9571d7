// How long a job takes on a node. "Reference seconds" are its time on a node whose speeds are
// all 1.
#ifndef POLICY_PREDICT_H
#define POLICY_PREDICT_H

#include "policy/policy.h"

// Zero stands for "not measured", and counts as 1.
typedef struct {
    double cpu, memory, disk; // relative to the reference node; greater is faster
    double correction;        // real time over the time that the speeds alone predict
} NodeSpeeds;

// The node's seconds for each reference second, its correction included.
double predict_slowness(const Policy *policy, const NodeSpeeds *speeds);

double predict_seconds(const Policy *policy, const NodeSpeeds *speeds, double reference_seconds);

// What a job that took `seconds` here adds to its lane's past run time. The correction is left out:
// it is learnt from that time, and if each fed the other, both would drift without end.
double predict_reference_seconds(const Policy *policy, const NodeSpeeds *speeds, double seconds);

// The node's correction after a job of `reference_seconds` really took `seconds`. It is unchanged
// unless both are positive.
double predict_correction(const Policy *policy, const NodeSpeeds *speeds, double reference_seconds,
                          double seconds);

#endif
