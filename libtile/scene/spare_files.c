#include "scene/spare_files.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/array.h"
#include "base/text_buffer.h"

enum { MIN_SPARE_BYTES = 64 << 10 };

SpareFiles spare_files_among(const FileListing *listing)
{
    SpareFiles spares = {0};
    for (size_t i = 0; i < listing->count; i++) {
        const char *path = listing->members[i].path;
        int64_t size = file_status(path).st_size;
        if (size >= MIN_SPARE_BYTES)
            *ARRAY_APPEND(spares.items, spares.count) = (SpareFile){text_new("%s", path), size};
    }
    return spares;
}

void spare_files_free(SpareFiles *spares)
{
    for (size_t i = 0; i < spares->count; i++)
        free(spares->items[i].path);
    free(spares->items);
    *spares = (SpareFiles){0};
}

static SpareFile *nearest_in_size(const SpareFiles *spares, int64_t size)
{
    SpareFile *best = NULL;
    for (size_t i = 0; i < spares->count; i++) {
        SpareFile *spare = &spares->items[i];
        if (spare->size > 0 && (!best || imaxabs(spare->size - size) < imaxabs(best->size - size)))
            best = spare;
    }
    return best;
}

int64_t spare_files_take(SpareFiles *spares, int64_t size, const char *path)
{
    SpareFile *spare = size < MIN_SPARE_BYTES ? NULL : nearest_in_size(spares, size);
    // A small member must leave a much larger file to the image that follows it.
    if (!spare || spare->size / 2 > size || file_exists(path) || rename(spare->path, path) != 0)
        return 0;
    int64_t taken = spare->size;
    spare->size = 0;
    return taken;
}
