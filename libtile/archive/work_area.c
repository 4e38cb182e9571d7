#include "archive/work_area.h"

#include <openssl/sha.h>
#include <string.h>
#include <uuid/uuid.h>

#include "archive/layout.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/text.h"

static StringList work_area_paths(const Archive *archive)
{
    char parent[PATH_MAX];
    text_format(parent, sizeof parent, "%s/" ARCHIVE_WORK_FOLDER, archive->root);
    return folder_paths(parent);
}

StringList work_area_names(const Archive *archive)
{
    StringList paths = work_area_paths(archive);
    StringList names = {0};
    for (size_t i = 0; i < paths.count; i++)
        list_add(&names, path_base(paths.items[i]));
    list_free(&paths);
    return names;
}

bool work_areas_are_in_use(const Archive *archive)
{
    StringList names = work_area_names(archive);
    bool is_any = false;
    for (size_t i = 0; !is_any && i < names.count; i++)
        is_any = lock_is_held(archive, names.items[i]);
    list_free(&names);
    return is_any;
}

bool work_areas_check_wait(const Archive *archive, double since, TileError *error)
{
    enum { MIN_WAIT_SECONDS = 45 };
    if (clock_seconds() - since < MIN_WAIT_SECONDS)
        return true;
    StringList paths = work_area_paths(archive);
    bool ok = true;
    for (size_t i = 0; ok && i < paths.count; i++)
        if (owner_is_stopped(paths.items[i]) && lock_is_held(archive, path_base(paths.items[i])))
            ok = fail(error,
                      "%s: gave up waiting for a lock, since the process named in .owner there has "
                      "been stopped; resume or end it",
                      paths.items[i]);
    list_free(&paths);
    return ok;
}

// What has been fenced off is renamed, and has no owner.
static bool has_live_owner(const char *area, const WorkArea *own)
{
    uuid_t parsed;
    return uuid_parse(path_base(area), parsed) == 0 && owner_is_alive(area, own->folder);
}

bool work_areas_sweep(const Archive *archive, const WorkArea *own, TileError *error)
{
    StringList paths = work_area_paths(archive);
    bool ok = true;
    for (size_t i = 0; ok && i < paths.count; i++) {
        const char *name = path_base(paths.items[i]);
        ArchiveLock lock = {0};
        if (strcmp(name, path_base(own->folder)) == 0 ||
            !lock_try(archive, name, &lock, &(TileError){0}) || !lock.held)
            continue;
        if (has_live_owner(paths.items[i], own))
            ok =
                fail(error,
                     "%s: another node is at work here, and this one does not see its locks; "
                     "mount the archive without nolock or local_lock (NFS), or with flock (Lustre)",
                     archive->root);
        else
            folder_remove(paths.items[i]);
        lock_release(&lock);
    }
    list_free(&paths);
    return ok;
}

void work_area_make_key(char key[UUID_TEXT_SIZE], char name[UUID_TEXT_SIZE])
{
    uuid_t random;
    unsigned char digest[SHA256_DIGEST_LENGTH];
    uuid_generate_random(random);
    uuid_unparse_lower(random, key);
    uuid_unparse_lower(memory_check(SHA256(random, sizeof random, digest)), name);
}

bool work_area_open(const Archive *archive, WorkArea *work, TileError *error)
{
    char parent[PATH_MAX];
    *work = (WorkArea){0};
    if (!path_format(parent, error, "%s/" ARCHIVE_WORK_FOLDER, archive->root) ||
        !folder_make(parent, error))
        return false;
    char name[UUID_TEXT_SIZE];
    work_area_make_key(work->key, name);
    // The lock comes first, so that the folder is never seen without it.
    if (!path_format(work->folder, error, "%s/%s", parent, name) ||
        !lock_take(archive, name, &work->lock, error))
        return false;
    if (folder_make_own(work->folder, error))
        work->sign = owner_sign_put(work->folder, error);
    if (!work->sign)
        error_prefix(error, "%s: cannot make a work area", archive->root);
    if (work->sign && work_areas_sweep(archive, work, error))
        return true;
    work_area_close(work);
    return false;
}

void work_area_close(WorkArea *work)
{
    owner_sign_drop(work->sign);
    work->sign = NULL;
    if (work->lock.held)
        folder_remove(work->folder);
    lock_release(&work->lock);
}

void work_area_leave_hint(const Archive *archive, const char *path, const void *bytes, size_t size)
{
    WorkArea work = {0};
    TileError ignored;
    char staged[PATH_MAX];
    if (work_area_open(archive, &work, &ignored) &&
        path_format(staged, &ignored, "%s/hint.part", work.folder) &&
        file_write(staged, bytes, size, &ignored))
        (void)!file_move(staged, path, &ignored);
    work_area_close(&work);
}
