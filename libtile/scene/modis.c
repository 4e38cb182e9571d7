// Reads a MODIS land product: an HDF4 file, or a GeoTIFF for each of its layers.
#include <cpl_string.h>
#include <math.h>
#include <string.h>

#include "base/text.h"
#include "base/utc.h"
#include "scene/container.h"
#include "scene/plain.h"

// PRODUCT.ADAY.TILE.COLLECTION.MADE, where a global grid has no tile.
#define GRANULE "^M[OYC]D[0-9A-Z]{2,8}\\.A[0-9]{7}(\\.h[0-9]{2}v[0-9]{2})?\\.[0-9]{3}\\.[0-9]{13}"
#define ENDING "(\\.hdf|_[^./]+\\.tiff?)$"

enum { DAYS_PER_LEAP_YEAR = 366 };

// Each product names the seven land bands in its own way.
static const char *const REFLECTANCE_NAMES[] = {
    "(refl_b01|reflectance.*band.?1|red reflectance)(_1)?$",
    "(refl_b02|reflectance.*band.?2|NIR reflectance)(_1)?$",
    "(refl_b03|reflectance.*band.?3|blue reflectance)(_1)?$",
    "(refl_b04|reflectance.*band.?4)(_1)?$",
    "(refl_b05|reflectance.*band.?5)(_1)?$",
    "(refl_b06|reflectance.*band.?6)(_1)?$",
    "(refl_b07|reflectance.*band.?7|MIR reflectance)(_1)?$",
};

static bool recognise(const Member *file, size_t *key_length)
{
    const char *base = path_base(file->name);
    return strchr("Mm", base[0]) && name_matches(base, GRANULE ENDING, NULL) &&
           name_matches(file->name, ENDING, key_length);
}

// YYYYDDD, then perhaps HHMMSS.
static bool parse_day_of_year(const char *text, int64_t *time)
{
    long day = 0;
    const char *clock = text + strlen("YYYYDDD");
    bool ok =
        text_to_long(CPLSPrintf("%.3s", text + strlen("YYYY")), 1, DAYS_PER_LEAP_YEAR, &day) &&
        utc_parse(clock[0]
                      ? CPLSPrintf("%.4s-01-01T%.2s:%.2s:%.2s", text, clock, clock + 2, clock + 4)
                      : CPLSPrintf("%.4s-01-01", text),
                  time);
    *time += (day - 1) * SECONDS_PER_DAY;
    return ok;
}

static bool name_scene(const Product *product, Sensor *sensor, Scene *scene, TileError *error)
{
    char **fields = CSLTokenizeString2(path_base(product->key), ".", 0);
    int count = CSLCount(fields);
    const char *tile = fields[2][0] == 'h' || fields[2][0] == 'H' ? fields[2] : "";
    char platform[sizeof "MOD"];
    char observation[ID_SIZE];
    char id[ID_SIZE];
    text_format(platform, sizeof platform, "%s", fields[0]);
    text_format(observation, sizeof observation, "%s%s", fields[0], tile);
    text_format(id, sizeof id, "%s%s%s", observation, fields[count - 2], fields[count - 1]);
    int64_t day = 0;
    int64_t made = 0;
    bool ok =
        (parse_day_of_year(fields[1] + 1, &day) && parse_day_of_year(fields[count - 1], &made)) ||
        fail(error, "%s: its name holds no valid dates; restore the name that it came with",
             product->marker->label);
    CSLDestroy(fields);
    if (!ok || !sensor_require(platform, "MODIS", product->marker->label, sensor, error))
        return false;
    scene_set_sensor(scene, sensor);
    return scene_set_time(scene, day, false, error) &&
           scene_set_provenance(scene, &(Provenance){id, observation, &made, NAN}, error);
}

// "1 km 16 days NDVI" becomes ndvi, and "sur_refl_state_500m" state.
static void short_name(const char *layer, char *out, size_t size)
{
    static const char *const PREFIX_ENDS[] = {" days ", " monthly ", "sur_refl_", "_Mandatory_"};
    for (size_t i = 0; i < COUNT_OF(PREFIX_ENDS); i++) {
        const char *found = strcasestr(layer, PREFIX_ENDS[i]);
        layer = found ? found + strlen(PREFIX_ENDS[i]) : layer;
    }
    size_t length = strlen(layer);
    name_matches(layer, "(_(250m|500m|1km))(_1)?$", &length);
    name_keep_field(CPLSPrintf("%.*s", (int)length, layer), out, size);
    if (!out[0])
        text_format(out, size, "band");
    CPLStrlwr(out);
}

