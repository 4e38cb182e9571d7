#include "run/survey.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/array.h"
#include "base/text.h"
#include "grid/scene_lock.h"
#include "raster/stamp.h"
#include "run/words.h"
#include "scene/record.h"
#include "scene/sensor.h"

// Stands in for the tags of a band whose file cannot be read.
#define FAULT_KEY " fault"

enum { LIST_SIZE = 512 };

void survey_forget(Survey *survey)
{
    json_object_clear(survey->known);
}

void survey_close(Survey *survey)
{
    json_decref(survey->known);
    json_decref(survey->record);
    *survey = (Survey){0};
}

const char *subject_format(const Subject *subject, char out[TILE_TEXT_SIZE])
{
    char scene[SCENE_TEXT_SIZE];
    char place[CELL_TEXT_SIZE] = {level_code(subject->cell.level)};
    text_format(out, TILE_TEXT_SIZE, "%s_%s", scene_name_format(&subject->scene, scene),
                subject->is_whole_scene ? place : cell_format(subject->cell, place));
    return out;
}

bool subject_parse(const Archive *archive, const char *text, bool is_whole_scene, Subject *subject,
                   TileError *error)
{
    char file[TILE_TEXT_SIZE];
    TileName name = {0};
    bool ok = text_format(file, sizeof file, "%s%s-1.tif", text, is_whole_scene ? "_0_0" : "") &&
              tile_name_parse(file, &name, error);
    *subject = (Subject){archive, name.scene, name.cell, is_whole_scene};
    return (ok && strcmp(subject_format(subject, file), text) == 0) ||
           fail(error, "'%.200s' does not name %s", text,
                is_whole_scene ? "a scene and a level" : "a scene in a cell");
}

Subject subject_whole_scene(const Subject *subject)
{
    return (Subject){subject->archive, subject->scene, {.level = subject->cell.level}, true};
}

bool subject_band_path(const Subject *subject, const char *band, char out[PATH_MAX],
                       TileError *error)
{
    if (subject->is_whole_scene)
        return archive_overview_path(subject->archive, &subject->scene, subject->cell.level, band,
                                     out, error);
    TileName name = {subject->scene, subject->cell, ""};
    text_format(name.band, sizeof name.band, "%s", band);
    return archive_tile_path(subject->archive, CUT_COLLECTION, &name, out, error);
}

bool subject_is_being_cut(const Subject *subject)
{
    return scene_is_locked(subject->archive, &subject->scene);
}

bool survey_await_cut(Survey *survey, const Subject *subject, TileError *error)
{
    if (!subject_is_being_cut(subject))
        return true;
    survey->obstacle = OBSTACLE_CUTTING;
    survey->cutting = *subject;
    return fail(error, "the scene is still being cut");
}

// By scene, and then with band 2 before band 10.
static int compare_names(const void *a, const void *b)
{
    char first[TILE_TEXT_SIZE];
    char second[TILE_TEXT_SIZE];
    return strverscmp(tile_name_format(a, first), tile_name_format(b, second));
}

bool survey_list_cell(const Archive *archive, Cell cell, const char *start, TileName **names,
                      size_t *count, TileError *error)
{
    char folder[PATH_MAX];
    *names = NULL;
    *count = 0;
    if (!archive_cell_folder(archive, CUT_COLLECTION, cell, folder, error))
        return false;
    DIR *listing = opendir(folder);
    if (!listing)
        return errno == ENOENT || fail_errno(error, "%s", folder);
    bool ok = true;
    for (const struct dirent *entry; ok && (entry = readdir(listing));) {
        TileName name;
        TileError ignored;
        if (!text_starts_with(entry->d_name, start) ||
            !tile_name_parse(entry->d_name, &name, &ignored) || cell_compare(name.cell, cell) != 0)
            continue;
        TileName *added = ARRAY_APPEND(*names, *count);
        if (added)
            *added = name;
        ok = added || fail_memory(error);
    }
    closedir(listing);
    if (*count > 1)
        qsort(*names, *count, sizeof **names, compare_names);
    return ok;
}

Tags *survey_read_tags(const char *path, const Cell *cell, TileError *error)
{
    Raster raster;
    if (!raster_read_header(path, &raster, error))
        return NULL;
    Tags *tags = NULL;
    if (!cell || raster_is_on_cell(&raster, *cell))
        tags = json_incref(raster.tags);
    else
        error_set(error, "%s: does not lie on the cell in its name; cut it with tilecut", path);
    raster_free(&raster);
    return tags;
}

