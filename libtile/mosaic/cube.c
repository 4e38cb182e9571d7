// Writes a mosaic as a netCDF cube, with a variable for each role or layer.
#include <cpl_string.h>
#include <ctype.h>
#include <ogr_srs_api.h>
#include <string.h>
#include <sys/param.h>

#include "base/array.h"
#include "base/memory.h"
#include "base/text.h"
#include "base/text_buffer.h"
#include "base/utc.h"
#include "mosaic/plan.h"

enum { TIME, DOWN, ACROSS, AXES, CHUNK_SIDE = 500 };

typedef struct {
    const MosaicPlan *plan;
    GDALDatasetH source;
    GDALGroupH group;
    GDALDimensionH axes[AXES]; // time is NULL if the tiles have no date
    size_t sizes[AXES];
} Cube;

// One of the two owners is NULL. So may the text be.
static void set_text(GDALGroupH group, GDALMDArrayH array, const char *name, const char *text)
{
    if (!text || !*text)
        return;
    GDALExtendedDataTypeH type = GDALExtendedDataTypeCreateString(0);
    GDALAttributeH attribute = group ? GDALGroupCreateAttribute(group, name, 0, NULL, type, NULL)
                                     : GDALMDArrayCreateAttribute(array, name, 0, NULL, type, NULL);
    if (attribute) {
        GDALAttributeWriteString(attribute, text);
        GDALAttributeRelease(attribute);
    }
    GDALExtendedDataTypeRelease(type);
}

static bool add_axis(Cube *cube, int axis, const char *name, const char *standard_name,
                     const char *units, const double *values)
{
    cube->axes[axis] =
        GDALGroupCreateDimension(cube->group, name, NULL, NULL, cube->sizes[axis], NULL);
    GDALExtendedDataTypeH type = GDALExtendedDataTypeCreate(GDT_Float64);
    GDALMDArrayH array = cube->axes[axis] ? GDALGroupCreateMDArray(cube->group, name, 1,
                                                                   &cube->axes[axis], type, NULL)
                                          : NULL;
    if (array) {
        set_text(NULL, array, "standard_name", standard_name);
        set_text(NULL, array, "axis", (char[]){"TYX"[axis], '\0'});
        set_text(NULL, array, "calendar", axis == TIME ? "standard" : NULL);
        GDALMDArraySetUnit(array, units);
        GDALMDArrayWrite(array, &(GUInt64){0}, &cube->sizes[axis], NULL, NULL, type, values, NULL,
                         0);
        GDALMDArrayRelease(array);
    }
    GDALExtendedDataTypeRelease(type);
    return array != NULL;
}

static bool add_axes(Cube *cube)
{
    const MosaicBands *mosaic_bands = &cube->plan->mosaic_bands;
    OGRSpatialReferenceH crs = GDALGetSpatialRef(cube->source);
    bool is_geographic = OSRIsGeographic(crs);
    char *unit = NULL;
    const char *length = !is_geographic && OSRGetLinearUnits(crs, &unit) != 1 ? unit : "m";
    double terms[GEOTRANSFORM_TERMS];
    GDALGetGeoTransform(cube->source, terms);
    double *values = memory_new(MAX(cube->sizes[TIME], MAX(cube->sizes[DOWN], cube->sizes[ACROSS])),
                                sizeof *values);
    for (size_t i = 0; mosaic_bands->days && i < cube->sizes[TIME]; i++)
        values[i] = (double)utc_start_of_day(mosaic_bands->days[i]) / SECONDS_PER_DAY;
    bool ok = !mosaic_bands->days ||
              add_axis(cube, TIME, "time", "time", "days since 1970-01-01", values);
    for (size_t i = 0; i < cube->sizes[DOWN]; i++)
        values[i] = terms[3] + ((double)i + 0.5) * terms[5];
    ok = ok &&
         (is_geographic ? add_axis(cube, DOWN, "lat", "latitude", "degrees_north", values)
                        : add_axis(cube, DOWN, "y", "projection_y_coordinate", length, values));
    for (size_t i = 0; i < cube->sizes[ACROSS]; i++)
        values[i] = terms[0] + ((double)i + 0.5) * terms[1];
    ok = ok &&
         (is_geographic ? add_axis(cube, ACROSS, "lon", "longitude", "degrees_east", values)
                        : add_axis(cube, ACROSS, "x", "projection_x_coordinate", length, values));
    free(values);
    return ok;
}

// A name must begin with a letter, and be none of the axes'.
static void name_variable(const MosaicBand *band, char out[BAND_SIZE])
{
    static const char *const TAKEN[] = {"time", "lat", "lon", "x", "y", "crs"};
    const Tags *tags = band->header.tags;
    const char *name = tags_get(tags, tags_get(tags, TAG_ALGORITHM) ? TAG_LAYER : TAG_ROLE);
    name = name ? name : band->first->name.band;
    bool is_free = isalpha((unsigned char)*name) && text_choice(name, TAKEN, COUNT_OF(TAKEN)) < 0;
    text_format(out, BAND_SIZE, "%s%s", is_free ? "" : "band_", name);
}

