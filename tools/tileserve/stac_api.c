#include "tileserve/stac_api.h"

#include <stdlib.h>
#include <string.h>

#include "base/text_buffer.h"
#include "base/utc.h"
#include "tileserve/item_search.h"
#include "tileserve/summary.h"

#define STAC_CLASS(name) "https://api.stacspec.org/v1.0.0/" name
#define FEATURES_CLASS(name) "http://www.opengis.net/spec/ogcapi-features-1/1.0/conf/" name

json_t *stac_api_link(const ServeCall *call, const char *relation, const char *type,
                      const char *path_format, ...)
{
    TextBuffer href = {0};
    va_list arguments;
    va_start(arguments, path_format);
    buffer_add(&href, "%s", call->http->base);
    buffer_add_list(&href, path_format, arguments);
    va_end(arguments);
    json_t *link = json_pack("{ss ss ss}", "rel", relation, "type", type, "href", href.text);
    free(href.text);
    return link;
}

static json_t *conformance(void)
{
    return json_pack("[sssssss]", STAC_CLASS("core"), STAC_CLASS("collections"),
                     STAC_CLASS("ogcapi-features"), STAC_CLASS("item-search"),
                     STAC_CLASS("item-search#query"), FEATURES_CLASS("core"),
                     FEATURES_CLASS("geojson"));
}

static json_t *search_link(const ServeCall *call, const char *method)
{
    json_t *link = stac_api_link(call, "search", GEOJSON_TYPE, "/stac/search");
    json_object_set_new(link, "method", json_string(method));
    return link;
}

static json_t *describe_catalogue(const ServeCall *call, const SummaryList *summaries)
{
    json_t *links = json_pack("[oooooo]", stac_api_link(call, "self", JSON_TYPE, "/stac"),
                              stac_api_link(call, "root", JSON_TYPE, "/stac"),
                              stac_api_link(call, "conformance", JSON_TYPE, "/stac/conformance"),
                              stac_api_link(call, "data", JSON_TYPE, "/stac/collections"),
                              search_link(call, "GET"), search_link(call, "POST"));
    for (size_t i = 0; i < summaries->count; i++)
        json_array_append_new(links, stac_api_link(call, "child", JSON_TYPE, "/stac/collections/%s",
                                                   summaries->items[i]->name));
    return json_pack("{ss ss ss ss so so}", "type", "Catalog", "stac_version", "1.0.0", "id",
                     "decitile", "description", "The tiles of one Decitile archive.", "conformsTo",
                     conformance(), "links", links);
}

// Undated tiles hold for all time, and the end of a period is not indexed, so those ends are open.
static json_t *interval_of(const CollectionSummary *summary)
{
    char first[UTC_TEXT_SIZE];
    char last[UTC_TEXT_SIZE];
    if (summary->has_undated)
        return json_pack("[nn]");
    utc_format(utc_start_of_day(summary->first_day), first);
    utc_format(utc_start_of_day(summary->last_day) + SECONDS_PER_DAY - 1, last);
    return json_pack("[ss?]", first, summary->has_periods ? NULL : last);
}

static json_t *describe_collection(const ServeCall *call, const CollectionSummary *summary)
{
    const char *name = summary->name;
    const char *algorithm = summary->algorithm;
    Box box = summary->box;
    // clang-format off
    return json_pack("{ss ss ss so ss s{s{s[[ffff]]} s{s[o]}} s[oooo]}",
        "type", "Collection",
        "stac_version", "1.0.0",
        "id", name,
        "description", algorithm ? json_sprintf("Products of %s.", algorithm) : json_string("Tiles as they were cut."),
        "license", "various",
        "extent",
            "spatial", "bbox", box.west, box.south, box.east, box.north,
            "temporal", "interval", interval_of(summary),
        "links",
            stac_api_link(call, "self", JSON_TYPE, "/stac/collections/%s", name),
            stac_api_link(call, "root", JSON_TYPE, "/stac"),
            stac_api_link(call, "parent", JSON_TYPE, "/stac"),
            stac_api_link(call, "items", GEOJSON_TYPE, "/stac/collections/%s/items", name));
    // clang-format on
}

static json_t *list_collections_of(const ServeCall *call, const SummaryList *summaries)
{
    json_t *collections = json_array();
    for (size_t i = 0; i < summaries->count; i++)
        json_array_append_new(collections, describe_collection(call, summaries->items[i]));
    return json_pack("{so s[oo]}", "collections", collections, "links",
                     stac_api_link(call, "self", JSON_TYPE, "/stac/collections"),
                     stac_api_link(call, "root", JSON_TYPE, "/stac"));
}

static json_t *describe_first(const ServeCall *call, const SummaryList *summaries)
{
    return describe_collection(call, summaries->items[0]);
}

typedef json_t *SummaryDescriber(const ServeCall *call, const SummaryList *summaries);

// `collection` is NULL for all of them.
static HttpResponse *describe(const ServeCall *call, SummaryDescriber *describer,
                              const char *collection)
{
    TileError error;
    SummaryList summaries = {0};
    HttpResponse *response = summaries_read(call, collection, &summaries, &error)
                                 ? response_of_json(JSON_TYPE, describer(call, &summaries))
                                 : call_failure(call, &error);
    summaries_free(&summaries);
    return response;
}

static HttpResponse *follow_path(const ServeCall *call, const StringList *parts)
{
    char **part = parts->items;
    if (parts->count == 0)
        return describe(call, describe_catalogue, NULL);
    if (parts->count == 1 && strcmp(part[0], "conformance") == 0)
        return response_of_json(JSON_TYPE, json_pack("{so}", "conformsTo", conformance()));
    if (parts->count == 1 && strcmp(part[0], "search") == 0)
        return item_search_answer(call, NULL, NULL);
    bool is_in_collections = strcmp(part[0], "collections") == 0;
    if (is_in_collections && parts->count == 1)
        return describe(call, list_collections_of, NULL);
    if (is_in_collections && parts->count == 2)
        return describe(call, describe_first, part[1]);
    if (is_in_collections && parts->count <= 4 && strcmp(part[2], "items") == 0)
        return item_search_answer(call, part[1], part[3]);
    return response_of_error(RESPONSE_NOT_FOUND, "no such route; see tileserve(1)");
}

HttpResponse *serve_stac(const ServeCall *call)
{
    StringList parts = {0};
    list_add_words(&parts, call->rest, "/");
    HttpResponse *response = follow_path(call, &parts);
    list_free(&parts);
    return response;
}
