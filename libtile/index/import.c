#include "index/import.h"

#include <stdlib.h>
#include <string.h>

#include "archive/lock.h"
#include "archive/stored.h"
#include "archive/walk.h"
#include "archive/work_area.h"
#include "base/file.h"
#include "base/report.h"
#include "index/tile_row.h"

enum { MAX_TILE = 1 << 26 };

typedef struct {
    Indexer *indexer;
    const Archive *archive;
    WorkArea work;
} Import;

static bool is_sound(const char *path, const TileName *name, TileError *error)
{
    TileRow *entry = NULL;
    if (!tile_row_read(path, CUT_COLLECTION, name, true, &entry, error))
        return false;
    bool is_product = json_is_object(json_object_get(entry, "parameters"));
    json_decref(entry);
    return !is_product ||
           fail(error, "%s: is a product; copy its collection's folder into the archive", path);
}

static bool put_in_place(const Import *import, const TileName *name, const char *bytes, size_t size,
                         const char *final, TileError *error)
{
    char staged[PATH_MAX];
    StoredFile tile = stored_tile(CUT_COLLECTION, name);
    if (!file_exists(final))
        return path_format(staged, error, "%s/%s", import->work.folder, path_base(final)) &&
               file_write(staged, bytes, size, error) &&
               stored_publish(import->archive, &tile, staged, error);
    char *present = NULL;
    size_t present_size = 0;
    bool ok = file_read(final, MAX_TILE, &present, &present_size, error) &&
              ((present_size == size && memcmp(present, bytes, size) == 0) ||
               fail(error, "%s already holds another tile; remove that one first", final));
    free(present);
    return ok;
}

static bool import_tile(void *context, const char *path, TileError *error)
{
    Import *import = context;
    TileName name;
    char final[PATH_MAX];
    char *bytes = NULL;
    size_t size = 0;
    ArchiveLock lock = {0};
    bool copied = tile_name_parse(path, &name, error) && is_sound(path, &name, error) &&
                  stored_tile_path(import->archive, CUT_COLLECTION, &name, final, error) &&
                  file_read(path, MAX_TILE, &bytes, &size, error) &&
                  lock_take(import->archive, path_base(final), &lock, error) &&
                  put_in_place(import, &name, bytes, size, final, error);
    lock_release(&lock);
    free(bytes);
    if (copied)
        return indexer_add(import->indexer, final, error);
    error_prefix(error, "%s", path);
    report_error(error);
    return true;
}

static bool import_if_tile(void *context, const char *path, TileError *error)
{
    return !walk_is_tile(path) || import_tile(context, path, error);
}

bool import_tiles(Indexer *indexer, const Archive *archive, const char *path, TileError *error)
{
    Import import = {.indexer = indexer, .archive = archive};
    bool ok = work_area_open(archive, &import.work, error) &&
              (walk_is_folder(path) ? walk_files(path, import_if_tile, &import, error)
                                    : import_tile(&import, path, error));
    work_area_close(&import.work);
    return ok;
}
