#include "composite/stack.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/utc.h"
#include "plugin/canvas.h"

enum { OWN_LAYERS = 2, EXTRA_PLANES = 2, YEAR_UNIT = 10000, JANUARY_FIRST = 101 };

const Layer *stack_find_layer(const Stack *stack, const char *name)
{
    for (size_t i = 0; i < stack->layer_count; i++)
        if (strcmp(stack->layers[i].name, name) == 0)
            return &stack->layers[i];
    return NULL;
}

static bool check_same_tag(const Raster *model, const Raster *other, const char *tag,
                           const char *path, TileError *error)
{
    const char *first = tags_get(model->tags, tag) ? tags_get(model->tags, tag) : "unknown";
    const char *second = tags_get(other->tags, tag) ? tags_get(other->tags, tag) : "unknown";
    return strcmp(first, second) == 0 ||
           fail(error,
                "%s: its quantity is %s and an earlier scene's is %s; select with -p satellite= or "
                "-p sensor=, or use surface reflectance",
                path_base(path), second, first);
}

static int day_of_year(const Tags *tags)
{
    int64_t time = 0;
    if (!tags_get(tags, TAG_ACQUIRED) || !utc_parse(tags_get(tags, TAG_ACQUIRED), &time))
        return 0;
    int new_year = utc_day_of(time) / YEAR_UNIT * YEAR_UNIT + JANUARY_FIRST;
    return 1 + (int)((time - utc_start_of_day(new_year)) / SECONDS_PER_DAY);
}

static bool check_layer(Layer *layer, Member *member, const char *path, TileError *error)
{
    Raster header;
    if (!raster_read_header(path, &header, error))
        return false;
    member->day_of_year = day_of_year(header.tags);
    if (!layer->model.tags) {
        layer->model = header;
        layer->is_categorical = header.palette || tags_equal(header.tags, TAG_QUANTITY, "flags");
        return true;
    }
    bool ok = check_same_tag(&layer->model, &header, TAG_QUANTITY, path, error) &&
              check_same_tag(&layer->model, &header, TAG_INPUT_QUANTITY, path, error) &&
              (raster_is_alike(&layer->model, &header) ||
               fail(error, "%s: differs in type, scale or nodata from an earlier scene's layer",
                    path_base(path)));
    raster_free(&header);
    return ok;
}

static bool open_plane(Plane *plane, const TileJob *member, const char *name, TileError *error)
{
    plane->path = tile_job_input(member, name);
    plane->values = plane->path ? malloc(STRIP_PIXELS * sizeof *plane->values) : NULL;
    return !plane->path || plane->values || fail_memory(error);
}

static bool open_member(Stack *stack, size_t index, const TileJob *inputs, TileError *error)
{
    Plane *planes = stack->planes + index * (stack->layer_count + EXTRA_PLANES);
    Plane *clouds = planes + stack->layer_count;
    Plane *ndvi = clouds + 1;
    Member *member = &stack->members[index];
    *member = (Member){.layers = planes, .clouds = clouds, .ndvi = ndvi};
    for (size_t i = 0; i < stack->layer_count; i++) {
        Layer *layer = &stack->layers[i];
        if (!open_plane(&planes[i], inputs, layer->name, error) ||
            (planes[i].path && !check_layer(layer, member, planes[i].path, error)))
            return false;
        layer->is_common &= planes[i].path != NULL;
    }
    return open_plane(clouds, inputs, "composite_clouds", error) &&
           open_plane(ndvi, inputs, "composite_ndvi", error);
}

bool stack_open(const TileJob *job, Stack *stack, TileError *error)
{
    size_t layers = 0;
    size_t members = 0;
    while (tile_job_output_name(job, (int)layers + OWN_LAYERS))
        layers++;
    for (const TileJob *member; (member = tile_job_member(job, (int)members)); members++)
        if (tile_job_input(member, "count") || tile_job_input(member, "date"))
            return fail(error, "layers named count and date are the composite's own; rename them");
    if (layers == 0 || members == 0)
        return fail(error, "there is nothing to composite");
    size_t planes = members * (layers + EXTRA_PLANES);
    *stack = (Stack){.layers = calloc(layers, sizeof(Layer)),
                     .members = calloc(members, sizeof(Member)),
                     .planes = calloc(planes, sizeof(Plane))};
    if (!stack->layers || !stack->members || !stack->planes)
        return fail_memory(error);
    stack->layer_count = layers;
    stack->member_count = members;
    stack->plane_count = planes;
    for (size_t i = 0; i < layers; i++)
        stack->layers[i] = (Layer){tile_job_output_name(job, (int)i), .is_common = true};
    for (size_t i = 0; i < members; i++)
        if (!open_member(stack, i, tile_job_member(job, (int)i), error))
            return false;
    return true;
}

void stack_free(Stack *stack)
{
    for (size_t i = 0; i < stack->layer_count; i++) {
        raster_free(&stack->layers[i].model);
        raster_free(&stack->layers[i].output);
    }
    for (size_t i = 0; i < stack->plane_count; i++)
        free(stack->planes[i].values);
    free(stack->layers);
    free(stack->members);
    free(stack->planes);
}

static void widen(const Raster *raster, size_t first, double *values)
{
    const double nodata = raster->has_nodata ? (double)raster->nodata : NAN;
    switch (raster->type) {
#define WIDEN(TYPE, Sample)                                                                        \
    case TYPE:                                                                                     \
        for (size_t i = 0; i < STRIP_PIXELS; i++)                                                  \
            values[i] = (double)((const Sample *)raster->pixels)[first + i];                       \
        break;
        EACH_SAMPLE_TYPE(WIDEN)
    default:
        break;
    }
    const double stored_nodata = raster->type == SAMPLE_FLOAT32 ? (float)nodata : nodata;
    for (size_t i = 0; i < STRIP_PIXELS; i++)
        values[i] = values[i] == stored_nodata ? NAN : values[i];
    for (size_t i = 0; raster->mask && i < STRIP_PIXELS; i++)
        values[i] = raster->mask[first + i] ? values[i] : NAN;
}

static bool read_plane(const Plane *plane, int first_row, TileError *error)
{
    Raster raster;
    if (!raster_read_rows(plane->path, first_row, STRIP_ROWS, &raster, error))
        return false;
    bool ok = (raster.width == TILE_SIZE && raster.height == TILE_SIZE) ||
              fail(error, "%s: is not a tile", plane->path);
    if (ok)
        widen(&raster, (size_t)first_row * TILE_SIZE, plane->values);
    raster_free(&raster);
    return ok;
}

bool stack_read_strip(Stack *stack, int first_row, TileError *error)
{
    bool ok = true;
#pragma omp parallel for schedule(dynamic)
    for (size_t i = 0; i < stack->plane_count; i++) {
        TileError own;
        if (stack->planes[i].path && !read_plane(&stack->planes[i], first_row, &own)) {
#pragma omp critical
            {
                ok = false;
                *error = own;
            }
        }
    }
    return ok;
}
