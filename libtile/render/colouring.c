#include "render/colouring.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "render/class_names.h"

enum { MAX_SAMPLES = 200000, STEPS_TO_ROUND_TO = 10 };

static const double TAIL_SHARE = 0.02;
static const uint32_t ALL_BITS = UINT32_MAX;
static const Colour OTHER_COLOUR = 0x808080;

static const Colour GREY[RAMP_STOPS] = {0x000000, 0x3c3c3c, 0x6a6a6a, 0x949494,
                                        0xbababa, 0xdedede, 0xffffff};
static const Colour GENERAL[RAMP_STOPS] = {0x3b0f5c, 0x423c85, 0x30688e, 0x22908c,
                                           0x3db874, 0x96d644, 0xfbe72a};
static const Colour INDEX[RAMP_STOPS] = {0x3f6ea6, 0xa8875f, 0xe3cf96, 0xc3d672,
                                         0x6fb348, 0x277f35, 0x06431f};
static const Colour CANOPY[RAMP_STOPS] = {0xb89468, 0xeadf9c, 0xb5d36b, 0x74b54b,
                                          0x3a9440, 0x166d31, 0x053d1d};
static const Colour WATER[RAMP_STOPS] = {0x6b4312, 0xb07f3c, 0xe2c88f, 0xf2f0e6,
                                         0x92c5de, 0x3c86c0, 0x0b3a78};
static const Colour HEAT[RAMP_STOPS] = {0x120b35, 0x4b126b, 0x8a2369, 0xc63d4e,
                                        0xef7220, 0xfab62a, 0xfbf8a8};
static const Colour CHANGE[RAMP_STOPS] = {0x7f3b08, 0xc98a3a, 0xecd49c, 0xf5f5f0,
                                          0xa6dbd0, 0x3a9c8f, 0x01493f};

// Fixed ranges let pictures of different dates be compared. An empty one follows the values.
static const struct {
    const char *quantity;
    const Colour *ramp;
    double low, high;
} RAMPS[] = {
    {"ndvi", INDEX, -0.2, 1},   {"evi", INDEX, -0.2, 1},   {"savi", INDEX, -0.2, 1},
    {"nbr", CANOPY, -0.4, 0.8}, {"lai", CANOPY, 0, 6},     {"fvc", CANOPY, 0, 1},
    {"fapar", CANOPY, 0, 1},    {"ndwi", WATER, -1, 1},    {"mndwi", WATER, -1, 1},
    {"lst", HEAT, 0, 0},        {"bt", HEAT, 0, 0},        {"aod", HEAT, 0, 0},
    {"counts", GREY, 0, 0},     {"toa", GREY, 0, 0},       {"sr", GREY, 0, 0},
    {"slope", CHANGE, 0, 0},    {"anomaly", CHANGE, 0, 0}, {"magnitude", CHANGE, 0, 0},
    {"z", CHANGE, -3, 3},
};

static const ValueClass CLOUD_CLASSES[] = {
    {1, 1, 0xf4f4f4, "cloud"}, {2, 2, 0x3d3d46, "shadow"},      {8, 8, 0x8fe3f0, "snow"},
    {4, 4, 0x2f6fc0, "water"}, {16, 16, 0xe0402f, "saturated"}, {0, 0, 0x7fae62, "clear"},
};
static const ValueClass LANDSAT_C2_CLASSES[] = {
    {8, 8, 0xf4f4f4, "cloud"},      {16, 16, 0x3d3d46, "shadow"}, {4, 4, 0xc9b8e8, "cirrus"},
    {2, 2, 0xc4c4c4, "near cloud"}, {32, 32, 0x8fe3f0, "snow"},   {128, 128, 0x2f6fc0, "water"},
    {0, 0, 0x7fae62, "clear"},
};
static const ValueClass HLS_CLASSES[] = {
    {2, 2, 0xf4f4f4, "cloud"},      {8, 8, 0x3d3d46, "shadow"}, {1, 1, 0xc9b8e8, "cirrus"},
    {4, 4, 0xc4c4c4, "near cloud"}, {16, 16, 0x8fe3f0, "snow"}, {32, 32, 0x2f6fc0, "water"},
    {0, 0, 0x7fae62, "clear"},
};
static const ValueClass SCL_CLASSES[] = {
    {15, 1, 0xe0402f, "defective"},     {15, 2, 0x1f1f1f, "dark"},
    {15, 3, 0x5c4630, "shadow"},        {15, 4, 0x4f9a3f, "vegetation"},
    {15, 5, 0xe6cf7a, "not vegetated"}, {15, 6, 0x2f6fc0, "water"},
    {15, 8, 0xc4c4c4, "likely cloud"},  {15, 9, 0xf4f4f4, "cloud"},
    {15, 10, 0xc9b8e8, "cirrus"},       {15, 11, 0x8fe3f0, "snow"},
    {0, 0, 0x808080, "unclassified"},
};
static const struct {
    const char *tag, *value;
    const ValueClass *classes;
    size_t count;
} SCHEMES[] = {
    {TAG_BAND, "cloud", CLOUD_CLASSES, COUNT_OF(CLOUD_CLASSES)},
    {TAG_FLAG_SCHEME, "landsat-c2", LANDSAT_C2_CLASSES, COUNT_OF(LANDSAT_C2_CLASSES)},
    {TAG_FLAG_SCHEME, "hls-fmask", HLS_CLASSES, COUNT_OF(HLS_CLASSES)},
    {TAG_FLAG_SCHEME, "sentinel2-scl", SCL_CLASSES, COUNT_OF(SCL_CLASSES)},
};

