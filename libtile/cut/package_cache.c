#include "cut/package_cache.h"

#include <stdlib.h>
#include <string.h>

#include "archive/path.h"
#include "archive/record.h"
#include "archive/stage_files.h"
#include "archive/stamps.h"
#include "archive/withdrawn.h"
#include "base/file.h"
#include "base/json_support.h"
#include "base/report.h"
#include "base/text.h"
#include "cut/origin.h"
#include "scene/recalibrate.h"

// A cache entry maps each path below the archive's root, with its leading slash, to a hash of the
// file, and the name of each provider's scene to its identity.
#define FILES_KEY "files"
#define SCENES_KEY "scenes"
#define WITHDRAWN_KEY "withdrawn"

enum { KEY_TEXT_SIZE = 512 };

Fingerprint package_cache_options_key(const Cutter *cutter)
{
    const CutOptions *options = cutter->options;
    const SceneOverrides *given = &options->overrides;
    char numbers[KEY_TEXT_SIZE];
    text_format(
        numbers, sizeof numbers, "%d %u %d %a %a %a %a %d %d %d %d %d %a %d %La %d %a %a %d %a %a",
        CUT_REVISION, options->levels, options->has_box, options->box.west, options->box.south,
        options->box.east, options->box.north, options->has_resampling, options->resampling,
        options->terrain.has_datum, options->terrain.is_ellipsoidal, options->has_height,
        options->height, given->has_nodata, given->nodata, given->has_sun, given->sun.zenith,
        given->sun.azimuth, given->has_view, given->view.zenith, given->view.azimuth);
    const char *texts[] = {TILE_VERSION,     numbers,         options->bands,
                           given->satellite, given->sensor,   given->id,
                           given->date,      given->quantity, given->band_names};
    Fingerprint key = {0};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        fingerprint_add_text(&key, texts[i] ? texts[i] : "");
    Signature files = cutter->terrain_signature;
    signature_add_dataset(&files, options->region);
    fingerprint_add(&key, &files.state, sizeof files.state);
    fingerprint_add_text(&key, options->region ? options->region : "");
    fingerprint_add_text(&key, options->terrain.dem ? options->terrain.dem : "");
    fingerprint_add_text(&key, options->terrain.geoid ? options->terrain.geoid : "");
    signature_add_dataset(&files, options->reference);
    if (options->reference)
        fingerprint_add(&key, &files.state, sizeof files.state);
    ArchiveStamps stamps = {.archive = &cutter->archive};
    if (cutter->has_archive)
        stamps_add_cut_defaults(&stamps, &key);
    return key;
}

static bool package_cache_path(const Cutter *cutter, Fingerprint package, char path[PATH_MAX],
                               TileError *error)
{
    char first[FINGERPRINT_TEXT_SIZE];
    char second[FINGERPRINT_TEXT_SIZE];
    char name[NAME_MAX];
    text_format(name, sizeof name, "cut-%s-%s.json", fingerprint_text(package, first),
                fingerprint_text(cutter->options_key, second));
    return side_path(&cutter->archive, SIDE_CACHE, name, path, error);
}

bool package_cache_has(const Cutter *cutter, Fingerprint package)
{
    char path[PATH_MAX];
    return package_cache_path(cutter, package, path, &(TileError){0}) && file_exists(path);
}

json_t *package_cache_new(void)
{
    return json_pack("{s:{}, s:{}, s:[]}", FILES_KEY, SCENES_KEY, WITHDRAWN_KEY);
}

static bool hash_raster(const char *path, Fingerprint *hash, TileError *error)
{
    static const char *const TAGS[] = {TAG_CHECKSUM, TAG_PIXEL_FINGERPRINT,
                                       TAG_CALIBRATION_FINGERPRINT};
    Raster raster;
    if (!raster_read_header(path, &raster, error))
        return false;
    for (size_t i = 0; i < COUNT_OF(TAGS); i++) {
        const char *value = tags_get(raster.tags, TAGS[i]);
        fingerprint_add_text(hash, value ? value : "");
    }
    raster_free(&raster);
    return true;
}

// Fails if the file is absent, or damaged in its header.
static bool hash_file(const char *path, char text[FINGERPRINT_TEXT_SIZE], TileError *error)
{
    Fingerprint hash = {0};
    bool ok = false;
    if (text_ends_with_any_case(path, ".json")) {
        SceneRecord record;
        ok = scene_record_load(path, &hash, &record, error);
        scene_record_free(&record);
    } else {
        ok = hash_raster(path, &hash, error);
    }
    fingerprint_text(hash, text);
    return ok;
}

// A kept tile may be damaged. It then matches no later hash, so the package is opened again.
bool package_cache_note_file(const Cutter *cutter, const char *path, TileError *error)
{
    char hash[FINGERPRINT_TEXT_SIZE];
    if (!cutter->package_cache)
        return true;
    TileError damaged;
    return tags_set(json_object_get(cutter->package_cache, FILES_KEY),
                    path_below_root(&cutter->archive, path) - 1,
                    hash_file(path, hash, &damaged) ? hash : "") ||
           fail_memory(error);
}

