#include "warp/vertical.h"

#include <cpl_conv.h>
#include <jansson.h>
#include <math.h>
#include <ogr_srs_api.h>

#include "base/text.h"
#include "scene/gdal_support.h"
#include "scene/listing.h"

// Returns NaN if it is no length that we know. The feet differ by 2 cm at most in any height.
static double metres_in_band_unit(const char *unit)
{
    static const struct {
        const char *pattern;
        double metres;
    } UNITS[] = {{"^(m|met(er|re)s?)$", 1},
                 {"^(us[-_ ]?(survey)?[_ ]?|international[_ ])?(ft|foot|feet)([_ ]?us)?$", 0.3048},
                 {"^(km|kilomet(er|re)s?)$", 1000},
                 {"^(dm|decimet(er|re)s?)$", 0.1},
                 {"^(cm|centimet(er|re)s?)$", 0.01},
                 {"^(mm|millimet(er|re)s?)$", 0.001}};
    for (size_t i = 0; i < COUNT_OF(UNITS); i++)
        if (name_matches(unit, UNITS[i].pattern, NULL))
            return UNITS[i].metres;
    return NAN;
}

static const char *text_at(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

// Reads a CRS in PROJJSON, which alone shows the unit of every kind of third axis.
static void read_crs(const json_t *crs, VerticalReference *vertical)
{
    if (json_object_get(crs, "source_crs"))
        read_crs(json_object_get(crs, "source_crs"), vertical);
    const json_t *components = json_object_get(crs, "components");
    for (size_t i = 0; i < json_array_size(components); i++)
        read_crs(json_array_get(components, i), vertical);
    const json_t *axes = json_object_get(json_object_get(crs, "coordinate_system"), "axis");
    const json_t *axis = json_array_get(axes, json_array_size(axes) - 1);
    if (!name_matches(text_at(axis, "direction"), "^(up|down)$", NULL))
        return;
    const json_t *factor = json_object_get(json_object_get(axis, "unit"), "conversion_factor");
    vertical->metres_per_unit = (factor ? json_number_value(factor) : 1) *
                                (EQUAL(text_at(axis, "direction"), "up") ? 1 : -1);
    // Older formats have no third axis, and spell these heights as a vertical CRS.
    const char *datum = text_at(json_object_get(crs, "datum"), "name");
    vertical->is_ellipsoidal = json_array_size(axes) == 3 ||
                               name_matches(text_at(crs, "name"), "ellipsoid", NULL) ||
                               name_matches(datum, "ellipsoid|^(D_)?WGS.?(19)?84$", NULL);
    if (!vertical->is_ellipsoidal && !name_matches(datum, "^(unknown|unnamed)", NULL))
        text_format(vertical->datum, sizeof vertical->datum, "%s",
                    datum[0] ? datum : text_at(crs, "name"));
}

static const char *band_item(GDALRasterBandH band, const char *name)
{
    const char *value = GDALGetMetadataItem(band, name, NULL);
    return value ? value : "";
}

// `crs` is NULL, or takes the place of the dataset's.
static VerticalReference read_reference(GDALDatasetH dataset, const char *crs)
{
    VerticalReference vertical = {.metres_per_unit = 1};
    OGRSpatialReferenceH given = crs ? OSRNewSpatialReference(crs) : NULL;
    OGRSpatialReferenceH reference = given ? given : GDALGetSpatialRef(dataset);
    char *text = NULL;
    if (reference && OSRExportToPROJJSON(reference, &text, NULL) == OGRERR_NONE) {
        json_t *tree = json_loads(text, 0, NULL);
        read_crs(tree, &vertical);
        json_decref(tree);
    }
    CPLFree(text);
    OSRDestroySpatialReference(given);
    GDALRasterBandH band = GDALGetRasterBand(dataset, 1);
    double metres = metres_in_band_unit(GDALGetRasterUnitType(band));
    if (!isnan(metres))
        vertical.metres_per_unit = copysign(metres, vertical.metres_per_unit);
    if (EQUAL(band_item(band, "positive"), "down"))
        vertical.metres_per_unit = -fabs(vertical.metres_per_unit);
    vertical.is_ellipsoidal |=
        EQUAL(band_item(band, "standard_name"), "height_above_reference_ellipsoid");
    return vertical;
}

bool vertical_open(const ImagePart *part, GDALDatasetH *dataset, VerticalReference *vertical,
                   TileError *error)
{
    // GDAL otherwise drops the vertical CRS of a GeoTIFF 1.0.
    CPLSetThreadLocalConfigOption("GTIFF_REPORT_COMPD_CS", "YES");
    bool is_open = gdal_open_raster(part->path, part->label, dataset, error);
    if (is_open)
        *vertical = read_reference(*dataset, part->crs);
    CPLSetThreadLocalConfigOption("GTIFF_REPORT_COMPD_CS", NULL);
    return is_open;
}
