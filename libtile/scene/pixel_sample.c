#include "scene/pixel_sample.h"

#include <stdlib.h>

// A file in strips decodes whole rows, so its windows are wide and low.
enum { TILED_WINDOW_COLUMNS = 128, STRIPPED_WINDOW_COLUMNS = 1024, ENOUGH_VALUES = 64 };

// Multiples of this fall evenly between 0 and 1, and repeat no pattern of the image.
static const double GOLDEN_FRACTION = 0.6180339887498949;

SampleType band_sample_type(GDALRasterBandH stored, const SceneBand *band)
{
    SampleType type = 0;
    if (!gdal_sample_type(stored, &type))
        return SAMPLE_FLOAT64;
    if (!band->has_other_sign)
        return type;
    return SAMPLE_TRAITS[type].is_signed ? type - 1 : type + 1;
}

SampleValue value_with_sign_of(SampleType type, SampleValue value)
{
    const SampleTraits *traits = &SAMPLE_TRAITS[type];
    if (traits->is_float)
        return value;
    SampleValue span = traits->max - traits->min + 1;
    if (traits->is_signed)
        return value > traits->max && value < span ? value - span : value;
    return value < 0 && value >= -span / 2 ? value + span : value;
}

void sample_windows_start(SampleWindows *windows, GDALRasterBandH stored, const SceneBand *band,
                          int max_count)
{
    int width = GDALGetRasterBandXSize(stored);
    int block_width = 0;
    int block_height = 0;
    GDALGetBlockSize(stored, &block_width, &block_height);
    windows->stored = stored;
    windows->band = band;
    windows->columns =
        (int)fmin(width, block_width < width ? TILED_WINDOW_COLUMNS : STRIPPED_WINDOW_COLUMNS);
    windows->rows = SAMPLE_WINDOW_PIXELS / windows->columns;
    windows->across = (width - 1) / windows->columns + 1;
    windows->down = (GDALGetRasterBandYSize(stored) - 1) / windows->rows + 1;
    windows->count = (int)fmin(max_count, (double)windows->across * windows->down);
    windows->next = 0;
}

bool sample_windows_cover_band(const SampleWindows *windows)
{
    return windows->count == (int64_t)windows->across * windows->down;
}

static bool is_valid(const SceneBand *band, double nodata, double value)
{
    for (int i = 0; i < band->missing_count; i++)
        if (value == band->missing[i])
            return false;
    return isfinite(value) && value != nodata &&
           (!band->has_valid_range || (value >= band->min_valid && value <= band->max_valid));
}

static void blank_invalid(SampleWindows *windows, const uint8_t *mask)
{
    const SceneBand *band = windows->band;
    SampleType type = band_sample_type(windows->stored, band);
    double nodata = band->has_nodata ? (double)band->nodata : NAN;
    if (type == SAMPLE_FLOAT32)
        nodata = (float)nodata;
    bool may_wrap = band->has_other_sign || type == SAMPLE_INT8;
    for (int i = 0; i < windows->width * windows->height; i++) {
        double value = windows->values[i];
        if (may_wrap)
            value = (double)value_with_sign_of(type, value);
        windows->values[i] = is_valid(band, nodata, value) && (!mask || mask[i]) ? value : NAN;
    }
}

static bool read_window(SampleWindows *windows, int left, int top)
{
    GDALRasterBandH stored = windows->stored;
    int width = windows->width = (int)fmin(windows->columns, GDALGetRasterBandXSize(stored) - left);
    int height = windows->height = (int)fmin(windows->rows, GDALGetRasterBandYSize(stored) - top);
    // An alpha band is not used, since it may prove to be data.
    int flags = GDALGetMaskFlags(stored);
    bool has_mask = !(flags & (GMF_ALL_VALID | GMF_ALPHA)) && flags != GMF_NODATA;
    uint8_t mask[SAMPLE_WINDOW_PIXELS];
    if (GDALRasterIO(stored, GF_Read, left, top, width, height, windows->values, width, height,
                     GDT_Float64, 0, 0) != CE_None)
        return false;
    if (has_mask && GDALRasterIO(GDALGetMaskBand(stored), GF_Read, left, top, width, height, mask,
                                 width, height, GDT_Byte, 0, 0) != CE_None)
        return false;
    blank_invalid(windows, has_mask ? mask : NULL);
    return true;
}

bool sample_windows_next(SampleWindows *windows)
{
    while (windows->next < windows->count) {
        int index = windows->next++;
        int column = index % windows->across;
        int row = index / windows->across;
        if (!sample_windows_cover_band(windows)) {
            column = (int)(fmod(0.5 + index * GOLDEN_FRACTION, 1) * windows->across);
            row = (int)((index + 0.5) / windows->count * windows->down);
        }
        if (read_window(windows, column * windows->columns, row * windows->rows))
            return true;
        gdal_forget_errors();
    }
    return false;
}

// Each window gives an equal share, from places that follow no rows or columns.
static void take_from(SampleWindows *windows, int share, PixelSample *sample)
{
    while (sample->count < PIXEL_SAMPLE_SIZE && sample_windows_next(windows)) {
        int pixels = windows->width * windows->height;
        for (int i = 0; i < share && i < pixels && sample->count < PIXEL_SAMPLE_SIZE; i++) {
            int at = pixels <= share ? i : (int)(fmod(i * GOLDEN_FRACTION, 1) * pixels);
            if (!isnan(windows->values[at]))
                sample->values[sample->count++] = windows->values[at];
        }
    }
}

static int compare_values(const void *first, const void *second)
{
    double a = *(const double *)first;
    double b = *(const double *)second;
    return (a > b) - (a < b);
}

void sample_values_sort(double *values, size_t count)
{
    qsort(values, count, sizeof *values, compare_values);
}

void pixel_sample_take(GDALRasterBandH stored, const SceneBand *band, PixelSample *sample)
{
    SampleWindows windows;
    sample->count = 0;
    sample_windows_start(&windows, stored, band, FEW_WINDOWS);
    int share = PIXEL_SAMPLE_SIZE / windows.count;
    take_from(&windows, share, sample);
    if (sample->count < ENOUGH_VALUES && !sample_windows_cover_band(&windows)) {
        sample_windows_start(&windows, stored, band, MANY_WINDOWS);
        take_from(&windows, share, sample);
    }
    sample_values_sort(sample->values, sample->count);
}

size_t pixel_sample_count(const PixelSample *sample, double min, double max)
{
    size_t count = 0;
    for (size_t i = 0; i < sample->count; i++)
        count += sample->values[i] >= min && sample->values[i] <= max;
    return count;
}

size_t pixel_sample_distinct(const PixelSample *sample, double min, double max)
{
    size_t count = 0;
    for (size_t i = 0; i < sample->count; i++) {
        double value = sample->values[i];
        count += value >= min && value <= max && (i == 0 || value != sample->values[i - 1]);
    }
    return count;
}

bool pixel_sample_is_whole(const PixelSample *sample)
{
    for (size_t i = 0; i < sample->count; i++)
        if (sample->values[i] != trunc(sample->values[i]))
            return false;
    return true;
}
