#include "tilesim/keys.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/text.h"

#define FAULT_PREFIX "fault_"

enum { KEY_LIST_SIZE = 256, VALUE_SIZE = 128 };

typedef enum { AS_NUMBER, AS_WHOLE, AS_TIME, AS_SWITCH, AS_NAME } KeyKind;

typedef struct {
    const char *name;
    size_t offset;
    KeyKind kind;
    double min, max;
} Key;

#define LONGEST 1e9 // seconds: over thirty years
#define SHORTEST 1e-3

static const Key SCENARIO_KEYS[] = {
    {"duration", offsetof(Scenario, duration), AS_TIME, 0, LONGEST},
    {"prediction_error", offsetof(Scenario, prediction_error), AS_NUMBER, 0, 3},
    {"overhead", offsetof(Scenario, overhead), AS_TIME, 0, LONGEST},
    {"lease", offsetof(Scenario, lease), AS_TIME, 1, LONGEST},
    {"losses", offsetof(Scenario, max_losses), AS_WHOLE, 0, 1000},
    {0},
};

#define MACHINE_KEYS                                                                               \
    {"cores", offsetof(NodeGroup, cores), AS_WHOLE, 1, 1024},                                      \
        {"speed", offsetof(NodeGroup, speed), AS_NUMBER, 1e-3, 1e3},                               \
        {"measured_speed", offsetof(NodeGroup, measured_speed), AS_NUMBER, 1e-3, 1e3},             \
    {                                                                                              \
        "cost", offsetof(NodeGroup, cost), AS_NUMBER, 0, 1e6                                       \
    }

static const Key NODE_KEYS[] = {
    {"count", offsetof(NodeGroup, count), AS_WHOLE, 0, 1e5},
    MACHINE_KEYS,
    {"stall_share", offsetof(NodeGroup, stall_share), AS_NUMBER, 0, 1},
    {"stall_factor", offsetof(NodeGroup, stall_factor), AS_NUMBER, 1, 1e6},
    {0},
};

static const Key PILOT_KEYS[] = {
    {"min", offsetof(NodeGroup, min), AS_WHOLE, 0, 1e4},
    {"max", offsetof(NodeGroup, count), AS_WHOLE, 0, 1e4},
    MACHINE_KEYS,
    {"boot", offsetof(NodeGroup, boot), AS_TIME, 0, LONGEST},
    {"time_limit", offsetof(NodeGroup, time_limit), AS_TIME, 0, LONGEST},
    {0},
};

static const Key JOB_KEYS[] = {
    {"count", offsetof(JobGroup, count), AS_WHOLE, 0, 1e7},
    {"per_day", offsetof(JobGroup, per_day), AS_NUMBER, 0, 1e9},
    {"start", offsetof(JobGroup, start), AS_TIME, 0, LONGEST},
    {"median", offsetof(JobGroup, median), AS_TIME, SHORTEST, LONGEST},
    {"sigma", offsetof(JobGroup, sigma), AS_NUMBER, 0, 3},
    {"load", offsetof(JobGroup, load), AS_NUMBER, 0, 10},
    {"history", offsetof(JobGroup, has_history), AS_SWITCH, 0, 0},
    {"account", offsetof(JobGroup, account), AS_NAME, 0, 0},
    {"nodes", offsetof(JobGroup, nodes), AS_NAME, 0, 0},
    {"priority", offsetof(JobGroup, priority), AS_WHOLE, -1e6, 1e6},
    {"deadline", offsetof(JobGroup, deadline), AS_TIME, 0, LONGEST},
    {"least_cost", offsetof(JobGroup, wants_least_cost), AS_SWITCH, 0, 0},
    {0},
};

static const Key SITE_KEYS[] = {
    {"count", offsetof(SiteGroup, count), AS_WHOLE, 2, 3000},
    {"degree", offsetof(SiteGroup, degree), AS_WHOLE, 2, 99},
    {"hops", offsetof(SiteGroup, hops), AS_WHOLE, 1, 99},
    {"balanced", offsetof(SiteGroup, is_balanced), AS_SWITCH, 0, 0},
    {"backups", offsetof(SiteGroup, has_backups), AS_SWITCH, 0, 0},
    {"central", offsetof(SiteGroup, is_central), AS_SWITCH, 0, 0},
    {"dead", offsetof(SiteGroup, dead), AS_WHOLE, 0, 3000},
    {"searches", offsetof(SiteGroup, searches), AS_WHOLE, 1, 1e6},
    {"orders", offsetof(SiteGroup, orders), AS_WHOLE, 0, 1e6},
    {"scenes", offsetof(SiteGroup, scenes), AS_WHOLE, 0, 1e6},
    {"hop_time", offsetof(SiteGroup, hop_seconds), AS_TIME, 0, SECONDS_PER_HOUR},
    {"message_time", offsetof(SiteGroup, message_seconds), AS_TIME, 0, SECONDS_PER_HOUR},
    {0},
};

