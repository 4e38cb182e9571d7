#include "warp/terrain.h"

#include <cpl_string.h>
#include <ogr_srs_api.h>
#include <stdlib.h>

#include "base/file.h"
#include "base/install.h"
#include "base/memory.h"
#include "base/report.h"
#include "base/text.h"
#include "scene/cf_place.h"
#include "scene/gdal_support.h"
#include "scene/listing.h"
#include "warp/vertical.h"

enum { DEM_CACHE_BYTES = 64 << 20, GEOID_CACHE_BYTES = 8 << 20, SURVEY_SIDE = 500 };

// Stored values that stand for a height outside this range are voids that were not declared.
static const double LOWEST_METRES = -1000;
static const double HIGHEST_METRES = 9500;

// Coarse enough that the last bits of a projection, which differ among CPUs, do not show.
static const double FINGERPRINT_STEP_METRES = 0.125;

// These match the names of vertical datums.
static const char EGM96_PATTERN[] = "EGM.?(19)?96|mean sea level";
static const char EGM2008_PATTERN[] = "EGM.?(20)?08";

typedef struct {
    char path[PATH_MAX];
    CfPlacement placement;
    ImagePart part;
    Geometry geometry;
    Source *source;
    double scale, offset;
    VerticalReference vertical;
} HeightLayer;

struct Terrain {
    HeightLayer dem, geoid, underlay;
};

static bool place_layer(HeightLayer *layer, TileError *error)
{
    GDALDatasetH dataset = NULL;
    if (!gdal_open_raster(layer->path, layer->path, &dataset, error))
        return false;
    CfPlacement *placement = &layer->placement;
    bool ok =
        GDALGetRasterCount(dataset) > 0
            ? cf_place_raster(dataset, layer->path, placement, error)
            : fail(error, "%s: has no band of heights; name one of its subdatasets", layer->path);
    GDALClose(dataset);
    layer->part = (ImagePart){.path = placement->view ? placement->view : layer->path,
                              .label = layer->path,
                              .crs = placement->crs,
                              .coordinates = placement->coordinates};
    return ok;
}

static bool describe_heights(HeightLayer *layer, Layout *layout, TileError *error)
{
    GDALDatasetH dataset = NULL;
    if (!vertical_open(&layer->part, &dataset, &layer->vertical, error))
        return false;
    GDALRasterBandH band = GDALGetRasterBand(dataset, 1);
    layer->scale = GDALGetRasterScale(band, NULL) * layer->vertical.metres_per_unit;
    layer->offset = GDALGetRasterOffset(band, NULL) * layer->vertical.metres_per_unit;
    double low = (LOWEST_METRES - layer->offset) / layer->scale;
    double high = (HIGHEST_METRES - layer->offset) / layer->scale;
    SampleValue nodata = NAN;
    if (!gdal_nodata(band, &nodata) || !sample_holds(SAMPLE_FLOAT32, nodata))
        nodata = NAN;
    layout->bands[0] = (SceneBand){.number = 1,
                                   .has_nodata = true,
                                   .nodata = nodata,
                                   .has_valid_range = true,
                                   .min_valid = fmin(low, high),
                                   .max_valid = fmax(low, high)};
    int last = GDALGetRasterCount(dataset);
    if (last > 1 &&
        GDALGetRasterColorInterpretation(GDALGetRasterBand(dataset, last)) == GCI_AlphaBand)
        layout->alpha_number = last;
    GDALClose(dataset);
    return true;
}

static bool open_layer(HeightLayer *layer, const char *path, SourceOptions options,
                       TileError *error)
{
    Layout layout = {.part = &layer->part, .type = SAMPLE_FLOAT32, .band_count = 1};
    return path_format(layer->path, error, "%s", path) && place_layer(layer, error) &&
           describe_heights(layer, &layout, error) &&
           geometry_open(&layer->part, options.threads, &layer->geometry, error) &&
           (layer->geometry.placement != PLACED_BY_RPC ||
            fail(error, "%s: has no CRS, which a DEM needs", path)) &&
           source_open(&layout, &options, &layer->source, error);
}

static bool find_egm2008(char path[PATH_MAX])
{
    static const char *const NAMES[] = {"egm08_25.gtx", "us_nga_egm08_25.tif"};
    char **folders = OSRGetPROJSearchPaths();
    bool found = false;
    for (char **folder = folders; folder && *folder; folder++)
        for (size_t i = 0; !found && i < COUNT_OF(NAMES); i++)
            found = text_format(path, PATH_MAX, "%s/%s", *folder, NAMES[i]) && file_exists(path);
    CSLDestroy(folders);
    return found;
}

