#include "cloud/spectrum.h"

#include "raster/tags.h"

static const char *const ROLES[SPECTRUM_BANDS] = {"blue", "green", "red", "nir", "swir1"};

// After Li et al. (2017): a core's darkest visible band over its brightest, and its red.
static const float LEAST_WHITENESS = 0.7F, LEAST_CORE_RED = 0.07F;
// After Zhu and Woodcock (2012): rock and sand are brighter in the shortwave infrared.
static const float ROCK_NIR_PER_SWIR = 0.75F;
static const float LEAST_SNOW_NIR = 0.11F, LEAST_SNOW_GREEN = 0.1F;
// Ice clouds pass the usual snow index, so what could be cloud must pass a higher one.
static const float SNOW_INDEX = 0.4F, BRIGHT_SNOW_INDEX = 0.6F;

bool spectrum_open(Retrieval *run, Spectrum *spectrum)
{
    for (int band = 0; band < SPECTRUM_BANDS; band++) {
        spectrum->bands[band] = NULL;
        if (tile_job_input(run->job, ROLES[band]) &&
            !(spectrum->bands[band] = retrieval_need_reflectance(run, ROLES[band])))
            return false;
    }
    return true;
}

static inline bool is_white(float blue, float green, float red)
{
    float darkest = clampf(clampf(blue, -INFINITY, green), -INFINITY, red);
    float brightest = clampf(clampf(blue, green, INFINITY), red, INFINITY);
    return darkest > LEAST_WHITENESS * brightest;
}

static void find_saturated(const Retrieval *run, const Spectrum *spectrum, int row, int *flags)
{
    int width = run->grid.width;
    for (int i = 0; i < width; i++)
        flags[i] = 0;
    for (int band = BLUE; band <= NIR; band++) {
        if (!spectrum->bands[band] || !tile_tag(spectrum->bands[band], TAG_SATURATION))
            continue;
        float saturated[LONGEST_ROW];
        tile_get_rows(spectrum->bands[band], TILE_SATURATED, row, 1, saturated);
        // Saturated blue can pass no test of colour, and is nearly always cloud or snow.
        int bits = band == BLUE ? FLAG_SATURATED | FLAG_CLOUD : FLAG_SATURATED;
        for (int i = 0; i < width; i++)
            flags[i] |= saturated[i] > 0 ? bits : 0;
    }
}

// Comparisons with NaN are false, so without a shortwave infrared band nothing is rock or snow.
void spectrum_row(const Retrieval *run, const Spectrum *spectrum, int row, SpectrumRow *result)
{
    float bands[SPECTRUM_BANDS][LONGEST_ROW];
    for (int band = 0; band < SPECTRUM_BANDS; band++)
        retrieval_row(run, spectrum->bands[band], TILE_REFLECTANCE, row, bands[band]);
    find_saturated(run, spectrum, row, result->flags);
    int width = run->grid.width;
    for (int i = 0; i < width; i++) {
        float blue = bands[BLUE][i], green = bands[GREEN][i], red = bands[RED][i];
        float nir = bands[NIR][i], swir = bands[SWIR][i];
        float haze = isnan(green + nir) ? NAN : blue - red / 2;
        bool is_bright =
            ((haze > CORE_HAZE) & is_white(blue, green, red) & (red > LEAST_CORE_RED)) |
            (result->flags[i] & FLAG_CLOUD);
        bool is_water = looks_like_water(red, nir);
        bool is_rock = nir < ROCK_NIR_PER_SWIR * swir;
        bool is_snow =
            ((green - swir) / (green + swir) > (is_bright ? BRIGHT_SNOW_INDEX : SNOW_INDEX)) &
            (nir > LEAST_SNOW_NIR) & (green > LEAST_SNOW_GREEN) & !is_water;
        bool is_core = is_bright & !is_snow & !is_rock & !is_water;
        result->flags[i] = (result->flags[i] & FLAG_SATURATED) | is_core * FLAG_CLOUD |
                           is_water * FLAG_WATER | is_snow * FLAG_SNOW;
        result->haze[i] = haze;
        result->nir[i] = nir;
    }
}
