#include "scene/item_values.h"

#include <cpl_string.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/json_support.h"
#include "scene/band_list.h"
#include "stac/item.h"

enum { MAX_BANDS = 64, HEX = 16, COLOUR_DIGITS = 6 };

static const char *either_text(const json_t *object, const char *key, const char *other_key)
{
    return member_text(object, key) ? member_text(object, key) : member_text(object, other_key);
}

static void name_class(json_t *names, const json_t *code, const char *name)
{
    if (json_is_number(code) && name)
        tags_set(names, CPLSPrintf("%.9g", json_number_value(code)), name);
}

// The classification extension lists classes, and so did the file extension before it.
static json_t *class_names(const json_t *asset, size_t band)
{
    json_t *names = json_object();
    size_t i = 0;
    const json_t *entry = NULL;
    json_array_foreach (stac_band_field(asset, band, "classification:classes"), i, entry)
        name_class(names, json_object_get(entry, "value"),
                   member_text(entry, "title") ? member_text(entry, "title")
                                               : either_text(entry, "name", "description"));
    json_array_foreach (json_object_get(asset, "file:values"), i, entry)
        for (size_t j = 0; j < json_array_size(json_object_get(entry, "values")); j++)
            name_class(names, json_array_get(json_object_get(entry, "values"), j),
                       member_text(entry, "summary"));
    return names;
}

// Returns NULL if no class has a colour.
static GDALColorTableH hinted_colours(const json_t *asset)
{
    GDALColorTableH colours = NULL;
    size_t i = 0;
    const json_t *entry = NULL;
    json_array_foreach (stac_band_field(asset, 0, "classification:classes"), i, entry) {
        const char *hint = either_text(entry, "color_hint", "color-hint");
        double code = stac_number(json_object_get(entry, "value"));
        if (!hint || strlen(hint) != COLOUR_DIGITS || !(code >= 0 && code <= UINT8_MAX))
            continue;
        long rgb = strtol(hint, NULL, HEX);
        colours = colours ? colours : GDALCreateColorTable(GPI_RGB);
        GDALSetColorEntry(colours, (int)code,
                          &(GDALColorEntry){(short)(rgb >> 16 & UINT8_MAX),
                                            (short)(rgb >> 8 & UINT8_MAX), (short)(rgb & UINT8_MAX),
                                            UINT8_MAX});
    }
    return colours;
}

// A float that has none gets NaN, for the gaps between the pieces.
static void settle_nodata(const json_t *asset, size_t index, SampleType type, SceneBand *band)
{
    double stated = stac_number(stac_band_field(asset, index, "nodata"));
    if (band->has_nodata ||
        (isnan(stated) ? !SAMPLE_TRAITS[type].is_float : !sample_holds(type, stated)))
        return;
    band->has_nodata = true;
    band->nodata = stated;
}

static double stated_or(const json_t *asset, size_t index, const char *name, double in_file)
{
    double stated = stac_number(stac_band_field(asset, index, name));
    return isnan(stated) ? in_file : stated;
}

// Returns NULL for a lone band of bytes of which nothing is said, as a class map often is.
static const char *quantity_of(const SceneBand *band, bool has_classes, const PieceStyle *style,
                               const SceneOverrides *given)
{
    if (given->quantity)
        return given->quantity;
    if (has_classes || style->colours)
        return QUANTITY_CLASSES;
    bool is_bare = band->scale == 1 && band->offset == 0 && !tags_get(band->tags, TAG_UNITS);
    return is_bare && style->type == GDT_Byte && style->band_count == 1 && !given->asks_blending
               ? NULL
               : "values";
}

