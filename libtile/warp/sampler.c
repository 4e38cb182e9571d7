#include "warp/sampler.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "base/pages.h"
#include "warp/vector.h"

enum { WINDOW_BYTES = 12 << 20, WINDOW_ROWS = 1 << 14, PIXELS_PER_PREFETCH = 3 };

// What a window needs is worked out for pieces of this size. Smaller ones follow a tilt closer.
enum { PIECE_WIDTH = 64, PIECE_HEIGHT = 25 };
enum { MAX_PIECES = (BLOCK_WIDTH / PIECE_WIDTH + 1) * (BLOCK_HEIGHT / PIECE_HEIGHT + 1) };

struct Sampler {
    Positions positions;
    Extents extents;
    WindowSpan spans[WINDOW_ROWS];
    KernelCounts tallies[MAX_BANDS_AT_ONCE];
    VectorSet vectors;
    uint8_t *ranks; // for the window of a quality band; made on first use
    _Alignas(SampleValue) uint8_t window_memory[WINDOW_BYTES + WINDOW_SLACK];
};

typedef struct {
    Sampler *sampler;
    const SamplerOptions *sampling;
    TileError *error;
} SamplerTask;

// The source pixels that each piece of some part of the block needs, and their hull.
typedef struct {
    Rect targets[MAX_PIECES]; // the pieces themselves, in the block
    Rect pieces[MAX_PIECES];
    int count;
    Rect hull;
} SourceSpans;

Sampler *sampler_new(void)
{
    Sampler *sampler = pages_allocate(sizeof *sampler);
    if (!sampler)
        return NULL;
    memset(sampler->tallies, 0, sizeof sampler->tallies);
    sampler->ranks = NULL;
    sampler->vectors = vector_set_of_cpu();
    return sampler;
}

void sampler_free(Sampler *sampler)
{
    for (int i = 0; sampler && i < MAX_BANDS_AT_ONCE; i++)
        histogram_free(&sampler->tallies[i].histogram);
    if (sampler)
        free(sampler->ranks);
    free(sampler);
}

Positions *sampler_positions(Sampler *sampler)
{
    return &sampler->positions;
}

static bool covers_an_area(Resampling resampling)
{
    return resampling == RESAMPLE_AVERAGE || resampling == RESAMPLE_MODE;
}

// The hull of those positions of a piece that touch a source of this size; may start at -1.
TILE_VECTOR_CLONES static Rect hull_of_positions(const Positions *positions, Rect piece, int width,
                                                 int height)
{
    int left = INT_MAX, top = INT_MAX, right = -2, bottom = -2;
    for (int row = piece.top; row < piece.top + piece.height; row++) {
        const int32_t *xs = positions->x.whole + (size_t)row * BLOCK_WIDTH + piece.left;
        const int32_t *ys = positions->y.whole + (size_t)row * BLOCK_WIDTH + piece.left;
        for (int i = 0; i < piece.width; i++) {
            int keep = -((xs[i] >= -1) & (xs[i] < width) & (ys[i] >= -1) & (ys[i] < height));
            left = min_of(left, (xs[i] & keep) | (INT_MAX & ~keep));
            top = min_of(top, (ys[i] & keep) | (INT_MAX & ~keep));
            right = max_of(right, (xs[i] & keep) | (-2 & ~keep));
            bottom = max_of(bottom, (ys[i] & keep) | (-2 & ~keep));
        }
    }
    return right < left ? (Rect){0} : (Rect){left, top, right - left + 1, bottom - top + 1};
}

// The maximum is taken of integers, since the compiler makes no vector code of that of floats.
TILE_VECTOR_CLONES static int reach_of(const float *extents, Rect piece, int source_size)
{
    const float limit = (float)source_size;
    int max = 0;
    for (int row = piece.top; row < piece.top + piece.height; row++) {
        const float *halves = extents + (size_t)row * BLOCK_WIDTH + piece.left;
        for (int i = 0; i < piece.width; i++)
            max = max_of(max, (int)(halves[i] + 1 < limit ? halves[i] + 1 : limit));
    }
    return max;
}

