#include "mosaic/reproject.h"

#include <gdal_alg.h>
#include <stdlib.h>

#include "base/first_error.h"
#include "base/report.h"
#include "region/shapes.h"
#include "warp/warp.h"

enum { PART_WIDTH = 2 * BLOCK_WIDTH, PART_HEIGHT = BLOCK_HEIGHT, BANDS_AT_ONCE = 4 };

// One thread's work.
typedef struct {
    const MosaicCanvas *source, *result;
    void *transformer;
    Sampler *sampler;
    Layout layout; // of the bands from `first_band`
    int first_band;
    bool has_met_tiles;
    double pixels[BANDS_AT_ONCE][PART_WIDTH * PART_HEIGHT]; // of any type
} ReprojectWork;

// For coarser pixels GDAL widens its kernels. On a map of much of the world, it knows the edges.
bool reproject_suits(const MosaicPlan *plan)
{
    MosaicMethod method = target_method(plan);
    double degrees = (double)frame_width(&plan->frame) * level_pixel_degrees(plan->frame.level);
    return (method == METHOD_NEAREST || method == METHOD_BILINEAR) &&
           plan->mosaic_bands.has_nodata && plan->target.coarsening <= 1 && degrees < HALF_TURN;
}

static void transform_to_frame(void *context, int count, double *x, double *y)
{
    const ReprojectWork *work = context;
    for (int i = 0; i < count; i++) {
        int succeeded = 0;
        GDALGenImgProjTransform(work->transformer, true, 1, &x[i], &y[i], &(double){0}, &succeeded);
        if (!succeeded || !isfinite(x[i]) || !isfinite(y[i]))
            x[i] = y[i] = NAN;
    }
    // Points that have no place in a CRS are errors to PROJ, but only empty pixels here.
    gdal_forget_errors();
}

static bool read_window(void *context, Window *window, TileError *error)
{
    ReprojectWork *work = context;
    work->has_met_tiles |= !canvas_is_blank(work->source, window->rect);
    layout_arrange(&work->layout, window);
    for (int i = 0; i < work->layout.band_count; i++)
        if (!canvas_read(work->source, work->first_band + i, window->rect, (void *)window->bands[i],
                         error))
            return false;
    return true;
}

static bool warp_bands(ReprojectWork *work, Rect part, TileError *error)
{
    const MosaicPlan *plan = work->source->plan;
    const OutputGrid *target = &plan->target;
    Plane planes[BANDS_AT_ONCE];
    for (int i = 0; i < work->layout.band_count; i++) {
        planes[i] = (Plane){true, plan->mosaic_bands.nodata, work->pixels[i], NULL};
        canvas_fill_blank(work->result, i, work->pixels[i],
                          (size_t)part.width * (size_t)part.height);
    }
    Rect frame = work->source->whole;
    Geometry geometry = {.width = frame.width,
                         .height = frame.height,
                         .own_transform = transform_to_frame,
                         .own_context = work};
    WindowReader reader = {&work->layout, frame, layout_pixel_bytes(&work->layout), read_window,
                           work};
    Warp warp = {.geometry = &geometry,
                 .reader = &reader,
                 .resampling = target_blends(plan) ? RESAMPLE_BILINEAR : RESAMPLE_NEAREST};
    Grid grid = {target->bounds.west + part.left * target->resolution,
                 target->bounds.north - part.top * target->resolution, target->resolution,
                 part.width, part.height};
    work->has_met_tiles = false;
    if (!warp_run(&warp, work->sampler, &grid, grid_whole(&grid), planes, error))
        return false;
    for (int i = 0; work->has_met_tiles && i < work->layout.band_count; i++)
        if (!canvas_write(work->result, work->first_band + i, part, work->pixels[i], part.width,
                          error))
            return false;
    return true;
}

static bool warp_part(ReprojectWork *work, int index, TileError *error)
{
    int count = canvas_plane_count(work->source);
    for (work->first_band = 0; work->first_band < count; work->first_band += BANDS_AT_ONCE) {
        work->layout.band_count = min_of(BANDS_AT_ONCE, count - work->first_band);
        if (!warp_bands(work, canvas_part(work->result, PART_WIDTH, PART_HEIGHT, index), error))
            return false;
    }
    return true;
}

// It is made from a dataset, as gdalwarp's is, so that PROJ chooses the same change of datum.
static bool make_transformer(const MosaicPlan *plan, void **transformer, TileError *error)
{
    GDALDatasetH frame = NULL;
    if (!dataset_create(plan, "VRT", "", NULL, &frame, error))
        return false;
    char **options = CSLSetNameValue(NULL, "DST_SRS", plan->request->crs);
    *transformer = GDALCreateGenImgProjTransformer2(frame, NULL, options);
    CSLDestroy(options);
    GDALClose(frame);
    return *transformer || fail_output(plan, error);
}

static bool start_work(ReprojectWork *work, const MosaicCanvas *source, const MosaicCanvas *result,
                       TileError *error)
{
    work->source = source;
    work->result = result;
    work->layout = (Layout){.width = source->whole.width,
                            .height = source->whole.height,
                            .type = source->plan->mosaic_bands.type};
    for (int i = 0; i < BANDS_AT_ONCE; i++) {
        work->layout.bands[i].kind = VALUES_CONTINUOUS;
        work->layout.mask_of[i] = NO_MASK;
    }
    work->sampler = sampler_new();
    if (!work->sampler)
        return fail_memory(error);
    return make_transformer(source->plan, &work->transformer, error);
}

static void free_work(ReprojectWork *work)
{
    if (!work)
        return;
    if (work->transformer)
        GDALDestroyGenImgProjTransformer(work->transformer);
    sampler_free(work->sampler);
    free(work);
}

bool reproject_canvas(const MosaicCanvas *source, MosaicCanvas *result, TileError *error)
{
    const MosaicPlan *plan = source->plan;
    if (!canvas_create(plan, "reprojected", (int)target_width(plan), (int)target_height(plan),
                       result, error))
        return false;
    int count = canvas_part_count(result, PART_WIDTH, PART_HEIGHT);
    FirstError first_error = {0};
#pragma omp parallel num_threads(min_of(plan->request->jobs, count))
    {
        TileError own;
        ReprojectWork *work = calloc(1, sizeof *work);
        if (work ? !start_work(work, source, result, &own) : !fail_memory(&own))
            first_error_set(&first_error, &own);
#pragma omp for schedule(dynamic)
        for (int i = 0; i < count; i++) {
            report_progress("reprojecting", (size_t)i, (size_t)count);
            if (work && !first_error.failed && !warp_part(work, i, &own))
                first_error_set(&first_error, &own);
        }
        free_work(work);
    }
    return first_error_check(&first_error, error);
}
