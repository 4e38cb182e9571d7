#include "tileserve/files.h"

#include <fcntl.h>
#include <stdlib.h>

#include "archive/path.h"
#include "archive/removal.h"
#include "archive/stored.h"

#define TIFF_TYPE "image/tiff; application=geotiff"

bool file_of_tile(const Archive *archive, const char *collection, const TileName *name,
                  char path[PATH_MAX], struct stat *status)
{
    char resolved[PATH_MAX];
    if (!stored_tile_path(archive, collection, name, path, &(TileError){0}) ||
        lstat(path, status) != 0)
        return false;
    if (S_ISLNK(status->st_mode) &&
        !(realpath(path, resolved) && path_below_root(archive, resolved) &&
          stat(resolved, status) == 0))
        return false;
    return S_ISREG(status->st_mode);
}

bool check_tile_was_removed(const Archive *archive, const char *collection, const TileName *name,
                            TileError *error)
{
    char relative[STORED_KEY_SIZE];
    StoredFile tile = stored_tile(collection, name);
    return removal_is_noted(archive, &tile) ||
           fail(error,
                "%s: is in the index, but is missing or out of reach; restore it, or run "
                "`tileindex --prune`",
                stored_relative_path(&tile, relative));
}

// The path is made anew from the parsed name, so no text of the request reaches it unchecked.
HttpResponse *serve_file(const Archive *archive, const char *key)
{
    StoredFile file;
    char path[PATH_MAX];
    struct stat status;
    bool exists = stored_parse_key(key, &file, &(TileError){0}) && file.kind == STORED_TILE &&
                  file_of_tile(archive, file.collection, &file.name, path, &status);
    int descriptor = exists ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    return descriptor >= 0 ? response_of_file(TIFF_TYPE, descriptor)
                           : response_of_error(RESPONSE_NOT_FOUND, "no such tile in the archive");
}
