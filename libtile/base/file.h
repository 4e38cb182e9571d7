// Paths, folders, and files that appear whole or not at all.
#ifndef BASE_FILE_H
#define BASE_FILE_H

#include <limits.h>

#include "base/error.h"

// Formats a path; fails if it is too long.
MUST_CHECK bool path_format(char out[PATH_MAX], TileError *error, const char *format, ...)
    PRINTF_LIKE(3);

// What follows the last slash.
const char *path_base(const char *path);

// Cuts the last component off, in place; false, and no change, if there is no folder above.
bool path_up(char *path);

bool file_exists(const char *path);

// Reads a file of at most `most_bytes`, and adds a NUL. The caller frees *bytes. `size` may be
// NULL.
MUST_CHECK bool file_read(const char *path, size_t most_bytes, char **bytes, size_t *size,
                          TileError *error);

// Creates or replaces a file. For a final name, write in a work area and then file_publish.
MUST_CHECK bool file_write(const char *path, const void *bytes, size_t size, TileError *error);

// Flushes `staged` to disk and renames it to `final`, making its folders. Durable on success.
MUST_CHECK bool file_publish(const char *staged, const char *final, TileError *error);

// Removes a file, if it exists, by way of a work folder on its file system. Like file_publish, it
// then has no effect once that folder has been taken away.
MUST_CHECK bool file_withdraw(const char *path, const char *work_folder, TileError *error);

// As mkdir -p, durably.
MUST_CHECK bool folder_make(const char *path, TileError *error);

// As rm -rf: follows no links, and leaves what it cannot remove.
void folder_remove(const char *path);

#endif
