#include "warp/gcps.h"

#include <cpl_conv.h>
#include <gdal_alg.h>
#include <math.h>
#include <ogr_srs_api.h>

#include "base/report.h"
#include "scene/gdal_support.h"

// Points that span less than this once unwrapped were wrapped; others go round the world.
static const double MAX_WRAPPED_DEGREES = 90;

static bool unwrap(GDAL_GCP *points, int count)
{
    bool has_jump = false;
    for (int i = 1; i < count; i++) {
        double offset = remainder(points[i].dfGCPX - points[0].dfGCPX, 360);
        if (fabs(offset) > MAX_WRAPPED_DEGREES)
            return false;
        has_jump |= fabs(points[i].dfGCPX - points[0].dfGCPX) > 180;
        points[i].dfGCPX = points[0].dfGCPX + offset;
    }
    return has_jump;
}

bool gcps_unwrap(GDALDatasetH *dataset, const char *label, TileError *error)
{
    OGRSpatialReferenceH crs = GDALGetGCPSpatialRef(*dataset);
    int count = GDALGetGCPCount(*dataset);
    GDAL_GCP *points = GDALDuplicateGCPs(count, GDALGetGCPs(*dataset));
    bool ok = true;
    if (OSRIsGeographic(crs) && unwrap(points, count)) {
        GDALDatasetH copy = GDALCreate(GDALGetDriverByName("MEM"), "", GDALGetRasterXSize(*dataset),
                                       GDALGetRasterYSize(*dataset), 0, GDT_Byte, NULL);
        ok = (copy && GDALSetGCPs2(copy, count, points, crs) == CE_None) ||
             fail_gdal(error, label, "its control points cannot be used");
        GDALClose(*dataset);
        *dataset = copy;
    }
    GDALDeinitGCPs(count, points);
    CPLFree(points);
    return ok;
}

void gcps_check_fit(GDALDatasetH dataset, const char *label)
{
    int count = GDALGetGCPCount(dataset);
    const GDAL_GCP *points = GDALGetGCPs(dataset);
    void *polynomial = GDALCreateGCPTransformer(count, points, 0, false);
    double worst = 0;
    for (int i = 0; polynomial && i < count; i++) {
        double x = points[i].dfGCPX;
        double y = points[i].dfGCPY;
        GDALGCPTransform(polynomial, true, 1, &x, &y, &(double){0}, &(int){0});
        worst = fmax(worst, hypot(x - points[i].dfGCPPixel, y - points[i].dfGCPLine));
    }
    if (polynomial)
        GDALDestroyGCPTransformer(polynomial);
    if (worst > 1)
        report_warning("%s: the polynomial through its control points misses one by %.1f pixels; "
                       "for a closer fit, cut the result of gdalwarp -tps",
                       label, worst);
}
