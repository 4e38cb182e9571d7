#include "warp/geometry.h"

#include <cpl_string.h>
#include <errno.h>
#include <gdal_alg.h>
#include <limits.h>
#include <ogr_srs_api.h>
#include <omp.h>
#include <stdlib.h>

#include "base/memory.h"
#include "scene/gdal_support.h"
#include "scene/listing.h"
#include "warp/gcps.h"

enum { BATCH = 64 };

static const double EARTH_RADIUS_METRES = 6378137;
static const double EARTH_ECCENTRICITY_SQUARED = 0.00669437999014;
static const double RADIUS_TOLERANCE = 0.02;
static const double RPC_INVERSE_TOLERANCE_PIXELS = 0.001;
static const double SLOPE_STEP_DEGREES = 1e-4;
static const double CYLINDER_TOLERANCE = 1e-12;
static const double SAME_PLACE_DEGREES = 1e-9;
static const double VIEW_STEP_METRES = 100;

// Headers round the pixel size, as in 0.0083333, and a turn adds that error up.
static const double WRAP_TOLERANCE_PIXELS = 0.25;

struct Transformers {
    GDALDatasetH dataset;
    GDALRPCInfoV2 rpc;
    char **options;
    double affine[IMAGE_GRID_TERMS], inverse[IMAGE_GRID_TERMS];
    double central_longitude; // as the raster counts it, which may be beyond 180
    double turn_x, turn_y;    // the pixels that a turn round the world spans, if that is constant
    int count;
    void *of_thread[];
};

static void *new_transformer(const Geometry *geometry)
{
    Transformers *all = geometry->transformers;
    if (geometry->placement == PLACED_BY_RPC)
        return GDALCreateRPCTransformerV2(&all->rpc, false, RPC_INVERSE_TOLERANCE_PIXELS, NULL);
    return GDALCreateGenImgProjTransformer2(all->dataset, NULL, all->options);
}

static void transform(const Geometry *geometry, bool to_pixels, int count, double *x, double *y,
                      double *z)
{
    int succeeded[BATCH] = {0};
    GDALUseTransformer(geometry->transformers->of_thread[omp_get_thread_num()], to_pixels, count, x,
                       y, z, succeeded);
    for (int i = 0; i < count; i++)
        if (!succeeded[i] || !isfinite(x[i]) || !isfinite(y[i]))
            x[i] = y[i] = NAN;
    gdal_forget_errors();
}

// GDAL knows geolocation arrays only by the longitudes that they hold, which may jump at 180.
static void look_up_in_arrays(const Geometry *geometry, double *x, double *y)
{
    Point place = {*x, *y};
    transform(geometry, true, 1, x, y, &(double){0});
    if (!isnan(*x))
        return;
    *x = place.longitude - copysign(360, place.longitude);
    *y = place.latitude;
    transform(geometry, true, 1, x, y, &(double){0});
}

// Projections answer within their own edges, though a raster may run past them.
static void turn_towards_raster(const Geometry *geometry, int count, double *x, double *y)
{
    double across = geometry->transformers->turn_x;
    double down = geometry->transformers->turn_y;
    for (int i = 0; (across != 0 || down != 0) && i < count; i++) {
        double turns = rint(
            ((x[i] - geometry->width / 2.0) * across + (y[i] - geometry->height / 2.0) * down) /
            (across * across + down * down));
        x[i] -= turns * across;
        y[i] -= turns * down;
    }
}

void geometry_to_pixels(const Geometry *geometry, int count, double *x, double *y,
                        const double *heights)
{
    geometry_to_samples(geometry, count, x, y, heights, false);
}

// With uneven axes, GDAL's pixels are those of the nearest even grid, and only lead to the CRS.
void geometry_to_samples(const Geometry *geometry, int count, double *x, double *y,
                         const double *heights, bool interpolates)
{
    if (geometry->own_transform) {
        geometry->own_transform(geometry->own_context, count, x, y);
        return;
    }
    if (geometry_swath(geometry)) {
        swath_to_pixels(geometry_swath(geometry), count, x, y, interpolates);
        return;
    }
    double centre = geometry->transformers->central_longitude;
    for (int first = 0; first < count; first += BATCH) {
        int size = count - first < BATCH ? count - first : BATCH;
        double z[BATCH];
        for (int i = 0; i < size; i++) {
            x[first + i] -= 360 * rint((x[first + i] - centre) / 360);
            z[i] = geometry->placement == PLACED_BY_RPC ? heights[first + i] : 0;
        }
        if (geometry->placement != PLACED_BY_ARRAYS)
            transform(geometry, true, size, x + first, y + first, z);
        else
            for (int i = first; i < first + size; i++)
                look_up_in_arrays(geometry, &x[i], &y[i]);
    }
    turn_towards_raster(geometry, count, x, y);
    for (int i = 0; geometry->correction.term_count > 0 && i < count; i++)
        correction_apply(&geometry->correction, geometry->width, geometry->height, &x[i], &y[i]);
    for (int i = 0; geometry->placement == PLACED_BY_AXES && i < count; i++) {
        GDALApplyGeoTransform(geometry->transformers->affine, x[i], y[i], &x[i], &y[i]);
        coordinates_to_pixel(geometry->coordinates, &x[i], &y[i], interpolates);
    }
}

