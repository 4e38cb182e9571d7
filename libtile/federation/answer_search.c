// One page of the tiles that match another site's search.
#include <stdlib.h>

#include "federation/rpc_server.h"
#include "federation/site_search.h"
#include "order/request_filter.h"
#include "raster/tags.h"
#include "search/search.h"

enum { MAX_PAGE = 20000 };

// GDAL would follow a link in a stranger's GeoJSON, so it gets the bare geometries.
static bool strip_region(Database *database, Request *filter, TileError *error)
{
    const json_t *region = json_object_get(filter, "region");
    if (!region)
        return true;
    char *text = json_dumps(region, JSON_COMPACT | JSON_ENCODE_ANY);
    json_t *bare = sql_json(database, "SELECT check_region($1)", SQL_VALUES(text), error);
    free(text);
    return json_object_set_new(filter, "region", bare) == 0;
}

static json_t *tiles_of(const PGresult *rows)
{
    json_t *tiles = json_array();
    for (int row = 0; row < PQntuples(rows); row++) {
        json_t *values = json_array();
        for (int column = 0; column < PQnfields(rows); column++) {
            const char *text = sql_text(rows, row, column);
            json_array_append_new(values, text ? json_string_nocheck(text) : json_null());
        }
        json_array_append_new(tiles, values);
    }
    return tiles;
}

static json_t *run_search(Database *database, const Filter *filter, SearchKind kind,
                          TileError *error)
{
    Search search;
    long is_shared = 0;
    PGresult *rows = NULL;
    json_t *answer = NULL;
    bool ok = search_prepare(database, filter, SEARCH_COLUMNS[kind], &search, error) &&
              sql_number(database, "SELECT ($1 = ANY (setting_list('share')))::integer",
                         SQL_VALUES(search.collection), &is_shared, error);
    if (ok && is_shared)
        rows = sql_query(database, search.query.text, search_values(&search), error);
    if (ok && !is_shared)
        answer = json_object();
    else if (ok && kind == SEARCH_COUNT)
        answer = json_pack("{ss sI}", "collection", search.collection, "count",
                           (json_int_t)sql_long(rows, 0, 0));
    else if (ok)
        answer = json_pack("{ss so sb}", "collection", search.collection, "tiles", tiles_of(rows),
                           "has_more", PQntuples(rows) == filter->limit);
    PQclear(rows);
    search_free(&search);
    return answer;
}

// {filter, kind, page, after} gives {collection, count} or {collection, tiles, has_more}, or {} if
// no such collection is shared.
json_t *answer_search(Catalog *catalog, const char *client, json_t *request, TileError *error)
{
    (void)client;
    Request *filter = json_object_get(request, "filter");
    json_int_t kind = json_integer_value(json_object_get(request, "kind"));
    json_int_t page = json_integer_value(json_object_get(request, "page"));
    const char *after = tags_get(request, "after");
    TileName last;
    if (kind < 0 || kind >= SEARCH_KINDS || !strip_region(&catalog->database, filter, error) ||
        (after && !tile_name_parse(after, &last, error)))
        return NULL;
    RequestFilter selection;
    json_t *answer = NULL;
    if (request_filter_open(filter, &selection, error)) {
        selection.filter.after = after ? &last : NULL;
        if (kind != SEARCH_COUNT)
            selection.filter.limit = page >= 0 && page < MAX_PAGE ? page : MAX_PAGE;
        answer = run_search(&catalog->database, &selection.filter, (SearchKind)kind, error);
    }
    request_filter_close(&selection);
    return answer;
}
