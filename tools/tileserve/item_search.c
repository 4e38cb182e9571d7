#include "tileserve/item_search.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "archive/stored.h"
#include "base/clock.h"
#include "base/json_support.h"
#include "base/utc.h"
#include "net/url.h"
#include "search/search.h"
#include "search/stac.h"
#include "tileserve/files.h"
#include "tileserve/item_query.h"
#include "tileserve/stac_api.h"
#include "tileserve/summary.h"

enum { ROWS_AT_ONCE = 2000, MAX_PAGE_ASSETS = 3000 };

typedef struct {
    const ServeCall *call;
    const ItemQuery *query;
    Filter filter;
    PGresult *rows;
    json_t *items;
    json_t *open_item; // is gathering its assets
    StoredFile last;   // the latest tile that was looked at
    size_t asset_count;
    bool is_full;
} ItemPage;

static void close_item(ItemPage *page)
{
    json_t *item = page->open_item;
    page->open_item = NULL;
    if (item && item_query_admits(page->query, item)) {
        json_array_append(page->items, item);
        page->asset_count += json_object_size(json_object_get(item, "assets"));
    }
    json_decref(item);
}

static json_t *open_item(const ServeCall *call, const SearchResult *tile, const json_t *properties)
{
    json_t *item = stac_item(tile, properties);
    const char *collection = tile->collection;
    json_object_set_new(
        item, "links",
        json_pack(
            "[oooo]",
            stac_api_link(call, "self", GEOJSON_TYPE, "/stac/collections/%s/items/%s", collection,
                          member_text(item, "id")),
            stac_api_link(call, "root", JSON_TYPE, "/stac"),
            stac_api_link(call, "parent", JSON_TYPE, "/stac/collections/%s", collection),
            stac_api_link(call, "collection", JSON_TYPE, "/stac/collections/%s", collection)));
    return item;
}

// A page also ends when it has grown large, or has taken long to find.
static bool has_enough(const ItemPage *page)
{
    return json_array_size(page->items) >= (size_t)page->query->limit ||
           page->asset_count >= MAX_PAGE_ASSETS || clock_seconds() > page->call->deadline;
}

static bool add_row(ItemPage *page, int row, TileError *error)
{
    char name[TILE_TEXT_SIZE];
    SearchResult tile = {.rows = page->rows, .row = row, .collection = page->filter.collection};
    if (!tile_row_name(page->rows, row, &tile.name, error))
        return false;
    if (page->open_item && !stac_share_item(&page->last.name, &tile.name))
        close_item(page);
    page->is_full = !page->open_item && page->last.collection[0] && has_enough(page);
    if (page->is_full)
        return true;
    text_format(tile.path, sizeof tile.path, "%s" FILES_ROUTE "%s/%s", page->call->http->base,
                tile.collection, tile_name_format(&tile.name, name));
    json_t *properties = result_properties(&tile);
    if (!page->open_item)
        page->open_item = open_item(page->call, &tile, properties);
    bool ok = stac_add_asset(page->open_item, &tile, properties) || fail_memory(error);
    json_decref(properties);
    page->last = stored_tile(tile.collection, &tile.name);
    return ok;
}

static bool fetch_rows(void *context, Catalog *catalog, TileError *error)
{
    ItemPage *page = context;
    Search search;
    bool ok = search_prepare(&catalog->database, &page->filter, RESULT_COLUMNS, &search, error);
    page->rows =
        ok ? sql_query(&catalog->database, search.query.text, search_values(&search), error) : NULL;
    search_free(&search);
    return page->rows != NULL;
}

// An item's ID is that of its tiles, less the band.
static bool parse_item_id(const char *id, TileName *name)
{
    char tile[TILE_TEXT_SIZE];
    return !strchr(id, '/') && text_format(tile, sizeof tile, "%s-1.tif", id) &&
           tile_name_parse(tile, name, &(TileError){0});
}

// The index goes by the day in a tile's name. A period may have begun before the time that is asked
// for, and an undated tile holds for all time, so with those only the items can tell.
static Filter filter_of(const ItemQuery *query, const CollectionSummary *summary,
                        StringList *scene_ids)
{
    Filter filter = {.has_box = query->has_box,
                     .box = query->box,
                     .level = NO_LEVEL,
                     .max_cloud = NAN,
                     .min_valid = NAN,
                     .limit = ROWS_AT_ONCE,
                     .collection = summary->name};
    bool is_dated = !summary->has_undated;
    if (is_dated && query->first_time > INT64_MIN && !summary->has_periods)
        filter.first_day = utc_day_of(query->first_time);
    if (is_dated && query->last_time < INT64_MAX)
        filter.last_day = utc_day_of(query->last_time);
    for (size_t i = 0; i < query->ids.count; i++) {
        TileName name;
        if (!parse_item_id(query->ids.items[i], &name))
            continue;
        list_add(scene_ids, name.scene.id);
        Box cell = cell_bounds(name.cell);
        if (query->ids.count == 1 && !query->has_box) {
            filter.has_box = true;
            filter.box = (Box){cell.west, cell.south, cell.west, cell.south};
        }
    }
    filter.ids = (CliWords){(const char **)scene_ids->items, scene_ids->count};
    filter.has_all_processings = query->ids.count > 0;
    return filter;
}

