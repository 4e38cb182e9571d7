#include "raster/calibrated.h"

#include <math.h>
#include <string.h>

#include "raster/copy.h"

// Interpolated directions along part of a row. They are not of unit length.
typedef struct {
    float east[RASTER_MAX_SIDE], north[RASTER_MAX_SIDE], up[RASTER_MAX_SIDE];
} DirectionRow;

typedef struct {
    int row, column, count;
} Span;

static TileScaling linear_of(const Tags *tags, const char *gain_tag, const char *offset_tag)
{
    double offset = tags_get_number(tags, offset_tag);
    return (TileScaling){tags_get_number(tags, gain_tag), isnan(offset) ? 0 : offset};
}

static TileScaling radiance_of(const Tags *tags)
{
    return linear_of(tags, TAG_RADIANCE_GAIN, TAG_RADIANCE_OFFSET);
}

static TileScaling reflectance_of(const Tags *tags)
{
    TileScaling given = linear_of(tags, TAG_REFLECTANCE_GAIN, TAG_REFLECTANCE_OFFSET);
    if (!isnan(given.gain))
        return given;
    TileScaling radiance = radiance_of(tags);
    double distance = tags_get_number(tags, TAG_SUN_DISTANCE);
    double factor = M_PI * distance * distance / tags_get_number(tags, TAG_ESUN);
    return (TileScaling){radiance.gain * factor, radiance.offset * factor};
}

static bool stores_reflectance(const Tags *tags)
{
    return tags_equal(tags, TAG_QUANTITY, "toa") || tags_equal(tags, TAG_QUANTITY, "sr");
}

bool tags_give_reflectance(const Tags *tags)
{
    return stores_reflectance(tags) || isfinite(reflectance_of(tags).gain);
}

bool tags_give_temperature(const Tags *tags)
{
    return !isnan(radiance_of(tags).gain + tags_get_number(tags, TAG_K1) +
                  tags_get_number(tags, TAG_K2));
}

static Fingerprint sun_print_of(const CalibratedRaster *calibrated)
{
    const AngleGrid *sun = &calibrated->sun;
    const int size[] = {calibrated->whole_width, calibrated->whole_height};
    Fingerprint print = {0};
    fingerprint_add(&print, size, sizeof size);
    fingerprint_add(&print, sun->nodes, (size_t)(sun->side * sun->side) * sizeof *sun->nodes);
    return print;
}

void calibrated_read_tags(CalibratedRaster *calibrated)
{
    const Tags *tags = calibrated->raster.tags;
    calibrated->whole_width = calibrated->raster.width;
    calibrated->whole_height = calibrated->raster.height;
    calibrated->left = calibrated->top = 0;
    calibrated->has_sun = angle_grid_read(tags, TAG_SUN, &calibrated->sun);
    if (calibrated->has_sun)
        calibrated->sun_print = sun_print_of(calibrated);
    calibrated->has_view = angle_grid_read(tags, TAG_VIEW, &calibrated->view);
    calibrated->radiance = radiance_of(tags);
    calibrated->reflectance = reflectance_of(tags);
    calibrated->stores_reflectance = stores_reflectance(tags);
    calibrated->k1 = tags_get_number(tags, TAG_K1);
    calibrated->k2 = tags_get_number(tags, TAG_K2);
    calibrated->saturation = tags_get_number(tags, TAG_SATURATION);
}

bool calibrated_crop(CalibratedRaster *calibrated, int left, int top, int width, int height,
                     TileError *error)
{
    if (!raster_crop(&calibrated->raster, left, top, width, height, error))
        return false;
    calibrated->left += left;
    calibrated->top += top;
    return true;
}

bool calibrated_has(const CalibratedRaster *calibrated, TileMeasure measure)
{
    if (!calibrated->raster.tags)
        return false;
    switch (measure) {
    case TILE_PHYSICAL:
    case TILE_SATURATED:
        return true;
    case TILE_REFLECTANCE:
        return calibrated->stores_reflectance ||
               (calibrated->has_sun && isfinite(calibrated->reflectance.gain));
    case TILE_UNCORRECTED_REFLECTANCE:
        return !calibrated->stores_reflectance && isfinite(calibrated->reflectance.gain);
    case TILE_RADIANCE:
        return !isnan(calibrated->radiance.gain);
    case TILE_TEMPERATURE:
        return !isnan(calibrated->radiance.gain + calibrated->k1 + calibrated->k2);
    case TILE_COS_SUN:
        return calibrated->has_sun;
    case TILE_COS_VIEW:
        return calibrated->has_view;
    case TILE_COS_SCATTERING:
        return calibrated->has_sun && calibrated->has_view;
    }
    return false;
}

