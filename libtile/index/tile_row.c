#include "index/tile_row.h"

#include <ctype.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>

#include "archive/archive.h"
#include "base/json_support.h"
#include "base/refresh.h"
#include "base/text.h"
#include "base/utc.h"
#include "index/tile_row.sql.inc"
#include "raster/raster.h"

static json_t *time_in(const Tags *tags, const char *name)
{
    const char *text = tags_get(tags, name);
    int64_t time = 0;
    char formatted[UTC_TEXT_SIZE];
    return text && utc_parse(text, &time) && utc_is_day(utc_day_of(time))
               ? json_string(utc_format(time, formatted))
               : json_null();
}

json_t *tile_row_time(const json_t *tags)
{
    return time_in(tags, TAG_ACQUIRED);
}

static json_t *number_within(double value, double max)
{
    return value >= 0 && value <= max ? json_real(value) : json_null();
}

json_t *tile_row_cloud_percent(const json_t *tags)
{
    // Rounded, since 0.07 * 100 is more than 7.
    static const double STEPS = 1e9;
    double own = round(tags_get_number(tags, TAG_CLOUD_FRACTION) * 100 * STEPS) / STEPS;
    return number_within(isnan(own) ? tags_get_number(tags, TAG_CLOUD_PERCENT) : own, 100);
}

static json_t *object_in(const Tags *tags, const char *name)
{
    const char *text = tags_get(tags, name);
    json_t *value = text ? json_loads(text, 0, NULL) : NULL;
    if (json_is_object(value))
        return value;
    json_decref(value);
    return json_null();
}

static json_t *nodata_text(const Raster *raster)
{
    char text[NUMBER_TEXT_SIZE];
    if (!raster->has_nodata)
        return json_null();
    if (isnan(raster->nodata))
        return json_string("nan");
    if (SAMPLE_TRAITS[raster->type].is_float)
        return json_string(text_of_double((double)raster->nodata, text));
    return json_sprintf("%.0Lf", raster->nodata);
}

TileRow *tile_row_key(const char *collection, const TileName *name)
{
    char level = level_code(name->cell.level);
    return json_pack("{ss ss# si si si ss ss ss ss}", "collection", collection, "level", &level, 1,
                     "grid_row", name->cell.row, "grid_column", name->cell.column, "day",
                     name->scene.day, "satellite", name->scene.satellite, "sensor",
                     name->scene.sensor, "id", name->scene.id, "band", name->band);
}

static json_t *description_of(const Raster *raster, off_t bytes)
{
    const Tags *tags = raster->tags;
    const char *fingerprint = tags_get(tags, TAG_FINGERPRINT);
    // clang-format off
    return json_pack("{ss* ss* ss* ss* so so so sb ss so sf sf sI ss* ss* ss* so so ss* so}",
        "role", tags_get(tags, TAG_ROLE),
        "layer", tags_get(tags, TAG_LAYER),
        "quantity", tags_get(tags, TAG_QUANTITY),
        "units", tags_get(tags, TAG_UNITS),
        "acquired", tile_row_time(tags),
        "cloud_percent", tile_row_cloud_percent(tags),
        "valid_fraction", number_within(tags_get_number(tags, TAG_VALID_FRACTION), 1),
        "provisional", tags_equal(tags, TAG_PROVISIONAL, "yes"),
        "data_type", SAMPLE_TRAITS[raster->type].name,
        "nodata", nodata_text(raster),
        "value_scale", raster->scale,
        "value_offset", raster->offset,
        "bytes", (json_int_t)bytes,
        "checksum", tags_get(tags, TAG_CHECKSUM),
        "fingerprint", fingerprint ? fingerprint : tags_get(tags, TAG_PIXEL_FINGERPRINT),
        "calibration_fingerprint", tags_get(tags, TAG_CALIBRATION_FINGERPRINT),
        "parameters", object_in(tags, TAG_PARAMETERS),
        "changed", object_in(tags, TAG_CHANGED_PARAMETERS),
        "acquisition", tags_get(tags, TAG_ACQUISITION),
        "processed", time_in(tags, TAG_PROCESSED));
    // clang-format on
}

static bool agrees_with_name(const char *path, const Raster *raster, const TileName *name,
                             TileError *error)
{
    Box box = cell_bounds(name->cell);
    if (!raster_is_on_cell(raster, name->cell))
        return fail(error,
                    "%s: does not lie on the cell in its name, %d x %d pixels of EPSG:4326 over "
                    "%.9g,%.9g,%.9g,%.9g; cut it with tilecut",
                    path, TILE_SIZE, TILE_SIZE, box.west, box.south, box.east, box.north);
    return (isfinite(raster->scale) && isfinite(raster->offset)) ||
           fail(error, "%s: its scale or offset is not a number; make it again", path);
}

