// The values that a file declares invalid: fill, missing values, and those outside a valid range.
#include <float.h>
#include <math.h>

#include "base/text.h"
#include "scene/declared.h"
#include "scene/pixel_sample.h"

enum { MAX_LISTED = 256, MAX_FILL_CODES = 16 };

// An attribute that was a float, or text with as many digits, is off by at most this share.
static const double FLOAT_PRECISION = 2e-7;

// A range that reaches this many times beyond the stored type is not in physical units.
static const double MAX_OVERSHOOT = 100;

// netCDF leaves these in a variable that has no _FillValue, wherever nothing was written.
static const SampleValue NETCDF_DEFAULT_FILLS[SAMPLE_TYPE_COUNT] = {
    [SAMPLE_UINT8] = NAN,
    [SAMPLE_INT8] = NAN,
    [SAMPLE_UINT16] = UINT16_MAX,
    [SAMPLE_INT16] = -INT16_MAX,
    [SAMPLE_UINT32] = UINT32_MAX,
    [SAMPLE_INT32] = -INT32_MAX,
    [SAMPLE_UINT64] = UINT64_MAX - 1,
    [SAMPLE_INT64] = -INT64_MAX + 1,
    [SAMPLE_FLOAT32] = 0x1.ep122,
    [SAMPLE_FLOAT64] = 0x1.ep122,
};

// An end that is not declared is infinite.
typedef struct {
    double min, max;
} ValidRange;

typedef struct {
    BandAttributes *attributes;
    SceneBand *band;
    SampleType type;
    SampleValue replaced; // the file's nodata if --nodata takes its place, or else NaN
    PixelSample sample;
    bool has_sample;
} InvalidReader;

static const PixelSample *sample_of(InvalidReader *reader)
{
    if (!reader->has_sample)
        pixel_sample_take(reader->attributes->band, reader->band, &reader->sample);
    reader->has_sample = true;
    return &reader->sample;
}

static bool is_same(SampleType type, SampleValue first, SampleValue second)
{
    double precision = type == SAMPLE_FLOAT32 ? FLOAT_PRECISION : DBL_EPSILON;
    bool is_exact = !SAMPLE_TRAITS[type].is_float && SAMPLE_TRAITS[type].size < sizeof(int64_t);
    return first == second || (!is_exact && fabsl(first - second) <= precision * fabsl(second));
}

bool band_add_missing(SceneBand *band, SampleType type, SampleValue value)
{
    if (!isfinite(value) || !sample_holds(type, value))
        return true;
    if (type == SAMPLE_FLOAT32)
        value = (float)value;
    if (!band->has_nodata) {
        band->has_nodata = true;
        band->nodata = value;
    }
    bool is_known = is_same(type, band->nodata, value) ||
                    (band->has_valid_range && (value < band->min_valid || value > band->max_valid));
    for (int i = 0; i < band->missing_count; i++)
        is_known |= is_same(type, band->missing[i], value);
    if (is_known)
        return true;
    if (band->missing_count == BAND_MAX_MISSING)
        return false;
    band->missing[band->missing_count++] = (double)value;
    return true;
}

// An attribute can keep the sign that the pixels' type has in the file.
static SampleValue as_stored(const InvalidReader *reader, SampleValue value)
{
    bool may_wrap =
        SAMPLE_TRAITS[reader->type].size == 1 || attribute_text(reader->attributes, "_Unsigned")[0];
    bool is_wider = !reader->band->has_other_sign && !declared_is_original(reader->attributes);
    return may_wrap && !is_wider ? value_with_sign_of(reader->type, value) : value;
}

static void read_nodata(InvalidReader *reader, const SceneOverrides *given)
{
    SceneBand *band = reader->band;
    SampleValue declared = NAN;
    bool is_declared = gdal_nodata(reader->attributes->band, &declared);
    declared = as_stored(reader, declared);
    bool is_given = given->has_nodata && sample_holds(reader->type, given->nodata);
    band->has_nodata = is_given || (is_declared && sample_holds(reader->type, declared));
    band->nodata = is_given ? given->nodata : declared;
    reader->replaced = is_given && is_declared ? declared : NAN;
}

static double packed(const SceneBand *band, double physical)
{
    return (physical - band->offset) / band->scale;
}

// How far packed() may be off, since the attributes are rounded.
static double packing_error(const SceneBand *band, double physical)
{
    return 2 * FLOAT_PRECISION * (fabs(physical) + fabs(band->offset)) / fabs(band->scale);
}

static ValidRange packed_range(const SceneBand *band, ValidRange physical)
{
    double low = band->scale > 0 ? physical.min : physical.max;
    double high = band->scale > 0 ? physical.max : physical.min;
    return (ValidRange){packed(band, low) - packing_error(band, low),
                        packed(band, high) + packing_error(band, high)};
}

