// The tiles themselves, as /files/COLLECTION/NAME.
#ifndef TILESERVE_FILES_H
#define TILESERVE_FILES_H

#include <sys/stat.h>

#include "archive/archive.h"
#include "grid/name.h"
#include "http/response.h"

#define FILES_ROUTE "/files/"

// Finds a tile's path and status. Returns false unless it is a regular file within the archive, so
// that no link leads out of it.
bool file_of_tile(const Archive *archive, const char *collection, const TileName *name,
                  char path[PATH_MAX], struct stat *status);

// For an indexed tile that file_of_tile did not find. It fails unless a tool has just removed it.
MUST_CHECK bool check_tile_was_removed(const Archive *archive, const char *collection,
                                       const TileName *name, TileError *error);

HttpResponse *serve_file(const Archive *archive, const char *key);

#endif
