#include "scene/container.h"

#include <cpl_string.h>
#include <float.h>
#include <math.h>
#include <string.h>

#include "base/text.h"

// DRIVER:"file":grid:variable, where the variable may be in quotes, or be a path in the file.
static const char *variable_of(const char *subdataset, char out[PATH_MAX])
{
    text_format(out, PATH_MAX, "%s", subdataset);
    bool is_quoted = text_ends_with_any_case(out, "\"");
    if (is_quoted)
        out[strlen(out) - 1] = '\0';
    const char *before = strrchr(out, is_quoted ? '"' : ':');
    return before ? before + 1 : out;
}

bool container_list(GDALDatasetH dataset, const char *label, Listing *variables, TileError *error)
{
    for (char **item = GDALGetMetadata(dataset, "SUBDATASETS"); item && *item; item++) {
        const char *path = strstr(*item, "_NAME=");
        if (!path || path > strchr(*item, '='))
            continue;
        path += strlen("_NAME=");
        char buffer[PATH_MAX];
        char variable_label[PATH_MAX];
        const char *name = variable_of(path, buffer);
        text_format(variable_label, sizeof variable_label, "%s:%s", label, name);
        if (!listing_add(variables, name, path, variable_label, error))
            return false;
    }
    return true;
}

// netCDF gives a variable's attributes to its bands, HDF4 to its dataset.
static const char *attribute(GDALDatasetH dataset, int number, const char *name)
{
    const char *value = GDALGetMetadataItem(GDALGetRasterBand(dataset, number), name, NULL);
    if (!value)
        value = GDALGetMetadataItem(dataset, name, NULL);
    return value ? value : "";
}

static void read_valid_range(GDALDatasetH dataset, SceneBand *band)
{
    char **ends = CSLTokenizeString2(attribute(dataset, band->number, "valid_range"), "{}, ", 0);
    bool is_pair = CSLCount(ends) == 2;
    const char *least = is_pair ? ends[0] : attribute(dataset, band->number, "valid_min");
    const char *most = is_pair ? ends[1] : attribute(dataset, band->number, "valid_max");
    bool has_least = text_to_double(least, &band->least_valid);
    bool has_most = text_to_double(most, &band->most_valid);
    band->least_valid = has_least ? band->least_valid : -DBL_MAX;
    band->most_valid = has_most ? band->most_valid : DBL_MAX;
    // Some files give the range of a packed variable in physical units.
    bool is_stored =
        !GDALDataTypeIsInteger(GDALGetRasterDataType(GDALGetRasterBand(dataset, band->number))) ||
        (band->least_valid == trunc(band->least_valid) &&
         band->most_valid == trunc(band->most_valid));
    band->has_valid_range =
        (has_least || has_most) && is_stored && band->least_valid < band->most_valid;
    CSLDestroy(ends);
}

void container_read_attributes(GDALDatasetH dataset, SceneBand *band)
{
    GDALRasterBandH stored = GDALGetRasterBand(dataset, band->number);
    band->scale = GDALGetRasterScale(stored, NULL);
    band->offset = GDALGetRasterOffset(stored, NULL);
    const char *units = GDALGetRasterUnitType(stored);
    if (!units || !units[0])
        units = attribute(dataset, band->number, "units");
    if (units[0])
        tags_set(band->tags, TAG_UNITS, units);
    band->is_categorical = attribute(dataset, band->number, "flag_meanings")[0] ||
                           (units[0] && name_matches(units, "^(bit field|rank)$|class|flag", NULL));
    // MODIS products declare some divisors as scales; no step of these quantities is above 1.
    if (band->scale > 1 && name_matches(units, "^(reflectance|NDVI|EVI|degrees?$)", NULL)) {
        band->offset = 0 - band->offset / band->scale;
        band->scale = 1 / band->scale;
    }
    // A converted file may keep the range of values that it no longer holds.
    const char *driver = GDALGetDriverShortName(GDALGetDatasetDriver(dataset));
    if (strcmp(driver, "netCDF") == 0 || text_starts_with(driver, "HDF") ||
        (attribute(dataset, band->number, "LOCALGRANULEID")[0] &&
         GDALDataTypeIsInteger(GDALGetRasterDataType(stored))))
        read_valid_range(dataset, band);
}

static bool is_name_taken(const Scene *scene, const SceneBand *band)
{
    for (size_t i = 0; i < scene->image_count; i++) {
        const SceneImage *image = &scene->images[i];
        for (size_t j = 0; j < image->band_count; j++)
            if (&image->bands[j] != band && strcasecmp(image->bands[j].name, band->name) == 0)
                return true;
    }
    return false;
}

void container_name_apart(const Scene *scene, SceneBand *band)
{
    char base[BAND_SIZE - NUMBER_TEXT_SIZE];
    text_format(base, sizeof base, "%s", band->name);
    for (int copy = 2; is_name_taken(scene, band); copy++)
        text_format(band->name, BAND_SIZE, "%sv%d", base, copy);
}