TileScaling calibrated_scaling(const CalibratedRaster *calibrated, TileMeasure measure)
{
    if (measure == TILE_PHYSICAL || (measure == TILE_REFLECTANCE && calibrated->stores_reflectance))
        return (TileScaling){calibrated->raster.scale, calibrated->raster.offset};
    if (measure == TILE_RADIANCE && calibrated_has(calibrated, measure))
        return calibrated->radiance;
    if (measure == TILE_UNCORRECTED_REFLECTANCE && calibrated_has(calibrated, measure))
        return calibrated->reflectance;
    return (TileScaling){NAN, NAN};
}

static void apply_linear(const CalibratedRaster *calibrated, TileScaling linear, Span span,
                         float *values)
{
    Raster rescaled = calibrated->raster;
    rescaled.scale = linear.gain;
    rescaled.offset = linear.offset;
    raster_physical(&rescaled, (size_t)span.row * (size_t)rescaled.width + (size_t)span.column,
                    (size_t)span.count, values);
}

// The direction at node column `node`, `down` nodes from the top.
static Direction between_rows(const AngleGrid *grid, int node, double down)
{
    int last = grid->side - 1;
    int top = (int)down;
    node = node < last ? node : last;
    Direction a = grid->nodes[top * grid->side + node];
    Direction b = grid->nodes[(top < last ? top + 1 : last) * grid->side + node];
    double share = down - top;
    return (Direction){a.east + (b.east - a.east) * share, a.north + (b.north - a.north) * share,
                       a.up + (b.up - a.up) * share};
}

// Works as angle_grid_at does, one straight stretch between nodes at a time.
TILE_VECTOR_CLONES static void directions_along(const AngleGrid *grid,
                                                const CalibratedRaster *calibrated, Span span,
                                                DirectionRow *out)
{
    span.row += calibrated->top;
    span.column += calibrated->left;
    int width = calibrated->whole_width;
    int stretches = grid->side > 1 ? grid->side - 1 : 1;
    double down = (span.row + 0.5) / calibrated->whole_height * (grid->side - 1);
    float nodes_per_pixel = (float)stretches / (float)width;
    int at = 0;
    for (int node = 0; at < span.count; node++) {
        int end = ((node + 1) * width + stretches / 2) / stretches - span.column;
        if (end <= at)
            continue;
        Direction left = between_rows(grid, node, down);
        Direction right = between_rows(grid, node + 1, down);
        float east = (float)left.east, east_step = (float)(right.east - left.east);
        float north = (float)left.north, north_step = (float)(right.north - left.north);
        float up = (float)left.up, up_step = (float)(right.up - left.up);
        for (end = end < span.count ? end : span.count; at < end; at++) {
            float share = ((float)(at + span.column) + 0.5f) * nodes_per_pixel - (float)node;
            out->east[at] = east + east_step * share;
            out->north[at] = north + north_step * share;
            out->up[at] = up + up_step * share;
        }
    }
}

static inline float dot(const DirectionRow *a, const DirectionRow *b, int at)
{
    return a->east[at] * b->east[at] + a->north[at] * b->north[at] + a->up[at] * b->up[at];
}

TILE_VECTOR_CLONES static void zenith_cosines(const CalibratedRaster *calibrated,
                                              const AngleGrid *grid, Span span, float *values)
{
    DirectionRow row;
    directions_along(grid, calibrated, span, &row);
    for (int i = 0; i < span.count; i++)
        values[i] = row.up[i] / sqrtf(dot(&row, &row, i));
}

TILE_VECTOR_CLONES static void scattering_cosines(const CalibratedRaster *calibrated, Span span,
                                                  float *values)
{
    DirectionRow sun;
    DirectionRow view;
    directions_along(&calibrated->sun, calibrated, span, &sun);
    directions_along(&calibrated->view, calibrated, span, &view);
    for (int i = 0; i < span.count; i++)
        values[i] = -dot(&sun, &view, i) / sqrtf(dot(&sun, &sun, i) * dot(&view, &view, i));
}

// One over the cosine of the sun's zenith angle, or NaN at night.
TILE_VECTOR_CLONES static void find_sun_secants(const CalibratedRaster *calibrated, Span span,
                                                float *restrict secants)
{
    DirectionRow sun;
    directions_along(&calibrated->sun, calibrated, span, &sun);
    for (int i = 0; i < span.count; i++) {
        float secant = sqrtf(dot(&sun, &sun, i)) / sun.up[i];
        secants[i] = sun.up[i] > 0 ? secant : NAN;
    }
}

