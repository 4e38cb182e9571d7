#include "search/stac.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "archive/archive.h"
#include "base/text.h"
#include "base/text_buffer.h"
#include "base/utc.h"
#include "plan/periods.h"

#define EXTENSION(name) "https://stac-extensions.github.io/" name "/schema.json"

#define COLLECTION_FORMAT                                                                          \
    "{\"type\":\"Collection\",\"stac_version\":\"1.0.0\",\"id\":\"%s\",\"description\":\"%s\","    \
    "\"license\":\"various\",\"links\":[],\"extent\":{\"spatial\":{\"bbox\":[[-180,-90,180,90]]}," \
    "\"temporal\":{\"interval\":[[null,null]]}}}"

enum { EPSG_LONGITUDE_LATITUDE = 4326, ASSET_KEY_SIZE = TILE_TEXT_SIZE };

// STAC demands a time, so an undated raster is said to hold for all time.
static const char EARLIEST[] = "0001-01-01T00:00:00Z";
static const char LATEST[] = "9999-12-31T23:59:59Z";

// The roles that the eo extension has a common name for.
static const char *const COMMON_NAMES[][2] = {
    {"coastal", "coastal"},  {"blue", "blue"},    {"green", "green"},      {"red", "red"},
    {"yellow", "yellow"},    {"pan", "pan"},      {"rededge1", "rededge"}, {"rededge2", "rededge"},
    {"rededge3", "rededge"}, {"nir", "nir"},      {"nir08", "nir08"},      {"nir09", "nir09"},
    {"cirrus", "cirrus"},    {"swir1", "swir16"}, {"swir2", "swir22"},     {"thermal", "lwir11"},
    {"thermal2", "lwir12"},
};

static json_t *known(const json_t *properties, const char *key)
{
    json_t *value = json_object_get(properties, key);
    return json_is_null(value) ? NULL : value;
}

// A stack's output has its period for an ID, such as P1M. Anything else spans its one day.
static int64_t end_of_period(const SearchResult *tile)
{
    const SceneName *scene = &tile->name.scene;
    bool is_period = strcmp(tile->collection, CUT_COLLECTION) != 0 && plan_is_stack_name(scene);
    int last_day = is_period ? MAX(period_of_name(scene).last_day, scene->day) : scene->day;
    return utc_start_of_day(last_day) + SECONDS_PER_DAY - 1;
}

static json_t *times_of(const SearchResult *tile, const json_t *properties)
{
    char start[UTC_TEXT_SIZE];
    char end[UTC_TEXT_SIZE];
    int day = tile->name.scene.day;
    if (day == 0)
        return json_pack("{sn ss ss}", "datetime", "start_datetime", EARLIEST, "end_datetime",
                         LATEST);
    json_t *acquired = known(properties, "time");
    if (acquired && end_of_period(tile) < utc_start_of_day(day) + SECONDS_PER_DAY)
        return json_pack("{sO}", "datetime", acquired);
    utc_format(utc_start_of_day(day), start);
    return json_pack("{ss ss ss}", "datetime", start, "start_datetime", start, "end_datetime",
                     utc_format(end_of_period(tile), end));
}

static json_t *item_properties(const SearchResult *tile, const json_t *properties)
{
    Cell cell = tile->name.cell;
    Box box = cell_bounds(cell);
    double pixel = level_pixel_degrees(cell.level);
    json_t *all = times_of(tile, properties);
    // clang-format off
    json_t *rest = json_pack("{ss s[s] sO* si s[ii] s[ffffff] ss sO sO}",
        "platform", tile->name.scene.satellite,
        "instruments", tile->name.scene.sensor,
        "eo:cloud_cover", known(properties, "cloud_percent"),
        "proj:epsg", EPSG_LONGITUDE_LATITUDE,
        "proj:shape", TILE_SIZE, TILE_SIZE,
        "proj:transform", pixel, 0.0, box.west, 0.0, -pixel, box.north,
        "decitile:collection", tile->collection,
        "decitile:scene", known(properties, "scene"),
        "decitile:cell", known(properties, "cell"));
    // clang-format on
    if (json_object_update_new(all, rest) == 0)
        return all;
    json_decref(all);
    return NULL;
}

