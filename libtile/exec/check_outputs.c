#include "exec/check_outputs.h"

#include <stdlib.h>
#include <unistd.h>

#include "api/job_file.h"
#include "base/file.h"
#include "base/text.h"
#include "plan/band_file.h"
#include "plan/product_store.h"
#include "plan/provenance.h"
#include "raster/copy.h"
#include "raster/product.h"

// A scene stage's files are not tiles, and a program may move the copies that are in its folder.
static bool should_be_readable(const char *input, const char *folder)
{
    return text_ends_with_any_case(input, ".tif") &&
           (!text_starts_with(input, folder) || file_exists(input));
}

static void drop_shared_tags(Tags *input, Tags *tags)
{
    const char *tag = NULL;
    const json_t *copied = NULL;
    json_object_foreach (input, tag, copied)
        if (json_equal(json_object_get(tags, tag), copied))
            json_object_del(tags, tag);
}

// GDAL's CreateCopy brings along all of an input's metadata, which its checksum gives away. An
// input that cannot be read fails the job, since the product would otherwise keep that input's
// tags.
static bool drop_tags_copied_from(const Tags *paths, const char *folder, Tags *tags,
                                  TileError *error)
{
    const char *name = NULL;
    const json_t *value = NULL;
    json_object_foreach ((json_t *)paths, name, value) {
        const char *path = json_string_value(value);
        if (!tags_get(tags, TAG_CHECKSUM))
            return true;
        TileError cause;
        Tags *input = raster_read_tags(path, NULL, &cause);
        if (!input && should_be_readable(path, folder))
            return fail(error, "cannot be compared with its input: %s", cause.message);
        if (tags_equal(input, TAG_CHECKSUM, tags_get(tags, TAG_CHECKSUM)))
            drop_shared_tags(input, tags);
        json_decref(input);
    }
    return true;
}

static bool drop_copied_tags(const json_t *description, const char *output, Tags *tags,
                             TileError *error)
{
    char folder[PATH_MAX];
    text_format(folder, sizeof folder, "%s", output);
    path_up(folder);
    const json_t *members = json_object_get(description, JOB_KEY_MEMBERS);
    bool ok =
        drop_tags_copied_from(json_object_get(description, JOB_KEY_INPUTS), folder, tags, error);
    for (size_t i = 0; ok && i < json_array_size(members); i++)
        ok = drop_tags_copied_from(json_object_get(json_array_get(members, i), JOB_KEY_INPUTS),
                                   folder, tags, error);
    return ok;
}

// The margin that the raster has around the job's cell, or -1 if it is on another grid.
static int find_margin(const Job *job, const Raster *raster)
{
    int margin = raster->width == TILE_SIZE ? 0 : (raster->width - TILE_SIZE) / 2;
    TileGrid inner = grid_with_margin(grid_of_raster(raster), -margin);
    Raster core = {inner.width,
                   inner.height,
                   .is_wgs84 = raster->is_wgs84,
                   .west = inner.west,
                   .north = inner.north,
                   .pixel_width = inner.pixel_width,
                   .pixel_height = inner.pixel_height};
    return margin >= 0 && margin <= job->recipe->manifest->margin &&
                   raster_is_on_cell(&core, job->subject.cell)
               ? margin
               : -1;
}

static bool refuse_grid(const Job *job, const Raster *raster, TileError *error)
{
    if (!raster->is_wgs84)
        return fail(error, "is on the wrong grid: its CRS is not EPSG:4326; copy the input's");
    return fail(error,
                "is on the wrong grid: %d x %d pixels of %.9g degrees from %.9g, %.9g, and not %d "
                "x %d of %.9g from %.9g, %.9g; copy the input's",
                raster->width, raster->height, raster->pixel_width, raster->west, raster->north,
                TILE_SIZE, TILE_SIZE, job->grid.pixel_width, job->grid.west, job->grid.north);
}

// The raster lies on the cell only to a fraction of a pixel, so it gets the cell's own numbers.
static void move_to_cell(const Job *job, Raster *written, Raster *product)
{
    *product = *written;
    *written = (Raster){0};
    product->west = job->grid.west;
    product->north = job->grid.north;
    product->pixel_width = job->grid.pixel_width;
    product->pixel_height = job->grid.pixel_height;
}

static bool cut_to_cell(const Job *job, Raster *written, size_t margin, Raster *product,
                        TileError *error)
{
    if (margin == 0) {
        move_to_cell(job, written, product);
        return true;
    }
    if (!raster_start_like(written, job->grid, product, error))
        return false;
    if (!written->mask) {
        free(product->mask);
        product->mask = NULL;
    }
    for (size_t row = 0; row < TILE_SIZE; row++)
        raster_copy_pixels(written, (row + margin) * (size_t)written->width + margin, TILE_SIZE,
                           product, row * TILE_SIZE);
    return true;
}

// The file is unlinked first because it may be a link to an input.
static bool rewrite(const Job *job, JobOutput *output, const char *path, int margin,
                    const json_t *description, TileError *error)
{
    Raster written = {0};
    Raster product = {0};
    bool ok = raster_read_unchecked(path, true, &written, error) &&
              (find_margin(job, &written) == margin || refuse_grid(job, &written, error)) &&
              cut_to_cell(job, &written, (size_t)margin, &product, error) &&
              (unlink(path) == 0 || fail_errno(error, "%s", path)) &&
              drop_copied_tags(description, path, product.tags, error);
    if (ok) {
        Tags *provenance = json_copy(job->provenance);
        json_object_update_new(provenance,
                               provenance_of_step(job, (size_t)(output - job->outputs)));
        ok = product_write(path, &product, provenance, output->layer, error);
        json_decref(provenance);
        output->is_empty = tags_get_number(product.tags, TAG_VALID_FRACTION) == 0;
    }
    raster_free(&written);
    raster_free(&product);
    return ok;
}

static bool collect_layer(const Job *job, JobOutput *output, const char *path,
                          const json_t *description, TileError *error)
{
    Raster header;
    if (!raster_read_unchecked(path, false, &header, error))
        return false;
    int margin = find_margin(job, &header);
    bool ok = margin >= 0 || refuse_grid(job, &header, error);
    output->is_empty = tags_get_number(header.tags, TAG_VALID_FRACTION) == 0;
    raster_free(&header);
    return ok && ((margin == 0 && product_has_stamp_marker(path)) ||
                  rewrite(job, output, path, margin, description, error));
}

// The staged file is about to go, so its path would only distract.
static void name_output(const JobOutput *output, const char *path, TileError *error)
{
    error_set_code(error, error->code, "its output %s: %s", output->layer,
                   error_cause(error, path));
}

static bool collect_output(Job *job, JobOutput *output, const char *path, const json_t *description,
                           TileError *error)
{
    struct stat status;
    if (lstat(path, &status) != 0)
        return fail(error, "did not write its output %s; it must use the path that it is given",
                    output->layer);
    if (job_stage(job) == STAGE_SCENE)
        return S_ISREG(status.st_mode) ||
               fail(error, "its output %s is not an ordinary file", output->layer);
    if (collect_layer(job, output, path, description, error))
        return true;
    name_output(output, path, error);
    return false;
}

bool job_check_outputs(Job *job, const char *folder, const json_t *description, TileError *error)
{
    for (size_t i = 0; i < job->output_count; i++) {
        char path[PATH_MAX];
        if (!store_staged_path(job, i, folder, path, error) ||
            !collect_output(job, &job->outputs[i], path, description, error))
            return false;
    }
    return true;
}
