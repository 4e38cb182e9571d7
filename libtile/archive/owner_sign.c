#include "archive/owner_sign.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/process_id.h"
#include "base/semaphore.h"
#include "base/text.h"
#include "base/text_buffer.h"
#include "base/thread.h"

#define SIGN_FILE ".owner"

enum { TOUCH_SECONDS = 4, SILENCE_SECONDS = 15, STOPPED_SECONDS = 40, WATCH_MICROSECONDS = 50000 };

struct OwnerSign {
    char path[PATH_MAX];
    pthread_t thread;
    sem_t started;
    Semaphore dropped;
};

static void *keep_touching(void *context)
{
    OwnerSign *sign = context;
    sem_post(&sign->started);
    while (!semaphore_take_within(&sign->dropped, TOUCH_SECONDS))
        utimensat(AT_FDCWD, sign->path, NULL, 0);
    return NULL;
}

// A process id means something only in its own namespace, so the text starts with that.
static void describe_namespace(char text[PROCESS_ID_SIZE])
{
    link_read("/proc/self/ns/pid", text, PROCESS_ID_SIZE);
}

// On a full disk the file stays empty, and its time alone shows that the owner lives.
OwnerSign *owner_sign_put(const char *area, TileError *error)
{
    char space[PROCESS_ID_SIZE];
    char process[PROCESS_ID_SIZE];
    describe_namespace(space);
    process_id_of(getpid(), process);
    char *text = text_new("%s\n%s", space, process);
    OwnerSign *sign = NEW(OwnerSign);
    bool ok = path_format(sign->path, error, "%s/" SIGN_FILE, area) &&
              (file_write(sign->path, text, strlen(text), error) ||
               (error->code == TILE_ERROR_DISK_FULL && file_exists(sign->path)));
    free(text);
    if (ok) {
        sem_init(&sign->started, 0, 0);
        semaphore_init(&sign->dropped, 0);
        errno = thread_start(&sign->thread, keep_touching, sign);
        ok = errno == 0 || fail_errno(error, "cannot start a thread");
    }
    if (!ok) {
        free(sign);
        return NULL;
    }
    // The caller may fork next. A thread that is still starting can hold a lock of the allocator,
    // which the child would then wait on for ever. Once it runs, it takes none.
    TEMP_FAILURE_RETRY(sem_wait(&sign->started));
    return sign;
}

void owner_sign_drop(OwnerSign *sign)
{
    if (!sign)
        return;
    semaphore_post(&sign->dropped);
    pthread_join(sign->thread, NULL);
    free(sign);
}

static bool is_known_to_have_ended(const char *path)
{
    char space[PROCESS_ID_SIZE];
    char *text = NULL;
    describe_namespace(space);
    if (!file_read(path, 2 * PROCESS_ID_SIZE, &text, NULL, &(TileError){0}))
        return true;
    char *process = text;
    bool has_ended =
        strcmp(strsep(&process, "\n"), space) == 0 && process && process_id_has_ended(process);
    free(text);
    return has_ended;
}

// Both times are the file server's, so the nodes' clocks need not agree.
bool owner_is_alive(const char *area, const char *own_area)
{
    char path[PATH_MAX];
    char own[PATH_MAX];
    text_format(path, sizeof path, "%s/" SIGN_FILE, area);
    text_format(own, sizeof own, "%s/" SIGN_FILE, own_area);
    time_t touched = file_status(path).st_mtime;
    double age = fmax(0, difftime(file_status(own).st_mtime, touched));
    double end = clock_seconds() + SILENCE_SECONDS - age;
    while (clock_seconds() < end && !is_known_to_have_ended(path)) {
        if (file_status(path).st_mtime > touched)
            return true;
        usleep(WATCH_MICROSECONDS);
    }
    return false;
}

bool owner_is_stopped(const char *area)
{
    char path[PATH_MAX];
    text_format(path, sizeof path, "%s/" SIGN_FILE, area);
    time_t touched = file_status(path).st_mtime;
    return touched != 0 && time(NULL) - touched > STOPPED_SECONDS;
}
