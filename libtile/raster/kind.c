#include "raster/kind.h"

#include <math.h>
#include <string.h>

#include "base/text.h"
#include "raster/angles.h"

// A map of classes has few values. One with more than a handful, which nearly always change by
// one from pixel to pixel, is a gentle slope instead.
enum { MAX_CLASSES = 64, FEW_CLASSES = 16, CHANGES_PER_JUMP = 10 };

static const double AZIMUTH_STEPS_PER_DEGREE = 1e9;

// "count" is a number of observations. A sensor's "counts" are continuous.
static const char *const CODE_QUANTITIES[] = {QUANTITY_CLASSES, "flags", "date", "count"};
static const char *const MEASURED_QUANTITIES[] = {"counts", "toa", "sr", "lst"};

ValueKind quantity_kind(const char *quantity)
{
    if (!quantity)
        return VALUES_CONTINUOUS;
    if (text_choice(quantity, CODE_QUANTITIES, COUNT_OF(CODE_QUANTITIES)) >= 0)
        return VALUES_CODES;
    return strcmp(quantity, QUANTITY_AZIMUTH) == 0 ? VALUES_AZIMUTH : VALUES_CONTINUOUS;
}

bool quantities_agree(const char *a, const char *b)
{
    if (!a || !b)
        return a == b;
    return strcmp(a, b) == 0 ||
           (strcmp(a, "values") == 0 && quantity_kind(b) != VALUES_CONTINUOUS) ||
           (strcmp(b, "values") == 0 && quantity_kind(a) != VALUES_CONTINUOUS);
}

static ValueKind declared_kind(const Raster *raster)
{
    const Tags *tags = raster->tags;
    if (raster->palette || tags_get(tags, TAG_FLAG_SCHEME) ||
        tags_equal(tags, TAG_RESAMPLING, "mode"))
        return VALUES_CODES;
    // Stored tiles of MODIS's azimuths may have only their band's name to show for it.
    const char *band = tags_get(tags, TAG_BAND);
    if (band && strstr(band, QUANTITY_AZIMUTH) && tags_equal(tags, TAG_SENSOR, "MODIS"))
        return VALUES_AZIMUTH;
    return quantity_kind(tags_get(tags, TAG_QUANTITY));
}

bool raster_kind_is_presumed(const Raster *raster)
{
    const Tags *tags = raster->tags;
    const SampleTraits *type = &SAMPLE_TRAITS[raster->type];
    const char *quantity = tags_get(tags, TAG_QUANTITY);
    if (declared_kind(raster) != VALUES_CONTINUOUS || raster->scale != 1 || raster->offset != 0 ||
        tags_get(tags, TAG_UNITS) || tags_get(tags, TAG_ROLE))
        return false;
    if (quantity && text_choice(quantity, MEASURED_QUANTITIES, COUNT_OF(MEASURED_QUANTITIES)) >= 0)
        return false;
    if (tags_get(tags, TAG_ALGORITHM))
        return type->size == 1;
    return tags_equal(tags, TAG_RESAMPLING, "nearest");
}

ValueKind raster_kind(const Raster *raster)
{
    return raster_kind_is_presumed(raster) ? VALUES_CODES : declared_kind(raster);
}

typedef struct {
    float values[MAX_CLASSES];
    int count;
    size_t changes, jumps; // between neighbours in a row; a jump is a change of more than one
} CodeCounts;

// Returns false if the value cannot be one of a few codes.
static bool note_code(CodeCounts *seen, float value)
{
    for (int i = 0; i < seen->count; i++)
        if (seen->values[i] == value)
            return true;
    if (seen->count == MAX_CLASSES || value != floorf(value))
        return false;
    seen->values[seen->count++] = value;
    return true;
}

static bool looks_like_codes(const Raster *raster)
{
    CodeCounts seen = {0};
    size_t width = (size_t)raster->width;
    for (size_t first = 0; first < raster_pixel_count(raster); first += width) {
        float row[RASTER_MAX_SIDE];
        raster_physical(raster, first, width, row);
        float last = NAN;
        for (size_t i = 0; i < width; i++) {
            if (!isfinite(row[i]) || row[i] == last)
                continue;
            if (!note_code(&seen, row[i]))
                return false;
            seen.changes += !isnan(last);
            seen.jumps += fabsf(row[i] - last) > 1;
            last = row[i];
        }
    }
    return seen.count <= FEW_CLASSES || seen.jumps * CHANGES_PER_JUMP >= seen.changes;
}

ValueKind raster_kind_by_pixels(const Raster *raster)
{
    return raster_kind_is_presumed(raster) && looks_like_codes(raster) ? VALUES_CODES
                                                                       : declared_kind(raster);
}

bool raster_has_ordered_codes(const Raster *raster)
{
    return tags_equal(raster->tags, TAG_QUANTITY, "date") ||
           tags_equal(raster->tags, TAG_QUANTITY, "count");
}

void azimuth_sum_add(AzimuthSum *sum, double degrees, double weight)
{
    sum->east += weight * sin(degrees * RADIANS_PER_DEGREE);
    sum->north += weight * cos(degrees * RADIANS_PER_DEGREE);
    sum->is_signed |= degrees < 0;
}

// The rounding keeps the mean of 350 and 10 at 0, and not a hair below 360.
double azimuth_sum_mean(AzimuthSum sum)
{
    double degrees = atan2(sum.east, sum.north) / RADIANS_PER_DEGREE;
    degrees = rint(degrees * AZIMUTH_STEPS_PER_DEGREE) / AZIMUTH_STEPS_PER_DEGREE;
    if (degrees == 0)
        return 0;
    return degrees < 0 && !sum.is_signed ? degrees + 360 : degrees;
}
