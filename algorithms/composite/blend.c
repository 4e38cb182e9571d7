#include "composite/blend.h"

#include <math.h>
#include <stdlib.h>

#include "common/cloud_flags.h"
#include "composite/choose.h"

enum { FEWEST_FOR_MEDOID = 3 };

// One thread's room for one pixel.
typedef struct {
    Composite *composite;
    const Layer *red, *nir, *ndvi; // where the stack has them
    size_t at;                     // in the strip
    size_t pixel;                  // in the tile
    const Member **clear;
    size_t clear_count;
    double *numbers, *points;
    Ranked *ranked;
} Pixel;

static bool is_clear(const Stack *stack, const Member *member, size_t at)
{
    for (size_t i = 0; i < stack->layer_count; i++)
        if (member->layers[i].values && isnan(member->layers[i].values[at]))
            return false;
    return !member->clouds->values || !has_flags((float)member->clouds->values[at], FLAGS_HIDDEN);
}

static double stored_value(const Pixel *pixel, const Member *member, const Layer *layer)
{
    const double *values = member->layers[layer - pixel->composite->stack->layers].values;
    return values ? values[pixel->at] : NAN;
}

// In steps of `unit`, so that equal scales keep whole numbers whole and ties exact.
static double value_in_steps(const Pixel *pixel, const Member *member, const Layer *layer,
                             const Layer *unit)
{
    return stored_value(pixel, member, layer) * (layer->model.scale / unit->model.scale) +
           layer->model.offset / unit->model.scale;
}

static double ndvi_of(const Pixel *pixel, const Member *member)
{
    if (pixel->ndvi)
        return value_in_steps(pixel, member, pixel->ndvi, pixel->ndvi);
    if (!pixel->red || !pixel->nir)
        return member->ndvi->values ? member->ndvi->values[pixel->at] : NAN;
    double red = value_in_steps(pixel, member, pixel->red, pixel->red);
    double nir = value_in_steps(pixel, member, pixel->nir, pixel->red);
    return nir + red > 0 ? (nir - red) / (nir + red) : NAN;
}

static size_t greenest(Pixel *pixel)
{
    for (size_t i = 0; i < pixel->clear_count; i++)
        pixel->numbers[i] = ndvi_of(pixel, pixel->clear[i]);
    return choose_highest(pixel->numbers, pixel->clear_count);
}

// Flags and classes have no distance.
static bool is_dimension(const Layer *layer)
{
    return layer->is_common && !layer->is_categorical;
}

static size_t medoid(Pixel *pixel)
{
    const Stack *stack = pixel->composite->stack;
    size_t dimensions = 0;
    for (size_t i = 0; i < stack->layer_count; i++)
        dimensions += is_dimension(&stack->layers[i]);
    size_t filled = 0;
    for (size_t i = 0; i < pixel->clear_count; i++)
        for (const Layer *layer = stack->layers; layer < stack->layers + stack->layer_count;
             layer++)
            if (is_dimension(layer))
                pixel->points[filled++] =
                    value_in_steps(pixel, pixel->clear[i], layer, stack->layers);
    return choose_medoid(pixel->points, pixel->clear_count, dimensions, pixel->numbers);
}

static void put(Raster *output, size_t pixel, double value)
{
    if (isnan(value))
        return;
    sample_fill(output->type, (char *)output->pixels + pixel * SAMPLE_TRAITS[output->type].size, 1,
                value);
    if (output->mask)
        output->mask[pixel] = 1;
}

static const Member *copy_observation(Pixel *pixel)
{
    Stack *stack = pixel->composite->stack;
    bool by_medoid =
        pixel->composite->method == METHOD_MEDOID && pixel->clear_count >= FEWEST_FOR_MEDOID;
    const Member *chosen = pixel->clear[by_medoid ? medoid(pixel) : greenest(pixel)];
    for (Layer *layer = stack->layers; layer < stack->layers + stack->layer_count; layer++)
        put(&layer->output, pixel->pixel, stored_value(pixel, chosen, layer));
    return chosen;
}

