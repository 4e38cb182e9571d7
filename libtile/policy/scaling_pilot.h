// What becomes of one pilot, and how far a back end is trusted with more.
#ifndef POLICY_SCALING_PILOT_H
#define POLICY_SCALING_PILOT_H

#include "policy/scaling.h"

// What the back end says of a pilot.
typedef enum {
    SEEN_NOTHING, // it cannot tell, as with a machine that a start program left running
    SEEN_QUEUED,
    SEEN_STUCK, // queued, and will never start
    SEEN_RUNNING,
    SEEN_ENDED,
} Sighting;

// What the catalogue says of its worker.
typedef enum {
    PRESENCE_ABSENT, // it has not registered
    PRESENCE_WORKING,
    PRESENCE_DRAINING,
    PRESENCE_UNFIT, // its node is bad or drained
    PRESENCE_LEFT,
    PRESENCE_LOST,
    PRESENCE_COUNT
} Presence;

// The seconds are those since each event.
typedef struct {
    Sighting sighting;
    Presence presence;
    bool is_dismissed, is_proven;
    bool has_ended_job;
    double launched_seconds, joined_seconds;
    double silent_seconds;       // since its last heartbeat
    double held_seconds;         // from its oldest claim to that heartbeat
    double longest_wait_seconds; // of the jobs that a pilot could run; 0 if none wait
} PilotFacts;

typedef struct {
    double boot_seconds; // for a launched pilot to register
    double lease_seconds, idle_seconds;
} PilotPatience;

typedef enum {
    DEED_NONE,
    DEED_DISMISS, // let it finish its jobs and leave
    DEED_CANCEL,  // take it out of the queue, unless it has just started
    DEED_END,     // stop what is left of it, and forget it
} PilotDeed;

typedef enum {
    FAULT_NONE,
    FAULT_STUCK,
    FAULT_NEVER_JOINED,
    FAULT_LATE,
    FAULT_DIED,
    FAULT_IDLE,
    FAULT_UNFIT,
} PilotFault;

typedef struct {
    PilotState state;
    PilotDeed deed;
    PilotFault fault;   // the caller dismisses the pilot, so that it is at fault only once
    bool proves_itself; // it has just shown that the back end's pilots are of use
} PilotFate;

PilotFate scaling_fate(const PilotFacts *facts, const PilotPatience *patience);

// Returns a text such as "ended before its worker registered".
const char *scaling_fault_text(PilotFault fault);

// A back end whose pilots fail gets one at a time, ever more seldom. Starts as {0}, and a pilot
// that proves itself makes it so again.
typedef struct {
    int faults;
    double counted_at; // when they last rose
    double since;      // the last fault or trial
} Probation;

// Faults that come together count as one.
void probation_note_fault(Probation *probation, double now);
void probation_note_start(Probation *probation, double now);

// Until the next trial; 0 if it is due.
double probation_wait(const Probation *probation, double now);

// How many pilots the back end may be asked for, when it has `pending` ones.
int probation_allowance(const Probation *probation, double now, int pending);

// What the batch system and the cloud could each take now.
typedef struct {
    int free_pilots; // that would start at once in the batch system
    int batch_max, cloud_max;
} PilotRoom;

typedef struct {
    int batch, cloud;
} PilotShares;

// The cloud gets only what the batch system has no free cores for. The rest queues there.
PilotShares scaling_share(int pilots, PilotRoom room);

#endif
