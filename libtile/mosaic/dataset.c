// GDAL datasets that hold a mosaic.
#include <ogr_srs_api.h>

#include "base/report.h"
#include "base/text.h"
#include "base/utc.h"
#include "mosaic/plan.h"

enum { PERCENT = 100, PALETTE_STEP = 257 };

// Each is kept if all the tiles agree on it.
static const char *const MOSAIC_TAGS[] = {TAG_SCENE,      TAG_SATELLITE,      TAG_SENSOR,
                                          TAG_ACQUIRED,   TAG_ALGORITHM,      TAG_ALGORITHM_VERSION,
                                          TAG_PARAMETERS, TAG_INPUT_QUANTITY, TAG_QUANTITY};
static const char *const BAND_TAGS[] = {TAG_BAND,        TAG_ROLE,        TAG_LAYER,
                                        TAG_QUANTITY,    TAG_FLAG_SCHEME, TAG_CLASSES,
                                        TAG_PROVISIONAL, MOSAIC_DATE_TAG};
static const char *const CALIBRATION_TAGS[] = {TAG_RADIANCE_GAIN,
                                               TAG_RADIANCE_OFFSET,
                                               TAG_REFLECTANCE_GAIN,
                                               TAG_REFLECTANCE_OFFSET,
                                               TAG_ESUN,
                                               TAG_SUN_DISTANCE,
                                               TAG_K1,
                                               TAG_K2,
                                               TAG_SATURATION,
                                               TAG_CALIBRATION_YEAR};

GDALDataType gdal_type_of(SampleType type)
{
    static const GDALDataType TYPES[SAMPLE_TYPE_COUNT] = {
        [SAMPLE_UINT8] = GDT_Byte,     [SAMPLE_INT8] = GDT_Byte,     [SAMPLE_UINT16] = GDT_UInt16,
        [SAMPLE_INT16] = GDT_Int16,    [SAMPLE_UINT32] = GDT_UInt32, [SAMPLE_INT32] = GDT_Int32,
        [SAMPLE_UINT64] = GDT_UInt64,  [SAMPLE_INT64] = GDT_Int64,   [SAMPLE_FLOAT32] = GDT_Float32,
        [SAMPLE_FLOAT64] = GDT_Float64};
    return TYPES[type];
}

static void set_nodata(const MosaicBands *mosaic_bands, GDALRasterBandH band)
{
    if (mosaic_bands->type == SAMPLE_INT64)
        GDALSetRasterNoDataValueAsInt64(band, (int64_t)mosaic_bands->nodata);
    else if (mosaic_bands->type == SAMPLE_UINT64)
        GDALSetRasterNoDataValueAsUInt64(band, (uint64_t)mosaic_bands->nodata);
    else
        GDALSetRasterNoDataValue(band, (double)mosaic_bands->nodata);
}

bool dataset_create(const MosaicPlan *plan, const char *driver, const char *path,
                    CSLConstList options, GDALDatasetH *dataset, TileError *error)
{
    return dataset_create_sized(plan, driver, path, (int)frame_width(&plan->frame),
                                (int)frame_height(&plan->frame), options, dataset, error);
}

bool dataset_create_sized(const MosaicPlan *plan, const char *driver, const char *path, int width,
                          int height, CSLConstList options, GDALDatasetH *dataset, TileError *error)
{
    const MosaicBands *mosaic_bands = &plan->mosaic_bands;
    gdal_forget_errors();
    *dataset = GDALCreate(GDALGetDriverByName(driver), path, width, height,
                          (int)mosaic_bands->band_count, gdal_type_of(mosaic_bands->type), options);
    if (!*dataset)
        return fail_output(plan, error);
    double terms[GEOTRANSFORM_TERMS];
    frame_geotransform(&plan->frame, terms);
    GDALSetGeoTransform(*dataset, terms);
    GDALSetProjection(*dataset, SRS_WKT_WGS84_LAT_LONG);
    for (int i = 1; mosaic_bands->has_nodata && i <= (int)mosaic_bands->band_count; i++)
        set_nodata(mosaic_bands, GDALGetRasterBand(*dataset, i));
    return true;
}

static void copy_tags(GDALMajorObjectH object, const Tags *tags, const char *const *names,
                      size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (tags_get(tags, names[i]))
            GDALSetMetadataItem(object, names[i], tags_get(tags, names[i]), NULL);
}

