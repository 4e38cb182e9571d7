#include "warp/source.h"

#include <cpl_string.h>
#include <stdlib.h>
#include <string.h>

#include "base/first_error.h"
#include "base/memory.h"
#include "base/text.h"
#include "scene/gdal_support.h"
#include "warp/chunks.h"
#include "warp/fill.h"
#include "warp/raw_tiff.h"
#include "warp/read_ahead.h"

enum { SAMPLE_SIDE = 1024, SAMPLE_SIDE_IF_VAST = 128, ROWS_PER_TASK = 32 };

// Beyond this, a part may be cut without every block being decoded for the overview.
static const double VAST_PIXELS = 2e9;

// How the sample for the scene's overview is gathered.
typedef enum { FROM_RAW_ROWS, FROM_CHUNKS, FROM_REDUCED_READ, FROM_SINGLE_PIXELS } SampleMethod;

struct Source {
    Layout layout;
    SourceOptions options;
    GDALDatasetH dataset;
    RawTiff *raw;
    ReadAhead *ahead; // may be NULL
    Chunks *chunks;
    SourcePlanes sample;
    int spacing;
    SampleMethod sample_method;
    bool is_shrunk;
};

static int sampled_pixel(const Source *source, int index, int size)
{
    return min_of(index * source->spacing + source->spacing / 2, size - 1);
}

// A copy of a size that the compiler knows is one instruction, and not a call.
static inline void copy_sample(uint8_t *to, const uint8_t *from, size_t size)
{
    if (size == sizeof(uint16_t))
        memcpy(to, from, sizeof(uint16_t));
    else
        memcpy(to, from, size);
}

// `row` holds these columns of the source, `stride` bytes apart.
static void sample_row(const Source *source, int plane, int index, const uint8_t *row,
                       size_t stride, WindowSpan columns)
{
    const Layout *layout = &source->layout;
    size_t size = layout_sample_bytes(layout, plane);
    uint8_t *samples =
        source->sample.memory + layout_offset(layout, source->sample.rect, plane, 0, index);
    int last = (columns.end - 1) / source->spacing;
    for (int i = columns.first / source->spacing; i <= last; i++) {
        int column = sampled_pixel(source, i, layout->width);
        if (column >= columns.first && column < columns.end)
            copy_sample(samples + (size_t)i * size, row + (size_t)(column - columns.first) * stride,
                        size);
    }
}

static void sample_planes(const Source *source, const SourcePlanes *chunk)
{
    const Layout *layout = &source->layout;
    Rect rect = chunk->rect;
    for (int i = rect.top / source->spacing; i <= (rect.top + rect.height - 1) / source->spacing;
         i++) {
        int row = sampled_pixel(source, i, layout->height);
        if (row < rect.top || row >= rect.top + rect.height)
            continue;
        for (int plane = 0; plane < layout_plane_count(layout); plane++)
            sample_row(source, plane, i,
                       chunk->memory + layout_offset(layout, rect, plane, rect.left, row),
                       layout_sample_bytes(layout, plane),
                       (WindowSpan){rect.left, rect.left + rect.width});
    }
}

static void sample_chunk(void *context, const SourcePlanes *chunk)
{
    sample_planes(context, chunk);
}

static bool sample_raw_row(const Source *source, int index, TileError *error)
{
    const Layout *layout = &source->layout;
    WindowSpan whole = {0, layout->width};
    Window window = {.rect = {0, sampled_pixel(source, index, layout->height), layout->width, 1},
                     .spans = &whole,
                     .memory = malloc((size_t)layout->width * raw_tiff_pixel_bytes(source->raw))};
    if (source->ahead && source->options.will_read_all)
        read_ahead_rows(source->ahead, window.rect.top, 1);
    bool ok = window.memory ? raw_tiff_read(source->raw, &window, error) : fail_memory(error);
    for (int band = 0; ok && band < layout->band_count; band++)
        sample_row(source, band, index, window.bands[band],
                   (size_t)window.step * SAMPLE_TRAITS[layout->type].size, whole);
    free(window.memory);
    return ok;
}

static bool sample_raw(const Source *source, TileError *error)
{
    FirstError first_error = {0};
#pragma omp taskloop grainsize(ROWS_PER_TASK) shared(first_error)
    for (size_t i = 0; i < (size_t)source->sample.rect.height; i++) {
        TileError own;
        if (!first_error.failed && !sample_raw_row(source, (int)i, &own))
            first_error_set(&first_error, &own);
    }
    return first_error_check(&first_error, error);
}

// Overviews are nearly always averages, and those of JPEG 2000 are wavelets. They blend codes and
// azimuths, and any fill that is not nodata.
static bool forbids_blended_overviews(const Layout *layout)
{
    for (int i = 0; i < layout->band_count; i++)
        if (layout->bands[i].kind != VALUES_CONTINUOUS ||
            fill_goes_beyond_nodata(&layout->bands[i]))
            return true;
    return false;
}

// Single pixels are read, since GDAL would serve any reduced read from an overview.
static bool sample_pixel_by_pixel(const Source *source, TileError *error)
{
    const Layout *layout = &source->layout;
    uint64_t memory[2 * MAX_BANDS_AT_ONCE]; // for a sample and a mask of each band
    for (int row = 0; row < source->sample.rect.height; row++) {
        for (int column = 0; column < source->sample.rect.width; column++) {
            SourcePlanes pixel = {{sampled_pixel(source, column, layout->width),
                                   sampled_pixel(source, row, layout->height), 1, 1},
                                  (uint8_t *)memory};
            if (!layout_read(layout, source->dataset, pixel.rect, &pixel, error))
                return false;
            sample_planes(source, &pixel);
        }
    }
    return true;
}