// Fill codes are few, so a range that leaves out most of the different values is not the pixels'.
static bool is_contradicted(InvalidReader *reader, ValidRange range)
{
    const PixelSample *sample = sample_of(reader);
    return 4 * pixel_sample_distinct(sample, range.min, range.max) <
           pixel_sample_distinct(sample, -INFINITY, INFINITY);
}

static bool suits_type(ValidRange range, SampleType type)
{
    double min = (double)SAMPLE_TRAITS[type].min;
    double max = (double)SAMPLE_TRAITS[type].max;
    return range.min <= max && range.max >= min &&
           (isinf(range.min) || range.min >= -MAX_OVERSHOOT * max) &&
           (isinf(range.max) || range.max <= MAX_OVERSHOOT * max);
}

static bool is_whole(ValidRange range)
{
    return range.min == trunc(range.min) && range.max == trunc(range.max);
}

// CF wants the range of a packed variable in the variable's type and stored units. One in a type of
// fractions is in physical units. Files break both rules, and copies lose the type.
static bool is_physical(InvalidReader *reader, const char *name, ValidRange range)
{
    const SampleTraits *traits = &SAMPLE_TRAITS[reader->type];
    if (!band_is_scaled(reader->band))
        return false;
    if (!traits->is_float && !is_whole(range))
        return true;
    ValidRange converted = packed_range(reader->band, range);
    if (declared_is_hdf4(reader->attributes) || !suits_type(converted, reader->type))
        return false;
    GDALDataType type = attribute_type(reader->attributes, name);
    bool is_float = GDALDataTypeIsFloating(type);
    if ((size_t)GDALGetDataTypeSizeBytes(type) == traits->size && is_float == traits->is_float)
        return false;
    // Nobody packs a variable into the three numbers from -1 to 1.
    bool is_likely = !traits->is_float && (is_float || range.max - range.min <= 2);
    ValidRange likely = is_likely ? converted : range;
    ValidRange other = is_likely ? range : converted;
    bool is_overruled = is_contradicted(reader, likely) && !is_contradicted(reader, other);
    return is_likely != is_overruled;
}

// A copy of floats may have been unscaled, and any copy may hold other values than its original.
static bool fit_to_copy(InvalidReader *reader, ValidRange *range)
{
    if (!SAMPLE_TRAITS[reader->type].is_float) {
        const PixelSample *sample = sample_of(reader);
        return declared_is_hdf4(reader->attributes) || !is_contradicted(reader, *range) ||
               (band_is_scaled(reader->band) &&
                pixel_sample_distinct(sample, -INFINITY, INFINITY) <= MAX_FILL_CODES);
    }
    double scale = attribute_number(reader->attributes, "scale_factor");
    double offset = attribute_number(reader->attributes, "add_offset");
    offset = isnan(offset) ? 0 : offset;
    double ends[] = {scale * range->min + offset, scale * range->max + offset};
    double error = fabs(scale) / 2;
    ValidRange unscaled = {fmin(ends[0], ends[1]) - error, fmax(ends[0], ends[1]) + error};
    bool may_be_unscaled = !band_is_scaled(reader->band) && fabs(scale) < 1 && is_whole(*range) &&
                           range->max - range->min > 2;
    if (may_be_unscaled && !is_contradicted(reader, unscaled))
        *range = unscaled;
    return !is_contradicted(reader, *range);
}

// The text of an end such as 0.1 may lie just inside the float that it stands for.
static double widened(double end, double direction)
{
    return (float)end == end ? end : end + direction * FLOAT_PRECISION * fabs(end);
}

static void set_range(InvalidReader *reader, ValidRange range)
{
    if (reader->type == SAMPLE_FLOAT32)
        range = (ValidRange){widened(range.min, -1), widened(range.max, 1)};
    else if (!SAMPLE_TRAITS[reader->type].is_float)
        range = (ValidRange){ceil(range.min) + 0.0, floor(range.max) + 0.0};
    reader->band->has_valid_range = true;
    reader->band->min_valid = fmax(range.min, -DBL_MAX);
    reader->band->max_valid = fmin(range.max, DBL_MAX);
}

// GDAL opens a VRT's netCDF source itself, and then blanks what lies outside the range as written.
static bool is_blanked_by_gdal(const BandAttributes *attributes)
{
    while (attributes->source && attributes->source->source)
        attributes = attributes->source;
    return attributes->source && !attributes->source_has_options &&
           attributes_come_from(attributes, "netCDF");
}