// Flags have no mean, and a mean that is nodata would be lost.
static double between(const Layer *layer, double low, double high)
{
    double mean = (low + high) / 2;
    mean = SAMPLE_TRAITS[layer->model.type].is_float ? mean : nearbyint(mean);
    return layer->is_categorical || (layer->model.has_nodata && mean == layer->model.nodata) ? low
                                                                                             : mean;
}

// Returns the oldest observation that has the middle value, or the lower of the two.
static const Member *put_median(Pixel *pixel, Layer *layer)
{
    Ranked *ranked = pixel->ranked;
    size_t count = 0;
    for (size_t i = 0; i < pixel->clear_count; i++) {
        ranked[count] = (Ranked){stored_value(pixel, pixel->clear[i], layer), i};
        count += !isnan(ranked[count].value);
    }
    if (count == 0)
        return NULL;
    rank_observations(ranked, count);
    size_t middle = (count - 1) / 2;
    put(&layer->output, pixel->pixel,
        between(layer, ranked[middle].value, ranked[count / 2].value));
    while (middle > 0 && ranked[middle - 1].value == ranked[middle].value)
        middle--;
    return pixel->clear[ranked[middle].observation];
}

static const Member *put_medians(Pixel *pixel)
{
    Stack *stack = pixel->composite->stack;
    const Member *dated = NULL;
    for (size_t i = 0; i < stack->layer_count; i++) {
        const Member *middle = put_median(pixel, &stack->layers[i]);
        dated = dated ? dated : middle;
    }
    return dated;
}

// The count is 0 where the ground was seen but never clearly, and nodata where it was not seen.
static void blend_pixel(Pixel *pixel)
{
    Composite *composite = pixel->composite;
    const Stack *stack = composite->stack;
    bool was_seen = false;
    pixel->clear_count = 0;
    for (const Member *member = stack->members; member < stack->members + stack->member_count;
         member++) {
        was_seen |= member->clouds->values && !isnan(member->clouds->values[pixel->at]);
        if (is_clear(stack, member, pixel->at))
            pixel->clear[pixel->clear_count++] = member;
    }
    if (was_seen || pixel->clear_count > 0)
        ((uint16_t *)composite->count.pixels)[pixel->pixel] = (uint16_t)pixel->clear_count;
    if (pixel->clear_count == 0)
        return;
    const Member *dated =
        composite->method == METHOD_MEDIAN ? put_medians(pixel) : copy_observation(pixel);
    if (dated)
        ((uint16_t *)composite->date.pixels)[pixel->pixel] = (uint16_t)dated->day_of_year;
}

static bool blend_row(Composite *composite, int first_row, int row)
{
    const Stack *stack = composite->stack;
    size_t members = stack->member_count;
    Pixel pixel = {
        composite,
        stack_find_layer(stack, "red"),
        stack_find_layer(stack, "nir"),
        stack_find_layer(stack, "ndvi"),
        .clear = calloc(members, sizeof(const Member *)),
        .numbers = calloc(members, sizeof(double)),
        .points = calloc(members * stack->layer_count, sizeof(double)),
        .ranked = calloc(members, sizeof(Ranked)),
    };
    bool ok = pixel.clear && pixel.numbers && pixel.points && pixel.ranked;
    for (size_t column = 0; ok && column < TILE_SIZE; column++) {
        pixel.at = (size_t)row * TILE_SIZE + column;
        pixel.pixel = (size_t)first_row * TILE_SIZE + pixel.at;
        blend_pixel(&pixel);
    }
    free(pixel.clear);
    free(pixel.numbers);
    free(pixel.points);
    free(pixel.ranked);
    return ok;
}

bool blend_strip(Composite *composite, int first_row)
{
    bool ok = true;
#pragma omp parallel for schedule(dynamic) reduction(&& : ok)
    for (int row = 0; row < STRIP_ROWS; row++)
        ok = ok && blend_row(composite, first_row, row);
    return ok;
}