// Geoids differ by a few metres at most, so EGM96 stands in for one whose grid is not at hand.
static bool find_geoid(const HeightLayer *dem, char path[PATH_MAX], TileError *error)
{
    const char *datum = dem->vertical.datum;
    if (name_matches(datum, EGM2008_PATTERN, NULL) && find_egm2008(path))
        return true;
    if (datum[0] && !name_matches(datum, EGM96_PATTERN, NULL))
        report_warning("%s: its heights are above \"%s\", for which EGM96 stands in; to gain the "
                       "last metre or so, name that geoid's grid with --geoid",
                       dem->path, datum);
    return install_path("share/decitile/tables/egm96.tif", path, error);
}

bool terrain_open(const TerrainFiles *files, int threads, const char *work_folder, Terrain **opened,
                  TileError *error)
{
    Terrain *terrain = *opened = memory_new(1, sizeof *terrain);
    SourceOptions options = {
        .threads = threads, .cache_bytes = DEM_CACHE_BYTES, .work_folder = work_folder};
    if (!open_layer(&terrain->dem, files->dem, options, error) ||
        (files->underlay && !open_layer(&terrain->underlay, files->underlay, options, error)))
        return false;
    bool is_stated = files->has_datum || files->geoid;
    if (is_stated ? files->is_ellipsoidal : terrain->dem.vertical.is_ellipsoidal)
        return true;
    char grid[PATH_MAX];
    options.cache_bytes = GEOID_CACHE_BYTES;
    return (files->geoid || find_geoid(&terrain->dem, grid, error)) &&
           open_layer(&terrain->geoid, files->geoid ? files->geoid : grid, options, error);
}

bool terrain_is_ellipsoidal(const Terrain *terrain)
{
    return !terrain->geoid.source;
}

static void close_layer(HeightLayer *layer)
{
    source_close(layer->source);
    geometry_close(&layer->geometry);
    cf_placement_free(&layer->placement);
}

void terrain_close(Terrain *terrain)
{
    if (!terrain)
        return;
    close_layer(&terrain->dem);
    close_layer(&terrain->geoid);
    close_layer(&terrain->underlay);
    free(terrain);
}

bool height_grid_allocate(HeightGrid *height_grid, size_t pixels, TileError *error)
{
    // The second half of the heights is for the geoid's.
    *height_grid =
        (HeightGrid){.heights = malloc(2 * pixels * sizeof(float)), .gaps = malloc(pixels)};
    return (height_grid->heights && height_grid->gaps) || fail_memory(error);
}

void height_grid_free(HeightGrid *height_grid)
{
    free(height_grid->heights);
    free(height_grid->gaps);
    *height_grid = (HeightGrid){0};
}

// Stored values, with NaN where there are none.
static bool warp_layer(const HeightLayer *layer, Sampler *sampler, const Grid *grid, Rect clip,
                       float *values, TileError *error)
{
    size_t width = (size_t)grid->width;
    sample_fill(SAMPLE_FLOAT32, values + clip.top * width, clip.height * width,
                layer->source ? NAN : 0);
    if (!layer->source)
        return true;
    Warp warp = {
        .geometry = &layer->geometry, .source = layer->source, .resampling = RESAMPLE_BILINEAR};
    Plane plane = {true, source_layout(layer->source)->bands[0].nodata, values, NULL};
    return warp_run(&warp, sampler, grid, clip, &plane, error);
}

static bool fill_gaps(const HeightLayer *underlay, Sampler *sampler, const Grid *grid, Rect clip,
                      const float *geoid, HeightGrid *height_grid, TileError *error)
{
    float *coarse = malloc((size_t)grid->width * (size_t)grid->height * sizeof *coarse);
    bool ok =
        coarse ? warp_layer(underlay, sampler, grid, clip, coarse, error) : fail_memory(error);
    for (int row = clip.top; ok && row < clip.top + clip.height; row++)
        for (size_t at = (size_t)row * grid->width + clip.left, end = at + clip.width; at < end;
             at++)
            if (height_grid->gaps[at] && !isnan(coarse[at] + geoid[at]))
                height_grid->heights[at] = coarse[at] * (float)underlay->scale + geoid[at];
    height_grid->has_gaps = false;
    free(coarse);
    return ok;
}

