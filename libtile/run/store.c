#include "run/store.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "plugin/product.h"
#include "run/provenance.h"

#define STAGES_FOLDER ".cache/stages"
#define EMPTY_FOLDER ".cache/empty"

// Empty layers are kept, though not as tiles, so that they are not made again and can be read.
typedef enum { SHELF_PUBLIC, SHELF_EMPTY, SHELF_SCRATCH, SHELF_COUNT } Shelf;

static bool has_shelf(const Job *job, Shelf shelf)
{
    return shelf == SHELF_SCRATCH ? job->scratch != NULL
                                  : shelf == SHELF_PUBLIC || job_stage(job) == STAGE_CELL;
}

// A scene stage's files may be of any kind, so their fingerprint is in their name.
static bool stage_path(const Job *job, const char *layer, Shelf shelf, char out[PATH_MAX],
                       TileError *error)
{
    char print[FINGERPRINT_TEXT_SIZE];
    return path_format(out, error, "%s/" STAGES_FOLDER "/%s/%s-%s",
                       shelf == SHELF_SCRATCH ? job->scratch : job->subject.archive->root, job->key,
                       fingerprint_text(job->fingerprint, print), layer);
}

static bool shelf_path(const Job *job, size_t output, Shelf shelf, char out[PATH_MAX],
                       TileError *error)
{
    const char *layer = job->outputs[output].layer;
    const char *collection = job->recipe->collection;
    if (job_stage(job) == STAGE_SCENE)
        return stage_path(job, layer, shelf, out, error);
    TileName name = {job->subject.scene, job->subject.cell, ""};
    product_band(job->recipe->manifest->name, layer, name.band);
    if (shelf == SHELF_PUBLIC)
        return archive_tile_path(job->subject.archive, collection, &name, out, error);
    char file[TILE_TEXT_SIZE];
    if (shelf == SHELF_SCRATCH)
        return path_format(out, error, "%s/%s/%s", job->scratch, collection,
                           tile_name_format(&name, file));
    return path_format(out, error, "%s/" EMPTY_FOLDER "/%s/%c/%d/%d/%s-%s",
                       job->subject.archive->root, collection, level_code(name.cell.level),
                       name.cell.row, name.cell.column, scene_name_format(&name.scene, file),
                       name.band);
}

static bool is_fresh(const Job *job, const char *path, TileError *reason)
{
    if (job_stage(job) == STAGE_SCENE)
        return true;
    TileError ignored;
    Tags *tags = survey_read_tags(path, &job->subject.cell, &ignored);
    if (!tags)
        return fail(reason, "it is damaged");
    bool fresh = tags_equal(tags, TAG_FINGERPRINT, tags_get(job->provenance, TAG_FINGERPRINT));
    if (!fresh)
        provenance_compare(job, tags, reason);
    json_decref(tags);
    return fresh;
}

static bool find_output(Job *job, size_t index, TileError *reason)
{
    JobOutput *output = &job->outputs[index];
    if (index == 0)
        error_set(reason, "it is missing");
    else
        error_set(reason, "its layer %s is missing", output->layer);
    for (Shelf shelf = 0; shelf < SHELF_COUNT; shelf++) {
        char path[PATH_MAX];
        if (has_shelf(job, shelf) && shelf_path(job, index, shelf, path, reason) &&
            file_exists(path) && is_fresh(job, path, reason)) {
            free(output->path);
            output->path = strdup(path);
            output->is_empty = shelf == SHELF_EMPTY;
            return output->path || fail_memory(reason);
        }
    }
    return false;
}

bool store_find(Job *job, TileError *reason)
{
    for (size_t i = 0; i < job->output_count; i++)
        if (!find_output(job, i, reason))
            return false;
    return true;
}

bool store_staged_path(const Job *job, size_t output, const char *folder, char out[PATH_MAX],
                       TileError *error)
{
    return path_format(out, error, "%s/out-%s%s", folder, job->outputs[output].layer,
                       job_stage(job) == STAGE_CELL ? ".tif" : "");
}

// Scratch files do not outlive the run, so they need not reach the disk.
static bool move_to_scratch(const char *staged, const char *final, TileError *error)
{
    char folder[PATH_MAX];
    return path_format(folder, error, "%s", final) && path_up(folder) &&
           folder_make(folder, error) &&
           (rename(staged, final) == 0 || fail_errno(error, "%s", final));
}

static void remove_older_stages(const char *current, const char *work)
{
    char folder[PATH_MAX];
    text_format(folder, sizeof folder, "%s", current);
    DIR *listing = path_up(folder) ? opendir(folder) : NULL;
    if (!listing)
        return;
    for (const struct dirent *entry; (entry = readdir(listing));) {
        char path[PATH_MAX];
        TileError ignored;
        if (entry->d_name[0] != '.' &&
            strncmp(entry->d_name, path_base(current), FINGERPRINT_TEXT_SIZE) != 0 &&
            path_format(path, &ignored, "%s/%s", folder, entry->d_name))
            (void)!file_withdraw(path, work, &ignored);
    }
    closedir(listing);
}

static bool publish_output(const Job *job, size_t index, const char *folder, TileError *error)
{
    bool is_empty = job->outputs[index].is_empty;
    Shelf shelf = job->scratch ? SHELF_SCRATCH : is_empty ? SHELF_EMPTY : SHELF_PUBLIC;
    char staged[PATH_MAX];
    char final[PATH_MAX];
    if (!store_staged_path(job, index, folder, staged, error) ||
        !shelf_path(job, index, shelf, final, error))
        return false;
    if (shelf == SHELF_SCRATCH)
        return move_to_scratch(staged, final, error);
    char other[PATH_MAX];
    if (job_stage(job) == STAGE_SCENE)
        remove_older_stages(final, folder);
    else if (shelf_path(job, index, is_empty ? SHELF_PUBLIC : SHELF_EMPTY, other, error) &&
             !file_withdraw(other, folder, error))
        return false;
    return file_publish(staged, final, error);
}

bool store_publish(const Job *job, const char *folder, TileError *error)
{
    for (size_t i = 0; i < job->output_count; i++)
        if (!publish_output(job, i, folder, error))
            return false;
    return true;
}
