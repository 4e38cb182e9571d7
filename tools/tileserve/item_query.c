#include "tileserve/item_query.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/json_support.h"
#include "base/options.h"
#include "base/text_buffer.h"
#include "base/utc.h"
#include "region/overlap.h"
#include "stac/item.h"

#define KEYS " collections ids bbox intersects datetime limit token query fields "

enum { USUAL_LIMIT = 100, MAX_LIMIT = 500 };

static const char *const OPERATORS[] = {"eq", "neq", "lt", "lte", "gt", "gte"};

// In an address, a list has commas between its parts, and an object is JSON.
static json_t *value_of_parameter(const char *key, const char *text)
{
    if (strcmp(key, "collections") == 0 || strcmp(key, "ids") == 0) {
        StringList words = {0};
        list_add_words(&words, text, ",");
        json_t *list = array_of_list(&words);
        list_free(&words);
        return list;
    }
    if (strcmp(key, "datetime") == 0 || strcmp(key, "token") == 0)
        return json_string(text);
    char *whole = text_new(strcmp(key, "bbox") == 0 ? "[%s]" : "%s", text);
    json_t *value = json_loads(whole, JSON_DECODE_ANY, NULL);
    free(whole);
    return value ? value : json_string(text);
}

static bool read_asked(const ServeCall *call, json_t **asked, TileError *error)
{
    const char *key = NULL;
    json_t *value = NULL;
    void *next = NULL;
    *asked = call->http->body ? json_loads(call->http->body, 0, NULL) : json_object();
    if (!json_is_object(*asked))
        return fail(error, "the body is no JSON object");
    json_object_foreach ((json_t *)call->http->parameters, key, value)
        if (json_string_length(value) > 0)
            json_object_set_new(*asked, key, value_of_parameter(key, json_string_value(value)));
    json_object_foreach_safe (*asked, next, key, value) {
        if (json_is_null(value))
            json_object_del(*asked, key);
        else if (!*key || !option_is_among(KEYS, &(CliOption){.name = key}))
            return fail(error, "a search has no key %s; see tileserve(1)", key);
    }
    return true;
}

static bool read_list(const json_t *asked, const char *key, StringList *list, TileError *error)
{
    const json_t *value = json_object_get(asked, key);
    *list = array_texts(value);
    return !value || (json_is_array(value) && list->count == json_array_size(value)) ||
           fail(error, "%s: expected a list of texts", key);
}

static void widen_to_hold(const json_t *value, Box *box)
{
    if (json_is_number(json_array_get(value, 0))) {
        double longitude = json_number_value(json_array_get(value, 0));
        double latitude = json_number_value(json_array_get(value, 1));
        *box = (Box){fmin(box->west, longitude), fmin(box->south, latitude),
                     fmax(box->east, longitude), fmax(box->north, latitude)};
        return;
    }
    if (json_is_object(value)) {
        widen_to_hold(json_object_get(value, "coordinates"), box);
        widen_to_hold(json_object_get(value, "geometries"), box);
    }
    for (size_t i = 0; i < json_array_size(value); i++)
        widen_to_hold(json_array_get(value, i), box);
}

static bool read_place(ItemQuery *query, TileError *error)
{
    bool has_bbox = json_object_get(query->asked, "bbox") != NULL;
    Box *box = &query->box;
    query->geometry = json_object_get(query->asked, "intersects");
    query->has_box = has_bbox || query->geometry;
    if (has_bbox && query->geometry)
        return fail(error, "give bbox or intersects, not both");
    *box = (Box){INFINITY, INFINITY, -INFINITY, -INFINITY};
    widen_to_hold(query->geometry, box);
    size_t count = json_array_size(json_object_get(query->asked, "bbox"));
    bool is_read = !has_bbox ||
                   ((count == 4 || count == 6) && stac_box(&(StacItem){.json = query->asked}, box));
    if (query->has_box && !(is_read && box->south <= box->north))
        return fail(error, "expected bbox as WEST,SOUTH,EAST,NORTH, or intersects as a geometry");
    *box = (Box){fmin(fmax(box->west, -HALF_TURN), HALF_TURN),
                 fmin(fmax(box->south, -POLE_LATITUDE), POLE_LATITUDE),
                 fmin(fmax(box->east, -HALF_TURN), HALF_TURN),
                 fmin(fmax(box->north, -POLE_LATITUDE), POLE_LATITUDE)};
    return true;
}

