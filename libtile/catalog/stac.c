#include "catalog/stac.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "base/text.h"
#include "base/utc.h"

#define EXTENSION(name) "https://stac-extensions.github.io/" name "/schema.json"

enum { EPSG_LONGITUDE_LATITUDE = 4326, DAYS_PER_WEEK = 7 };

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
static int64_t end_of_period(const Found *tile)
{
    const char *id = tile->name.scene.id;
    char *unit = NULL;
    long count = id[0] == 'P' ? strtol(id + 1, &unit, 10) : 0;
    bool is_period = strcmp(tile->collection, CUT_COLLECTION) != 0 && count > 0 &&
                     count < INT16_MAX && strlen(unit) == 1 && strchr("DWMY", *unit);
    time_t start = utc_start_of_day(tile->name.scene.day);
    struct tm end;
    gmtime_r(&start, &end);
    if (!is_period)
        end.tm_mday++;
    else if (*unit == 'Y')
        end.tm_year += (int)count;
    else if (*unit == 'M')
        end.tm_mon += (int)count;
    else
        end.tm_mday += (int)count * (*unit == 'W' ? DAYS_PER_WEEK : 1);
    return timegm(&end) - 1;
}

static json_t *times_of(const Found *tile, const json_t *properties)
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

// The collection is a property: the Item's own field would demand a link to a STAC Collection.
static json_t *item_properties(const Found *tile, const json_t *properties)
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

json_t *stac_item(const Found *tile, const json_t *properties)
{
    char scene[SCENE_TEXT_SIZE];
    char cell[CELL_TEXT_SIZE];
    Box box = found_bounds(tile);
    // clang-format off
    return json_pack("{ss ss s[sss] so s[ffff] so so s[] s{}}",
        "type", "Feature",
        "stac_version", "1.0.0",
        "stac_extensions", EXTENSION("projection/v1.1.0"), EXTENSION("eo/v1.1.0"),
                           EXTENSION("raster/v1.1.0"),
        "id", json_sprintf("%s_%s", scene_name_format(&tile->name.scene, scene),
                           cell_format(tile->name.cell, cell)),
        "bbox", box.west, box.south, box.east, box.north,
        "geometry", found_geometry(tile),
        "properties", item_properties(tile, properties),
        "links",
        "assets");
    // clang-format on
}

static const char *common_name(const json_t *properties)
{
    const char *role = json_string_value(known(properties, "role"));
    for (size_t i = 0; role && i < COUNT_OF(COMMON_NAMES); i++)
        if (strcmp(role, COMMON_NAMES[i][0]) == 0)
            return COMMON_NAMES[i][1];
    return NULL;
}

bool stac_add_asset(json_t *item, const Found *tile, const json_t *properties)
{
    // clang-format off
    json_t *asset = json_pack("{ss ss s[s] s[{ss ss*}] s[{sO sO* sO sO sO*}]}",
        "href", tile->path,
        "type", "image/tiff; application=geotiff",
        "roles", "data",
        "eo:bands",
            "name", tile->name.band,
            "common_name", common_name(properties),
        "raster:bands",
            "data_type", known(properties, "data_type"),
            "nodata", known(properties, "nodata"),
            "scale", known(properties, "scale"),
            "offset", known(properties, "offset"),
            "unit", known(properties, "units"));
    // clang-format on
    return json_object_set_new(json_object_get(item, "assets"), tile->name.band, asset) == 0;
}