static Rect need_of(const SamplerTask *task, Rect piece)
{
    const Layout *layout = task->sampling->reader.layout;
    Rect extent = task->sampling->worst ? task->sampling->worst->extent
                                        : (Rect){0, 0, layout->width, layout->height};
    Rect hull = hull_of_positions(&task->sampler->positions, piece, extent.width, extent.height);
    if (hull.width == 0)
        return hull;
    int across = task->sampling->resampling == RESAMPLE_CUBIC;
    int down = across;
    if (covers_an_area(task->sampling->resampling)) {
        across = reach_of(task->sampler->extents.x, piece, extent.width);
        down = reach_of(task->sampler->extents.y, piece, extent.height);
    }
    Rect need = {hull.left - across, hull.top - down, hull.width + 2 * across + 1,
                 hull.height + 2 * down + 1};
    if (task->sampling->worst)
        need = worst_flags_under(task->sampling->worst,
                                 rect_overlap(need, task->sampling->worst->reach));
    return rect_overlap(need, task->sampling->reader.extent);
}

static void find_needs(const SamplerTask *task, Rect part, SourceSpans *needs)
{
    needs->count = 0;
    needs->hull = (Rect){0};
    for (int top = part.top; top < part.top + part.height; top += PIECE_HEIGHT) {
        for (int left = part.left; left < part.left + part.width; left += PIECE_WIDTH) {
            Rect target = rect_overlap(part, (Rect){left, top, PIECE_WIDTH, PIECE_HEIGHT});
            Rect need = need_of(task, target);
            needs->targets[needs->count] = target;
            needs->pieces[needs->count++] = need;
            needs->hull = rect_hull(needs->hull, need);
        }
    }
}

static bool read_window(const SamplerTask *task, const SourceSpans *needs, Rect rect,
                        Window *window)
{
    WindowSpan *spans = task->sampler->spans;
    for (int row = 0; row < rect.height; row++)
        spans[row] = (WindowSpan){rect.left + rect.width, rect.left};
    for (int i = 0; i < needs->count; i++) {
        Rect piece = rect_overlap(needs->pieces[i], rect);
        for (int row = piece.top; row < piece.top + piece.height; row++) {
            WindowSpan *span = &spans[row - rect.top];
            *span = (WindowSpan){min_of(span->first, piece.left),
                                 max_of(span->end, piece.left + piece.width)};
        }
    }
    *window = (Window){.rect = rect, .spans = spans, .memory = task->sampler->window_memory};
    return task->sampling->reader.read(task->sampling->reader.context, window, task->error);
}

// A tilted row crosses many rows of the window, which the processor cannot foresee.
static void prefetch_row(const Layout *layout, const KernelRun *run, size_t first)
{
    const Window *window = run->window;
    const Positions *positions = run->positions;
    size_t stride = (size_t)window->step * SAMPLE_TRAITS[layout->type].size;
    int planes = window->step > 1 ? 1 : layout->band_count;
    for (size_t at = first; at < first + run->count; at += PIXELS_PER_PREFETCH) {
        size_t pixel = 0;
        if (!window_find(window->rect, positions->x.whole[at], positions->y.whole[at], 2, &pixel))
            continue;
        for (int plane = 0; plane < planes; plane++) {
            const uint8_t *upper = (const uint8_t *)window->bands[plane] + pixel * stride;
            __builtin_prefetch(upper);
            __builtin_prefetch(upper + (size_t)window->rect.width * stride);
        }
    }
}

// `next` is where the next row's positions start, or 0 if this is the last.
static bool resample_row(const SamplerTask *task, const KernelRun *run, size_t next)
{
    const Layout *layout = run->layout;
    if (vector_resample(task->sampler->vectors, run, task->sampling->resampling,
                        task->sampling->planes))
        return true;
    if (next > 0)
        prefetch_row(layout, run, next);
    Kernel *kernel = kernel_for(task->sampling->resampling, layout->type);
    for (int band = 0; band < layout->band_count; band++)
        if (!kernel(run, band, &task->sampling->planes[band]))
            return fail_memory(task->error);
    return true;
}

static void wrap_azimuths(const SamplerTask *task, const KernelRun *run)
{
    if (task->sampling->resampling != RESAMPLE_BILINEAR &&
        task->sampling->resampling != RESAMPLE_AVERAGE)
        return;
    for (int band = 0; band < run->layout->band_count; band++)
        if (run->layout->bands[band].kind == VALUES_AZIMUTH)
            kernel_wrap_azimuths(run, task->sampling->resampling, band,
                                 &task->sampling->planes[band]);
}

