#include "mosaic/mosaic.h"

#include <gdal_utils.h>
#include <math.h>
#include <string.h>

#include "archive/path.h"
#include "base/file.h"
#include "mosaic/cog.h"
#include "mosaic/reproject.h"

// A mosaic may have this many pixels, or else this many times those of its tiles.
static const double PIXELS_ALWAYS_ALLOWED = 2e9;
static const double MAX_PIXELS_PER_TILE_PIXEL = 100;
static const double MAX_PICTURE_PIXELS = 25e6;
static const double MAX_PICTURE_SIDE = 30000;

static char *SCRATCH_OPTIONS[] = {
    "TILED=YES",   "BLOCKXSIZE=512", "BLOCKYSIZE=512",         "INTERLEAVE=BAND",
    "BIGTIFF=YES", "SPARSE_OK=YES",  "PHOTOMETRIC=MINISBLACK", NULL};

static bool check_size(const MosaicPlan *plan, double width, double height, const char *remedy,
                       TileError *error)
{
    const MosaicBands *mosaic_bands = &plan->mosaic_bands;
    double in_tiles = (double)mosaic_bands->tile_count * TILE_SIZE * TILE_SIZE;
    double max = fmax(PIXELS_ALWAYS_ALLOWED, MAX_PIXELS_PER_TILE_PIXEL * in_tiles);
    bool fits = fmax(width, height) <= INT32_MAX &&
                (plan->request->format == MOSAIC_VRT ||
                 width * height * (double)mosaic_bands->band_count <= max);
    return fits || fail(error, "%s: would be %.0f x %.0f pixels, too large for %zu tiles; %s",
                        plan->request->output, width, height, mosaic_bands->tile_count, remedy);
}

static bool check_sizes(const MosaicPlan *plan, TileError *error)
{
    double width = target_width(plan);
    double height = target_height(plan);
    if (plan->request->format == MOSAIC_PNG &&
        (width * height > MAX_PICTURE_PIXELS || fmax(width, height) > MAX_PICTURE_SIDE))
        return fail(error,
                    "%s: would be %.0f x %.0f pixels, too large for a quick-look; use a "
                    "coarser --resolution, or write a .tif",
                    plan->request->output, width, height);
    return check_size(plan, (double)frame_width(&plan->frame), (double)frame_height(&plan->frame),
                      "choose a smaller area with --bbox, or write a .vrt", error) &&
           check_size(plan, width, height, "use a coarser --resolution, or another --crs", error);
}

// Replaces the canvas by its warped copy.
static bool warp_canvas(const MosaicPlan *plan, GDALDatasetH *canvas, TileError *error)
{
    char path[PATH_MAX];
    if (!path_format(path, error, "%s/warped.tif", plan->staging.folder))
        return false;
    char **extra =
        CSLTokenizeString(CPLSPrintf("-of GTiff -wo NUM_THREADS=%d", plan->request->jobs));
    for (char **option = SCRATCH_OPTIONS; *option; option++)
        extra = CSLAddString(CSLAddString(extra, "-co"), *option);
    GDALDatasetH warped = NULL;
    bool ok = target_warp(plan, *canvas, path, extra, &warped, error);
    CSLDestroy(extra);
    ok = dataset_finish(plan, *canvas, ok, error);
    *canvas = warped;
    return ok;
}

// A view of the canvas with its own description, and with any alpha band turned into a mask.
static GDALDatasetH view_of(const MosaicPlan *plan, GDALDatasetH canvas, bool is_full)
{
    int bands = (int)plan->mosaic_bands.band_count;
    char **words = CSLTokenizeString("-of VRT");
    for (int i = 1; i <= bands; i++)
        words = CSLAddString(CSLAddString(words, "-b"), CPLSPrintf("%d", i));
    if (GDALGetRasterCount(canvas) > bands)
        words = CSLAddString(CSLAddString(words, "-mask"), CPLSPrintf("%d", bands + 1));
    else if (is_full)
        words = CSLAddString(CSLAddString(words, "-mask"), "none");
    GDALTranslateOptions *options = GDALTranslateOptionsNew(words, NULL);
    GDALDatasetH view = GDALTranslate("", canvas, options, NULL);
    GDALTranslateOptionsFree(options);
    CSLDestroy(words);
    if (view)
        dataset_describe(&plan->mosaic_bands, view);
    return view;
}