static bool read_valid_range(InvalidReader *reader, TileError *error)
{
    const BandAttributes *attributes = reader->attributes;
    double ends[] = {NAN, NAN};
    const char *name = "valid_range";
    if (attribute_numbers(attributes, name, ends, COUNT_OF(ends)) != COUNT_OF(ends)) {
        ends[0] = attribute_number(attributes, "valid_min");
        ends[1] = attribute_number(attributes, "valid_max");
        name = isnan(ends[1]) ? "valid_min" : "valid_max";
    }
    if (isnan(ends[0]) && isnan(ends[1]))
        return true;
    ValidRange range = {isnan(ends[0]) ? -INFINITY : ends[0], isnan(ends[1]) ? INFINITY : ends[1]};
    if (range.max < range.min || (range.max < 0 && !band_is_scaled(reader->band)))
        range.max = (double)as_stored(reader, range.max);
    if (range.min >= range.max)
        return true;
    if (is_physical(reader, name, range)) {
        if (isfinite(range.max - range.min) && is_blanked_by_gdal(attributes))
            return fail(error, "GDAL misreads the valid range of its netCDF source, which is in "
                               "physical units; cut that file itself");
        range = packed_range(reader->band, range);
    }
    if (declared_is_original(attributes) || fit_to_copy(reader, &range))
        set_range(reader, range);
    reader->has_sample = false;
    return true;
}

static bool add_missing(InvalidReader *reader, SampleValue value, TileError *error)
{
    return is_same(reader->type, value, reader->replaced) ||
           band_add_missing(reader->band, reader->type, value) ||
           fail(error, "declares more than the limit of %d missing values; give it a valid_range",
                BAND_MAX_MISSING + 1);
}

static bool lies_among_values(InvalidReader *reader, double value)
{
    const PixelSample *sample = sample_of(reader);
    return sample->count > 0 && sample->values[0] < value &&
           value < sample->values[sample->count - 1];
}

// CF wants a missing value packed too. One that is a float may be physical, and then it packs to a
// whole number that does not lie among the real values.
static bool add_missing_value(InvalidReader *reader, double value, TileError *error)
{
    SceneBand *band = reader->band;
    SampleValue stored = as_stored(reader, value);
    double converted = rint(packed(band, value));
    bool may_be_physical =
        band_is_scaled(band) && !SAMPLE_TRAITS[reader->type].is_float &&
        sample_holds(reader->type, converted) &&
        value != attribute_number(reader->attributes, "_FillValue") &&
        !GDALDataTypeIsInteger(attribute_type(reader->attributes, "missing_value"));
    if (!may_be_physical ||
        (sample_holds(reader->type, stored) && lies_among_values(reader, converted)))
        return add_missing(reader, stored, error);
    bool is_only_physical = pixel_sample_count(sample_of(reader), converted, converted) > 0;
    if (is_only_physical && band->has_nodata && band->nodata == stored)
        band->has_nodata = false;
    return (is_only_physical || add_missing(reader, stored, error)) &&
           add_missing(reader, converted, error);
}

// A copy that was unscaled keeps the attributes, which then give its missing values packed.
static bool add_unscaled_value(InvalidReader *reader, double value, TileError *error)
{
    const BandAttributes *attributes = reader->attributes;
    double scale = attribute_number(attributes, "scale_factor");
    double offset = attribute_number(attributes, "add_offset");
    double unscaled = value * (isnan(scale) ? 1 : scale) + (isnan(offset) ? 0 : offset);
    bool may_be_unscaled = SAMPLE_TRAITS[reader->type].is_float &&
                           !declared_is_original(attributes) && !band_is_scaled(reader->band);
    return !may_be_unscaled || add_missing(reader, unscaled, error);
}

static bool read_missing_values(InvalidReader *reader, TileError *error)
{
    static const char *const FILLS[] = {"_FillValue", "FillValue", "Fill_Value", "MissingValue"};
    const BandAttributes *attributes = reader->attributes;
    for (size_t i = 0; i < COUNT_OF(FILLS); i++)
        if (!add_missing(reader, as_stored(reader, attribute_number(attributes, FILLS[i])), error))
            return false;
    double values[MAX_LISTED];
    int count = attribute_numbers(attributes, "missing_value", values, MAX_LISTED);
    if (count > MAX_LISTED)
        return fail(error, "lists more than the limit of %d missing values", MAX_LISTED);
    for (int i = 0; i < count; i++)
        if (!add_missing_value(reader, values[i], error) ||
            !add_unscaled_value(reader, values[i], error))
            return false;
    bool is_netcdf = attributes_come_from(attributes, "netCDF") ||
                     attribute_text(attributes, "_NCProperties")[0];
    // GDAL reports the default itself, unless there is a missing_value.
    bool has_default_fill = is_netcdf && !attribute_text(attributes, "_FillValue")[0] &&
                            !attribute_text(attributes, "_Unsigned")[0] &&
                            (count > 0 || !reader->band->has_nodata);
    return !has_default_fill || add_missing(reader, NETCDF_DEFAULT_FILLS[reader->type], error);
}

bool declared_invalid_values(BandAttributes *attributes, const SceneOverrides *given,
                             SceneBand *band, TileError *error)
{
    InvalidReader reader = {
        .attributes = attributes, .band = band, .type = band_sample_type(attributes->band, band)};
    read_nodata(&reader, given);
    return read_valid_range(&reader, error) && read_missing_values(&reader, error);
}