static bool describe_band(const json_t *asset, GDALRasterBandH stored, const PieceStyle *style,
                          const SceneOverrides *given, SceneBand *band, TileError *error)
{
    size_t index = (size_t)band->number - 1;
    const char *unit = json_string_value(stac_band_field(asset, index, "unit"));
    SampleType type = 0;
    if (gdal_sample_type(stored, &type))
        settle_nodata(asset, index, type, band);
    band->scale = stated_or(asset, index, "scale", GDALGetRasterScale(stored, NULL));
    band->offset = stated_or(asset, index, "offset", GDALGetRasterOffset(stored, NULL));
    unit = unit ? unit : GDALGetRasterUnitType(stored);
    if (unit && *unit)
        tags_set(band->tags, TAG_UNITS, unit);
    json_t *names = class_names(asset, index);
    char *text = json_object_size(names) > 0 ? json_dumps(names, JSON_COMPACT) : NULL;
    const char *quantity = quantity_of(band, text != NULL, style, given);
    if (text)
        tags_set(band->tags, TAG_CLASSES, text);
    free(text);
    json_decref(names);
    if (!quantity)
        return fail(error, "does not say whether its values are classes; give --quantity classes "
                           "or --quantity values");
    return (isnormal(band->scale) || fail(error, "its scale is 0")) &&
           band_describe(band, NULL, quantity, error);
}

static bool name_roles(const char *list, SceneImage *image, TileError *error)
{
    char buffer[BAND_SIZE];
    size_t count = 0;
    for (const char *role; (role = band_list_next(&list, buffer)); count++)
        if (count < image->band_count && *role)
            tags_set(image->bands[count].tags, TAG_ROLE, CPLStrlwr((char *)role));
    return count == 0 || count == image->band_count ||
           fail(error, "has %zu bands, and --band-names names %zu", image->band_count, count);
}

static bool add_bands(const json_t *asset, GDALDatasetH dataset, const SceneOverrides *given,
                      SceneImage *image, PieceStyle *style, TileError *error)
{
    style->band_count = GDALGetRasterCount(dataset);
    if (style->band_count < 1 || style->band_count > MAX_BANDS)
        return fail(error, "has %d bands, and the limit is %d", style->band_count, MAX_BANDS);
    GDALRasterBandH first = GDALGetRasterBand(dataset, 1);
    GDALColorTableH own = GDALGetRasterColorTable(first);
    style->type = GDALGetRasterDataType(first);
    SampleType type = 0;
    style->is_nodata_given =
        given->has_nodata && gdal_sample_type(first, &type) && sample_holds(type, given->nodata);
    if (style->band_count == 1 && style->type == GDT_Byte)
        style->colours = own ? GDALCloneColorTable(own) : hinted_colours(asset);
    const ProductReading reading = {.options = &(PackageOptions){.overrides = *given}};
    for (int number = 1; number <= style->band_count; number++) {
        SceneBand *band = NULL;
        if (!image_add_band(image, &reading, dataset, number, CPLSPrintf("%d", number), &band,
                            error) ||
            !describe_band(asset, GDALGetRasterBand(dataset, number), style, given, band, error))
            return false;
    }
    return name_roles(given->band_names, image, error);
}

bool item_values_read(const json_t *asset, const PieceFile *piece, const SceneOverrides *given,
                      SceneImage *image, PieceStyle *style, TileError *error)
{
    GDALDatasetH dataset = NULL;
    if (!gdal_open_raster(piece->path, piece->label, &dataset, error))
        return false;
    bool ok = add_bands(asset, dataset, given, image, style, error);
    GDALClose(dataset);
    return ok || fail_within(error, "%s", piece->label);
}

bool item_values_agree(const json_t *asset, const json_t *other)
{
    for (size_t band = 0; band < MAX_BANDS; band++) {
        double nodata = stated_or(asset, band, "nodata", NAN);
        if (stated_or(asset, band, "scale", 1) != stated_or(other, band, "scale", 1) ||
            stated_or(asset, band, "offset", 0) != stated_or(other, band, "offset", 0) ||
            islessgreater(nodata, stated_or(other, band, "nodata", NAN)))
            return false;
    }
    return true;
}
