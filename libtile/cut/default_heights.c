#include "cut/default_heights.h"

#include <string.h>

#include "archive/ancillary.h"
#include "base/install.h"
#include "cut/ancillary_view.h"
#include "warp/vertical.h"

#define WORLD_HEIGHTS "share/decitile/tables/heights.tif"

// The grid has a value every 5 minutes of arc, and hides the hills in between. They are taken to be
// as high as the differences between its values nearby, and no ground is known better than this.
static const double WORLD_STEP_DEGREES = 1.0 / 12;
static const double MIN_DOUBT_METRES = 20;
// A DEM's voids are a doubt only if they are more than this share.
static const double MAX_GAP_SHARE = 0.02;
static const double SLOPE_METRES = 100;

static Box widened(Box box)
{
    return (Box){box.west - WORLD_STEP_DEGREES, fmax(box.south - WORLD_STEP_DEGREES, -90),
                 box.east + WORLD_STEP_DEGREES, fmin(box.north + WORLD_STEP_DEGREES, 90)};
}

// How far a metre of height moves the image at this place.
static double pixels_per_metre(const GeoreferencedImage *georeferenced, Point place)
{
    double x[] = {place.longitude, place.longitude};
    double y[] = {place.latitude, place.latitude};
    double heights[] = {georeferenced->height, georeferenced->height + SLOPE_METRES};
    geometry_to_pixels(&georeferenced->geometries[georeferenced->image->part_count / 2], 2, x, y,
                       heights);
    return hypot(x[1] - x[0], y[1] - y[0]) / SLOPE_METRES;
}

static double deviation_of(const TerrainSummary *summary)
{
    int count = summary->grid.width * summary->grid.height;
    double sum = 0;
    for (int i = 0; i < count; i++)
        sum += isnan(summary->heights[i]) ? 0 : pow(summary->heights[i] - summary->mean, 2);
    return sqrt(sum / count);
}

// One height is quicker, and serves where the ground is so flat that more would gain under a pixel.
static void estimate(GeoreferencedImage *georeferenced)
{
    Point centre = georeferenced->footprints[georeferenced->image->part_count / 2].centre;
    georeferenced->height = georeferenced->world.mean;
    if (deviation_of(&georeferenced->world) * pixels_per_metre(georeferenced, centre) > 1)
        return;
    terrain_close(georeferenced->terrain);
    georeferenced->terrain = NULL;
}

static bool fail_as_ellipsoidal(const ImagePart *part, TileError *error)
{
    return fail(error,
                "%s: its heights are above the ellipsoid, and the archive's dem must be above the "
                "geoid; convert it with gdalwarp -t_srs EPSG:4326+5773, or give it with --dem for "
                "each scene",
                part->label);
}

bool default_heights_check_source(const Cutter *cutter, const Scene *scene, const SceneImage *image,
                                  TileError *error)
{
    const TerrainFiles *stated = &cutter->options->terrain;
    const ImagePart *part = &image->parts[0];
    if (strcmp(scene->name.id, DEM_ID) != 0)
        return true;
    if (stated->has_datum)
        return !stated->is_ellipsoidal || fail_as_ellipsoidal(part, error);
    // Public catalogues' DEMs are above the geoid, so a remote image is not opened again for this.
    if (image->is_remote)
        return true;
    GDALDatasetH dataset = NULL;
    VerticalReference vertical;
    if (!vertical_open(part, &dataset, &vertical, error))
        return false;
    GDALClose(dataset);
    return !vertical.is_ellipsoidal || fail_as_ellipsoidal(part, error);
}

bool default_heights_choose(const Cutter *cutter, GeoreferencedImage *georeferenced,
                            TileError *error)
{
    char world[PATH_MAX];
    char dem[PATH_MAX];
    int jobs = cutter->options->jobs;
    georeferenced->height_source = HEIGHTS_ESTIMATED;
    if (!install_path(WORLD_HEIGHTS, world, error) ||
        !terrain_open(&(TerrainFiles){.dem = world}, jobs, cutter->scratch, &georeferenced->terrain,
                      error) ||
        !terrain_summarise(georeferenced->terrain, cutter->samplers[0],
                           widened(georeferenced->reach), &georeferenced->world, error) ||
        !ancillary_view_write(cutter, DEM_ID, georeferenced->reach, 0, dem, error))
        return false;
    if (!*dem) {
        estimate(georeferenced);
        return true;
    }
    georeferenced->height_source = HEIGHTS_OF_ARCHIVE;
    terrain_close(georeferenced->terrain);
    return terrain_open(&(TerrainFiles){.dem = dem, .underlay = world}, jobs, cutter->scratch,
                        &georeferenced->terrain, error);
}

double default_heights_doubt(const GeoreferencedImage *georeferenced, Box box)
{
    Box image = georeferenced->box;
    box = box_moved_near(box, (image.west + image.east) / 2);
    box = (Box){fmax(box.west, image.west), fmax(box.south, image.south),
                fmin(box.east, image.east), fmin(box.north, image.north)};
    if (georeferenced->height_source == HEIGHTS_GIVEN || box.west > box.east ||
        box.south > box.north ||
        (georeferenced->height_source == HEIGHTS_OF_ARCHIVE &&
         terrain_summary_part(&georeferenced->summary, box).gap_share <= MAX_GAP_SHARE))
        return 0;
    TerrainPart around = terrain_summary_part(&georeferenced->world, widened(box));
    double metres = georeferenced->is_on_terrain ? (around.highest - around.lowest) / 2
                                                 : fmax(around.highest - georeferenced->height,
                                                        georeferenced->height - around.lowest);
    Point middle = {(box.west + box.east) / 2, (box.south + box.north) / 2};
    return fmax(metres, MIN_DOUBT_METRES) * pixels_per_metre(georeferenced, middle);
}
