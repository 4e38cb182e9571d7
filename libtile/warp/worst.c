#include "warp/worst.h"

#include <string.h>

#include "base/cpu.h"
#include "warp/taps.h"

// The edges of two grids that are this share of a pixel apart differ only by rounding.
static const double SAME_EDGE_PIXELS = 0.01;

// The terms of a geotransform.
enum { X_ORIGIN, X_PER_COLUMN, X_PER_ROW, Y_ORIGIN, Y_PER_COLUMN, Y_PER_ROW };

static bool is_upright(const ImagePart *part, const Geometry *geometry)
{
    const double *terms = part->geotransform;
    return geometry->placement == PLACED_BY_CRS && terms[X_PER_ROW] == 0 &&
           terms[Y_PER_COLUMN] == 0 && terms[X_PER_COLUMN] != 0 && terms[Y_PER_ROW] != 0;
}

static AxisMap map_between(const double *from, const double *to, int origin, int step)
{
    return (AxisMap){from[step] / to[step], (from[origin] - to[origin]) / to[step]};
}

// Without upright grids to say otherwise, the two rasters cover the same ground.
WorstSearch worst_search(const uint8_t *ranks, const ImagePart *flags_part, const Geometry *flags,
                         const ImagePart *other_part, const Geometry *other)
{
    Wrap wrap = other->wrap;
    WorstSearch search = {
        .ranks = ranks,
        .extent = {0, 0, other->width, other->height},
        .reach = {-wrap.columns, -wrap.rows, other->width + 2 * wrap.columns,
                  other->height + 2 * wrap.rows},
        .x = {(double)flags->width / other->width, 0},
        .y = {(double)flags->height / other->height, 0},
    };
    if (is_upright(flags_part, flags) && is_upright(other_part, other)) {
        const double *from = other_part->geotransform;
        search.x = map_between(from, flags_part->geotransform, X_ORIGIN, X_PER_COLUMN);
        search.y = map_between(from, flags_part->geotransform, Y_ORIGIN, Y_PER_ROW);
    }
    return search;
}

// The result is never empty.
ALWAYS_INLINE WindowSpan span_under(AxisMap map, int first, int end)
{
    double from = map.scale * (map.scale > 0 ? first : end) + map.shift;
    double to = map.scale * (map.scale > 0 ? end : first) + map.shift;
    int low = (int)floor(from + SAME_EDGE_PIXELS);
    return (WindowSpan){low, max_of((int)ceil(to - SAME_EDGE_PIXELS), low + 1)};
}

Rect worst_flags_under(const WorstSearch *search, Rect pixels)
{
    if (pixels.width == 0)
        return pixels;
    WindowSpan across = span_under(search->x, pixels.left, pixels.left + pixels.width);
    WindowSpan down = span_under(search->y, pixels.top, pixels.top + pixels.height);
    return (Rect){across.first, down.first, across.end - across.first, down.end - down.first};
}

ALWAYS_INLINE bool is_ranked(float code)
{
    return code >= 0 && code < RANKED_CODES;
}

ALWAYS_INLINE void rank_codes(const uint8_t *table, SampleType type, const void *codes, size_t step,
                              size_t count, uint8_t *ranks)
{
    switch (type) {
#define RANK(TYPE, Sample)                                                                         \
    case TYPE:                                                                                     \
        for (size_t i = 0; i < count; i++) {                                                       \
            Sample code = ((const Sample *)codes)[i * step];                                       \
            ranks[i] = is_ranked((float)code) ? table[(size_t)code] : RANK_FILL;                   \
        }                                                                                          \
        break;
        EACH_SAMPLE_TYPE(RANK)
    default:
        break;
    }
}

void worst_rank_window(const WorstSearch *search, const Window *window, SampleType type,
                       uint8_t *ranks)
{
    size_t step = (size_t)window->step;
    const uint8_t *codes = window->bands[0];
    const uint8_t *mask = window->masks[0];
    for (int row = 0; row < window->rect.height; row++) {
        WindowSpan span = window->spans[row];
        if (span.end <= span.first)
            continue;
        size_t at = index_in_window(window->rect, span.first, window->rect.top + row);
        size_t count = (size_t)(span.end - span.first);
        rank_codes(search->ranks, type, codes + at * step * SAMPLE_TRAITS[type].size, step, count,
                   ranks + at);
        for (size_t i = at; mask && i < at + count; i++)
            ranks[i] = mask[i] ? ranks[i] : RANK_FILL;
    }
}

