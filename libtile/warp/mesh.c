#include "warp/mesh.h"

#include <math.h>
#include <string.h>

#include "base/cpu.h"

enum { NODES = 9, PROBES = 4, LAYERS = 3, MOST_POINTS = LAYERS * NODES + PROBES };

// Below this, fitting costs more than transforming every pixel.
enum { MOST_EXACT_PIXELS = 36 };

// A rectangle this small with no node on the Earth has no pixel on it.
enum { LARGEST_BLANK_SIDE = 32 };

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

typedef enum { FIT_GOOD, FIT_POOR, FIT_BLANK } Verdict;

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

static void measure_relief(const Mapping *mapping, Fit *fit)
{
    fit->layers = mapping->heights ? LAYERS : 1;
    fit->middle_height = mapping->height;
    if (!mapping->heights)
        return;
    float lowest = INFINITY;
    float highest = -INFINITY;
    for (int row = fit->rect.top; row < fit->rect.top + fit->rect.height; row++) {
        const float *heights =
            mapping->heights + (size_t)row * mapping->grid->width + fit->rect.left;
#pragma omp simd reduction(min : lowest) reduction(max : highest)
        for (int i = 0; i < fit->rect.width; i++) {
            lowest = heights[i] < lowest ? heights[i] : lowest;
            highest = heights[i] > highest ? heights[i] : highest;
        }
    }
    fit->middle_height = ((double)lowest + highest) / 2;
    fit->half_relief = fmax(((double)highest - lowest) / 2, 1);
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

// Whether the values, however they bend between the nodes, stay off a source of this size.
static bool lies_outside(const double *values, int count, double size, double error)
{
    double least = INFINITY;
    double most = -INFINITY;
    for (int i = 0; i < count; i++) {
        least = fmin(least, values[i]);
        most = fmax(most, values[i]);
    }
    double margin = (most - least) / 2 + 4 * error;
    return most + margin < 0 || least - margin > size;
}

static Verdict fit_rect(const Mapping *mapping, Fit *fit)
{
    const Grid *grid = mapping->grid;
    Rect rect = fit->rect;
    measure_relief(mapping, fit);
    int count = fit->layers * NODES + PROBES;
    double u[MOST_POINTS], v[MOST_POINTS], rise[MOST_POINTS];
    double x[MOST_POINTS] = {0}, y[MOST_POINTS] = {0}, heights[MOST_POINTS];
    for (int i = 0; i < count; i++) {
        place_point(fit, i, &u[i], &v[i], &rise[i]);
        double column = rect.left + (rect.width + u[i] * (rect.width - 1)) / 2;
        double row = rect.top + (rect.height + v[i] * (rect.height - 1)) / 2;
        x[i] = grid->west + column * grid->pixel_degrees;
        y[i] = grid->north - row * grid->pixel_degrees;
        heights[i] = fit->middle_height + rise[i] * fit->half_relief;
    }
    geometry_to_pixels(mapping->geometry, count, x, y, heights);
    int unknown = 0;
    for (int i = 0; i < count; i++)
        unknown += isnan(x[i]) != 0;
    bool is_small = rect.width <= LARGEST_BLANK_SIDE && rect.height <= LARGEST_BLANK_SIDE;
    if (unknown > 0)
        return unknown == count && is_small ? FIT_BLANK : FIT_POOR;

    fit_surface(x, fit->layers, &fit->x);
    fit_surface(y, fit->layers, &fit->y);
    double error = 0;
    for (int i = count - PROBES; i < count; i++)
        error = fmax(error, hypot(surface_at(&fit->x, u[i], v[i], rise[i]) - x[i],
                                  surface_at(&fit->y, u[i], v[i], rise[i]) - y[i]));
    if (lies_outside(x, count, mapping->geometry->width, error) ||
        lies_outside(y, count, mapping->geometry->height, error))
        return FIT_BLANK;
    double tolerance = mapping->heights ? TOLERANCE_ON_TERRAIN : TOLERANCE_PIXELS;
    return error <= tolerance * mapping->shrink * mapping->shrink ? FIT_GOOD : FIT_POOR;
}

// Adding this leaves a number's sixteen-bit fraction, rounded, in the low bits of the double.
static const double FIXED_POINT_BIAS = 0x1.8p36;

static inline void store_position(double pixel, int32_t *whole, uint16_t *fraction)
{
    double centred = pixel - 0.5;
    centred = centred > NOWHERE ? centred : NOWHERE; // NaN too
    centred = centred < -NOWHERE ? centred : -NOWHERE;
    double biased = centred + FIXED_POINT_BIAS;
    uint64_t bits = 0;
    memcpy(&bits, &biased, sizeof bits);
    *whole = (int32_t)(uint32_t)(bits >> 16);
    *fraction = (uint16_t)bits;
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

VECTOR_CLONES static void interpolate_row(const Fit *fit, const Surface *surface, double v,
                                          const float *restrict heights, double scale,
                                          int32_t *restrict whole, uint16_t *restrict fraction)
{
    const int width = fit->rect.width;
    const double step = step_across(width);
    const Parabola flat = surface_row(surface, 0, v);
    if (!heights) {
        for (int i = 0; i < width; i++)
            store_position(parabola_at(flat, i * step - 1) * scale, &whole[i], &fraction[i]);
        return;
    }
    const Parabola slope = surface_row(surface, 1, v);
    const Parabola bend = surface_row(surface, 2, v);
    const double middle = fit->middle_height;
    const double per_metre = 1 / fit->half_relief;
    for (int i = 0; i < width; i++) {
        double u = i * step - 1;
        Parabola of_rise = {{parabola_at(flat, u), parabola_at(slope, u), parabola_at(bend, u)}};
        double pixel = parabola_at(of_rise, (heights[i] - middle) * per_metre);
        store_position(pixel * scale, &whole[i], &fraction[i]);
    }
}

static const float *heights_at(const Mapping *mapping, int column, int row)
{
    return mapping->heights ? mapping->heights + (size_t)row * mapping->grid->width + column : NULL;
}

static void interpolate(const Mapping *mapping, const Fit *fit, Positions *positions)
{
    Rect rect = fit->rect;
    for (int i = 0; i < rect.height; i++) {
        double v = i * step_across(rect.height) - 1;
        size_t at = index_of(positions, rect.left, rect.top + i);
        const float *heights = heights_at(mapping, rect.left, rect.top + i);
        interpolate_row(fit, &fit->x, v, heights, 1 / mapping->shrink, positions->x.whole + at,
                        positions->x.fraction + at);
        interpolate_row(fit, &fit->y, v, heights, 1 / mapping->shrink, positions->y.whole + at,
                        positions->y.fraction + at);
    }
}

static void transform_exactly(const Mapping *mapping, Rect rect, Positions *positions)
{
    const Grid *grid = mapping->grid;
    int count = rect.width * rect.height;
    double x[MOST_EXACT_PIXELS], y[MOST_EXACT_PIXELS], heights[MOST_EXACT_PIXELS] = {0};
    for (int i = 0; i < count; i++) {
        int column = rect.left + i % rect.width;
        int row = rect.top + i / rect.width;
        x[i] = grid->west + (column + 0.5) * grid->pixel_degrees;
        y[i] = grid->north - (row + 0.5) * grid->pixel_degrees;
        heights[i] = mapping->heights ? *heights_at(mapping, column, row) : mapping->height;
    }
    geometry_to_pixels(mapping->geometry, count, x, y, heights);
    for (int i = 0; i < count; i++) {
        size_t at = index_of(positions, rect.left + i % rect.width, rect.top + i / rect.width);
        store_position(x[i] / mapping->shrink, &positions->x.whole[at], &positions->x.fraction[at]);
        store_position(y[i] / mapping->shrink, &positions->y.whole[at], &positions->y.fraction[at]);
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
    if (rect.width * rect.height <= MOST_EXACT_PIXELS) {
        transform_exactly(mapping, rect, positions);
        return true;
    }
    Fit fit = {.rect = rect};
    Verdict verdict = fit_rect(mapping, &fit);
    if (verdict == FIT_POOR) {
        Rect halves[2];
        rect_halve(rect, halves);
        bool first = map_rect(mapping, halves[0], positions);
        return map_rect(mapping, halves[1], positions) || first;
    }
    if (verdict == FIT_GOOD)
        interpolate(mapping, &fit, positions);
    else
        leave_blank(rect, positions);
    return verdict == FIT_GOOD;
}

bool mesh_map(const Mapping *mapping, Positions *positions)
{
    return map_rect(mapping, positions->block, positions);
}
