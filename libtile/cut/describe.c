#include "cut/describe.h"

#include "base/text.h"
#include "cut/default_heights.h"
#include "cut/resampling.h"
#include "cut/source_pixels.h"
#include "raster/copy.h"
#include "raster/stamp.h"
#include "sensor/sun.h"

enum { FEW_NODES = 3, OPTIONS_TEXT_SIZE = 512 };

// Over a grid this wide, three nodes a side follow the sun within a thousandth of a degree.
static const double MAX_DEGREES_FOR_FEW_NODES = 0.5;

static Fingerprint hash_pixels(const CutPlan *plan, const CutBand *band, Level level,
                               Fingerprint content)
{
    const SceneBand *from = &band->band;
    char identity[FINGERPRINT_TEXT_SIZE];
    char text[OPTIONS_TEXT_SIZE];
    text_format(text, sizeof text, "%s %s %c %s %s",
                fingerprint_text(plan->scene->identity, identity), from->name, level_code(level),
                RESAMPLING_NAMES[cut_plan_resampling(plan, band, level)],
                band->georeferenced->placement);
    Fingerprint print = {0};
    fingerprint_add_text(&print, text);
    fingerprint_add_text(&print, fingerprint_text(content, identity));
    if (from->has_nodata && !isnan(from->nodata)) {
        text_format(text, sizeof text, "nodata %.21Lg", from->nodata);
        fingerprint_add_text(&print, text);
    }
    if (from->has_valid_range) {
        text_format(text, sizeof text, "valid %.17g %.17g", from->min_valid, from->max_valid);
        fingerprint_add_text(&print, text);
    }
    for (int i = 0; i < from->missing_count; i++) {
        text_format(text, sizeof text, "missing %.17g", from->missing[i]);
        fingerprint_add_text(&print, text);
    }
    if (cut_plan_resampling(plan, band, level) == RESAMPLE_WORST)
        resampling_fingerprint_worst(plan, band, level, &print);
    if (from->has_other_sign)
        fingerprint_add_text(&print, "other sign");
    return print;
}

Fingerprint describe_pixels(const CutPlan *plan, const CutBand *band, Level level)
{
    return band->adopted[level].hash
               ? band->adopted[level]
               : hash_pixels(plan, band, level, band->georeferenced->image->content);
}

Fingerprint describe_unsampled_pixels(const CutPlan *plan, const CutBand *band, Level level)
{
    return hash_pixels(plan, band, level, band->georeferenced->image->unsampled_content);
}

// It only serves to say what differs, as the fingerprint of the pixels covers all of this too.
static Fingerprint describe_geometry(const SceneImage *image)
{
    Fingerprint print = {0};
    for (const ImagePart *part = image->parts; part < image->parts + image->part_count; part++) {
        // A mosaic's extent differs from run to run.
        if (part->piece_count > 0)
            continue;
        char text[OPTIONS_TEXT_SIZE];
        const double *grid = part->geotransform;
        text_format(text, sizeof text, "%d %d %.10g %.10g %.10g %.10g", part->width, part->height,
                    grid[0], grid[1], grid[3], grid[5]);
        fingerprint_add_text(&print, text);
        GDALRPCInfoV2 model = {0};
        if (part->rpc && GDALExtractRPCInfoV2(part->rpc, &model))
            fingerprint_add(&print, &model, offsetof(GDALRPCInfoV2, dfMIN_LONG));
    }
    return print;
}

// Far from the image an RPC means nothing, so its nearest surroundings stand in.
static Point near_image(const GeoreferencedImage *georeferenced, int part, Point place)
{
    Box reach = georeferenced->footprints[part].reach;
    double middle = (reach.west + reach.east) / 2;
    double longitude = middle + remainder(place.longitude - middle, 360);
    return (Point){fmin(fmax(longitude, reach.west), reach.east),
                   fmin(fmax(place.latitude, reach.south), reach.north)};
}

static Direction field_at(const GeoreferencedImage *georeferenced, const AngleField *field,
                          Point place)
{
    if (field->columns * field->rows == 1)
        return field->nodes[0];
    const Geometry *geometry = &georeferenced->geometries[0];
    Point pixel = near_image(georeferenced, 0, place);
    geometry_to_pixels(geometry, 1, &pixel.longitude, &pixel.latitude, &georeferenced->height);
    return direction_between(field->nodes, field->columns, field->rows,
                             pixel.longitude / field->column_step,
                             pixel.latitude / field->row_step);
}

static Direction rpc_view_at(const GeoreferencedImage *georeferenced, Point place)
{
    int best = 0;
    double min_distance = INFINITY;
    for (int part = 0; part < georeferenced->image->part_count; part++) {
        Point centre = georeferenced->footprints[part].centre;
        double distance = hypot(remainder(centre.longitude - place.longitude, 360),
                                centre.latitude - place.latitude);
        if (distance < min_distance) {
            min_distance = distance;
            best = part;
        }
    }
    return geometry_view(&georeferenced->geometries[best], near_image(georeferenced, best, place));
}