RankRange worst_rank_range(const Window *window, const uint8_t *ranks, Rect part)
{
    uint8_t min = UINT8_MAX;
    uint8_t max = RANK_FILL;
    for (int row = part.top; row < part.top + part.height; row++) {
        size_t first = index_in_window(window->rect, part.left, row);
        for (size_t at = first; at < first + (size_t)part.width; at++) {
            min = ranks[at] < min ? ranks[at] : min;
            max = ranks[at] > max ? ranks[at] : max;
        }
    }
    return (RankRange){min, max};
}

// A pixel of the window.
typedef struct {
    size_t at;
    uint8_t rank;
} RankedPixel;

// Of equals, the first wins.
ALWAYS_INLINE RankedPixel worst_under(const WorstSearch *search, Rect window, const uint8_t *ranks,
                                      const AxisTaps *across, const AxisTaps *down)
{
    WindowSpan columns = span_under(search->x, across->first, across->end);
    WindowSpan rows = span_under(search->y, down->first, down->end);
    int left = max_of(columns.first - window.left, 0);
    int right = min_of(columns.end - window.left, window.width);
    int bottom = min_of(rows.end - window.top, window.height);
    RankedPixel worst = {0, RANK_FILL};
    for (int y = max_of(rows.first - window.top, 0); y < bottom; y++) {
        for (int x = left; x < right; x++) {
            size_t at = (size_t)y * (size_t)window.width + (size_t)x;
            if (ranks[at] > worst.rank)
                worst = (RankedPixel){at, ranks[at]};
        }
    }
    return worst;
}

static inline bool are_same_taps(const AxisTaps *a, const AxisTaps *b)
{
    return a->first == b->first && a->end == b->end;
}

// The other band has no value where its nearest pixel lies outside it.
static inline bool is_in_extent(const WorstSearch *search, const Positions *positions, size_t at)
{
    size_t pixel = 0;
    return window_find(search->extent, nearest_pixel(&positions->x, at),
                       nearest_pixel(&positions->y, at), 1, &pixel);
}

// At the edge of its image, the other band falls back from cubic to bilinear.
static inline Resampling method_at(const WorstSearch *search, Resampling resampling,
                                   const Positions *positions, size_t at)
{
    size_t corner = 0;
    bool falls_back =
        resampling == RESAMPLE_CUBIC && !window_find(search->reach, positions->x.whole[at] - 1,
                                                     positions->y.whole[at] - 1, 4, &corner);
    return falls_back ? RESAMPLE_BILINEAR : resampling;
}

TILE_VECTOR_CLONES static void apply(const WorstSearch *search, const KernelRun *run,
                                     Resampling resampling, const uint8_t *ranks,
                                     const Plane *plane)
{
    SampleType type = run->layout->type;
    size_t size = SAMPLE_TRAITS[type].size;
    const Window *window = run->window;
    uint8_t *pixels = (uint8_t *)plane->pixels + run->target * size;
    uint8_t own_ranks[BLOCK_WIDTH] = {0};
    rank_codes(search->ranks, type, pixels, 1, run->count, own_ranks);
    // Neighbouring pixels share their taps when the other band is coarse.
    AxisTaps last_across = {0};
    AxisTaps last_down = {0};
    RankedPixel worst = {0, RANK_FILL};
    for (size_t i = 0, at = run->first; i < run->count; i++, at++) {
        bool is_valid = own_ranks[i] != RANK_FILL && (!plane->mask || plane->mask[run->target + i]);
        if (!is_valid || !is_in_extent(search, run->positions, at))
            continue;
        Resampling method = method_at(search, resampling, run->positions, at);
        AxisTaps across = taps_across(run, method, at, search->reach);
        AxisTaps down = taps_down(run, method, at, search->reach);
        if (!are_same_taps(&across, &last_across) || !are_same_taps(&down, &last_down))
            worst = worst_under(search, window->rect, ranks, &across, &down);
        last_across = across;
        last_down = down;
        if (worst.rank > own_ranks[i])
            memcpy(pixels + i * size,
                   (const uint8_t *)window->bands[0] + worst.at * (size_t)window->step * size,
                   size);
    }
}

void worst_apply(const WorstSearch *search, const KernelRun *run, Resampling resampling,
                 const uint8_t *ranks, const Plane *plane)
{
    apply(search, run, resampling, ranks, plane);
}
