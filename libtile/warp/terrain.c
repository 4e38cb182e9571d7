#include "warp/terrain.h"

#include <cpl_string.h>
#include <math.h>
#include <ogr_srs_api.h>
#include <stdlib.h>
#include <string.h>

#include "base/report.h"
#include "base/text.h"
#include "scene/gdal_support.h"

enum { DEM_CACHE_BYTES = 64 << 20, GEOID_CACHE_BYTES = 8 << 20, SURVEY_SIDE = 500 };

// Stored values that stand for a height outside this range are voids that were not declared.
static const double LOWEST_METRES = -1000;
static const double HIGHEST_METRES = 9500;
static const double METRES_PER_FOOT = 0.3048;

// Coarse enough that the last bits of a projection, which differ among CPUs, do not show.
static const double FINGERPRINT_STEP_METRES = 0.125;

typedef struct {
    char path[PATH_MAX];
    ImagePart part;
    Geometry geometry;
    Source *source;
    double scale, offset;
    bool says_ellipsoidal;
} HeightLayer;

struct Terrain {
    HeightLayer dem, geoid;
};

static bool describe_heights(HeightLayer *layer, Layout *layout, TileError *error)
{
    static const char *const FEET[] = {"ft", "foot", "feet", "US survey foot"};
    GDALDatasetH dataset = NULL;
    if (!gdal_open_raster(layer->path, layer->path, &dataset, error))
        return false;
    GDALRasterBandH band = GDALGetRasterCount(dataset) > 0 ? GDALGetRasterBand(dataset, 1) : NULL;
    if (band) {
        bool in_feet = text_choice(GDALGetRasterUnitType(band), FEET, COUNT_OF(FEET)) >= 0;
        layer->scale = GDALGetRasterScale(band, NULL) * (in_feet ? METRES_PER_FOOT : 1);
        layer->offset = GDALGetRasterOffset(band, NULL) * (in_feet ? METRES_PER_FOOT : 1);
        double low = (LOWEST_METRES - layer->offset) / layer->scale;
        double high = (HIGHEST_METRES - layer->offset) / layer->scale;
        SampleValue nodata = NAN;
        if (!gdal_nodata(band, &nodata) || !sample_holds(SAMPLE_FLOAT32, nodata))
            nodata = NAN;
        layout->bands[0] = (SceneBand){.number = 1,
                                       .has_nodata = true,
                                       .nodata = nodata,
                                       .has_valid_range = true,
                                       .least_valid = fmin(low, high),
                                       .most_valid = fmax(low, high)};
    }
    OGRSpatialReferenceH crs = GDALGetSpatialRef(dataset);
    layer->says_ellipsoidal = crs && !OSRIsCompound(crs) && OSRGetAxesCount(crs) == 3;
    GDALClose(dataset);
    return band ||
           fail(error, "%s: has no band of heights; name one of its subdatasets", layer->path);
}

static bool open_layer(HeightLayer *layer, const char *path, SourceOptions options,
                       TileError *error)
{
    layer->part = (ImagePart){.path = layer->path, .label = layer->path};
    Layout layout = {.part = &layer->part, .type = SAMPLE_FLOAT32, .band_count = 1};
    return path_format(layer->path, error, "%s", path) && describe_heights(layer, &layout, error) &&
           geometry_open(&layer->part, options.threads, &layer->geometry, error) &&
           (layer->geometry.placement != PLACED_BY_RPC ||
            fail(error, "%s: has no CRS, which a DEM needs", path)) &&
           source_open(&layout, &options, &layer->source, error);
}

static bool find_egm96(char path[PATH_MAX], TileError *error)
{
    static const char *const NAMES[] = {"egm96_15.gtx", "us_nga_egm96_15.tif"};
    char **folders = OSRGetPROJSearchPaths();
    bool found = false;
    for (char **folder = folders; folder && *folder; folder++)
        for (size_t i = 0; !found && i < COUNT_OF(NAMES); i++)
            found = path_format(path, error, "%s/%s", *folder, NAMES[i]) && file_exists(path);
    CSLDestroy(folders);
    return found || fail(error,
                         "%s: the geoid is not among PROJ's data; install proj-data, or "
                         "name one with --geoid",
                         NAMES[0]);
}

