#include "warp/read_ahead.h"

#include <fcntl.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"

// Linux reads no more for one hint than the disk's own read-ahead, which by default is this step.
enum { STEP_BYTES = 128 << 10, LEAD_STEPS = 512 };

// A longer row takes more time to read whole than a wait for the disk does.
enum { MAX_UNNEEDED_ROW_BYTES = 256 << 10 };

struct ReadAhead {
    const Layout *layout;
    int descriptor;
    bool has_band_planes, will_read_all;
    int64_t plane_bytes, step_count;
    atomic_bool *is_asked; // for each step
};

ReadAhead *read_ahead_open(const Layout *layout, GDALDatasetH dataset, bool will_read_all)
{
    const char *interleave = GDALGetMetadataItem(dataset, "INTERLEAVE", "IMAGE_STRUCTURE");
    bool has_band_planes = interleave && strcmp(interleave, "BAND") == 0;
    int64_t plane_bytes = file_status(layout->part->path).st_size /
                          (has_band_planes ? GDALGetRasterCount(dataset) : 1);
    if (!will_read_all && plane_bytes / layout->height > MAX_UNNEEDED_ROW_BYTES)
        return NULL;
    ReadAhead *ahead = NEW(ReadAhead);
    *ahead = (ReadAhead){.layout = layout,
                         .descriptor = open(layout->part->path, O_RDONLY | O_CLOEXEC),
                         .has_band_planes = has_band_planes,
                         .will_read_all = will_read_all,
                         .plane_bytes = plane_bytes,
                         .step_count = plane_bytes / STEP_BYTES + 1};
    ahead->is_asked = calloc((size_t)ahead->step_count, sizeof *ahead->is_asked);
    if (ahead->descriptor >= 0 && ahead->is_asked)
        return ahead;
    read_ahead_close(ahead);
    return NULL;
}

void read_ahead_close(ReadAhead *ahead)
{
    if (!ahead)
        return;
    if (ahead->descriptor >= 0)
        close(ahead->descriptor);
    free(ahead->is_asked);
    free(ahead);
}

static void ask_for_step(const ReadAhead *ahead, int64_t step)
{
    const Layout *layout = ahead->layout;
    for (int i = 0; i < (ahead->has_band_planes ? layout->band_count : 1); i++) {
        int plane = ahead->has_band_planes ? layout->bands[i].number - 1 : 0;
        posix_fadvise(ahead->descriptor, plane * ahead->plane_bytes + step * STEP_BYTES, STEP_BYTES,
                      POSIX_FADV_WILLNEED);
    }
}

void read_ahead_rows(ReadAhead *ahead, int top, int count)
{
    int64_t first = ahead->step_count * MAX(top, 0) / ahead->layout->height;
    int64_t last = ahead->step_count * (top + count) / ahead->layout->height;
    int64_t end = MIN(last + 1 + (ahead->will_read_all ? LEAD_STEPS : 0), ahead->step_count);
    for (int64_t step = first; step < end; step++)
        if (!ahead->is_asked[step] && !atomic_exchange(&ahead->is_asked[step], true))
            ask_for_step(ahead, step);
}
