#include "cut/pass.h"

#include <omp.h>
#include <stdlib.h>
#include <string.h>

#include "base/first_error.h"
#include "base/memory.h"
#include "base/pages.h"
#include "cut/describe.h"
#include "cut/quality.h"
#include "cut/resampling.h"

enum {
    CACHE_BYTES = 336 << 20,
    CANVAS_BYTES_PER_PIXEL = 32,
    CANVAS_PIXELS = OVERVIEW_MAX_SIDE * OVERVIEW_MAX_SIDE
};

// One thread's tiles in the making. Made on first use.
typedef struct TileCanvas {
    Plane planes[MAX_BANDS_AT_ONCE];
    HeightGrid height_grid;
    atomic_size_t gaps; // in the cells
    bool is_ready;
} TileCanvas;

static bool can_share_a_pass(const CutBand *a, const CutBand *b)
{
    return a->georeferenced == b->georeferenced && a->type == b->type &&
           a->band.kind == b->band.kind &&
           memcmp(a->recorded, b->recorded, sizeof a->recorded) == 0 &&
           !quality_is_ranked(&a->band) && !quality_is_ranked(&b->band);
}

Pass pass_from(CutPlan *plan, size_t first_band)
{
    const CutBand *first = &plan->bands[first_band];
    size_t max = (size_t)min_of(MAX_BANDS_AT_ONCE,
                                CANVAS_BYTES_PER_PIXEL / (int)SAMPLE_TRAITS[first->type].size);
    size_t count = 1;
    while (count < max && first_band + count < plan->band_count &&
           can_share_a_pass(first, &first[count]))
        count++;
    return (Pass){.plan = plan, .first_band = first_band, .band_count = count};
}

static const CutBand *band_of(const Pass *pass, size_t index)
{
    return &pass->plan->bands[pass->first_band + index];
}

bool pass_is_wanted(const Pass *pass, const CellJob *job)
{
    return memchr(job->states + pass->first_band, FILE_WANTED, pass->band_count) != NULL;
}

bool pass_open(Pass *pass, PassNeeds needs, TileError *error)
{
    const Cutter *cutter = pass->plan->cutter;
    const CutBand *first = band_of(pass, 0);
    const SceneImage *image = first->georeferenced->image;
    Layout layout = {.type = first->type,
                     .band_count = (int)pass->band_count,
                     .alpha_number = first->alpha_number};
    for (size_t i = 0; i < pass->band_count; i++)
        layout.bands[i] = first[i].band;
    SourceOptions options = {.threads = cutter->options->jobs,
                             .cache_bytes = CACHE_BYTES / (size_t)image->part_count,
                             .work_folder = cutter->scratch,
                             .will_shrink = needs.overviews && image->overview != OVERVIEW_NONE,
                             .coarse_spacing = image->overview_spacing,
                             .will_read_all = needs.every_pixel};
    for (int part = 0; part < image->part_count; part++) {
        layout.part = &image->parts[part];
        if (!source_open(&layout, &options, &pass->sources[part], error))
            return false;
    }
    if (quality_is_ranked(&first->band)) {
        pass->ranks = malloc(RANKED_CODES);
        if (!pass->ranks)
            return fail_memory(error);
        quality_rank_codes(&first->band, pass->ranks);
    }
    pass->canvases = memory_new((size_t)options.threads, sizeof *pass->canvases);
    return true;
}

void pass_close(Pass *pass)
{
    for (int part = 0; part < IMAGE_MAX_PARTS; part++) {
        source_close(pass->shrunk[part]);
        source_close(pass->sources[part]);
    }
    for (int thread = 0; pass->canvases && thread < pass->plan->cutter->options->jobs; thread++) {
        TileCanvas *canvas = &pass->canvases[thread];
        for (size_t i = 0; i < pass->band_count; i++) {
            free(canvas->planes[i].pixels);
            free(canvas->planes[i].mask);
        }
        height_grid_free(&canvas->height_grid);
    }
    free(pass->canvases);
    free(pass->ranks);
}

bool pass_shrink(Pass *pass, TileError *error)
{
    const SceneImage *image = band_of(pass, 0)->georeferenced->image;
    for (int part = 0; image->overview != OVERVIEW_NONE && part < image->part_count; part++)
        if (!source_shrink(pass->sources[part], &pass->shrunk[part], error))
            return false;
    return true;
}

