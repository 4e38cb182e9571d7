#include "federation/site_search.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "archive/stored.h"
#include "base/json_support.h"
#include "base/report.h"
#include "order/request_filter.h"
#include "raster/tags.h"
#include "search/search.h"

// Every site's first page is held at once.
enum { FIRST_PAGE = 1000, LATER_PAGES = 20000, MAX_COLUMNS = 32 };

const char *const SEARCH_COLUMNS[SEARCH_KINDS] = {
    NULL, TILE_ROW_KEY, RESULT_COLUMNS,
    TILE_ROW_KEY ", bytes, valid_fraction, concat(checksum, fingerprint, calibration_fingerprint)"};

typedef struct {
    SiteSearch *search;
    const Filter *filter;
    Search local;
    long version; // the newest that any site has
    int column_count;
} Round;

static long room_left(const Round *round, long max)
{
    long room = round->filter->limit - round->search->found;
    return round->filter->limit >= 0 && room < max ? room : max;
}

static json_t *question_for(const Round *round, const char *collection, const char *after,
                            long page)
{
    json_t *filter = request_filter_keys(round->search->request);
    if (collection) {
        json_object_del(filter, "product");
        json_object_del(filter, "parameter");
        json_object_set_new(filter, "collection", json_string(collection));
    }
    return json_pack("{so si ss* sI}", "filter", filter, "kind", (int)round->search->kind, "after",
                     after, "page", (json_int_t)room_left(round, page));
}

// -1 unless it is a collection that was asked for.
static long version_of(const Filter *filter, const char *collection)
{
    if (!collection || !is_collection_name(collection))
        return -1;
    if (!filter->product)
        return strcmp(collection, filter->collection) == 0 ? 0 : -1;
    size_t length = strcspn(filter->product, "@");
    return strncmp(collection, filter->product, length) == 0 && collection[length] == '-'
               ? strtol(collection + length + 1, NULL, 10)
               : -1;
}

static bool take_local_rows(void *context, const PGresult *rows, TileError *error)
{
    Round *round = context;
    round->search->found += PQntuples(rows);
    return round->search->handler(round->search->context, NULL, round->local.collection, rows,
                                  error);
}

static bool search_here(Round *round, TileError *error)
{
    SiteSearch *search = round->search;
    const Search *local = &round->local;
    if (version_of(round->filter, local->collection) != round->version)
        return true;
    return search->kind == SEARCH_COUNT
               ? sql_number(search->client.database, local->query.text, search_values(local),
                            &search->found, error)
               : sql_stream(search->client.database, local->query.text, search_values(local),
                            take_local_rows, round, error);
}

static bool set_row(PGresult *rows, int row, const json_t *values, char name[TILE_TEXT_SIZE])
{
    for (int column = 0; column < PQnfields(rows); column++) {
        const json_t *value = json_array_get(values, (size_t)column);
        int length = json_is_string(value) ? (int)json_string_length(value) : -1;
        if (!value || (length < 0 && column < TILE_ROW_KEY_COLUMNS) ||
            !PQsetvalue(rows, row, column, (char *)json_string_value(value), length))
            return false;
    }
    TileName tile;
    TileError ignored;
    return tile_row_name(rows, row, &tile, &ignored) &&
           tile_name_parse(tile_name_format(&tile, name), &tile, &ignored);
}

// As this site's own search would give them. Returns NULL if they make no sense.
static PGresult *rows_of(const Round *round, const json_t *tiles, char last[TILE_TEXT_SIZE])
{
    PGresAttDesc columns[MAX_COLUMNS] = {0};
    PGresult *rows = PQmakeEmptyPGresult(NULL, PGRES_TUPLES_OK);
    bool ok = json_is_array(tiles) && PQsetResultAttrs(rows, round->column_count, columns);
    long count = room_left(round, (long)json_array_size(tiles));
    for (int row = 0; ok && row < count; row++)
        ok = set_row(rows, row, json_array_get(tiles, (size_t)row), last);
    if (ok)
        return rows;
    PQclear(rows);
    return NULL;
}

