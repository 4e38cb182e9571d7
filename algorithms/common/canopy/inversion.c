// Reads pixels' traits from an inversion's table.
#include "common/canopy/inversion.h"

#include <math.h>
#include <string.h>

#include "common/interpolate.h"

// Pixels are taken this many at a time, so that their arrays stay in the first cache. A group
// of them that has no value is passed over.
enum { BATCH = 128, GROUP = 8, TERMS = AXES + 1 };

// A reflectance's noise has these two independent parts.
static const float RELATIVE_NOISE = 0.03F, ABSOLUTE_NOISE = 0.005F;

typedef float Lanes __attribute__((vector_size(NODE_LANES * sizeof(float))));
// Two nodes that are neighbours along the last axis.
typedef float LanePair __attribute__((vector_size(2 * sizeof(Lanes))));
typedef int32_t WholePair __attribute__((vector_size(sizeof(LanePair))));
typedef uint16_t StoredPair __attribute__((vector_size(2 * sizeof(Node))));

typedef struct {
    int count;
    float places[TERMS][BATCH]; // along the axes; last, what to add to the trait
    float astray[BATCH];        // the squared distance from the table
    int32_t nodes[BATCH];       // the first of those around the pixel
} Batch;

#define INLINE static inline __attribute__((always_inline))

// The natural logarithm to 1e-6, in plain arithmetic, which is vector code and alike on every CPU.
INLINE float logarithm(float x)
{
    enum { MANTISSA_BITS = 23, ROOT_OF_HALF = 0x3f3504f3 };
    int32_t bits = 0;
    memcpy(&bits, &x, sizeof bits);
    int32_t exponent = (bits - ROOT_OF_HALF) >> MANTISSA_BITS;
    bits -= exponent * (1 << MANTISSA_BITS);
    memcpy(&x, &bits, sizeof x);
    float s = (x - 1) / (x + 1);
    return (float)exponent * (float)M_LN2 + s * (2 + s * s * (2.0F / 3 + s * s * (2.0F / 5)));
}

// The integral of 1 / noise is an inverse hyperbolic sine.
INLINE float whitened(float reflectance)
{
    float x = reflectance * (RELATIVE_NOISE / ABSOLUTE_NOISE);
    return logarithm(x + sqrtf(x * x + 1)) * (1 / RELATIVE_NOISE);
}

float whiten(float reflectance)
{
    return whitened(reflectance);
}

INLINE void project(const Axes *restrict axes, const Transect *transect, int first,
                    Batch *restrict batch)
{
    for (int i = 0; i < batch->count; i++) {
        for (int term = 0; term < TERMS; term++)
            batch->places[term][i] = 0;
        batch->astray[i] = 0;
        batch->nodes[i] = 0;
    }
    for (int band = 0; band < axes->band_count; band++) {
        const float *reflectances = transect->bands[band] + first;
        float values[BATCH];
        for (int i = 0; i < batch->count; i++) {
            // NaN has no logarithm, so it goes to the distance alone.
            float known = isnan(reflectances[i]) ? 0 : reflectances[i];
            values[i] = whitened(known) - axes->centre[band];
            batch->astray[i] += values[i] * values[i] + (reflectances[i] - known);
        }
        for (int axis = 0; axis < AXES; axis++)
            for (int i = 0; i < batch->count; i++)
                batch->places[axis][i] += axes->directions[axis][band] * values[i];
    }
    for (int i = 0; i < batch->count; i++) {
        for (int axis = 0; axis < AXES; axis++)
            batch->astray[i] -= batch->places[axis][i] * batch->places[axis][i];
        batch->astray[i] = batch->astray[i] < 0 ? 0 : batch->astray[i];
    }
}

INLINE Shift shift_at(const Inversion *inversion, const Transect *transect, int pixel)
{
    enum { LAST = SHIFT_MESH_SIDE - 1 };
    double column = clamp(transect->first_across + pixel * transect->across_step, 0, 1) * LAST;
    double row = clamp(transect->down, 0, 1) * LAST;
    int left = (int)fmin(column, LAST - 1);
    int top = (int)fmin(row, LAST - 1);
    const Shift *upper = &inversion->shifts[top * SHIFT_MESH_SIDE + left];
    const Shift *lower = upper + SHIFT_MESH_SIDE;
    Shift shift;
    for (int i = 0; i < TERMS; i++)
        for (int j = 0; j < TERMS; j++)
            shift.terms[i][j] = (float)between(
                between(upper[0].terms[i][j], upper[1].terms[i][j], column - left),
                between(lower[0].terms[i][j], lower[1].terms[i][j], column - left), row - top);
    return shift;
}

// The batch begins `offset` pixels after `start`, and each pixel is `step` of the way to `end`.
INLINE void shift_places(const Shift *start, const Shift *end, int offset, float step,
                         Batch *restrict batch)
{
    float changes[TERMS][BATCH];
    for (int term = 0; term < TERMS; term++)
        for (int i = 0; i < batch->count; i++) {
            float at_start = start->terms[term][AXES];
            float at_end = end->terms[term][AXES];
            for (int axis = 0; axis < AXES; axis++) {
                at_start += start->terms[term][axis] * batch->places[axis][i];
                at_end += end->terms[term][axis] * batch->places[axis][i];
            }
            changes[term][i] = at_start + (at_end - at_start) * ((float)(offset + i) * step);
        }
    for (int term = 0; term < TERMS; term++)
        for (int i = 0; i < batch->count; i++)
            batch->places[term][i] += changes[term][i];
}

