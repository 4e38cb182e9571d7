#include "base/gdal_settings.h"

#include <cpl_string.h>
#include <cpl_vsi.h>
#include <gdal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"

#define NO_LISTING "GDAL_DISABLE_READDIR_ON_OPEN"

// These are the starts of names. No fingerprint records a setting, so tiles that were cut under
// one could not be told from the others.
static const char *const DROPPED[] = {
    // These hide sidecars, masks or georeferencing.
    NO_LISTING, "GDAL_READDIR_LIMIT_ON_OPEN", "GDAL_PAM_ENABLED", "GDAL_GEOREF_SOURCES",
    "GDAL_USE_GEOJP2", "GDAL_USE_GMLJP2", "JPEG_READ_MASK",
    // These change values, or let damage pass.
    "AAIGRID_DATATYPE", "GDAL_JPEG_TO_RGB", "GDAL_OVERVIEW_OVERSAMPLING_THRESHOLD",
    "GDAL_RASTERIO_RESAMPLING", "GDAL_STACTA_SKIP_MISSING_METATILE",
    "GDAL_TIFF_INTERNAL_MASK_TO_8BIT", "GRIB_NORMALIZE_UNITS", "GTIFF_", "GXF_DATATYPE",
    "JPEG_MASK_BIT_ORDER", "RAW_CHECK_FILE_SIZE",
    // These move pixels.
    "CENTER_LONG", "CHECK_WITH_INVERT_PROJ", "DTED_APPLY_PIXEL_IS_POINT",
    "GDAL_GCPS_TO_GEOTRANSFORM_", "GDAL_GEOLOC_", "GDAL_IGNORE_AXIS_ORIENTATION",
    "GDAL_JP2K_ALT_OFFSETVECTOR_ORDER", "GDAL_NETCDF_", "GEOL_AS_GCPS",
    "GRIB_ADJUST_LONGITUDE_RANGE", "HDF5_SHIFT_GCPX_BY_180", "OGR_CT_", "OSR_",
    // Conda sets this one, with which a datum's shift depends on whether a server can be reached.
    "PROJ_NETWORK"};

// These too are starts, so they take in the forms that end in _streaming.
static const char *const NETWORK_PATHS[] = {"/vsiadls", "/vsiaz",      "/vsicurl", "/vsigs",
                                            "/vsihdfs", "/vsioss",     "/vsis3",   "/vsiswift",
                                            "http://",  "/vsiwebhdfs", "https://"};

// Listing a folder over the network is slow, so there the user's choice stands.
static void keep_listing_choice_for_network(void)
{
    const char *choice = CPLGetConfigOption(NO_LISTING, NULL);
    for (size_t i = 0; choice && i < COUNT_OF(NETWORK_PATHS); i++)
        VSISetPathSpecificOption(NETWORK_PATHS[i], NO_LISTING, choice);
}

static bool is_dropped(const char *setting)
{
    for (size_t i = 0; i < COUNT_OF(DROPPED); i++)
        if (strncasecmp(setting, DROPPED[i], strlen(DROPPED[i])) == 0)
            return true;
    return false;
}

// This takes over a list of NAME=VALUE.
static void drop_among(char **settings)
{
    for (char **setting = settings; setting && *setting; setting++) {
        if (!is_dropped(*setting))
            continue;
        (*setting)[strcspn(*setting, "=")] = '\0';
        CPLSetConfigOption(*setting, NULL);
        unsetenv(*setting);
    }
    CSLDestroy(settings);
}

void gdal_register_drivers(void)
{
    // The first call to the driver manager also reads the configuration file.
    if (GDALGetDriverCount() > 0)
        return;
    keep_listing_choice_for_network();
    drop_among(CPLGetConfigOptions());
    drop_among(CSLDuplicate(environ));
    GDALAllRegister();
}
