// A cluster and its work, as tilesim(1) describes them. It holds no pointers, so it can be copied.
// Times are seconds. Counts are doubles too, so that one table can describe every key.
#ifndef TILESIM_SCENARIO_H
#define TILESIM_SCENARIO_H

#include "policy/policy.h"
#include "policy/scaling.h"

#define ROUND_ROBIN "round-robin"

enum { SCENARIO_NAME_SIZE = 41, MAX_GROUPS = 64, MAX_FAULT_KINDS = 16 };
enum { SECONDS_PER_HOUR = 3600, SECONDS_PER_DAY = 86400 };

typedef struct {
    char name[SCENARIO_NAME_SIZE];
    double between, repair; // means
} FaultKind;

// [nodes NAME], or [pilots].
typedef struct {
    char name[SCENARIO_NAME_SIZE];
    double count; // of pilots, the most
    double cores, speed, measured_speed, cost;
    double stall_share, stall_factor;
    FaultKind faults[MAX_FAULT_KINDS];
    size_t fault_count;
    double min, boot, time_limit; // of pilots
} NodeGroup;

// [jobs NAME]: one order.
typedef struct {
    char name[SCENARIO_NAME_SIZE];
    double count, per_day, start;
    double median, sigma, load;
    char account[SCENARIO_NAME_SIZE], nodes[SCENARIO_NAME_SIZE];
    double priority, deadline;
    bool wants_least_cost, has_history;
} JobGroup;

// [sites]
typedef struct {
    double count; // 0 in a scenario of a cluster
    double degree, hops, dead;
    double searches, orders, scenes;
    double hop_seconds, message_seconds;
    bool is_central, is_balanced, has_backups;
} SiteGroup;

typedef struct {
    double duration, prediction_error, overhead, lease, max_losses;
    Policy policy;
    bool is_round_robin;
    ScalingSettings scaling;
    NodeGroup nodes[MAX_GROUPS], pilots;
    JobGroup jobs[MAX_GROUPS];
    size_t node_group_count, job_group_count;
    SiteGroup sites;
} Scenario;

void scenario_start(Scenario *scenario);

// Takes a line of the section [KIND NAME], which it adds if it is new. `name` may be empty.
MUST_CHECK bool scenario_set_in(Scenario *scenario, const char *kind, const char *name,
                                const char *key, const char *value, TileError *error);

// Changes what is there. `key` is a setting, a key of [scenario], or NAME.KEY.
MUST_CHECK bool scenario_set(Scenario *scenario, const char *key, const char *value,
                             TileError *error);

// Tells whether the parts fit together, and within the limits.
MUST_CHECK bool scenario_check(const Scenario *scenario, TileError *error);

const char *scenario_policy_name(const Scenario *scenario);

// The node groups, and after them the pilots: one more than `node_group_count`.
const NodeGroup *scenario_group(const Scenario *scenario, size_t index);

bool scenario_allows(const JobGroup *jobs, const NodeGroup *nodes);

// Reference seconds that all nodes and the most pilots do in a second.
double scenario_capacity(const Scenario *scenario);

#endif
