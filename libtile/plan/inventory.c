#include "plan/inventory.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "archive/withdrawn.h"
#include "base/array.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/text.h"
#include "plan/band_file.h"
#include "plan/sources.h"
#include "raster/calibrated.h"
#include "sensor/sensor.h"
#include "sensor/sensor_files.h"

void known_bands_free(KnownBands *bands)
{
    for (size_t i = 0; i < bands->count; i++)
        known_band_free(&bands->items[i]);
    free(bands->items);
}

void inventory_forget(SceneInventory *inventory)
{
    for (; inventory->known_count > 0; inventory->known_count--) {
        known_bands_free(inventory->known[inventory->known_count - 1]);
        free(inventory->known[inventory->known_count - 1]);
    }
    key_map_free(&inventory->places);
}

void inventory_close(SceneInventory *inventory)
{
    inventory_forget(inventory);
    free(inventory->known);
    listing_cache_free(&inventory->listings);
    band_cache_free(&inventory->headers);
    scene_record_free(&inventory->record);
    *inventory = (SceneInventory){0};
}

bool inventory_await_cut(SceneInventory *inventory, const Subject *subject, TileError *error)
{
    if (!subject_is_being_cut(subject))
        return true;
    inventory->failure = PLAN_STILL_CUTTING;
    inventory->cutting = *subject;
    return fail(error, "the scene is still being cut");
}

bool inventory_list_cell(SceneInventory *inventory, const Subject *subject, const char *start,
                         TileNames *names, TileError *error)
{
    return list_cut_and_expired(subject->archive, &inventory->listings, subject->cell, start, names,
                                error);
}

// Makes inventory->record the subject's, which is {0} if there is none.
static bool load_record(SceneInventory *inventory, const Subject *subject, TileError *error)
{
    char path[PATH_MAX];
    if (!stored_record_path(subject->archive, &subject->scene, subject->cell.level, path, error))
        return false;
    struct stat status = file_status(path);
    const struct stat *last = &inventory->record_status;
    if (inventory->record.description && status.st_dev == last->st_dev &&
        status.st_ino == last->st_ino &&
        memcmp(&status.st_ctim, &last->st_ctim, sizeof status.st_ctim) == 0)
        return true;
    scene_record_free(&inventory->record);
    inventory->record_status = status;
    return scene_record_read(subject->archive, &subject->scene, subject->cell.level,
                             &inventory->record, error);
}

// A tile from another system has no role of its own, but its name may tell a known sensor's band.
static bool add_foreign_roles(const KnownBands *bands, const SceneName *scene, TileError *error)
{
    const Tags *any = inventory_any_tags(bands);
    if (!any || tags_get(any, TAG_PIXEL_FINGERPRINT) || tags_get(any, TAG_ROLE))
        return true;
    Sensor sensor = {0};
    bool ok = sensor_find(scene->satellite, scene->sensor, &sensor, error);
    for (size_t i = 0; ok && i < bands->count; i++) {
        const SensorBand *band = sensor_band(&sensor, bands->items[i].name);
        if (band && band->role[0] && !tags_get(bands->items[i].tags, TAG_PIXEL_FINGERPRINT))
            tags_set(bands->items[i].tags, TAG_ROLE, band->role);
    }
    sensor_free(&sensor);
    return ok;
}

static bool add_tiles(SceneInventory *inventory, const Subject *subject, KnownBands *bands,
                      TileError *error)
{
    char start[TILE_TEXT_SIZE];
    TileNames names;
    if (!inventory_list_cell(inventory, subject, subject_format(subject, start), &names, error))
        return false;
    for (size_t i = 0; i < names.count; i++)
        *ARRAY_APPEND(bands->items, bands->count) =
            band_cache_read(&inventory->headers, subject, names.items[i].band);
    free(names.items);
    return add_foreign_roles(bands, &subject->scene, error);
}