static bool read_end(const char *text, size_t length, int64_t *time)
{
    char copy[2 * UTC_TEXT_SIZE];
    return text_format(copy, sizeof copy, "%.*s", (int)length, text) &&
           (!*copy || strcmp(copy, "..") == 0 || utc_parse(copy, time));
}

static bool read_period(ItemQuery *query, TileError *error)
{
    const char *text = member_text(query->asked, "datetime");
    const char *slash = text ? strchr(text, '/') : NULL;
    const char *last = slash ? slash + 1 : text;
    query->first_time = INT64_MIN;
    query->last_time = INT64_MAX;
    return !json_object_get(query->asked, "datetime") ||
           (text && read_end(text, strcspn(text, "/"), &query->first_time) &&
            read_end(last, strlen(last), &query->last_time) &&
            query->first_time <= query->last_time) ||
           fail(error, "datetime: expected a time, or FIRST/LAST with .. for an open end");
}

static bool read_conditions(ItemQuery *query, TileError *error)
{
    const char *property = NULL;
    const char *name = NULL;
    json_t *tests = NULL;
    const json_t *value = NULL;
    query->conditions = json_object_get(query->asked, "query");
    bool ok = !query->conditions || json_is_object(query->conditions);
    json_object_foreach ((json_t *)query->conditions, property, tests) {
        ok &= json_is_object(tests);
        json_object_foreach (tests, name, value)
            ok &= text_choice(name, OPERATORS, COUNT_OF(OPERATORS)) >= 0;
    }
    return ok ||
           fail(error,
                "query: expected {PROPERTY: {OPERATOR: VALUE}}, with eq, neq, lt, lte, gt or gte");
}

bool item_query_parse(const ServeCall *call, ItemQuery *query, TileError *error)
{
    *query = (ItemQuery){0};
    if (!read_asked(call, &query->asked, error) ||
        !read_list(query->asked, "collections", &query->collections, error) ||
        !read_list(query->asked, "ids", &query->ids, error) || !read_place(query, error) ||
        !read_period(query, error) || !read_conditions(query, error))
        return fail_usage(error);
    const json_t *limit = json_object_get(query->asked, "limit");
    query->limit = limit ? (long)MIN(json_integer_value(limit), MAX_LIMIT) : USUAL_LIMIT;
    query->token = member_text(query->asked, "token");
    if (query->limit > 0)
        return true;
    error_set(error, "limit: expected a whole number above 0");
    return fail_usage(error);
}

void item_query_free(ItemQuery *query)
{
    json_decref(query->asked);
    list_free(&query->collections);
    list_free(&query->ids);
}

static bool passes(const json_t *own, const char *name, const json_t *value)
{
    double order = stac_number(own) - stac_number(value);
    if (json_is_string(own) && json_is_string(value))
        order = (double)strcmp(json_string_value(own), json_string_value(value));
    const bool results[] = {order == 0, own && order != 0, (order < 0),
                            order <= 0, (order > 0),       order >= 0};
    int index = text_choice(name, OPERATORS, COUNT_OF(OPERATORS));
    return index >= 0 && results[index];
}

static bool meets_geometry(const json_t *geometry, const StacItem *item)
{
    Box box;
    if (!geometry || !stac_box(item, &box))
        return true;
    Region *cell = region_of_box(box);
    bool meets = region_meets_geometry(cell, geometry);
    region_free(cell);
    return meets;
}

bool item_query_admits(const ItemQuery *query, json_t *json)
{
    const StacItem item = {.json = json};
    const char *property = NULL;
    const char *name = NULL;
    json_t *tests = NULL;
    const json_t *value = NULL;
    json_object_foreach ((json_t *)query->conditions, property, tests)
        json_object_foreach (tests, name, value)
            if (!passes(stac_property(&item, property), name, value))
                return false;
    int64_t first = 0;
    int64_t last = 0;
    return (query->ids.count == 0 || list_has(&query->ids, member_text(json, "id"))) &&
           (!stac_times(&item, &first, &last) ||
            (last >= query->first_time && first <= query->last_time)) &&
           meets_geometry(query->geometry, &item);
}