static void describe_variable(const Cube *cube, GDALRasterBandH band, GDALMDArrayH array)
{
    static const char *const ITEMS[] = {TAG_QUANTITY, TAG_FLAG_SCHEME, TAG_CLASSES,
                                        TAG_PROVISIONAL};
    const MosaicBands *mosaic_bands = &cube->plan->mosaic_bands;
    if (mosaic_bands->type == SAMPLE_INT64)
        GDALMDArraySetNoDataValueAsInt64(array, (int64_t)mosaic_bands->nodata);
    else if (mosaic_bands->type == SAMPLE_UINT64)
        GDALMDArraySetNoDataValueAsUInt64(array, (uint64_t)mosaic_bands->nodata);
    else
        GDALMDArraySetNoDataValueAsDouble(array, (double)mosaic_bands->nodata);
    if (GDALGetRasterScale(band, NULL) != 1 || GDALGetRasterOffset(band, NULL) != 0) {
        GDALMDArraySetScale(array, GDALGetRasterScale(band, NULL));
        GDALMDArraySetOffset(array, GDALGetRasterOffset(band, NULL));
    }
    // xarray would take a variable in days for lengths of time.
    const char *units = GDALGetRasterUnitType(band);
    set_text(NULL, array, "units", strcmp(units, "days") == 0 ? "day" : units);
    set_text(NULL, array, "long_name", GDALGetMetadataItem(band, TAG_BAND, NULL));
    for (size_t i = 0; i < COUNT_OF(ITEMS); i++)
        set_text(NULL, array, ITEMS[i], GDALGetMetadataItem(band, ITEMS[i], NULL));
    GDALMDArraySetSpatialRef(array, GDALGetSpatialRef(cube->source));
}

static bool copy_date(const Cube *cube, GDALRasterBandH band, size_t date, GDALMDArrayH array,
                      GDALExtendedDataTypeH type)
{
    GDALDataType pixel_type = GDALGetRasterDataType(band);
    int skipped = cube->axes[TIME] ? 0 : 1;
    void *chunk =
        memory_new((size_t)CHUNK_SIDE * CHUNK_SIDE, (size_t)GDALGetDataTypeSizeBytes(pixel_type));
    bool ok = true;
    for (size_t top = 0; ok && top < cube->sizes[DOWN]; top += CHUNK_SIDE) {
        for (size_t left = 0; ok && left < cube->sizes[ACROSS]; left += CHUNK_SIDE) {
            const GUInt64 start[AXES] = {date, top, left};
            const size_t count[AXES] = {1, MIN(CHUNK_SIDE, cube->sizes[DOWN] - top),
                                        MIN(CHUNK_SIDE, cube->sizes[ACROSS] - left)};
            int width = (int)count[ACROSS], height = (int)count[DOWN];
            ok = GDALRasterIO(band, GF_Read, (int)left, (int)top, width, height, chunk, width,
                              height, pixel_type, 0, 0) == CE_None &&
                 GDALMDArrayWrite(array, start + skipped, count + skipped, NULL, NULL, type, chunk,
                                  NULL, 0);
        }
    }
    free(chunk);
    return ok;
}

static bool add_variable(Cube *cube, size_t variable)
{
    const MosaicBands *mosaic_bands = &cube->plan->mosaic_bands;
    char name[BAND_SIZE];
    size_t skipped = cube->axes[TIME] ? 0 : 1;
    name_variable(&mosaic_bands->bands[variable], name);
    char **options = CSLTokenizeString(CPLSPrintf(
        "BLOCKSIZE=%s%zu,%zu %s", skipped ? "" : "1,", MIN(CHUNK_SIDE, cube->sizes[DOWN]),
        MIN(CHUNK_SIDE, cube->sizes[ACROSS]), "COMPRESS=DEFLATE ZLEVEL=1"));
    GDALExtendedDataTypeH type = GDALExtendedDataTypeCreate(gdal_type_of(mosaic_bands->type));
    GDALMDArrayH array = GDALGroupCreateMDArray(cube->group, name, AXES - skipped,
                                                cube->axes + skipped, type, options);
    bool ok = array != NULL;
    if (ok)
        describe_variable(cube, GDALGetRasterBand(cube->source, (int)variable + 1), array);
    for (size_t date = 0; ok && date < cube->sizes[TIME]; date++) {
        dataset_progress((double)(variable * cube->sizes[TIME] + date) /
                             (double)mosaic_bands->band_count,
                         NULL, "writing, percent");
        ok = copy_date(cube,
                       GDALGetRasterBand(cube->source,
                                         (int)(date * mosaic_bands->variable_count + variable) + 1),
                       date, array, type);
    }
    if (array)
        GDALMDArrayRelease(array);
    GDALExtendedDataTypeRelease(type);
    CSLDestroy(options);
    return ok;
}

