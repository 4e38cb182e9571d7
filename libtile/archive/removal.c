#include "archive/removal.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "archive/layout.h"
#include "archive/listing.h"
#include "base/file.h"
#include "base/fingerprint.h"
#include "base/text.h"

// A note comes just before its removal. If the file is still there so much later, it is to stay.
enum { NOTE_TIMEOUT_SECONDS = 3600 };

static bool note_path(const Archive *archive, const StoredFile *file, char out[PATH_MAX],
                      TileError *error)
{
    char relative[STORED_KEY_SIZE];
    char name[FINGERPRINT_TEXT_SIZE];
    Fingerprint print = {0};
    fingerprint_add_text(&print, stored_relative_path(file, relative));
    return path_format(out, error, "%s/" REMOVAL_NOTES_FOLDER "/%s", archive->root,
                       fingerprint_text(print, name));
}

// A note's text is the file's path below the root.
bool removal_note_write(const Archive *archive, const StoredFile *file, const char *work_folder,
                        TileError *error)
{
    char relative[STORED_KEY_SIZE];
    char staged[PATH_MAX];
    char note[PATH_MAX];
    stored_relative_path(file, relative);
    return note_path(archive, file, note, error) &&
           path_format(staged, error, "%s/%s.removal", work_folder, path_base(note)) &&
           file_write(staged, relative, strlen(relative), error) &&
           file_publish(staged, note, error);
}

bool removal_is_noted(const Archive *archive, const StoredFile *file)
{
    char note[PATH_MAX];
    return note_path(archive, file, note, &(TileError){0}) && file_exists(note);
}

StringList removal_notes(const Archive *archive)
{
    char folder[PATH_MAX];
    text_format(folder, sizeof folder, "%s/" REMOVAL_NOTES_FOLDER, archive->root);
    return folder_paths(folder);
}

bool removal_note_read(const Archive *archive, const char *note, StoredFile *gone)
{
    char *relative = NULL;
    bool is_read = file_read(note, PATH_MAX, &relative, NULL, &(TileError){0}) &&
                   stored_parse_relative_path(relative, gone);
    free(relative);
    if (is_read && !stored_exists(archive, gone) && errno == ENOENT)
        return true;
    struct stat status;
    if (stat(note, &status) == 0 && time(NULL) - status.st_mtime > NOTE_TIMEOUT_SECONDS)
        removal_note_delete(note);
    return false;
}

void removal_note_delete(const char *note)
{
    unlink(note);
}

static bool remove_tiles(const Archive *archive, const char *collection, Cell cell,
                         const char *start, const char *work_folder, TileError *error)
{
    TileNames names;
    bool ok = list_cell(archive, NULL, collection, cell, start, &names, error) ||
              (errno == EACCES && !may_hold_products(collection));
    for (size_t i = 0; ok && i < names.count; i++) {
        StoredFile tile = stored_tile(collection, &names.items[i]);
        ok = stored_remove(archive, &tile, work_folder, error);
    }
    free(names.items);
    return ok;
}

bool orphans_remove(const Archive *archive, const SceneName *scene, Cell cell,
                    const char *work_folder, TileError *error)
{
    char start[TILE_TEXT_SIZE];
    char scene_text[SCENE_TEXT_SIZE];
    char cell_text[CELL_TEXT_SIZE];
    text_format(start, sizeof start, "%s_%s-", scene_name_format(scene, scene_text),
                cell_format(cell, cell_text));
    TileNames cut_tiles;
    if (!list_cut_and_expired(archive, NULL, cell, start, &cut_tiles, error))
        return false;
    free(cut_tiles.items);
    if (cut_tiles.count > 0)
        return true;
    StringList collections = {0};
    bool ok = list_collections(archive, &collections, error);
    for (size_t i = 0; ok && i < collections.count; i++)
        if (strcmp(collections.items[i], CUT_COLLECTION) != 0)
            ok = remove_tiles(archive, collections.items[i], cell, start, work_folder, error);
    list_free(&collections);
    return ok;
}
