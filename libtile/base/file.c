#include "base/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/refresh.h"
#include "base/text.h"
#include "base/text_buffer.h"

enum { MAX_PUBLISH_ATTEMPTS = 3 };
enum { HASHED_BLOCK_BYTES = 1 << 16 };

bool path_format(char out[PATH_MAX], TileError *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(out, PATH_MAX, format, arguments);
    va_end(arguments);
    return (length >= 0 && length < PATH_MAX) || fail(error, "%.200s...: path too long", out);
}

const char *path_base(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

bool path_up(char *path)
{
    char *slash = strrchr(path, '/');
    if (!slash || strcmp(path, "/") == 0)
        return false;
    slash[slash == path] = '\0';
    return true;
}

bool file_exists(const char *path)
{
    path_refresh(path);
    return access(path, F_OK) == 0;
}

static bool read_stream(FILE *stream, const char *path, size_t max_bytes, char **bytes,
                        size_t *size, TileError *error)
{
    TextBuffer copy = {0};
    char block[BUFSIZ];
    while (copy.length <= max_bytes && !feof(stream) && !ferror(stream))
        buffer_add_bytes(&copy, block, fread(block, 1, sizeof block, stream));
    if (!ferror(stream) && copy.length <= max_bytes) {
        *size = copy.length;
        *bytes = buffer_take(&copy);
        return true;
    }
    free(copy.text);
    *bytes = NULL;
    return ferror(stream) ? fail_errno(error, "%s", path)
                          : fail(error, "%s: larger than the limit of %zu bytes", path, max_bytes);
}

bool file_read(const char *path, size_t max_bytes, char **bytes, size_t *size, TileError *error)
{
    path_refresh(path);
    FILE *stream = fopen(path, "re");
    if (!stream)
        return fail_errno(error, "%s", path);
    size_t unwanted_size = 0;
    bool ok = read_stream(stream, path, max_bytes, bytes, size ? size : &unwanted_size, error);
    fclose(stream);
    return ok;
}

bool fingerprint_add_file(Fingerprint *print, const char *path, TileError *error)
{
    path_refresh(path);
    FILE *stream = fopen(path, "re");
    if (!stream)
        return fail_errno(error, "%s", path);
    char block[HASHED_BLOCK_BYTES];
    for (size_t got; (got = fread(block, 1, sizeof block, stream)) > 0;)
        fingerprint_add(print, block, got);
    bool ok = !ferror(stream) || fail_errno(error, "%s", path);
    fclose(stream);
    return ok;
}

bool file_write(const char *path, const void *bytes, size_t size, TileError *error)
{
    FILE *stream = fopen(path, "we");
    if (!stream)
        return fail_errno(error, "%s", path);
    bool written = fwrite(bytes, 1, size, stream) == size;
    return (fclose(stream) == 0 && written) || fail_errno(error, "%s", path);
}

bool file_write_at(int descriptor, const void *bytes, size_t size, off_t offset)
{
    for (size_t done = 0; done < size;) {
        ssize_t count =
            pwrite(descriptor, (const char *)bytes + done, size - done, offset + (off_t)done);
        if (count < 0)
            return false;
        done += (size_t)count;
    }
    return true;
}

static bool flush_to_disk(const char *path, TileError *error)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return fail_errno(error, "%s", path);
    // EINVAL: some network file systems cannot flush a folder.
    bool ok = fsync(descriptor) == 0 || errno == EINVAL || fail_errno(error, "%s", path);
    close(descriptor);
    return ok;
}

static void folder_of(const char *path, char folder[PATH_MAX])
{
    snprintf(folder, PATH_MAX, "%s", path);
    if (!path_up(folder))
        snprintf(folder, PATH_MAX, ".");
}

static bool is_folder(const char *path)
{
    return S_ISDIR(file_status(path).st_mode);
}