bool terrain_open(const TerrainFiles *files, int threads, const char *work_folder, Terrain **opened,
                  TileError *error)
{
    Terrain *terrain = *opened = calloc(1, sizeof *terrain);
    if (!terrain)
        return fail_memory(error);
    SourceOptions options = {
        .threads = threads, .cache_bytes = DEM_CACHE_BYTES, .work_folder = work_folder};
    if (!open_layer(&terrain->dem, files->dem, options, error))
        return false;
    if (!files->is_ellipsoidal && terrain->dem.says_ellipsoidal)
        report_warning("%s: its CRS has heights above the ellipsoid, yet the geoid is being added; "
                       "if the CRS is right, give --dem-datum ellipsoid",
                       files->dem);
    char egm96[PATH_MAX];
    options.cache_bytes = GEOID_CACHE_BYTES;
    return files->is_ellipsoidal ||
           ((files->geoid || find_egm96(egm96, error)) &&
            open_layer(&terrain->geoid, files->geoid ? files->geoid : egm96, options, error));
}

static void close_layer(HeightLayer *layer)
{
    source_close(layer->source);
    geometry_close(&layer->geometry);
}

void terrain_close(Terrain *terrain)
{
    if (!terrain)
        return;
    close_layer(&terrain->dem);
    close_layer(&terrain->geoid);
    free(terrain);
}

bool relief_allocate(Relief *relief, size_t pixels, TileError *error)
{
    // The second half of the heights is for the geoid's.
    *relief = (Relief){.heights = malloc(2 * pixels * sizeof(float)), .gaps = malloc(pixels)};
    return (relief->heights && relief->gaps) || fail_memory(error);
}

void relief_free(Relief *relief)
{
    free(relief->heights);
    free(relief->gaps);
    *relief = (Relief){0};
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

bool terrain_fill(const Terrain *terrain, Sampler *sampler, const Grid *grid, Rect clip,
                  double stand_in, Relief *relief, TileError *error)
{
    float *restrict heights = relief->heights;
    float *restrict geoid = heights + (size_t)grid->width * (size_t)grid->height;
    uint8_t *restrict gaps = relief->gaps;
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
    relief->has_gaps = any_gap;
    return true;
}

static void summarise(Survey *survey)
{
    double sum = 0;
    size_t count = 0;
    survey->lowest = INFINITY;
    survey->highest = -INFINITY;
    for (int row = 0; row < survey->grid.height; row++) {
        int32_t steps[SURVEY_SIDE];
        for (int i = 0; i < survey->grid.width; i++) {
            double height = survey->heights[row * survey->grid.width + i];
            steps[i] = isnan(height) ? INT32_MIN : (int32_t)lrint(height / FINGERPRINT_STEP_METRES);
            survey->lowest = fmin(survey->lowest, height);
            survey->highest = fmax(survey->highest, height);
            sum += isnan(height) ? 0 : height;
            count += !isnan(height);
        }
        fingerprint_add(&survey->fingerprint, steps, (size_t)survey->grid.width * sizeof *steps);
    }
    survey->mean = count ? rint(sum / (double)count) : NAN;
}

bool terrain_survey(const Terrain *terrain, Sampler *sampler, Box box, Survey *survey,
                    TileError *error)
{
    double pixel = fmax(box.east - box.west, box.north - box.south) / SURVEY_SIDE;
    Grid grid = {box.west, box.north, pixel, SURVEY_SIDE, SURVEY_SIDE};
    Relief relief;
    bool ok = relief_allocate(&relief, (size_t)SURVEY_SIDE * SURVEY_SIDE, error) &&
              terrain_fill(terrain, sampler, &grid, grid_whole(&grid), NAN, &relief, error);
    *survey = (Survey){.grid = grid, .heights = relief.heights};
    free(relief.gaps);
    if (ok)
        summarise(survey);
    return ok;
}

void survey_free(Survey *survey)
{
    free(survey->heights);
    *survey = (Survey){0};
}

double survey_height(const Survey *survey, Point place)
{
    const Grid *grid = &survey->grid;
    double east = remainder(place.longitude - grid->west, 360);
    int column = (int)fmin(fmax(east / grid->pixel_degrees, 0), grid->width - 1);
    int row =
        (int)fmin(fmax((grid->north - place.latitude) / grid->pixel_degrees, 0), grid->height - 1);
    double height = survey->heights[row * grid->width + column];
    return isnan(height) ? survey->mean : height;
}
