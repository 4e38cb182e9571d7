#include "tilescale/demand_query.h"

#include <stdlib.h>

#include "base/json_support.h"
#include "base/report.h"
#include "base/text.h"

static const char *const PRESENCES[PRESENCE_COUNT] = {
    [PRESENCE_ABSENT] = "absent", [PRESENCE_WORKING] = "working", [PRESENCE_DRAINING] = "draining",
    [PRESENCE_UNFIT] = "unfit",   [PRESENCE_LEFT] = "left",       [PRESENCE_LOST] = "lost",
};

static void read_pilot(const json_t *seen, Pilot *pilot)
{
    PilotFacts *facts = &pilot->facts;
    const char *presence = member_text(seen, "presence");
    facts->presence =
        presence ? (Presence)text_choice(presence, PRESENCES, PRESENCE_COUNT) : PRESENCE_ABSENT;
    facts->has_ended_job = member_is_true(seen, "has_ended_job");
    facts->joined_seconds = member_number(seen, "joined_seconds");
    facts->silent_seconds = member_number(seen, "silent_seconds");
    facts->held_seconds = member_number(seen, "held_seconds");
    facts->longest_wait_seconds = member_number(seen, "longest_wait_seconds");
    pilot->is_useless = member_is_true(seen, "is_useless");
    pilot->slowness = member_number(seen, "slowness");
    pilot->cores = (int)member_number(seen, "cores");
    pilot->jobs = (int)member_number(seen, "jobs");
}

static bool read_settings(Pool *pool, json_t *settings, TileError *error)
{
    const char *key = NULL;
    const json_t *value = NULL;
    pool->settings = scaling_defaults();
    json_object_foreach (settings, key, value)
        if (text_starts_with(key, SCALING_KEY_PREFIX) &&
            !scaling_set(&pool->settings, key, json_string_value(value), error))
            return false;
    const char *lease = member_text(settings, "lease");
    return (lease && text_to_double(lease, &pool->lease_seconds)) ||
           fail(error, "%s: its answer cannot be read", pool->database->name);
}

bool demand_take(Pool *pool, TileError *error)
{
    json_t *listed = array_of_list(&pool->options->tags);
    char *tags = json_dumps(listed, JSON_COMPACT);
    json_decref(listed);
    PGresult *row = sql_query(pool->database, "SELECT view_pool($1, $2)",
                              SQL_VALUES(pool->options->pool, tags), error);
    free(tags);
    if (!row)
        return false;
    json_decref(pool->demand);
    json_t *demand = pool->demand = json_loads(PQgetvalue(row, 0, 0), 0, NULL);
    PQclear(row);
    pool->view = (ScalingView){
        .now = member_number(demand, "now"),
        .waiting_jobs = (long)member_number(demand, "waiting_jobs"),
        .mean_wait_seconds = member_number(demand, "mean_wait_seconds"),
        .work_seconds = member_number(demand, "work_seconds"),
        .other_cores = (int)member_number(demand, "other_cores"),
        .other_busy_cores = (int)member_number(demand, "other_busy_cores"),
        .pilot_cores = (int)member_number(demand, "last_cores"),
    };
    pool->excluded_nodes = json_object_get(demand, "excluded_nodes");
    const json_t *pilots = json_object_get(demand, "pilots");
    for (size_t i = 0; i < pool->pilot_count; i++)
        read_pilot(json_object_get(pilots, pool->pilots[i].name), &pool->pilots[i]);
    return read_settings(pool, json_object_get(demand, "settings"), error);
}

void demand_tell_obstacles(Pool *pool)
{
    json_t *obstacles = json_object_get(pool->demand, "obstacles");
    const char *order = NULL;
    const json_t *obstacle = NULL;
    json_object_foreach (obstacles, order, obstacle)
        if (!json_equal(obstacle, json_object_get(pool->told, order)))
            report_warning("order %s waits: the pilots of the pool %s %s", order,
                           pool->options->pool, json_string_value(obstacle));
    json_decref(pool->told);
    pool->told = json_incref(obstacles);
}
