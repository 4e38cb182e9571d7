// Opens one package: lists its files, and hands each product to its reader.
#include "scene/package.h"

#include <cpl_conv.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/array.h"
#include "base/file.h"
#include "base/report.h"
#include "base/text.h"
#include "base/text_buffer.h"
#include "scene/angle_field.h"
#include "scene/assemble.h"
#include "scene/gdal_support.h"
#include "scene/plain.h"
#include "scene/unpack.h"

// A gzip file ends with the checksum of its content, and a zip file with those of its members.
enum { QUICK_HASH_BYTES = 256 << 10 };

static bool override_angles(SceneImage *image, const SceneOverrides *given, TileError *error)
{
    bool ok = !given->has_sun || angle_field_set_constant(&image->sun, given->sun, error);
    for (size_t i = 0; ok && given->has_view && i < image->band_count; i++)
        ok = angle_field_set_constant(&image->bands[i].view, given->view, error);
    return ok;
}

static bool apply_overrides(Scene *scene, const ProviderProduct *product,
                            const SceneOverrides *given, TileError *error)
{
    if (product->reader != &PLAIN_READER &&
        (given->satellite || given->sensor || given->date || given->quantity || given->band_names))
        report_warning("%s: its own metadata is used, not --satellite, --sensor, --date, "
                       "--quantity or --band-names",
                       product->marker->label);
    if (given->id)
        text_format(scene->name.id, ID_SIZE, "%s", given->id);
    for (size_t i = 0; i < scene->image_count; i++)
        if (!override_angles(&scene->images[i], given, error))
            return false;
    return true;
}

static void warn_of_provisional_gains(const Scene *scene, const char *label)
{
    for (size_t i = 0; i < scene->image_count; i++) {
        for (size_t j = 0; j < scene->images[i].band_count; j++) {
            const Tags *tags = scene->images[i].bands[j].tags;
            if (!tags_get(tags, TAG_PROVISIONAL) || !tags_get(tags, TAG_CALIBRATION_YEAR))
                continue;
            int year = scene->name.day / 10000;
            if (tags_get_number(tags, TAG_CALIBRATION_YEAR) == year)
                report_warning("%s: the gains of %s %s jump in or next to %d, so the tiles are "
                               "provisional; if you know those of its day, see sensor.ini(5)",
                               label, scene->name.satellite, scene->name.sensor, year);
            else
                report_warning(
                    "%s: %s %s has no gains for %d, so those of %s are used and the tiles "
                    "are provisional; add the year (see sensor.ini(5)), then run tilecut "
                    "--recalibrate",
                    label, scene->name.satellite, scene->name.sensor, year,
                    tags_get(tags, TAG_CALIBRATION_YEAR));
            return;
        }
    }
}

static bool read_scene(ProductReading *reading, const ProviderProduct *product, ReaderReader *read,
                       Package *package, TileError *error)
{
    Scene *scene = ARRAY_APPEND(package->scenes, package->scene_count);
    scene_init(scene);
    scene->is_of_item = reading->item != NULL;
    bool ok = read(reading, product, scene, error) &&
              (scene->image_count == 0 ||
               apply_overrides(scene, product, &reading->options->overrides, error));
    if (ok && scene->image_count > 0)
        warn_of_provisional_gains(scene, product->marker->label);
    else
        scene_free(&package->scenes[--package->scene_count]);
    return ok;
}

// `packed` is the package's path if it is one file, and `signature` then that file's.
static void locate(Scene *scene, const ProviderProduct *product, const char *packed,
                   Signature signature)
{
    const ListedFile *marker = product->marker;
    scene->is_plain = product->reader == &PLAIN_READER;
    scene->signature = signature;
    if (packed) {
        scene->location = package_location(packed);
        if (scene->is_plain)
            fingerprint_add_text(&scene->location, marker->name);
    } else {
        scene->location = signature_location(
            marker->path, path_base(scene->is_plain ? marker->name : product->key));
    }
    if (scene->is_plain)
        scene->signature.state.hash += scene->identity.hash;
}

