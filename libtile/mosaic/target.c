// Brings a mosaic to another CRS or resolution.
#include <gdal_utils.h>
#include <math.h>
#include <ogr_srs_api.h>

#include "base/text.h"
#include "mosaic/band_kind.h"
#include "mosaic/plan.h"
#include "region/shapes.h"

enum { PICTURE_SIDE = 1200, EDGE_SAMPLES = 200, CHECK_SAMPLES = 4 };

// Pixels that are more than twice as coarse are averaged.
static const double MAX_COARSENING_TO_INTERPOLATE = 2.001;

const char *const MOSAIC_METHOD_NAMES[METHOD_COUNT] = {"nearest", "bilinear", "cubic", "average",
                                                       "mode"};

// A `text` of NULL means the tiles' own. The caller releases the result.
static OGRSpatialReferenceH crs_of(const char *text)
{
    OGRSpatialReferenceH crs = OSRNewSpatialReference(NULL);
    OSRSetAxisMappingStrategy(crs, OAMS_TRADITIONAL_GIS_ORDER);
    OSRSetFromUserInput(crs, text ? text : SRS_WKT_WGS84_LAT_LONG);
    return crs;
}

bool mosaic_check_crs(const char *text, TileError *error)
{
    gdal_start();
    OGRSpatialReferenceH crs = crs_of(text);
    bool ok = OSRIsGeographic(crs) || OSRIsProjected(crs);
    OSRRelease(crs);
    gdal_forget_errors();
    return ok ||
           fail(error, "--crs %s: expected a CRS such as EPSG:32650, a PROJ string or WKT", text);
}

static double metres_per_degree(Level level)
{
    return level_pixel_metres(level) / level_pixel_degrees(level);
}

// How many of the CRS's units one degree of latitude is.
static double units_per_degree(OGRSpatialReferenceH crs, Level level)
{
    return OSRIsGeographic(crs) ? 1 : metres_per_degree(level) / OSRGetLinearUnits(crs, NULL);
}

static double round_to_three_digits(double value)
{
    char text[NUMBER_TEXT_SIZE];
    text_format(text, sizeof text, "%.3g", value);
    return text_to_double(text, &value) ? value : 0;
}

// Returns the resolution in the CRS's units, or zero if none was asked for.
static double resolution_asked(const MosaicRequest *request, OGRSpatialReferenceH crs, Level level)
{
    if (request->resolution_unit == IN_DEGREES)
        return request->resolution * units_per_degree(crs, level);
    if (request->resolution_unit == IN_CRS_UNITS)
        return request->resolution;
    return request->resolution /
           (OSRIsGeographic(crs) ? metres_per_degree(level) : OSRGetLinearUnits(crs, NULL));
}

static Box frame_bounds(const MosaicFrame *frame)
{
    double terms[GEOTRANSFORM_TERMS];
    frame_geotransform(frame, terms);
    return (Box){terms[0], terms[3] + terms[5] * (double)frame_height(frame),
                 terms[0] + terms[1] * (double)frame_width(frame), terms[3]};
}

// Widens `bounds` to a lattice of points, since the far side of a CRS may be inside the box.
// `shift` is added to the longitudes of a geographic CRS.
static void add_projected_box(OGRCoordinateTransformationH transform, Box box, double shift,
                              Box *bounds)
{
    for (int row = 0; row <= EDGE_SAMPLES; row++) {
        for (int column = 0; column <= EDGE_SAMPLES; column++) {
            double x = box.west + (box.east - box.west) * column / EDGE_SAMPLES;
            double y = box.south + (box.north - box.south) * row / EDGE_SAMPLES;
            if (OCTTransform(transform, 1, &x, &y, NULL))
                *bounds = (Box){fmin(bounds->west, x + shift), fmin(bounds->south, y),
                                fmax(bounds->east, x + shift), fmax(bounds->north, y)};
        }
    }
}

static bool project_bounds(OGRSpatialReferenceH crs, Box *bounds)
{
    OGRSpatialReferenceH wgs84 = crs_of(NULL);
    OGRCoordinateTransformationH transform = OCTNewCoordinateTransformation(wgs84, crs);
    Box box = *bounds;
    *bounds = (Box){INFINITY, INFINITY, -INFINITY, -INFINITY};
    // A map of the world shows the two sides of the antimeridian at its two ends.
    if (transform && box.west < HALF_TURN)
        add_projected_box(
            transform, (Box){box.west, box.south, fmin(box.east, HALF_TURN), box.north}, 0, bounds);
    if (transform && box.east > HALF_TURN)
        add_projected_box(transform,
                          (Box){fmax(box.west, HALF_TURN) - FULL_TURN, box.south,
                                box.east - FULL_TURN, box.north},
                          OSRIsGeographic(crs) ? FULL_TURN : 0, bounds);
    OCTDestroyCoordinateTransformation(transform);
    OSRRelease(wgs84);
    gdal_forget_errors();
    return isfinite(bounds->east - bounds->west) && isfinite(bounds->north - bounds->south);
}

