#include "policy/policy.h"

#include <math.h>
#include <strings.h>

#include "base/text.h"
#include "policy/health.h"

const char *const MATCHING_NAMES[MATCH_COUNT] = {"fifo", "node", "task", "combined"};

typedef struct {
    double min, max;
    bool is_whole;
    const char *expected;
} SettingRange;

static const SettingRange WEIGHT = {0, 1e3, false, "a number from 0 to 1000"};
static const SettingRange SHARE = {0, 1, false, "a number from 0 to 1"};
static const SettingRange FACTOR = {1, 1e3, false, "a number from 1 to 1000"};
static const SettingRange SECONDS = {0, 1e6, false, "seconds, from 0 to 1000000"};
static const SettingRange WHOLE_SECONDS = {1, 1e6, true, "whole seconds, from 1 to 1000000"};
static const SettingRange RESULTS = {1, HEALTH_MAX_RESULTS, true, "a whole number from 1 to 100"};

typedef struct {
    const char *key;
    size_t offset;
    const SettingRange *range;
    double initial;
} Number;

#define FIELD(name) #name, offsetof(Policy, name)

static const Number NUMBERS[] = {
    {FIELD(node_cpu), &WEIGHT, 1},         {FIELD(node_memory), &WEIGHT, 0.25},
    {FIELD(node_running), &WEIGHT, 0.25},  {FIELD(node_waiting), &WEIGHT, 0.5},
    {FIELD(task_time), &WEIGHT, 1},        {FIELD(task_data), &WEIGHT, 0.25},
    {FIELD(time_cpu), &WEIGHT, 0.8},       {FIELD(time_memory), &WEIGHT, 0.1},
    {FIELD(time_disk), &WEIGHT, 0.1},      {FIELD(learning), &SHARE, 0.2},
    {FIELD(risk), &SHARE, 0.05},           {FIELD(straggler), &FACTOR, 3},
    {FIELD(batch), &SECONDS, 0.5},         {FIELD(patience), &SECONDS, 2},
    {FIELD(cost_patience), &SECONDS, 60},  {FIELD(half_life), &WHOLE_SECONDS, 600},
    {FIELD(health_results), &RESULTS, 10}, {FIELD(health_errors), &SHARE, 0.5},
    {FIELD(health_speed), &SHARE, 0.4},
};

static double *field_of(Policy *policy, const Number *number)
{
    return (double *)((char *)policy + number->offset);
}

static const Number *find_number(const char *key)
{
    for (size_t i = 0; i < COUNT_OF(NUMBERS); i++)
        if (strcasecmp(key, NUMBERS[i].key) == 0)
            return &NUMBERS[i];
    return NULL;
}

Policy policy_defaults(void)
{
    Policy policy = {.matching = MATCH_COMBINED, .minds_reliability = true};
    for (size_t i = 0; i < COUNT_OF(NUMBERS); i++)
        *field_of(&policy, &NUMBERS[i]) = NUMBERS[i].initial;
    return policy;
}

bool policy_ranks_nodes(const Policy *policy)
{
    return policy->matching == MATCH_NODE || policy->matching == MATCH_COMBINED;
}

bool policy_ranks_tasks(const Policy *policy)
{
    return (policy->matching == MATCH_TASK || policy->matching == MATCH_COMBINED) &&
           policy->task_time + policy->task_data > 0;
}

bool policy_has_key(const char *key)
{
    return strcasecmp(key, "policy") == 0 || strcasecmp(key, "reliability") == 0 ||
           find_number(key);
}

static bool set_matching(Policy *policy, const char *value, TileError *error)
{
    int choice = text_choice(value, MATCHING_NAMES, MATCH_COUNT);
    if (choice < 0)
        return fail(error, "policy %s: expected fifo, node, task or combined", value);
    policy->matching = (Matching)choice;
    return true;
}

static bool set_reliability(Policy *policy, const char *value, TileError *error)
{
    static const char *const ANSWERS[] = {"no", "yes"};
    int choice = text_choice(value, ANSWERS, COUNT_OF(ANSWERS));
    if (choice < 0)
        return fail(error, "reliability %s: expected yes or no", value);
    policy->minds_reliability = choice;
    return true;
}

bool policy_set(Policy *policy, const char *key, const char *value, TileError *error)
{
    if (strcasecmp(key, "policy") == 0)
        return set_matching(policy, value, error);
    if (strcasecmp(key, "reliability") == 0)
        return set_reliability(policy, value, error);
    const Number *number = find_number(key);
    if (!number)
        return fail(error, "%s: no such setting; tilesim(1) lists them", key);
    const SettingRange *range = number->range;
    double parsed;
    if (!text_to_double(value, &parsed) || parsed < range->min || parsed > range->max ||
        (range->is_whole && parsed != floor(parsed)))
        return fail(error, "%s %s: expected %s", key, value, range->expected);
    *field_of(policy, number) = parsed;
    return true;
}