static Signature sign_product(const ProviderProduct *product)
{
    Signature signature = {0};
    if (product->reader == &PLAIN_READER)
        signature_add_dataset(&signature, product->marker->path);
    else
        for (size_t i = 0; i < product->files.count; i++)
            signature_add_file(&signature, product->files.members[i].path);
    return signature;
}

bool package_read_product(ProductReading *reading, const ProviderProduct *product, Package *package,
                          TileError *error)
{
    const Reader *reader = product->reader;
    if (!reader)
        return fail(error, "%s: is a package within a package; unpack the outer one",
                    product->marker->label);
    return read_scene(reading, product, reader->read, package, error) &&
           (!reader->read_second ||
            read_scene(reading, product, reader->read_second, package, error));
}

static void read_products(ProductReading *reading, const ProviderProducts *products,
                          const char *packed, Signature packed_signature, Package *package)
{
    for (size_t i = 0; i < products->count; i++) {
        const ProviderProduct *product = &products->items[i];
        Signature signature = packed ? packed_signature : sign_product(product);
        size_t first = package->scene_count;
        TileError problem;
        if (!package_read_product(reading, product, package, &problem))
            reading_problem(reading, &problem);
        for (size_t j = first; j < package->scene_count; j++)
            locate(&package->scenes[j], product, packed, signature);
    }
}

static bool can_read_in_place(const ProviderProducts *products)
{
    for (size_t i = 0; i < products->count; i++)
        if (!products->items[i].reader || !products->items[i].reader->reads_in_place)
            return false;
    return products->count > 0;
}

static bool list_packed(const char *path, const char *work_folder, FileListing *listing,
                        ProviderProducts *products, TileError *error)
{
    if (text_ends_with_any_case(path, ".tar")) {
        if (!unpack_in_place(path, listing, error))
            return false;
        products_find(listing, products);
        if (can_read_in_place(products))
            return true;
        products_free(products);
        listing_free(listing);
    }
    if (!unpack_all(path, &(UnpackTarget){.folder = work_folder}, listing, error))
        return false;
    products_find(listing, products);
    return true;
}

static bool list_folder(const char *path, FileListing *listing, ProviderProducts *products,
                        TileError *error)
{
    if (!listing_read_folder(path, "", 0, listing, error))
        return false;
    products_find(listing, products);
    int depth = products_depth(products);
    if (depth == 0)
        return true;
    products_free(products);
    listing_free(listing);
    if (!listing_read_folder(path, "", depth, listing, error))
        return false;
    products_find(listing, products);
    return true;
}

static bool add_only_product(const Reader *reader, const FileListing *listing, const char *name,
                             size_t key_length, ProviderProducts *products, TileError *error)
{
    ProviderProduct *product = ARRAY_APPEND(products->items, products->count);
    *product = (ProviderProduct){reader, text_new("%.*s", (int)key_length, name),
                                 listing_find(listing, "%s", name), *listing};
    return (product->marker || fail(error, "%s: is hidden or has just gone; rename it", name));
}

static bool list_file(const char *path, FileListing *listing, ProviderProducts *products,
                      TileError *error)
{
    char marker[PATH_MAX];
    size_t key_length = 0;
    const Reader *reader = reader_of_named(path, marker, &key_length);
    if (!reader) {
        listing_add(listing, path_base(path), path, path);
        return add_only_product(&PLAIN_READER, listing, path_base(path), 0, products, error);
    }
    const char *name = path_base(marker);
    char folder[PATH_MAX];
    char key[PATH_MAX];
    text_format(folder, sizeof folder, "%.*s", (int)(name - marker), marker);
    text_format(key, sizeof key, "%.*s", (int)key_length, name);
    return listing_read_folder(folder, key, reader->depth, listing, error) &&
           add_only_product(reader, listing, name, key_length, products, error);
}

