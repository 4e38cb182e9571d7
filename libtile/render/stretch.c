#include "render/stretch.h"

#include <math.h>

#include "raster/calibrated.h"

// The darkest pixels show haze and nothing else, and the brightest may burn out.
static const double DARK_SHARE = 0.005;
static const double BRIGHT_SHARE = 0.99;
// Only clouds and snow are this much brighter than the darkest ground.
static const double MAX_REFLECTANCE_SPAN = 0.45;
// The curve lifts the median to this brightness, so that clouds do not leave the land black.
static const double MEDIAN_BRIGHTNESS = 0.36;
static const double MIN_EXPONENT = 0.4;

// The reflectance of one physical unit, sun angle aside, or NaN if it is unknown.
static double reflectance_gain(const MosaicBand *band)
{
    CalibratedRaster calibrated = {.raster = band->header};
    calibrated_read_tags(&calibrated);
    return calibrated.stores_reflectance ? 1 : calibrated.reflectance.gain;
}

// Gives all bands one span of reflectance, if they can tell it, which keeps their colours true.
static void share_span(const MosaicBand bands[CHANNELS], Stretch *stretch)
{
    double gains[CHANNELS];
    double widest = 0;
    for (int i = 0; i < CHANNELS; i++) {
        gains[i] = reflectance_gain(&bands[i]);
        if (!(gains[i] > 0))
            return;
        widest = fmax(widest, stretch->span[i] * gains[i]);
    }
    for (int i = 0; i < CHANNELS; i++)
        stretch->span[i] = fmin(widest, MAX_REFLECTANCE_SPAN) / gains[i];
}

// Returns the exponent of the curve.
static double fit(const MosaicBand bands[CHANNELS], const ValueSample samples[CHANNELS],
                  Stretch *stretch)
{
    double widest = 0;
    double brightest = 0;
    for (int i = 0; i < CHANNELS; i++) {
        stretch->low[i] = sample_quantile(samples[i], DARK_SHARE);
        stretch->span[i] = sample_quantile(samples[i], BRIGHT_SHARE) - stretch->low[i];
        widest = fmax(widest, stretch->span[i]);
        brightest = fmax(brightest, stretch->low[i]);
    }
    if (widest == 0) {
        // A picture of one colour keeps its hue.
        *stretch = (Stretch){.span = {brightest, brightest, brightest}};
        return 1;
    }
    share_span(bands, stretch);
    double median = 0;
    for (int i = 0; i < CHANNELS; i++) {
        stretch->span[i] = stretch->span[i] > 0 ? stretch->span[i] : widest;
        median +=
            (sample_quantile(samples[i], 0.5) - stretch->low[i]) / stretch->span[i] / CHANNELS;
    }
    return median < MEDIAN_BRIGHTNESS ? fmax(MIN_EXPONENT, log(MEDIAN_BRIGHTNESS) / log(median))
                                      : 1;
}

void stretch_choose(const MosaicBand bands[CHANNELS], const ValueSample samples[CHANNELS],
                    const double *range, Stretch *stretch)
{
    static const double BYTE_RANGE[] = {0, UINT8_MAX};
    const Raster *header = &bands->header;
    // Plain bytes are a picture already.
    if (!range && header->type == SAMPLE_UINT8 && header->scale == 1 &&
        !tags_equal(header->tags, TAG_QUANTITY, "counts"))
        range = BYTE_RANGE;
    double exponent = range ? 1 : fit(bands, samples, stretch);
    for (int i = 0; range && i < CHANNELS; i++) {
        stretch->low[i] = range[0];
        stretch->span[i] = range[1] - range[0];
    }
    // The curve brings the channels closer together, which would turn the land grey.
    stretch->saturation = 1 / sqrt(exponent);
    for (int i = 0; i < CURVE_STEPS; i++)
        stretch->curve[i] = (float)(UINT8_MAX * pow(i / (CURVE_STEPS - 1.0), exponent));
}

// NaN gives zero.
static inline float clamp(float value, float max)
{
    return value > 0 ? value < max ? value : max : 0;
}

TILE_VECTOR_CLONES static void apply_to_row(const Stretch *restrict stretch,
                                            const float *restrict red, const float *restrict green,
                                            const float *restrict blue, size_t count,
                                            Colour *restrict colours)
{
    float low[CHANNELS];
    float per_step[CHANNELS];
    for (int i = 0; i < CHANNELS; i++) {
        low[i] = (float)stretch->low[i];
        per_step[i] = (float)((CURVE_STEPS - 1) / stretch->span[i]);
    }
    float saturation = (float)stretch->saturation;
    for (size_t at = 0; at < count; at++) {
        const float values[] = {red[at], green[at], blue[at]};
        float levels[CHANNELS];
        float grey = 0;
        for (int i = 0; i < CHANNELS; i++) {
            levels[i] = stretch->curve[(
                int)(clamp((values[i] - low[i]) * per_step[i], CURVE_STEPS - 1) + 0.5F)];
            grey += levels[i] * (1.0F / CHANNELS);
        }
        Colour colour = 0;
        for (int i = 0; i < CHANNELS; i++)
            colour = colour << CHANNEL_BITS |
                     (Colour)(int)(clamp(grey + (levels[i] - grey) * saturation, UINT8_MAX) + 0.5F);
        colours[at] = colour;
    }
}

void stretch_apply_row(const Stretch *stretch, const float *const values[CHANNELS], size_t count,
                       Colour *colours)
{
    apply_to_row(stretch, values[0], values[1], values[2], count, colours);
}

Colour stretch_apply(const Stretch *stretch, const float values[CHANNELS])
{
    Colour colour = 0;
    apply_to_row(stretch, &values[0], &values[1], &values[2], 1, &colour);
    return colour;
}