static const Colour DISTINCT[MAX_CLASSES] = {
    0x3b78b5, 0xf08a2c, 0x4ca344, 0xd23f3a, 0x9169bd, 0x8a5a48, 0xe27fc0, 0xbcbd35,
    0x2bbccc, 0xaac7e8, 0xfcc287, 0xa0dc92, 0xf7a3a0, 0x2a3b78, 0x1d5e3a, 0xf5e663};

static int compare_floats(const void *first, const void *second)
{
    float a = *(const float *)first;
    float b = *(const float *)second;
    return (a > b) - (a < b);
}

bool sample_draw(const float *plane, size_t count, ValueSample *sample)
{
    size_t valid = 0;
    for (size_t i = 0; i < count; i++)
        valid += isfinite(plane[i]) != 0;
    size_t stride = (valid / MAX_SAMPLES + 1) | 1;
    sample->values = calloc(MAX_SAMPLES + 1, sizeof *sample->values);
    if (!sample->values)
        return false;
    for (size_t i = 0, seen = 0; i < count; i++)
        if (isfinite(plane[i]) && seen++ % stride == 0)
            sample->values[sample->count++] = plane[i];
    qsort(sample->values, sample->count, sizeof *sample->values, compare_floats);
    return true;
}

double sample_quantile(ValueSample sample, double share)
{
    return sample.count ? sample.values[(size_t)(share * (double)(sample.count - 1))] : 0;
}

double round_step(double max)
{
    double power = pow(10, floor(log10(max)));
    return power * (max >= 5 * power ? 5 : max >= 2 * power ? 2 : 1);
}

static void fit_range(Colouring *colouring, ValueSample sample)
{
    double low = sample_quantile(sample, TAIL_SHARE);
    double high = sample_quantile(sample, 1 - TAIL_SHARE);
    if (low == high) {
        low = sample_quantile(sample, 0);
        high = sample_quantile(sample, 1);
    }
    // White stands for no change.
    if (colouring->ramp == CHANGE) {
        high = fmax(-low, high);
        low = -high;
    }
    if (low == high) {
        double margin = low == 0 ? 1 : fabs(low) / 2;
        low -= margin;
        high += margin;
    }
    double step = round_step((high - low) / STEPS_TO_ROUND_TO);
    colouring->low = floor(low / step) * step;
    colouring->high = ceil(high / step) * step;
}

static Colouring choose_ramp(const MosaicBand *band, ValueSample sample, const double *range)
{
    Colouring colouring = {.ramp = GENERAL};
    for (size_t i = 0; i < COUNT_OF(RAMPS); i++)
        if (tags_equal(band->header.tags, TAG_QUANTITY, RAMPS[i].quantity) &&
            !strstr(band->label, "uncertainty"))
            colouring =
                (Colouring){.ramp = RAMPS[i].ramp, .low = RAMPS[i].low, .high = RAMPS[i].high};
    if (range) {
        colouring.low = range[0];
        colouring.high = range[1];
    } else if (colouring.low == colouring.high) {
        fit_range(&colouring, sample);
    }
    return colouring;
}

static uint32_t bits_of(double value)
{
    return (uint32_t)(int64_t)fmax(INT32_MIN, fmin(value, UINT32_MAX));
}

static Colour palette_colour(const Raster *header, uint32_t index)
{
    size_t colours = (size_t)1 << (CHANNEL_BITS * SAMPLE_TRAITS[header->type].size);
    Colour colour = 0;
    for (size_t i = 0; i < CHANNELS; i++)
        colour =
            colour << CHANNEL_BITS | header->palette[i * colours + index % colours] >> CHANNEL_BITS;
    return colour;
}

// The end of the run of equal values that starts at `first`.
static size_t run_end(ValueSample sample, size_t first)
{
    size_t end = first;
    while (end < sample.count && sample.values[end] == sample.values[first])
        end++;
    return end;
}

static size_t count_runs(ValueSample sample, size_t shortest)
{
    size_t count = 0;
    for (size_t at = 0, end; at < sample.count; at = end) {
        end = run_end(sample, at);
        count += end - at >= shortest;
    }
    return count;
}