bool folder_make(const char *path, TileError *error)
{
    char partial[PATH_MAX];
    if (!path_format(partial, error, "%s/", path))
        return false;
    if (is_folder(path))
        return true;
    for (char *slash = strchr(partial + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (mkdir(partial, 0777) == 0) {
            char parent[PATH_MAX];
            folder_of(partial, parent);
            // A drop box can be written but not opened.
            if (!flush_to_disk(parent, error) && errno != EACCES)
                return false;
        } else if (errno != EEXIST) {
            return fail_errno(error, "%s: cannot make the folder", partial);
        }
        path_refresh(partial);
        *slash = '/';
    }
    return file_exists(partial) || fail_errno(error, "%s", path);
}

// NFS may repeat a rename that has succeeded, and then reports that the file is not there.
static bool move(const char *staged, const char *final)
{
    struct stat before;
    if (lstat(staged, &before) != 0)
        return false;
    if (rename(staged, final) == 0)
        return true;
    int cause = errno;
    struct stat after;
    path_refresh(final);
    bool is_done = cause == ENOENT && lstat(final, &after) == 0 && after.st_ino == before.st_ino;
    errno = cause;
    return is_done;
}

// Another process may remove the folder while it is still empty.
static bool move_into(const char *folder, const char *staged, const char *final, TileError *error)
{
    for (int attempt = 1;; attempt++) {
        bool has_folder = folder_make(folder, error);
        if (has_folder && move(staged, final))
            return true;
        if ((errno != ENOENT && errno != ESTALE) || attempt == MAX_PUBLISH_ATTEMPTS)
            return has_folder && fail_errno(error, "%s: cannot put the file in place", final);
    }
}

bool file_publish(const char *staged, const char *final, TileError *error)
{
    char folder[PATH_MAX];
    folder_of(final, folder);
    return flush_to_disk(staged, error) && move_into(folder, staged, final, error) &&
           flush_to_disk(folder, error);
}

bool file_move(const char *staged, const char *final, TileError *error)
{
    char folder[PATH_MAX];
    folder_of(final, folder);
    return move_into(folder, staged, final, error);
}

bool file_withdraw(const char *path, const char *work_folder, TileError *error)
{
    char bin[PATH_MAX];
    if (!path_format(bin, error, "%s/withdrawn", work_folder))
        return false;
    path_refresh(path);
    if (rename(path, bin) == 0)
        unlink(bin);
    else if (errno != ENOENT)
        return fail_errno(error, "%s: cannot remove this stale file", path);
    return true;
}

bool file_withdraw_with_folder(const char *path, const char *work_folder, TileError *error)
{
    char folder[PATH_MAX];
    folder_of(path, folder);
    path_refresh(path);
    bool was_there = file_exists(path);
    if (!file_withdraw(path, work_folder, error))
        return false;
    if (was_there)
        rmdir(folder);
    return true;
}

// A plug-in may leave folders that even their owner cannot read or empty.
void folder_remove(const char *path)
{
    path_refresh(path);
    FTS *walk =
        fts_open((char *[]){(char *)path, NULL}, FTS_PHYSICAL | FTS_NOCHDIR | FTS_XDEV, NULL);
    if (!walk)
        return;
    for (const FTSENT *entry; (entry = fts_read(walk));) {
        if (entry->fts_info != FTS_D)
            remove(entry->fts_path);
        else if ((entry->fts_statp->st_mode & S_IRWXU) != S_IRWXU)
            chmod(entry->fts_path, entry->fts_statp->st_mode | S_IRWXU);
    }
    fts_close(walk);
}

bool folder_make_own(const char *path, TileError *error)
{
    if (mkdir(path, 0777) == 0)
        return true;
    int cause = errno;
    if (cause == EEXIST && is_folder(path))
        return true;
    errno = cause;
    return fail_errno(error, "%s", path);
}

bool link_make_own(const char *target, const char *path)
{
    char found[PATH_MAX];
    if (symlink(target, path) == 0)
        return true;
    if (errno != EEXIST)
        return false;
    link_read(path, found, sizeof found);
    errno = EEXIST;
    return strcmp(found, target) == 0;
}

void link_read(const char *path, char *text, size_t size)
{
    path_refresh(path);
    ssize_t length = readlink(path, text, size - 1);
    text[length > 0 ? length : 0] = '\0';
}

// Only errno tells readdir's failure from the folder's end.
bool folder_read_names(DIR *folder, const char *start, StringList *names)
{
    for (;;) {
        errno = 0;
        const struct dirent *entry = readdir(folder);
        if (!entry)
            return errno == 0;
        if (entry->d_name[0] != '.' && text_starts_with(entry->d_name, start))
            list_add(names, entry->d_name);
    }
}

bool folder_names(const char *folder, StringList *names, TileError *error)
{
    path_refresh(folder);
    DIR *listing = opendir(folder);
    if (!listing)
        return errno == ENOENT || errno == ENOTDIR || fail_errno(error, "%s", folder);
    bool ok = folder_read_names(listing, "", names) || fail_errno(error, "%s", folder);
    closedir(listing);
    return ok;
}

StringList folder_paths(const char *folder)
{
    StringList names = {0};
    StringList paths = {0};
    (void)!folder_names(folder, &names, &(TileError){0});
    for (size_t i = 0; i < names.count; i++)
        list_add_format(&paths, "%s/%s", folder, names.items[i]);
    list_free(&names);
    return paths;
}

struct stat file_status(const char *path)
{
    struct stat status;
    path_refresh(path);
    return stat(path, &status) == 0 ? status : (struct stat){0};
}

Fingerprint fingerprint_of_status(const struct stat *status)
{
    const int64_t facts[] = {(int64_t)status->st_ino, status->st_size, status->st_mtim.tv_sec,
                             status->st_mtim.tv_nsec};
    Fingerprint print = {0};
    fingerprint_add(&print, facts, sizeof facts);
    return print;
}

// NOLINTNEXTLINE(misc-no-recursion): the depth is bounded
void fingerprint_add_tree(Fingerprint *print, const char *path, int depth)
{
    struct stat status = file_status(path);
    if (!S_ISDIR(status.st_mode)) {
        fingerprint_add_text(print, path_base(path));
        fingerprint_add_print(print, fingerprint_of_status(&status));
        fingerprint_add(print, &status.st_ctim, sizeof status.st_ctim);
        return;
    }
    StringList paths = depth > 0 ? folder_paths(path) : (StringList){0};
    list_sort(&paths);
    for (size_t i = 0; i < paths.count; i++)
        fingerprint_add_tree(print, paths.items[i], depth - 1);
    list_free(&paths);
}

void fingerprint_add_status(Fingerprint *print, const char *path)
{
    struct stat status = file_status(path);
    fingerprint_add_print(print, fingerprint_of_status(&status));
}
