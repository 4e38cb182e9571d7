// Paths, folders, and files that appear whole or not at all. Whatever is looked at here is as it is
// now, even if another node has just changed it; see base/refresh.h.
#ifndef BASE_FILE_H
#define BASE_FILE_H

#include <dirent.h>
#include <limits.h>
#include <sys/stat.h>

#include "base/error.h"
#include "base/fingerprint.h"
#include "base/string_list.h"

// Formats a path; fails if it is too long.
MUST_CHECK bool path_format(char out[PATH_MAX], TileError *error, const char *format, ...)
    PRINTF_LIKE(3);

// What follows the last slash.
const char *path_base(const char *path);

// Cuts the last component off, in place; false, and no change, if there is no folder above.
bool path_up(char *path);

bool file_exists(const char *path);

// Reads a file of at most `max_bytes`, and adds a NUL. The caller frees *bytes. `size` may be
// NULL.
MUST_CHECK bool file_read(const char *path, size_t max_bytes, char **bytes, size_t *size,
                          TileError *error);

// Adds a file's bytes to *print.
MUST_CHECK bool fingerprint_add_file(Fingerprint *print, const char *path, TileError *error);

// Creates or replaces a file. For a final name, write in a work area and then file_publish.
MUST_CHECK bool file_write(const char *path, const void *bytes, size_t size, TileError *error);

// Writes all the bytes at an offset. If it fails, errno tells why.
MUST_CHECK bool file_write_at(int descriptor, const void *bytes, size_t size, off_t offset);

// Flushes `staged` to disk and renames it to `final`, making its folders. Durable on success.
MUST_CHECK bool file_publish(const char *staged, const char *final, TileError *error);

// Does the same without the flush, for what may be lost in a crash.
MUST_CHECK bool file_move(const char *staged, const char *final, TileError *error);

// Removes a file, if it exists, by way of a work folder on its file system. Like file_publish, it
// then has no effect once that folder has been taken away.
MUST_CHECK bool file_withdraw(const char *path, const char *work_folder, TileError *error);

// Does the same, and then removes the file's folder if that is empty.
MUST_CHECK bool file_withdraw_with_folder(const char *path, const char *work_folder,
                                          TileError *error);

// Adds the names in a folder, but for hidden ones. A folder that is not there has none. If it
// fails, errno tells why.
MUST_CHECK bool folder_names(const char *folder, StringList *names, TileError *error);

// Does the same for a folder that is open, and for the names that begin with `start`.
MUST_CHECK bool folder_read_names(DIR *folder, const char *start, StringList *names);

// Gives the names as paths, for callers that may pass over a folder that cannot be read.
StringList folder_paths(const char *folder);

// Works as mkdir -p does, and makes the new folders durable.
MUST_CHECK bool folder_make(const char *path, TileError *error);

// As rm -rf: follows no links, and leaves what it cannot remove.
void folder_remove(const char *path);

// All zero if there is no such file.
struct stat file_status(const char *path);

// Each takes what changes when a file is written or replaced, but not when it gets another link.
Fingerprint fingerprint_of_status(const struct stat *status);
void fingerprint_add_status(Fingerprint *print, const char *path);

// Adds the names and status of the files at or below a path, down to `depth` folders. It takes
// nothing that differs between the nodes that share them.
void fingerprint_add_tree(Fingerprint *print, const char *path, int depth);

// Makes one folder whose name nobody else would use. NFS may repeat a call that has succeeded, so a
// folder that is there already will do.
MUST_CHECK bool folder_make_own(const char *path, TileError *error);

// The same for a symbolic link. If it fails, errno tells why.
bool link_make_own(const char *target, const char *path);

// Reads a symbolic link. The text is empty if there is none.
void link_read(const char *path, char *text, size_t size);

#endif