// Turns places along the axes into nodes, and shares of the way to the next.
INLINE void locate(const Inversion *inversion, Batch *restrict batch)
{
    static const float JUST_INSIDE = 1e-3F;
    for (int axis = 0; axis < AXES; axis++) {
        float step = inversion->steps[axis];
        float last = (float)(TABLE_SIDES[axis] - 1) - JUST_INSIDE;
        for (int i = 0; i < batch->count; i++) {
            float place = (batch->places[axis][i] - inversion->origins[axis]) * (1 / step);
            float inside = clampf(place, 0, last);
            int32_t below = (int32_t)inside;
            batch->astray[i] += (place - inside) * (place - inside) * (step * step);
            batch->nodes[i] += below * TABLE_STRIDES[axis];
            batch->places[axis][i] = inside - (float)below;
        }
    }
}

INLINE Lanes interpolate(const Inversion *inversion, const Batch *batch, int i)
{
    enum { PAIRS = 1 << (AXES - 1) };
    LanePair pairs[PAIRS];
#pragma GCC unroll 8
    for (int corner = 0; corner < PAIRS; corner++) {
        const Node *node = inversion->nodes + batch->nodes[i] + (corner & 1) * TABLE_STRIDES[0] +
                           (corner >> 1 & 1) * TABLE_STRIDES[1] + (corner >> 2) * TABLE_STRIDES[2];
        StoredPair stored;
        memcpy(&stored, node, sizeof stored);
        pairs[corner] =
            __builtin_convertvector(__builtin_convertvector(stored, WholePair), LanePair);
    }
#pragma GCC unroll 3
    for (int axis = AXES - 2; axis >= 0; axis--) {
        const int half = 1 << axis;
#pragma GCC unroll 4
        for (int corner = 0; corner < half; corner++)
            pairs[corner] += (pairs[corner + half] - pairs[corner]) * batch->places[axis][i];
    }
    Lanes near = {pairs[0][0], pairs[0][1], pairs[0][2], pairs[0][3]};
    Lanes far = {pairs[0][4], pairs[0][5], pairs[0][6], pairs[0][7]};
    return near + (far - near) * batch->places[AXES - 1][i];
}

INLINE void look_up(const Inversion *inversion, const Batch *batch, const Transect *transect,
                    int first)
{
    Lanes found[BATCH];
    for (int i = 0; i < batch->count; i++)
        found[i] = isnan(batch->astray[i]) ? (Lanes){NAN, NAN, NAN, NAN}
                                           : interpolate(inversion, batch, i);
    float largest = TRAIT_LARGEST[inversion->trait];
    float per_band = 1 / (float)inversion->axes.band_count;
    float *restrict means = transect->mean + first;
    float *restrict deviations = transect->deviation + first;
    float *restrict misfits = transect->misfit + first;
    for (int i = 0; i < batch->count; i++) {
        float mean = found[i][NODE_MEAN] * (largest / STEPS_PER_TRAIT) + batch->places[AXES][i];
        float distance = found[i][NODE_DISTANCE] * (1.0F / STEPS_PER_DEVIATION);
        means[i] = clampf(mean, 0, largest);
        deviations[i] = found[i][NODE_DEVIATION] * (largest / STEPS_PER_TRAIT);
        misfits[i] = sqrtf((batch->astray[i] + distance * distance) * per_band);
    }
}

INLINE bool has_value(const Transect *transect, int first, int end)
{
    int known = 0;
    for (int i = first; i < end; i++)
        known |= !isnan(transect->bands[0][i]);
    return known;
}

INLINE int group_end(int first, int end)
{
    return first + GROUP < end ? first + GROUP : end;
}

// Clouds and the scene's edge leave stretches with nothing to retrieve. The shift goes from `start`
// at the first pixel to `stop` just past the last.
INLINE void apply_stretch(const Inversion *inversion, const Transect *transect, int first, int end,
                          const Shift *start, const Shift *stop)
{
    for (int at = first; at < end; at += GROUP) {
        Batch batch;
        int from = at;
        while (at < end && has_value(transect, at, group_end(at, end)))
            at = group_end(at, end);
        batch.count = at - from;
        if (batch.count == 0)
            continue;
        project(&inversion->axes, transect, from, &batch);
        shift_places(start, stop, from - first, 1 / (float)(end - first), &batch);
        locate(inversion, &batch);
        look_up(inversion, &batch, transect, from);
    }
}

INLINE void apply(const Inversion *inversion, const Transect *transect)
{
    for (int i = 0; i < transect->count; i++)
        transect->mean[i] = transect->deviation[i] = transect->misfit[i] = NAN;
    Shift start;
    int start_at = -1;
    for (int first = 0; first < transect->count; first += BATCH) {
        int end = first + BATCH < transect->count ? first + BATCH : transect->count;
        if (!has_value(transect, first, end))
            continue;
        if (start_at != first)
            start = shift_at(inversion, transect, first);
        Shift stop = shift_at(inversion, transect, end);
        apply_stretch(inversion, transect, first, end, &start, &stop);
        start = stop;
        start_at = end;
    }
}

TILE_VECTOR_CLONES static void apply_widely(const Inversion *inversion, const Transect *transect)
{
    apply(inversion, transect);
}

void inversion_apply(const Inversion *inversion, const Transect *transect)
{
    if (tile_has_avx2())
        apply_widely(inversion, transect);
    else
        apply(inversion, transect);
}
