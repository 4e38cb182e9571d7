#include "remote/file.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/array.h"
#include "base/file.h"
#include "base/memory.h"
#include "net/url.h"
#include "remote/bucket.h"
#include "remote/pool.h"
#include "remote/vsi.h"

enum { PAGE_BYTES = 4096, MAX_REQUEST_PAGES = 512, MIN_AHEAD_PAGES = 2 };
static const int64_t MAX_FILE_BYTES = 64LL << 30, MAX_UNSIZED_BYTES = 2LL << 30;

typedef enum { PAGE_ABSENT, PAGE_ASKED, PAGE_PRESENT } PageState;
typedef enum { START_ABSENT, START_ASKED, START_PRESENT, START_MISSING } StartState;

struct RemoteFile {
    char *url, *path, *label;
    char *final_url; // where the first request was redirected to, or NULL
    int64_t start_bytes;
    bool may_be_missing;
    StartState start;
    int64_t size;
    int64_t place, room; // in the scratch file; the room is 0 until bytes come
    char validator[VALIDATOR_SIZE];
    uint8_t *pages;                 // a PageState for each
    int64_t next_page, ahead_pages; // of reads that go through the file in order
};

typedef struct {
    PoolTask task;
    RemoteFile *file;
    int64_t offset, size;
    bool is_start;
    int64_t end; // of what has come
} FetchTask;

static struct {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    int descriptor;
    int64_t used;
    RemoteFile **files;
    size_t count, serial; // GDAL caches by name, so no two files of a process share one
    int unfinished_tasks;
    atomic_bool is_stopped, has_failed;
    TileError error;
} store = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, .descriptor = -1};

bool remote_begin(const char *scratch_folder, TileError *error)
{
    char path[PATH_MAX];
    vsi_install();
    if (!path_format(path, error, "%s/fetched-XXXXXX", scratch_folder))
        return false;
    store.descriptor = mkostemp(path, O_CLOEXEC);
    if (store.descriptor < 0)
        return fail_errno(error, "%s", path);
    unlink(path);
    return true;
}

void remote_end(void)
{
    pthread_mutex_lock(&store.lock);
    store.is_stopped = true;
    while (store.unfinished_tasks > 0)
        pthread_cond_wait(&store.changed, &store.lock);
    for (size_t i = 0; i < store.count; i++) {
        RemoteFile *file = store.files[i];
        free(file->url);
        free(file->path);
        free(file->label);
        free(file->final_url);
        free(file->pages);
        free(file);
    }
    free(store.files);
    if (store.descriptor >= 0)
        close(store.descriptor);
    store.files = NULL;
    store.descriptor = -1;
    store.serial += store.count;
    store.count = 0;
    store.used = 0;
    store.is_stopped = store.has_failed = false;
    pthread_mutex_unlock(&store.lock);
}

RemoteFile *remote_add(const char *url, int64_t start_bytes, bool may_be_missing)
{
    RemoteFile *file = NEW(RemoteFile);
    *file = (RemoteFile){.url = text_copy(url),
                         .path = text_new(VSI_PREFIX "%zu", store.serial + store.count),
                         .label = url_public(url),
                         .start_bytes = roundup(start_bytes, PAGE_BYTES),
                         .may_be_missing = may_be_missing};
    // NOLINTNEXTLINE(bugprone-sizeof-expression): the array holds pointers
    *ARRAY_APPEND(store.files, store.count) = file;
    return file;
}

const char *remote_path(const RemoteFile *file)
{
    return file->path;
}

const char *remote_label(const RemoteFile *file)
{
    return file->label;
}

RemoteFile *remote_find(const char *path)
{
    long number = 0;
    bool is_ours = text_starts_with(path, VSI_PREFIX) &&
                   text_to_long(path + strlen(VSI_PREFIX), (long)store.serial,
                                (long)(store.serial + store.count) - 1, &number);
    return is_ours ? store.files[(size_t)number - store.serial] : NULL;
}

bool remote_check(TileError *error)
{
    if (!store.has_failed)
        return true;
    *error = store.error;
    return false;
}