bool pass_can_shrink_early(const Pass *pass)
{
    const SceneImage *image = band_of(pass, 0)->georeferenced->image;
    for (int part = 0; image->overview != OVERVIEW_NONE && part < image->part_count; part++)
        if (!source_can_shrink_early(pass->sources[part]))
            return false;
    return true;
}

size_t pass_gaps(const Pass *pass)
{
    size_t gaps = 0;
    for (int thread = 0; thread < pass->plan->cutter->options->jobs; thread++)
        gaps += pass->canvases[thread].gaps;
    return gaps;
}

static bool prepare_canvas(const Pass *pass, TileCanvas *canvas, TileError *error)
{
    for (size_t i = 0; i < pass->band_count; i++) {
        const SceneBand *band = &band_of(pass, i)->band;
        Plane *plane = &canvas->planes[i];
        *plane = (Plane){band->has_nodata, band->nodata,
                         pages_allocate(CANVAS_PIXELS * SAMPLE_TRAITS[band_of(pass, i)->type].size),
                         band->has_nodata ? NULL : malloc(CANVAS_PIXELS)};
        if (!plane->pixels || !(plane->mask || band->has_nodata))
            return fail_memory(error);
    }
    if (band_of(pass, 0)->georeferenced->is_on_terrain &&
        !height_grid_allocate(&canvas->height_grid, CANVAS_PIXELS, error))
        return false;
    canvas->height_grid.keeps_gaps = !pass->plan->cutter->options->has_height;
    return canvas->is_ready = true;
}

static Sampler *own_sampler(const Pass *pass)
{
    return pass->plan->cutter->samplers[omp_get_thread_num()];
}

static bool warp_stripe(const Pass *pass, const CellJob *job, Warp warp, Rect stripe,
                        TileCanvas *canvas, TileError *error)
{
    HeightGrid height_grid = canvas->height_grid;
    warp.height_grid = warp.height_grid ? &height_grid : NULL;
    bool ok = warp_run(&warp, own_sampler(pass), &job->grid, stripe, canvas->planes, error);
    if (!job->is_overview)
        canvas->gaps += height_grid.gaps_met;
    return ok;
}

// A stripe is a row of the blocks into which warp_run would divide the whole clip.
static bool warp_in_stripes(const Pass *pass, const CellJob *job, Warp warp, Rect clip,
                            TileCanvas *canvas, TileError *error)
{
    FirstError first_error = {0};
    int count = (clip.height + BLOCK_HEIGHT - 1) / BLOCK_HEIGHT;
    // Clang warns of its own comparison if a task loop counts with a sign.
#pragma omp taskloop grainsize(1) shared(first_error)
    for (size_t index = 0; index < (size_t)count; index++) {
        int i = (int)index;
        int top = i * clip.height / count;
        Rect stripe = {clip.left, clip.top + top, clip.width, (i + 1) * clip.height / count - top};
        TileError own;
        if (!first_error.failed && !warp_stripe(pass, job, warp, stripe, canvas, &own))
            first_error_set(&first_error, &own);
    }
    return first_error_check(&first_error, error);
}

// Warps one part of the image, by a warp whose source and resampling are given.
static bool warp_part(const Pass *pass, const CellJob *job, const GeoreferencedImage *georeferenced,
                      int part, Warp warp, TileCanvas *canvas, TileError *error)
{
    Rect clip = job->is_overview ? grid_clip(&job->grid, georeferenced->footprints[part].reach)
                                 : georeferenced_clip(georeferenced, part, job->cell);
    warp.geometry = &georeferenced->geometries[part];
    warp.height = georeferenced->height;
    warp.height_grid =
        georeferenced->is_on_terrain && canvas->height_grid.heights ? &canvas->height_grid : NULL;
    return (!warp.height_grid ||
            terrain_fill(georeferenced->terrain, own_sampler(pass), &job->grid, clip,
                         georeferenced->height, warp.height_grid, error)) &&
           warp_in_stripes(pass, job, warp, clip, canvas, error);
}

