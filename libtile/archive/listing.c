#include "archive/listing.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>

#include "archive/layout.h"
#include "archive/stored.h"
#include "base/array.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/refresh.h"
#include "base/text.h"

enum { MAX_CACHED_NAMES = 250000, MAX_CACHED_CELLS = 4096 };

// A folder's time moves in ticks, and a second change within a tick leaves it as it is. So a
// listing is trusted only if it was taken a whole tick after that time was first seen.
static const double FINE_TICK_SECONDS = 0.02, COARSE_TICK_SECONDS = 2;

struct CellListing {
    StringList names; // in the order of strcmp
    ino_t inode;
    struct timespec changed;
    double first_seen_at;
    bool is_trusted;
};

bool may_hold_products(const char *collection)
{
    const char *dash = strchr(collection, '-');
    return dash && strspn(dash + 1, ASCII_DIGITS) > 0;
}

bool list_collections(const Archive *archive, StringList *names, TileError *error)
{
    DIR *root = opendir(archive->root);
    if (!root)
        return fail_errno(error, "%s", archive->root);
    StringList all = {0};
    bool ok = folder_read_names(root, "", &all) || fail_errno(error, "%s", archive->root);
    closedir(root);
    for (size_t i = 0; i < all.count; i++)
        if (is_collection_name(all.items[i]))
            list_add(names, all.items[i]);
    list_free(&all);
    return ok;
}

bool collection_folder(const Archive *archive, const char *collection, char out[PATH_MAX],
                       TileError *error)
{
    return path_format(out, error, "%s/%s", archive->root, collection);
}

static bool cell_folder(const Archive *archive, const char *collection, Cell cell,
                        char out[PATH_MAX], TileError *error)
{
    return stored_tile_path(archive, collection, &(TileName){.cell = cell}, out, error) &&
           path_up(out);
}

// The folder so many steps above a cell's.
static bool folder_above(const Archive *archive, const char *collection, Cell cell, int steps,
                         char out[PATH_MAX], TileError *error)
{
    if (!cell_folder(archive, collection, cell, out, error))
        return false;
    for (; steps > 0; steps--)
        path_up(out);
    return true;
}

// `row` is any cell of the row.
static bool visit_row(const Archive *archive, const char *collection, Cell row, CellRange range,
                      CellVisitor *visit, void *context, TileError *error)
{
    char folder[PATH_MAX];
    StringList names = {0};
    bool ok = folder_above(archive, collection, row, 1, folder, error) &&
              folder_names(folder, &names, error);
    long column = 0;
    for (size_t i = 0; ok && i < names.count; i++)
        if (text_to_long(names.items[i], range.first_column, range.last_column, &column))
            ok = visit(context, (Cell){row.level, row.row, (int32_t)column});
    list_free(&names);
    return ok;
}

bool visit_stored_cells(const Archive *archive, const char *collection, Level level,
                        CellRange range, CellVisitor *visit, void *context, TileError *error)
{
    char folder[PATH_MAX];
    StringList names = {0};
    bool ok = folder_above(archive, collection, (Cell){.level = level}, 2, folder, error) &&
              folder_names(folder, &names, error);
    long row = 0;
    for (size_t i = 0; ok && i < names.count; i++)
        if (text_to_long(names.items[i], range.first_row, range.last_row, &row))
            ok = visit_row(archive, collection, (Cell){level, (int32_t)row, 0}, range, visit,
                           context, error);
    list_free(&names);
    return ok;
}

static bool may_have_level(const Archive *archive, const char *collection, Level level)
{
    char folder[PATH_MAX];
    return !folder_above(archive, collection, (Cell){.level = level}, 2, folder, &(TileError){0}) ||
           file_exists(folder) || (errno != ENOENT && errno != ENOTDIR);
}

bool has_cut_level(const Archive *archive, Level level)
{
    return may_have_level(archive, CUT_COLLECTION, level) ||
           may_have_level(archive, EXPIRED_FOLDER, level);
}

void listing_cache_free(ListingCache *cache)
{
    for (size_t i = 0; i < cache->count; i++)
        list_free(&cache->listings[i].names);
    free(cache->listings);
    key_map_free(&cache->by_folder);
    *cache = (ListingCache){0};
}

static CellListing *find_listing(ListingCache *cache, const char *folder)
{
    const uint64_t *known = key_map_find(&cache->by_folder, folder);
    if (known)
        return &cache->listings[*known];
    if (cache->name_count > MAX_CACHED_NAMES || cache->count == MAX_CACHED_CELLS)
        listing_cache_free(cache);
    key_map_set(&cache->by_folder, folder, cache->count);
    return ARRAY_APPEND(cache->listings, cache->count);
}