static void note_silence(SiteSearch *search, const char *site, const TileError *fault)
{
    if (!json_object_get(search->silent_sites, site))
        report_warning("%s", fault->message);
    json_object_set(search->silent_sites, site, json_true());
}

// Leaves `last` empty if no page is to follow.
static bool take_page(Round *round, const char *site, const char *collection, const json_t *answer,
                      char last[TILE_TEXT_SIZE], TileError *error)
{
    SiteSearch *search = round->search;
    last[0] = '\0';
    PGresult *rows = rows_of(round, json_object_get(answer, "tiles"), last);
    search->found += PQntuples(rows);
    if (!rows || !member_is_true(answer, "has_more") || room_left(round, 1) == 0)
        last[0] = '\0';
    if (!rows) {
        error_set(error, "%s: its answer cannot be read", site);
        note_silence(search, site, error);
        return true;
    }
    bool ok = search->handler(search->context, site, collection, rows, error);
    PQclear(rows);
    return ok;
}

static bool search_there(Round *round, const RpcRequest *first, TileError *error)
{
    SiteSearch *search = round->search;
    const char *collection = tags_get(first->answer, "collection");
    if (version_of(round->filter, collection) != round->version || round->version < 0)
        return true;
    if (search->kind == SEARCH_COUNT) {
        long count = (long)json_integer_value(json_object_get(first->answer, "count"));
        search->found +=
            room_left(round, count > 0 && count < LONG_MAX - search->found ? count : 0);
        return true;
    }
    char last[TILE_TEXT_SIZE];
    bool ok = take_page(round, first->site, collection, first->answer, last, error);
    while (ok && last[0]) {
        json_t *answer = site_ask(&search->client, first->site, KIND_SEARCH,
                                  question_for(round, collection, last, LATER_PAGES), error);
        if (!answer) {
            error_set(error, "%s; its list is cut short", error->message);
            note_silence(search, first->site, error);
            break;
        }
        ok = take_page(round, first->site, collection, answer, last, error);
        json_decref(answer);
    }
    return ok;
}

static bool count_columns(Round *round, TileError *error)
{
    const char *columns = SEARCH_COLUMNS[round->search->kind];
    char *query = text_new("SELECT %s FROM tile LIMIT 0", columns ? columns : "");
    PGresult *none = sql_query(round->search->client.database, query, NO_VALUES, error);
    round->column_count = PQnfields(none);
    PQclear(none);
    free(query);
    return none != NULL;
}

static bool search_all(Round *round, TileError *error)
{
    SiteSearch *search = round->search;
    RpcRequests firsts = {0};
    json_t *question = question_for(round, NULL, NULL, FIRST_PAGE);
    bool ok = count_columns(round, error) &&
              sites_ask_all(&search->client, KIND_SEARCH, question, &firsts, error);
    json_decref(question);
    round->version = version_of(round->filter, round->local.collection);
    for (size_t i = 0; ok && i < firsts.count; i++) {
        const RpcRequest *it = &firsts.items[i];
        long version = version_of(round->filter, tags_get(it->answer, "collection"));
        round->version = version > round->version ? version : round->version;
        if (!it->answer && !it->is_private)
            note_silence(search, it->site, &it->fault);
    }
    ok = ok && search_here(round, error);
    for (size_t i = 0; ok && i < firsts.count; i++)
        ok = search_there(round, &firsts.items[i], error);
    rpc_requests_free(&firsts);
    return ok;
}

bool site_search(SiteSearch *search, TileError *error)
{
    RequestFilter selection;
    search->found = 0;
    Round round = {search, &selection.filter, .version = -1};
    bool ok = request_filter_open(search->request, &selection, error) &&
              search_prepare(search->client.database, round.filter, SEARCH_COLUMNS[search->kind],
                             &round.local, error) &&
              search_all(&round, error);
    search_free(&round.local);
    request_filter_close(&selection);
    return ok;
}
