#include "warp/warp.h"

#include "warp/wrap.h"

enum { SPARE_PIXELS = 3 };

Grid cell_grid(Cell cell)
{
    Box bounds = cell_bounds(cell);
    return (Grid){bounds.west, bounds.north, level_pixel_degrees(cell.level), TILE_SIZE, TILE_SIZE};
}

Rect grid_whole(const Grid *grid)
{
    return (Rect){0, 0, grid->width, grid->height};
}

static int pixel_within(double pixel, int size)
{
    return (int)fmin(fmax(pixel, -SPARE_PIXELS), size + SPARE_PIXELS);
}

Rect grid_clip(const Grid *grid, Box box)
{
    int top = pixel_within((grid->north - box.north) / grid->pixel_degrees, grid->height);
    int bottom = pixel_within((grid->north - box.south) / grid->pixel_degrees, grid->height);
    Rect clip = {0};
    for (int turn = -2; turn <= 2; turn++) {
        double west = grid->west + 360 * turn;
        int left = pixel_within((box.west - west) / grid->pixel_degrees, grid->width);
        int right = pixel_within((box.east - west) / grid->pixel_degrees, grid->width);
        Rect reached = {left - SPARE_PIXELS, top - SPARE_PIXELS, right - left + 2 * SPARE_PIXELS,
                        bottom - top + 2 * SPARE_PIXELS};
        clip = rect_hull(clip, rect_overlap(reached, grid_whole(grid)));
    }
    return clip;
}

// Blocks are of nearly equal size, so that none is too thin to measure a slope across.
static int block_count(Rect clip)
{
    return clip.width
               ? ((clip.width - 1) / BLOCK_WIDTH + 1) * ((clip.height - 1) / BLOCK_HEIGHT + 1)
               : 0;
}

static Rect block_of(Rect clip, int index)
{
    int columns = (clip.width - 1) / BLOCK_WIDTH + 1;
    int rows = block_count(clip) / columns;
    int left = index % columns * clip.width / columns;
    int top = index / columns * clip.height / rows;
    return (Rect){clip.left + left, clip.top + top,
                  (index % columns + 1) * clip.width / columns - left,
                  (index / columns + 1) * clip.height / rows - top};
}

static bool is_in_source(const Mapping *mapping, const Positions *positions, size_t at)
{
    int32_t x = nearest_pixel(&positions->x, at);
    int32_t y = nearest_pixel(&positions->y, at);
    return x >= 0 && x * mapping->shrink < mapping->geometry->width && y >= 0 &&
           y * mapping->shrink < mapping->geometry->height;
}

static void handle_gaps(const Mapping *mapping, HeightGrid *height_grid, Positions *positions)
{
    Rect block = positions->block;
    for (int row = 0; row < block.height; row++) {
        const uint8_t *gaps =
            height_grid->gaps + (size_t)(block.top + row) * mapping->grid->width + block.left;
        for (size_t i = 0, at = (size_t)row * BLOCK_WIDTH; i < (size_t)block.width; i++, at++) {
            if (!gaps[i])
                continue;
            height_grid->gaps_met += is_in_source(mapping, positions, at);
            if (height_grid->keeps_gaps)
                positions->x.whole[at] = positions->y.whole[at] = NOWHERE;
        }
    }
}

static Mapping mapping_of(const Warp *warp, const Grid *grid)
{
    return (Mapping){
        .geometry = warp->geometry,
        .grid = grid,
        .height = warp->height,
        .heights = warp->height_grid ? warp->height_grid->heights : NULL,
        .shrink = warp->source ? source_spacing(warp->source) : 1,
        .interpolates = warp->resampling == RESAMPLE_BILINEAR || warp->resampling == RESAMPLE_CUBIC,
    };
}

static Wrap wrap_of(const Warp *warp)
{
    return warp->worst ? warp->flags_wrap : warp->geometry->wrap;
}

static bool read_source(void *context, Window *window, TileError *error)
{
    const Warp *warp = context;
    return wrap_read(warp->source, wrap_of(warp), window, error);
}

static WindowReader reader_of(const Warp *warp)
{
    if (!warp->source)
        return *warp->reader;
    return (WindowReader){source_layout(warp->source), wrap_extent(warp->source, wrap_of(warp)),
                          source_pixel_bytes(warp->source), read_source, (void *)warp};
}

bool warp_run(const Warp *warp, Sampler *sampler, const Grid *grid, Rect clip, const Plane *planes,
              TileError *error)
{
    Mapping mapping = mapping_of(warp, grid);
    Positions *positions = sampler_positions(sampler);
    SamplerOptions sampling = {.reader = reader_of(warp),
                               .resampling = warp->resampling,
                               .worst = warp->worst,
                               .planes = planes,
                               .grid_width = grid->width};
    for (int i = 0; i < block_count(clip); i++) {
        positions->block = block_of(clip, i);
        if (!mesh_map(&mapping, positions))
            continue;
        if (warp->height_grid && warp->height_grid->has_gaps)
            handle_gaps(&mapping, warp->height_grid, positions);
        if (!sampler_run(sampler, &sampling, error))
            return false;
    }
    return true;
}

static bool block_touches(const Mapping *mapping, Rect block, Positions *positions)
{
    positions->block = block;
    if (!mesh_map(mapping, positions))
        return false;
    for (size_t row = 0; row < (size_t)block.height; row++)
        for (size_t column = 0; column < (size_t)block.width; column++)
            if (is_in_source(mapping, positions, row * BLOCK_WIDTH + column))
                return true;
    return false;
}

bool warp_touches(const Warp *warp, Sampler *sampler, const Grid *grid, Rect clip)
{
    Mapping mapping = mapping_of(warp, grid);
    Positions *positions = sampler_positions(sampler);
    Rect middle = {clip.left + clip.width / 2, clip.top + clip.height / 2, 1, 1};
    bool touches = clip.width > 0 && block_touches(&mapping, middle, positions);
    for (int i = 0; !touches && i < block_count(clip); i++)
        touches = block_touches(&mapping, block_of(clip, i), positions);
    return touches;
}
