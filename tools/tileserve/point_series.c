#include "tileserve/point_series.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "archive/tile_list.h"
#include "base/json_support.h"
#include "raster/calibrated.h"
#include "render/class_names.h"
#include "search/result.h"
#include "search/search.h"
#include "tileserve/files.h"
#include "tileserve/summary.h"

enum { MAX_SAMPLED_TILES = 10000 };

// A search, with the SQL that goes before and after its query.
typedef struct {
    Filter filter;
    const char *bands, *id, *satellite; // the filter points to these
    const char *columns, *before, *after;
    PGresult *rows;
} SeriesQuery;

static bool run_search(void *context, Catalog *catalog, TileError *error)
{
    SeriesQuery *query = context;
    Search search;
    bool ok = search_prepare(&catalog->database, &query->filter, query->columns, &search, error);
    char *text = text_new("%s%s%s", query->before, ok ? search.query.text : "", query->after);
    query->rows = ok ? sql_query(&catalog->database, text, search_values(&search), error) : NULL;
    free(text);
    search_free(&search);
    return query->rows != NULL;
}

static bool find_rows(const ServeCall *call, FilterOptions options, SeriesQuery *query,
                      TileError *error)
{
    query->bands = call_parameter(call, "bands");
    query->id = call_parameter(call, "id");
    query->satellite = call_parameter(call, "satellite");
    options.satellites = (CliWords){&query->satellite, query->satellite != NULL};
    options.collection = call_parameter(call, "collection");
    options.from = call_parameter(call, "from");
    options.to = call_parameter(call, "to");
    options.bands = (CliWords){&query->bands, query->bands != NULL};
    options.ids = (CliWords){&query->id, query->id != NULL};
    if (!options.collection)
        error_set(error, "needs the parameter collection");
    if (!options.collection || !filter_parse(&options, &query->filter, error))
        return fail_usage(error);
    CollectionSummary *summary = summary_of(call, options.collection, error);
    bool is_known = summary != NULL;
    summary_release(summary);
    return is_known && db_reader_run(call->db_reader, run_search, query, error);
}

// Counts of different scenes cannot be compared, but their reflectance can.
static void add_reflectance(const Raster *raster, int x, int y, json_t *row)
{
    CalibratedRaster calibrated = {.raster = *raster};
    float toa = NAN;
    calibrated_read_tags(&calibrated);
    if (!calibrated.stores_reflectance && calibrated_has(&calibrated, TILE_REFLECTANCE))
        calibrated_measure(&calibrated, TILE_REFLECTANCE, y, x, 1, &toa);
    if (isfinite(toa))
        json_object_set_new(row, "toa", json_real(toa));
}

// A point on an edge belongs to the pixel east and north of it, as it does to that cell.
static bool read_value(const ListedTile *tile, Point point, json_t *row, TileError *error)
{
    const double nudge = 1e-6;
    Box box = cell_bounds(tile->name.cell);
    double pixel = level_pixel_degrees(tile->name.cell.level);
    int x = (int)MIN(fmod(point.longitude - box.west + 360, 360) / pixel + nudge, TILE_SIZE - 1);
    int y = TILE_SIZE - 1 - (int)MIN((point.latitude - box.south) / pixel + nudge, TILE_SIZE - 1);
    Raster raster = {0};
    double value = NAN;
    bool ok = listed_tile_read(tile, y, 1, &raster, error);
    if (ok) {
        raster_stored(&raster, (size_t)y * TILE_SIZE + (size_t)x, 1, &value);
        value = value * raster.scale + raster.offset;
        json_object_set_new(row, "value", isfinite(value) ? json_real(value) : json_null());
        add_reflectance(&raster, x, y, row);
        Tags *names = class_names_read(raster.tags);
        if (class_name(names, value))
            json_object_set_new(row, "class", json_string(class_name(names, value)));
        json_decref(names);
    }
    raster_free(&raster);
    return ok;
}

static json_t *describe_row(const SearchResult *result)
{
    static const char *const KEYS[] = {"date", "time",  "scene",    "level", "band",
                                       "role", "layer", "quantity", "units"};
    json_t *all = result_properties(result);
    json_t *row = json_object();
    for (size_t i = 0; i < COUNT_OF(KEYS); i++)
        json_object_set(row, KEYS[i], json_object_get(all, KEYS[i]));
    json_decref(all);
    return row;
}

static bool add_values(const ServeCall *call, const SeriesQuery *query, json_t *values,
                       TileError *error)
{
    Point point = {query->filter.box.west, query->filter.box.south};
    for (int i = 0; i < PQntuples(query->rows); i++) {
        char path[PATH_MAX];
        struct stat status;
        SearchResult result = {
            .rows = query->rows, .row = i, .collection = query->filter.collection};
        if (!tile_row_name(query->rows, i, &result.name, error) || !call_check_time(call, error))
            return false;
        if (!file_of_tile(call->archive, result.collection, &result.name, path, &status)) {
            if (!check_tile_was_removed(call->archive, result.collection, &result.name, error))
                return false;
            continue;
        }
        json_t *row = describe_row(&result);
        json_array_append_new(values, row);
        if (!read_value(&(ListedTile){.path = path, .name = result.name}, point, row, error))
            return false;
    }
    return true;
}

static bool check_count(const PGresult *rows, TileError *error)
{
    if (PQntuples(rows) <= MAX_SAMPLED_TILES)
        return true;
    error_set(error, "has over %d tiles there; give bands, from or to", MAX_SAMPLED_TILES);
    return fail_usage(error);
}

HttpResponse *serve_point_series(const ServeCall *call)
{
    char limit[NUMBER_TEXT_SIZE];
    text_format(limit, sizeof limit, "%d", MAX_SAMPLED_TILES + 1);
    FilterOptions options = {.point = call_parameter(call, "point"), .limit = limit};
    if (!options.point)
        return response_of_error(RESPONSE_BAD_REQUEST, "needs the parameter point, as LON,LAT");
    SeriesQuery query = {.columns = RESULT_COLUMNS,
                         .before = "SELECT * FROM (",
                         .after = ") AS found ORDER BY day, satellite, sensor, id, level, band"};
    json_t *values = json_array();
    TileError error;
    bool ok =
        call_check_parameters(call, " collection point bands id satellite from to ", &error) &&
        find_rows(call, options, &query, &error) && check_count(query.rows, &error) &&
        add_values(call, &query, values, &error);
    PQclear(query.rows);
    json_t *answer = json_pack("{so}", "values", values);
    if (ok)
        return response_of_json(JSON_TYPE, answer);
    json_decref(answer);
    return call_failure(call, &error);
}

HttpResponse *serve_dates(const ServeCall *call)
{
    SeriesQuery query = {
        .columns = "day",
        .before =
            "SELECT json_build_object('dates', ARRAY(SELECT to_char(day, 'FM0000-00-00') FROM (",
        .after = ") AS found WHERE day > 0 GROUP BY day ORDER BY day))"};
    TileError error;
    FilterOptions options = {.bbox = call_parameter(call, "bbox"), .all_processings = true};
    bool ok = call_check_parameters(call, " collection bbox bands id satellite from to ", &error) &&
              find_rows(call, options, &query, &error);
    HttpResponse *response = ok ? response_of_text(JSON_TYPE, text_copy(sql_text(query.rows, 0, 0)))
                                : call_failure(call, &error);
    PQclear(query.rows);
    return response;
}