void geometry_to_ground(const Geometry *geometry, int count, double *x, double *y, double height)
{
    if (geometry_swath(geometry)) {
        swath_to_ground(geometry_swath(geometry), count, x, y);
        return;
    }
    for (int i = 0; geometry->correction.term_count > 0 && i < count; i++)
        correction_undo(&geometry->correction, geometry->width, geometry->height, &x[i], &y[i]);
    for (int i = 0; geometry->placement == PLACED_BY_AXES && i < count; i++) {
        coordinates_from_pixel(geometry->coordinates, &x[i], &y[i]);
        GDALApplyGeoTransform(geometry->transformers->inverse, x[i], y[i], &x[i], &y[i]);
    }
    for (int first = 0; first < count; first += BATCH) {
        int size = count - first < BATCH ? count - first : BATCH;
        double z[BATCH];
        for (int i = 0; i < size; i++)
            z[i] = geometry->placement == PLACED_BY_RPC ? height : 0;
        transform(geometry, false, size, x + first, y + first, z);
    }
}

static bool is_on_earth(OGRSpatialReferenceH crs, const char *label, TileError *error)
{
    if (OSRIsLocal(crs))
        return fail(error,
                    "%s: its CRS is a local one, with no place on the Earth; give it a CRS "
                    "with gdal_edit.py -a_srs",
                    label);
    double radius = OSRGetSemiMajor(crs, NULL);
    return fabs(radius / EARTH_RADIUS_METRES - 1) < RADIUS_TOLERANCE ||
           fail(error, "%s: is not of the Earth: its CRS is for a planet of radius %.0f km", label,
                radius / 1000);
}

static bool is_from_zarr(GDALDatasetH dataset)
{
    const char *driver = GDALGetDriverShortName(GDALGetDatasetDriver(dataset));
    bool found = EQUAL(driver, "Zarr");
    char **files = EQUAL(driver, "VRT") ? GDALGetFileList(dataset) : NULL;
    for (char **file = files; file && *file; file++)
        found |= name_matches(*file, "\\.zarr", NULL);
    CSLDestroy(files);
    return found;
}

// GDAL's Zarr driver says that the axes are in the CRS's order, though its geotransform has the
// easting first, and a copy inherits that. A CRS that is given as text is taken easting first.
static void settle_crs(const ImagePart *part, Transformers *all)
{
    OGRSpatialReferenceH crs = GDALGetSpatialRef(all->dataset);
    char *text = NULL;
    if (!part->crs && crs && is_from_zarr(all->dataset))
        OSRExportToWktEx(crs, &text, (const char *[]){"FORMAT=WKT2_2019", NULL});
    all->options = CSLSetNameValue(all->options, "SRC_SRS", text ? text : part->crs);
    CPLFree(text);
}

static bool is_given_crs_on_earth(const ImagePart *part, TileError *error)
{
    OGRSpatialReferenceH crs = OSRNewSpatialReference(NULL);
    bool ok =
        OSRSetFromUserInput(crs, part->crs) != OGRERR_NONE || is_on_earth(crs, part->label, error);
    OSRRelease(crs);
    return ok;
}

// A map position is trusted over an RPC, which an orthorectified file may have kept.
static bool choose_placement(const ImagePart *part, Geometry *geometry, TileError *error)
{
    Transformers *all = geometry->transformers;
    bool has_affine = GDALGetGeoTransform(all->dataset, all->affine) == CE_None &&
                      GDALInvGeoTransform(all->affine, all->inverse);
    OGRSpatialReferenceH crs = GDALGetSpatialRef(all->dataset);
    char **rpc = part->rpc ? part->rpc : GDALGetMetadata(all->dataset, "RPC");
    if (!part->rpc && has_affine && (crs || part->crs)) {
        geometry->placement = part->coordinates ? PLACED_BY_AXES : PLACED_BY_CRS;
        settle_crs(part, all);
        return part->crs ? is_given_crs_on_earth(part, error)
                         : is_on_earth(crs, part->label, error);
    }
    if (rpc) {
        geometry->placement = PLACED_BY_RPC;
        return GDALExtractRPCInfoV2(rpc, &all->rpc) ||
               fail(error, "%s: its RPC is incomplete; download it again", part->label);
    }
    if (GDALGetGCPCount(all->dataset) > 0 && GDALGetGCPSpatialRef(all->dataset)) {
        geometry->placement = PLACED_BY_GCPS;
        return is_on_earth(GDALGetGCPSpatialRef(all->dataset), part->label, error) &&
               gcps_unwrap(&all->dataset, part->label, error);
    }
    geometry->placement = PLACED_BY_ARRAYS;
    if (GDALGetMetadata(all->dataset, "GEOLOCATION"))
        return true;
    return fail(error,
                "%s: has no %s and no RPC, so its place is unknown; add one with "
                "gdal_edit.py %s, or put its .rpb file beside it",
                part->label, crs ? "geotransform" : "CRS", crs ? "-a_ullr" : "-a_srs");
}