static bool add_angles(const Scene *scene, const CutBand *band, const Grid *grid, Tags *tags)
{
    const GeoreferencedImage *georeferenced = band->georeferenced;
    const AngleField *sun_field = &georeferenced->image->sun;
    const AngleField *view_field = &band->band.view;
    bool has_sun = sun_field->columns > 0 || scene->has_time;
    bool has_view =
        view_field->columns > 0 || georeferenced->geometries[0].placement == PLACED_BY_RPC;
    double width = grid->width * grid->pixel_degrees;
    double height = grid->height * grid->pixel_degrees;
    int side = fmax(width, height) > MAX_DEGREES_FOR_FEW_NODES ? ANGLE_GRID_MAX_SIDE : FEW_NODES;
    AngleGrid sun = {.side = side};
    AngleGrid view = {.side = side};
    for (int i = 0; i < side * side; i++) {
        int row = i / side;
        Point place = {grid->west + width * (i % side) / (side - 1),
                       grid->north - height * row / (side - 1)};
        if (has_sun)
            sun.nodes[i] = sun_field->columns ? field_at(georeferenced, sun_field, place)
                                              : sun_direction(scene->time, place);
        if (has_view)
            view.nodes[i] = view_field->columns ? field_at(georeferenced, view_field, place)
                                                : rpc_view_at(georeferenced, place);
        has_view = has_view && !isnan(view.nodes[i].up);
    }
    return (!has_sun || angle_grid_write(tags, TAG_SUN, &sun)) &&
           (!has_view || angle_grid_write(tags, TAG_VIEW, &view));
}

static bool add_all(Tags *tags, Tags *from)
{
    return !from || json_object_update(tags, from) == 0;
}

const char *describe_doubt(const GeoreferencedImage *georeferenced, const Grid *grid)
{
    Box box = {grid->west, grid->north - grid->height * grid->pixel_degrees,
               grid->west + grid->width * grid->pixel_degrees, grid->north};
    if (georeferenced->has_failed_to_register)
        return "registration";
    return default_heights_doubt(georeferenced, box) > 1 ? "height" : NULL;
}

// A doubt about some tiles' heights is no reason to doubt all that a scene stage gives.
static bool add_placement(const GeoreferencedImage *georeferenced, const CellJob *job, Tags *tags)
{
    const char *doubt = job->is_overview ? NULL : describe_doubt(georeferenced, &job->grid);
    if (doubt) {
        tags_set(tags, TAG_PLACEMENT_DOUBT, doubt);
        tags_set(tags, TAG_PROVISIONAL, "yes");
    }
    if (georeferenced->registration) {
        char *text = json_dumps(georeferenced->registration, JSON_COMPACT | JSON_REAL_PRECISION(6));
        tags_set(tags, TAG_REGISTRATION, text);
        free(text);
    }
    return tags_set(tags, TAG_PLACEMENT, georeferenced->placement);
}

static bool add_remote_tags(const Scene *scene, const CellJob *job,
                            const GeoreferencedImage *georeferenced, Tags *tags)
{
    char print[FINGERPRINT_TEXT_SIZE];
    OverviewDetail detail = georeferenced->image->overview;
    if (job->is_overview)
        return detail == OVERVIEW_FULL ||
               tags_set(tags, TAG_OVERVIEW_DETAIL, detail == OVERVIEW_COARSE ? "coarse" : "none");
    return !scene->is_mosaic ||
           tags_set(tags, TAG_ITEMS,
                    fingerprint_text(pieces_of_cell(georeferenced, job->cell).identity, print));
}

static bool add_tags(const CutPlan *plan, const CellJob *job, const CutBand *band, Tags *tags)
{
    const Scene *scene = plan->scene;
    Level level = job->cell.level;
    int revision = band->recorded[level].revision;
    char print[FINGERPRINT_TEXT_SIZE];
    return add_all(tags, scene->tags) && add_all(tags, band->band.tags) &&
           tags_set(tags, TAG_SCENE, plan->name) &&
           tags_set(tags, TAG_SATELLITE, scene->name.satellite) &&
           tags_set(tags, TAG_SENSOR, scene->name.sensor) &&
           tags_set(tags, TAG_BAND, band->band.name) &&
           add_placement(band->georeferenced, job, tags) &&
           add_remote_tags(scene, job, band->georeferenced, tags) &&
           tags_set(tags, TAG_RESAMPLING,
                    RESAMPLING_NAMES[job->is_overview ? RESAMPLE_NEAREST
                                                      : cut_plan_resampling(plan, band, level)]) &&
           tags_set_number(tags, TAG_CUT_REVISION, revision ? revision : CUT_REVISION) &&
           tags_set(tags, TAG_GEOMETRY,
                    fingerprint_text(describe_geometry(band->georeferenced->image), print)) &&
           tags_set(tags, TAG_SOURCE, fingerprint_text(scene->identity, print)) &&
           tags_set(tags, TAG_PIXEL_FINGERPRINT,
                    fingerprint_text(describe_pixels(plan, band, level), print)) &&
           add_angles(scene, band, &job->grid, tags);
}

bool describe_file(const CutPlan *plan, const CellJob *job, const CutBand *band, Raster *raster,
                   TileError *error)
{
    *raster = raster_on(grid_of_cell(job->cell), band->type);
    raster->width = job->grid.width;
    raster->height = job->grid.height;
    raster->west = job->grid.west;
    raster->north = job->grid.north;
    raster->pixel_width = raster->pixel_height = job->grid.pixel_degrees;
    raster->compression = plan->cutter->options->compression;
    raster->has_nodata = band->band.has_nodata;
    raster->nodata = band->band.nodata;
    raster->scale = band->band.scale;
    raster->offset = band->band.offset;
    if (!add_tags(plan, job, band, raster->tags))
        return fail(error, "%s: its metadata is not UTF-8", plan->name);
    stamp_calibration(raster);
    return true;
}
