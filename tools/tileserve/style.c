#include "tileserve/style.h"

#include <endian.h>
#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/json_support.h"
#include "base/memory.h"
#include "raster/calibrated.h"
#include "render/class_names.h"
#include "tileserve/planes.h"
#include "tileserve/reduce.h"

enum { SAMPLED_SCENES = 16, SAMPLED_VALUES = 160000, MAX_STYLES = 64, RGBA = 4 };
enum { MAX_NAMED_CLASSES = 1024 };

// A collection that grows gets new colours, but not so often that a view is drawn in two sets.
static const double GROWTH_FOR_NEW_STYLE = 1.25, MIN_STYLE_SECONDS = 60;

typedef struct {
    uint64_t key;
    LayerStyle *style;
    double files, made_at;
} KeptStyle;

// One style is made at a time, since all the tiles of a new view wait for the same.
static pthread_mutex_t making = PTHREAD_MUTEX_INITIALIZER, lock = PTHREAD_MUTEX_INITIALIZER;
static KeptStyle kept[MAX_STYLES];
static size_t next_kept;

typedef struct {
    float *values;
    size_t count;
} DrawnValues;

// An overview's means would show less contrast than the pixels have.
static bool draw_values(PlaneSource *source, size_t wanted, float *rows, DrawnValues *drawn,
                        TileError *error)
{
    if (!reduce_read_rows(&source->tile, source->as_reflectance, 0, TILE_SIZE, rows, error))
        return false;
    size_t valid = 0;
    for (size_t i = 0; i < (size_t)TILE_SIZE * TILE_SIZE; i++)
        if (!isnan(rows[i]))
            rows[valid++] = rows[i];
    // Every scene has the same say, or a small dark one would be drawn black.
    for (size_t i = 0; valid > 0 && i < wanted; i++)
        drawn->values[drawn->count++] = rows[i * valid / wanted];
    return true;
}

static bool describe_band(const MapLayer *layer, PlaneSource *source, MosaicBand *band,
                          TileError *error)
{
    if (!listed_tile_read(&source->tile, 0, TILE_SIZE, &band->header, error))
        return false;
    band->kind = raster_kind_by_pixels(&band->header);
    memcpy(band->label, source->tile.name.band, sizeof band->label);
    raster_free_pixels(&band->header);
    if (layer->as_reflectance && tags_give_reflectance(band->header.tags))
        tags_set(band->header.tags, TAG_QUANTITY, "toa");
    return true;
}

// Every class that has a name belongs in the legend, also one that the sample has missed.
static void add_named_classes(const MosaicBand *band, DrawnValues *drawn)
{
    Tags *names = band->kind == VALUES_CODES ? class_names_read(band->header.tags) : NULL;
    const char *code = NULL;
    const json_t *name = NULL;
    double value = 0;
    if (json_object_size(names) > 0 && json_object_size(names) <= MAX_CLASSES) {
        size_t kept_count = 0;
        for (size_t i = 0; i < drawn->count && kept_count < MAX_NAMED_CLASSES; i++)
            if (!class_name(names, drawn->values[i]))
                drawn->values[kept_count++] = drawn->values[i];
        drawn->count = kept_count;
        json_object_foreach (names, code, name)
            if (text_to_double(code, &value) &&
                !(band->header.has_nodata && value == band->header.nodata))
                drawn->values[drawn->count++] = (float)value;
    }
    json_decref(names);
}

