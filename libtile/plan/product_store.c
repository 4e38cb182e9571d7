#include "plan/product_store.h"

#include <stdlib.h>

#include "api/job_file.h"
#include "archive/stage_files.h"
#include "archive/withdrawn.h"
#include "base/file.h"
#include "base/json_support.h"
#include "plan/band_cache.h"
#include "plan/band_file.h"
#include "plan/leftovers.h"
#include "plan/provenance.h"
#include "raster/product.h"

typedef enum { LOCATION_PUBLIC, LOCATION_EMPTY, LOCATION_SCRATCH, LOCATION_COUNT } OutputLocation;

static bool has_location(const Job *job, OutputLocation location)
{
    return location == LOCATION_SCRATCH
               ? job->scratch != NULL
               : location == LOCATION_PUBLIC || job_stage(job) == STAGE_CELL;
}

static StoredFile tile_of(const Job *job, size_t output)
{
    TileName name = job_output_name(job, output);
    return stored_tile(job->recipe->collection, &name);
}

static bool location_path(const Job *job, size_t output, OutputLocation location,
                          char out[PATH_MAX], TileError *error)
{
    const Archive *archive = job->subject.archive;
    if (job_stage(job) == STAGE_SCENE)
        return stage_file_path(archive, location == LOCATION_SCRATCH ? job->scratch : NULL,
                               job->key, job->fingerprint, job->outputs[output].layer, out, error);
    char key[STORED_KEY_SIZE];
    StoredFile tile = tile_of(job, output);
    if (location == LOCATION_SCRATCH)
        return path_format(out, error, "%s/%s", job->scratch, stored_key(&tile, key));
    return (location == LOCATION_PUBLIC ? stored_path : empty_layer_path)(archive, &tile, out,
                                                                          error);
}

static bool check_header(const Job *job, size_t output, const char *path, TileError *reason)
{
    TileError ignored;
    Tags *tags = raster_read_tags(path, &job->subject.cell, &ignored);
    bool is_whole = tags_equal(tags, TAG_LAYER, job->outputs[output].layer);
    bool is_fresh = tags_equal(tags, TAG_FINGERPRINT, tags_get(job->provenance, TAG_FINGERPRINT));
    if (!is_whole)
        error_set(reason, "it is damaged");
    else if (!is_fresh)
        provenance_compare(job, tags, reason);
    json_decref(tags);
    return is_whole && is_fresh;
}

static bool check_file(const Job *job, size_t output, const char *path, StoreCheck check,
                       TileError *reason)
{
    TileError ignored;
    bool is_tile = job_stage(job) == STAGE_CELL;
    if (is_tile && !check_header(job, output, path, reason))
        return false;
    return check == STORE_CHECK_HEADER ||
           (is_tile ? raster_verify : stage_file_verify)(path, &ignored) ||
           fail(reason, "it is damaged");
}

bool store_check_output(const Job *job, size_t output, StoreCheck check, TileError *reason)
{
    const char *path = job->outputs[output].path;
    // Every job of a scene reads its stage's files, which may be large.
    Fingerprint verified = job->outputs[output].verified_state;
    if (verified.hash != 0 && band_file_state(path).hash == verified.hash)
        return true;
    return file_exists(path) ? check_file(job, output, path, check, reason)
                             : fail(reason, "it is missing");
}

// A stale tile must go even if its layer is known to be empty, so it hides that.
static bool find_output(Job *job, size_t index, StoreCheck check, TileError *reason)
{
    JobOutput *output = &job->outputs[index];
    if (index == 0)
        error_set(reason, "it is missing");
    else
        error_set(reason, "its layer %s is missing", output->layer);
    bool has_stale_tile = false;
    for (OutputLocation location = 0; location < LOCATION_COUNT; location++) {
        char path[PATH_MAX];
        if (!has_location(job, location) || (location == LOCATION_EMPTY && has_stale_tile) ||
            !location_path(job, index, location, path, reason) || !file_exists(path))
            continue;
        bool is_verified = job_stage(job) == STAGE_SCENE && check == STORE_CHECK_ALL;
        Fingerprint state = is_verified ? band_file_state(path) : (Fingerprint){0};
        if (!check_file(job, index, path, check, reason)) {
            has_stale_tile = true;
            continue;
        }
        free(output->path);
        output->path = text_copy(path);
        output->is_empty = location == LOCATION_EMPTY;
        output->verified_state = state;
        return true;
    }
    return false;
}

static bool find_outputs(Job *job, StoreCheck check, TileError *reason)
{
    for (size_t i = 0; i < job->output_count; i++)
        if (!find_output(job, i, check, reason))
            return false;
    return true;
}

bool store_find(Job *job, TileError *reason)
{
    return find_outputs(job, STORE_CHECK_ALL, reason);
}

bool store_has_fresh_headers(Job *job, TileError *reason)
{
    return find_outputs(job, STORE_CHECK_HEADER, reason);
}

bool store_find_new(Job *job, TileError *reason)
{
    if ((job_stage(job) == STAGE_SCENE ? store_find : store_has_fresh_headers)(job, reason))
        return true;
    reason->code = TILE_ERROR_OUTDATED;
    return fail_within(reason, "another run replaced the product; run this again");
}

