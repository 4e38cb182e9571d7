#include "archive/stored.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "archive/expired.h"
#include "archive/layout.h"
#include "archive/removal.h"
#include "archive/withdrawn.h"
#include "base/file.h"
#include "base/refresh.h"
#include "base/text.h"

StoredFile stored_tile(const char *collection, const TileName *name)
{
    StoredFile file = {STORED_TILE, .name = *name};
    text_format(file.collection, sizeof file.collection, "%s", collection);
    return file;
}

StoredFile stored_cut_tile(const SceneName *scene, Cell cell, const char *band)
{
    StoredFile file = {STORED_TILE, CUT_COLLECTION, {*scene, cell, ""}};
    text_format(file.name.band, sizeof file.name.band, "%s", band);
    return file;
}

StoredFile stored_record(const SceneName *scene, Level level)
{
    return (StoredFile){STORED_RECORD, ARCHIVE_SCENES_FOLDER, {*scene, {.level = level}, ""}};
}

StoredFile stored_overview(const SceneName *scene, Level level, const char *band)
{
    StoredFile file = stored_record(scene, level);
    file.kind = STORED_OVERVIEW;
    text_format(file.name.band, sizeof file.name.band, "%s", band);
    return file;
}

bool is_collection_name(const char *name)
{
    size_t length = strspn(name, ASCII_LETTERS_AND_DIGITS "_-.");
    return length > 0 && length < COLLECTION_SIZE && !name[length] && name[0] != '.' &&
           strcmp(name, ARCHIVE_SCENES_FOLDER) != 0;
}

static const char *file_name(const StoredFile *file, char out[TILE_TEXT_SIZE])
{
    if (file->kind == STORED_TILE)
        return tile_name_format(&file->name, out);
    char scene[SCENE_TEXT_SIZE];
    char level = level_code(file->name.cell.level);
    scene_name_format(&file->name.scene, scene);
    if (file->kind == STORED_RECORD)
        text_format(out, TILE_TEXT_SIZE, "%s_%c.json", scene, level);
    else
        text_format(out, TILE_TEXT_SIZE, "%s_%c-%s.tiff", scene, level, file->name.band);
    return out;
}

const char *stored_key(const StoredFile *file, char out[STORED_KEY_SIZE])
{
    char name[TILE_TEXT_SIZE];
    text_format(out, STORED_KEY_SIZE, "%s/%s", file->collection, file_name(file, name));
    return out;
}

const char *stored_relative_path(const StoredFile *file, char out[STORED_KEY_SIZE])
{
    char name[TILE_TEXT_SIZE];
    Cell cell = file->name.cell;
    file_name(file, name);
    if (file->kind == STORED_TILE)
        text_format(out, STORED_KEY_SIZE, "%s/%c/%d/%d/%s", file->collection,
                    level_code(cell.level), cell.row, cell.column, name);
    else
        text_format(out, STORED_KEY_SIZE, "%s/%06d/%s", file->collection,
                    file->name.scene.day / 100, name);
    return out;
}

// This looks only at the first and the last component. The name of a record or an overview is read
// as that of a tile in its level's first cell.
static bool parse_ends(const char *text, StoredFile *file)
{
    TileError ignored;
    const char *name = path_base(text);
    *file = (StoredFile){.kind = STORED_TILE};
    text_format(file->collection, COLLECTION_SIZE, "%.*s", (int)strcspn(text, "/"), text);
    if (strcmp(file->collection, ARCHIVE_SCENES_FOLDER) != 0)
        return is_collection_name(file->collection) && tile_name_parse(name, &file->name, &ignored);
    int scene = (int)strcspn(name, "-.");
    file->kind = name[scene] == '-' ? STORED_OVERVIEW : STORED_RECORD;
    const char *band = file->kind == STORED_OVERVIEW ? name + scene + 1 : "record";
    char tile[TILE_TEXT_SIZE];
    return text_format(tile, sizeof tile, "%.*s_0_0-%.*s.tif", scene, name, (int)strcspn(band, "."),
                       band) &&
           tile_name_parse(tile, &file->name, &ignored);
}