static const SensorBand *land_band(const Sensor *sensor, const char *layer)
{
    for (size_t i = 0; i < COUNT_OF(REFLECTANCE_NAMES); i++)
        if (name_matches(layer, REFLECTANCE_NAMES[i], NULL))
            return sensor_band(sensor, CPLSPrintf("%zu", i + 1));
    return NULL;
}

// Every measurement has a scale, or is a percentage. The rest are flags, classes and dates.
static bool describe(SceneBand *band, const SensorBand *known, TileError *error)
{
    const char *scheme = name_matches(band->name, "^(surfacereflectance500m)?state(flags)?$", NULL)
                             ? "modis-state"
                         : strcmp(band->name, "pixelreliability") == 0 ? "modis-reliability"
                                                                       : NULL;
    if (scheme)
        return band_describe(band, "qa", "flags", error) &&
               band_set_tag(band, TAG_FLAG_SCHEME, scheme, error);
    if (known)
        return band_describe(band, known->role, "sr", error);
    bool is_measured = band->scale != 1 || name_matches(band->name, "percent|assessment", NULL);
    bool is_temperature = name_matches(band->name, "^lst(day|night)", NULL);
    return band_describe(band, NULL,
                         is_temperature ? "lst"
                         : is_measured  ? "values"
                                        : "flags",
                         error);
}

static bool add_layer(const Reading *reading, const Sensor *sensor, const Member *file,
                      const char *layer, Scene *scene, TileError *error)
{
    const SensorBand *known = land_band(sensor, layer);
    char name[BAND_SIZE - NUMBER_TEXT_SIZE];
    short_name(known ? known->name : layer, name, sizeof name);
    if (!plain_add_raster(reading, file, name, scene, error))
        return false;
    SceneImage *image = &scene->images[scene->image_count - 1];
    image->level = sensor->level;
    for (size_t i = 0; i < image->band_count; i++)
        if (!describe(&image->bands[i], strcmp(image->bands[i].name, name) == 0 ? known : NULL,
                      error))
            return false;
    return true;
}

static bool keep_attributes(Scene *scene, const char *name, GDALDatasetH dataset, TileError *error)
{
    json_t *attributes = json_object();
    for (char **item = GDALGetMetadata(dataset, NULL); item && *item; item++) {
        char *key = NULL;
        const char *value = CPLParseNameValue(*item, &key);
        if (key)
            tags_set(attributes, key, value);
        CPLFree(key);
    }
    bool ok = scene_keep_object(scene, name, attributes, error);
    json_decref(attributes);
    return ok;
}

static bool add_file(const Reading *reading, const Sensor *sensor, const Member *file, Scene *scene,
                     TileError *error)
{
    GDALDatasetH dataset = NULL;
    if (!gdal_open_raster(file->path, file->label, &dataset, error))
        return false;
    Listing layers = {0};
    bool ok = (json_object_size(scene->metadata) > 0 ||
               keep_attributes(scene, file->name, dataset, error)) &&
              container_list(dataset, file->label, &layers, error);
    if (ok && layers.count == 0) {
        const char *name = GDALGetMetadataItem(dataset, "long_name", NULL);
        const char *ending = strrchr(file->name, '_');
        ok = listing_add(&layers, name ? name : CPLGetBasename(ending ? ending : ""), file->path,
                         file->label, error);
    }
    GDALClose(dataset);
    for (size_t i = 0; ok && i < layers.count; i++)
        ok = add_layer(reading, sensor, &layers.members[i], layers.members[i].name, scene, error);
    listing_free(&layers);
    return ok;
}

static bool read_product(Reading *reading, const Product *product, Scene *scene, TileError *error)
{
    const Member *whole = listing_find(&product->files, "%s.hdf", product->key);
    Sensor sensor = {0};
    bool ok = name_scene(product, &sensor, scene, error);
    for (size_t i = 0; ok && i < product->files.count; i++) {
        const Member *file = &product->files.members[i];
        size_t key_length = 0;
        if (whole ? file == whole : recognise(file, &key_length))
            ok = add_file(reading, &sensor, file, scene, error);
    }
    sensor_free(&sensor);
    return ok;
}

const Family MODIS_FAMILY = {.recognise = recognise, .read = read_product};
