#include "tilesim/scenario.h"

#include <ctype.h>
#include <math.h>
#include <string.h>
#include <strings.h>

#include "base/text.h"
#include "tilesim/keys.h"

enum { MAX_NODES = 100000, MAX_CORES = 2000000, MAX_JOBS = 10000000, MAX_ANSWERS = 10000000 };

// A count that is not a number has not been given.
static const NodeGroup NEW_NODES = {.count = NAN, .cores = 1, .speed = 1, .stall_factor = 10};
static const JobGroup NEW_JOBS = {.count = NAN, .has_history = true};

// A section, as keys_set wants it.
typedef struct {
    KeySet set;
    void *fields; // NULL if there is no such section
} Section;

void scenario_start(Scenario *scenario)
{
    *scenario = (Scenario){
        .lease = 60,
        .max_losses = 10, // as in the catalogue
        .policy = policy_defaults(),
        .scaling = scaling_defaults(),
        .pilots = {.name = "pilots", .cores = 1, .speed = 1},
        .sites = {.degree = 8,
                  .hops = 32,
                  .searches = 100,
                  .hop_seconds = 0.02,
                  .message_seconds = 0.001,
                  .is_balanced = true,
                  .has_backups = true},
    };
}

static Section find_section(Scenario *scenario, const char *name)
{
    if (strcasecmp(name, "scenario") == 0)
        return (Section){KEYS_OF_SCENARIO, scenario};
    if (strcasecmp(name, "pilots") == 0)
        return (Section){KEYS_OF_PILOTS, &scenario->pilots};
    if (strcasecmp(name, "sites") == 0)
        return (Section){KEYS_OF_SITES, &scenario->sites};
    for (size_t i = 0; i < scenario->node_group_count; i++)
        if (strcasecmp(name, scenario->nodes[i].name) == 0)
            return (Section){KEYS_OF_NODES, &scenario->nodes[i]};
    for (size_t i = 0; i < scenario->job_group_count; i++)
        if (strcasecmp(name, scenario->jobs[i].name) == 0)
            return (Section){KEYS_OF_JOBS, &scenario->jobs[i]};
    return (Section){0};
}

static bool add_group(Scenario *scenario, KeySet set, const char *name, TileError *error)
{
    bool is_nodes = set == KEYS_OF_NODES;
    size_t *count = is_nodes ? &scenario->node_group_count : &scenario->job_group_count;
    if (*count == MAX_GROUPS)
        return fail(error, "%s: more than %d sections of its kind; merge some", name, MAX_GROUPS);
    size_t at = (*count)++;
    if (is_nodes)
        scenario->nodes[at] = NEW_NODES;
    else
        scenario->jobs[at] = NEW_JOBS;
    return keys_copy_name(is_nodes ? scenario->nodes[at].name : scenario->jobs[at].name, name,
                          error);
}

static bool set_in_group(Scenario *scenario, KeySet set, const char *name, const char *key,
                         const char *value, TileError *error)
{
    if (!find_section(scenario, name).fields && !add_group(scenario, set, name, error))
        return false;
    Section section = find_section(scenario, name);
    if (section.set != set)
        return fail(error, "%s: another kind of section has this name; rename one", name);
    return keys_set(set, section.fields, key, value, error);
}

static bool set_policy(Scenario *scenario, const char *value, TileError *error)
{
    scenario->is_round_robin = strcasecmp(value, ROUND_ROBIN) == 0;
    return scenario->is_round_robin || policy_set(&scenario->policy, "policy", value, error) ||
           fail(error, "policy %s: expected " ROUND_ROBIN ", fifo, node, task or combined", value);
}

