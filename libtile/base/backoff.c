#include "base/backoff.h"

#include <math.h>

#include "base/clock.h"
#include "base/random.h"

enum { JITTER_STEPS = 1000, REMINDER_SECONDS = 600 };

bool backoff_fail(Backoff *backoff, double first_seconds, double max_seconds)
{
    double now = clock_seconds();
    if (backoff->failures == 0)
        backoff->began_at = now;
    // The wait is chosen at random in its upper half, so that a cluster does not return all at
    // once.
    double share = (1 + (double)(random_uint32() % JITTER_STEPS) / JITTER_STEPS) / 2;
    backoff->retry_at = now + share * fmin(ldexp(first_seconds, backoff->failures++), max_seconds);
    if (now < backoff->remind_at)
        return false;
    backoff->remind_at = now + REMINDER_SECONDS;
    return true;
}

bool backoff_clear(Backoff *backoff)
{
    bool has_failed = backoff->failures > 0;
    *backoff = (Backoff){0};
    return has_failed;
}

bool backoff_is_over(const Backoff *backoff)
{
    return clock_seconds() >= backoff->retry_at;
}
