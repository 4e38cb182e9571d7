#include "composite/blend.h"

#include <stdlib.h>

#include "composite/pixel.h"

// The count is 0 where the ground was seen but never clearly, and nodata where it was not seen.
static void blend_pixel(Pixel *pixel, double *count, double *date)
{
    Composite *composite = pixel->composite;
    const Stack *stack = composite->stack;
    bool was_seen = false;
    pixel->clear_count = 0;
    for (const Member *member = stack->members; member < stack->members + stack->member_count;
         member++) {
        if (member->is_spare)
            continue;
        was_seen |= !isnan(plane_value(member->clouds, pixel->at));
        if (member_is_clear(stack, member, pixel->at))
            pixel->clear[pixel->clear_count++] = member;
    }
    *count = was_seen || pixel->clear_count > 0 ? (double)pixel->clear_count : NAN;
    *date = NAN;
    for (size_t i = 0; i < stack->layer_count; i++)
        pixel->results[i][pixel->column] = NAN;
    if (pixel->clear_count == 0)
        return;
    const Member *dated =
        composite->method >= METHOD_MEAN ? put_statistics(pixel) : copy_observations(pixel);
    if (dated)
        *date = dated->days ? dated->days[pixel->at] : dated->day_of_year;
}

static void blend_row(Composite *composite, int first_row, int row)
{
    const Stack *stack = composite->stack;
    size_t members = stack->member_count;
    Pixel pixel = {
        composite,
        stack_find_layer(stack, "red"),
        stack_find_layer(stack, "nir"),
        stack_find_layer(stack, "ndvi"),
        .clear = zeroed(members, sizeof(const Member *)),
        .candidates = zeroed(members, sizeof(const Member *)),
        .is_wanted = zeroed(stack->layer_count, sizeof(bool)),
        .dimensions = zeroed(stack->layer_count, sizeof(const StackLayer *)),
        .numbers = zeroed(members, sizeof(double)),
        .points = zeroed(members * stack->layer_count, sizeof(double)),
        .ranked = zeroed(members, sizeof(Ranked)),
        .centre = zeroed(2 * stack->layer_count, sizeof(double)),
        .results = zeroed(stack->layer_count, sizeof *pixel.results),
    };
    double counts[TILE_SIZE];
    double dates[TILE_SIZE];
    for (; pixel.column < TILE_SIZE; pixel.column++) {
        pixel.at = (size_t)row * TILE_SIZE + pixel.column;
        blend_pixel(&pixel, &counts[pixel.column], &dates[pixel.column]);
    }
    for (size_t i = 0; i < stack->layer_count; i++)
        tile_put_stored(stack->layers[i].output, first_row + row, 1, pixel.results[i]);
    tile_put_stored(composite->count, first_row + row, 1, counts);
    tile_put_stored(composite->date, first_row + row, 1, dates);
    free(pixel.centre);
    free(pixel.results);
    free(pixel.clear);
    free(pixel.candidates);
    free(pixel.is_wanted);
    free(pixel.dimensions);
    free(pixel.numbers);
    free(pixel.points);
    free(pixel.ranked);
}

void blend_window(Composite *composite, int first_row)
{
    members_join_window(composite->stack);
#pragma omp parallel for schedule(dynamic)
    for (int row = 0; row < composite->stack->window_rows; row++)
        blend_row(composite, first_row, row);
}
