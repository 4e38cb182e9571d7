#include "tileserve/summary.h"

#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/array.h"
#include "base/clock.h"
#include "base/json_support.h"
#include "base/memory.h"
#include "base/text_buffer.h"
#include "raster/tags.h"
#include "region/shapes.h"
#include "tileserve/summary.sql.inc"

static const double MIN_SECONDS_KEPT = 1, KEPT_PER_SECOND_SPENT = 30;

static const char *const TRIPLES[][4] = {
    {"red", "green", "blue", "true colour"},
    {"nir", "red", "green", "false colour"},
    {"swir1", "nir", "red", "shortwave infrared"},
};

typedef struct {
    CollectionSummary *summary;
    double expires;
} KeptSummary;

static KeptSummary *kept;
static size_t kept_count;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void add_level(CollectionSummary *summary, const json_t *entry)
{
    Level level = level_of_code(*member_text(entry, "code"));
    CellRange cells = {(int32_t)member_number(entry, "first_row"),
                       (int32_t)member_number(entry, "last_row"),
                       (int32_t)member_number(entry, "first_column"),
                       (int32_t)member_number(entry, "last_column")};
    summary->levels[summary->level_count++] = (LevelExtent){level, cells};
    summary->finest_level = MIN(summary->finest_level, level);
    Box first = cell_bounds((Cell){level, cells.first_row, cells.first_column});
    Box last = cell_bounds((Cell){level, cells.last_row, cells.last_column});
    Box box = summary->box;
    summary->box = (Box){fmin(box.west, first.west), fmin(box.south, first.south),
                         fmax(box.east, fmin(last.east, HALF_TURN)),
                         fmax(box.north, fmin(last.north, POLE_LATITUDE))};
}

static bool has_band(const json_t *bands, const char *name)
{
    for (size_t i = 0; i < json_array_size(bands); i++)
        if (tags_equal(json_array_get(bands, i), "band", name))
            return true;
    return false;
}

static void add_triple(CollectionSummary *summary, const json_t *bands, const char *const triple[4])
{
    if (has_band(bands, triple[0]) && has_band(bands, triple[1]) && has_band(bands, triple[2]))
        *ARRAY_APPEND(summary->layers, summary->layer_count) = (LayerChoice){
            text_copy(triple[3]), .bands = text_new("%s,%s,%s", triple[0], triple[1], triple[2])};
}

// The layer that has its algorithm's name comes first.
static void add_band(CollectionSummary *summary, const json_t *entry)
{
    const char *band = member_text(entry, "band");
    const char *id = member_text(entry, "id");
    bool is_plain = !summary->algorithm && !id && member_is_true(entry, "is_plain");
    LayerChoice layer = {.title = id || is_plain ? text_new("%s: %s", id ? id : "rasters", band)
                                                 : text_copy(band),
                         .bands = text_copy(band),
                         .mixes_counts = member_is_true(entry, "mixes_counts")};
    text_format(layer.id, sizeof layer.id, "%s", id ? id : "");
    text_format(layer.satellite, sizeof layer.satellite, "%s", is_plain ? "NA" : "");
    *ARRAY_APPEND(summary->layers, summary->layer_count) = layer;
    if (summary->algorithm && !id && strcmp(band, summary->algorithm) == 0) {
        memmove(summary->layers + 1, summary->layers, (summary->layer_count - 1) * sizeof layer);
        summary->layers[0] = layer;
    }
}

// `text` is what the query SUMMARY gives.
static CollectionSummary *parse_summary(const char *name, const char *text)
{
    json_t *answer = json_loads(text, 0, NULL);
    const char *algorithm = member_text(answer, "algorithm");
    CollectionSummary *summary = NEW(CollectionSummary);
    *summary = (CollectionSummary){
        .holders = 1,
        .algorithm = algorithm ? text_copy(algorithm) : NULL,
        .parameters = json_incref(json_object_get(answer, "parameters")),
        .files = member_number(answer, "files"),
        .first_day = (int)member_number(answer, "first_day"),
        .last_day = (int)member_number(answer, "last_day"),
        .has_undated = member_is_true(answer, "has_undated"),
        .has_periods = member_is_true(answer, "has_periods"),
        .finest_level = LEVEL_COUNT - 1,
        .box = {INFINITY, INFINITY, -INFINITY, -INFINITY},
    };
    text_format(summary->name, sizeof summary->name, "%s", name);
    const json_t *levels = json_object_get(answer, "levels");
    for (size_t i = 0; i < json_array_size(levels); i++)
        add_level(summary, json_array_get(levels, i));
    const json_t *bands = json_object_get(answer, "bands");
    for (size_t i = 0; i < COUNT_OF(TRIPLES); i++)
        add_triple(summary, bands, TRIPLES[i]);
    for (size_t i = 0; i < json_array_size(bands); i++)
        add_band(summary, json_array_get(bands, i));
    json_decref(answer);
    return summary;
}

