#include "warp/chunks.h"

#include <cpl_conv.h>
#include <fcntl.h>
#include <limits.h>
#include <omp.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/file.h"
#include "base/first_error.h"
#include "base/memory.h"
#include "base/text.h"
#include "scene/gdal_support.h"

enum { CHUNK_PIXELS = 1 << 18, MAX_CHUNKS = 1 << 22 };

// What is decoded before it is needed may take one of so many parts of the cache.
enum { CACHE_PARTS_AHEAD = 4 };

typedef struct Chunk Chunk;
struct Chunk {
    uint8_t *memory;
    Chunk *older, *newer; // among those in memory that nobody is using
    int users;
    bool is_loading, was_decoded, is_spilled;
};

struct Chunks {
    ChunkOptions options;
    int chunk_width, chunk_height, columns, rows;
    size_t chunk_bytes, bytes_held;
    Chunk *table;
    Chunk idle; // the head of a ring: idle.newer is the oldest
    atomic_int rows_passed;
    atomic_bool is_overrun; // some strip has been decoded twice
    int spill_descriptor;
    pthread_mutex_t lock, dataset_lock;
    pthread_cond_t loaded;
    GDALDatasetH *dataset_of_thread; // NULL if all share options.dataset
};

// Other drivers decode in sequence (PNG, JPEG) or hold one lock for their library (HDF, netCDF).
static bool decodes_in_parallel(GDALDatasetH dataset)
{
    static const char *const DRIVERS[] = {"GTiff", "JP2OpenJPEG", "VRT", "HFA", "ENVI", "EHdr"};
    const char *driver = GDALGetDriverShortName(GDALGetDatasetDriver(dataset));
    return text_choice(driver, DRIVERS, COUNT_OF(DRIVERS)) >= 0;
}

static int round_up(int value, int unit)
{
    return ((value - 1) / unit + 1) * unit;
}

static void choose_chunk_size(Chunks *chunks)
{
    const Layout *layout = chunks->options.layout;
    int block_width = 0;
    int block_height = 0;
    GDALGetBlockSize(GDALGetRasterBand(chunks->options.dataset, layout->bands[0].number),
                     &block_width, &block_height);
    int width = min_of(round_up(MIN_CHUNK_SIDE, block_width), layout->width);
    int rows = min_of(MIN_CHUNK_SIDE, max_of(CHUNK_PIXELS / width, 1));
    int height = min_of(round_up(rows, block_height), layout->height);
    for (;; width *= chunks->columns > 1 ? 2 : 1, height *= 2) {
        chunks->columns = (layout->width - 1) / width + 1;
        chunks->rows = (layout->height - 1) / height + 1;
        if ((int64_t)chunks->columns * chunks->rows <= MAX_CHUNKS)
            break;
    }
    chunks->chunk_width = width;
    chunks->chunk_height = height;
    chunks->chunk_bytes = (size_t)width * (size_t)height * layout_pixel_bytes(layout);
}

bool chunks_open(const ChunkOptions *options, Chunks **opened, TileError *error)
{
    Chunks *chunks = *opened = memory_new(1, sizeof *chunks);
    *chunks = (Chunks){.options = *options,
                       .idle = {.older = &chunks->idle, .newer = &chunks->idle},
                       .spill_descriptor = -1,
                       .lock = PTHREAD_MUTEX_INITIALIZER,
                       .dataset_lock = PTHREAD_MUTEX_INITIALIZER,
                       .loaded = PTHREAD_COND_INITIALIZER};
    choose_chunk_size(chunks);
    chunks->table = calloc((size_t)chunks->columns * (size_t)chunks->rows, sizeof *chunks->table);
    bool is_parallel = decodes_in_parallel(options->dataset);
    if (is_parallel)
        chunks->dataset_of_thread = calloc((size_t)options->threads, sizeof(GDALDatasetH));
    return (chunks->table && (chunks->dataset_of_thread || !is_parallel)) || fail_memory(error);
}

void chunks_close(Chunks *chunks)
{
    if (!chunks)
        return;
    for (Chunk *chunk = chunks->idle.newer; chunk != &chunks->idle; chunk = chunk->newer)
        free(chunk->memory);
    for (int i = 0; chunks->dataset_of_thread && i < chunks->options.threads; i++)
        if (chunks->dataset_of_thread[i])
            GDALClose(chunks->dataset_of_thread[i]);
    if (chunks->spill_descriptor >= 0)
        close(chunks->spill_descriptor);
    free(chunks->dataset_of_thread);
    free(chunks->table);
    free(chunks);
}

static SourcePlanes planes_of(const Chunks *chunks, const Chunk *chunk)
{
    const Layout *layout = chunks->options.layout;
    int index = (int)(chunk - chunks->table);
    Rect rect = {index % chunks->columns * chunks->chunk_width,
                 index / chunks->columns * chunks->chunk_height, chunks->chunk_width,
                 chunks->chunk_height};
    return (SourcePlanes){rect_overlap(rect, (Rect){0, 0, layout->width, layout->height}),
                          chunk->memory};
}