static const Key *const KEYS[] = {
    [KEYS_OF_SCENARIO] = SCENARIO_KEYS, [KEYS_OF_NODES] = NODE_KEYS, [KEYS_OF_PILOTS] = PILOT_KEYS,
    [KEYS_OF_JOBS] = JOB_KEYS,          [KEYS_OF_SITES] = SITE_KEYS,
};

static const Key *find_key(KeySet set, const char *name)
{
    for (const Key *key = KEYS[set]; key->name; key++)
        if (strcasecmp(key->name, name) == 0)
            return key;
    return NULL;
}

bool keys_include(KeySet set, const char *key)
{
    return find_key(set, key);
}

bool keys_copy_name(char out[SCENARIO_NAME_SIZE], const char *name, TileError *error)
{
    if (!name[0] || strpbrk(name, ".,=#;\"'") || !text_format(out, SCENARIO_NAME_SIZE, "%s", name))
        return fail(error, "\"%s\": a name has 1 to %d bytes, and no quotes or any of . , = # ;",
                    name, SCENARIO_NAME_SIZE - 1);
    return true;
}

// Takes a text such as "90", "1.5h" or "30 d".
static bool parse_time(const char *text, double *seconds)
{
    static const char *const UNITS[] = {"", "s", "min", "h", "d"};
    static const double SECONDS[] = {1, 1, 60, SECONDS_PER_HOUR, SECONDS_PER_DAY};
    char *end;
    double number = strtod(text, &end);
    int unit = text_choice(end + strspn(end, " \t"), UNITS, COUNT_OF(UNITS));
    if (end == text || unit < 0)
        return false;
    *seconds = number * SECONDS[unit];
    return true;
}

static bool set_number(const Key *key, double *field, const char *value, TileError *error)
{
    double number = 0;
    bool is_number =
        key->kind == AS_TIME ? parse_time(value, &number) : text_to_double(value, &number);
    if (is_number && number >= key->min && number <= key->max &&
        (key->kind != AS_WHOLE || number == floor(number))) {
        *field = number;
        return true;
    }
    if (key->kind == AS_TIME)
        return fail(error,
                    "%s %s: expected a time such as 90, 15min, 1.5h or 30d, from %g to %.0f s",
                    key->name, value, key->min, key->max);
    return fail(error, "%s %s: expected a %s from %.10g to %.10g, with no comma, unit or comment",
                key->name, value, key->kind == AS_WHOLE ? "whole number" : "number", key->min,
                key->max);
}

static bool set_switch(const Key *key, bool *field, const char *value, TileError *error)
{
    static const char *const ANSWERS[] = {"no", "yes"};
    int choice = text_choice(value, ANSWERS, COUNT_OF(ANSWERS));
    if (choice < 0)
        return fail(error, "%s %s: expected yes or no", key->name, value);
    *field = choice;
    return true;
}

static bool parse_fault(const char *value, FaultKind *fault)
{
    char text[VALUE_SIZE];
    char *slash = text_format(text, sizeof text, "%s", value) ? strchr(text, '/') : NULL;
    if (!slash)
        return false;
    *slash = '\0';
    return parse_time(text_trim(text), &fault->between) &&
           parse_time(text_trim(slash + 1), &fault->repair) && fault->between >= 1 &&
           fault->between <= LONGEST && fault->repair >= 0 && fault->repair <= LONGEST;
}

static bool set_fault(NodeGroup *group, const char *key, const char *value, TileError *error)
{
    FaultKind fault;
    if (!keys_copy_name(fault.name, key, error))
        return false;
    if (!parse_fault(value, &fault))
        return fail(error,
                    "%s %s: expected the mean times between faults and to repair, such as "
                    "10d / 4h",
                    key, value);
    size_t at = 0;
    while (at < group->fault_count && strcasecmp(group->faults[at].name, key) != 0)
        at++;
    if (at == MAX_FAULT_KINDS)
        return fail(error, "%s: more than %d kinds of fault; merge some", key, MAX_FAULT_KINDS);
    group->faults[at] = fault;
    group->fault_count += at == group->fault_count;
    return true;
}

static bool refuse_key(KeySet set, const char *name, TileError *error)
{
    char list[KEY_LIST_SIZE] = "";
    for (const Key *key = KEYS[set]; key->name; key++)
        text_format(list + strlen(list), sizeof list - strlen(list), " %s", key->name);
    return fail(error, "%s: no such key here; use one of%s%s", name, list,
                set == KEYS_OF_NODES ? " " FAULT_PREFIX "NAME" : "");
}

bool keys_set(KeySet set, void *section, const char *key, const char *value, TileError *error)
{
    if (set == KEYS_OF_NODES && strncasecmp(key, FAULT_PREFIX, strlen(FAULT_PREFIX)) == 0)
        return set_fault(section, key, value, error);
    const Key *found = find_key(set, key);
    if (!found)
        return refuse_key(set, key, error);
    void *field = (char *)section + found->offset;
    if (found->kind == AS_NAME)
        return keys_copy_name(field, value, error);
    if (found->kind == AS_SWITCH)
        return set_switch(found, field, value, error);
    return set_number(found, field, value, error);
}