static void aim_at_row(const SamplerTask *task, Rect part, int row, KernelRun *run)
{
    Rect block = run->positions->block;
    run->count = (size_t)part.width;
    run->first = (size_t)row * BLOCK_WIDTH + (size_t)part.left;
    run->target = (size_t)(block.top + row) * (size_t)task->sampling->grid_width +
                  (size_t)(block.left + part.left);
}

static bool resample_rows(const SamplerTask *task, Rect part, KernelRun run)
{
    int end = part.top + part.height;
    for (int row = part.top; row < end; row++) {
        aim_at_row(task, part, row, &run);
        if (!resample_row(task, &run, row + 1 < end ? run.first + BLOCK_WIDTH : 0))
            return false;
        wrap_azimuths(task, &run);
    }
    return true;
}

// Most pieces lie under clear sky or within one cloud, and then none of their pixels can change.
static bool spread_worst(const SamplerTask *task, const SourceSpans *needs, KernelRun run)
{
    Sampler *sampler = task->sampler;
    if (!sampler->ranks)
        sampler->ranks = malloc(WINDOW_BYTES);
    if (!sampler->ranks)
        return fail_memory(task->error);
    worst_rank_window(task->sampling->worst, run.window, run.layout->type, sampler->ranks);
    for (int i = 0; i < needs->count; i++) {
        Rect seen = rect_overlap(needs->pieces[i], run.window->rect);
        RankRange range = worst_rank_range(run.window, sampler->ranks, seen);
        bool is_uniform = range.min == range.max && run.is_opening && run.is_closing;
        if (range.max <= RANK_CLEAR || is_uniform)
            continue;
        Rect target = needs->targets[i];
        for (int row = target.top; row < target.top + target.height; row++) {
            aim_at_row(task, target, row, &run);
            worst_apply(task->sampling->worst, &run, task->sampling->resampling, sampler->ranks,
                        &task->sampling->planes[0]);
        }
    }
    return true;
}

// More than one window is needed only for a single pixel that covers a vast area.
static bool resample_through_windows(const SamplerTask *task, Rect part, const SourceSpans *needs,
                                     size_t max_pixels)
{
    Rect hull = needs->hull;
    int width = (size_t)hull.width < max_pixels ? hull.width : (int)max_pixels;
    int height = min_of(WINDOW_ROWS, (int)(max_pixels / (size_t)width));
    int columns = (hull.width - 1) / width + 1;
    int count = columns * ((hull.height - 1) / height + 1);
    for (int i = 0; i < count; i++) {
        Window window;
        Rect rect = {hull.left + i % columns * width, hull.top + i / columns * height, width,
                     height};
        KernelRun run = {.layout = task->sampling->reader.layout,
                         .window = &window,
                         .positions = &task->sampler->positions,
                         .extents = &task->sampler->extents,
                         .tallies = task->sampler->tallies,
                         .is_opening = i == 0,
                         .is_closing = i == count - 1};
        if (!read_window(task, needs, rect_overlap(rect, hull), &window))
            return false;
        if (task->sampling->worst ? !spread_worst(task, needs, run)
                                  : !resample_rows(task, part, run))
            return false;
    }
    return true;
}

// `part` counts from the corner of the block.
static bool resample_part(const SamplerTask *task, Rect part)
{
    SourceSpans needs;
    find_needs(task, part, &needs);
    if (needs.hull.width == 0)
        return true;
    size_t max_pixels = WINDOW_BYTES / task->sampling->reader.pixel_bytes;
    bool fits = (size_t)needs.hull.width * (size_t)needs.hull.height <= max_pixels &&
                needs.hull.height <= WINDOW_ROWS;
    if (fits || part.width * part.height == 1)
        return resample_through_windows(task, part, &needs, max_pixels);
    Rect halves[2];
    rect_halve(part, halves);
    return resample_part(task, halves[0]) && resample_part(task, halves[1]);
}

bool sampler_run(Sampler *sampler, const SamplerOptions *sampling, TileError *error)
{
    if (covers_an_area(sampling->resampling))
        extents_measure(&sampler->positions, &sampler->extents);
    SamplerTask task = {sampler, sampling, error};
    Rect block = sampler->positions.block;
    return resample_part(&task, (Rect){0, 0, block.width, block.height});
}