static bool set_setting(Scenario *scenario, const char *key, const char *value, TileError *error)
{
    char lower[SCENARIO_NAME_SIZE];
    text_format(lower, sizeof lower, "%s", key);
    for (char *at = lower; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    if (strcmp(lower, "policy") == 0)
        return set_policy(scenario, value, error);
    if (text_starts_with(lower, SCALING_KEY_PREFIX))
        return scaling_set(&scenario->scaling, lower, value, error);
    if (keys_include(KEYS_OF_SCENARIO, key))
        return keys_set(KEYS_OF_SCENARIO, scenario, key, value, error);
    return policy_set(&scenario->policy, key, value, error);
}

static bool set_in_section(Scenario *scenario, Section section, const char *key, const char *value,
                           TileError *error)
{
    return section.set == KEYS_OF_SCENARIO
               ? set_setting(scenario, key, value, error)
               : keys_set(section.set, section.fields, key, value, error);
}

bool scenario_set_in(Scenario *scenario, const char *kind, const char *name, const char *key,
                     const char *value, TileError *error)
{
    if (strcasecmp(kind, "nodes") == 0)
        return set_in_group(scenario, KEYS_OF_NODES, name[0] ? name : "nodes", key, value, error);
    if (strcasecmp(kind, "jobs") == 0)
        return set_in_group(scenario, KEYS_OF_JOBS, name[0] ? name : "jobs", key, value, error);
    Section section = find_section(scenario, kind);
    if (name[0] || !section.fields || section.set == KEYS_OF_NODES || section.set == KEYS_OF_JOBS)
        return fail(error,
                    "%s: put it under [scenario], [nodes NAME], [pilots], [jobs NAME], "
                    "[sites] or [case NAME]",
                    key);
    return set_in_section(scenario, section, key, value, error);
}

bool scenario_set(Scenario *scenario, const char *key, const char *value, TileError *error)
{
    const char *dot = strchr(key, '.');
    if (!dot)
        return set_setting(scenario, key, value, error);
    char name[SCENARIO_NAME_SIZE];
    bool fits = text_format(name, sizeof name, "%.*s", (int)(dot - key), key);
    Section section = find_section(scenario, name);
    if (!fits || !section.fields)
        return fail(error,
                    "%s: no section has the name before the dot; use that of [nodes NAME] or "
                    "[jobs NAME], or pilots or sites",
                    key);
    return set_in_section(scenario, section, dot + 1, value, error);
}

const char *scenario_policy_name(const Scenario *scenario)
{
    return scenario->is_round_robin ? ROUND_ROBIN : MATCHING_NAMES[scenario->policy.matching];
}

const NodeGroup *scenario_group(const Scenario *scenario, size_t index)
{
    return index < scenario->node_group_count ? &scenario->nodes[index] : &scenario->pilots;
}

bool scenario_allows(const JobGroup *jobs, const NodeGroup *nodes)
{
    return !jobs->nodes[0] || strcasecmp(jobs->nodes, nodes->name) == 0;
}

double scenario_capacity(const Scenario *scenario)
{
    double capacity = 0;
    for (size_t i = 0; i <= scenario->node_group_count; i++) {
        const NodeGroup *group = scenario_group(scenario, i);
        capacity += group->count * group->cores * group->speed;
    }
    return capacity;
}

// For a group that is given by its rate alone, on average.
static double job_count(const Scenario *scenario, const JobGroup *jobs)
{
    if (!isnan(jobs->count))
        return jobs->count;
    return jobs->per_day * (scenario->duration - jobs->start) / SECONDS_PER_DAY;
}

static bool check_nodes(const Scenario *scenario, TileError *error)
{
    double nodes = 0, cores = 0;
    for (size_t i = 0; i <= scenario->node_group_count; i++) {
        const NodeGroup *group = scenario_group(scenario, i);
        if (isnan(group->count))
            return fail(error, "[nodes %s] has no count; add one", group->name);
        nodes += group->count;
        cores += group->count * group->cores;
    }
    if (scenario->pilots.min > scenario->pilots.count)
        return fail(error, "[pilots] has a min above its max; raise max");
    if (nodes == 0)
        return fail(
            error, "there are no nodes; add [nodes NAME] or [sites] with a count, or [pilots] with "
                   "a max");
    if (nodes > MAX_NODES || cores > MAX_CORES)
        return fail(error, "more than %d nodes or %d cores; use fewer", MAX_NODES, MAX_CORES);
    return true;
}

static bool has_nodes_for(const Scenario *scenario, const JobGroup *jobs)
{
    for (size_t i = 0; i <= scenario->node_group_count; i++)
        if (scenario_group(scenario, i)->count > 0 &&
            scenario_allows(jobs, scenario_group(scenario, i)))
            return true;
    return false;
}

static const char *fault_of_jobs(const Scenario *scenario, const JobGroup *jobs)
{
    if (isnan(jobs->count) && (jobs->per_day == 0 || scenario->duration <= jobs->start))
        return "has no count; add one, or per_day and a duration of [scenario] beyond its start";
    if (jobs->median == 0 && jobs->load == 0)
        return "has no median; add the jobs' run time";
    if (jobs->load > 0 && jobs->per_day == 0)
        return "has a load but no per_day; add the rate at which jobs arrive";
    if (!has_nodes_for(scenario, jobs))
        return "names nodes of which there are none; use the name of a [nodes NAME], or pilots";
    return NULL;
}

static bool check_jobs(const Scenario *scenario, TileError *error)
{
    double count = 0;
    for (size_t i = 0; i < scenario->job_group_count; i++) {
        const char *fault = fault_of_jobs(scenario, &scenario->jobs[i]);
        if (fault)
            return fail(error, "[jobs %s] %s", scenario->jobs[i].name, fault);
        count += job_count(scenario, &scenario->jobs[i]);
    }
    if (count == 0)
        return fail(error, "there are no jobs; add [jobs NAME] with a count and a median");
    return count <= MAX_JOBS || fail(error, "more than %d jobs; use fewer", MAX_JOBS);
}

static bool check_sites(const Scenario *scenario, TileError *error)
{
    const SiteGroup *sites = &scenario->sites;
    if (scenario->node_group_count + scenario->job_group_count > 0 || scenario->pilots.count > 0)
        return fail(error, "[sites] does not go with nodes, pilots or jobs; use two files");
    if (sites->dead >= sites->count)
        return fail(error, "[sites] has no site left alive; lower dead");
    return sites->count * sites->searches <= MAX_ANSWERS ||
           fail(error, "[sites] has over %d answers, count times searches; use fewer", MAX_ANSWERS);
}

bool scenario_check(const Scenario *scenario, TileError *error)
{
    if (scenario->sites.count > 0)
        return check_sites(scenario, error);
    return check_nodes(scenario, error) && check_jobs(scenario, error);
}