static bool decode(Chunks *chunks, Rect from, const SourcePlanes *planes, TileError *error)
{
    const Layout *layout = chunks->options.layout;
    if (!chunks->dataset_of_thread) {
        pthread_mutex_lock(&chunks->dataset_lock);
        bool ok = layout_read(layout, chunks->options.dataset, from, planes, error);
        pthread_mutex_unlock(&chunks->dataset_lock);
        return ok;
    }
    GDALDatasetH *dataset = &chunks->dataset_of_thread[omp_get_thread_num()];
    if (!*dataset) {
        // The JPEG 2000 driver would start threads of its own beside ours.
        CPLSetThreadLocalConfigOption("GDAL_NUM_THREADS", "1");
        if (!gdal_open_raster(layout->part->path, layout->part->label, dataset, error))
            return false;
    }
    return layout_read(layout, *dataset, from, planes, error);
}

bool chunks_read_reduced(Chunks *chunks, const SourcePlanes *planes, TileError *error)
{
    const Layout *layout = chunks->options.layout;
    return decode(chunks, (Rect){0, 0, layout->width, layout->height}, planes, error);
}

bool chunks_are_independent(const Chunks *chunks)
{
    return chunks->dataset_of_thread != NULL;
}

static void leave_ring(Chunk *chunk)
{
    chunk->older->newer = chunk->newer;
    chunk->newer->older = chunk->older;
}

// Takes over the memory of the chunk that has been idle longest, once the cache is full.
static uint8_t *find_memory(Chunks *chunks)
{
    Chunk *oldest = chunks->idle.newer;
    if (chunks->bytes_held < chunks->options.cache_bytes || oldest == &chunks->idle) {
        chunks->bytes_held += chunks->chunk_bytes;
        return malloc(chunks->chunk_bytes);
    }
    leave_ring(oldest);
    uint8_t *memory = oldest->memory;
    oldest->memory = NULL;
    return memory;
}

static int64_t spill_offset(const Chunks *chunks, const Chunk *chunk)
{
    return (chunk - chunks->table) * (int64_t)chunks->chunk_bytes;
}

// Every cell of a row of cells needs the same strips. If they do not fit in the cache, they go to
// a file, or they would be decoded once for each cell. With no room for it, that is what happens.
static bool spill(Chunks *chunks, const Chunk *chunk)
{
    char path[PATH_MAX];
    pthread_mutex_lock(&chunks->lock);
    if (chunks->spill_descriptor < 0 &&
        text_format(path, sizeof path, "%s/strips-XXXXXX", chunks->options.work_folder)) {
        chunks->spill_descriptor = mkostemp(path, O_CLOEXEC);
        unlink(path);
    }
    int descriptor = chunks->spill_descriptor;
    pthread_mutex_unlock(&chunks->lock);
    Rect rect = planes_of(chunks, chunk).rect;
    size_t bytes =
        (size_t)rect.width * (size_t)rect.height * layout_pixel_bytes(chunks->options.layout);
    return file_write_at(descriptor, chunk->memory, bytes, spill_offset(chunks, chunk));
}

// Called with the lock held, which it lets go of while it decodes.
static bool load(Chunks *chunks, Chunk *chunk, TileError *error)
{
    chunk->memory = find_memory(chunks);
    if (!chunk->memory)
        return fail_memory(error);
    chunk->is_loading = true;
    pthread_mutex_unlock(&chunks->lock);
    SourcePlanes planes = planes_of(chunks, chunk);
    bool ok = decode(chunks, planes.rect, &planes, error);
    if (ok && !chunk->was_decoded && chunks->options.watch)
        chunks->options.watch(chunks->options.watch_context, &planes);
    if (chunk->was_decoded && chunks->columns == 1)
        chunks->is_overrun = true;
    bool is_spilled = ok && chunks->is_overrun && spill(chunks, chunk);
    pthread_mutex_lock(&chunks->lock);
    chunk->is_loading = false;
    chunk->was_decoded |= ok;
    chunk->is_spilled = is_spilled;
    if (!ok) {
        free(chunk->memory);
        chunk->memory = NULL;
    }
    pthread_cond_broadcast(&chunks->loaded);
    return ok;
}

// Has the chunk in memory or in the spill file, and copies from it if there is a window.
static bool use(Chunks *chunks, Chunk *chunk, const Window *window, TileError *error)
{
    pthread_mutex_lock(&chunks->lock);
    while (chunk->is_loading)
        pthread_cond_wait(&chunks->loaded, &chunks->lock);
    if (chunk->memory && chunk->users == 0)
        leave_ring(chunk);
    bool ok = chunk->memory || chunk->is_spilled || load(chunks, chunk, error);
    SourcePlanes planes = planes_of(chunks, chunk);
    chunk->users += planes.memory != NULL;
    int descriptor = chunks->spill_descriptor;
    pthread_mutex_unlock(&chunks->lock);

    ok = ok && (!window ||
                layout_copy(chunks->options.layout, &planes, descriptor,
                            spill_offset(chunks, chunk), window) ||
                fail_errno(error, "%s", chunks->options.work_folder));

    pthread_mutex_lock(&chunks->lock);
    if (planes.memory && --chunk->users == 0) {
        chunk->newer = &chunks->idle;
        chunk->older = chunks->idle.older;
        chunk->older->newer = chunks->idle.older = chunk;
    }
    pthread_mutex_unlock(&chunks->lock);
    return ok;
}