// The lock is held.
static void stop_with(const RemoteFile *file, const TileError *error)
{
    if (store.is_stopped)
        return;
    store.error = *error;
    error_prefix(&store.error, "%s", file->label);
    store.has_failed = store.is_stopped = true;
    pthread_cond_broadcast(&store.changed);
}

static bool make_room(RemoteFile *file, const WebReply *reply, TileError *error)
{
    if (reply->file_size > MAX_FILE_BYTES)
        return fail(error, "is larger than the limit of %d GiB", (int)(MAX_FILE_BYTES >> 30));
    pthread_mutex_lock(&store.lock);
    file->room = reply->file_size > 0 ? reply->file_size : MAX_UNSIZED_BYTES;
    file->place = store.used;
    store.used += roundup(file->room, PAGE_BYTES);
    pthread_mutex_unlock(&store.lock);
    return true;
}

static bool has_changed(const RemoteFile *file, const WebReply *reply)
{
    return (reply->file_size >= 0 && reply->file_size != file->size) ||
           (reply->validator[0] && file->validator[0] &&
            strcmp(reply->validator, file->validator) != 0);
}

static bool keep_bytes(void *context, const WebReply *reply, int64_t offset, const void *bytes,
                       size_t size, TileError *error)
{
    FetchTask *fetch = context;
    RemoteFile *file = fetch->file;
    if (fetch->is_start && file->room == 0 && !make_room(file, reply, error))
        return false;
    fetch->end = offset + (int64_t)size;
    if (fetch->end > file->room || (!fetch->is_start && has_changed(file, reply)))
        return fail(error, "changed while it was being read; cut it again");
    return file_write_at(store.descriptor, bytes, size, file->place + offset) ||
           fail_errno(error, "cannot be kept in the archive's work folder");
}

// The address that a redirection gave saves a detour, but it may have expired.
static bool send_request(FetchTask *fetch, WebReply *reply, TileError *error)
{
    const RemoteFile *file = fetch->file;
    WebRequest request = {file->final_url,     .offset = fetch->offset,
                          .size = fetch->size, .sink = keep_bytes,
                          .context = fetch,    .is_cancelled = &store.is_stopped};
    if (file->final_url && web_send(&request, reply, error))
        return true;
    request.url = file->url;
    return (url_is_bucket(file->url) ? bucket_send : web_send)(&request, reply, error);
}

static int64_t page_count(int64_t bytes)
{
    return (bytes + PAGE_BYTES - 1) / PAGE_BYTES;
}

static bool take_start(FetchTask *fetch, const WebReply *reply, TileError *error)
{
    RemoteFile *file = fetch->file;
    if (reply->file_size <= 0 || reply->file_size > file->room)
        return fail(error, "is empty; the provider may not have it yet");
    file->size = reply->file_size;
    file->pages = memory_new((size_t)page_count(file->size), 1);
    memcpy(file->validator, reply->validator, sizeof file->validator);
    char *answering = reply->url ? url_public(reply->url) : NULL;
    if (answering && strcmp(answering, file->label) != 0)
        file->final_url = text_copy(reply->url);
    free(answering);
    file->start = START_PRESENT;
    return true;
}

// A server that knows no ranges has sent the whole file.
static bool take_result(FetchTask *fetch, const WebReply *reply, TileError *error)
{
    RemoteFile *file = fetch->file;
    if (fetch->is_start && !take_start(fetch, reply, error))
        return false;
    if (fetch->end < MIN(fetch->offset + fetch->size, file->size))
        return fail(error, "changed while it was being read; cut it again");
    int64_t first = reply->status == STATUS_OK ? 0 : fetch->offset / PAGE_BYTES;
    memset(file->pages + first, PAGE_PRESENT, (size_t)(page_count(fetch->end) - first));
    return true;
}

static void run_fetch(PoolTask *task)
{
    FetchTask *fetch = (FetchTask *)task;
    RemoteFile *file = fetch->file;
    WebReply reply = {0};
    TileError error = {0};
    bool ok = !store.is_stopped && send_request(fetch, &reply, &error);
    pthread_mutex_lock(&store.lock);
    if (fetch->is_start && file->may_be_missing && reply.status == STATUS_NOT_FOUND)
        file->start = START_MISSING;
    else if (!ok || !take_result(fetch, &reply, &error))
        stop_with(file, &error);
    free(reply.url);
    free(fetch);
    store.unfinished_tasks--;
    pthread_cond_broadcast(&store.changed);
    pthread_mutex_unlock(&store.lock);
}

