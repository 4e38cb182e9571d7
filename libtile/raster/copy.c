#include "raster/copy.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

TileGrid grid_of_raster(const Raster *raster)
{
    return (TileGrid){raster->width, raster->height,      raster->west,
                      raster->north, raster->pixel_width, raster->pixel_height};
}

TileGrid grid_of_cell(Cell cell)
{
    Box bounds = cell_bounds(cell);
    double pixel = level_pixel_degrees(cell.level);
    return (TileGrid){TILE_SIZE, TILE_SIZE, bounds.west, bounds.north, pixel, pixel};
}

TileGrid grid_with_margin(TileGrid grid, int margin)
{
    grid.width += 2 * margin;
    grid.height += 2 * margin;
    grid.west -= margin * grid.pixel_width;
    grid.north += margin * grid.pixel_height;
    return grid;
}

bool raster_start_like(const Raster *model, TileGrid grid, Raster *raster, TileError *error)
{
    *raster = raster_on(grid, model->type);
    if (!raster_allocate(raster, error))
        return false;
    raster->has_nodata = model->has_nodata;
    raster->nodata = model->nodata;
    raster->scale = model->scale;
    raster->offset = model->offset;
    json_object_update(raster->tags, model->tags);
    if (model->palette) {
        size_t bytes = 3 * sizeof *model->palette << (8 * SAMPLE_TRAITS[model->type].size);
        raster->palette = memcpy(memory_new(bytes, 1), model->palette, bytes);
    }
    size_t count = raster_pixel_count(raster);
    sample_fill(raster->type, raster->pixels, count, raster->nodata);
    if (model->has_nodata && !model->mask)
        return true;
    raster->mask = calloc(count, 1);
    return raster->mask || fail_memory(error);
}

bool raster_crop(Raster *raster, int left, int top, int width, int height, TileError *error)
{
    Raster part = *raster;
    part.width = width;
    part.height = height;
    part.west += left * raster->pixel_width;
    part.north -= top * raster->pixel_height;
    if (!raster_allocate(&part, error))
        return false;
    part.mask = raster->mask ? malloc(raster_pixel_count(&part)) : NULL;
    if (raster->mask && !part.mask) {
        free(part.pixels);
        return fail_memory(error);
    }
    for (size_t row = 0; row < (size_t)height; row++)
        raster_copy_pixels(raster, (top + row) * raster->width + left, width, &part, row * width);
    raster_free_pixels(raster);
    *raster = part;
    return true;
}

bool raster_is_alike(const Raster *a, const Raster *b)
{
    return a->type == b->type && a->scale == b->scale && a->offset == b->offset &&
           a->has_nodata == b->has_nodata &&
           (a->nodata == b->nodata || (isnan(a->nodata) && isnan(b->nodata)));
}

void raster_copy_pixels(const Raster *from, size_t first, size_t count, Raster *to, size_t at)
{
    size_t size = SAMPLE_TRAITS[from->type].size;
    uint8_t *pixels = (uint8_t *)to->pixels + at * size;
    memcpy(pixels, (const uint8_t *)from->pixels + first * size, count * size);
    if (to->mask && from->mask)
        memcpy(to->mask + at, from->mask + first, count);
    else if (to->mask)
        memset(to->mask + at, 1, count);
    else if (from->mask)
        for (size_t i = 0; i < count; i++)
            if (!from->mask[first + i])
                sample_fill(to->type, pixels + i * size, 1, to->nodata);
}