static bool write_format(const MosaicPlan *plan, GDALDatasetH canvas, bool is_full,
                         const char *path, TileError *error)
{
    if (plan->request->format == MOSAIC_PNG)
        return quicklook_write(plan, canvas, path, error);
    if (plan->request->format == MOSAIC_COG) {
        // GDAL has warped it, so even a full frame may leave corners empty.
        MosaicCanvas warped = canvas_of_dataset(plan, canvas);
        return cog_write(&warped, false, path, error);
    }
    GDALDatasetH view = view_of(plan, canvas, is_full);
    return view ? dataset_finish(plan, view, cube_write(plan, view, path, error), error)
                : fail_output(plan, error);
}

static bool flush(const MosaicPlan *plan, GDALDatasetH canvas, TileError *error)
{
    GDALFlushCache(canvas);
    return !gdal_has_failed() || fail_output(plan, error);
}

static bool write_through_gdal(const MosaicPlan *plan, const char *path, TileError *error)
{
    char scratch[PATH_MAX];
    GDALDatasetH canvas = NULL;
    bool is_full = false;
    CPLSetConfigOption("GDAL_TIFF_INTERNAL_MASK", "YES");
    if (!path_format(scratch, error, "%s/canvas.tif", plan->staging.folder) ||
        !dataset_create(plan, "GTiff", scratch, SCRATCH_OPTIONS, &canvas, error))
        return false;
    MosaicCanvas painted = canvas_of_dataset(plan, canvas);
    bool ok = (plan->mosaic_bands.has_nodata ||
               GDALCreateDatasetMaskBand(canvas, GMF_PER_DATASET) == CE_None ||
               fail_output(plan, error)) &&
              paint_tiles(&painted, &is_full, error) && flush(plan, canvas, error) &&
              (!plan->target.is_needed ||
               (warp_canvas(plan, &canvas, error) && flush(plan, canvas, error))) &&
              write_format(plan, canvas, is_full, path, error);
    return dataset_finish(plan, canvas, ok, error);
}

// Replaces the canvas by its reprojected copy.
static bool reproject_in_place(MosaicCanvas *canvas, TileError *error)
{
    MosaicCanvas result = {0};
    bool ok = reproject_canvas(canvas, &result, error);
    canvas_close(canvas);
    *canvas = result;
    return ok;
}

static bool write_pixels(const MosaicPlan *plan, const char *path, TileError *error)
{
    bool is_warped = plan->target.is_needed;
    if (plan->request->format != MOSAIC_COG || (is_warped && !reproject_suits(plan)))
        return write_through_gdal(plan, path, error);
    MosaicCanvas canvas = {0};
    bool is_full = false;
    bool ok = canvas_create(plan, "canvas", (int)frame_width(&plan->frame),
                            (int)frame_height(&plan->frame), &canvas, error) &&
              paint_tiles(&canvas, &is_full, error) &&
              (!is_warped || reproject_in_place(&canvas, error)) &&
              cog_write(&canvas, is_full, path, error);
    canvas_close(&canvas);
    return ok;
}

static bool spares_tiles(const MosaicPlan *plan, TileError *error)
{
    TileAddress address;
    bool is_tile = tile_address_of(plan->staging.final, &address, error);
    for (size_t i = 0; i < plan->mosaic_bands.tile_count; i++)
        is_tile |= strcmp(plan->mosaic_bands.tiles[i].tile->path, plan->staging.final) == 0;
    return !is_tile || fail(error, "%s: is a tile's path; give -o another", plan->request->output);
}

static bool write_output(MosaicPlan *plan, TileError *error)
{
    char staged[PATH_MAX];
    if (!staging_open(plan->request->output, &plan->staging, error))
        return false;
    bool ok =
        spares_tiles(plan, error) &&
        path_format(staged, error, "%s/mosaic", plan->staging.folder) &&
        (plan->request->format == MOSAIC_VRT ? virtual_write : write_pixels)(plan, staged, error) &&
        staging_publish(&plan->staging, staged, error);
    staging_close(&plan->staging);
    return ok;
}

bool mosaic_make(const MosaicRequest *request, TileList *list, char written[PATH_MAX],
                 TileError *error)
{
    if (list->count == 0)
        return fail(error, "%s: not written, since no tiles were given", request->output);
    gdal_start();
    tile_list_sort(list);
    MosaicPlan plan = {.request = request};
    bool ok = mosaic_bands_check_names(list, error) &&
              frame_tiles(request, list, &plan.frame, error) &&
              mosaic_bands_plan(request, list, &plan.mosaic_bands, error) &&
              target_plan(&plan, error) && check_sizes(&plan, error) && write_output(&plan, error);
    memcpy(written, plan.staging.final, PATH_MAX);
    mosaic_bands_free(&plan.mosaic_bands);
    return ok;
}