// Pixel edges are multiples of the resolution, so that separate mosaics line up.
static Box align(Box box, double step)
{
    box.west = floor(box.west / step + SNAP_PIXELS) * step;
    box.south = floor(box.south / step + SNAP_PIXELS) * step;
    box.east = fmax(ceil(box.east / step - SNAP_PIXELS) * step, box.west + step);
    box.north = fmax(ceil(box.north / step - SNAP_PIXELS) * step, box.south + step);
    return box;
}

static bool plan_in_crs(MosaicPlan *plan, OGRSpatialReferenceH crs, TileError *error)
{
    const MosaicRequest *request = plan->request;
    MosaicFrame *frame = &plan->frame;
    OutputGrid *target = &plan->target;
    double asked = resolution_asked(request, crs, frame->level);
    double grid_pixel = level_pixel_degrees(frame->level) * units_per_degree(crs, frame->level);
    double longest = fmax((double)frame_width(frame), (double)frame_height(frame));
    if (request->format == MOSAIC_PNG)
        frame_reduce(frame, asked ? asked / grid_pixel : longest / PICTURE_SIDE);
    double frame_pixel = grid_pixel * frame->reduction;
    Box box = frame_bounds(frame);
    if (request->crs && !project_bounds(crs, &box))
        return fail(error, "--crs %s: the tiles have no place in it; choose another", request->crs);
    if (asked > fmax(box.east - box.west, box.north - box.south) &&
        request->resolution_unit == IN_CRS_UNITS && OSRIsGeographic(crs))
        return fail(error,
                    "--resolution %g: in degrees, that is more than the whole mosaic; "
                    "for metres, write %gm",
                    asked, asked);
    target->is_needed = request->crs || asked;
    target->resolution = asked ? asked : round_to_three_digits(frame_pixel);
    target->coarsening = asked ? asked / frame_pixel : 1;
    target->bounds = target->is_needed ? align(box, target->resolution) : box;
    if (!target->is_needed)
        target->resolution = frame_pixel;
    return true;
}

static bool method_blends(MosaicMethod method)
{
    return method != METHOD_AUTOMATIC && method != METHOD_NEAREST && method != METHOD_MODE;
}

bool target_plan(MosaicPlan *plan, TileError *error)
{
    MosaicMethod method = plan->request->method;
    OGRSpatialReferenceH crs = crs_of(plan->request->crs);
    bool ok = plan_in_crs(plan, crs, error);
    OSRRelease(crs);
    const MosaicBand *band = mosaic_bands_find_unblendable(&plan->mosaic_bands);
    if (ok && plan->target.is_needed && band && method_blends(method))
        return fail(error,
                    "-r %s: would blend %s in band %s; use nearest or mode, or leave that band "
                    "out with -b",
                    MOSAIC_METHOD_NAMES[method],
                    band->kind == VALUES_CODES ? "flags or classes" : "azimuths", band->label);
    if (ok && plan->target.is_needed && method == METHOD_MODE &&
        mosaic_bands_stays_exact(&plan->mosaic_bands))
        return mosaic_bands_check_for_mode(&plan->mosaic_bands, error);
    return ok;
}

double target_width(const MosaicPlan *plan)
{
    return rint((plan->target.bounds.east - plan->target.bounds.west) / plan->target.resolution);
}

double target_height(const MosaicPlan *plan)
{
    return rint((plan->target.bounds.north - plan->target.bounds.south) / plan->target.resolution);
}

void target_place(const MosaicPlan *plan, GDALDatasetH dataset)
{
    const OutputGrid *target = &plan->target;
    double terms[GEOTRANSFORM_TERMS] = {
        target->bounds.west, target->resolution, 0, target->bounds.north, 0, -target->resolution};
    GDALSetGeoTransform(dataset, terms);
    OGRSpatialReferenceH crs = crs_of(plan->request->crs);
    GDALSetSpatialRef(dataset, crs);
    OSRRelease(crs);
}

// Tells whether both transforms take points all over the frame to within half a pixel.
static bool transforms_agree(const MosaicPlan *plan, OGRCoordinateTransformationH asked,
                             OGRCoordinateTransformationH stored, bool is_geographic)
{
    Box box = frame_bounds(&plan->frame);
    for (int row = 0; row < CHECK_SAMPLES; row++) {
        for (int column = 0; column < CHECK_SAMPLES; column++) {
            double x = box.west + (box.east - box.west) * (column + 0.5) / CHECK_SAMPLES;
            double y = box.south + (box.north - box.south) * (row + 0.5) / CHECK_SAMPLES;
            double stored_x = x;
            double stored_y = y;
            if (!OCTTransform(asked, 1, &x, &y, NULL))
                continue;
            if (!OCTTransform(stored, 1, &stored_x, &stored_y, NULL))
                return false;
            double across = is_geographic ? remainder(stored_x - x, FULL_TURN) : stored_x - x;
            if (hypot(across, stored_y - y) > plan->target.resolution / 2)
                return false;
        }
    }
    return true;
}

