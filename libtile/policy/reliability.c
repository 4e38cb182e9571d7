#include "policy/reliability.h"

#include <math.h>

// Every record starts as if with this past: light enough that the first real fault outweighs it.
static const Uptime PRIOR = {.up_seconds = 3 * 86400, .faults = 0.1};

double reliability_availability(const Uptime *uptime)
{
    double up_seconds = uptime->up_seconds + PRIOR.up_seconds;
    return up_seconds / (up_seconds + uptime->down_seconds);
}

double reliability_fault_rate(const Uptime *uptime)
{
    return (uptime->faults + PRIOR.faults) / (uptime->up_seconds + PRIOR.up_seconds);
}

double reliability_chance(const Uptime *uptime, double seconds)
{
    return reliability_availability(uptime) * exp(-reliability_fault_rate(uptime) * seconds);
}
