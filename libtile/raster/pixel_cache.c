#include "raster/pixel_cache.h"

#include <stddef.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/file.h"

// A slot holds a tile of 16-bit samples. A job that reads four bands with their margins, and the
// jobs that follow it, fill about SLOTS_PER_JOB.
enum { SLOT_BYTES = 2 << 20, SLOTS_PER_JOB = 32, MAX_SLOTS = 256 };

// This lies at the start of the cache, and the slots follow from SLOT_BYTES on.
typedef struct {
    uint32_t count, oldest;
    uint64_t checksums[MAX_SLOTS]; // of the tile in each slot
} CacheIndex;

static PixelCache used;

static off_t offset_of_slot(uint32_t slot)
{
    return (off_t)(slot + 1) * SLOT_BYTES;
}

int pixel_cache_create(int jobs)
{
    CacheIndex index = {.count = MIN((uint32_t)jobs, MAX_SLOTS / SLOTS_PER_JOB) * SLOTS_PER_JOB};
    // `ulimit -f` holds for a file in memory too, and a write past it would kill the program.
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) != 0 ||
        limit.rlim_cur < (rlim_t)offset_of_slot(index.count))
        return 0;
    int descriptor = memfd_create("pixels", MFD_CLOEXEC);
    if (descriptor > 0 && file_write_at(descriptor, &index, sizeof index, 0))
        return descriptor;
    close(descriptor);
    return 0;
}

void pixel_cache_use(PixelCache cache)
{
    used = cache;
}

static size_t row_bytes(const Raster *raster)
{
    return (size_t)raster->width * SAMPLE_TRAITS[raster->type].size;
}

// Returns 0 for a raster that the cache cannot hold, or whose rows cannot be checked.
static uint64_t checksum_of(const Raster *raster)
{
    const char *text = tags_get(raster->tags, TAG_CHECKSUM);
    bool fits = !raster->mask && row_bytes(raster) * (size_t)raster->height <= SLOT_BYTES;
    return text && fits && tags_get(raster->tags, TAG_STRIP_CHECKSUMS) ? strtoull(text, NULL, 16)
                                                                       : 0;
}

static bool read_index(CacheIndex *index)
{
    return pread(used.descriptor, index, sizeof *index, 0) == sizeof *index && index->count > 0 &&
           index->count <= MAX_SLOTS;
}

// Returns the count of slots if none holds the tile.
static uint32_t find_slot(const CacheIndex *index, uint64_t checksum)
{
    uint32_t slot = 0;
    while (slot < index->count && index->checksums[slot] != checksum)
        slot++;
    return slot;
}

bool pixel_cache_read(Raster *raster, RowRange rows)
{
    CacheIndex index;
    uint64_t checksum = used.descriptor ? checksum_of(raster) : 0;
    if (!checksum || rows.first >= rows.end || !read_index(&index))
        return false;
    uint32_t slot = find_slot(&index, checksum);
    size_t start = rows.first * row_bytes(raster);
    size_t size = (rows.end - rows.first) * row_bytes(raster);
    return slot < index.count &&
           pread(used.descriptor, (uint8_t *)raster->pixels + start, size,
                 offset_of_slot(slot) + (off_t)start) == (ssize_t)size &&
           integrity_rows_are_sound(raster, rows);
}

// A write that fails costs only time, since readers check what they take.
void pixel_cache_add(const Raster *raster)
{
    CacheIndex index;
    uint64_t checksum = used.may_add ? checksum_of(raster) : 0;
    if (!checksum || !read_index(&index) || find_slot(&index, checksum) < index.count)
        return;
    uint32_t slot = index.oldest % index.count;
    uint32_t next = slot + 1;
    (void)!(file_write_at(used.descriptor, &next, sizeof next, offsetof(CacheIndex, oldest)) &&
            file_write_at(used.descriptor, raster->pixels,
                          row_bytes(raster) * (size_t)raster->height, offset_of_slot(slot)) &&
            file_write_at(used.descriptor, &checksum, sizeof checksum,
                          (off_t)(offsetof(CacheIndex, checksums) + slot * sizeof checksum)));
}
