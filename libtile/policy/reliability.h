// How likely a node is to be there, and to stay, judged from its past.
#ifndef POLICY_RELIABILITY_H
#define POLICY_RELIABILITY_H

// All zero for a new node, which is taken to fail once a month until its own record says more.
typedef struct {
    double up_seconds, down_seconds;
    double faults;
} Uptime;

// K = up / (up + down).
double reliability_availability(const Uptime *uptime);

// Lambda, in faults for each second up.
double reliability_fault_rate(const Uptime *uptime);

// K * exp(-lambda * seconds): the chance of lasting a job of that length.
double reliability_chance(const Uptime *uptime, double seconds);

#endif
