#include "tileserve/planes.h"

#include <pthread.h>
#include <stdlib.h>

#include "base/file.h"
#include "tileserve/files.h"
#include "tileserve/overview_store.h"
#include "tileserve/reduce.h"

enum { BUCKET_COUNT = 1 << 13 };

// The planes of one size. They lie in one block and are used again, which keeps the heap whole.
typedef struct {
    size_t budget, used; // in bytes
    char *block;
    ValuePlane *oldest, *newest;
} PlanePool;

struct ValuePlane {
    uint64_t key; // 0 if it holds nothing
    PlanePool *pool;
    int users;
    bool is_loading;
    ValuePlane *next;          // in its bucket
    ValuePlane *older, *newer; // by when they were last used
    float values[];
};

static struct {
    pthread_mutex_t lock;
    pthread_cond_t loaded;
    ValuePlane *buckets[BUCKET_COUNT];
    PlanePool full, fine, coarse;
} cache = {.lock = PTHREAD_MUTEX_INITIALIZER,
           .loaded = PTHREAD_COND_INITIALIZER,
           .full = {.budget = 64 << 20},
           .fine = {.budget = 48 << 20},
           .coarse = {.budget = 24 << 20}};

bool plane_source_open(const Archive *archive, const MapLayer *layer, const CoverScene *scene,
                       int band, PlaneSource *source, TileError *error)
{
    struct stat status;
    source->tile = (ListedTile){.path = source->path};
    source->identity = (Fingerprint){0};
    source->as_reflectance = layer->as_reflectance;
    if (!cover_tile_name(scene, band, &source->tile.name, error))
        return false;
    if (!file_of_tile(archive, layer->collection, &source->tile.name, source->path, &status))
        return check_tile_was_removed(archive, layer->collection, &source->tile.name, error);
    source->identity = fingerprint_of_status(&status);
    fingerprint_add_text(&source->identity, source->path);
    fingerprint_add(&source->identity, &source->as_reflectance, sizeof source->as_reflectance);
    return true;
}

// The lock is held, here and in the next five.
static void leave_order(ValuePlane *plane)
{
    *(plane->older ? &plane->older->newer : &plane->pool->oldest) = plane->newer;
    *(plane->newer ? &plane->newer->older : &plane->pool->newest) = plane->older;
}

static void become_newest(ValuePlane *plane)
{
    PlanePool *pool = plane->pool;
    plane->older = pool->newest;
    plane->newer = NULL;
    *(pool->newest ? &pool->newest->newer : &pool->oldest) = plane;
    pool->newest = plane;
}

static ValuePlane **link_to(uint64_t key)
{
    ValuePlane **link = &cache.buckets[key / 2 % BUCKET_COUNT];
    while (*link && (*link)->key != key)
        link = &(*link)->next;
    return link;
}

static void forget(ValuePlane *plane)
{
    if (plane->key)
        *link_to(plane->key) = plane->next;
    plane->key = 0;
}

static ValuePlane *find_room(PlanePool *pool, size_t bytes)
{
    pool->block = pool->block ? pool->block : malloc(pool->budget);
    if (pool->block && pool->used + bytes <= pool->budget) {
        pool->used += bytes;
        return (ValuePlane *)(pool->block + pool->used - bytes);
    }
    ValuePlane *old = pool->oldest;
    while (old && old->users > 0)
        old = old->newer;
    if (old) {
        forget(old);
        leave_order(old);
    }
    return old;
}

static ValuePlane *add_plane(uint64_t key, int reduction)
{
    PlanePool *pool = reduction == 1               ? &cache.full
                      : reduction == FINE_OVERVIEW ? &cache.fine
                                                   : &cache.coarse;
    size_t side = (size_t)(TILE_SIZE / reduction);
    ValuePlane *plane = find_room(
        pool, sizeof *plane + side * (reduction == 1 ? PLANE_ROWS : side) * sizeof(float));
    if (!plane)
        return NULL;
    *plane = (ValuePlane){key, pool, .users = 1, .is_loading = true};
    *link_to(key) = plane;
    become_newest(plane);
    return plane;
}

static bool load(PlaneSource *source, int reduction, int part, float *values, TileError *error)
{
    if (reduction == 1)
        return reduce_read_rows(&source->tile, source->as_reflectance, part * PLANE_ROWS,
                                PLANE_ROWS, values, error);
    if (overview_store_read(source->identity, reduction, values))
        return true;
    if (!reduce_tile(&source->tile, source->as_reflectance, reduction, values, error))
        return false;
    overview_store_write(source->identity, reduction, values);
    return true;
}

bool plane_prepare(PlaneSource *source, TileError *error)
{
    enum { SIDE = TILE_SIZE / COARSE_OVERVIEW };
    float values[SIDE * SIDE];
    return load(source, COARSE_OVERVIEW, 0, values, error);
}

ValuePlane *plane_get(PlaneSource *source, int reduction, int part, TileError *error)
{
    Fingerprint key = source->identity;
    fingerprint_add(&key, (int[]){reduction, part}, 2 * sizeof(int));
    key.hash |= 1;
    pthread_mutex_lock(&cache.lock);
    ValuePlane *plane = NULL;
    while ((plane = *link_to(key.hash)) && plane->is_loading)
        pthread_cond_wait(&cache.loaded, &cache.lock);
    bool is_new = !plane;
    if (plane) {
        plane->users++;
        leave_order(plane);
        become_newest(plane);
    } else {
        plane = add_plane(key.hash, reduction);
    }
    pthread_mutex_unlock(&cache.lock);
    if (!plane)
        (void)fail_memory(error);
    if (!plane || !is_new)
        return plane;

    bool ok = load(source, reduction, part, plane->values, error);
    pthread_mutex_lock(&cache.lock);
    plane->is_loading = false;
    if (!ok) {
        forget(plane);
        plane->users = 0;
    }
    pthread_cond_broadcast(&cache.loaded);
    pthread_mutex_unlock(&cache.lock);
    return ok ? plane : NULL;
}

const float *plane_values(const ValuePlane *plane)
{
    return plane->values;
}

void plane_release(ValuePlane *plane)
{
    pthread_mutex_lock(&cache.lock);
    if (plane)
        plane->users--;
    pthread_mutex_unlock(&cache.lock);
}