bool stored_parse_key(const char *key, StoredFile *file, TileError *error)
{
    char again[STORED_KEY_SIZE];
    return (parse_ends(key, file) && strcmp(key, stored_key(file, again)) == 0) ||
           fail(error, "%.300s: not COLLECTION/NAME of a tile", key);
}

bool stored_parse_relative_path(const char *relative, StoredFile *file)
{
    char again[STORED_KEY_SIZE];
    return parse_ends(relative, file) && strcmp(relative, stored_relative_path(file, again)) == 0;
}

bool stored_path(const Archive *archive, const StoredFile *file, char out[PATH_MAX],
                 TileError *error)
{
    char relative[STORED_KEY_SIZE];
    return path_format(out, error, "%s/%s", archive->root, stored_relative_path(file, relative));
}

bool stored_exists(const Archive *archive, const StoredFile *file)
{
    char path[PATH_MAX];
    TileError ignored;
    errno = ENAMETOOLONG;
    return stored_path(archive, file, path, &ignored) && file_exists(path);
}

bool stored_read_range(const Archive *archive, const StoredFile *file, off_t offset, void *bytes,
                       size_t *size, TileError *error)
{
    char path[PATH_MAX];
    if (!stored_path(archive, file, path, error))
        return false;
    path_refresh(path);
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return fail_errno(error, "%s", path);
    ssize_t got = pread(descriptor, bytes, *size, offset);
    bool ok = got >= 0 || fail_errno(error, "%s", path);
    close(descriptor);
    *size = (size_t)got;
    return ok;
}

bool stored_is_cut_tile(const StoredFile *file)
{
    return strcmp(file->collection, CUT_COLLECTION) == 0;
}

bool stored_publish(const Archive *archive, const StoredFile *file, const char *staged,
                    TileError *error)
{
    char path[PATH_MAX];
    char scene[SCENE_TEXT_SIZE];
    bool is_withdrawn = false;
    if (!withdrawn_look_up(archive, &file->name.scene, &is_withdrawn, error))
        return false;
    if (is_withdrawn)
        return fail(error, "%s: has been withdrawn; let it in again with tileremove --readmit",
                    scene_name_format(&file->name.scene, scene));
    return stored_path(archive, file, path, error) && file_publish(staged, path, error);
}

bool stored_remove_file(const Archive *archive, const StoredFile *file, const char *work_folder,
                        TileError *error)
{
    char path[PATH_MAX];
    if (!stored_path(archive, file, path, error))
        return false;
    bool is_indexed = file->kind != STORED_OVERVIEW && file_exists(path);
    if (!is_indexed || removal_note_write(archive, file, work_folder, error))
        return file_withdraw_with_folder(path, work_folder, error);
    // On a full disk, the note needs the room that the file has taken.
    return error->code == TILE_ERROR_DISK_FULL &&
           file_withdraw_with_folder(path, work_folder, error) &&
           removal_note_write(archive, file, work_folder, error);
}

bool stored_remove(const Archive *archive, const StoredFile *file, const char *work_folder,
                   TileError *error)
{
    return (!stored_is_cut_tile(file) ||
            expired_forget(archive, &file->name, work_folder, error)) &&
           stored_remove_file(archive, file, work_folder, error);
}

bool stored_tile_path(const Archive *archive, const char *collection, const TileName *name,
                      char out[PATH_MAX], TileError *error)
{
    StoredFile file = stored_tile(collection, name);
    return stored_path(archive, &file, out, error);
}

bool stored_record_path(const Archive *archive, const SceneName *scene, Level level,
                        char out[PATH_MAX], TileError *error)
{
    StoredFile file = stored_record(scene, level);
    return stored_path(archive, &file, out, error);
}

bool stored_overview_path(const Archive *archive, const SceneName *scene, Level level,
                          const char *band, char out[PATH_MAX], TileError *error)
{
    StoredFile file = stored_overview(scene, level, band);
    return stored_path(archive, &file, out, error);
}