// The lock is held, here and below.
static void start_fetch(RemoteFile *file, int64_t offset, int64_t size, bool is_urgent)
{
    TileError error;
    FetchTask *fetch = NEW(FetchTask);
    *fetch = (FetchTask){{.run = run_fetch}, file, offset, size, file->start != START_PRESENT, 0};
    if (pool_add(file->url, &fetch->task, is_urgent, &error)) {
        store.unfinished_tasks++;
        return;
    }
    stop_with(file, &error);
    free(fetch);
}

static void ask_start(RemoteFile *file)
{
    if (file->start != START_ABSENT)
        return;
    file->start = START_ASKED;
    start_fetch(file, 0, file->start_bytes, false);
}

static void ask_pages(RemoteFile *file, int64_t first, int64_t end, bool is_urgent)
{
    end = MIN(end, page_count(file->size));
    while (first < end) {
        int64_t count = 0;
        while (first + count < end && count < MAX_REQUEST_PAGES &&
               file->pages[first + count] == PAGE_ABSENT)
            file->pages[first + count++] = PAGE_ASKED;
        int64_t offset = first * PAGE_BYTES;
        if (count > 0)
            start_fetch(file, offset, MIN(count * PAGE_BYTES, file->size - offset), is_urgent);
        first += MAX(count, 1);
    }
}

// A reader that nobody has asked ahead for gets more and more, while it keeps going forward.
static void ask_on_demand(RemoteFile *file, int64_t first, int64_t end)
{
    const uint8_t *absent = memchr(file->pages + first, PAGE_ABSENT, (size_t)(end - first));
    if (!absent)
        return;
    first = absent - file->pages;
    file->ahead_pages = first == file->next_page
                            ? MIN(2 * MAX(file->ahead_pages, MIN_AHEAD_PAGES), MAX_REQUEST_PAGES)
                            : MIN_AHEAD_PAGES;
    file->next_page = MAX(end, first + file->ahead_pages);
    ask_pages(file, first, file->next_page, true);
}

void remote_ask_start(RemoteFile *file)
{
    pthread_mutex_lock(&store.lock);
    ask_start(file);
    pthread_mutex_unlock(&store.lock);
}

void remote_ask_range(RemoteFile *file, int64_t offset, int64_t size)
{
    pthread_mutex_lock(&store.lock);
    if (file->start == START_PRESENT && offset >= 0 && offset < file->size && size > 0)
        ask_pages(file, offset / PAGE_BYTES, page_count(offset + MIN(size, file->size)), false);
    pthread_mutex_unlock(&store.lock);
}

bool remote_size(RemoteFile *file, int64_t *size, TileError *error)
{
    pthread_mutex_lock(&store.lock);
    ask_start(file);
    while (file->start == START_ASKED && !store.has_failed)
        pthread_cond_wait(&store.changed, &store.lock);
    *size = file->start == START_PRESENT ? file->size : -1;
    pthread_mutex_unlock(&store.lock);
    return remote_check(error);
}

bool remote_read(RemoteFile *file, int64_t offset, size_t size, void *bytes, TileError *error)
{
    int64_t first = offset / PAGE_BYTES;
    int64_t end = page_count(offset + (int64_t)size);
    pthread_mutex_lock(&store.lock);
    ask_on_demand(file, first, end);
    while (!store.has_failed && memchr(file->pages + first, PAGE_ASKED, (size_t)(end - first)))
        pthread_cond_wait(&store.changed, &store.lock);
    if (!store.has_failed) {
        pthread_mutex_unlock(&store.lock);
        if (pread(store.descriptor, bytes, size, file->place + offset) == (ssize_t)size)
            return true;
        error_set_errno(error, "cannot be read back from the archive's work folder");
        pthread_mutex_lock(&store.lock);
        stop_with(file, error);
    }
    pthread_mutex_unlock(&store.lock);
    return remote_check(error);
}