// See product_path.
static bool list_by_key(const char *path, FileListing *listing, ProviderProducts *products,
                        TileError *error)
{
    char folder[PATH_MAX];
    char key[PATH_MAX];
    const char *base = path_base(path);
    text_format(folder, sizeof folder, "%.*s", (int)(base - path), path);
    text_format(key, sizeof key, "%.*s", (int)strlen(base) - 1, base);
    ProviderProducts found = {0};
    bool ok = listing_read_folder(folder, key, 0, listing, error);
    if (ok)
        products_find(listing, &found);
    for (const ProviderProduct *item = found.items; ok && item < found.items + found.count; item++)
        if (strcmp(item->key, key) == 0)
            ok = add_only_product(item->reader, listing, item->marker->name, strlen(key), products,
                                  error);
    products_free(&found);
    return ok;
}

static bool list_package(const char *path, const char *work_folder, FileListing *listing,
                         ProviderProducts *products, TileError *error)
{
    VSIStatBufL status;
    if (VSIStatL(path, &status) != 0) {
        if (text_ends_with_any_case(path, "*"))
            return list_by_key(path, listing, products, error);
        // It may be a name that GDAL knows, such as NETCDF:"file":variable.
        return strchr(path, ':') || text_starts_with(path, "/vsi")
                   ? list_file(path, listing, products, error)
                   : fail_errno(error, "%s", path);
    }
    if (VSI_ISDIR(status.st_mode))
        return plain_is_folder(path) ? list_file(path, listing, products, error)
                                     : list_folder(path, listing, products, error);
    if (!VSI_ISREG(status.st_mode))
        return fail(error, "%s: is not a regular file; save it as one", path);
    return unpack_knows(path) ? list_packed(path, work_folder, listing, products, error)
                              : list_file(path, listing, products, error);
}

bool package_open(const char *path, const PackageOptions *options, Package *package,
                  TileError *error)
{
    gdal_start();
    *package = (Package){0};
    ProductReading reading = {.options = options};
    FileListing listing = {0};
    ProviderProducts products = {0};
    bool is_packed = unpack_knows(path);
    const char *packed = is_packed ? path : NULL;
    Signature signature = {0};
    bool ok = true;
    if (options->unpacked) {
        signature = options->unpacked->signature;
        products_find(&options->unpacked->listing, &products);
    } else {
        if (is_packed)
            signature_add_file(&signature, path);
        ok = list_package(path, options->work_folder, &listing, &products, error);
    }
    if (ok)
        read_products(&reading, &products, packed, signature, package);
    products_free(&products);
    listing_free(&listing);
    package->problem_count = reading.problem_count;
    if (package->scene_count > 0) {
        if (reading.problem_count > 0)
            report_error(&reading.last_problem);
        return true;
    }
    package_close(package);
    if (ok && reading.problem_count > 0)
        *error = reading.last_problem;
    else if (ok)
        error_set(error, "%s: holds no scene or raster; see decitile-scenes(7)", path);
    return false;
}

void package_close(Package *package)
{
    for (size_t i = 0; i < package->scene_count; i++)
        scene_free(&package->scenes[i]);
    free(package->scenes);
    *package = (Package){0};
}

Fingerprint package_location(const char *path)
{
    return signature_location(path, path_base(path));
}

bool package_quick_hash(const char *path, Fingerprint *hash)
{
    gdal_start();
    VSIStatBufL status;
    if (!unpack_knows(path) || text_ends_with_any_case(path, ".tar") ||
        VSIStatL(path, &status) != 0 || !VSI_ISREG(status.st_mode))
        return false;
    VSILFILE *file = VSIFOpenL(path, "rb");
    if (!file)
        return false;
    uint64_t size = (uint64_t)status.st_size;
    size_t wanted = size < QUICK_HASH_BYTES ? size : QUICK_HASH_BYTES;
    const uint64_t starts[] = {0, size - wanted};
    char *bytes = CPLMalloc(QUICK_HASH_BYTES);
    *hash = (Fingerprint){0};
    fingerprint_add(hash, &size, sizeof size);
    bool ok = true;
    for (size_t i = 0; ok && i < COUNT_OF(starts); i++) {
        ok = VSIFSeekL(file, starts[i], SEEK_SET) == 0 &&
             VSIFReadL(bytes, 1, wanted, file) == wanted;
        fingerprint_add(hash, bytes, ok ? wanted : 0);
    }
    CPLFree(bytes);
    VSIFCloseL(file);
    return ok;
}