// An Item that names its collection must link to it. No file or server holds one, so the link does.
static json_t *collection_link(const char *name)
{
    TextBuffer href = {0};
    char collection[sizeof COLLECTION_FORMAT + 2 * (size_t)COLLECTION_SIZE];
    text_format(collection, sizeof collection, COLLECTION_FORMAT, name, name);
    buffer_add(&href, "data:application/json,");
    for (const char *at = collection; *at; at++)
        buffer_add(&href, strchr(WORD_CHARACTERS "-.,:", *at) ? "%c" : "%%%02X", *at);

    json_t *link =
        json_pack("{ss ss ss}", "rel", "collection", "type", "application/json", "href", href.text);
    free(href.text);
    return link;
}

json_t *stac_item(const SearchResult *tile, const json_t *properties)
{
    char scene[SCENE_TEXT_SIZE];
    char cell[CELL_TEXT_SIZE];
    Box box = result_bounds(tile);
    // clang-format off
    return json_pack("{ss ss s[sss] so ss s[ffff] so so s[o] s{}}",
        "type", "Feature",
        "stac_version", "1.0.0",
        "stac_extensions", EXTENSION("projection/v1.1.0"), EXTENSION("eo/v1.1.0"),
                           EXTENSION("raster/v1.1.0"),
        "id", json_sprintf("%s_%s", scene_name_format(&tile->name.scene, scene),
                           cell_format(tile->name.cell, cell)),
        "collection", tile->collection,
        "bbox", box.west, box.south, box.east, box.north,
        "geometry", result_geometry(tile),
        "properties", item_properties(tile, properties),
        "links", collection_link(tile->collection),
        "assets");
    // clang-format on
}

// Clients take a key to mean one band throughout a collection, and a number means another band to
// each sensor.
static void name_asset(const json_t *assets, const SearchResult *tile, const json_t *properties,
                       char key[ASSET_KEY_SIZE])
{
    const char *layer = json_string_value(known(properties, "layer"));
    const char *role = json_string_value(known(properties, "role"));
    const char *meaning = layer ? layer : role;
    const TileName *name = &tile->name;
    if (meaning && *meaning && !json_object_get(assets, meaning))
        text_format(key, ASSET_KEY_SIZE, "%s", meaning);
    else if (isdigit((unsigned char)name->band[0]) || json_object_get(assets, name->band))
        text_format(key, ASSET_KEY_SIZE, "%s_%s_%s", name->scene.satellite, name->scene.sensor,
                    name->band);
    else
        text_format(key, ASSET_KEY_SIZE, "%s", name->band);
}

static const char *common_name(const char *role)
{
    for (size_t i = 0; i < COUNT_OF(COMMON_NAMES); i++)
        if (strcmp(role, COMMON_NAMES[i][0]) == 0)
            return COMMON_NAMES[i][1];
    return NULL;
}

bool stac_add_asset(json_t *item, const SearchResult *tile, const json_t *properties)
{
    json_t *assets = json_object_get(item, "assets");
    char key[ASSET_KEY_SIZE];
    name_asset(assets, tile, properties, key);
    // Clients take a band's name as another key, so the sensor's own name has a field of its own.
    // clang-format off
    json_t *asset = json_pack("{ss ss s[s] ss s[{ss ss*}] s[{sO sO* sO sO sO*}]}",
        "href", tile->path,
        "type", "image/tiff; application=geotiff",
        "roles", "data",
        "decitile:band", tile->name.band,
        "eo:bands",
            "name", key,
            "common_name", common_name(key),
        "raster:bands",
            "data_type", known(properties, "data_type"),
            "nodata", known(properties, "nodata"),
            "scale", known(properties, "scale"),
            "offset", known(properties, "offset"),
            "unit", known(properties, "units"));
    // clang-format on
    return json_object_set_new(assets, key, asset) == 0;
}

bool stac_share_item(const TileName *a, const TileName *b)
{
    return cell_compare(a->cell, b->cell) == 0 && a->scene.day == b->scene.day &&
           strcmp(a->scene.id, b->scene.id) == 0 && strcmp(a->scene.sensor, b->scene.sensor) == 0 &&
           strcmp(a->scene.satellite, b->scene.satellite) == 0;
}
