#include "cloud/spectrum.h"

#include <math.h>

#include "common/cloud_flags.h"

static const char *const ROLES[SPECTRUM_BANDS] = {"blue",  "green",  "red",    "nir",
                                                  "swir1", "cirrus", "thermal"};

// What clear air adds to the first four, so that the same tests serve surface reflectance.
static const float CLEAR_AIR[] = {0.065F, 0.035F, 0.02F, 0.01F};

// After Li et al. (2017): a core's darkest visible band over its brightest, and its red.
static const float MIN_WHITENESS = 0.7F, MIN_CORE_RED = 0.07F;
// After Zhu and Woodcock (2012): rock and sand are brighter in the shortwave infrared.
static const float ROCK_NIR_PER_SWIR = 0.75F;
static const float MIN_SNOW_NIR = 0.11F, MIN_SNOW_GREEN = 0.1F;
// Ice clouds pass the usual snow index, so what could be cloud must pass a higher one.
static const float SNOW_INDEX = 0.4F, BRIGHT_SNOW_INDEX = 0.6F;

// Snow is seldom so cold by day, nor seen so well through the band that water vapour darkens.
static const float MAX_SNOW_CIRRUS = 0.08F, MIN_SNOW_KELVIN = 240, MIN_ICE_CLOUD_SWIR = 0.1F;
// Ice absorbs in the near infrared and drops do not. This is all that four bands show of it.
static const float ICE_NIR_PER_RED = 0.85F;
// No cloud's top is so warm.
static const float MAX_CLOUD_KELVIN = 305;
// A glacier's ice is brighter in blue than the muddiest river. Rock in a mountain's shadow is as
// bright in the shortwave infrared as in the near infrared, where water is far darker.
static const float MAX_WATER_BLUE = 0.22F, MAX_WATER_SWIR = 0.03F, WATER_SWIR_PER_NIR = 0.85F;

bool spectrum_open(Frame *frame, int margin, Spectrum *spectrum)
{
    spectrum->width = frame->grid.width + 2 * margin;
    for (int i = 0; i < MAX_ROW; i++)
        spectrum->blank[i] = NAN;
    for (int band = 0; band < SPECTRUM_BANDS; band++) {
        const Tile **tile = &spectrum->bands[band];
        if (!frame_want_around(frame, ROLES[band], margin, tile))
            return false;
        if (!*tile || tile_has(*tile, band == THERMAL ? TILE_TEMPERATURE : TILE_REFLECTANCE))
            continue;
        if (band <= NIR)
            return frame_need_reflectance(frame, ROLES[band]);
        *tile = NULL;
    }
    return true;
}

static inline bool is_white(float blue, float green, float red)
{
    float darkest = blue < green ? blue : green;
    darkest = red < darkest ? red : darkest;
    float brightest = blue > green ? blue : green;
    brightest = red > brightest ? red : brightest;
    return darkest > MIN_WHITENESS * brightest;
}

TILE_VECTOR_CLONES static void find_saturated(const Spectrum *spectrum, int row, int *flags)
{
    int width = spectrum->width;
    for (int i = 0; i < width; i++)
        flags[i] = 0;
    for (int band = BLUE; band <= NIR; band++) {
        if (!spectrum->bands[band] || !tile_tag(spectrum->bands[band], "SATURATION"))
            continue;
        float saturated[MAX_ROW];
        tile_get_rows(spectrum->bands[band], TILE_SATURATED, row, 1, saturated);
        // Saturated blue can pass no test of colour, and is nearly always cloud or snow.
        int bits = band == BLUE ? FLAG_SATURATED | FLAG_CLOUD : FLAG_SATURATED;
        for (int i = 0; i < width; i++)
            flags[i] |= saturated[i] > 0 ? bits : 0;
    }
}

// The tests below take no branch, so that their loops become vector code.