static bool add_overviews(SceneInventory *inventory, const Subject *subject, KnownBands *bands,
                          TileError *error)
{
    char path[PATH_MAX];
    const SceneRecord *record = &inventory->record;
    if (!inventory_await_cut(inventory, subject, error) || !load_record(inventory, subject, error))
        return false;
    if (!record->description)
        return stored_record_path(subject->archive, &subject->scene, subject->cell.level, path,
                                  error) &&
               fail(error, "%s: the scene's record is needed; cut the scene with tilecut", path);
    for (size_t i = 0; i < record->band_count; i++)
        *ARRAY_APPEND(bands->items, bands->count) = known_band_read(subject, record->bands[i].name);
    return true;
}

// Conditions can test these as if they were in the tiles; see algorithm.ini(5).
static void add_derived_items(const KnownBands *bands, const SceneName *scene)
{
    char name[NAME_MAX];
    char path[PATH_MAX];
    text_format(name, sizeof name, "%s_%s.response", scene->satellite, scene->sensor);
    bool has_response = bands->count > 0 && sensor_file_locate(name, path, &(TileError){0});
    for (size_t i = 0; i < bands->count; i++) {
        Tags *tags = bands->items[i].tags;
        if (tags && tags_give_reflectance(tags))
            tags_set(tags, "REFLECTIVE_ROLE",
                     tags_get(tags, TAG_ROLE) ? tags_get(tags, TAG_ROLE) : "none");
        if (tags && has_response)
            tags_set(tags, "HAS_RESPONSE", "yes");
        else if (tags)
            json_object_del(tags, "HAS_RESPONSE");
    }
}

const KnownBands *inventory_bands(SceneInventory *inventory, const Subject *subject,
                                  TileError *error)
{
    char key[TILE_TEXT_SIZE];
    const uint64_t *place = key_map_find(&inventory->places, subject_format(subject, key));
    if (place)
        return inventory->known[*place];
    KnownBands *bands = NEW(KnownBands);
    *(KnownBands **)array_append(&inventory->known, &inventory->known_count, sizeof(KnownBands *)) =
        bands;
    bool is_withdrawn = false;
    if (!withdrawn_look_up(subject->archive, &subject->scene, &is_withdrawn, error))
        return NULL;
    if (!is_withdrawn &&
        !(subject->is_whole_scene ? add_overviews : add_tiles)(inventory, subject, bands, error))
        return NULL;
    add_derived_items(bands, &subject->scene);
    key_map_set(&inventory->places, key, inventory->known_count - 1);
    return bands;
}

const Tags *inventory_any_tags(const KnownBands *bands)
{
    for (size_t i = 0; i < bands->count; i++)
        if (bands->items[i].tags)
            return bands->items[i].tags;
    return NULL;
}

static bool is_same_word(const char *a, const char *b)
{
    return a && strcasecmp(a, b) == 0;
}

const KnownBand *inventory_find_band(const KnownBands *bands, const char *wanted)
{
    const KnownBand *named = NULL;
    for (size_t i = 0; i < bands->count; i++) {
        const KnownBand *band = &bands->items[i];
        if (is_same_word(tags_get(band->tags, TAG_ROLE), wanted))
            return band;
        if (is_same_word(band->name, wanted) && band->tags)
            named = band;
    }
    return named;
}

bool inventory_is_pan_level(const KnownBands *bands)
{
    return inventory_find_band(bands, "pan") && !inventory_find_band(bands, "red");
}

// The same among the bands of a record.
static const RecordBand *find_recorded(const SceneRecord *record, const char *wanted)
{
    const RecordBand *named = NULL;
    for (size_t i = 0; i < record->band_count; i++) {
        if (is_same_word(record->bands[i].role, wanted))
            return &record->bands[i];
        if (is_same_word(record->bands[i].name, wanted))
            named = &record->bands[i];
    }
    return named;
}

static void add_lost(KnownBands *lost, const char *name, char *fault)
{
    KnownBand *band = ARRAY_APPEND(lost->items, lost->count);
    text_format(band->name, sizeof band->name, "%s", name);
    band->fault = fault;
}