static bool is_being_loaded(Chunks *chunks, const Chunk *chunk)
{
    pthread_mutex_lock(&chunks->lock);
    bool is_loading = chunk->is_loading;
    pthread_mutex_unlock(&chunks->lock);
    return is_loading;
}

// The first chunk after `awaited` that nobody has decoded, if `awaited` is still being loaded. It
// must be near enough to be needed soon, and to push nothing useful out of the cache.
static Chunk *find_work_meanwhile(Chunks *chunks, Chunk *awaited)
{
    size_t reach = MIN(2 * (size_t)chunks->columns + chunks->options.threads,
                       chunks->options.cache_bytes / CACHE_PARTS_AHEAD / chunks->chunk_bytes);
    size_t left = (size_t)(chunks->table + (size_t)chunks->columns * chunks->rows - awaited) - 1;
    Chunk *found = NULL;
    pthread_mutex_lock(&chunks->lock);
    for (size_t i = 1; awaited->is_loading && !found && i <= MIN(reach, left); i++)
        if (!awaited[i].was_decoded && !awaited[i].is_loading)
            found = &awaited[i];
    pthread_mutex_unlock(&chunks->lock);
    return found;
}

// Neighbouring cells need the same chunks, and a tile of JPEG 2000 takes as long as many cells.
static bool decode_others_meanwhile(Chunks *chunks, Chunk *awaited, TileError *error)
{
    if (!chunks->options.will_read_all || !chunks_are_independent(chunks))
        return true;
    for (Chunk *other; (other = find_work_meanwhile(chunks, awaited));)
        if (!use(chunks, other, NULL, error))
            return false;
    return true;
}

// The columns of chunks that the window needs in one row of chunks.
static WindowSpan needed_columns(const Chunks *chunks, const Window *window, int chunk_row)
{
    WindowSpan all = {INT_MAX, 0};
    int top = max_of(chunk_row * chunks->chunk_height - window->rect.top, 0);
    int end =
        min_of((chunk_row + 1) * chunks->chunk_height - window->rect.top, window->rect.height);
    for (int row = top; row < end; row++) {
        WindowSpan span = window->spans[row];
        if (span.end > span.first)
            all = (WindowSpan){min_of(all.first, span.first / chunks->chunk_width),
                               max_of(all.end, (span.end - 1) / chunks->chunk_width + 1)};
    }
    return all;
}

// Going back in a sequential file means decoding it from its start, so what lies on the way is
// kept, when the watcher needs it anyway.
static bool decode_rows_before(Chunks *chunks, int row, TileError *error)
{
    bool is_worthwhile =
        !chunks->dataset_of_thread && chunks->columns == 1 && chunks->options.watch;
    while (is_worthwhile && chunks->rows_passed < row) {
        int passed = chunks->rows_passed++;
        if (passed < chunks->rows && !use(chunks, &chunks->table[passed], NULL, error))
            return false;
    }
    return true;
}

bool chunks_read(Chunks *chunks, Window *window, TileError *error)
{
    enum { MAX_POSTPONED = 256 };
    Chunk *postponed[MAX_POSTPONED]; // so that threads after the same chunks take turns
    int postponed_count = 0;
    layout_arrange(chunks->options.layout, window);
    int last_row = (window->rect.top + window->rect.height - 1) / chunks->chunk_height;
    for (int row = window->rect.top / chunks->chunk_height; row <= last_row; row++) {
        WindowSpan columns = needed_columns(chunks, window, row);
        if (!decode_rows_before(chunks, row + 1, error))
            return false;
        for (int column = columns.first; column < columns.end; column++) {
            Chunk *chunk = &chunks->table[row * chunks->columns + column];
            if (postponed_count < MAX_POSTPONED && is_being_loaded(chunks, chunk))
                postponed[postponed_count++] = chunk;
            else if (!use(chunks, chunk, window, error))
                return false;
        }
    }
    for (int i = 0; i < postponed_count; i++)
        if (!decode_others_meanwhile(chunks, postponed[i], error) ||
            !use(chunks, postponed[i], window, error))
            return false;
    return true;
}

bool chunks_visit_rest(Chunks *chunks, TileError *error)
{
    FirstError first_error = {0};
#pragma omp parallel for schedule(dynamic) num_threads(chunks->options.threads)
    for (int i = 0; i < chunks->columns * chunks->rows; i++) {
        TileError own;
        if (!first_error.failed && !chunks->table[i].was_decoded &&
            !use(chunks, &chunks->table[i], NULL, &own))
            first_error_set(&first_error, &own);
    }
    return first_error_check(&first_error, error);
}
