#include "archive/lock.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/param.h>
#include <unistd.h>

#include "archive/layout.h"
#include "archive/work_area.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/fingerprint.h"
#include "base/text.h"

static struct flock byte_of(const char *key)
{
    Fingerprint place = {0};
    fingerprint_add_text(&place, key);
    return (struct flock){.l_type = F_WRLCK, .l_start = (off_t)(place.hash >> 2), .l_len = 1};
}

bool lock_take(const Archive *archive, const char *key, ArchiveLock *lock, TileError *error)
{
    enum { FIRST_PAUSE_MICROSECONDS = 1000, MAX_PAUSE_MICROSECONDS = 100000 };
    double since = clock_seconds();
    for (useconds_t pause = FIRST_PAUSE_MICROSECONDS; lock_try(archive, key, lock, error);
         pause = MIN(2 * pause, MAX_PAUSE_MICROSECONDS)) {
        if (lock->held)
            return true;
        if (!work_areas_check_wait(archive, since, error))
            return false;
        usleep(pause);
    }
    return false;
}

bool lock_try(const Archive *archive, const char *key, ArchiveLock *lock, TileError *error)
{
    char marker[PATH_MAX];
    *lock = (ArchiveLock){0};
    if (!path_format(marker, error, "%s/" ARCHIVE_MARKER, archive->root))
        return false;
    // Locks of open file descriptions also keep apart the threads of one process.
    int descriptor = open(marker, O_RDWR | O_CLOEXEC);
    if (descriptor < 0)
        return fail_errno(error, "%s: cannot write to this archive", marker);
    struct flock byte = byte_of(key);
    if (TEMP_FAILURE_RETRY(fcntl(descriptor, F_OFD_SETLK, &byte)) == 0) {
        *lock = (ArchiveLock){true, descriptor};
        return true;
    }
    bool ok = (errno == EAGAIN || errno == EACCES) ||
              fail_errno(error, "%s: cannot lock it; mount the file system with locking", marker);
    close(descriptor);
    return ok;
}

bool lock_is_held(const Archive *archive, const char *key)
{
    char marker[PATH_MAX];
    text_format(marker, sizeof marker, "%s/" ARCHIVE_MARKER, archive->root);
    int descriptor = open(marker, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    struct flock byte = byte_of(key);
    bool is_locked = fcntl(descriptor, F_OFD_GETLK, &byte) == 0 && byte.l_type != F_UNLCK;
    close(descriptor);
    return is_locked;
}

void lock_release(ArchiveLock *lock)
{
    if (lock->held)
        close(lock->descriptor);
    *lock = (ArchiveLock){0};
}
