#include "plan/band_cache.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"
#include "base/refresh.h"
#include "plan/band_file.h"

enum { SLOT_COUNT = 512, TAIL_SIZE = 8192 };

// A file's times are too coarse to tell two quick changes apart, so its last bytes count too. In
// our tiles they hold the header with its checksums, unless a large mask follows it. Opening the
// file makes NFS ask for its status.
Fingerprint band_file_state(const char *path)
{
    Fingerprint state = {0};
    struct stat status;
    char tail[TAIL_SIZE];
    path_refresh(path);
    int descriptor = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0)
        return state;
    ssize_t length = fstat(descriptor, &status) == 0
                         ? pread(descriptor, tail, sizeof tail, MAX(status.st_size - TAIL_SIZE, 0))
                         : -1;
    close(descriptor);
    if (length <= 0)
        return state;
    fingerprint_add_text(&state, path);
    fingerprint_add_print(&state, fingerprint_of_status(&status));
    fingerprint_add(&state, &status.st_ctim, sizeof status.st_ctim);
    fingerprint_add(&state, tail, (size_t)length);
    return state;
}

// The copy shares the cached band's tags, so the planner must renew any that it adds to them.
static KnownBand copy_of(const KnownBand *band)
{
    json_incref(band->tags);
    return *band;
}

// What is known of any other tile depends on more than its file.
static bool is_own_tile(const KnownBand *band)
{
    return !band->fault && !band->is_expired && band->has_content &&
           tags_get(band->tags, TAG_PIXEL_FINGERPRINT);
}

KnownBand band_cache_read(BandCache *cache, const Subject *subject, const char *name)
{
    char path[PATH_MAX];
    Fingerprint state = {0};
    if (subject_band_path(subject, name, path, &(TileError){0}))
        state = band_file_state(path);
    if (state.hash == 0)
        return known_band_read(subject, name);
    if (!cache->slots)
        cache->slots = memory_new(SLOT_COUNT, sizeof *cache->slots);
    KnownBand *slot = &cache->slots[state.hash % SLOT_COUNT];
    if (slot->file_state.hash == state.hash)
        return copy_of(slot);

    KnownBand band = known_band_read(subject, name);
    if (is_own_tile(&band)) {
        band.file_state = state;
        known_band_free(slot);
        *slot = copy_of(&band);
    }
    return band;
}

void band_cache_free(BandCache *cache)
{
    for (size_t i = 0; cache->slots && i < SLOT_COUNT; i++)
        known_band_free(&cache->slots[i]);
    free(cache->slots);
    cache->slots = NULL;
}
