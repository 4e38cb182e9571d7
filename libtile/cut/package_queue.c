#include "cut/package_queue.h"

#include <string.h>
#include <sys/param.h>
#include <sys/statvfs.h>

#include "base/memory.h"
#include "base/text.h"
#include "base/text_buffer.h"
#include "base/thread.h"
#include "scene/unpack.h"

enum { MAX_UNPACKED = 8, MAX_QUEUED = 64 };

// What is left of a package that has been cut.
typedef struct {
    char *folder; // NULL if there is none
    SpareFiles files;
} Spares;

typedef struct {
    PackageQueue *queue;
    char *path;
    char *folder; // NULL unless it is unpacked ahead
    Spares spares;
    pthread_t thread;
    bool has_thread;
    bool has_turn;    // under the lock
    int64_t reserved; // bytes; under the lock
    atomic_bool is_cancelled;
    // These are the thread's until it is joined.
    UnpackedPackage unpacked;
    bool is_whole;
    TileError error;
} QueuedPackage;

struct PackageQueue {
    const char *work_folder;
    int max_unpacked, unpacked_count;
    QueuedPackage packages[MAX_QUEUED]; // a ring
    size_t first, end;                  // they count from the start of the run
    Spares spares;
    pthread_t remover; // of the spares that were dropped last
    bool has_remover;
    int64_t reserved; // by all the packages; under the lock
    pthread_mutex_t lock;
    pthread_cond_t changed;
};

PackageQueue *package_queue_new(const char *work_folder, int jobs)
{
    PackageQueue *queue = NEW(PackageQueue);
    queue->work_folder = work_folder;
    if (work_folder && jobs > 1)
        queue->max_unpacked = jobs < MAX_UNPACKED ? jobs : MAX_UNPACKED;
    pthread_mutex_init(&queue->lock, NULL);
    pthread_cond_init(&queue->changed, NULL);
    return queue;
}

static bool has_room(const PackageQueue *queue, int64_t bytes)
{
    struct statvfs disk;
    return statvfs(queue->work_folder, &disk) == 0 &&
           (double)bytes <= (double)disk.f_bavail * (double)disk.f_frsize / 2;
}

static void wait_for_room(void *context, int64_t bytes)
{
    QueuedPackage *package = context;
    PackageQueue *queue = package->queue;
    pthread_mutex_lock(&queue->lock);
    // The first package may not have reserved its room yet, so assume that it needs as much.
    int64_t with_first = 2 * (package->reserved + bytes);
    while (!package->has_turn && !package->is_cancelled &&
           !has_room(queue, MAX(queue->reserved + bytes, with_first)))
        pthread_cond_wait(&queue->changed, &queue->lock);
    package->reserved += bytes;
    queue->reserved += bytes;
    pthread_mutex_unlock(&queue->lock);
}

// Takes the text over.
static void *remove_folder(void *folder)
{
    if (folder)
        folder_remove(folder);
    free(folder);
    return NULL;
}

static void *unpack(void *context)
{
    QueuedPackage *package = context;
    UnpackTarget target = {.folder = package->folder,
                           .spares = &package->spares.files,
                           .before_member = wait_for_room,
                           .context = package,
                           .is_cancelled = &package->is_cancelled};
    package->is_whole =
        unpack_all(package->path, &target, &package->unpacked.listing, &package->error);
    if (!package->is_whole)
        folder_remove(package->folder);
    spare_files_free(&package->spares.files);
    return remove_folder(package->spares.folder);
}

static void join(QueuedPackage *package)
{
    if (package->has_thread)
        pthread_join(package->thread, NULL);
    package->has_thread = false;
}

// The package is then as one that was never unpacked ahead. Returns its folder, or NULL.
static char *give_up(QueuedPackage *package)
{
    PackageQueue *queue = package->queue;
    pthread_mutex_lock(&queue->lock);
    package->is_cancelled = true;
    pthread_cond_broadcast(&queue->changed);
    pthread_mutex_unlock(&queue->lock);
    join(package);

    pthread_mutex_lock(&queue->lock);
    queue->reserved -= package->reserved;
    package->reserved = 0;
    pthread_cond_broadcast(&queue->changed);
    pthread_mutex_unlock(&queue->lock);

    char *folder = package->folder;
    queue->unpacked_count -= folder != NULL;
    package->folder = NULL;
    listing_free(&package->unpacked.listing);
    return folder;
}