bool tile_row_read(const char *path, const char *collection, const TileName *name, bool verify,
                   TileRow **entry, TileError *error)
{
    struct stat status;
    Raster raster;
    *entry = NULL;
    path_refresh(path);
    if (stat(path, &status) != 0)
        return fail_errno(error, "%s", path);
    if (!(verify ? raster_read : raster_read_header)(path, &raster, error))
        return false;
    bool ok = agrees_with_name(path, &raster, name, error);
    if (ok) {
        *entry = tile_row_key(collection, name);
        ok = json_object_update_new(*entry, description_of(&raster, status.st_size)) == 0 ||
             fail_memory(error);
    }
    raster_free(&raster);
    if (!ok) {
        json_decref(*entry);
        *entry = NULL;
    }
    return ok;
}

// Notes the values that these parameters are about to replace.
static void note_former(json_t *facts, json_t *parameters)
{
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach (parameters, key, value) {
        json_t *old = json_object_get(json_object_get(facts, "parameters"), key);
        if (!old || json_equal(old, value))
            continue;
        if (!json_object_get(facts, "former"))
            json_object_set_new(facts, "former", json_object());
        json_object_set(json_object_get(facts, "former"), key, old);
    }
}

json_t *tile_rows_collections(const json_t *entries)
{
    json_t *collections = json_object();
    size_t i = 0;
    const TileRow *entry = NULL;
    json_array_foreach (entries, i, entry) {
        const char *name = member_text(entry, "collection");
        if (!json_object_get(collections, name) &&
            json_object_set_new(collections, name, json_pack("{s{}}", "parameters")) != 0) {
            json_decref(collections);
            return NULL;
        }
        json_t *facts = json_object_get(collections, name);
        note_former(facts, json_object_get(entry, "parameters"));
        json_object_update(json_object_get(facts, "parameters"),
                           json_object_get(entry, "parameters"));
        if (json_is_object(json_object_get(entry, "changed")))
            json_object_set(facts, "changed", json_object_get(entry, "changed"));
    }
    return collections;
}

// One entry of each scene is enough. The cut tile's is taken, since a product may be out of date.
static bool store_processings(Database *database, const json_t *entries, TileError *error)
{
    json_t *by_scene = json_object();
    bool ok = true;
    size_t i = 0;
    TileRow *entry = NULL;
    json_array_foreach (entries, i, entry) {
        if (!json_object_get(entry, "acquisition"))
            continue;
        char key[PATH_MAX];
        text_format(key, sizeof key, "%s %s", tags_get(entry, "id"),
                    tags_get(entry, "acquisition"));
        if (!json_object_get(by_scene, key) || tags_equal(entry, "collection", CUT_COLLECTION))
            ok &= json_object_set(by_scene, key, entry) == 0;
    }
    ok = ok || fail_memory(error);
    if (ok && json_object_size(by_scene) > 0)
        ok = sql_run_json(database, "SELECT index_processings(json_agg(value)) FROM json_each($1)",
                          by_scene, error);
    json_decref(by_scene);
    return ok;
}

bool tile_rows_store(Database *database, const json_t *entries, long *changed, TileError *error)
{
    if (!store_processings(database, entries, error))
        return false;
    json_t *both = json_pack("[oO]", tile_rows_collections(entries), entries);
    PGresult *result =
        sql_query_json(database, "SELECT index_entries($1::json -> 0, $1::json -> 1)", both, error);
    json_decref(both);
    if (!result)
        return false;
    *changed += sql_long(result, 0, 0);
    PQclear(result);
    return true;
}

PGresult *tile_rows_compare(Database *database, const json_t *entries, TileError *error)
{
    return sql_query_json(database, COMPARE, entries, error);
}

// Others may write to a shared catalogue, and what it holds becomes a path.
static bool copy_field(const char *text, const char *also_allowed, char *out, size_t size)
{
    size_t length = 0;
    for (; text[length] && length + 1 < size; length++) {
        if (!isalnum((unsigned char)text[length]) && !strchr(also_allowed, text[length]))
            return false;
        out[length] = text[length];
    }
    out[length] = '\0';
    return length > 0 && text[length] == '\0';
}

bool tile_row_name(const PGresult *rows, int row, TileName *name, TileError *error)
{
    enum { LEVEL, ROW, COLUMN, DAY, SATELLITE, SENSOR, ID, BAND };
    SceneName *scene = &name->scene;
    name->cell = (Cell){level_of_code(*sql_text(rows, row, LEVEL)),
                        (int32_t)sql_long(rows, row, ROW), (int32_t)sql_long(rows, row, COLUMN)};
    scene->day = (int)sql_long(rows, row, DAY);
    return (name->cell.level != NO_LEVEL &&
            copy_field(sql_text(rows, row, SATELLITE), "", scene->satellite, SHORT_FIELD_SIZE) &&
            copy_field(sql_text(rows, row, SENSOR), "", scene->sensor, SHORT_FIELD_SIZE) &&
            copy_field(sql_text(rows, row, ID), "", scene->id, ID_SIZE) &&
            copy_field(sql_text(rows, row, BAND), "_", name->band, BAND_SIZE)) ||
           fail(error, "the catalogue's entry with ID %s names no tile; delete it in SQL",
                sql_text(rows, row, ID));
}