static bool search_collection(ItemPage *page, const CollectionSummary *summary,
                              const TileName *after, TileError *error)
{
    StringList scene_ids = {0};
    TileName last = {0};
    page->filter = filter_of(page->query, summary, &scene_ids);
    page->filter.after = after;
    bool ok = true;
    for (bool has_more = page->query->ids.count == 0 || scene_ids.count > 0;
         ok && has_more && !page->is_full;) {
        ok = db_reader_run(page->call->db_reader, fetch_rows, page, error);
        for (int row = 0; ok && !page->is_full && row < PQntuples(page->rows); row++)
            ok = add_row(page, row, error);
        has_more = PQntuples(page->rows) == ROWS_AT_ONCE;
        PQclear(page->rows);
        page->rows = NULL;
        last = page->last.name;
        page->filter.after = &last;
    }
    close_item(page);
    page->filter = (Filter){0};
    list_free(&scene_ids);
    return ok;
}

// Collections come in the order of their summaries, with the cut tiles first.
static bool comes_before(const char *a, const char *b)
{
    return strcmp(b, CUT_COLLECTION) != 0 && (strcmp(a, CUT_COLLECTION) == 0 || strcmp(a, b) < 0);
}

static bool fill_page(ItemPage *page, const SummaryList *summaries, TileError *error)
{
    const ItemQuery *query = page->query;
    StoredFile start = {0};
    if (query->token && !stored_parse_key(query->token, &start, error)) {
        error_set(error, "token: is not one that this server gave");
        return fail_usage(error);
    }
    for (size_t i = 0; !page->is_full && i < summaries->count; i++) {
        const CollectionSummary *summary = summaries->items[i];
        const char *name = summary->name;
        if ((query->token && comes_before(name, start.collection)) ||
            (query->collections.count > 0 && !list_has(&query->collections, name)))
            continue;
        if (!search_collection(page, summary,
                               strcmp(name, start.collection) == 0 ? &start.name : NULL, error))
            return false;
    }
    return true;
}

static json_t *next_link(const ItemPage *page)
{
    const HttpCall *http = page->call->http;
    char token[STORED_KEY_SIZE];
    stored_key(&page->last, token);
    TextBuffer query = {0};
    const char *key = NULL;
    const json_t *value = NULL;
    json_object_foreach ((json_t *)http->parameters, key, value) {
        char *escaped = url_escape(json_string_value(value));
        if (!http->body && *escaped && strcmp(key, "token") != 0)
            buffer_add(&query, "%s=%s&", key, escaped);
        free(escaped);
    }
    buffer_add(&query, "token=%s", token);
    json_t *link = stac_api_link(page->call, "next", GEOJSON_TYPE, "%s%s%s", http->path,
                                 http->body ? "" : "?", http->body ? "" : query.text);
    free(query.text);
    if (http->body) {
        json_t *body = json_copy(page->query->asked);
        json_object_set_new(body, "token", json_string(token));
        json_object_update_new(link, json_pack("{ss so}", "method", "POST", "body", body));
    }
    return link;
}

static HttpResponse *answer_with_page(const ItemPage *page, const char *id)
{
    if (id && json_array_size(page->items) == 0)
        return response_of_error(RESPONSE_NOT_FOUND, "no such item: %s", id);
    if (id)
        return response_of_json(GEOJSON_TYPE, json_incref(json_array_get(page->items, 0)));
    json_t *links = json_pack("[o]", stac_api_link(page->call, "root", JSON_TYPE, "/stac"));
    if (page->is_full)
        json_array_append_new(links, next_link(page));
    return response_of_json(GEOJSON_TYPE,
                            json_pack("{ss sO so sI}", "type", "FeatureCollection", "features",
                                      page->items, "links", links, "numberReturned",
                                      (json_int_t)json_array_size(page->items)));
}

HttpResponse *item_search_answer(const ServeCall *call, const char *collection, const char *id)
{
    ItemQuery query;
    TileError error;
    ItemPage page = {.call = call, .query = &query, .items = json_array()};
    SummaryList summaries = {0};
    bool ok = item_query_parse(call, &query, &error) &&
              summaries_read(call, collection, &summaries, &error);
    if (id) {
        list_free(&query.ids);
        list_add(&query.ids, id);
    }
    HttpResponse *response = ok && fill_page(&page, &summaries, &error)
                                 ? answer_with_page(&page, id)
                                 : call_failure(call, &error);
    summaries_free(&summaries);
    json_decref(page.items);
    item_query_free(&query);
    return response;
}
