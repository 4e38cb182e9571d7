// A job as its program sees it.
#include "api/job_file.h"

#include <math.h>
#include <stdlib.h>

#include "api/input.h"
#include "base/memory.h"
#include "base/pages.h"
#include "base/utc.h"
#include "raster/pixel_cache.h"
#include "raster/product.h"

struct TileJob {
    json_t *file;
    const json_t *own; // the file, or one of its members or steps
    TileGrid grid;
    TileJob *members, *steps;
    size_t member_count, step_count;
};

json_t *job_grid_pack(TileGrid grid)
{
    return json_pack("{si si sf sf sf sf}", "width", grid.width, "height", grid.height, "west",
                     grid.west, "north", grid.north, "pixel_width", grid.pixel_width,
                     "pixel_height", grid.pixel_height);
}

static bool unpack_grid(json_t *packed, TileGrid *grid)
{
    return json_unpack(packed, "{si si sF sF sF sF}", "width", &grid->width, "height",
                       &grid->height, "west", &grid->west, "north", &grid->north, "pixel_width",
                       &grid->pixel_width, "pixel_height", &grid->pixel_height) == 0;
}

static const json_t *part(const TileJob *job, const char *key)
{
    return json_object_get(job->file, key);
}

static const json_t *own_part(const TileJob *job, const char *key)
{
    return json_object_get(job->own, key);
}

static TileJob *list_parts(const TileJob *job, const char *key, size_t *count)
{
    *count = json_array_size(part(job, key));
    TileJob *parts = memory_new(*count, sizeof *parts);
    for (size_t i = 0; i < *count; i++)
        parts[i] = (TileJob){job->file, json_array_get(part(job, key), i), .grid = job->grid};
    return parts;
}

static bool load(TileJob *job, TileError *error)
{
    const char *path = getenv(JOB_FILE_VARIABLE);
    if (!path)
        return fail(error, JOB_FILE_VARIABLE " is not set; run this program through tilerun");
    json_error_t problem;
    job->file = json_load_file(path, 0, &problem);
    if (!job->file)
        return fail(error, "%s: %s", path, problem.text);
    if (json_integer_value(part(job, JOB_KEY_FORMAT)) != JOB_FILE_FORMAT ||
        !unpack_grid(json_object_get(job->file, JOB_KEY_GRID), &job->grid))
        return fail(error, "%s: not a job that this libtile knows; build the program again", path);
    job->own = job->file;
    pixel_cache_use((PixelCache){(int)json_integer_value(part(job, JOB_KEY_CACHE)),
                                 json_is_true(part(job, JOB_KEY_ADDS_TO_CACHE))});
    job->members = list_parts(job, JOB_KEY_MEMBERS, &job->member_count);
    job->steps = list_parts(job, JOB_KEY_STEPS, &job->step_count);
    return true;
}

TileJob *tile_job_open(TileError *error)
{
    pages_prepare_heap();
    TileJob *job = NEW(TileJob);
    if (load(job, error))
        return job;
    tile_job_close(job);
    return NULL;
}

void tile_job_close(TileJob *job)
{
    if (!job)
        return;
    json_decref(job->file);
    free(job->members);
    free(job->steps);
    free(job);
}

TileGrid tile_job_grid(const TileJob *job)
{
    return job->grid;
}

const char *tile_job_parameter(const TileJob *job, const char *key)
{
    return tags_get(part(job, JOB_KEY_PARAMETERS), key);
}

double tile_job_number(const TileJob *job, const char *key)
{
    return tags_get_number(part(job, JOB_KEY_PARAMETERS), key);
}

static const char *key_at(const json_t *object, int index)
{
    void *at = index < 0 ? NULL : json_object_iter((json_t *)object);
    for (; at && index > 0; index--)
        at = json_object_iter_next((json_t *)object, at);
    return json_object_iter_key(at);
}

static const json_t *outputs_of(const TileJob *job)
{
    const json_t *own = own_part(job, JOB_KEY_OUTPUTS);
    return own ? own : part(job, JOB_KEY_OUTPUTS);
}

const char *tile_job_input_name(const TileJob *job, int index)
{
    return key_at(own_part(job, JOB_KEY_INPUTS), index);
}

const char *tile_job_output_name(const TileJob *job, int index)
{
    return key_at(outputs_of(job), index);
}

const char *tile_job_input(const TileJob *job, const char *name)
{
    return tags_get(own_part(job, JOB_KEY_INPUTS), name);
}

const char *tile_job_output(const TileJob *job, const char *name)
{
    return tags_get(outputs_of(job), name);
}

Tile *tile_job_read(const TileJob *job, const char *name, int margin, TileError *error)
{
    const json_t *neighbours = json_object_get(own_part(job, JOB_KEY_NEIGHBOURS), name);
    int widest = neighbours ? (int)json_integer_value(part(job, JOB_KEY_MARGIN)) : 0;
    const char *paths[BLOCK_PLACES];
    for (size_t place = 0; place < BLOCK_PLACES; place++)
        paths[place] = json_string_value(json_array_get(neighbours, place));
    paths[BLOCK_CENTRE] = tile_job_input(job, name);
    if (!paths[BLOCK_CENTRE])
        error_set(error, "this job has no input named %s", name);
    else if (margin < 0 || margin > widest)
        error_set(error, "%s: the manifest gives it a margin of %d, not %d", name, widest, margin);
    else
        return block_read(paths, margin, error);
    return NULL;
}

bool tile_job_write(const TileJob *job, const char *name, Tile *tile, TileError *error)
{
    const char *path = tile_job_output(job, name);
    if (!path)
        return fail(error, "this job has no output named %s", name);
    // A scene stage's files are no products.
    if (!part(job, JOB_KEY_PROVENANCE))
        return tile_write(tile, path, error);
    Tags *provenance = json_copy((json_t *)part(job, JOB_KEY_PROVENANCE));
    json_object_update(provenance, (json_t *)own_part(job, JOB_KEY_PROVENANCE));
    Raster *raster = &tile->pieces[BLOCK_CENTRE].raster;
    bool ok = block_check_whole(tile, path, error) &&
              product_write(path, raster, provenance, name, error);
    if (ok)
        pixel_cache_add(raster, (RowRange){0, (uint32_t)raster->height});
    json_decref(provenance);
    return ok;
}

const TileJob *tile_job_step(const TileJob *job, int index)
{
    return index >= 0 && (size_t)index < job->step_count ? &job->steps[index] : NULL;
}

static double time_of(const char *text)
{
    int64_t time = 0;
    return text && utc_parse(text, &time) ? (double)time : NAN;
}

TilePeriod tile_job_period(const TileJob *job)
{
    const json_t *days = own_part(job, JOB_KEY_PERIOD);
    return (TilePeriod){time_of(json_string_value(json_array_get(days, 0))),
                        time_of(json_string_value(json_array_get(days, 1))) + SECONDS_PER_DAY};
}

const TileJob *tile_job_member(const TileJob *job, int index)
{
    return index >= 0 && (size_t)index < job->member_count ? &job->members[index] : NULL;
}

double tile_job_time(const TileJob *member)
{
    return time_of(tags_get(member->own, JOB_KEY_TIME));
}

int tile_job_observation(const TileJob *member)
{
    return (int)json_integer_value(json_object_get(member->own, JOB_KEY_OBSERVATION));
}