// A tile that is damaged is left out here, and is reported when it is to be drawn.
static bool sample_band(const ServeCall *call, const MapLayer *layer, const Cover *cover, int index,
                        MosaicBand *band, ValueSample *sample, TileError *error)
{
    DrawnValues drawn = {malloc(2 * (size_t)SAMPLED_VALUES * sizeof(float)), 0};
    float *rows = malloc((size_t)TILE_SIZE * TILE_SIZE * sizeof *rows);
    PlaneSource source;
    bool ok = (drawn.values && rows) || fail_memory(error);
    if (ok)
        error_set_unknown(error, "band", layer->bands[index]);
    for (size_t i = 0; ok && i < cover->count; i++)
        if (plane_source_open(call->archive, layer, &cover->scenes[i], index, &source, error) &&
            source.identity.hash &&
            draw_values(&source, SAMPLED_VALUES / cover->count, rows, &drawn, error) &&
            !band->header.tags && !describe_band(layer, &source, band, error))
            raster_free(&band->header);
    ok = ok && band->header.tags;
    if (ok)
        add_named_classes(band, &drawn);
    ok = ok && (sample_draw(drawn.values, drawn.count, sample) || fail_memory(error));
    free(drawn.values);
    free(rows);
    return ok;
}

static void choose_colours(const MapLayer *layer, const ValueSample *samples, LayerStyle *style)
{
    const double *range = layer->has_range ? layer->range : NULL;
    if (layer->band_count == CHANNELS) {
        stretch_choose(style->bands, samples, range, &style->stretch);
        return;
    }
    const Colouring *colouring = &style->colouring;
    style->colouring = colouring_choose(style->bands, samples[0], range);
    for (int i = 0; colouring->ramp && i < CURVE_STEPS; i++)
        style->ramp[i] = colouring_apply(
            colouring, colouring->low + (colouring->high - colouring->low) * i / (CURVE_STEPS - 1));
}

static LayerStyle *make_style(const ServeCall *call, const MapLayer *asked, TileError *error)
{
    MapLayer layer = *asked;
    layer.first_day = layer.last_day = 0;
    LayerStyle *style = NEW(LayerStyle);
    style->holders = 1;
    ValueSample samples[CHANNELS] = {0};
    Cover cover = {0};
    bool ok = cover_spread(call, &layer, SAMPLED_SCENES, &cover, error);
    for (int i = 0; ok && i < layer.band_count; i++)
        ok = sample_band(call, &layer, &cover, i, &style->bands[i], &samples[i], error);
    if (ok)
        choose_colours(&layer, samples, style);
    for (int i = 0; i < CHANNELS; i++)
        free(samples[i].values);
    cover_free(&cover);
    if (ok)
        return style;
    style_release(style);
    return NULL;
}

static uint64_t key_of(const MapLayer *layer)
{
    Fingerprint key = {0};
    fingerprint_add_text(&key, layer->collection);
    fingerprint_add_text(&key, layer->id);
    fingerprint_add_text(&key, layer->satellite);
    for (int i = 0; i < layer->band_count; i++)
        fingerprint_add_text(&key, layer->bands[i]);
    fingerprint_add(&key, layer->range, sizeof layer->range);
    return key.hash + layer->as_reflectance;
}

static bool is_outgrown(const KeptStyle *entry, double files)
{
    return files > GROWTH_FOR_NEW_STYLE * entry->files &&
           clock_seconds() > entry->made_at + MIN_STYLE_SECONDS;
}

static LayerStyle *find_kept(uint64_t key, double files)
{
    LayerStyle *style = NULL;
    pthread_mutex_lock(&lock);
    for (const KeptStyle *entry = kept; !style && entry < kept + MAX_STYLES; entry++)
        if (entry->style && entry->key == key && !is_outgrown(entry, files))
            style = entry->style;
    if (style)
        style->holders++;
    pthread_mutex_unlock(&lock);
    return style;
}

static void keep(uint64_t key, double files, LayerStyle *style)
{
    style->holders++;
    pthread_mutex_lock(&lock);
    KeptStyle *entry = &kept[next_kept++ % MAX_STYLES];
    style_release(entry->style);
    *entry = (KeptStyle){key, style, files, clock_seconds()};
    pthread_mutex_unlock(&lock);
}

LayerStyle *style_of(const ServeCall *call, const MapLayer *layer, TileError *error)
{
    uint64_t key = key_of(layer);
    double files = layer->summary->files;
    LayerStyle *style = find_kept(key, files);
    if (style)
        return style;
    pthread_mutex_lock(&making);
    style = find_kept(key, files);
    if (!style && call_check_time(call, error)) {
        style = make_style(call, layer, error);
        if (style)
            keep(key, files, style);
    }
    pthread_mutex_unlock(&making);
    return style;
}