// Formats rename a CRS and its parts, so the two are compared by where they put the ground.
static bool is_crs_asked_for(const MosaicPlan *plan, OGRSpatialReferenceH stored)
{
    OGRSpatialReferenceH wgs84 = crs_of(NULL);
    OGRSpatialReferenceH asked = crs_of(plan->request->crs);
    OGRSpatialReferenceH easting_first = OSRClone(stored);
    OSRSetAxisMappingStrategy(easting_first, OAMS_TRADITIONAL_GIS_ORDER);
    OGRCoordinateTransformationH to_asked = OCTNewCoordinateTransformation(wgs84, asked);
    OGRCoordinateTransformationH to_stored = OCTNewCoordinateTransformation(wgs84, easting_first);
    bool is_same = to_asked && to_stored &&
                   transforms_agree(plan, to_asked, to_stored, OSRIsGeographic(asked));
    OCTDestroyCoordinateTransformation(to_stored);
    OCTDestroyCoordinateTransformation(to_asked);
    OSRRelease(easting_first);
    OSRRelease(asked);
    OSRRelease(wgs84);
    gdal_forget_errors();
    return is_same;
}

bool target_check_stored_crs(const MosaicPlan *plan, OGRSpatialReferenceH stored, TileError *error)
{
    return (stored && is_crs_asked_for(plan, stored)) ||
           fail(error, "%s: its format cannot record --crs %s; choose another, or write a .vrt",
                plan->request->output, plan->request->crs);
}

bool target_may_average(const MosaicPlan *plan, const MosaicBand *band)
{
    const MosaicBands *mosaic_bands = &plan->mosaic_bands;
    MosaicMethod method = plan->request->method;
    if (method == METHOD_AUTOMATIC)
        return band ? !band_stays_exact(band) : !mosaic_bands_stays_exact(mosaic_bands);
    return method_blends(method) &&
           (band ? band->kind == VALUES_CONTINUOUS : !mosaic_bands_find_unblendable(mosaic_bands));
}

MosaicMethod target_method(const MosaicPlan *plan)
{
    if (!plan->target.is_needed)
        return METHOD_NEAREST;
    if (plan->request->method != METHOD_AUTOMATIC)
        return plan->request->method;
    if (mosaic_bands_stays_exact(&plan->mosaic_bands))
        return METHOD_NEAREST;
    return plan->target.coarsening > MAX_COARSENING_TO_INTERPOLATE ? METHOD_AVERAGE
                                                                   : METHOD_BILINEAR;
}

bool target_blends(const MosaicPlan *plan)
{
    return method_blends(target_method(plan));
}

// Left to itself, GDAL sizes its kernel anew for each chunk, which leaves seams.
static char **warp_arguments(const MosaicPlan *plan)
{
    const OutputGrid *target = &plan->target;
    MosaicMethod method = target_method(plan);
    double scale = fmin(1, 1 / target->coarsening);
    char **words = CSLTokenizeString(CPLSPrintf(
        "-te %.17g %.17g %.17g %.17g -tr %.17g %.17g -r %s -et 0.01 -ovr NONE -wm 64 "
        "-wo XSCALE=%.17g -wo YSCALE=%.17g -wo UNIFIED_SRC_NODATA=NO -wo SKIP_NOSOURCE=YES %s",
        target->bounds.west, target->bounds.south, target->bounds.east, target->bounds.north,
        target->resolution, target->resolution,
        method == METHOD_NEAREST ? "near" : MOSAIC_METHOD_NAMES[method], scale, scale,
        plan->mosaic_bands.has_nodata ? "" : "-dstalpha"));
    if (plan->request->crs)
        words = CSLAddString(CSLAddString(words, "-t_srs"), plan->request->crs);
    return words;
}

bool target_warp(const MosaicPlan *plan, GDALDatasetH source, const char *path, CSLConstList extra,
                 GDALDatasetH *warped, TileError *error)
{
    char **words = CSLInsertStrings(warp_arguments(plan), -1, extra);
    GDALWarpAppOptions *options = GDALWarpAppOptionsNew(words, NULL);
    CSLDestroy(words);
    if (!options)
        return fail_output(plan, error);
    GDALWarpAppOptionsSetProgress(options, dataset_progress, "reprojecting, percent");
    *warped = GDALWarp(path, NULL, 1, &source, options, NULL);
    GDALWarpAppOptionsFree(options);
    if (!*warped)
        return fail_output(plan, error);
    // Points that have no place in a CRS are errors to PROJ, but only empty pixels here.
    gdal_forget_errors();
    return true;
}
