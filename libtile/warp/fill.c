#include "warp/fill.h"

#include <float.h>

enum { HALF_FLOAT_DIGITS = 11, HALF_FLOAT_MAX = 65504, HALF_FLOAT_MIN_STEP_EXPONENT = -24 };

// GDAL allows four single-precision steps. A nodata value near the end of the floats is often
// written with too few digits even for that.
double fill_tolerance(SampleValue fill)
{
    double size = isfinite(fill) ? fabs((double)fill) : 0;
    return size * (size > MAX_REAL_FLOAT ? 1 - MAX_REAL_FLOAT / FLT_MAX : 4 * FLT_EPSILON);
}

bool fill_goes_beyond_nodata(const SceneBand *band)
{
    return band->has_valid_range || band->missing_count > 0;
}

// As a double, the largest 64-bit integer rounds up to a value past itself.
static SampleValue missing_as_sample(double missing, SampleType type)
{
    SampleValue max = SAMPLE_TRAITS[type].max;
    return missing == (double)max ? max : missing;
}

static void drop_impossible_missing(SceneBand *band, SampleType type)
{
    int kept = 0;
    for (int i = 0; i < band->missing_count; i++) {
        SampleValue value = missing_as_sample(band->missing[i], type);
        bool is_nodata = band->has_nodata && value == band->nodata;
        if (isfinite(value) && sample_holds(type, value) && !is_nodata)
            band->missing[kept++] = band->missing[i];
    }
    band->missing_count = kept;
}

// Floats can always say NaN. Integers use a value that the range or the missing values leave free.
void fill_settle(SceneBand *band, SampleType type)
{
    const SampleTraits *traits = &SAMPLE_TRAITS[type];
    band->has_nodata &= sample_holds(type, band->nodata);
    drop_impossible_missing(band, type);
    if (band->has_nodata) {
        band->nodata = type == SAMPLE_FLOAT32 ? (float)band->nodata : band->nodata;
        return;
    }
    band->has_valid_range &= band->min_valid > traits->min || band->max_valid < traits->max;
    band->has_nodata = traits->is_float || fill_goes_beyond_nodata(band);
    if (traits->is_float)
        band->nodata = NAN;
    else if (band->has_valid_range)
        band->nodata = band->max_valid < traits->max ? traits->max : traits->min;
    else if (band->missing_count > 0)
        band->nodata = missing_as_sample(band->missing[0], type);
    else
        band->nodata = 0;
}

static void add_missing(SceneBand *band, double value)
{
    if (band->missing_count < BAND_MAX_MISSING)
        band->missing[band->missing_count++] = value;
}

// A fill past the largest half float is stored as an infinity, or as that largest value. One that
// is too small for a half float must not turn zero into fill.
static void add_half_floats_beside(SceneBand *band, double fill)
{
    int exponent = 0;
    frexp(fill, &exponent);
    if (!isfinite(fill) || exponent - HALF_FLOAT_DIGITS < HALF_FLOAT_MIN_STEP_EXPONENT)
        return;
    double step = ldexp(1, exponent - HALF_FLOAT_DIGITS);
    if (fabs(fill) > HALF_FLOAT_MAX) {
        add_missing(band, copysign(HALF_FLOAT_MAX, fill));
    } else if (fmod(fill, step) != 0) {
        add_missing(band, floor(fill / step) * step);
        add_missing(band, ceil(fill / step) * step);
    }
}

void fill_add_half_floats(SceneBand *band)
{
    int declared = band->missing_count;
    if (band->has_nodata)
        add_half_floats_beside(band, (double)band->nodata);
    for (int i = 0; i < declared; i++)
        add_half_floats_beside(band, band->missing[i]);
}

// Blanks the values from `min` to `max`, or if not `is_inside` all the others.
static void blank_range(const SceneBand *band, SampleType type, double min, double max,
                        bool is_inside, void *pixels, size_t count)
{
    switch (type) {
#define BLANK(TYPE, Sample)                                                                        \
    case TYPE: {                                                                                   \
        const Sample nodata = (Sample)band->nodata;                                                \
        for (size_t i = 0; i < count; i++) {                                                       \
            double value = (double)((Sample *)pixels)[i];                                          \
            if ((value < min || value > max) != is_inside)                                         \
                ((Sample *)pixels)[i] = nodata;                                                    \
        }                                                                                          \
        break;                                                                                     \
    }
        EACH_SAMPLE_TYPE(BLANK)
    default:
        break;
    }
}

// The float that stands for a limit of 0.1 is a little above 0.1, and is still within the limit.
static double as_stored(double limit, SampleType type)
{
    return type == SAMPLE_FLOAT32 ? (float)limit : limit;
}

void fill_blank(const SceneBand *band, SampleType type, void *pixels, size_t count)
{
    if (band->has_valid_range)
        blank_range(band, type, as_stored(band->min_valid, type), as_stored(band->max_valid, type),
                    false, pixels, count);
    for (int i = 0; i < band->missing_count; i++) {
        double missing = band->missing[i];
        double tolerance = SAMPLE_TRAITS[type].is_float ? fill_tolerance(missing) : 0;
        blank_range(band, type, missing - tolerance, missing + tolerance, true, pixels, count);
    }
}
