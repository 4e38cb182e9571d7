#include "cut/georeferenced.h"

#include <cpl_string.h>

#include "base/report.h"
#include "base/text.h"
#include "cut/default_heights.h"
#include "cut/placement.h"
#include "warp/ortho_ready.h"

// The heights that a footprint must allow for before the terrain under it is known.
static const double LOWEST_LAND_METRES = -500;
static const double HIGHEST_LAND_METRES = 8900;

// This allows for the peaks and valleys between the samples of the terrain.
static const double UNSEEN_RELIEF_SHARE = 0.25;
static const double UNSEEN_RELIEF_METRES = 50;

static bool trace(GeoreferencedImage *georeferenced, double lowest, double highest,
                  TileError *error)
{
    for (int part = 0; part < georeferenced->image->part_count; part++) {
        Footprint *footprint = &georeferenced->footprints[part];
        footprint_free(footprint);
        if (!footprint_trace(&georeferenced->geometries[part], lowest, highest,
                             georeferenced->image->parts[part].label, footprint, error))
            return false;
        georeferenced->box = part ? box_union(georeferenced->box, footprint->box) : footprint->box;
        georeferenced->reach =
            part ? box_union(georeferenced->reach, footprint->reach) : footprint->reach;
    }
    return true;
}

bool georeferenced_retrace(GeoreferencedImage *georeferenced, TileError *error)
{
    if (!georeferenced->is_on_terrain)
        return trace(georeferenced, georeferenced->height, georeferenced->height, error);
    double lowest = fmin(georeferenced->summary.lowest, georeferenced->height);
    double highest = fmax(georeferenced->summary.highest, georeferenced->height);
    double unseen = UNSEEN_RELIEF_METRES + UNSEEN_RELIEF_SHARE * (highest - lowest);
    return trace(georeferenced, lowest - unseen, highest + unseen, error);
}

static bool summarise_terrain(const Cutter *cutter, GeoreferencedImage *georeferenced,
                              TileError *error)
{
    const CutOptions *options = cutter->options;
    TerrainSummary *summary = &georeferenced->summary;
    if (!terrain_summarise(georeferenced->terrain, cutter->samplers[0], georeferenced->reach,
                           summary, error))
        return false;
    if (isnan(summary->mean) && !options->has_height)
        return fail(error,
                    "%s: the DEM %s%s has no heights under it, at %.2f,%.2f; give one that "
                    "covers it, or --height for its gaps",
                    georeferenced->image->parts[0].label, options->terrain.dem,
                    options->terrain.geoid ? ", or its geoid," : "",
                    georeferenced->footprints[0].centre.longitude,
                    georeferenced->footprints[0].centre.latitude);
    georeferenced->height = options->has_height ? options->height : summary->mean;
    summary->mean = georeferenced->height;
    return true;
}

// Tiles that an earlier version cut at the RPC's own height stay there.
static bool settle_heights(const Cutter *cutter, GeoreferencedImage *georeferenced,
                           TileError *error)
{
    const CutOptions *options = cutter->options;
    georeferenced->height =
        options->has_height ? options->height : georeferenced->geometries[0].rpc_height;
    if (georeferenced->geometries[0].placement != PLACED_BY_RPC ||
        (!cutter->terrain && (options->has_height || placement_is_at_own_height(georeferenced))))
        return true;
    georeferenced->terrain = cutter->terrain;
    if (!trace(georeferenced, LOWEST_LAND_METRES, HIGHEST_LAND_METRES, error) ||
        (!cutter->terrain && !default_heights_choose(cutter, georeferenced, error)))
        return false;
    georeferenced->is_on_terrain = georeferenced->terrain != NULL;
    return !georeferenced->is_on_terrain || summarise_terrain(cutter, georeferenced, error);
}

