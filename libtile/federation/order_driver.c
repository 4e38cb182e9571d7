#include "federation/order_driver.h"

#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/backoff.h"
#include "base/clock.h"
#include "base/memory.h"
#include "base/report.h"
#include "base/text.h"
#include "base/thread.h"
#include "federation/order_driver.sql.inc"
#include "federation/part_placement.h"
#include "federation/parts.h"
#include "federation/site_judge.h"
#include "raster/tags.h"

// The pause between rounds grows while nothing moves.
static const double MIN_PAUSE_SECONDS = 0.1, MAX_PAUSE_SECONDS = 5;

// What dealing comes to, in as few statements as can be: each reads all of a lane's jobs.
typedef struct {
    json_t *parts;     // arguments of deal_parts
    json_t *hopeless;  // and of give_up_jobs
    json_t *obstacles; // by lane
} Placements;

static void add_part(json_t *parts, json_t *job_group, const PartPlacement *placement)
{
    json_t *last = json_array_get(parts, json_array_size(parts) - 1);
    if (json_object_get(last, "kind") != json_object_get(job_group, "kind") ||
        !tags_equal(last, "site", placement->site)) {
        last = job_group;
        json_object_update_new(last, json_pack("{ss s[]}", "site", placement->site, "sizes"));
        json_array_append(parts, last);
    }
    json_array_append_new(json_object_get(last, "sizes"), json_integer(placement->jobs));
}

static bool note_placement(void *context, const PartPlacement *placement, TileError *error)
{
    Placements *placements = context;
    const WaitingJobs *group = placement->group;
    json_t *job_group = json_pack("{sI sO}", "lane", (json_int_t)group->lane, "kind", group->kind);
    if (!job_group)
        return fail_memory(error);
    char key[NUMBER_TEXT_SIZE];
    text_format(key, sizeof key, "%ld", group->lane);
    if (placement->site)
        add_part(placements->parts, job_group, placement);
    else if (placement->is_hopeless)
        json_array_append(placements->hopeless, job_group);
    else
        json_object_set_new(placements->obstacles, key, json_string(placement->obstacle));
    json_decref(job_group);
    return true;
}

static bool run_for_each(Database *database, const char *statement, const json_t *values,
                         TileError *error)
{
    for (size_t i = 0; i < json_array_size(values); i++)
        if (!sql_run_json(database, statement, json_array_get(values, i), error))
            return false;
    return true;
}

static bool place_waiting_jobs(const RpcClient *client, bool *has_moved, TileError *error)
{
    Database *database = client->database;
    Placements placements = {json_array(), json_array(), json_object()};
    json_t *dealing = sql_json(database, "SELECT view_dealing(NULL)", NO_VALUES, error);
    bool ok = dealing && place_parts(client, dealing, false, note_placement, &placements, error) &&
              run_for_each(database, "SELECT deal_parts($1)", placements.parts, error) &&
              run_for_each(database, "SELECT give_up_jobs($1)", placements.hopeless, error) &&
              sql_run_json(database,
                           "UPDATE site_lane SET obstacle = $1::jsonb ->> lane::text"
                           " WHERE obstacle IS DISTINCT FROM $1::jsonb ->> lane::text",
                           placements.obstacles, error);
    *has_moved |= json_array_size(placements.parts) > 0;
    json_decref(dealing);
    json_decref(placements.parts);
    json_decref(placements.hopeless);
    json_decref(placements.obstacles);
    return ok;
}

static bool do_round(Catalog *catalog, bool *has_moved, TileError *error)
{
    Fetcher fetcher = {catalog, {&catalog->database, USUAL_TIMEOUT_SECONDS}, true};
    long has_work = 0;
    if (catalog_is_lost(catalog) &&
        !(catalog_reopen(catalog, error) &&
          sql_run(&catalog->database, "LISTEN decitile_order", NO_VALUES, error)))
        return false;
    return sql_number(&catalog->database, HAS_WORK, NO_VALUES, &has_work, error) &&
           (!has_work || (parts_follow(&fetcher, has_moved, error) &&
                          check_site_health(&fetcher.client, error) &&
                          place_waiting_jobs(&fetcher.client, has_moved, error)));
}

static void *drive_orders(void *context)
{
    Catalog *catalog = context;
    Backoff idle = {0};
    Backoff failing = {0};
    for (;;) {
        bool has_moved = false;
        TileError error;
        if (!do_round(catalog, &has_moved, &error)) {
            if (backoff_fail(&failing, 1, 1) && !catalog_is_lost(catalog))
                report_warning("%s; trying again", error.message);
            sleep(1);
            continue;
        }
        backoff_clear(&failing);
        backoff_fail(&idle, MIN_PAUSE_SECONDS, MAX_PAUSE_SECONDS);
        if (has_moved ||
            sql_await(&catalog->database, idle.retry_at - clock_seconds(), "decitile_order"))
            backoff_clear(&idle);
    }
    return NULL;
}

bool order_driver_start(const Catalog *catalog, TileError *error)
{
    Catalog *own = NEW(Catalog);
    pthread_t thread;

    *own = (Catalog){.url = catalog->url, .archive = catalog->archive};
    if (thread_start(&thread, drive_orders, own) == 0)
        return pthread_detach(thread) == 0;
    free(own);
    return fail(error, "cannot start a thread");
}