bool survey_fingerprint(const char *path, const Tags *tags, Fingerprint *print, TileError *error)
{
    *print = (Fingerprint){0};
    const char *pixels = tags_get(tags, TAG_PIXEL_FINGERPRINT);
    const char *calibration = tags_get(tags, TAG_CALIBRATION_FINGERPRINT);
    if (pixels && calibration) {
        fingerprint_add_text(print, pixels);
        fingerprint_add_text(print, calibration);
        return true;
    }
    Raster raster;
    bool ok = raster_read(path, &raster, error) && stamp_calibration(&raster, error);
    if (ok) {
        char nodata[NUMBER_TEXT_SIZE] = "";
        *print = stamp_checksum(&raster);
        fingerprint_add_text(print, SAMPLE_TRAITS[raster.type].name);
        fingerprint_add_text(
            print, raster.has_nodata ? text_of_double((double)raster.nodata, nodata) : nodata);
        fingerprint_add_text(print, tags_get(raster.tags, TAG_CALIBRATION_FINGERPRINT));
    }
    raster_free(&raster);
    return ok;
}

// The record's entry for each band; NULL if there is no record or it cannot be read.
static json_t *recorded_bands(Survey *survey, const Subject *subject, TileError *error)
{
    char path[PATH_MAX];
    struct stat status;
    if (!archive_record_path(subject->archive, &subject->scene, subject->cell.level, path, error))
        return NULL;
    if (stat(path, &status) != 0) {
        error_set_errno(error, "%s: the scene's record is needed; cut the scene with tilecut",
                        path);
        return NULL;
    }
    const struct stat *last = &survey->record_status;
    if (!survey->record || status.st_dev != last->st_dev || status.st_ino != last->st_ino ||
        memcmp(&status.st_ctim, &last->st_ctim, sizeof status.st_ctim) != 0) {
        json_decref(survey->record);
        survey->record = scene_record_load(path, NULL, error);
        survey->record_status = status;
    }
    json_t *bands = json_object_get(survey->record, "bands");
    if (survey->record && !bands)
        error_set(error, "%s: is damaged; remove it and cut the scene again", path);
    return bands;
}

static bool add_band(json_t *bands, const Subject *subject, const char *band, TileError *error)
{
    char path[PATH_MAX];
    TileError fault;
    if (!subject_band_path(subject, band, path, error))
        return false;
    Tags *tags = survey_read_tags(path, subject->is_whole_scene ? NULL : &subject->cell, &fault);
    if (!tags)
        tags = json_pack("{so}", FAULT_KEY, json_string_nocheck(fault.message));
    return json_object_set_new(bands, band, tags) == 0 || fail_memory(error);
}

// A tile from another system has no role of its own, but its name may tell a known sensor's band.
static bool add_foreign_roles(json_t *bands, const SceneName *scene, TileError *error)
{
    const Tags *any = survey_any_tags(bands);
    if (!any || tags_get(any, TAG_PIXEL_FINGERPRINT) || tags_get(any, TAG_ROLE))
        return true;
    Sensor sensor = {0};
    bool ok = sensor_find(scene->satellite, scene->sensor, &sensor, error);
    const char *name = NULL;
    Tags *tags = NULL;
    json_object_foreach (bands, name, tags) {
        const SensorBand *band = ok ? sensor_band(&sensor, name) : NULL;
        if (band && band->role[0] && !tags_get(tags, FAULT_KEY))
            ok = tags_set(tags, TAG_ROLE, band->role) || fail_memory(error);
    }
    sensor_free(&sensor);
    return ok;
}

static bool add_tiles(json_t *bands, const Subject *subject, TileError *error)
{
    char start[TILE_TEXT_SIZE];
    TileName *names = NULL;
    size_t count = 0;
    bool ok = survey_list_cell(subject->archive, subject->cell, subject_format(subject, start),
                               &names, &count, error);
    for (size_t i = 0; ok && i < count; i++)
        ok = add_band(bands, subject, names[i].band, error);
    free(names);
    return ok && add_foreign_roles(bands, &subject->scene, error);
}

