#include "warp/mesh.h"

#include <sys/param.h>

enum { NODES = 9, PROBES = 4, LAYERS = 3, MAX_POINTS = LAYERS * NODES + PROBES };

// Below this, fitting costs more than transforming every pixel.
enum { MAX_EXACT_PIXELS = 36 };

// A rectangle this small with no node on the Earth has no pixel on it.
enum { MAX_BLANK_SIDE = 32 };

// The columns of heights that are searched at once.
enum { STRIP_WIDTH = 128 };

// Within a rectangle, positions are 16.16 numbers, this many pixels either side of its middle.
enum { FIXED_POINT_REACH = 1 << 14 };

// Real images change by thousands of counts a pixel, and should match an exact warp within one.
static const double TOLERANCE_PIXELS = 0.0003;
static const double TOLERANCE_ON_TERRAIN = 0.002;

// Where a parabola through three points is furthest from a cubic.
static const double PROBE_OFFSET = 0.57735;

// Coefficients of 1, t and t squared.
typedef struct {
    double c[3];
} Parabola;

// One source coordinate over a rectangle: for each power of the height and of u, a parabola in v.
// Each of the three runs from -1 to 1.
typedef struct {
    Parabola of_v[LAYERS][3];
} Surface;

typedef struct {
    Rect rect;
    int layers; // 1 on flat ground
    double middle_height, half_relief;
    Surface x, y;
} Fit;

typedef struct {
    double min, max;
} MeshRange;

typedef enum { FIT_GOOD, FIT_POOR, FIT_BLANK } PatchFit;

static Parabola parabola_through(double before, double middle, double after)
{
    return (Parabola){{middle, (after - before) / 2, (after + before) / 2 - middle}};
}

static inline double parabola_at(Parabola parabola, double t)
{
    return parabola.c[0] + t * (parabola.c[1] + t * parabola.c[2]);
}

// `values` are by layer, row and column.
static void fit_surface(const double *values, int layers, Surface *surface)
{
    double by_height[LAYERS][NODES] = {0};
    for (int node = 0; node < NODES; node++) {
        Parabola rise = layers == 1 ? (Parabola){{values[node]}}
                                    : parabola_through(values[node], values[NODES + node],
                                                       values[2 * NODES + node]);
        for (int power = 0; power < LAYERS; power++)
            by_height[power][node] = rise.c[power];
    }
    for (int layer = 0; layer < LAYERS; layer++) {
        const double *at = by_height[layer];
        Parabola top = parabola_through(at[0], at[1], at[2]);
        Parabola middle = parabola_through(at[3], at[4], at[5]);
        Parabola bottom = parabola_through(at[6], at[7], at[8]);
        for (int power = 0; power < 3; power++)
            surface->of_v[layer][power] =
                parabola_through(top.c[power], middle.c[power], bottom.c[power]);
    }
}

static Parabola surface_row(const Surface *surface, int layer, double v)
{
    const Parabola *of_v = surface->of_v[layer];
    return (Parabola){{parabola_at(of_v[0], v), parabola_at(of_v[1], v), parabola_at(of_v[2], v)}};
}

static double surface_at(const Surface *surface, double u, double v, double rise)
{
    Parabola of_rise;
    for (int layer = 0; layer < LAYERS; layer++)
        of_rise.c[layer] = parabola_at(surface_row(surface, layer, v), u);
    return parabola_at(of_rise, rise);
}

// Each column keeps its own extremes: clang makes no vector code of one running minimum of floats.
static void widen_to_strip(MeshRange *range, const float *heights, size_t stride, int width,
                           int rows)
{
    float lowest[STRIP_WIDTH], highest[STRIP_WIDTH];
    for (int i = 0; i < width; i++) {
        lowest[i] = INFINITY;
        highest[i] = -INFINITY;
    }
    for (int row = 0; row < rows; row++, heights += stride)
        for (int i = 0; i < width; i++) {
            lowest[i] = heights[i] < lowest[i] ? heights[i] : lowest[i];
            highest[i] = heights[i] > highest[i] ? heights[i] : highest[i];
        }
    for (int i = 0; i < width; i++)
        *range = (MeshRange){MIN(lowest[i], range->min), MAX(highest[i], range->max)};
}

