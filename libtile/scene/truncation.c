#include "scene/truncation.h"

#include <cpl_conv.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "scene/gdal_support.h"

static bool check_size(const char *file, double min, TileError *error)
{
    VSIStatBufL status;
    return VSIStatL(file, &status) != 0 || (double)status.st_size >= min ||
           fail(error, "%s: is truncated, with %jd of %.0f bytes; fetch it again", file,
                (intmax_t)status.st_size, min);
}

static double envi_number(GDALDatasetH dataset, const char *key)
{
    const char *text = GDALGetMetadataItem(dataset, key, "ENVI");
    return text ? CPLAtof(text) : 0;
}

static bool check_envi(GDALDatasetH dataset, const char *file, TileError *error)
{
    char plain[PATH_MAX];
    text_format(plain, sizeof plain, "%s%s",
                envi_number(dataset, "file_compression") != 0 ? "/vsigzip/" : "", file);
    double samples = (double)GDALGetRasterXSize(dataset) * GDALGetRasterYSize(dataset) *
                     GDALGetRasterCount(dataset);
    int size = GDALGetDataTypeSizeBytes(GDALGetRasterDataType(GDALGetRasterBand(dataset, 1)));
    return check_size(plain, envi_number(dataset, "header_offset") + samples * size, error);
}

// A missing block is an error, but not on the direct path that GDAL takes for part of a long row.
// Rows may be stored from either end.
static bool check_outer_blocks(GDALRasterBandH band, const char *file, TileError *error)
{
    int width = 0;
    int height = 0;
    GDALGetBlockSize(band, &width, &height);
    void *block = VSIMalloc3(width, height, GDALGetDataTypeSizeBytes(GDALGetRasterDataType(band)));
    if (!block)
        return fail_memory(error);
    bool ok = GDALReadBlock(band, 0, 0, block) == CE_None &&
              GDALReadBlock(band, (GDALGetRasterBandXSize(band) - 1) / width,
                            (GDALGetRasterBandYSize(band) - 1) / height, block) == CE_None;
    VSIFree(block);
    return ok || fail_gdal(error, file, "is truncated; fetch it again");
}

bool truncation_check(GDALDatasetH dataset, const char *file, TileError *error)
{
    static const char *const RAW_DRIVERS[] = {
        "ACE2", "BYN",  "CTable2", "DOQ1",    "DOQ2",    "EHdr",   "EIR",
        "ERS",  "FAST", "GenBin",  "GTX",     "ISCE",    "ISIS2",  "ISIS3",
        "KRO",  "LAN",  "LCP",     "MFF",     "MFF2",    "NDF",    "PAux",
        "PDS",  "PDS4", "PNM",     "ROI_PAC", "RRASTER", "SNODAS", "VICAR"};
    const char *driver = GDALGetDriverShortName(GDALGetDatasetDriver(dataset));
    int bands = GDALGetRasterCount(dataset);
    if (strcmp(driver, "netCDF") == 0)
        return check_size(file, netcdf_min_size(file), error);
    if (bands > 0 && strcmp(driver, "ENVI") == 0)
        return check_envi(dataset, file, error);
    return bands == 0 || text_choice(driver, RAW_DRIVERS, COUNT_OF(RAW_DRIVERS)) < 0 ||
           check_outer_blocks(GDALGetRasterBand(dataset, bands), file, error);
}
