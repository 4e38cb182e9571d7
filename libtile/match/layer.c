#include "match/layer.h"

#include "base/memory.h"
#include "scene/gdal_support.h"
#include "warp/fill.h"

// Onto a grid this many times coarser than a raster, its pixels are averaged.
static const double MIN_SPAN_TO_AVERAGE = 1.5;

bool layer_open(Ground ground, const ImagePart *part, SceneBand band, const SourceOptions *options,
                MatchLayer *layer, TileError *error)
{
    *layer = (MatchLayer){.ground = ground};
    GDALRasterBandH stored = GDALGetRasterBand(geometry_dataset(ground.geometry), band.number);
    if (!stored || !gdal_sample_type(stored, &layer->type))
        return fail(error, "%s: has no band of real numbers to match", part->label);
    fill_settle(&band, layer->type);
    Layout layout = {.part = part, .type = layer->type, .band_count = 1, .bands = {band}};
    return source_open(&layout, options, &layer->source, error);
}

void layer_close(MatchLayer *layer)
{
    source_close(layer->source);
    layer->source = NULL;
}

static bool read_stored(const MatchLayer *layer, Sampler *sampler, const Grid *grid, Raster *stored,
                        TileError *error)
{
    const Ground *ground = &layer->ground;
    bool averages = grid->pixel_degrees > MIN_SPAN_TO_AVERAGE * ground->pixel_degrees;
    HeightGrid height_grid = {0};
    Warp warp = {.geometry = ground->geometry,
                 .source = layer->source,
                 .resampling = averages ? RESAMPLE_AVERAGE : RESAMPLE_CUBIC,
                 .height = ground->height,
                 .height_grid = ground->terrain ? &height_grid : NULL};
    Plane plane = {stored->has_nodata, stored->nodata, stored->pixels, NULL};
    bool ok = !ground->terrain ||
              (height_grid_allocate(&height_grid, raster_pixel_count(stored), error) &&
               terrain_fill(ground->terrain, sampler, grid, grid_whole(grid), ground->height,
                            &height_grid, error));
    ok = ok && warp_run(&warp, sampler, grid, grid_whole(grid), &plane, error);
    height_grid_free(&height_grid);
    return ok;
}

bool layer_read(const MatchLayer *layer, Sampler *sampler, const Grid *grid, float *values,
                TileError *error)
{
    const SceneBand *band = &source_layout(layer->source)->bands[0];
    Raster stored =
        raster_on((TileGrid){.width = grid->width, .height = grid->height}, layer->type);
    size_t count = raster_pixel_count(&stored);
    stored.has_nodata = band->has_nodata;
    stored.nodata = band->nodata;
    stored.pixels = memory_new(count, sizeof(long double));
    bool ok = read_stored(layer, sampler, grid, &stored, error);
    raster_physical(&stored, 0, count, values);
    for (size_t i = 0; i < count; i++)
        values[i] = values[i] == 0 || !isfinite(values[i]) ? NAN : values[i];
    raster_free(&stored);
    return ok;
}

bool ground_height(const Ground *ground, Sampler *sampler, Point place, double *height,
                   TileError *error)
{
    float heights[2] = {(float)ground->height};
    double pixel = ground->pixel_degrees;
    Grid grid = {place.longitude - pixel / 2, place.latitude + pixel / 2, pixel, 1, 1};
    HeightGrid height_grid = {.heights = heights, .gaps = &(uint8_t){0}};
    bool ok = !ground->terrain || terrain_fill(ground->terrain, sampler, &grid, grid_whole(&grid),
                                               ground->height, &height_grid, error);
    *height = heights[0];
    return ok;
}