// A projection is cylindrical if a quarter turn moves as far at any latitude and longitude. One of
// the three quarters tried may cross its edge.
static void measure_turn(Geometry *geometry)
{
    double x[] = {-135, -45, 45, 135, -135, -45, 45, 135};
    double y[] = {0, 0, 0, 0, 50, 50, 50, 50};
    geometry_to_pixels(geometry, COUNT_OF(x), x, y, (double[COUNT_OF(x)]){0});
    for (int i = 0; i < 3; i++) {
        double across = x[i + 1] - x[i];
        double down = y[i + 1] - y[i];
        int other = 4 + (i + 1) % 3;
        if (hypot(x[other + 1] - x[other] - across, y[other + 1] - y[other] - down) <
            CYLINDER_TOLERANCE * hypot(across, down)) {
            geometry->transformers->turn_x = 4 * across;
            geometry->transformers->turn_y = 4 * down;
        }
    }
}

// A rotated pole or a datum shift hides the turn, but the CRS's own longitudes still repeat.
static void take_turn_of_crs(Transformers *all)
{
    const char *given = CSLFetchNameValue(all->options, "SRC_SRS");
    OGRSpatialReferenceH crs =
        given ? OSRNewSpatialReference(NULL) : OSRClone(GDALGetSpatialRef(all->dataset));
    if ((!given || OSRSetFromUserInput(crs, given) == OGRERR_NONE) && OSRIsGeographic(crs)) {
        double turn = 2 * M_PI / OSRGetAngularUnits(crs, NULL);
        all->turn_x = turn * all->inverse[1];
        all->turn_y = turn * all->inverse[4];
    }
    OSRRelease(crs);
}

static void describe_axes(Geometry *geometry)
{
    const Coordinates *axes = geometry->coordinates;
    geometry->has_gaps = axes->x.has_gaps || axes->y.has_gaps;
    geometry->wrap = axes->is_transposed ? (Wrap){0, axes->x.period} : (Wrap){axes->x.period, 0};
    geometry->is_separable = axes->x.kind == AXIS_LONGITUDE;
    for (int i = 1; i <= 2; i++) {
        Point own = {geometry->width * i / 3.0, geometry->height * i / 3.0};
        Point ground = own;
        coordinates_from_pixel(axes, &own.longitude, &own.latitude);
        geometry_to_ground(geometry, 1, &ground.longitude, &ground.latitude, 0);
        geometry->is_separable &= hypot(remainder(ground.longitude - own.longitude, 360),
                                        ground.latitude - own.latitude) < SAME_PLACE_DEGREES;
    }
}

static void describe_swath(Geometry *geometry)
{
    const Swath *swath = geometry_swath(geometry);
    geometry->placement = PLACED_BY_ARRAYS;
    geometry->has_gaps = swath_has_gaps(swath);
    geometry->wrap.columns = swath_period(swath, false);
    geometry->wrap.rows = geometry->wrap.columns ? 0 : swath_period(swath, true);
}

// Returns 0 unless a turn is a whole number of pixels along this axis alone, and the raster has
// them all.
static int period_of(double along, double aside, int size)
{
    double period = rint(fabs(along));
    bool is_whole = hypot(fabs(along) - period, aside) < WRAP_TOLERANCE_PIXELS;
    return is_whole && period <= size && size < INT_MAX / 3 ? (int)period : 0;
}