static void measure_relief(const Mapping *mapping, Fit *fit)
{
    fit->layers = mapping->heights ? LAYERS : 1;
    fit->middle_height = mapping->height;
    if (!mapping->heights)
        return;
    Rect rect = fit->rect;
    size_t stride = (size_t)mapping->grid->width;
    const float *corner = mapping->heights + rect.top * stride + rect.left;
    MeshRange range = {INFINITY, -INFINITY};
    for (int left = 0; left < rect.width; left += STRIP_WIDTH)
        widen_to_strip(&range, corner + left, stride, MIN(STRIP_WIDTH, rect.width - left),
                       rect.height);
    fit->middle_height = (range.min + range.max) / 2;
    fit->half_relief = fmax((range.max - range.min) / 2, 1);
}

// The nodes come first, by layer, row and column, and then the probes.
static void place_point(const Fit *fit, int index, double *u, double *v, double *rise)
{
    int probe = index - fit->layers * NODES;
    if (probe >= 0) {
        *u = probe & 1 ? PROBE_OFFSET : -PROBE_OFFSET;
        *v = probe & 2 ? PROBE_OFFSET : -PROBE_OFFSET;
        *rise = *u * *v / PROBE_OFFSET;
    } else {
        int row = index % NODES / 3;
        int layer = index / NODES;
        *u = index % 3 - 1;
        *v = row - 1;
        *rise = layer - 1;
    }
}

// Holds the values, however they bend between the nodes.
static MeshRange range_of(const double *values, int count, double error)
{
    MeshRange range = {values[0], values[0]};
    for (int i = 1; i < count; i++)
        range = (MeshRange){values[i] < range.min ? values[i] : range.min,
                            values[i] > range.max ? values[i] : range.max};
    double margin = (range.max - range.min) / 2 + 4 * error;
    return (MeshRange){range.min - margin, range.max + margin};
}

static PatchFit judge(const Mapping *mapping, MeshRange x, MeshRange y, double error)
{
    if (x.max < 0 || x.min > mapping->geometry->width || y.max < 0 ||
        y.min > mapping->geometry->height)
        return FIT_BLANK;
    double tolerance = mapping->heights ? TOLERANCE_ON_TERRAIN : TOLERANCE_PIXELS;
    bool is_in_reach = fmax(x.max - x.min, y.max - y.min) < FIXED_POINT_REACH * mapping->shrink;
    return is_in_reach && error <= tolerance * mapping->shrink * mapping->shrink ? FIT_GOOD
                                                                                 : FIT_POOR;
}

static Box box_of_rect(const Grid *grid, Rect rect)
{
    double west = grid->west + rect.left * grid->pixel_degrees;
    double north = grid->north - rect.top * grid->pixel_degrees;
    return (Box){west, north - rect.height * grid->pixel_degrees,
                 west + rect.width * grid->pixel_degrees, north};
}

static PatchFit fit_rect(const Mapping *mapping, Fit *fit)
{
    const Grid *grid = mapping->grid;
    Rect rect = fit->rect;
    // A swath's corner, or a hole in it, can lie between the nodes.
    const Swath *swath = geometry_swath(mapping->geometry);
    SwathContact contact = swath ? swath_contact(swath, box_of_rect(grid, rect)) : SWATH_MAY_MEET;
    if (contact != SWATH_MAY_MEET)
        return contact == SWATH_MISSED ? FIT_BLANK : FIT_POOR;
    measure_relief(mapping, fit);
    int count = fit->layers * NODES + PROBES;
    double u[MAX_POINTS], v[MAX_POINTS], rise[MAX_POINTS];
    double x[MAX_POINTS] = {0}, y[MAX_POINTS] = {0}, heights[MAX_POINTS] = {0};
    for (int i = 0; i < count; i++) {
        place_point(fit, i, &u[i], &v[i], &rise[i]);
        double column = rect.left + (rect.width + u[i] * (rect.width - 1)) / 2;
        double row = rect.top + (rect.height + v[i] * (rect.height - 1)) / 2;
        x[i] = grid->west + column * grid->pixel_degrees;
        y[i] = grid->north - row * grid->pixel_degrees;
        heights[i] = fit->middle_height + rise[i] * fit->half_relief;
    }
    geometry_to_samples(mapping->geometry, count, x, y, heights, mapping->interpolates);
    int unknown = 0;
    for (int i = 0; i < count; i++)
        unknown += isnan(x[i]) != 0;
    bool is_small = rect.width <= MAX_BLANK_SIDE && rect.height <= MAX_BLANK_SIDE;
    if (unknown > 0)
        return unknown == count && is_small && !swath ? FIT_BLANK : FIT_POOR;

    fit_surface(x, fit->layers, &fit->x);
    fit_surface(y, fit->layers, &fit->y);
    double error = 0;
    for (int i = count - PROBES; i < count; i++)
        error = fmax(error, hypot(surface_at(&fit->x, u[i], v[i], rise[i]) - x[i],
                                  surface_at(&fit->y, u[i], v[i], rise[i]) - y[i]));
    return judge(mapping, range_of(x, count, error), range_of(y, count, error), error);
}

