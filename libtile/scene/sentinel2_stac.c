// Reads a folder of Sentinel-2 GeoTIFFs with their STAC item, as Earth Search serves them. Only the
// files beside the item are used; its links are never followed.
#include <cpl_string.h>
#include <math.h>
#include <string.h>

#include "base/report.h"
#include "base/text.h"
#include "scene/sentinel2.h"

#define OFFSET_APPLIED "earthsearch:boa_offset_applied"
#define REFLECTANCE_SCALE 0.0001
#define ATMOSPHERE_SCALE 0.001

static bool recognise(const Member *file, size_t *key_length)
{
    const char *base = path_base(file->name);
    *key_length = (size_t)(base - file->name);
    return text_ends_with_any_case(base, ".json") &&
           name_matches(base, "^S2[A-Z]_[0-9A-Z]{4,6}_[0-9]{8}[0-9T_]*_L(1C|2A)\\.json$", NULL);
}

static const char *text_of(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

static double number_of(const json_t *object, const char *key, double otherwise)
{
    const json_t *value = json_object_get(object, key);
    return json_is_number(value) ? json_number_value(value) : otherwise;
}

// What the item says of the pixels in the file of this name, or NULL.
static const json_t *raster_band_of(const json_t *item, const char *name)
{
    const char *key = NULL;
    json_t *asset = NULL;
    json_object_foreach (json_object_get(item, "assets"), key, asset)
        if (strcasecmp(path_base(text_of(asset, "href")), name) == 0)
            return json_array_get(json_object_get(asset, "raster:bands"), 0);
    return NULL;
}

static bool find_layer(const Product *product, const json_t *item, int index, Sentinel2Layer *layer,
                       TileError *error)
{
    const char *name = SENTINEL2_LAYERS[index];
    *layer = (Sentinel2Layer){listing_find(&product->files, "%s%s.tif", product->key, name), 1, 0};
    if (!layer->file || strcmp(name, "SCL") == 0)
        return true;
    const json_t *properties = json_object_get(item, "properties");
    const json_t *band = raster_band_of(item, path_base(layer->file->name));
    bool is_spectral = index < SENTINEL2_SPECTRAL_COUNT;
    layer->scale = number_of(band, "scale", is_spectral ? REFLECTANCE_SCALE : ATMOSPHERE_SCALE);
    // Such items still list the offset that their pixels have already lost.
    if (!is_spectral || json_is_true(json_object_get(properties, OFFSET_APPLIED)))
        return true;
    const char *baseline = text_of(properties, "s2:processing_baseline");
    layer->offset = number_of(band, "offset", sentinel2_has_offset(baseline) ? NAN : 0);
    return !isnan(layer->offset) ||
           fail(error, "%s: gives no offset for %s, which baseline %s has; fetch the item again",
                product->marker->label, name, baseline);
}

// Earth Search has served items that wrongly say that their pixels still have the offset.
static void warn_of_doubtful_offset(const json_t *properties, const char *label)
{
    if (json_is_false(json_object_get(properties, OFFSET_APPLIED)) &&
        sentinel2_has_offset(text_of(properties, "s2:processing_baseline")))
        report_warning("%s: its offset is used, but such items can be wrong; if reflectance is 0.1 "
                       "too low, set " OFFSET_APPLIED " to true in it",
                       label);
}

static bool set_stated_view(const json_t *properties, Scene *scene, TileError *error)
{
    Angles view = {number_of(properties, "view:incidence_angle", NAN),
                   number_of(properties, "view:azimuth", NAN)};
    for (size_t i = 0; !isnan(view.zenith + view.azimuth) && i < scene->image_count; i++)
        if (!angle_field_set_constant(&scene->images[i].bands[0].view, view, error))
            return false;
    return true;
}

static bool make_scene(const Reading *reading, const Product *product, const json_t *item,
                       const CPLXMLNode *granule, Scene *scene, TileError *error)
{
    const json_t *properties = json_object_get(item, "properties");
    Sentinel2 facts = {.label = product->marker->label,
                       .uri = text_of(properties, "s2:product_uri"),
                       .datastrip = text_of(properties, "s2:datastrip_id"),
                       .sensed = text_of(properties, "datetime"),
                       .generated = text_of(properties, "s2:generation_time"),
                       .cloud_percent = number_of(properties, "eo:cloud_cover", NAN),
                       .granule = granule};
    for (int i = 0; i < SENTINEL2_LAYER_COUNT; i++)
        if (!find_layer(product, item, i, &facts.layers[i], error))
            return false;
    warn_of_doubtful_offset(properties, facts.label);
    return sentinel2_make_scene(reading, &facts, scene, error) &&
           (granule || set_stated_view(properties, scene, error));
}

static bool read_item(const Member *file, json_t **item, TileError *error)
{
    char *text = NULL;
    size_t size = 0;
    json_error_t fault;
    bool ok = member_read(file, &text, &size, error) &&
              ((*item = json_loads(text + strcspn(text, "{"), 0, &fault)) ||
               fail(error, "%s: is not whole JSON (%s); fetch it again", file->label, fault.text));
    CPLFree(text);
    return ok;
}

static bool read_product(Reading *reading, const Product *product, Scene *scene, TileError *error)
{
    const Member *granule_file =
        listing_find(&product->files, "%sgranule_metadata.xml", product->key);
    json_t *item = NULL;
    CPLXMLNode *granule = NULL;
    bool ok = read_item(product->marker, &item, error) &&
              scene_keep_object(scene, product->marker->name, item, error) &&
              (!granule_file || xml_read(granule_file, &granule, error)) &&
              make_scene(reading, product, item, granule, scene, error);
    json_decref(item);
    CPLDestroyXMLNode(granule);
    return ok;
}

const Family SENTINEL2_STAC_FAMILY = {
    .recognise = recognise, .read = read_product, .reads_in_place = true};
