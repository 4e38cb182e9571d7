#include "cut/memo.h"

#include <cpl_string.h>
#include <cpl_vsi.h>
#include <stdlib.h>
#include <string.h>

#include "base/report.h"
#include "base/text.h"
#include "cut/describe.h"
#include "scene/gdal_support.h"
#include "scene/recalibrate.h"

enum { KEY_TEXT_SIZE = 512 };

// A file with its companions: a VRT's sources, or a shapefile's parts.
static void add_file_times(Fingerprint *key, const char *path)
{
    fingerprint_add_text(key, path ? path : "");
    GDALDatasetH dataset = path ? GDALOpenEx(path, GDAL_OF_READONLY, NULL, NULL, NULL) : NULL;
    if (!dataset)
        return;
    char **files = GDALGetFileList(dataset);
    for (char **file = files; file && *file; file++) {
        VSIStatBufL status = {0};
        if (VSIStatL(*file, &status) != 0)
            continue;
        const int64_t facts[] = {status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec};
        fingerprint_add(key, facts, sizeof facts);
    }
    CSLDestroy(files);
    GDALClose(dataset);
}

Fingerprint memo_options_key(const CutOptions *options)
{
    const SceneOverrides *given = &options->overrides;
    char numbers[KEY_TEXT_SIZE];
    text_format(numbers, sizeof numbers,
                "%u %d %a %a %a %a %d %d %d %d %a %d %La %d %a %a %d %a %a", options->levels,
                options->has_box, options->box.west, options->box.south, options->box.east,
                options->box.north, options->has_resampling, options->resampling,
                options->terrain.is_ellipsoidal, options->has_height, options->height,
                given->has_nodata, given->nodata, given->has_sun, given->sun.zenith,
                given->sun.azimuth, given->has_view, given->view.zenith, given->view.azimuth);
    const char *texts[] = {TILE_VERSION,     numbers,         options->bands,
                           given->satellite, given->sensor,   given->id,
                           given->date,      given->quantity, given->band_names};
    Fingerprint key = {0};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        fingerprint_add_text(&key, texts[i] ? texts[i] : "");
    add_file_times(&key, options->region);
    add_file_times(&key, options->terrain.dem);
    add_file_times(&key, options->terrain.geoid);
    return key;
}

static bool memo_path(const Cutter *cutter, Fingerprint package, char path[PATH_MAX],
                      TileError *error)
{
    char first[FINGERPRINT_TEXT_SIZE];
    char second[FINGERPRINT_TEXT_SIZE];
    return path_format(path, error, "%s/" ARCHIVE_CACHE_FOLDER "/cut-%s-%s.json",
                       cutter->archive.root, fingerprint_text(package, first),
                       fingerprint_text(cutter->options_key, second));
}

// The memo maps each path below the root to its pixel fingerprint, or a record's to null.
static bool note(const Cutter *cutter, const char *path, const char *fingerprint, TileError *error)
{
    return json_object_set_new(cutter->memo, path + strlen(cutter->archive.root),
                               fingerprint ? json_string(fingerprint) : json_null()) == 0 ||
           fail_memory(error);
}

bool memo_note(const Plan *plan, const Job *job, size_t band, const char *path, TileError *error)
{
    const Cutter *cutter = plan->cutter;
    char print[FINGERPRINT_TEXT_SIZE];
    char record[PATH_MAX];
    return !cutter->memo ||
           (archive_record_path(&cutter->archive, &plan->scene->name, job->cell.level, record,
                                error) &&
            note(cutter, record, NULL, error) &&
            note(
                cutter, path,
                fingerprint_text(describe_pixels(plan, &plan->bands[band], job->cell.level), print),
                error));
}

bool memo_save(const Cutter *cutter, Fingerprint package, TileError *error)
{
    char path[PATH_MAX];
    char staged[PATH_MAX];
    char *text = json_dumps(cutter->memo, JSON_COMPACT);
    bool ok = (text || fail_memory(error)) && memo_path(cutter, package, path, error) &&
              path_format(staged, error, "%s/memo.part", cutter->scratch) &&
              file_write(staged, text, strlen(text), error) && file_publish(staged, path, error);
    free(text);
    return ok;
}

static bool is_in_place(const char *path, const json_t *fingerprint)
{
    if (json_is_null(fingerprint))
        return file_exists(path);
    Raster raster;
    TileError unreadable;
    bool matches = raster_read_header(path, &raster, &unreadable) &&
                   tags_equal(raster.tags, TAG_PIXEL_FINGERPRINT, json_string_value(fingerprint));
    raster_free(&raster);
    return matches;
}

static bool are_all_in_place(const Cutter *cutter, json_t *memo)
{
    const char *below_root = NULL;
    json_t *fingerprint = NULL;
    json_object_foreach (memo, below_root, fingerprint) {
        char path[PATH_MAX];
        if (!text_format(path, sizeof path, "%s%s", cutter->archive.root, below_root) ||
            !is_in_place(path, fingerprint))
            return false;
    }
    return json_is_object(memo);
}

// The sensor files may have changed since, and the calibration with them.
static bool refresh_and_print(const Cutter *cutter, json_t *memo, TileError *error)
{
    const char *below_root = NULL;
    json_t *fingerprint = NULL;
    json_object_foreach (memo, below_root, fingerprint) {
        char path[PATH_MAX];
        TileAddress tile;
        if (!text_starts_with(below_root, "/" CUT_COLLECTION "/"))
            continue;
        if (!path_format(path, error, "%s%s", cutter->archive.root, below_root) ||
            !archive_address_of(path, &tile, error) ||
            !recalibrate_tile(&cutter->archive, &cutter->work, &tile, error))
            return false;
        report_result(path);
    }
    return true;
}

bool memo_replay(Cutter *cutter, Fingerprint package, bool *is_done, TileError *error)
{
    char path[PATH_MAX];
    if (!memo_path(cutter, package, path, error))
        return false;
    json_t *memo = json_load_file(path, 0, NULL);
    *is_done = are_all_in_place(cutter, memo);
    bool ok = !*is_done || refresh_and_print(cutter, memo, error);
    json_decref(memo);
    return ok;
}