void style_release(LayerStyle *style)
{
    if (!style || atomic_fetch_sub(&style->holders, 1) > 1)
        return;
    for (int i = 0; i < CHANNELS; i++)
        raster_free(&style->bands[i].header);
    free(style);
}

static Colour ramp_colour_of(const LayerStyle *style, float low, float per_step, float value)
{
    float step = (value - low) * per_step + 0.5F;
    return style->ramp[step > 0 ? step < CURVE_STEPS ? (int)step : CURVE_STEPS - 1 : 0];
}

void style_paint(const LayerStyle *style, int band_count, float *const values[CHANNELS],
                 size_t count, uint8_t *rgba)
{
    const Colouring *colouring = &style->colouring;
    float low = (float)colouring->low;
    float per_step =
        colouring->ramp ? (float)((CURVE_STEPS - 1) / (colouring->high - colouring->low)) : 0;
    Colour row[TILE_SIZE] = {0};
    for (size_t first = 0; first < count; first += TILE_SIZE) {
        size_t length = count - first < TILE_SIZE ? count - first : TILE_SIZE;
        const float *own = values[0] + first;
        if (band_count == CHANNELS)
            stretch_apply_row(&style->stretch,
                              (const float *[]){own, values[1] + first, values[2] + first}, length,
                              row);
        for (size_t i = 0; band_count == 1 && i < length; i++)
            row[i] = colouring->ramp ? ramp_colour_of(style, low, per_step, own[i])
                     : isnan(own[i]) ? 0
                                     : colouring_apply(colouring, own[i]);
        for (size_t i = 0; i < length; i++) {
            uint32_t pixel = isnan(own[i]) ? 0 : htobe32(row[i] << CHANNEL_BITS | UINT8_MAX);
            memcpy(rgba + (first + i) * RGBA, &pixel, RGBA);
        }
    }
}

static json_t *colour_text(Colour colour)
{
    return json_sprintf("#%06x", colour);
}

static json_t *describe_colours(const MapLayer *layer, const LayerStyle *style)
{
    const Colouring *colouring = &style->colouring;
    const Tags *tags = style->bands->header.tags;
    json_t *list = json_array();
    if (layer->band_count == CHANNELS) {
        for (int i = 0; i < CHANNELS; i++)
            json_array_append_new(list, json_string(layer->bands[i]));
        return json_pack("{so}", "channels", list);
    }
    for (size_t i = 0; colouring->ramp && i < RAMP_STOPS; i++)
        json_array_append_new(list, colour_text(colouring->ramp[i]));
    for (const ValueClass *class = colouring->classes;
         class < colouring->classes + colouring->class_count; class ++)
        json_array_append_new(
            list, json_pack("{so so sI sI}", "label", string_of_bytes(class->label), "colour",
                            colour_text(class->colour), "mask", (json_int_t) class->mask, "bits",
                            (json_int_t) class->bits));
    if (!colouring->ramp)
        return json_pack("{so}", "classes", list);
    return json_pack("{so sf sf ss? ss?}", "ramp", list, "low", colouring->low, "high",
                     colouring->high, "units", tags_get(tags, TAG_UNITS), "quantity",
                     tags_get(tags, TAG_QUANTITY));
}

HttpResponse *serve_legend(const ServeCall *call)
{
    MapLayer layer = {0};
    TileError error;
    bool ok = call_check_parameters(call, " collection" LAYER_PARAMETERS, &error) &&
              layer_parse(call, (LayerName){.collection = call_parameter(call, "collection")},
                          &layer, &error);
    LayerStyle *style = ok ? style_of(call, &layer, &error) : NULL;
    HttpResponse *response = style ? response_of_json(JSON_TYPE, describe_colours(&layer, style))
                                   : call_failure(call, &error);
    style_release(style);
    layer_free(&layer);
    return response;
}
