// A mosaic as a picture: three bands in colour, or one band with a legend.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "deliver/legend.h"
#include "deliver/plan.h"

enum { CHANNELS = 3, CHANNEL_BITS = 8, MOST_SAMPLES = 200000, CURVE_STEPS = 4096 };

static const uint32_t OPAQUE = 0xff000000;
// The darkest pixels show haze and nothing else, and the brightest may burn out.
static const double DARK_SHARE = 0.005;
static const double BRIGHT_SHARE = 0.99;
// The curve lifts the median to this brightness, so that clouds do not leave the land black.
static const double MEDIAN_BRIGHTNESS = 0.36;
static const double LEAST_EXPONENT = 0.4;

typedef struct {
    int width, height;
    size_t count;
    float *planes[CHANNELS]; // physical values, with NaN where there are none
    ValueSample samples[CHANNELS];
} Picture;

typedef struct {
    double low[CHANNELS], span[CHANNELS];
    uint8_t curve[CURVE_STEPS];
} Stretch;

static int compare_floats(const void *first, const void *second)
{
    float a = *(const float *)first;
    float b = *(const float *)second;
    return (a > b) - (a < b);
}

static bool draw_sample(const float *plane, size_t count, ValueSample *sample)
{
    size_t valid = 0;
    for (size_t i = 0; i < count; i++)
        valid += isfinite(plane[i]) != 0;
    size_t stride = (valid / MOST_SAMPLES + 1) | 1;
    sample->values = calloc(MOST_SAMPLES + 1, sizeof *sample->values);
    if (!sample->values)
        return false;
    for (size_t i = 0, seen = 0; i < count; i++)
        if (isfinite(plane[i]) && seen++ % stride == 0)
            sample->values[sample->count++] = plane[i];
    qsort(sample->values, sample->count, sizeof *sample->values, compare_floats);
    return true;
}

static bool read_picture(const MosaicPlan *plan, GDALDatasetH source, Picture *picture,
                         TileError *error)
{
    int width = picture->width = GDALGetRasterXSize(source);
    int height = picture->height = GDALGetRasterYSize(source);
    picture->count = (size_t)width * (size_t)height;
    for (int i = 0; i < (int)plan->stack.band_count; i++) {
        float *plane = picture->planes[i] = calloc(picture->count, sizeof *plane);
        if (plane && GDALRasterIO(GDALGetRasterBand(source, i + 1), GF_Read, 0, 0, width, height,
                                  plane, width, height, GDT_Float32, 0, 0) != CE_None)
            return fail_output(plan, error);
        if (!plane || !draw_sample(plane, picture->count, &picture->samples[i]))
            return fail_memory(error);
    }
    return true;
}

// Returns the exponent of the curve. Reflectances share one span, which keeps their colours true.
static double fit_stretch(const Picture *picture, bool shares_span, Stretch *stretch)
{
    double widest = 0;
    for (int i = 0; i < CHANNELS; i++) {
        stretch->low[i] = sample_quantile(picture->samples[i], DARK_SHARE);
        stretch->span[i] = sample_quantile(picture->samples[i], BRIGHT_SHARE) - stretch->low[i];
        widest = fmax(widest, stretch->span[i]);
    }
    if (widest == 0) {
        // A picture of one colour keeps its hue.
        for (int i = 0; i < CHANNELS; i++)
            widest = fmax(widest, stretch->low[i]);
        *stretch = (Stretch){.span = {widest, widest, widest}};
        return 1;
    }
    double median = 0;
    for (int i = 0; i < CHANNELS; i++) {
        stretch->span[i] = shares_span || stretch->span[i] == 0 ? widest : stretch->span[i];
        median += (sample_quantile(picture->samples[i], 0.5) - stretch->low[i]) / stretch->span[i] /
                  CHANNELS;
    }
    return median < MEDIAN_BRIGHTNESS ? fmax(LEAST_EXPONENT, log(MEDIAN_BRIGHTNESS) / log(median))
                                      : 1;
}