static bool make_transformers(const ImagePart *part, Geometry *geometry, TileError *error)
{
    static const char *const METHODS[] = {"GEOTRANSFORM", "RPC", "GCP_POLYNOMIAL", "GEOLOC_ARRAY",
                                          "GEOTRANSFORM"};
    Transformers *all = geometry->transformers;
    all->options = CSLSetNameValue(all->options, "METHOD", METHODS[geometry->placement]);
    all->options = CSLSetNameValue(all->options, "DST_SRS", "EPSG:4326");
    gdal_forget_errors();
    for (int thread = 0; thread < all->count; thread++) {
        all->of_thread[thread] = new_transformer(geometry);
        if (!all->of_thread[thread])
            return fail_gdal(error, part->label, "cannot be placed on the Earth");
    }
    double x = geometry->width / 2.0;
    double y = geometry->height / 2.0;
    geometry->rpc_height = all->rpc.dfHEIGHT_OFF;
    geometry_to_ground(geometry, 1, &x, &y, geometry->rpc_height);
    all->central_longitude = isnan(x) ? 0 : x;
    if (geometry->placement == PLACED_BY_CRS)
        measure_turn(geometry);
    if (geometry->placement == PLACED_BY_CRS && all->turn_x == 0 && all->turn_y == 0)
        take_turn_of_crs(all);
    geometry->wrap = (Wrap){period_of(all->turn_x, all->turn_y, geometry->width),
                            period_of(all->turn_y, all->turn_x, geometry->height)};
    if (geometry->placement == PLACED_BY_AXES)
        describe_axes(geometry);
    if (geometry->placement == PLACED_BY_GCPS)
        gcps_check_fit(all->dataset, part->label);
    return true;
}

bool geometry_open(const ImagePart *part, int threads, Geometry *geometry, TileError *error)
{
    Transformers *all = memory_new(1, sizeof *all + (size_t)threads * sizeof *all->of_thread);
    *geometry = (Geometry){.coordinates = part->coordinates, .transformers = all};

    all->count = threads;
    if (!gdal_open_raster(part->path, part->label, &all->dataset, error))
        return false;
    geometry->width = GDALGetRasterXSize(all->dataset);
    geometry->height = GDALGetRasterYSize(all->dataset);
    if (!geometry_swath(geometry))
        return choose_placement(part, geometry, error) && make_transformers(part, geometry, error);
    describe_swath(geometry);
    return true;
}

GDALDatasetH geometry_dataset(const Geometry *geometry)
{
    return geometry->transformers->dataset;
}

void geometry_close(Geometry *geometry)
{
    Transformers *all = geometry->transformers;
    if (!all)
        return;
    for (int thread = 0; thread < all->count; thread++)
        if (all->of_thread[thread])
            GDALDestroyTransformer(all->of_thread[thread]);
    if (all->dataset)
        GDALClose(all->dataset);
    CSLDestroy(all->options);
    free(all);
    *geometry = (Geometry){0};
}

static Slopes slopes_towards(const Geometry *geometry, Point place, double height, double east,
                             double north)
{
    double x[] = {place.longitude, place.longitude + east, place.longitude};
    double y[] = {place.latitude, place.latitude, place.latitude + north};
    geometry_to_pixels(geometry, 3, x, y, (double[]){height, height, height});
    return (Slopes){(x[1] - x[0]) / east, (y[1] - y[0]) / east, (x[2] - x[0]) / north,
                    (y[2] - y[0]) / north};
}

// Beside a gap, only the other side has a slope.
Slopes geometry_slopes(const Geometry *geometry, Point place, double height)
{
    double east = SLOPE_STEP_DEGREES;
    double north = place.latitude > 0 ? -SLOPE_STEP_DEGREES : SLOPE_STEP_DEGREES;
    Slopes first = slopes_towards(geometry, place, height, east, north);
    if (!isnan(first.x_per_east + first.x_per_north))
        return first;
    return slopes_towards(geometry, place, height, isnan(first.x_per_east) ? -east : east,
                          isnan(first.x_per_north) ? -north : north);
}

// The line of sight is the way that a point must move, as it rises, to stay in its pixel.
Direction geometry_view(const Geometry *geometry, Point place)
{
    double height = geometry->rpc_height;
    Slopes slopes = geometry_slopes(geometry, place, height);
    double x[] = {place.longitude, place.longitude};
    double y[] = {place.latitude, place.latitude};
    geometry_to_pixels(geometry, 2, x, y, (double[]){height + VIEW_STEP_METRES, height});
    double determinant =
        slopes.x_per_east * slopes.y_per_north - slopes.x_per_north * slopes.y_per_east;
    double back_x = x[1] - x[0];
    double back_y = y[1] - y[0];
    double degrees_east = (back_x * slopes.y_per_north - back_y * slopes.x_per_north) / determinant;
    double degrees_north = (back_y * slopes.x_per_east - back_x * slopes.y_per_east) / determinant;

    double latitude = place.latitude * RADIANS_PER_DEGREE;
    double flattening = 1 - EARTH_ECCENTRICITY_SQUARED * sin(latitude) * sin(latitude);
    double metres_per_degree = EARTH_RADIUS_METRES / sqrt(flattening) * RADIANS_PER_DEGREE;
    double east = degrees_east * metres_per_degree * cos(latitude);
    double north =
        degrees_north * metres_per_degree * (1 - EARTH_ECCENTRICITY_SQUARED) / flattening;
    double length = hypot(hypot(east, north), VIEW_STEP_METRES);
    return (Direction){east / length, north / length, VIEW_STEP_METRES / length};
}