static bool fill(Cube *cube)
{
    for (char **item = GDALGetMetadata(cube->source, NULL); item && *item; item++) {
        char *name = NULL;
        const char *value = CPLParseNameValue(*item, &name);
        if (name && strcmp(name, "AREA_OR_POINT") != 0)
            set_text(cube->group, NULL, name, value);
        CPLFree(name);
    }
    bool ok = add_axes(cube);
    for (size_t i = 0; ok && i < cube->plan->mosaic_bands.variable_count; i++)
        ok = add_variable(cube, i);
    return ok;
}

static bool check_crs(const MosaicPlan *plan, const char *path, TileError *error)
{
    if (!plan->request->crs)
        return true;
    char name[BAND_SIZE];
    name_variable(plan->mosaic_bands.bands, name);
    // With no ending, the file would be taken for plain HDF5.
    char *prefixed = text_new("NETCDF:\"%s\"", path);
    GDALDatasetH file = GDALOpenEx(prefixed, GDAL_OF_MULTIDIM_RASTER, NULL, NULL, NULL);
    free(prefixed);
    GDALGroupH group = file ? GDALDatasetGetRootGroup(file) : NULL;
    GDALMDArrayH array = group ? GDALGroupOpenMDArray(group, name, NULL) : NULL;
    OGRSpatialReferenceH crs = array ? GDALMDArrayGetSpatialRef(array) : NULL;
    bool ok = array ? target_check_stored_crs(plan, crs, error) : fail_output(plan, error);
    if (crs)
        OSRRelease(crs);
    if (array)
        GDALMDArrayRelease(array);
    if (group)
        GDALGroupRelease(group);
    return dataset_finish(plan, file, ok, error);
}

// CF names few projections. GDAL 3.12 ends the process on some others, so none is passed to it.
static bool is_known_to_cf(OGRSpatialReferenceH crs)
{
    static const char *const PROJECTIONS[] = {
        SRS_PT_ALBERS_CONIC_EQUAL_AREA,
        SRS_PT_AZIMUTHAL_EQUIDISTANT,
        SRS_PT_CYLINDRICAL_EQUAL_AREA,
        SRS_PT_GEOSTATIONARY_SATELLITE,
        SRS_PT_LAMBERT_AZIMUTHAL_EQUAL_AREA,
        SRS_PT_LAMBERT_CONFORMAL_CONIC_1SP,
        SRS_PT_LAMBERT_CONFORMAL_CONIC_2SP,
        SRS_PT_MERCATOR_1SP,
        SRS_PT_MERCATOR_2SP,
        SRS_PT_ORTHOGRAPHIC,
        SRS_PT_POLAR_STEREOGRAPHIC,
        SRS_PT_SINUSOIDAL,
        SRS_PT_STEREOGRAPHIC,
        SRS_PT_TRANSVERSE_MERCATOR,
    };
    if (!OSRIsProjected(crs))
        return true;
    const char *projection = OSRGetAttrValue(crs, "PROJECTION", 0);
    return projection && text_choice(projection, PROJECTIONS, COUNT_OF(PROJECTIONS)) >= 0;
}

bool cube_write(const MosaicPlan *plan, GDALDatasetH source, const char *path, TileError *error)
{
    static const char *const OPTIONS[] = {"CONVENTIONS=CF-1.9", NULL};
    const MosaicBands *mosaic_bands = &plan->mosaic_bands;
    GDALDriverH driver = GDALGetDriverByName("netCDF");
    if (!driver)
        return fail(error, "%s: this GDAL cannot write netCDF; install its driver",
                    plan->request->output);
    if (!is_known_to_cf(GDALGetSpatialRef(source)))
        return target_check_stored_crs(plan, NULL, error);
    GDALDatasetH file = GDALCreateMultiDimensional(driver, path, NULL, (char **)OPTIONS);
    Cube cube = {plan, source, file ? GDALDatasetGetRootGroup(file) : NULL,
                 .sizes = {mosaic_bands->band_count / mosaic_bands->variable_count,
                           (size_t)GDALGetRasterYSize(source), (size_t)GDALGetRasterXSize(source)}};
    bool ok = (cube.group && fill(&cube)) || fail_output(plan, error);
    for (int i = 0; i < AXES; i++)
        if (cube.axes[i])
            GDALDimensionRelease(cube.axes[i]);
    if (cube.group)
        GDALGroupRelease(cube.group);
    return dataset_finish(plan, file, ok, error) && check_crs(plan, path, error);
}
