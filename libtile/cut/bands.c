#include "cut/bands.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/text.h"
#include "scene/band_list.h"
#include "scene/gdal_support.h"
#include "warp/fill.h"

static bool check_word(const Scene *scene, const char *word, TileError *error)
{
    TileError names = {0};
    for (size_t i = 0; i < scene->image_count; i++) {
        for (size_t j = 0; j < scene->images[i].band_count; j++) {
            const SceneBand *band = &scene->images[i].bands[j];
            if (band_is_called(band->name, tags_get(band->tags, TAG_ROLE), word))
                return true;
            error_set(&names, "%s%s%s", names.message, i + j ? "," : "", band->name);
        }
    }
    return fail(error, "has no band \"%s\"; its bands are %s", word, names.message);
}

static bool copy_palette(GDALColorTableH table, CutBand *band, TileError *error)
{
    if (!table || (band->type != SAMPLE_UINT8 && band->type != SAMPLE_UINT16))
        return true;
    int colours = 1 << (8 * SAMPLE_TRAITS[band->type].size);
    band->band.kind = VALUES_CODES;
    band->palette = calloc(3 * (size_t)colours, sizeof *band->palette);
    for (int i = 0; band->palette && i < min_of(colours, GDALGetColorEntryCount(table)); i++) {
        GDALColorEntry colour = {0};
        GDALGetColorEntryAsRGB(table, i, &colour);
        const short channels[] = {colour.c1, colour.c2, colour.c3};
        for (int channel = 0; channel < 3; channel++)
            band->palette[channel * colours + i] =
                (uint16_t)(channels[channel] * (UINT16_MAX / UINT8_MAX));
    }
    return band->palette || fail_memory(error);
}

// GDAL gives them as Float32 with NBITS=16, or since 3.11 as a type of their own.
static bool holds_half_floats(GDALRasterBandH band)
{
    GDALDataType type = GDALGetRasterDataType(band);
    const char *bits = GDALGetMetadataItem(band, "NBITS", "IMAGE_STRUCTURE");
    return GDALDataTypeIsFloating(type) &&
           (GDALGetDataTypeSizeBytes(type) == 2 || (bits && strcmp(bits, "16") == 0));
}

static SampleType with_other_sign(SampleType type)
{
    const SampleTraits *own = &SAMPLE_TRAITS[type];
    for (SampleType other = 0; !own->is_float && other < SAMPLE_TYPE_COUNT; other++) {
        const SampleTraits *traits = &SAMPLE_TRAITS[other];
        if (!traits->is_float && traits->size == own->size && traits->is_signed != own->is_signed)
            return other;
    }
    return type;
}

// A band that the reader lists is data, whatever the file calls it.
static int find_alpha(GDALDatasetH dataset, const SceneImage *image)
{
    for (int number = GDALGetRasterCount(dataset); number > 1; number--) {
        bool is_alpha =
            GDALGetRasterColorInterpretation(GDALGetRasterBand(dataset, number)) == GCI_AlphaBand;
        for (size_t i = 0; is_alpha && i < image->band_count; i++)
            is_alpha = image->bands[i].number != number;
        if (is_alpha)
            return number;
    }
    return 0;
}

static bool add_band(CutPlan *plan, CutBand common, const SceneBand *from, GDALDatasetH dataset,
                     TileError *error)
{
    CutBand *band = ARRAY_APPEND(plan->bands, plan->band_count);
    *band = common;
    band->band = *from;
    GDALRasterBandH source = GDALGetRasterBand(dataset, from->number);
    if (!source)
        return fail(error, "has no band %d; get it again", from->number);
    if (!gdal_sample_type(source, &band->type))
        return fail(error, "band %s holds complex numbers; cut its amplitude instead", from->name);
    if (from->has_other_sign)
        band->type = with_other_sign(band->type);
    if (holds_half_floats(source))
        fill_add_half_floats(&band->band);
    fill_settle(&band->band, band->type);
    return copy_palette(GDALGetRasterColorTable(source), band, error);
}

static bool add_image(CutPlan *plan, size_t index, TileError *error)
{
    const SceneImage *image = &plan->scene->images[index];
    GDALDatasetH dataset = NULL;
    if (!gdal_open_raster(image->parts[0].path, image->parts[0].label, &dataset, error))
        return false;
    CutBand common = {.georeferenced = &plan->images[index],
                      .alpha_number = find_alpha(dataset, image)};
    bool ok = true;
    for (size_t i = 0; ok && i < image->band_count; i++)
        if (band_list_has(plan->cutter->options->bands, image->bands[i].name,
                          tags_get(image->bands[i].tags, TAG_ROLE)))
            ok = add_band(plan, common, &image->bands[i], dataset, error) ||
                 fail_within(error, "%s", image->parts[0].label);
    GDALClose(dataset);
    return ok;
}

bool bands_select(CutPlan *plan, TileError *error)
{
    const char *list = plan->cutter->options->bands;
    char buffer[BAND_SIZE];
    for (const char *word; (word = band_list_next(&list, buffer));)
        if (!check_word(plan->scene, word, error))
            return false;
    for (size_t i = 0; i < plan->scene->image_count; i++)
        if (!add_image(plan, i, error))
            return false;
    return true;
}
