#include "tileserve/layer.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "search/filter.h"
#include "sensor/sensor.h"

// A band that the summary lists by its role may also be asked for by its name, so only the
// catalogue can tell that there is none.
static bool take_bands(const char *list, MapLayer *layer, TileError *error)
{
    StringList words = {0};
    list_add_words(&words, list, ", ");
    bool ok = words.count == 1 || words.count == CHANNELS;
    for (size_t i = 0; ok && i < words.count; i++) {
        char *band = layer->bands[layer->band_count++];
        ok = text_format(band, BAND_SIZE, "%s", sensor_band_number(words.items[i])) &&
             !band[strspn(band, WORD_CHARACTERS)];
        for (; *band; band++)
            *band = (char)tolower((unsigned char)*band);
    }
    list_free(&words);
    return ok || fail(error, "bands=%s: expected one band, or three for red, green and blue", list);
}

// A layer may be one map among several that have the same band, so its ID goes with it.
static bool take_default_layer(MapLayer *layer, TileError *error)
{
    const CollectionSummary *summary = layer->summary;
    const LayerChoice *chosen = summary->layers;
    for (size_t i = summary->layer_count; layer->id[0] && i-- > 0;)
        if (strcmp(summary->layers[i].id, layer->id) == 0)
            chosen = &summary->layers[i];
    if (!layer->id[0])
        memcpy(layer->id, chosen->id, sizeof layer->id);
    return take_bands(chosen->bands, layer, error);
}

static bool mixes_counts(const MapLayer *layer)
{
    const CollectionSummary *summary = layer->summary;
    for (size_t i = 0; i < summary->layer_count; i++)
        if (summary->layers[i].mixes_counts &&
            strcmp(summary->layers[i].bands, layer->bands[0]) == 0)
            return !layer->id[0] && !layer->satellite[0];
    return false;
}

static bool take_options(const ServeCall *call, LayerName name, MapLayer *layer, TileError *error)
{
    const char *id = name.id ? name.id : call_parameter(call, "id");
    Filter filter;
    const char *range = call_parameter(call, "range");
    FilterOptions options = {.from = call_parameter(call, "from"),
                             .to = call_parameter(call, "to")};
    if (!filter_parse(&options, &filter, error))
        return false;
    layer->first_day = filter.first_day;
    layer->last_day = filter.last_day;
    if (id && !name_is_field(id, ID_SIZE))
        return fail(error, "id=%s: expected a scene's ID", id);
    text_format(layer->id, ID_SIZE, "%s", id ? id : "");
    const char *satellite = call_parameter(call, "satellite");
    satellite = satellite ? satellite : name.satellite;
    if (satellite && !name_is_field(satellite, SHORT_FIELD_SIZE))
        return fail(error, "satellite=%s: expected a name such as S2A", satellite);
    text_format(layer->satellite, SHORT_FIELD_SIZE, "%s", satellite ? satellite : "");
    layer->has_range = range != NULL;
    return !range ||
           (text_to_doubles(range, ',', 2, layer->range) && layer->range[0] != layer->range[1]) ||
           fail(error, "range=%s: expected LOW,HIGH", range);
}

bool layer_parse(const ServeCall *call, LayerName name, MapLayer *layer, TileError *error)
{
    const char *collection = name.collection;
    const char *bands = name.bands ? name.bands : call_parameter(call, "bands");
    if (!collection) {
        error_set(error, "needs the parameter collection");
        return fail_usage(error);
    }
    layer->summary = summary_of(call, collection, error);
    if (!layer->summary)
        return false;
    text_format(layer->collection, COLLECTION_SIZE, "%s", collection);
    if (!take_options(call, name, layer, error) ||
        !(bands ? take_bands(bands, layer, error) : take_default_layer(layer, error)))
        return fail_usage(error);
    layer->as_reflectance = mixes_counts(layer);
    return true;
}

void layer_free(MapLayer *layer)
{
    summary_release(layer->summary);
}

// An unknown date, 0, is in no period.
void layer_add_values(const MapLayer *layer, StringList *values)
{
    bool has_period = layer->first_day || layer->last_day;
    list_add(values, layer->collection);
    list_add_format(values, "{\"%s\",\"%s\",\"%s\"}", layer->bands[0],
                    layer->bands[layer->band_count > 1], layer->bands[layer->band_count - 1]);
    list_add(values, layer->id);
    list_add_format(values, "%d", layer->first_day ? layer->first_day : has_period);
    list_add_format(values, "%d", layer->last_day ? layer->last_day : INT32_MAX);
    list_add(values, layer->satellite);
}
