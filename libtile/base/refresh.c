#include "base/refresh.h"

#include <dirent.h>
#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "base/file.h"

// Any other kind is taken for one that several nodes may share.
static bool is_local_kind(unsigned long kind)
{
    enum {
        EXT = 0xef53,
        XFS = 0x58465342,
        TMPFS = 0x01021994,
        OVERLAY = 0x794c7630,
        ZFS = 0x2fc12fc1,
        PROC = 0x9fa0
    };
    static const unsigned long BTRFS = 0x9123683e;
    return kind == EXT || kind == XFS || kind == TMPFS || kind == OVERLAY || kind == ZFS ||
           kind == PROC || kind == BTRFS;
}

// The last answer is kept, since a server would be asked for each.
static bool is_shared(const char *folder, dev_t device)
{
    static _Thread_local dev_t last_device;
    static _Thread_local bool was_shared;
    struct statfs status;
    if (device != last_device && statfs(folder, &status) == 0) {
        last_device = device;
        was_shared = !is_local_kind((unsigned long)status.f_type);
    }
    return was_shared;
}

// Linux trusts no cached name when it is about to create one. A folder can never be linked, so this
// creates nothing, and its error tells whether the name exists.
static bool look_up_anew(const char *path)
{
    return link("/", path) != 0 && errno == EEXIST;
}

// A name that is cached as absent is dropped only for its folder's sake: by NFS when the folder is
// opened, and by FUSE clients while it is being read. Returns false if the folder lists nothing, as
// one that has been removed does.
static bool look_in_folder(const char *folder, const char *path, bool was_cached)
{
    DIR *listing = opendir(folder);
    if (!listing)
        return false;
    bool has_names = false;
    bool is_listed = false;
    for (const struct dirent *entry; !is_listed && (entry = readdir(listing));) {
        has_names |= strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0;
        is_listed = strcmp(entry->d_name, path_base(path)) == 0;
    }
    if (is_listed || was_cached)
        look_up_anew(path);
    closedir(listing);
    return has_names;
}

static bool is_cached_as_folder(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

// A FUSE client may still hold a name as absent after the kernel has learnt better. Looking it up
// anew then hides it from every process of the node until its folder is read. So a folder, through
// which other jobs reach their files, is looked up only while its parent is being read.
// NOLINTNEXTLINE(misc-no-recursion): each call is for a shorter path
static void refresh(const char *path)
{
    char folder[PATH_MAX];
    struct stat status;
    snprintf(folder, sizeof folder, "%s", path);
    bool has_folder = path_up(folder);
    if (!has_folder)
        snprintf(folder, sizeof folder, ".");
    if (stat(folder, &status) == 0) {
        if (!is_shared(folder, status.st_dev))
            return;
        bool is_folder = is_cached_as_folder(path);
        if ((!is_folder && look_up_anew(path)) || look_in_folder(folder, path, is_folder))
            return;
    }
    // The folder itself may be new, or may have been removed and made again.
    if (has_folder)
        refresh(folder);
    if (stat(folder, &status) == 0 && is_shared(folder, status.st_dev))
        look_in_folder(folder, path, false);
}

void path_refresh(const char *path)
{
    int cause = errno;
    refresh(path);
    errno = cause;
}