Tags *store_read_tags(const Job *job)
{
    char path[PATH_MAX];
    TileError ignored;
    Tags *tags = NULL;
    for (OutputLocation location = LOCATION_PUBLIC; !tags && location <= LOCATION_EMPTY; location++)
        if (location_path(job, 0, location, path, &ignored))
            tags = raster_read_tags(path, &job->subject.cell, &ignored);
    return tags;
}

void store_keep_if_irreplaceable(Job *job)
{
    for (size_t i = 0; !job->has_lost_inputs && i < job->input_count; i++) {
        Job *maker = job->inputs[i].maker;
        job->has_lost_inputs = job->inputs[i].is_expired ||
                               (maker && maker->has_lost_inputs &&
                                !find_outputs(maker, STORE_CHECK_HEADER, &(TileError){0}));
    }
    Tags *stored =
        job->has_lost_inputs && job_stage(job) == STAGE_CELL ? store_read_tags(job) : NULL;
    const char *print = tags_get(stored, TAG_FINGERPRINT);
    if (print) {
        job->fingerprint.hash = strtoull(print, NULL, 16);
        job->is_provisional = tags_equal(stored, TAG_PROVISIONAL, "yes");
        tags_set(job->provenance, TAG_FINGERPRINT, print);
    }
    json_decref(stored);
}

bool store_staged_path(const Job *job, size_t output, const char *folder, char out[PATH_MAX],
                       TileError *error)
{
    int day = job->outputs[output].step.first_day;
    return path_format(out, error, "%s/out%.0d-%s%s", folder, day, job->outputs[output].layer,
                       job_stage(job) == STAGE_CELL ? ".tif" : "");
}

// A layer is either a tile or known to be empty.
static bool withdraw_other_form(const Job *job, size_t index, const char *folder, TileError *error)
{
    char path[PATH_MAX];
    StoredFile tile = tile_of(job, index);
    if (job->outputs[index].is_empty)
        return stored_remove(job->subject.archive, &tile, folder, error);
    return location_path(job, index, LOCATION_EMPTY, path, error) &&
           file_withdraw(path, folder, error);
}

static bool publish_output(const Job *job, size_t index, const char *folder, TileError *error)
{
    bool is_empty = job->outputs[index].is_empty;
    OutputLocation location = job->scratch ? LOCATION_SCRATCH
                              : is_empty   ? LOCATION_EMPTY
                                           : LOCATION_PUBLIC;
    char staged[PATH_MAX];
    char final[PATH_MAX];
    if (!store_staged_path(job, index, folder, staged, error) ||
        !location_path(job, index, location, final, error))
        return false;
    if (job_stage(job) == STAGE_SCENE && !stage_file_place_checksum(staged, final, error))
        return false;
    // Scratch files do not outlive the run, so they need not reach the disk.
    if (location == LOCATION_SCRATCH)
        return file_move(staged, final, error);
    if (job_stage(job) == STAGE_SCENE) {
        stage_files_remove_older(final, folder);
        cache_trim(job->subject.archive);
    } else if (!withdraw_other_form(job, index, folder, error)) {
        return false;
    }
    return file_publish(staged, final, error);
}

static bool was_made_before(const Job *job)
{
    char path[PATH_MAX];
    TileError ignored;
    for (size_t i = 0; i < job->output_count; i++)
        for (OutputLocation location = LOCATION_PUBLIC; location <= LOCATION_EMPTY; location++)
            if (location_path(job, i, location, path, &ignored) && file_exists(path))
                return true;
    return false;
}

// A cell's folder may be long, so it is listed only for a job that is being remade.
static bool withdraw_dropped_layers(const Job *job, const char *folder, TileError *error)
{
    if (job->scratch || job_stage(job) == STAGE_SCENE || !was_made_before(job))
        return true;
    return leftovers_remove(job->recipe, &job->subject, job, folder, error);
}

static bool check_scene_admitted(const Job *job, const SceneName *scene, TileError *error)
{
    bool is_withdrawn = false;
    if (!withdrawn_look_up(job->subject.archive, scene, &is_withdrawn, error))
        return false;
    return !is_withdrawn || fail_as(error, TILE_ERROR_OUTDATED,
                                    "a scene was withdrawn while the job ran; run it again");
}

static bool check_not_withdrawn(const Job *job, TileError *error)
{
    bool ok = check_scene_admitted(job, &job->subject.scene, error);
    for (size_t i = 0; ok && i < json_array_size(job->members); i++) {
        SceneName member;
        if (scene_name_parse(member_text(json_array_get(job->members, i), JOB_KEY_SCENE), &member,
                             error))
            ok = check_scene_admitted(job, &member, error);
    }
    for (size_t i = 0; ok && i < job->input_count; i++)
        if (job->inputs[i].ancillary)
            ok = check_scene_admitted(job, &job->inputs[i].ancillary->name.scene, error);
    return ok;
}

bool store_publish(const Job *job, const char *folder, TileError *error)
{
    if (!check_not_withdrawn(job, error) || !withdraw_dropped_layers(job, folder, error))
        return false;
    for (size_t i = 0; i < job->output_count; i++)
        if (!publish_output(job, i, folder, error))
            return false;
    if (check_not_withdrawn(job, error))
        return true;
    if (job_stage(job) == STAGE_CELL)
        (void)!leftovers_remove(job->recipe, &job->subject, NULL, folder, &(TileError){0});
    return false;
}