bool package_cache_note_record(const CutPlan *plan, Level level, TileError *error)
{
    char path[PATH_MAX];
    return stored_record_path(&plan->cutter->archive, &plan->scene->name, level, path, error) &&
           package_cache_note_file(plan->cutter, path, error);
}

bool package_cache_note_scene(const CutPlan *plan, TileError *error)
{
    char identity[FINGERPRINT_TEXT_SIZE];
    return !plan->cutter->package_cache || plan->scene->is_plain ||
           tags_set(json_object_get(plan->cutter->package_cache, SCENES_KEY), plan->name,
                    fingerprint_text(plan->scene->identity, identity)) ||
           fail_memory(error);
}

void package_cache_note_withdrawn(const CutPlan *plan)
{
    json_array_append_new(json_object_get(plan->cutter->package_cache, WITHDRAWN_KEY),
                          json_string(plan->name));
}

static bool are_still_withdrawn(const Cutter *cutter)
{
    const json_t *names = json_object_get(cutter->package_cache, WITHDRAWN_KEY);
    SceneName scene;
    for (size_t i = 0; item_text(names, i); i++)
        if (!scene_name_parse(item_text(names, i), &scene, &(TileError){0}) ||
            !scene_is_withdrawn(&cutter->archive, &scene))
            return false;
    return true;
}

bool package_cache_save(const Cutter *cutter, Fingerprint package, TileError *error)
{
    char path[PATH_MAX];
    char staged[PATH_MAX];
    char *text = json_dumps(cutter->package_cache, JSON_COMPACT);
    bool ok = package_cache_path(cutter, package, path, error) &&
              path_format(staged, error, "%s/cache.part", cutter->scratch) &&
              file_write(staged, text, strlen(text), error) && file_publish(staged, path, error);
    free(text);
    cache_trim(&cutter->archive);
    return ok;
}

static bool are_all_in_place(const Cutter *cutter, json_t *files)
{
    const char *below_root = NULL;
    const json_t *noted = NULL;
    json_object_foreach (files, below_root, noted) {
        char path[PATH_MAX];
        char hash[FINGERPRINT_TEXT_SIZE];
        TileError unreadable;
        if (*below_root != '/' ||
            !path_from_root(&cutter->archive, below_root + 1, path, &unreadable) ||
            !hash_file(path, hash, &unreadable) || !tags_equal(files, below_root, hash))
            return false;
    }
    return json_is_object(files);
}

// The package may have been moved, and a later change to it must be known for one.
static bool add_origins(const Cutter *cutter, Fingerprint location, TileError *error)
{
    json_t *scenes = json_object_get(cutter->package_cache, SCENES_KEY);
    const char *text = NULL;
    const json_t *identity = NULL;
    json_object_foreach (scenes, text, identity) {
        SceneName name;
        TileError damaged;
        if (json_is_string(identity) && scene_name_parse(text, &name, &damaged) &&
            !origin_add(cutter, &name, location, json_string_value(identity), error))
            return false;
    }
    return true;
}

// The sensor files may have changed since, and the calibration with them.
static bool refresh_and_print(const Cutter *cutter, json_t *files, bool *has_changed,
                              TileError *error)
{
    const char *below_root = NULL;
    const json_t *noted = NULL;
    json_object_foreach (files, below_root, noted) {
        char path[PATH_MAX];
        TileAddress tile;
        bool changed = false;
        if (!text_starts_with(below_root, "/" CUT_COLLECTION "/"))
            continue;
        if (!path_from_root(&cutter->archive, below_root + 1, path, error) ||
            !tile_address_of(path, &tile, error) ||
            !recalibrate_tile(&cutter->archive, cutter->scratch, cutter->options->attempt_folder,
                              &tile, &changed, error))
            return false;
        *has_changed |= changed;
        report_result(path);
    }
    return true;
}

static bool note_again(const Cutter *cutter, json_t *files, TileError *error)
{
    const char *below_root = NULL;
    const json_t *noted = NULL;
    json_object_foreach (files, below_root, noted) {
        char path[PATH_MAX];
        if (!path_from_root(&cutter->archive, below_root + 1, path, error) ||
            !package_cache_note_file(cutter, path, error))
            return false;
    }
    return true;
}

// The cache entry's list of files has no checksum of its own, but a path or hash that is damaged
// matches no file.
bool package_cache_replay(Cutter *cutter, Fingerprint location, Fingerprint package, bool *is_done,
                          TileError *error)
{
    char path[PATH_MAX];
    if (!package_cache_path(cutter, package, path, error))
        return false;
    cutter->package_cache = json_load_file(path, JSON_REJECT_DUPLICATES, NULL);
    json_t *files = json_object_get(cutter->package_cache, FILES_KEY);
    bool has_changed = false;
    *is_done = are_all_in_place(cutter, files) && are_still_withdrawn(cutter);
    bool ok = !*is_done || (add_origins(cutter, location, error) &&
                            refresh_and_print(cutter, files, &has_changed, error));
    if (ok && has_changed)
        ok = note_again(cutter, files, error) && package_cache_save(cutter, package, error);
    json_decref(cutter->package_cache);
    cutter->package_cache = NULL;
    return ok;
}
