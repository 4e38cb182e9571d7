// A worker's side of the queue. Every call is one statement, so a worker that freezes or is cut
// off holds no lock. After a failed call, reconnect if need be and call again: nothing is lost.
#ifndef QUEUE_QUEUE_H
#define QUEUE_QUEUE_H

#include "db/sql.h"

typedef struct Queue Queue;

// The database is the caller's, who may reconnect it.
Queue *queue_open(Database *database);
void queue_close(Queue *queue); // accepts NULL

// What a worker advertises.
typedef struct {
    const char *key; // of a new work area for each registration, which must exist already
    const char *node, *host;
    const char *pilot; // may be NULL
    const StringList *tags;
    const json_t *algorithms; // an array of NAME@VERSION and NAME@VERSION#CODE
    int cores;
    double megahertz, memory_bytes, cost;
    double seconds_left; // 0 if there is no time limit
    long only_order;     // 0 for all orders
} Advertisement;

// Forgets the results that an earlier registration had not reported. Safe to repeat.
MUST_CHECK bool queue_register(Queue *queue, const Advertisement *worker, TileError *error);

// Hands back every attempt, with no retry used. End them and report first.
MUST_CHECK bool queue_leave(Queue *queue, TileError *error);

// Subscribes. Call it after each connection is made.
MUST_CHECK bool queue_listen(Queue *queue, TileError *error);

typedef enum { NEWS_WORK = 1, NEWS_HEARTBEAT = 2 } News;

// Never blocks: whether to claim, or to send a heartbeat early. Other calls may read news from
// the socket too, so call this before each sleep, and whenever the socket is readable.
unsigned queue_take_news(Queue *queue);

// Loads are shares of the machine's CPUs, and rates are in bytes a second.
typedef struct {
    double free_memory_bytes, load, other_load;
    double disk_read_rate, disk_write_rate, network_in_rate, network_out_rate;
    bool is_draining, is_backing_off;
    const json_t *algorithms; // NULL unless they have changed
} WorkerVitals;

// The orders from a heartbeat are valid until the next one.
typedef struct {
    bool is_live;            // if not, its jobs have moved on: end its attempts, and register anew
    bool is_dismissed;       // drain and leave
    bool is_bad, is_drained; // the node gets no jobs: hand back what has not started
    bool wants_test;         // see worker/test_job.h
    bool has_notices;
    double period_seconds, lease_seconds;
    double min_cpu_speed;   // that passes the test
    const json_t *attempts; // the ids that it still holds; end any other, and do not report it
    const json_t *paused;   // the ids of paused orders, whose unstarted jobs it hands back
    const json_t *settings; // the catalogue's, as texts by key
} HeartbeatReply;

// Renews the lease, and takes a turn at housekeeping the queue. Attempts in `reply` that the worker
// does not know, since the answer to a claim was lost, must be handed back.
MUST_CHECK bool queue_heartbeat(Queue *queue, const WorkerVitals *vitals, HeartbeatReply *reply,
                                TileError *error);

typedef enum { LANE_CELL, LANE_SCENE, LANE_CUT, LANE_EXPAND, LANE_KIND_COUNT } LaneKind;

// A job that this worker holds. Its texts come from the catalogue, and so from any submitter.
typedef struct {
    long attempt, order, lane;
    LaneKind kind;
    const char *collection, *algorithm, *subject;
    long version;
    int depth;
    const json_t *settings;
    const json_t *required; // its algorithms and their code
    const json_t *fences;   // TOKEN/ATTEMPT of each attempt to shut out first
    double size;
    double predicted_seconds; // on this node; 0 if unknown
    double memory_bytes;      // the more of the lane's measured peak and what it declared
    bool is_copy;             // it must win before it publishes
    json_t *row;              // owns the above
} HeldJob;

void held_job_free(HeldJob *job);

typedef struct {
    int free_cores;         // may be 0 when it claims ahead
    int running, waiting;   // jobs
    double seconds_in_hand; // predicted, of all those together
    double free_memory_bytes;
} Capacity;

typedef struct {
    HeldJob *jobs; // the caller frees each, and then the array
    size_t count;
    double again_seconds; // if there are none: when to ask again, even with no news
    bool is_exhausted;    // no job is left that could come to this worker
} ClaimedJobs;

// Claims a batch from one lane, as the policy decides. Ask again while there are free cores.
MUST_CHECK bool queue_claim(Queue *queue, const Capacity *capacity, ClaimedJobs *claimed,
                            TileError *error);

// For a second copy that has its outputs. If it has won, *fences (which the caller releases) is
// to be shut out before it publishes; if not, that is NULL.
MUST_CHECK bool queue_win(Queue *queue, long attempt, json_t **fences, TileError *error);

typedef enum {
    OUTCOME_MADE,
    OUTCOME_FRESH, // done with no run: it was made already, or there is nothing to make
    OUTCOME_FAILED,
    OUTCOME_NEEDS,    // it waits for the jobs in its graph
    OUTCOME_LATER,    // its scene is still being cut
    OUTCOME_FULL,     // the disk is
    OUTCOME_RETURNED, // handed back
    OUTCOME_COUNT
} JobOutcome;

typedef struct {
    long attempt;
    JobOutcome outcome;
    double predicted_seconds; // as it was claimed with
    double seconds, peak_bytes;
    const char *log;       // what went wrong, or what it printed; may be NULL, and any bytes
    const json_t *entries; // of its tiles, for the index; may be NULL
    // NULL, or {lanes, jobs, needs} for add_jobs. For OUTCOME_NEEDS it includes the job itself.
    const json_t *graph;
} AttemptResult;

// Keeps a copy for queue_report.
void queue_add_result(Queue *queue, const AttemptResult *result);
size_t queue_unreported(const Queue *queue);

// Completes the jobs and indexes their tiles. Results of attempts that have moved on are dropped.
MUST_CHECK bool queue_report(Queue *queue, TileError *error);

// Which of these tokens belong to workers that have left or were lost, so that their folders can
// go. Unknown tokens are not among them. The caller releases the array.
json_t *queue_ended_workers(Queue *queue, const json_t *tokens, TileError *error);

// Frees the jobs of workers that are known to have died, without waiting for their leases.
MUST_CHECK bool queue_abandon(Queue *queue, const json_t *tokens, TileError *error);

// Frees the jobs of silent workers, trims and settles. Does nothing for a role that may not.
MUST_CHECK bool queue_housekeep(Database *database, TileError *error);

#endif