static bool add_overviews(Survey *survey, json_t *bands, const Subject *subject, TileError *error)
{
    json_t *recorded = NULL;
    if (!survey_await_cut(survey, subject, error) ||
        !(recorded = recorded_bands(survey, subject, error)))
        return false;
    size_t count = 0;
    const char **names = words_sorted_keys(recorded, &count);
    bool ok = names || fail_memory(error);
    for (size_t i = 0; ok && i < count; i++)
        ok = !name_is_field(names[i], BAND_SIZE) || add_band(bands, subject, names[i], error);
    free(names);
    return ok;
}

const json_t *survey_bands(Survey *survey, const Subject *subject, TileError *error)
{
    char key[TILE_TEXT_SIZE];
    json_t *bands = json_object_get(survey->known, subject_format(subject, key));
    if (bands)
        return bands;
    survey->known = survey->known ? survey->known : json_object();
    bands = json_object();
    bool ok = (subject->is_whole_scene ? add_overviews(survey, bands, subject, error)
                                       : add_tiles(bands, subject, error)) &&
              (json_object_set(survey->known, key, bands) == 0 || fail_memory(error));
    json_decref(bands);
    return ok ? json_object_get(survey->known, key) : NULL;
}

const Tags *survey_any_tags(const json_t *bands)
{
    const char *band = NULL;
    const Tags *tags = NULL;
    json_object_foreach ((json_t *)bands, band, tags)
        if (!tags_get(tags, FAULT_KEY))
            return tags;
    return NULL;
}

static bool is_same_word(const char *a, const char *b)
{
    return a && strcasecmp(a, b) == 0;
}

static const char *find_band(const json_t *bands, const char *role_key, const char *wanted)
{
    const char *band = NULL;
    const char *named = NULL;
    const Tags *tags = NULL;
    json_object_foreach ((json_t *)bands, band, tags) {
        if (is_same_word(tags_get(tags, role_key), wanted))
            return band;
        if (is_same_word(band, wanted) && !tags_get(tags, FAULT_KEY))
            named = band;
    }
    return named;
}

const char *survey_find_band(const json_t *bands, const char *wanted)
{
    return find_band(bands, TAG_ROLE, wanted);
}

static bool lists_cell(const json_t *recorded_band, const char *list, const Subject *subject)
{
    char cell[CELL_TEXT_SIZE];
    return words_contain(json_object_get(recorded_band, list), cell_format(subject->cell, cell));
}

bool survey_check_intact(Survey *survey, const Subject *subject, const char *wanted,
                         TileError *error)
{
    const json_t *bands = survey_bands(survey, subject, error);
    if (!bands)
        return false;
    TileError ignored;
    json_t *recorded = recorded_bands(survey, subject, &ignored);
    const char *meant = wanted ? find_band(recorded, "role", wanted) : NULL;
    const char *band = NULL;
    const json_t *entry = NULL;
    json_object_foreach ((json_t *)bands, band, entry)
        if (tags_get(entry, FAULT_KEY) && (!wanted || !recorded || is_same_word(meant, band)))
            return fail(error, "%s", tags_get(entry, FAULT_KEY));
    char path[PATH_MAX];
    json_object_foreach (recorded, band, entry)
        if ((!wanted || band == meant) && !json_object_get(bands, band) &&
            lists_cell(entry, "cells", subject))
            return subject_band_path(subject, band, path, error) &&
                   fail(error, "%s: has vanished; cut the scene again", path);
    return true;
}

static const char *list_roles(const json_t *bands, char out[LIST_SIZE])
{
    json_t *roles = json_object();
    const char *band = NULL;
    const Tags *tags = NULL;
    json_object_foreach ((json_t *)bands, band, tags)
        json_object_set(roles, tags_get(tags, TAG_ROLE) ? tags_get(tags, TAG_ROLE) : band,
                        json_true());
    words_of_keys(roles, out, LIST_SIZE);
    json_decref(roles);
    return out;
}

void survey_explain_absence(Survey *survey, const Subject *subject, const char *wanted,
                            TileError *error)
{
    if (!survey_check_intact(survey, subject, wanted, error))
        return;
    TileError ignored;
    const json_t *recorded = recorded_bands(survey, subject, &ignored);
    const char *meant = find_band(recorded, "role", wanted);
    bool is_empty = meant && lists_cell(json_object_get(recorded, meant), "empty", subject);
    survey->obstacle = is_empty ? OBSTACLE_NOTHING : OBSTACLE_LACK;
    char roles[LIST_SIZE];
    error_set(error,
              "there is no %s band here, only %s; if the source has one, cut it, and name it "
              "with --band-names if need be",
              wanted, list_roles(survey_bands(survey, subject, &ignored), roles));
}