static bool has_colour(const Colouring *colouring, Colour colour)
{
    for (size_t i = 0; i < colouring->class_count; i++)
        if (colouring->classes[i].colour == colour)
            return true;
    return false;
}

// Classes get the usual colours of their names, and no two the same. Beside those, the others pass
// over the first of DISTINCT, which could be taken for water, crops, plants and towns.
static void choose_class_colours(Colouring *colouring)
{
    enum { FIRST_UNUSUAL = 4 };
    ValueClass *end = colouring->classes + colouring->class_count;
    size_t next = 0;
    for (ValueClass *class = colouring->classes; class < end; class ++) {
        Colour usual = 0;
        if (class_usual_colour(class->label, &usual) && !has_colour(colouring, usual)) {
            class->colour = usual;
            next = FIRST_UNUSUAL;
        }
    }
    for (ValueClass *class = colouring->classes; class < end; class ++)
        if (class->colour == 0)
            class->colour = DISTINCT[next++ % MAX_CLASSES];
}

static ValueClass class_of(const Raster *header, const Tags *names, double value)
{
    ValueClass class = {.mask = ALL_BITS, .bits = bits_of(value)};
    const char *name = class_name(names, value);
    if (!name || !text_format(class.label, sizeof class.label, "%s", name))
        text_format(class.label, sizeof class.label, "%.9g", value);
    if (header->palette)
        class.colour = palette_colour(header, class.bits);
    return class;
}

// A class for each of the commonest values.
static Colouring list_values(const MosaicBand *band, ValueSample sample)
{
    Colouring colouring = {.palette_holder = band->header.palette ? &band->header : NULL};
    Tags *names = class_names_read(band->header.tags);
    size_t shortest = 1;
    while (count_runs(sample, shortest) > MAX_CLASSES && count_runs(sample, 2 * shortest) > 0)
        shortest *= 2;
    for (size_t at = 0, end; at < sample.count && colouring.class_count < MAX_CLASSES; at = end) {
        end = run_end(sample, at);
        if (end - at >= shortest)
            colouring.classes[colouring.class_count++] =
                class_of(&band->header, names, sample.values[at]);
    }
    json_decref(names);
    if (!colouring.palette_holder)
        choose_class_colours(&colouring);
    if (!colouring.palette_holder && count_runs(sample, 1) > colouring.class_count)
        colouring.classes[colouring.class_count++] = (ValueClass){0, 0, OTHER_COLOUR, "other"};
    return colouring;
}

// A picture holds floats, so a key could not name larger codes exactly.
static bool has_key(const MosaicBand *band, ValueSample sample)
{
    double largest = fmax(-sample_quantile(sample, 0), sample_quantile(sample, 1));
    return band->kind == VALUES_CODES && !raster_has_ordered_codes(&band->header) &&
           largest < MAX_EXACT_FLOAT;
}

Colouring colouring_choose(const MosaicBand *band, ValueSample sample, const double *range)
{
    if (!has_key(band, sample) || range)
        return choose_ramp(band, sample, range);
    for (size_t i = 0; i < COUNT_OF(SCHEMES); i++) {
        if (tags_equal(band->header.tags, SCHEMES[i].tag, SCHEMES[i].value)) {
            Colouring colouring = {.class_count = SCHEMES[i].count};
            memcpy(colouring.classes, SCHEMES[i].classes, SCHEMES[i].count * sizeof(ValueClass));
            return colouring;
        }
    }
    return list_values(band, sample);
}

static Colour ramp_colour(const Colour *ramp, double share)
{
    double place = (share > 0 ? share < 1 ? share : 1 : 0) * (RAMP_STOPS - 1);
    int stop = place < RAMP_STOPS - 1 ? (int)place : RAMP_STOPS - 2;
    Colour colour = 0;
    for (int shift = 0; shift < CHANNELS * CHANNEL_BITS; shift += CHANNEL_BITS) {
        double from = (uint8_t)(ramp[stop] >> shift);
        double to = (uint8_t)(ramp[stop + 1] >> shift);
        colour |= (Colour)lrint(from + (to - from) * (place - stop)) << shift;
    }
    return colour;
}

Colour colouring_apply(const Colouring *colouring, double value)
{
    if (colouring->ramp)
        return ramp_colour(colouring->ramp,
                           (value - colouring->low) / (colouring->high - colouring->low));
    uint32_t bits = bits_of(value);
    if (colouring->palette_holder)
        return palette_colour(colouring->palette_holder, bits);
    for (size_t i = 0; i < colouring->class_count; i++)
        if ((bits & colouring->classes[i].mask) == colouring->classes[i].bits)
            return colouring->classes[i].colour;
    return OTHER_COLOUR;
}
