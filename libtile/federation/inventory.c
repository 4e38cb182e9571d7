#include "federation/inventory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/text.h"
#include "order/job_graph.h"

enum { MAX_REPLICAS = 5000000 };

// Takes the value over, and gives the inventory's own that is equal to it.
static json_t *share(SiteInventory *inventory, json_t *value)
{
    char *key = json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY);
    if (key && !json_object_get(inventory->shared, key))
        json_object_set(inventory->shared, key, value);
    json_t *kept = key ? json_object_get(inventory->shared, key) : NULL;
    free(key);
    json_decref(value);
    return kept;
}

static double number_at(const PGresult *rows, int row, int column, double otherwise)
{
    double number = 0;
    const char *text = sql_text(rows, row, column);
    return text && text_to_double(text, &number) && number >= 0 ? number : otherwise;
}

static bool add_band(SiteInventory *inventory, Replica *replica, const char *band)
{
    json_t *bands = replica->bands ? json_copy(replica->bands) : json_array();
    json_array_append_new(bands, json_string(band));
    fingerprint_add_text(&replica->content, band);
    replica->bands = share(inventory, bands);
    return replica->bands != NULL;
}

// The bands of a scene in a cell come one after another.
static bool add_row(SiteInventory *inventory, json_t *site, const PGresult *rows, int row,
                    TileError *error)
{
    TileName tile;
    char name[TILE_TEXT_SIZE];
    if (!tile_row_name(rows, row, &tile, error))
        return false;
    subject_format(&(Subject){.scene = tile.scene, .cell = tile.cell}, name);
    Replica *replica = inventory->count > 0 ? &inventory->items[inventory->count - 1] : NULL;
    if (!replica || replica->site != site || strcmp(replica->name, name) != 0) {
        if (inventory->count >= MAX_REPLICAS)
            return fail(error, "the order spans too many tiles; split it by dates or regions");
        replica = ARRAY_APPEND(inventory->items, inventory->count);
        replica->name = text_copy(name);
        replica->site = site;
        replica->size = graph_size_of_cell(number_at(rows, row, INVENTORY_VALID_FRACTION, NAN));
    }
    replica->bytes += number_at(rows, row, INVENTORY_BYTES, 0);
    fingerprint_add_text(&replica->content, PQgetvalue(rows, row, INVENTORY_MARK));
    return add_band(inventory, replica, tile.band) || fail_memory(error);
}

static bool add_rows(void *inventory, const char *site, const char *collection,
                     const PGresult *rows, TileError *error)
{
    (void)collection;
    json_t *name = site ? share(inventory, json_string(site)) : NULL;
    bool ok = !site || name || fail_memory(error);
    for (int row = 0; ok && row < PQntuples(rows); row++)
        ok = add_row(inventory, name, rows, row, error);
    return ok;
}

static int compare_replicas(const void *first, const void *second)
{
    const Replica *a = first;
    const Replica *b = second;
    int order = strcmp(a->name, b->name);
    if (order == 0)
        order = (int)json_array_size(b->bands) - (int)json_array_size(a->bands);
    if (order == 0)
        order = strcmp(a->site ? json_string_value(a->site) : "",
                       b->site ? json_string_value(b->site) : "");
    return order;
}

bool site_inventory_take(SiteSearch *search, SiteInventory *inventory, TileError *error)
{
    inventory->shared = json_object();
    search->kind = SEARCH_INVENTORY;
    search->handler = add_rows;
    search->context = inventory;
    if (!site_search(search, error))
        return false;
    if (inventory->count > 0)
        qsort(inventory->items, inventory->count, sizeof *inventory->items, compare_replicas);
    return true;
}

void site_inventory_free(SiteInventory *inventory)
{
    for (size_t i = 0; i < inventory->count; i++)
        free(inventory->items[i].name);
    free(inventory->items);
    json_decref(inventory->shared);
}

size_t site_inventory_run(const SiteInventory *inventory, const Replica *best)
{
    const Replica *end = best + 1;
    while (end < inventory->items + inventory->count && strcmp(end->name, best->name) == 0)
        end++;
    return (size_t)(end - best);
}