bool terrain_fill(const Terrain *terrain, Sampler *sampler, const Grid *grid, Rect clip,
                  double stand_in, HeightGrid *height_grid, TileError *error)
{
    float *restrict heights = height_grid->heights;
    float *restrict geoid = heights + (size_t)grid->width * (size_t)grid->height;
    uint8_t *restrict gaps = height_grid->gaps;
    if (!warp_layer(&terrain->dem, sampler, grid, clip, heights, error) ||
        !warp_layer(&terrain->geoid, sampler, grid, clip, geoid, error))
        return false;
    const float dem_scale = (float)terrain->dem.scale;
    const float geoid_scale = (float)terrain->geoid.scale;
    const float offset = (float)(terrain->dem.offset + terrain->geoid.offset);
    uint8_t any_gap = 0;
    for (int row = clip.top; row < clip.top + clip.height; row++) {
        for (size_t at = (size_t)row * grid->width + clip.left, end = at + clip.width; at < end;
             at++) {
            float height = heights[at] * dem_scale + geoid[at] * geoid_scale + offset;
            any_gap |= gaps[at] = isnan(height) != 0;
            heights[at] = isnan(height) ? (float)stand_in : height;
        }
    }
    height_grid->has_gaps = any_gap;
    return !any_gap || !terrain->underlay.source ||
           fill_gaps(&terrain->underlay, sampler, grid, clip, geoid, height_grid, error);
}

static void summarise(TerrainSummary *summary)
{
    double sum = 0;
    size_t count = 0;
    summary->lowest = INFINITY;
    summary->highest = -INFINITY;
    for (int row = 0; row < summary->grid.height; row++) {
        int32_t steps[SURVEY_SIDE];
        for (int i = 0; i < summary->grid.width; i++) {
            double height = summary->heights[row * summary->grid.width + i];
            steps[i] = isnan(height) ? INT32_MIN : (int32_t)lrint(height / FINGERPRINT_STEP_METRES);
            summary->lowest = fmin(summary->lowest, height);
            summary->highest = fmax(summary->highest, height);
            sum += isnan(height) ? 0 : height;
            count += !isnan(height);
        }
        fingerprint_add(&summary->fingerprint, steps, (size_t)summary->grid.width * sizeof *steps);
    }
    summary->mean = count ? rint(sum / (double)count) : NAN;
}

bool terrain_summarise(const Terrain *terrain, Sampler *sampler, Box box, TerrainSummary *summary,
                       TileError *error)
{
    double pixel = fmax(box.east - box.west, box.north - box.south) / SURVEY_SIDE;
    Grid grid = {box.west, box.north, pixel, SURVEY_SIDE, SURVEY_SIDE};
    HeightGrid height_grid;
    bool ok = height_grid_allocate(&height_grid, (size_t)SURVEY_SIDE * SURVEY_SIDE, error) &&
              terrain_fill(terrain, sampler, &grid, grid_whole(&grid), NAN, &height_grid, error);
    *summary =
        (TerrainSummary){.grid = grid, .heights = height_grid.heights, .gaps = height_grid.gaps};
    if (ok)
        summarise(summary);
    return ok;
}

void terrain_summary_free(TerrainSummary *summary)
{
    free(summary->heights);
    free(summary->gaps);
    *summary = (TerrainSummary){0};
}

TerrainPart terrain_summary_part(const TerrainSummary *summary, Box box)
{
    const Grid *grid = &summary->grid;
    Rect clip = grid_clip(grid, box);
    TerrainPart part = {INFINITY, -INFINITY, 0};
    for (int row = clip.top; row < clip.top + clip.height; row++) {
        for (int at = row * grid->width + clip.left, end = at + clip.width; at < end; at++) {
            part.lowest = fmin(part.lowest, summary->heights[at]);
            part.highest = fmax(part.highest, summary->heights[at]);
            part.gap_share += summary->gaps[at] / ((double)clip.width * clip.height);
        }
    }
    return part;
}

double terrain_summary_height(const TerrainSummary *summary, Point place)
{
    const Grid *grid = &summary->grid;
    double east = remainder(place.longitude - grid->west, 360);
    int column = (int)fmin(fmax(east / grid->pixel_degrees, 0), grid->width - 1);
    int row =
        (int)fmin(fmax((grid->north - place.latitude) / grid->pixel_degrees, 0), grid->height - 1);
    double height = summary->heights[row * grid->width + column];
    return isnan(height) ? summary->mean : height;
}