static bool has_band(const KnownBands *bands, const char *name)
{
    for (size_t i = 0; i < bands->count; i++)
        if (strcmp(bands->items[i].name, name) == 0)
            return true;
    return false;
}

bool inventory_lost_bands(SceneInventory *inventory, const Subject *subject, KnownBands *lost,
                          TileError *error)
{
    const KnownBands *bands = inventory_bands(inventory, subject, error);
    if (!bands || !load_record(inventory, subject, error))
        return false;
    for (size_t i = 0; i < bands->count; i++)
        if (bands->items[i].fault)
            add_lost(lost, bands->items[i].name, text_copy(bands->items[i].fault));
    for (size_t i = 0; i < inventory->record.band_count; i++) {
        const RecordBand *band = &inventory->record.bands[i];
        char path[PATH_MAX];
        if (has_band(bands, band->name) || !cell_set_has(&band->cells, subject->cell))
            continue;
        // A cutter removes tiles before it rewrites the record.
        if (!inventory_await_cut(inventory, subject, error) ||
            !subject_band_path(subject, band->name, path, error))
            return false;
        add_lost(lost, band->name, text_new("%s: has vanished; cut the scene again", path));
    }
    return true;
}

bool inventory_check_intact(SceneInventory *inventory, const Subject *subject, const char *wanted,
                            TileError *error)
{
    KnownBands lost = {0};
    bool ok = inventory_lost_bands(inventory, subject, &lost, error);
    const RecordBand *meant = wanted ? find_recorded(&inventory->record, wanted) : NULL;
    for (size_t i = 0; ok && i < lost.count; i++) {
        // A band that the record does not know could have any role.
        const RecordBand *recorded = scene_record_band(&inventory->record, lost.items[i].name);
        if (!wanted || !recorded || recorded == meant)
            ok = fail(error, "%s", lost.items[i].fault);
    }
    known_bands_free(&lost);
    return ok;
}

void inventory_explain_absence(SceneInventory *inventory, const Subject *subject,
                               const char *wanted, TileError *error)
{
    const KnownBands *bands = inventory_bands(inventory, subject, error);
    if (!bands || !inventory_check_intact(inventory, subject, wanted, error))
        return;
    const RecordBand *meant = find_recorded(&inventory->record, wanted);
    inventory->failure =
        meant && cell_set_has(&meant->empty, subject->cell) ? PLAN_NO_PIXELS : PLAN_NO_INPUT;
    StringList roles = {0};
    for (size_t i = 0; i < bands->count; i++) {
        const char *role = tags_get(bands->items[i].tags, TAG_ROLE);
        list_add_once(&roles, role ? role : bands->items[i].name);
    }
    char *listed = list_join(&roles, ", ");
    error_set(error,
              "there is no %s band here, only %.500s; if the source has one, cut it, and name it "
              "with --band-names if need be",
              wanted, *listed ? listed : "none");
    free(listed);
    list_free(&roles);
}

void inventory_explain_no_bands(SceneInventory *inventory, const Subject *subject, TileError *error)
{
    const SceneRecord *record = &inventory->record;
    if (scene_is_withdrawn(subject->archive, &subject->scene)) {
        inventory->failure = PLAN_NO_PIXELS;
        error_set(error, "the scene has been withdrawn");
        return;
    }
    if (!inventory_await_cut(inventory, subject, error) || !load_record(inventory, subject, error))
        return;
    if (!record->description && plan_is_stack_name(&subject->scene)) {
        inventory->failure = PLAN_NO_INPUT;
        error_set(error, "it is a stack's product, and no scene; name the stack as the input, as "
                         "-p from=composite does for an index");
        return;
    }
    bool is_empty = record->band_count > 0;
    for (size_t i = 0; i < record->band_count; i++)
        is_empty &= cell_set_has(&record->bands[i].empty, subject->cell);
    if (is_empty)
        inventory->failure = PLAN_NO_PIXELS;
    error_set(error, "%s holds no cut tile of this scene here; cut it again",
              name_of_archive(subject->archive));
}