// Tells whether the listing still holds. If not, it notes whether the next one will.
static bool is_current(CellListing *listing, const struct stat *status)
{
    bool is_unchanged = listing->inode == status->st_ino &&
                        listing->changed.tv_sec == status->st_ctim.tv_sec &&
                        listing->changed.tv_nsec == status->st_ctim.tv_nsec;
    if (is_unchanged && listing->is_trusted)
        return true;
    double now = clock_seconds();
    if (!is_unchanged)
        *listing =
            (CellListing){listing->names, status->st_ino, status->st_ctim, .first_seen_at = now};
    listing->is_trusted = now - listing->first_seen_at >
                          (status->st_ctim.tv_nsec ? FINE_TICK_SECONDS : COARSE_TICK_SECONDS);
    return false;
}

static int compare_texts(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static bool read_names(DIR *folder, const char *start, StringList *names)
{
    list_free(names);
    if (!folder_read_names(folder, start, names))
        return false;
    if (names->count > 1)
        qsort(names->items, names->count, sizeof *names->items, compare_texts);
    return true;
}

static void add_as_tile(StringList *names, const char *name, bool is_expired)
{
    if (!is_expired)
        list_add(names, name);
    else if (text_ends_with_any_case(name, EXPIRED_SUFFIX))
        list_add_format(names, "%.*s.tif", (int)(strlen(name) - strlen(EXPIRED_SUFFIX)), name);
}

static void parse_names(const StringList *sorted, Cell cell, const char *start, const char *part,
                        bool is_expired, TileNames *names)
{
    size_t first = 0;
    for (size_t end = sorted->count; first < end;) {
        size_t middle = first + (end - first) / 2;
        if (strcmp(sorted->items[middle], start) < 0)
            first = middle + 1;
        else
            end = middle;
    }
    StringList found = {0};
    for (size_t i = first; i < sorted->count && text_starts_with(sorted->items[i], start); i++)
        if (strstr(sorted->items[i], part))
            add_as_tile(&found, sorted->items[i], is_expired);
    list_sort(&found);
    for (size_t i = 0; i < found.count; i++) {
        TileName name;
        TileError ignored;
        if (tile_name_parse(found.items[i], &name, &ignored) && cell_compare(name.cell, cell) == 0)
            *ARRAY_APPEND(names->items, names->count) = name;
    }
    list_free(&found);
}

// The folder is opened even if it is not read, since that has an NFS client ask for its status.
static bool list_matching(const Archive *archive, ListingCache *cache, const char *collection,
                          Cell cell, const char *start, const char *part, TileNames *names,
                          TileError *error)
{
    char path[PATH_MAX];
    struct stat status;
    *names = (TileNames){0};
    if (!cell_folder(archive, collection, cell, path, error))
        return false;
    path_refresh(path);
    DIR *folder = opendir(path);
    if (!folder)
        return errno == ENOENT || errno == ENOTDIR || fail_errno(error, "%s", path);
    CellListing *listing =
        cache && fstat(dirfd(folder), &status) == 0 ? find_listing(cache, path) : NULL;
    bool is_known = listing && is_current(listing, &status);
    StringList wanted = {0};
    bool keeps = listing && listing->is_trusted;
    bool ok = true;
    if (!keeps) {
        ok = read_names(folder, start, &wanted);
    } else if (!is_known) {
        cache->name_count -= listing->names.count;
        ok = listing->is_trusted = read_names(folder, "", &listing->names);
        cache->name_count += listing->names.count;
    }
    ok = ok || fail_errno(error, "%s", path);
    closedir(folder);
    if (ok)
        parse_names(keeps ? &listing->names : &wanted, cell, start, part,
                    strcmp(collection, EXPIRED_FOLDER) == 0, names);
    list_free(&wanted);
    return ok;
}

bool list_cell(const Archive *archive, ListingCache *cache, const char *collection, Cell cell,
               const char *start, TileNames *names, TileError *error)
{
    return list_matching(archive, cache, collection, cell, start, "", names, error);
}

bool list_cell_with(const Archive *archive, ListingCache *cache, const char *collection, Cell cell,
                    const char *part, TileNames *names, TileError *error)
{
    return list_matching(archive, cache, collection, cell, "", part, names, error);
}

static int compare_tile_names(const void *a, const void *b)
{
    char first[TILE_TEXT_SIZE];
    char second[TILE_TEXT_SIZE];
    return strverscmp(tile_name_format(a, first), tile_name_format(b, second));
}

// A tile's header is kept before the tile goes, so in this order no tile is missed.
bool list_cut_and_expired(const Archive *archive, ListingCache *cache, Cell cell, const char *start,
                          TileNames *names, TileError *error)
{
    TileNames expired = {0};
    bool ok = list_cell(archive, cache, CUT_COLLECTION, cell, start, names, error) &&
              list_cell(archive, cache, EXPIRED_FOLDER, cell, start, &expired, error);
    size_t present = names->count;
    for (size_t i = 0; i < expired.count; i++)
        if (present == 0 || !bsearch(&expired.items[i], names->items, present, sizeof(TileName),
                                     compare_tile_names))
            *ARRAY_APPEND(names->items, names->count) = expired.items[i];
    if (names->count > present)
        qsort(names->items, names->count, sizeof(TileName), compare_tile_names);
    free(expired.items);
    return ok;
}