static void set_palette(const Raster *header, GDALRasterBandH band)
{
    int colours = (int)SAMPLE_TRAITS[header->type].max + 1;
    const uint16_t *palette = header->palette;
    GDALColorTableH table = GDALCreateColorTable(GPI_RGB);
    for (int i = 0; i < colours; i++)
        GDALSetColorEntry(table, i,
                          &(GDALColorEntry){(short)(palette[i] / PALETTE_STEP),
                                            (short)(palette[colours + i] / PALETTE_STEP),
                                            (short)(palette[2 * colours + i] / PALETTE_STEP),
                                            UINT8_MAX});
    GDALSetRasterColorTable(band, table);
    GDALSetRasterColorInterpretation(band, GCI_PaletteIndex);
    GDALDestroyColorTable(table);
}

static void describe_band(const MosaicBands *mosaic_bands, const MosaicBand *source,
                          GDALRasterBandH band)
{
    static const char *const COLOUR_ROLES[] = {"red", "green", "blue"};
    const Raster *header = &source->header;
    const char *role = tags_get(header->tags, TAG_ROLE);
    int colour = role ? text_choice(role, COLOUR_ROLES, COUNT_OF(COLOUR_ROLES)) : -1;
    GDALSetDescription(band, source->label);
    if (colour >= 0 && !mosaic_bands->days && mosaic_bands->band_count >= COUNT_OF(COLOUR_ROLES))
        GDALSetRasterColorInterpretation(band, (GDALColorInterp)(GCI_RedBand + colour));
    if (!source->is_rescaled && (header->scale != 1 || header->offset != 0)) {
        GDALSetRasterScale(band, header->scale);
        GDALSetRasterOffset(band, header->offset);
    }
    if (tags_get(header->tags, TAG_UNITS))
        GDALSetRasterUnitType(band, tags_get(header->tags, TAG_UNITS));
    copy_tags(band, header->tags, BAND_TAGS, COUNT_OF(BAND_TAGS));
    if (!source->mixes_calibrations && !source->is_rescaled)
        copy_tags(band, header->tags, CALIBRATION_TAGS, COUNT_OF(CALIBRATION_TAGS));
    if (header->palette && mosaic_bands->band_count == 1 && header->type == mosaic_bands->type &&
        !SAMPLE_TRAITS[mosaic_bands->type].is_signed)
        set_palette(header, band);
}

static bool all_bands_have(const MosaicBands *mosaic_bands, const char *name, const char *value)
{
    for (size_t i = 0; i < mosaic_bands->band_count; i++)
        if (!tags_equal(mosaic_bands->bands[i].header.tags, name, value))
            return false;
    return true;
}

static void describe_period(const MosaicBands *mosaic_bands, GDALDatasetH dataset)
{
    int64_t first = 0;
    int64_t last = 0;
    char text[UTC_TEXT_SIZE];
    if (!mosaic_bands_period(mosaic_bands, &first, &last))
        return;
    GDALSetMetadataItem(dataset, "FIRST_ACQUISITION_TIME", utc_format(first, text), NULL);
    GDALSetMetadataItem(dataset, "LAST_ACQUISITION_TIME", utc_format(last, text), NULL);
}

void dataset_describe(const MosaicBands *mosaic_bands, GDALDatasetH dataset)
{
    for (size_t i = 0; i < COUNT_OF(MOSAIC_TAGS); i++) {
        const char *value = tags_get(mosaic_bands->bands->header.tags, MOSAIC_TAGS[i]);
        if (value && all_bands_have(mosaic_bands, MOSAIC_TAGS[i], value))
            GDALSetMetadataItem(dataset, MOSAIC_TAGS[i], value, NULL);
    }
    describe_period(mosaic_bands, dataset);
    for (size_t i = 0; i < mosaic_bands->band_count; i++)
        describe_band(mosaic_bands, &mosaic_bands->bands[i],
                      GDALGetRasterBand(dataset, (int)i + 1));
}

bool dataset_finish(const MosaicPlan *plan, GDALDatasetH dataset, bool ok, TileError *error)
{
    if (dataset)
        GDALClose(dataset);
    return ok && (!gdal_has_failed() || fail_output(plan, error));
}

int dataset_progress(double share, const char *message, void *what)
{
    (void)message;
    report_progress(what, (size_t)(share * PERCENT), PERCENT);
    return true;
}