// Pyramids that someone built beside the file must not change the result.
static bool has_own_overviews(GDALDatasetH dataset, int number)
{
    GDALRasterBandH band = GDALGetRasterBand(dataset, number);
    bool has_own = GDALGetOverviewCount(band) > 0;
    char **files = has_own ? GDALGetFileList(dataset) : NULL;
    for (char **file = files; file && *file; file++)
        has_own &=
            !text_ends_with_any_case(*file, ".ovr") && !text_ends_with_any_case(*file, ".aux");
    CSLDestroy(files);
    return has_own;
}

static SampleMethod choose_sample_method(const Source *source, bool is_vast)
{
    if (source->raw)
        return FROM_RAW_ROWS;
    if (source->options.coarse_spacing)
        return FROM_REDUCED_READ;
    if (forbids_blended_overviews(&source->layout))
        return is_vast ? FROM_SINGLE_PIXELS : FROM_CHUNKS;
    return is_vast || has_own_overviews(source->dataset, source->layout.bands[0].number)
               ? FROM_REDUCED_READ
               : FROM_CHUNKS;
}

int source_sample_spacing(int width, int height, int coarse_spacing)
{
    return coarse_spacing ? coarse_spacing : (max_of(width, height) - 1) / SAMPLE_SIDE + 1;
}

static bool prepare_sample(Source *source, TileError *error)
{
    const Layout *layout = &source->layout;
    bool is_vast = !source->raw && (double)layout->width * layout->height > VAST_PIXELS;
    source->sample_method = choose_sample_method(source, is_vast);
    source->spacing =
        is_vast
            ? (max_of(layout->width, layout->height) - 1) / SAMPLE_SIDE_IF_VAST + 1
            : source_sample_spacing(layout->width, layout->height, source->options.coarse_spacing);
    Rect rect = {0, 0, (layout->width - 1) / source->spacing + 1,
                 (layout->height - 1) / source->spacing + 1};
    source->sample = (SourcePlanes){
        rect, malloc((size_t)rect.width * (size_t)rect.height * layout_pixel_bytes(layout))};
    return source->sample.memory || fail_memory(error);
}

bool source_open(const Layout *layout, const SourceOptions *options, Source **opened,
                 TileError *error)
{
    Source *source = *opened = memory_new(1, sizeof *source);
    source->layout = *layout;
    source->options = *options;
    if (!gdal_open_raster(layout->part->path, layout->part->label, &source->dataset, error) ||
        !layout_complete(&source->layout, source->dataset, error) ||
        !raw_tiff_open(&source->layout, &source->raw, error) ||
        (options->will_shrink && !prepare_sample(source, error)))
        return false;
    if (source->raw)
        source->ahead = read_ahead_open(&source->layout, source->dataset, options->will_read_all);
    ChunkOptions chunking = {
        .layout = &source->layout,
        .dataset = source->dataset,
        .threads = options->threads,
        .cache_bytes = options->cache_bytes,
        .work_folder = options->work_folder,
        .watch = options->will_shrink && source->sample_method == FROM_CHUNKS ? sample_chunk : NULL,
        .watch_context = source,
        .will_read_all = options->will_read_all,
    };
    return source->raw || chunks_open(&chunking, &source->chunks, error);
}

void source_close(Source *source)
{
    if (!source)
        return;
    chunks_close(source->chunks);
    read_ahead_close(source->ahead);
    raw_tiff_close(source->raw);
    if (source->dataset)
        GDALClose(source->dataset);
    free(source->sample.memory);
    free(source);
}

const Layout *source_layout(const Source *source)
{
    return &source->layout;
}

size_t source_pixel_bytes(const Source *source)
{
    return source->raw ? raw_tiff_pixel_bytes(source->raw) : layout_pixel_bytes(&source->layout);
}

bool source_read(Source *source, Window *window, TileError *error)
{
    if (source->is_shrunk) {
        layout_arrange(&source->layout, window);
        return layout_copy(&source->layout, &source->sample, -1, 0, window);
    }
    if (source->ahead)
        read_ahead_rows(source->ahead, window->rect.top, window->rect.height);
    return source->raw ? raw_tiff_read(source->raw, window, error)
                       : chunks_read(source->chunks, window, error);
}

static bool gather_sample(Source *source, TileError *error)
{
    if (source->sample_method == FROM_RAW_ROWS)
        return sample_raw(source, error);
    if (source->sample_method == FROM_REDUCED_READ)
        return chunks_read_reduced(source->chunks, &source->sample, error);
    if (source->sample_method == FROM_SINGLE_PIXELS)
        return sample_pixel_by_pixel(source, error);
    return chunks_visit_rest(source->chunks, error);
}

bool source_shrink(Source *source, Source **shrunk, TileError *error)
{
    if (!gather_sample(source, error))
        return false;
    Source *made = *shrunk = NEW(Source);
    *made = (Source){.layout = source->layout,
                     .sample = source->sample,
                     .spacing = source->spacing,
                     .is_shrunk = true};
    made->layout.width = made->sample.rect.width;
    made->layout.height = made->sample.rect.height;
    source->sample.memory = NULL;
    return true;
}

bool source_can_shrink_early(const Source *source)
{
    return source->sample_method == FROM_RAW_ROWS ||
           (source->sample_method == FROM_REDUCED_READ && chunks_are_independent(source->chunks));
}

int source_spacing(const Source *source)
{
    return source->is_shrunk ? source->spacing : 1;
}
