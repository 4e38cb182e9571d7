#include "cut/existing.h"

#include <stdlib.h>

#include "cut/describe.h"
#include "cut/record.h"
#include "scene/record.h"

static bool refuse_to_replace(const char *path, const Raster *old, const Raster *new,
                              TileError *error)
{
    static const char *const OPTIONS[][2] = {{TAG_PLACEMENT, "placement"},
                                             {TAG_RESAMPLING, "resampling"}};
    if (!tags_equal(old->tags, TAG_SOURCE, tags_get(new->tags, TAG_SOURCE)))
        return fail(error, "%s exists, and was cut from another source; use --force to replace it",
                    path);
    for (size_t i = 0; i < COUNT_OF(OPTIONS); i++) {
        const char *was = tags_get(old->tags, OPTIONS[i][0]);
        const char *wanted = tags_get(new->tags, OPTIONS[i][0]);
        if (was && !tags_equal(new->tags, OPTIONS[i][0], was))
            return fail(error,
                        "%s exists, with the %s \"%s\" and not \"%s\"; use --force to replace it",
                        path, OPTIONS[i][1], was, wanted);
    }
    return fail(
        error, "%s exists, and was cut with another nodata value; use --force to replace it", path);
}

static bool agree(const Raster *old, const Raster *new, const char *tag)
{
    return tags_equal(old->tags, tag, tags_get(new->tags, tag));
}

// A file that cannot be read is made again. The marker has shown that it is of no later format.
static bool compare_file(const Plan *plan, Job *job, size_t band, TileError *error)
{
    char path[PATH_MAX];
    Raster old;
    Raster new = {0};
    TileError unreadable;
    if (!cut_plan_final_path(plan, job, band, path, error))
        return false;
    if (!raster_read_header(path, &old, &unreadable))
        return true;
    bool ok = describe_file(plan, job, &plan->bands[band], &new, error);
    if (ok && !agree(&old, &new, TAG_PIXEL_FINGERPRINT))
        ok = job->is_overview || refuse_to_replace(path, &old, &new, error);
    else if (ok && agree(&old, &new, TAG_CALIBRATION_FINGERPRINT))
        job->states[band] = FILE_IN_PLACE;
    raster_free(&old);
    raster_free(&new);
    return ok;
}

static bool mark_empty(Plan *plan, const json_t *record, Level level, size_t band, TileError *error)
{
    CellSet empty = {0};
    bool ok = record_empty_cells(plan, record, level, band, &empty, error);
    for (size_t i = 0; ok && i < plan->cell_count; i++)
        if (plan->jobs[i].states[band] == FILE_WANTED && cell_set_has(&empty, plan->jobs[i].cell))
            plan->jobs[i].states[band] = FILE_EMPTY;
    free(empty.cells);
    return ok;
}

bool existing_compare(Plan *plan, TileError *error)
{
    const Cutter *cutter = plan->cutter;
    if (!cutter->has_archive || cutter->options->is_forced)
        return true;
    for (size_t i = 0; i < plan->job_count; i++)
        for (size_t band = 0; band < plan->band_count; band++)
            if (plan->jobs[i].states[band] == FILE_WANTED &&
                !compare_file(plan, &plan->jobs[i], band, error))
                return false;
    bool ok = true;
    for (size_t i = plan->cell_count; ok && i < plan->job_count; i++) {
        json_t *record = NULL;
        Level level = plan->jobs[i].cell.level;
        ok = scene_record_read(&cutter->archive, &plan->scene->name, level, &record, error);
        for (size_t band = 0; ok && band < plan->band_count; band++)
            ok = mark_empty(plan, record, level, band, error);
        json_decref(record);
    }
    return ok;
}