// `scaled` is FRACTION_ONE times the distance past `origin`, with a half added for rounding.
static inline void store_position(int32_t origin, double scaled, int32_t *whole, uint16_t *fraction)
{
    int32_t fixed = (int32_t)scaled;
    *whole = origin + (fixed >> 16);
    *fraction = (uint16_t)fixed;
}

static void store_exact_position(double pixel, AxisPositions *axis, size_t at)
{
    double centred = fabs(pixel) < -(double)NOWHERE ? pixel - 0.5 : NOWHERE; // NaN too
    double origin = floor(centred);
    store_position((int32_t)origin, (centred - origin) * FRACTION_ONE + 0.5, &axis->whole[at],
                   &axis->fraction[at]);
}

static size_t index_of(const Positions *positions, int column, int row)
{
    return (size_t)(row - positions->block.top) * BLOCK_WIDTH +
           (size_t)(column - positions->block.left);
}

// From -1 at the first of `count` pixels to 1 at the last.
static double step_across(int count)
{
    return count > 1 ? 2.0 / (count - 1) : 0;
}

static const float *heights_at(const Mapping *mapping, int column, int row)
{
    return mapping->heights ? mapping->heights + (size_t)row * mapping->grid->width + column : NULL;
}

// The same parabola, times `scale`, of the column in place of u.
static inline Parabola by_column(Parabola of_u, double step, double scale)
{
    return (Parabola){{parabola_at(of_u, -1) * scale, (of_u.c[1] - 2 * of_u.c[2]) * step * scale,
                       of_u.c[2] * step * step * scale}};
}

TILE_VECTOR_CLONES static void interpolate(const Mapping *mapping, const Fit *fit,
                                           const Surface *surface, const Positions *positions,
                                           AxisPositions *axis)
{
    const Rect rect = fit->rect;
    const double step = step_across(rect.width);
    const double scale = FRACTION_ONE / mapping->shrink;
    const int32_t origin =
        (int32_t)(surface->of_v[0][0].c[0] / mapping->shrink) - FIXED_POINT_REACH;
    const double middle = fit->middle_height;
    for (int row = 0; row < rect.height; row++) {
        double v = row * step_across(rect.height) - 1;
        size_t at = index_of(positions, rect.left, rect.top + row);
        int32_t *restrict whole = axis->whole + at;
        uint16_t *restrict fraction = axis->fraction + at;
        const float *restrict heights = heights_at(mapping, rect.left, rect.top + row);
        Parabola flat = by_column(surface_row(surface, 0, v), step, scale);
        flat.c[0] += 0.5 - (origin + 0.5) * FRACTION_ONE;
        if (!heights) {
            for (int i = 0; i < rect.width; i++)
                store_position(origin, parabola_at(flat, i), &whole[i], &fraction[i]);
            continue;
        }
        Parabola slope = by_column(surface_row(surface, 1, v), step, scale / fit->half_relief);
        Parabola bend = by_column(surface_row(surface, 2, v), step,
                                  scale / fit->half_relief / fit->half_relief);
        for (int i = 0; i < rect.width; i++) {
            Parabola of_rise = {
                {parabola_at(flat, i), parabola_at(slope, i), parabola_at(bend, i)}};
            store_position(origin, parabola_at(of_rise, heights[i] - middle), &whole[i],
                           &fraction[i]);
        }
    }
}