static void choose_stretch(const MosaicPlan *plan, const Picture *picture, Stretch *stretch)
{
    static const double BYTE_RANGE[] = {0, UINT8_MAX};
    const Raster *header = &plan->stack.bands->header;
    bool is_reflectance = tags_equal(header->tags, TAG_QUANTITY, "toa") ||
                          tags_equal(header->tags, TAG_QUANTITY, "sr");
    // Plain bytes are a picture already.
    bool is_photograph = header->type == SAMPLE_UINT8 && header->scale == 1 && !is_reflectance &&
                         !tags_equal(header->tags, TAG_QUANTITY, "counts");
    const double *range = plan->request->range ? plan->request->range
                          : is_photograph      ? BYTE_RANGE
                                               : NULL;
    double exponent = range ? 1 : fit_stretch(picture, is_reflectance, stretch);
    for (int i = 0; range && i < CHANNELS; i++) {
        stretch->low[i] = range[0];
        stretch->span[i] = range[1] - range[0];
    }
    for (int i = 0; i < CURVE_STEPS; i++)
        stretch->curve[i] = (uint8_t)lrint(UINT8_MAX * pow(i / (CURVE_STEPS - 1.0), exponent));
}

static uint32_t stretched_pixel(const Picture *picture, const Stretch *stretch, size_t at)
{
    uint32_t colour = 0;
    for (int i = 0; i < CHANNELS; i++) {
        if (isnan(picture->planes[i][at]))
            return 0;
        double share = (picture->planes[i][at] - stretch->low[i]) / stretch->span[i];
        share = share > 0 ? share < 1 ? share : 1 : 0;
        colour = colour << CHANNEL_BITS | stretch->curve[lrint(share * (CURVE_STEPS - 1))];
    }
    return OPAQUE | colour;
}

// Exactly one of `stretch` and `colouring` is given. Pixels with no value stay transparent.
static void draw_map(cairo_surface_t *surface, const Picture *picture, const Stretch *stretch,
                     const Colouring *colouring)
{
    int width = cairo_image_surface_get_width(surface);
    uint32_t *row = (uint32_t *)cairo_image_surface_get_data(surface);
    if (!row)
        return;
    row += (width - picture->width) / 2;
    for (size_t at = 0; at < picture->count; row += width) {
        for (int column = 0; column < picture->width; column++, at++) {
            if (stretch)
                row[column] = stretched_pixel(picture, stretch, at);
            else if (!isnan(picture->planes[0][at]))
                row[column] = OPAQUE | colouring_apply(colouring, picture->planes[0][at]);
        }
    }
    cairo_surface_mark_dirty(surface);
}

static cairo_surface_t *draw_colours(const MosaicPlan *plan, const Picture *picture)
{
    Stretch stretch;
    choose_stretch(plan, picture, &stretch);
    cairo_surface_t *surface =
        cairo_image_surface_create(CAIRO_FORMAT_ARGB32, picture->width, picture->height);
    draw_map(surface, picture, &stretch, NULL);
    return surface;
}

static cairo_surface_t *draw_with_legend(const MosaicPlan *plan, const Picture *picture)
{
    Colouring colouring =
        colouring_choose(plan->stack.bands, picture->samples[0], plan->request->range);
    int width = picture->width > LEGEND_LEAST_WIDTH ? picture->width : LEGEND_LEAST_WIDTH;
    cairo_surface_t *surface = cairo_image_surface_create(
        CAIRO_FORMAT_ARGB32, width, picture->height + legend_height(&colouring, width));
    draw_map(surface, picture, NULL, &colouring);
    legend_draw(surface, picture->height, &plan->stack, &colouring);
    return surface;
}

static cairo_status_t write_bytes(void *stream, const unsigned char *bytes, unsigned int size)
{
    return fwrite(bytes, 1, size, stream) == size ? CAIRO_STATUS_SUCCESS : CAIRO_STATUS_WRITE_ERROR;
}

static bool save(cairo_surface_t *surface, const char *path, const char *label, TileError *error)
{
    FILE *stream = fopen(path, "we");
    if (!stream)
        return fail_errno(error, "%s: cannot be written", label);
    cairo_status_t status = cairo_surface_write_to_png_stream(surface, write_bytes, stream);
    if (fclose(stream) != 0 || status == CAIRO_STATUS_WRITE_ERROR)
        return fail_errno(error, "%s: cannot be written", label);
    return status == CAIRO_STATUS_SUCCESS ||
           fail(error, "%s: cannot be drawn (%s)", label, cairo_status_to_string(status));
}

bool quicklook_write(const MosaicPlan *plan, GDALDatasetH source, const char *path,
                     TileError *error)
{
    Picture picture = {0};
    bool ok = read_picture(plan, source, &picture, error);
    if (ok) {
        cairo_surface_t *surface =
            (plan->stack.band_count == CHANNELS ? draw_colours : draw_with_legend)(plan, &picture);
        ok = save(surface, path, plan->request->output, error);
        cairo_surface_destroy(surface);
    }
    for (int i = 0; i < CHANNELS; i++) {
        free(picture.planes[i]);
        free(picture.samples[i].values);
    }
    return ok;
}