// Callers take one row of each band in turn, and the bands share their sun angles. So the last rows
// are kept: three, since a row with margins lies in three tiles.
static const float *sun_secants(const CalibratedRaster *calibrated, Span span)
{
    enum { KEPT_ROWS = 3 };
    static _Thread_local struct {
        Fingerprint sun_print;
        Span span; // in the whole tile
        float secants[RASTER_MAX_SIDE];
    } kept[KEPT_ROWS];
    static _Thread_local int last;
    const Span whole = {span.row + calibrated->top, span.column + calibrated->left, span.count};
    for (int i = 0; i < KEPT_ROWS; i++)
        if (kept[i].sun_print.hash == calibrated->sun_print.hash &&
            memcmp(&kept[i].span, &whole, sizeof whole) == 0)
            return kept[i].secants;
    last = (last + 1) % KEPT_ROWS;
    kept[last].sun_print = calibrated->sun_print;
    kept[last].span = whole;
    find_sun_secants(calibrated, span, kept[last].secants);
    return kept[last].secants;
}

TILE_VECTOR_CLONES static void calibrated_reflectances(const CalibratedRaster *calibrated,
                                                       Span span, float *restrict values)
{
    const float gain = (float)calibrated->reflectance.gain;
    const float offset = (float)calibrated->reflectance.offset;
    const float *secants = sun_secants(calibrated, span);
    apply_linear(calibrated, (TileScaling){1, 0}, span, values);
    for (int i = 0; i < span.count; i++)
        values[i] = (values[i] * gain + offset) * secants[i];
}

static void temperatures(const CalibratedRaster *calibrated, Span span, float *values)
{
    apply_linear(calibrated, calibrated->radiance, span, values);
    for (int i = 0; i < span.count; i++)
        values[i] =
            values[i] > 0 ? (float)(calibrated->k2 / log(calibrated->k1 / values[i] + 1)) : NAN;
}

// Returns NULL unless the pixels are unsigned 16-bit, with nodata and no mask, as most sensors'
// counts are. Those can be tested without first being converted.
static const uint16_t *plain_counts(const CalibratedRaster *calibrated, Span span)
{
    const Raster *raster = &calibrated->raster;
    if (raster->type != SAMPLE_UINT16 || !raster->has_nodata || raster->mask)
        return NULL;
    return (const uint16_t *)raster->pixels + (size_t)span.row * (size_t)raster->width +
           span.column;
}

TILE_VECTOR_CLONES static void saturations(const CalibratedRaster *calibrated, Span span,
                                           float *values)
{
    const float limit = (float)calibrated->saturation;
    const uint16_t *counts = plain_counts(calibrated, span);
    if (counts) {
        const float nodata = (float)calibrated->raster.nodata;
        for (int i = 0; i < span.count; i++) {
            float count = counts[i];
            float is_saturated = count >= limit ? 1.0f : 0.0f;
            values[i] = count == nodata ? NAN : is_saturated;
        }
        return;
    }
    apply_linear(calibrated, (TileScaling){1, 0}, span, values);
    for (int i = 0; i < span.count; i++)
        values[i] = isnan(values[i]) ? NAN : (values[i] >= limit ? 1.0f : 0.0f);
}

void calibrated_measure(const CalibratedRaster *calibrated, TileMeasure measure, int row,
                        int column, int count, float *values)
{
    Span span = {row, column, count};
    if (!calibrated_has(calibrated, measure))
        sample_fill(SAMPLE_FLOAT32, values, (size_t)count, NAN);
    else if (measure == TILE_REFLECTANCE && !calibrated->stores_reflectance)
        calibrated_reflectances(calibrated, span, values);
    else if (measure == TILE_TEMPERATURE)
        temperatures(calibrated, span, values);
    else if (measure == TILE_SATURATED)
        saturations(calibrated, span, values);
    else if (measure == TILE_COS_SUN || measure == TILE_COS_VIEW)
        zenith_cosines(calibrated, measure == TILE_COS_SUN ? &calibrated->sun : &calibrated->view,
                       span, values);
    else if (measure == TILE_COS_SCATTERING)
        scattering_cosines(calibrated, span, values);
    else
        apply_linear(calibrated, calibrated_scaling(calibrated, measure), span, values);
}