// Each other grid is mapped just as for its own bands, so the flags see the very same taps.
static bool paint_worst(const Pass *pass, const CellJob *job, int part, TileCanvas *canvas,
                        TileError *error)
{
    const CutPlan *plan = pass->plan;
    const GeoreferencedImage *flags = band_of(pass, 0)->georeferenced;
    Level level = job->cell.level;
    Warp warp = {.source = pass->sources[part],
                 .resampling = resampling_before_worst(plan, flags, level),
                 .flags_wrap = flags->geometries[part].wrap};
    if (!warp_part(pass, job, flags, part, warp, canvas, error))
        return false;
    for (size_t i = 0; i < plan->scene->image_count; i++) {
        if (!resampling_covers_image(plan, flags, i, level))
            continue;
        const GeoreferencedImage *other = &plan->images[i];
        WorstSearch search =
            worst_search(pass->ranks, &flags->image->parts[part], &flags->geometries[part],
                         &other->image->parts[part], &other->geometries[part]);
        warp.resampling = resampling_of_values(plan, other, level);
        warp.worst = &search;
        if (!warp_part(pass, job, other, part, warp, canvas, error))
            return false;
    }
    return true;
}

static bool paint_part(const Pass *pass, const CellJob *job, int part, TileCanvas *canvas,
                       TileError *error)
{
    const CutBand *band = band_of(pass, 0);
    Warp warp = {
        .source = job->is_overview ? pass->shrunk[part] : pass->sources[part],
        .resampling = job->is_overview ? RESAMPLE_NEAREST
                                       : cut_plan_resampling(pass->plan, band, job->cell.level),
    };
    if (warp.resampling == RESAMPLE_WORST)
        return paint_worst(pass, job, part, canvas, error);
    return warp_part(pass, job, band->georeferenced, part, warp, canvas, error);
}

// Where parts overlap, the first is painted last, and wins.
static bool paint(const Pass *pass, const CellJob *job, TileCanvas *canvas, TileError *error)
{
    size_t pixels = (size_t)job->grid.width * (size_t)job->grid.height;
    for (size_t i = 0; i < pass->band_count; i++) {
        const Plane *plane = &canvas->planes[i];
        sample_fill(band_of(pass, i)->type, plane->pixels, pixels, plane->nodata);
        if (plane->mask)
            memset(plane->mask, 0, pixels);
    }
    const SceneImage *image = band_of(pass, 0)->georeferenced->image;
    if (job->is_overview && image->overview == OVERVIEW_NONE)
        return true;
    for (int part = image->part_count - 1; part >= 0; part--)
        if (!paint_part(pass, job, part, canvas, error))
            return false;
    return true;
}

static bool stage(const CutPlan *plan, CellJob *job, size_t band, const Plane *plane,
                  TileError *error)
{
    char path[PATH_MAX];
    Raster raster;
    bool ok = describe_file(plan, job, &plan->bands[band], &raster, error) &&
              cut_plan_staged_path(plan, job, band, path, error);
    Raster borrowing = raster;
    borrowing.pixels = plane->pixels;
    borrowing.palette = plan->bands[band].palette;
    if (plane->mask && memchr(plane->mask, 0, raster_pixel_count(&raster)))
        borrowing.mask = plane->mask;
    bool is_empty = ok && !job->is_overview && !raster_has_valid(&borrowing);
    ok = ok && (is_empty || raster_write(path, &borrowing, error));
    if (ok)
        job->states[band] = is_empty ? FILE_EMPTY : FILE_STAGED;
    raster_free(&raster);
    return ok;
}

bool pass_run(const Pass *pass, CellJob *job, TileError *error)
{
    TileCanvas *canvas = &pass->canvases[omp_get_thread_num()];
    if ((!canvas->is_ready && !prepare_canvas(pass, canvas, error)) ||
        !paint(pass, job, canvas, error))
        return false;
    FirstError first_error = {0};
#pragma omp taskloop grainsize(1) shared(first_error)
    for (size_t i = 0; i < pass->band_count; i++) {
        size_t band = pass->first_band + i;
        TileError own;
        if (!first_error.failed && job->states[band] == FILE_WANTED &&
            !stage(pass->plan, job, band, &canvas->planes[i], &own))
            first_error_set(&first_error, &own);
    }
    return first_error_check(&first_error, error);
}