static void start_unpacking(QueuedPackage *package)
{
    PackageQueue *queue = package->queue;
    signature_add_file(&package->unpacked.signature, package->path);
    // A later change to so new a file might not show.
    if (package->unpacked.signature.is_recent)
        return;
    package->folder = text_new("%s/package-%zu", queue->work_folder, queue->end);
    package->spares = queue->spares;
    queue->unpacked_count++;
    package->has_thread = folder_make_own(package->folder, &package->error) &&
                          thread_start(&package->thread, unpack, package) == 0;
    if (package->has_thread)
        queue->spares = (Spares){0};
    else
        remove_folder(give_up(package));
}

void package_queue_add(PackageQueue *queue, const char *path, bool is_worth_unpacking)
{
    QueuedPackage *package = &queue->packages[queue->end++ % MAX_QUEUED];
    *package = (QueuedPackage){.queue = queue, .path = text_new("%s", path)};
    // Each decoder of xz may take 64 MB or more.
    if (is_worth_unpacking && queue->max_unpacked > 0 && !text_ends_with_any_case(path, ".xz"))
        start_unpacking(package);
}

const char *package_queue_first(const PackageQueue *queue)
{
    return queue->first < queue->end ? queue->packages[queue->first % MAX_QUEUED].path : NULL;
}

bool package_queue_is_due(const PackageQueue *queue)
{
    if (queue->first == queue->end)
        return false;
    return !queue->packages[queue->first % MAX_QUEUED].folder ||
           queue->unpacked_count >= queue->max_unpacked || queue->end - queue->first == MAX_QUEUED;
}

static void wait_for_remover(PackageQueue *queue)
{
    if (queue->has_remover)
        pthread_join(queue->remover, NULL);
    queue->has_remover = false;
}

void package_queue_drop_spares(PackageQueue *queue)
{
    if (!queue->spares.folder)
        return;
    wait_for_remover(queue);
    queue->has_remover = thread_start(&queue->remover, remove_folder, queue->spares.folder) == 0;
    if (!queue->has_remover)
        remove_folder(queue->spares.folder);
    spare_files_free(&queue->spares.files);
    queue->spares.folder = NULL;
}

static void stop_unpacking_ahead(PackageQueue *queue)
{
    queue->max_unpacked = 0;
    package_queue_drop_spares(queue);
    for (size_t i = queue->end; i > queue->first; i--)
        remove_folder(give_up(&queue->packages[(i - 1) % MAX_QUEUED]));
    wait_for_remover(queue);
}

static void wait_until_unpacked(QueuedPackage *package)
{
    PackageQueue *queue = package->queue;
    pthread_mutex_lock(&queue->lock);
    package->has_turn = true;
    pthread_cond_broadcast(&queue->changed);
    pthread_mutex_unlock(&queue->lock);
    join(package);
}

static bool has_changed(const QueuedPackage *package)
{
    Signature present = {0};
    signature_add_file(&present, package->path);
    return present.state.hash != package->unpacked.signature.state.hash;
}

bool package_queue_open_first(PackageQueue *queue, const PackageOptions *options, Package *package,
                              TileError *error)
{
    QueuedPackage *first = &queue->packages[queue->first % MAX_QUEUED];
    wait_until_unpacked(first);
    // The free space does not show a quota, which may still have room for one package at a time.
    if (first->folder && !first->is_whole && first->error.code == TILE_ERROR_DISK_FULL)
        stop_unpacking_ahead(queue);
    if (first->folder && has_changed(first))
        remove_folder(give_up(first));
    if (!first->folder)
        return package_open(first->path, options, package, error);
    if (!first->is_whole) {
        *error = first->error;
        return false;
    }
    PackageOptions own = *options;
    own.work_folder = first->folder;
    own.unpacked = &first->unpacked;
    return package_open(first->path, &own, package, error);
}

void package_queue_remove_first(PackageQueue *queue)
{
    QueuedPackage *first = &queue->packages[queue->first++ % MAX_QUEUED];
    bool was_opened = first->folder && !first->has_thread && first->is_whole;
    if (was_opened && has_room(queue, queue->reserved)) {
        package_queue_drop_spares(queue);
        queue->spares.files = spare_files_among(&first->unpacked.listing);
        queue->spares.folder = give_up(first);
    } else {
        remove_folder(give_up(first));
    }
    free(first->path);
}

void package_queue_free(PackageQueue *queue)
{
    if (!queue)
        return;
    stop_unpacking_ahead(queue);
    while (package_queue_first(queue))
        package_queue_remove_first(queue);
    pthread_mutex_destroy(&queue->lock);
    pthread_cond_destroy(&queue->changed);
    free(queue);
}