TILE_VECTOR_CLONES static void find_cores(const float *const *bands, int width, int *restrict flags,
                                          float *restrict hazes)
{
    for (int i = 0; i < width; i++) {
        float blue = bands[BLUE][i], green = bands[GREEN][i], red = bands[RED][i];
        float haze = blue - red / 2;
        bool is_core = (haze > CORE_HAZE) & is_white(blue, green, red) & (red > MIN_CORE_RED) &
                       !(bands[THERMAL][i] > MAX_CLOUD_KELVIN);
        flags[i] |= is_core ? FLAG_CLOUD : 0;
        hazes[i] = isnan(green + bands[NIR][i]) ? NAN : haze;
    }
}

TILE_VECTOR_CLONES static void find_snow_and_rock(const float *const *bands, int width,
                                                  int *restrict flags)
{
    for (int i = 0; i < width; i++) {
        float green = bands[GREEN][i], nir = bands[NIR][i], swir = bands[SWIR][i];
        float min_index = flags[i] & FLAG_CLOUD ? BRIGHT_SNOW_INDEX : SNOW_INDEX;
        bool is_high = (bands[CIRRUS][i] > MAX_SNOW_CIRRUS) | (bands[THERMAL][i] < MIN_SNOW_KELVIN);
        bool is_ice_cloud = is_high & (swir > MIN_ICE_CLOUD_SWIR);
        bool is_snow = !is_ice_cloud & (green - swir > min_index * (green + swir)) &
                       (nir > MIN_SNOW_NIR) & (green > MIN_SNOW_GREEN);
        bool is_rock = nir < ROCK_NIR_PER_SWIR * swir;
        flags[i] =
            (flags[i] & ((is_snow | is_rock) ? ~FLAG_CLOUD : ~0)) | (is_snow ? FLAG_SNOW : 0);
    }
}

TILE_VECTOR_CLONES static void find_ice(const float *const *bands, int width, int *restrict flags)
{
    for (int i = 0; i < width; i++) {
        bool is_ice = (flags[i] == FLAG_CLOUD) & (bands[NIR][i] < ICE_NIR_PER_RED * bands[RED][i]);
        flags[i] = is_ice ? FLAG_SNOW : flags[i];
    }
}

TILE_VECTOR_CLONES static void find_water(const float *const *bands, int width, int *restrict flags)
{
    for (int i = 0; i < width; i++) {
        float swir = bands[SWIR][i];
        bool is_rock = (swir > MAX_WATER_SWIR) & (swir > WATER_SWIR_PER_NIR * bands[NIR][i]);
        bool is_water = looks_like_water(bands[RED][i], bands[NIR][i]) & !is_rock &
                        !(bands[BLUE][i] > MAX_WATER_BLUE);
        flags[i] = is_water ? (flags[i] & FLAG_SATURATED) | FLAG_WATER : flags[i];
    }
}

TILE_VECTOR_CLONES static void read_band(const Spectrum *spectrum, int band, int row,
                                         float *restrict values)
{
    const Tile *tile = spectrum->bands[band];
    tile_get_rows(tile, band == THERMAL ? TILE_TEMPERATURE : TILE_REFLECTANCE, row, 1, values);
    bool lacks_air = band <= NIR && tag_is(tile, "QUANTITY", "sr");
    for (int i = 0; lacks_air && i < spectrum->width; i++)
        values[i] += CLEAR_AIR[band];
}

void spectrum_row(const Spectrum *spectrum, int row, SpectrumRow *result)
{
    const float **bands = result->bands;
    for (int band = 0; band < SPECTRUM_BANDS; band++) {
        bands[band] = spectrum->bands[band] ? result->values[band] : spectrum->blank;
        if (spectrum->bands[band])
            read_band(spectrum, band, row, result->values[band]);
    }
    find_saturated(spectrum, row, result->flags);
    find_cores(bands, spectrum->width, result->flags, result->haze);
    (spectrum->bands[SWIR] ? find_snow_and_rock : find_ice)(bands, spectrum->width, result->flags);
    find_water(bands, spectrum->width, result->flags);
}