void summary_release(CollectionSummary *summary)
{
    if (!summary || atomic_fetch_sub(&summary->holders, 1) > 1)
        return;
    for (size_t i = 0; i < summary->layer_count; i++) {
        free(summary->layers[i].title);
        free(summary->layers[i].bands);
    }
    free(summary->layers);
    free(summary->algorithm);
    json_decref(summary->parameters);
    free(summary);
}

// The lock is held.
static KeptSummary *entry_of(const char *collection)
{
    for (size_t i = 0; i < kept_count; i++)
        if (strcmp(kept[i].summary->name, collection) == 0)
            return &kept[i];
    return NULL;
}

// The first to find a summary expired renews it, and the others go on with the old one.
static CollectionSummary *find_kept(const char *collection, double deadline)
{
    CollectionSummary *summary = NULL;
    pthread_mutex_lock(&lock);
    KeptSummary *entry = entry_of(collection);
    if (entry && entry->expires < clock_seconds()) {
        entry->expires = deadline;
    } else if (entry) {
        summary = entry->summary;
        summary->holders++;
    }
    pthread_mutex_unlock(&lock);
    return summary;
}

// With no summary, it only forgets the old one.
static void keep(const char *collection, CollectionSummary *summary, double seconds_spent)
{
    double expires =
        clock_seconds() + fmax(MIN_SECONDS_KEPT, KEPT_PER_SECOND_SPENT * seconds_spent);
    pthread_mutex_lock(&lock);
    KeptSummary *old = entry_of(collection);
    if (old) {
        summary_release(old->summary);
        *old = kept[--kept_count];
    }
    if (summary) {
        summary->holders++;
        *ARRAY_APPEND(kept, kept_count) = (KeptSummary){summary, expires};
    }
    pthread_mutex_unlock(&lock);
}

CollectionSummary *summary_of(const ServeCall *call, const char *collection, TileError *error)
{
    CollectionSummary *summary = find_kept(collection, call->deadline);
    if (summary)
        return summary;
    char *text = NULL;
    double start = clock_seconds();
    bool ok = !is_collection_name(collection) ||
              db_reader_ask(call->db_reader, SUMMARY, SQL_VALUES(collection), &text, error);
    summary = text ? parse_summary(collection, text) : NULL;
    free(text);
    keep(collection, summary, clock_seconds() - start);
    if (ok && !summary)
        error_set_unknown(error, "collection", collection);
    return summary;
}

static bool add_summary(const ServeCall *call, const char *collection, SummaryList *list,
                        TileError *error)
{
    CollectionSummary *summary = summary_of(call, collection, error);
    if (!summary)
        return false;
    // NOLINTNEXTLINE(bugprone-sizeof-expression): the array holds pointers
    *ARRAY_APPEND(list->items, list->count) = summary;
    return true;
}

bool summaries_read(const ServeCall *call, const char *collection, SummaryList *list,
                    TileError *error)
{
    if (collection)
        return add_summary(call, collection, list, error);
    char *text = NULL;
    if (!db_reader_ask(call->db_reader, NAMES, NO_VALUES, &text, error))
        return false;
    json_t *names = json_loads(text, 0, NULL);
    bool ok = true;
    for (size_t i = 0; ok && item_text(names, i); i++)
        ok = add_summary(call, item_text(names, i), list, error);
    json_decref(names);
    free(text);
    return ok;
}

void summaries_free(SummaryList *list)
{
    for (size_t i = 0; i < list->count; i++)
        summary_release(list->items[i]);
    free(list->items);
}

static json_t *describe_layers(const CollectionSummary *summary)
{
    json_t *layers = json_array();
    for (size_t i = 0; i < summary->layer_count; i++) {
        const LayerChoice *layer = &summary->layers[i];
        json_array_append_new(layers, json_pack("{ss ss ss* ss*}", "title", layer->title, "bands",
                                                layer->bands, "id", layer->id[0] ? layer->id : NULL,
                                                "satellite",
                                                layer->satellite[0] ? layer->satellite : NULL));
    }
    Box box = summary->box;
    return json_pack("{ss ss? sO s[ffff] sf so}", "name", summary->name, "algorithm",
                     summary->algorithm, "parameters", summary->parameters, "bbox", box.west,
                     box.south, box.east, box.north, "pixel",
                     level_pixel_degrees(summary->finest_level), "layers", layers);
}

HttpResponse *serve_layers(const ServeCall *call)
{
    TileError error;
    SummaryList summaries = {0};
    if (!summaries_read(call, NULL, &summaries, &error)) {
        summaries_free(&summaries);
        return call_failure(call, &error);
    }
    json_t *collections = json_array();
    for (size_t i = 0; i < summaries.count; i++)
        json_array_append_new(collections, describe_layers(summaries.items[i]));
    summaries_free(&summaries);
    return response_of_json(JSON_TYPE, json_pack("{so}", "collections", collections));
}
