#include "composite/stack.h"

#include <math.h>
#include <string.h>
#include <time.h>

enum { OWN_LAYERS = 2 };

const StackLayer *stack_find_layer(const Stack *stack, const char *name)
{
    for (size_t i = 0; i < stack->layer_count; i++)
        if (strcmp(stack->layers[i].name, name) == 0)
            return &stack->layers[i];
    return NULL;
}

static int day_of_year(double seconds)
{
    struct tm calendar;
    return !isnan(seconds) && gmtime_r(&(time_t){(time_t)seconds}, &calendar) ? calendar.tm_yday + 1
                                                                              : 0;
}

// Water vapour hides the ground in these bands, so surface reflectance is often missing there.
static bool is_absorbed(const StackLayer *layer)
{
    return strcmp(layer->name, "cirrus") == 0 || strcmp(layer->name, "nir09") == 0;
}

// Clears *is_alike, and sets the error, if the member's layer cannot join the others.
static bool check_layer(Frame *frame, StackLayer *layer, Member *member, const char *path,
                        bool *is_alike)
{
    Tile *header = tile_read_rows(path, 0, 0, frame->error);
    if (!header)
        return false;
    const char *acquisition = tile_tag(header, "ACQUISITION");
    if (acquisition && !member->acquisition) {
        size_t size = strlen(acquisition) + 1;
        member->acquisition = memcpy(frame_memory(frame, size, 1), acquisition, size);
    }
    if (layer->kind == TILE_CONTINUOUS)
        layer->kind = tile_kind(header) == TILE_PRESUMED_CODES ? TILE_CODES : tile_kind(header);
    layer->is_expected = layer->kind != TILE_CODES && !is_absorbed(layer);
    if (!layer->model) {
        layer->model = frame_adopt(frame, NULL, header);
        layer->scaling = tile_scaling(header, TILE_PHYSICAL);
        return true;
    }
    *is_alike = *is_alike && layer_check_alike(layer->model, header, path, frame->error);
    tile_free(header);
    return true;
}

static bool has_preferred_processing(const Stack *stack, const Member *member)
{
    for (const Member *other = stack->members; other < member; other++)
        if (other->acquisition && member->acquisition &&
            strcmp(other->acquisition, member->acquisition) == 0)
            return true;
    return false;
}

static bool open_member(Frame *frame, Stack *stack, size_t index)
{
    const TileJob *inputs = tile_job_member(frame->job, (int)index);
    size_t plane_count = stack->layer_count + EXTRA_PLANES;
    StackPlane *planes = stack->planes + index * plane_count;
    Member *member = &stack->members[index];
    const TileJob *previous = tile_job_member(frame->job, (int)index - 1);
    *member = (Member){.day_of_year = day_of_year(tile_job_time(inputs)),
                       .is_spare = previous &&
                                   tile_job_observation(previous) == tile_job_observation(inputs),
                       .layers = planes,
                       .clouds = planes + stack->layer_count,
                       .ndvi = planes + stack->layer_count + 1};
    member->clouds->path = tile_job_input(inputs, "composite_clouds");
    member->ndvi->path = tile_job_input(inputs, "composite_ndvi");
    bool is_alike = true;
    for (size_t i = 0; i < stack->layer_count; i++) {
        planes[i].path = tile_job_input(inputs, stack->layers[i].name);
        if (planes[i].path &&
            !check_layer(frame, &stack->layers[i], member, planes[i].path, &is_alike))
            return false;
    }
    if (!is_alike && !has_preferred_processing(stack, member))
        return false;
    // The NDVI of level 1 cannot fill the gaps in that of level 2, which stands for the scene.
    for (size_t i = 0; !is_alike && i < plane_count; i++)
        planes[i].path = NULL;
    return true;
}

// The preferred scene of an observation gets room for all that its spares have.
static void allocate_members(Frame *frame, Stack *stack)
{
    Member *preferred = stack->members;
    for (Member *member = stack->members; member < stack->members + stack->member_count; member++) {
        if (!member->is_spare)
            preferred = member;
        if (member->is_spare && !preferred->days)
            preferred->days = frame_memory(frame, stack->window_pixels, sizeof *preferred->days);
        for (size_t i = 0; i < stack->layer_count + EXTRA_PLANES; i++) {
            if (!member->layers[i].path)
                continue;
            member->layers[i].values = frame_memory(frame, stack->window_pixels, sizeof(double));
            if (!preferred->layers[i].values)
                preferred->layers[i].values =
                    frame_memory(frame, stack->window_pixels, sizeof(double));
        }
    }
}

bool stack_open(Frame *frame, Stack *stack)
{
    *stack = (Stack){.has_only_codes = true};
    while (tile_job_output_name(frame->job, (int)stack->layer_count + OWN_LAYERS))
        stack->layer_count++;
    for (; tile_job_member(frame->job, (int)stack->member_count); stack->member_count++) {
        const TileJob *member = tile_job_member(frame->job, (int)stack->member_count);
        if (tile_job_input(member, "count") || tile_job_input(member, "date"))
            return tile_fail(frame->error,
                             "layers named count and date are the composite's own; rename them");
    }
    if (stack->layer_count == 0 || stack->member_count == 0)
        return tile_fail(frame->error, "there is nothing to composite");
    stack->plane_count = stack->member_count * (stack->layer_count + EXTRA_PLANES);
    stack->layers = frame_memory(frame, stack->layer_count, sizeof *stack->layers);
    stack->members = frame_memory(frame, stack->member_count, sizeof *stack->members);
    stack->planes = frame_memory(frame, stack->plane_count, sizeof *stack->planes);
    for (size_t i = 0; i < stack->layer_count; i++)
        stack->layers[i].name = tile_job_output_name(frame->job, (int)i);
    for (size_t i = 0; i < stack->member_count; i++)
        if (!open_member(frame, stack, i))
            return false;
    for (size_t i = 0; i < stack->layer_count; i++) {
        if (!stack->layers[i].model)
            return tile_fail(frame->error, "no scene has the layer %s", stack->layers[i].name);
        stack->has_only_codes &= stack->layers[i].kind == TILE_CODES;
    }
    stack->window_rows = window_rows_for(stack->plane_count * TILE_SIZE * sizeof(double));
    stack->window_pixels = (size_t)stack->window_rows * TILE_SIZE;
    allocate_members(frame, stack);
    return true;
}

static bool read_plane(const Stack *stack, const StackPlane *plane, int first_row, TileError *error)
{
    if (!plane->path) {
        for (size_t i = 0; i < stack->window_pixels; i++)
            plane->values[i] = NAN;
        return true;
    }
    Tile *window = tile_read_rows(plane->path, first_row, stack->window_rows, error);
    if (!window)
        return false;
    bool ok = (tile_grid(window).width == TILE_SIZE && tile_grid(window).height == TILE_SIZE) ||
              tile_fail(error, "%s: is not a tile", plane->path);
    if (ok)
        tile_get_stored(window, first_row, stack->window_rows, plane->values);
    tile_free(window);
    return ok;
}

bool stack_read_window(Stack *stack, int first_row, TileError *error)
{
    bool ok = true;
#pragma omp parallel for schedule(dynamic)
    for (size_t i = 0; i < stack->plane_count; i++) {
        TileError own;
        if (stack->planes[i].values && !read_plane(stack, &stack->planes[i], first_row, &own)) {
#pragma omp critical
            {
                ok = false;
                *error = own;
            }
        }
    }
    return ok;
}