// A geotransform takes no account of relief, so an RPC that fits is better once heights are given.
static bool open_geometry(const Cutter *cutter, const ImagePart *part, Geometry *geometry,
                          TileError *error)
{
    const CutOptions *options = cutter->options;
    if (!geometry_open(part, options->jobs, geometry, error))
        return false;
    if (geometry->placement != PLACED_BY_CRS || !(cutter->terrain || options->has_height))
        return true;
    RpcFit fit = ortho_ready_judge(geometry);
    if (fit == RPC_OF_ANOTHER)
        report_warning("%s: is taken as orthorectified, and %s is not applied, since its RPC does "
                       "not fit its pixels; if it is raw, run gdal_edit.py -unsetgt on it",
                       part->label, cutter->terrain ? "--dem" : "--height");
    if (fit != RPC_OF_THESE_PIXELS)
        return true;
    ImagePart by_rpc = *part;
    by_rpc.rpc = CSLDuplicate(GDALGetMetadata(geometry_dataset(geometry), "RPC"));
    geometry_close(geometry);
    bool ok = geometry_open(&by_rpc, options->jobs, geometry, error);
    CSLDestroy(by_rpc.rpc);
    return ok;
}

bool image_place(const Cutter *cutter, const Scene *scene, const SceneImage *image,
                 GeoreferencedImage *georeferenced, TileError *error)
{
    const CutOptions *options = cutter->options;
    *georeferenced = (GeoreferencedImage){.image = image};
    if (!default_heights_check_source(cutter, scene, image, error))
        return false;
    for (int part = 0; part < image->part_count; part++)
        if (!open_geometry(cutter, &image->parts[part], &georeferenced->geometries[part], error))
            return false;
    uint32_t recorded_levels = placement_read_recorded(cutter, scene, georeferenced);
    if (!settle_heights(cutter, georeferenced, error) ||
        !georeferenced_retrace(georeferenced, error))
        return false;
    placement_describe(options, georeferenced);
    int middle = image->part_count / 2;
    georeferenced->slopes =
        geometry_slopes(&georeferenced->geometries[middle],
                        georeferenced->footprints[middle].centre, georeferenced->height);
    if (!(georeferenced_pixel_metres(georeferenced) > 0))
        return fail(error, "%s: its pixels have no size on the ground; check its georeferencing",
                    image->parts[0].label);
    Level usual = image->level != NO_LEVEL
                      ? image->level
                      : level_nearest(georeferenced_pixel_metres(georeferenced));
    // Landsat's pan band used to be cut at the level of its other bands.
    if (recorded_levels == 1U << (usual + 1) && image_is_pan(image) &&
        georeferenced->geometries[0].placement == PLACED_BY_CRS && !scene->is_plain)
        usual++;
    georeferenced->levels = options->levels ? options->levels : 1U << usual;
    return true;
}

void georeferenced_free(GeoreferencedImage *georeferenced)
{
    for (int part = 0; part < IMAGE_MAX_PARTS; part++) {
        geometry_close(&georeferenced->geometries[part]);
        footprint_free(&georeferenced->footprints[part]);
    }
    terrain_summary_free(&georeferenced->summary);
    terrain_summary_free(&georeferenced->world);
    if (georeferenced->height_source != HEIGHTS_GIVEN)
        terrain_close(georeferenced->terrain);
    free(georeferenced->recorded_placement);
    json_decref(georeferenced->registration);
}

bool image_is_pan(const SceneImage *image)
{
    return image->band_count == 1 && tags_equal(image->bands[0].tags, TAG_ROLE, "pan");
}

double georeferenced_pixel_metres(const GeoreferencedImage *georeferenced)
{
    return METRES_PER_DEGREE /
           hypot(georeferenced->slopes.x_per_north, georeferenced->slopes.y_per_north);
}

double georeferenced_span(const GeoreferencedImage *georeferenced, Level level)
{
    Slopes slopes = georeferenced->slopes;
    return level_pixel_degrees(level) * fmax(hypot(slopes.x_per_east, slopes.y_per_east),
                                             hypot(slopes.x_per_north, slopes.y_per_north));
}

Rect georeferenced_clip(const GeoreferencedImage *georeferenced, int part, Cell cell)
{
    Grid grid = cell_grid(cell);
    int overhang = (int)lround(fmax(grid.north - 90, 0) / grid.pixel_degrees);
    int width = (int)lround(fmin((180 - grid.west) / grid.pixel_degrees, TILE_SIZE));
    Rect world = {0, overhang, width, TILE_SIZE - overhang};
    return rect_overlap(grid_clip(&grid, georeferenced->footprints[part].reach), world);
}
