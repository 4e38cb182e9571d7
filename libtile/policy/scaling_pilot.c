#include "policy/scaling_pilot.h"

#include <limits.h>
#include <math.h>

// A pilot that has held a job so long, or has had none to take, does not die of its setup.
static const double PROOF_SECONDS = 30;
// A worker takes this long from leaving the queue to the end of its process.
static const double EXIT_SECONDS = 10;
// A lost worker may come back, so it gets one more lease.
static const double LEASES_OF_SILENCE = 2;
// The faults of one step's pilots are seen over a few rounds.
static const double SAME_FAULT_SECONDS = 4;
static const double FORGOTTEN_SECONDS = 3600;

static bool shows_worth(const PilotFacts *facts)
{
    bool stands_by = facts->presence == PRESENCE_WORKING && facts->longest_wait_seconds == 0;
    return facts->has_ended_job || facts->held_seconds >= PROOF_SECONDS ||
           (stands_by && facts->joined_seconds >= PROOF_SECONDS);
}

static PilotFate fate_before_joining(const PilotFacts *facts, const PilotPatience *patience)
{
    if (facts->sighting == SEEN_ENDED)
        return (PilotFate){.deed = DEED_END, .fault = FAULT_NEVER_JOINED};
    if (facts->sighting == SEEN_STUCK)
        return (PilotFate){.deed = DEED_CANCEL, .fault = FAULT_STUCK};
    if (facts->sighting == SEEN_QUEUED)
        return (PilotFate){.deed = facts->is_dismissed ? DEED_CANCEL : DEED_NONE};
    if (facts->launched_seconds > patience->boot_seconds)
        return (PilotFate){.deed = DEED_END, .fault = FAULT_LATE};
    // One that is known to run will register, learn that it is dismissed, and leave.
    bool is_abandoned = facts->is_dismissed && facts->sighting == SEEN_NOTHING;
    return (PilotFate){.deed = is_abandoned ? DEED_END : DEED_NONE};
}

static PilotFate fate_after_joining(const PilotFacts *facts, const PilotPatience *patience)
{
    if (facts->presence == PRESENCE_LEFT) {
        if (facts->sighting == SEEN_RUNNING && facts->silent_seconds < EXIT_SECONDS)
            return (PilotFate){0};
        bool left_jobs =
            facts->longest_wait_seconds > facts->silent_seconds + patience->idle_seconds;
        return (PilotFate){.deed = DEED_END, .fault = left_jobs ? FAULT_IDLE : FAULT_NONE};
    }
    if (facts->sighting == SEEN_ENDED ||
        (facts->presence == PRESENCE_LOST &&
         facts->silent_seconds > LEASES_OF_SILENCE * patience->lease_seconds))
        return (PilotFate){.deed = DEED_END, .fault = FAULT_DIED};
    // A bad node is given the time to pass its test.
    if (facts->presence == PRESENCE_UNFIT && !facts->is_dismissed &&
        facts->joined_seconds > patience->idle_seconds)
        return (PilotFate){.deed = DEED_DISMISS, .fault = FAULT_UNFIT};
    return (PilotFate){0};
}

PilotFate scaling_fate(const PilotFacts *facts, const PilotPatience *patience)
{
    bool has_joined = facts->presence != PRESENCE_ABSENT;
    PilotFate fate = (has_joined ? fate_after_joining : fate_before_joining)(facts, patience);
    fate.proves_itself = has_joined && !facts->is_proven && shows_worth(facts);
    if (facts->is_dismissed || facts->is_proven || fate.proves_itself)
        fate.fault = FAULT_NONE;
    if (facts->is_dismissed || fate.deed != DEED_NONE || facts->presence > PRESENCE_WORKING)
        fate.state = PILOT_DRAINING;
    else
        fate.state = has_joined ? PILOT_WORKING : PILOT_PENDING;
    return fate;
}

const char *scaling_fault_text(PilotFault fault)
{
    static const char *const TEXTS[] = {
        [FAULT_NONE] = "ended",
        [FAULT_STUCK] = "can never start",
        [FAULT_NEVER_JOINED] = "ended before its worker registered",
        [FAULT_LATE] = "had no worker within --boot-time",
        [FAULT_DIED] = "died before it had finished a job",
        [FAULT_IDLE] = "left without taking any of the waiting jobs",
        [FAULT_UNFIT] = "came to a node that is bad or drained",
    };
    return TEXTS[fault];
}

// A clock that was put back must not prolong it.
static bool is_over(const Probation *probation, double now)
{
    return probation->faults == 0 || fabs(now - probation->since) > FORGOTTEN_SECONDS;
}

void probation_note_fault(Probation *probation, double now)
{
    if (is_over(probation, now))
        *probation = (Probation){0};
    if (probation->faults == 0 || fabs(now - probation->counted_at) >= SAME_FAULT_SECONDS) {
        probation->faults++;
        probation->counted_at = now;
    }
    probation->since = now;
}

void probation_note_start(Probation *probation, double now)
{
    if (is_over(probation, now))
        *probation = (Probation){0};
    else
        probation->since = now;
}

double probation_wait(const Probation *probation, double now)
{
    if (is_over(probation, now) || now < probation->since)
        return 0;
    return fmax(probation->since + scaling_retry_seconds(probation->faults) - now, 0);
}

int probation_allowance(const Probation *probation, double now, int pending)
{
    if (is_over(probation, now))
        return INT_MAX;
    return pending == 0 && probation_wait(probation, now) == 0;
}

static int within(int count, int max)
{
    return (int)fmax(fmin(count, max), 0);
}

PilotShares scaling_share(int pilots, PilotRoom room)
{
    int at_once = within(within(pilots, room.free_pilots), room.batch_max);
    int cloud = within(pilots - at_once, room.cloud_max);
    return (PilotShares){within(pilots - cloud, room.batch_max), cloud};
}
