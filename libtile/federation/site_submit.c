#include "federation/site_submit.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/columns.h"
#include "base/report.h"
#include "base/text.h"
#include "federation/part_placement.h"
#include "federation/site_plan.h"
#include "order/order.h"

static bool add_scenes(void *targets, const char *site, const char *collection,
                       const PGresult *rows, TileError *error)
{
    (void)site, (void)collection;
    TileName tile;
    char name[TILE_TEXT_SIZE];
    for (int row = 0; row < PQntuples(rows); row++)
        if (!tile_row_name(rows, row, &tile, error) ||
            !targets_add_name(targets, tile_name_format(&tile, name), error))
            return false;
    return true;
}

static bool select_scenes(Catalog *catalog, SiteSearch *search, Targets *scenes, TileError *error)
{
    if (json_object_get(search->request, "tiles"))
        return targets_select(catalog, search->request, scenes, error);
    search->kind = SEARCH_NAMES;
    search->handler = add_scenes;
    search->context = scenes;
    bool ok = site_search(search, error);
    targets_merge(scenes, false);
    return ok;
}

static json_t *plan_order(Catalog *catalog, const Request *request, const Sweep *sweep,
                          TileError *error)
{
    SiteSearch search = {
        {&catalog->database, USUAL_TIMEOUT_SECONDS}, request, .silent_sites = json_object()};
    Targets scenes = {0};
    SiteInventory inventory = {0};
    Request *wider = NULL;
    json_t *self = sql_json(&catalog->database, "SELECT to_json(own_site())", NO_VALUES, error);
    bool ok =
        self && select_scenes(catalog, &search, &scenes, error) &&
        (scenes.count * sweep->count <= MAX_FEDERATED_JOBS ||
         fail(error, "a federated order may have %d jobs at most; split it by dates or regions",
              MAX_FEDERATED_JOBS));
    if (ok && scenes.count > 0) {
        wider = site_plan_inventory_request(sweep, &scenes, error);
        search.request = wider;
        ok = wider && site_inventory_take(&search, &inventory, error);
    }
    json_t *plan =
        ok ? site_plan(sweep, &scenes, &inventory, json_string_value(self), error) : NULL;
    site_inventory_free(&inventory);
    targets_free(&scenes);
    json_decref(wider);
    json_decref(self);
    json_decref(search.silent_sites);
    return plan;
}

static bool place(Database *database, const Request *request, const Sweep *sweep,
                  const json_t *plan, long *id, TileError *error)
{
    Request *pinned = json_copy((Request *)request);
    json_object_set_new(pinned, "algorithm", json_string(sweep->algorithm));
    char *request_json = request_dump_without_tiles(pinned);
    char *plan_json = json_dumps(plan, JSON_COMPACT);
    bool ok = sql_number(database, "SELECT place_federated_order($1, $2)",
                         SQL_VALUES(request_json, plan_json), id, error);
    free(plan_json);
    free(request_json);
    json_decref(pinned);
    return ok;
}

// All that one site would get.
typedef struct {
    char site[SITE_NAME_SIZE];
    long jobs;
    SiteQuote quote;
} SiteShare;

typedef struct {
    SiteShare *items;
    size_t count;
} SiteShares;

static bool add_to_share(void *context, const PartPlacement *placement, TileError *error)
{
    (void)error;
    SiteShares *shares = context;
    if (!placement->site) {
        report_warning("%s", placement->obstacle);
        return true;
    }
    size_t at = 0;
    while (at < shares->count && strcmp(shares->items[at].site, placement->site) != 0)
        at++;
    if (at == shares->count)
        ARRAY_APPEND(shares->items, shares->count);
    SiteShare *share = &shares->items[at];
    text_format(share->site, SITE_NAME_SIZE, "%s", placement->site);
    if (share->jobs == 0)
        share->quote.wait_seconds = placement->quote.wait_seconds;
    share->jobs += placement->jobs;
    share->quote.transfer_seconds += placement->quote.transfer_seconds;
    share->quote.run_seconds += placement->quote.run_seconds;
    share->quote.restart_seconds += placement->quote.restart_seconds;
    share->quote.cost += placement->quote.cost;
    return true;
}

static void print_shares(const SiteShares *shares, FILE *stream)
{
    static const Column COLUMNS[] = {{"SITE", false, 0}, {"JOBS", true, 0}, {"TRANSFER", true, 0},
                                     {"WAIT", true, 0},  {"RUN", true, 0},  {"RESTART", true, 0},
                                     {"COST", true, 0}};
    Columns table = {.columns = COLUMNS, .count = COUNT_OF(COLUMNS)};
    for (size_t i = 0; i < shares->count; i++) {
        const SiteQuote *quote = &shares->items[i].quote;
        columns_add(&table, "%s", shares->items[i].site);
        columns_add(&table, "%ld", shares->items[i].jobs);
        columns_add(&table, "%.1fs", quote->transfer_seconds);
        if (site_quote_lacks_worker(*quote))
            columns_add(&table, "no worker");
        else
            columns_add(&table, "%.1fs", quote->wait_seconds);
        columns_add(&table, "%.1fs", quote->run_seconds);
        columns_add(&table, "%.1fs", quote->restart_seconds);
        columns_add(&table, "%.4g", quote->cost);
    }
    columns_print(&table, stream);
}

// The order is placed in a transaction that is rolled back, so that it is dealt as a real one is.
static bool preview_order(Database *database, const Request *request, const Sweep *sweep,
                          const json_t *plan, FILE *stream, TileError *error)
{
    long id = 0;
    json_t *dealing = sql_run(database, "BEGIN", NO_VALUES, error) &&
                              place(database, request, sweep, plan, &id, error)
                          ? order_ask(database, "SELECT view_dealing($1)", id, error)
                          : NULL;
    SiteShares shares = {0};
    bool ok = !sql_end_transaction(database, false, error) && dealing &&
              place_parts(&(RpcClient){database, USUAL_TIMEOUT_SECONDS}, dealing, true,
                          add_to_share, &shares, error);
    if (ok)
        print_shares(&shares, stream);
    free(shares.items);
    json_decref(dealing);
    return ok;
}

bool site_submit(Catalog *catalog, const Request *request, FILE *preview, long *id,
                 TileError *error)
{
    Database *database = &catalog->database;
    Sweep sweep = {0};
    if (!order_check_right(database, "place_federated_order", "submitter", error))
        return false;
    bool is_open = sweep_open(request, &sweep, error) || fail_usage(error);
    json_t *plan = is_open ? plan_order(catalog, request, &sweep, error) : NULL;
    bool ok = plan && (preview ? preview_order(database, request, &sweep, plan, preview, error)
                               : place(database, request, &sweep, plan, id, error));
    json_decref(plan);
    sweep_close(&sweep);
    return ok;
}
