#include "scene/item.h"

#include <stdlib.h>
#include <sys/param.h>

#include "base/json_support.h"
#include "net/url.h"
#include "remote/file.h"
#include "scene/item_files.h"
#include "scene/plain.h"
#include "scene/sentinel2.h"
#include "scene/unpack.h"
#include "stac/pages.h"

// An overview is taken from the coarsest of a file's own that has at least this many pixels a side.
enum { MIN_COARSE_SIDE = 200, MAX_WHOLE_SIDE = 1024 };

static const ItemFamily *const FAMILIES[] = {&SENTINEL2_ITEMS, &LANDSAT_ITEMS, &HLS_ITEMS};

bool item_source_is(const char *name)
{
    if (!url_is_web(name))
        return stac_is_file(name) && !sentinel2_item_has_images(name);
    char *file = url_file_name(name);
    bool is_other = plain_has_raster_ending(file) || unpack_knows(file);
    free(file);
    return !is_other;
}

static const ItemFamily *family_of(const StacItem *item)
{
    for (size_t i = 0; i < COUNT_OF(FAMILIES); i++)
        if (FAMILIES[i]->claims(item))
            return FAMILIES[i];
    return NULL;
}

bool item_is_scene(const StacItem *item)
{
    return family_of(item) != NULL;
}

static Fingerprint hash_json(const json_t *json)
{
    Fingerprint hash = {0};
    char *text = json_dumps(json, JSON_COMPACT | JSON_SORT_KEYS);
    fingerprint_add_text(&hash, text ? text : "");
    free(text);
    return hash;
}

Fingerprint item_hash(const StacItem *item)
{
    json_t *public = stac_without_secrets(item->json);
    Fingerprint hash = hash_json(public);
    json_decref(public);
    return hash;
}

Fingerprint item_location(const StacItem *item)
{
    const char *collection = member_text(item->json, "collection");
    Fingerprint location = {0};
    fingerprint_add_text(&location, collection ? collection : "");
    fingerprint_add_text(&location, member_text(item->json, "id"));
    return location;
}

// What an item says of its assets, such as their checksums, stands for the state of its files.
static Signature sign_assets(const StacItem *item)
{
    json_t *public = stac_without_secrets(item->json);
    Signature signature = {.state = hash_json(json_object_get(public, "assets"))};
    json_decref(public);
    return signature;
}

static bool has_surface_reflectance(const Scene *scene)
{
    for (size_t i = 0; i < scene->image_count; i++)
        if (tags_equal(scene->images[i].bands[0].tags, TAG_QUANTITY, "sr"))
            return true;
    return false;
}

static int coarse_spacing(const ImagePart *part)
{
    GDALDatasetH dataset = NULL;
    if (!gdal_open_raster(part->path, part->label, &dataset, &(TileError){0}))
        return 0;
    GDALRasterBandH band = GDALGetRasterBand(dataset, 1);
    int spacing = 0;
    for (int i = 0; gdal_is_tiff(dataset) && i < GDALGetOverviewCount(band); i++) {
        int width = GDALGetRasterBandXSize(GDALGetOverview(band, i));
        if (width >= MIN_COARSE_SIDE && width <= 2 * MAX_WHOLE_SIDE)
            spacing = MAX(spacing, (part->width - 1) / width + 1);
    }
    GDALClose(dataset);
    return spacing;
}

// The retrievals from level 1 rest on an overview of the whole scene, so that is the package's,
// whatever it costs. Other bands get one only if it is cheap.
static void limit_overviews(Scene *scene)
{
    bool is_level_2 = has_surface_reflectance(scene);
    for (SceneImage *image = scene->images; image < scene->images + scene->image_count; image++) {
        const ImagePart *part = &image->parts[0];
        bool has_codes = image->bands[0].kind == VALUES_CODES;
        if (MAX(part->width, part->height) <= MAX_WHOLE_SIDE ||
            (!is_level_2 && !has_codes && tags_get(image->bands[0].tags, TAG_ROLE) &&
             !tags_equal(image->bands[0].tags, TAG_QUANTITY, "lst")))
            continue;
        image->overview_spacing = has_codes ? 0 : coarse_spacing(part);
        image->overview = image->overview_spacing ? OVERVIEW_COARSE : OVERVIEW_NONE;
    }
}

bool item_open(const StacItem *item, const PackageOptions *options, Package *package,
               TileError *error)
{
    const Reader reader = {.read = family_of(item)->read};
    ListedFile marker = {.label = (char *)item->label};
    ProviderProduct product = {&reader, .marker = &marker};
    ProductReading reading = {.options = options, .item = item};
    *package = (Package){0};
    bool ok = package_read_product(&reading, &product, package, error);
    for (size_t i = 0; ok && i < package->scene_count; i++) {
        package->scenes[i].location = item_location(item);
        package->scenes[i].signature = sign_assets(item);
        limit_overviews(&package->scenes[i]);
    }
    if (remote_check(error) && ok)
        return true;
    package_close(package);
    return false;
}