static void transform_exactly(const Mapping *mapping, Rect rect, Positions *positions)
{
    const Grid *grid = mapping->grid;
    int count = rect.width * rect.height;
    double x[MAX_EXACT_PIXELS], y[MAX_EXACT_PIXELS], heights[MAX_EXACT_PIXELS] = {0};
    for (int i = 0; i < count; i++) {
        int column = rect.left + i % rect.width;
        int row = rect.top + i / rect.width;
        x[i] = grid->west + (column + 0.5) * grid->pixel_degrees;
        y[i] = grid->north - (row + 0.5) * grid->pixel_degrees;
        heights[i] = mapping->heights ? *heights_at(mapping, column, row) : mapping->height;
    }
    geometry_to_samples(mapping->geometry, count, x, y, heights, mapping->interpolates);
    for (int i = 0; i < count; i++) {
        size_t at = index_of(positions, rect.left + i % rect.width, rect.top + i / rect.width);
        store_exact_position(x[i] / mapping->shrink, &positions->x, at);
        store_exact_position(y[i] / mapping->shrink, &positions->y, at);
    }
}

static void leave_blank(Rect rect, Positions *positions)
{
    for (int row = rect.top; row < rect.top + rect.height; row++) {
        size_t at = index_of(positions, rect.left, row);
        for (int i = 0; i < rect.width; i++)
            positions->x.whole[at + i] = positions->y.whole[at + i] = NOWHERE;
    }
}

static bool map_rect(const Mapping *mapping, Rect rect, Positions *positions)
{
    if (rect.width * rect.height <= MAX_EXACT_PIXELS) {
        transform_exactly(mapping, rect, positions);
        return true;
    }
    Fit fit = {.rect = rect};
    PatchFit quality = fit_rect(mapping, &fit);
    if (quality == FIT_POOR) {
        Rect halves[2];
        rect_halve(rect, halves);
        bool first = map_rect(mapping, halves[0], positions);
        return map_rect(mapping, halves[1], positions) || first;
    }
    if (quality == FIT_GOOD) {
        interpolate(mapping, &fit, &fit.x, positions, &positions->x);
        interpolate(mapping, &fit, &fit.y, positions, &positions->y);
    } else {
        leave_blank(rect, positions);
    }
    return quality == FIT_GOOD;
}

static bool is_on_axis(const Axis *axis, double position)
{
    return position > -1 && position < axis->count + 1;
}

// Axes of longitude and latitude need one exact look-up for each column and each row.
static bool map_separably(const Mapping *mapping, Positions *positions)
{
    const Grid *grid = mapping->grid;
    const Coordinates *axes = mapping->geometry->coordinates;
    Rect block = positions->block;
    AxisPositions *eastward = axes->is_transposed ? &positions->y : &positions->x;
    AxisPositions *southward = axes->is_transposed ? &positions->x : &positions->y;
    bool has_column = false;
    for (int i = 0; i < block.width; i++) {
        double longitude = grid->west + (block.left + i + 0.5) * grid->pixel_degrees;
        double position = axis_position(&axes->x, longitude, mapping->interpolates);
        has_column |= is_on_axis(&axes->x, position);
        store_exact_position(position / mapping->shrink, eastward, (size_t)i);
    }
    bool has_row = false;
    for (int row = 0; has_column && row < block.height; row++) {
        double latitude = grid->north - (block.top + row + 0.5) * grid->pixel_degrees;
        double position = axis_position(&axes->y, latitude, mapping->interpolates);
        has_row |= is_on_axis(&axes->y, position);
        size_t first = (size_t)row * BLOCK_WIDTH;
        store_exact_position(position / mapping->shrink, southward, first);
        for (size_t i = 0; i < (size_t)block.width; i++) {
            eastward->whole[first + i] = eastward->whole[i];
            eastward->fraction[first + i] = eastward->fraction[i];
            southward->whole[first + i] = southward->whole[first];
            southward->fraction[first + i] = southward->fraction[first];
        }
    }
    return has_row;
}

bool mesh_map(const Mapping *mapping, Positions *positions)
{
    if (mapping->geometry->is_separable)
        return map_separably(mapping, positions);
    return map_rect(mapping, positions->block, positions);
}
