// Walks folders for packages and rasters.
#include <cpl_vsi.h>
#include <sys/stat.h>
#include <time.h>

#include "archive/archive.h"
#include "base/report.h"
#include "base/text.h"
#include "scene/plain.h"

typedef struct {
    double settle_seconds;
    PackageVisitor *visit;
    void *context;
    size_t found;   // whether visited, unsettled or unreadable
    json_t *walked; // folders, by device and inode: links may lead to one twice
} PackageSearch;

static bool is_settled(const PackageSearch *search, const char *path)
{
    VSIStatBufL status;
    if (search->settle_seconds <= 0 || VSIStatL(path, &status) != 0)
        return true;
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    double age = difftime(now.tv_sec, status.st_mtime) +
                 (double)(now.tv_nsec - status.st_mtim.tv_nsec) * 1e-9;
    return age >= search->settle_seconds;
}

static bool are_settled(const PackageSearch *search, const FileListing *files)
{
    for (size_t i = 0; i < files->count; i++)
        if (!is_settled(search, files->members[i].path))
            return false;
    return true;
}

static bool is_folder_settled(const PackageSearch *search, const char *folder, const char *start,
                              int depth)
{
    FileListing files = {0};
    TileError unwanted;
    bool settled = search->settle_seconds <= 0 ||
                   !listing_read_folder(folder, start, depth, &files, &unwanted) ||
                   are_settled(search, &files);
    listing_free(&files);
    return settled;
}

// A metadata file stands for its images too.
static bool is_named_file_settled(const PackageSearch *search, const char *path)
{
    char marker[PATH_MAX];
    size_t key_length = 0;
    const Reader *reader =
        search->settle_seconds > 0 ? reader_of_named(path, marker, &key_length) : NULL;
    if (!reader)
        return is_settled(search, path);
    char key[PATH_MAX];
    text_format(key, sizeof key, "%.*s", (int)key_length, path_base(marker));
    marker[path_base(marker) - marker] = '\0';
    return is_folder_settled(search, marker, key, reader->depth);
}

static void visit_product(const PackageSearch *search, const ProviderProduct *product)
{
    char path[PATH_MAX];
    TileError error;
    if (!product_path(product, path, &error))
        report_error(&error);
    else if (are_settled(search, &product->files))
        search->visit(search->context, path);
}

static bool is_first_walk(PackageSearch *search, const char *folder)
{
    struct stat status;
    char key[2 * NUMBER_TEXT_SIZE];
    if (stat(folder, &status) != 0)
        return true;
    text_format(key, sizeof key, "%ju:%ju", (uintmax_t)status.st_dev, (uintmax_t)status.st_ino);
    bool is_first = !json_object_get(search->walked, key);
    json_object_set_new(search->walked, key, json_true());
    return is_first;
}

static void walk(PackageSearch *search, const char *folder, int depth);

static void visit_contents(PackageSearch *search, const FileListing *listing,
                           const ProviderProducts *products, int depth)
{
    size_t next = 0;
    bool are_folders_used = products_depth(products) > 0;
    for (size_t i = 0; i < listing->count; i++) {
        const ListedFile *member = &listing->members[i];
        if (next < products->count && products->items[next].marker == member) {
            const ProviderProduct *product = &products->items[next++];
            visit_product(search, product);
        } else if (member_is_folder(member) && !are_folders_used) {
            walk(search, member->path, depth + 1);
        }
    }
}

static void walk(PackageSearch *search, const char *folder, int depth)
{
    if (folder_is_archive(folder) || !is_first_walk(search, folder))
        return;
    FileListing listing = {0};
    ProviderProducts products = {0};
    TileError error;
    bool ok = (depth <= LISTING_MAX_DEPTH ||
               fail(&error, "%s: deeper than the limit of %d folders; name it yourself", folder,
                    LISTING_MAX_DEPTH)) &&
              listing_read_folder(folder, "", 0, &listing, &error);
    if (ok)
        products_find(&listing, &products);
    const Reader *only = ok && products.count == 1 ? products.items[0].reader : NULL;
    // Its images are no plain rasters, even if its metadata has not arrived.
    if (ok && products.count == 0 && name_matches(folder, "S2[^/]*\\.SAFE/?$", NULL))
        only = &SENTINEL2_SAFE_READER;
    search->found += products.count > 0 || only || !ok;
    if (!ok) {
        report_error(&error);
    } else if (only && only != &PLAIN_READER) {
        if (is_folder_settled(search, folder, "", only->depth))
            search->visit(search->context, folder);
        if (only->depth == 0)
            visit_contents(search, &listing, &(ProviderProducts){0}, depth);
    } else {
        visit_contents(search, &listing, &products, depth);
    }
    products_free(&products);
    listing_free(&listing);
}

void package_find(const char *path, double settle_seconds, PackageVisitor *visit, void *context)
{
    gdal_start();
    PackageSearch search = {settle_seconds, visit, context, 0, json_object()};
    VSIStatBufL status;

    if (VSIStatL(path, &status) != 0 || !VSI_ISDIR(status.st_mode) || plain_is_folder(path)) {
        if (is_named_file_settled(&search, path))
            visit(context, path);
    } else {
        walk(&search, path, 0);
        // An empty inbox is no fault.
        if (search.found == 0 && settle_seconds <= 0) {
            TileError error;
            error_set(&error, "%s: holds no scene or raster; see decitile-scenes(7)", path);
            report_error(&error);
        }
    }
    json_decref(search.walked);
}
