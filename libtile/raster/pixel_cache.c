#include "raster/pixel_cache.h"

#include <fcntl.h>
#include <stddef.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/file.h"
#include "base/fingerprint.h"
#include "base/text.h"

// A slot holds a tile of 16-bit samples. A job that reads four bands with their margins, and the
// jobs that follow it, fill about SLOTS_PER_JOB.
enum { SLOT_BYTES = 2 << 20, SLOTS_PER_JOB = 48 };

// Linux lets one process at a time write to a file, so more jobs would wait for each other.
enum { MAX_JOBS = 8, MAX_SLOTS = MAX_JOBS * SLOTS_PER_JOB };

// This lies at the start of the cache, and the slots follow from SLOT_BYTES on.
typedef struct {
    uint32_t count, oldest;
    uint64_t keys[MAX_SLOTS]; // 0 for a slot that is empty, or is being filled
} CacheIndex;

static PixelCache used;

static off_t offset_of_slot(uint32_t slot)
{
    return (off_t)(slot + 1) * SLOT_BYTES;
}

int pixel_cache_create(int jobs)
{
    if (jobs > MAX_JOBS)
        return 0;
    CacheIndex index = {.count = (uint32_t)jobs * SLOTS_PER_JOB};
    // `ulimit -f` holds for a file in memory too, and a write past it would kill the program.
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) != 0 ||
        limit.rlim_cur < (rlim_t)offset_of_slot(index.count))
        return 0;
    int descriptor = memfd_create("pixels", MFD_CLOEXEC);
    if (descriptor > 0 && ftruncate(descriptor, offset_of_slot(index.count)) == 0 &&
        file_write_at(descriptor, &index, sizeof index, 0))
        return descriptor;
    close(descriptor);
    return 0;
}

void pixel_cache_use(PixelCache cache)
{
    used = cache;
}

static size_t size_of_pixels(const Raster *raster)
{
    return raster_pixel_count(raster) * SAMPLE_TRAITS[raster->type].size;
}

// Returns 0 for a raster that the cache cannot hold, or whose header does not tell its pixels.
static uint64_t key_of(const Raster *raster, RowRange rows)
{
    const char *whole = tags_get(raster->tags, TAG_CHECKSUM);
    const char *strips = tags_get(raster->tags, TAG_STRIP_CHECKSUMS);
    if (!whole || !strips || raster->mask || size_of_pixels(raster) > SLOT_BYTES)
        return 0;
    Fingerprint key = {size_of_pixels(raster)};
    fingerprint_add(&key, &rows, sizeof rows);
    fingerprint_add_text(&key, whole);
    fingerprint_add_text(&key, strips);
    return key.hash;
}

static bool read_index(CacheIndex *index)
{
    return pread(used.descriptor, index, sizeof *index, 0) == sizeof *index && index->count > 0 &&
           index->count <= MAX_SLOTS;
}

// Returns the count of slots if none has the key.
static uint32_t find_slot(const CacheIndex *index, uint64_t key)
{
    uint32_t slot = 0;
    while (slot < index->count && index->keys[slot] != key)
        slot++;
    return slot;
}

// A lock belongs to an open file, so each holder opens the cache anew.
static int open_for_lock(void)
{
    char path[PATH_MAX];
    text_format(path, sizeof path, "/proc/self/fd/%d", used.descriptor);
    return open(path, O_RDWR | O_CLOEXEC);
}

static bool lock_slot(int descriptor, uint32_t slot, short type)
{
    struct flock lock = {.l_type = type, .l_start = offset_of_slot(slot), .l_len = 1};
    return fcntl(descriptor, F_OFD_SETLK, &lock) == 0;
}

static bool take(Raster *raster, uint64_t key)
{
    CacheIndex index;
    if (!key || !read_index(&index))
        return false;
    uint32_t slot = find_slot(&index, key);
    int lock = slot < index.count ? open_for_lock() : -1;
    if (lock < 0)
        return false;
    // The slot may have gone to another tile before it was locked.
    bool is_held = lock_slot(lock, slot, F_RDLCK) && read_index(&index) && index.keys[slot] == key;
    void *pixels = is_held ? mmap(NULL, size_of_pixels(raster), PROT_READ | PROT_WRITE, MAP_PRIVATE,
                                  lock, offset_of_slot(slot))
                           : MAP_FAILED;
    if (pixels == MAP_FAILED) {
        close(lock);
        return false;
    }
    raster->pixels = pixels;
    raster->cache_lock = lock;
    return true;
}

bool pixel_cache_take(Raster *raster, RowRange rows)
{
    if (!used.descriptor)
        return false;
    RowRange all = {0, (uint32_t)raster->height};
    bool is_part = rows.first > 0 || rows.end < all.end;
    return take(raster, key_of(raster, all)) || (is_part && take(raster, key_of(raster, rows)));
}

void pixel_cache_release(const Raster *raster)
{
    munmap(raster->pixels, size_of_pixels(raster));
    close(raster->cache_lock);
}

static bool set_key(uint32_t slot, uint64_t key)
{
    return file_write_at(used.descriptor, &key, sizeof key,
                         (off_t)(offsetof(CacheIndex, keys) + slot * sizeof key));
}

// The rows lie at their own places in the slot.
static bool fill_slot(uint32_t slot, uint64_t key, const Raster *raster, RowRange rows)
{
    uint32_t next = slot + 1;
    size_t row_bytes = size_of_pixels(raster) / (size_t)raster->height;
    size_t start = rows.first * row_bytes;
    return file_write_at(used.descriptor, &next, sizeof next, offsetof(CacheIndex, oldest)) &&
           set_key(slot, 0) &&
           file_write_at(used.descriptor, (const uint8_t *)raster->pixels + start,
                         (rows.end - rows.first) * row_bytes,
                         offset_of_slot(slot) + (off_t)start) &&
           set_key(slot, key);
}

// If it fails, the tile's readers decode its file.
void pixel_cache_add(const Raster *raster, RowRange rows)
{
    CacheIndex index;
    bool is_at_edge = rows.first == 0 || rows.end == (uint32_t)raster->height;
    uint64_t key = used.may_add && is_at_edge && rows.first < rows.end ? key_of(raster, rows) : 0;
    if (!key || !read_index(&index) || find_slot(&index, key) < index.count)
        return;
    int lock = open_for_lock();
    if (lock < 0)
        return;
    for (uint32_t i = 0; i < index.count; i++) {
        uint32_t slot = (index.oldest + i) % index.count;
        if (lock_slot(lock, slot, F_WRLCK)) {
            (void)!fill_slot(slot, key, raster, rows);
            break;
        }
    }
    close(lock);
}
