#include "mosaic/cog.h"

#include <fcntl.h>
#include <stdlib.h>
#include <tiff.h>
#include <unistd.h>

#include "base/first_error.h"
#include "base/report.h"
#include "base/text.h"
#include "mosaic/overview.h"

// Overviews are added until one has no side longer than a usual block's.
enum { USUAL_BLOCK_SIDE = 512 };

// A block holds every band. With very many, blocks are smaller and fewer threads encode them.
enum { MAX_BLOCK_BYTES = 32 << 20, MAX_BYTES_IN_ALL_THREADS = 96 << 20 };

// Compression never doubles the bytes, so a file of less than this fits the offsets of a plain
// TIFF.
static const double MAX_PLAIN_TIFF_PIXEL_BYTES = 2e9;

static bool make_overviews(Cog *cog, TileError *error)
{
    for (;;) {
        const MosaicCanvas *last = &cog->images[cog->image_count - 1].canvas;
        if (max_of(last->whole.width, last->whole.height) <= USUAL_BLOCK_SIDE)
            return true;
        char name[NUMBER_TEXT_SIZE];
        text_format(name, sizeof name, "overview-%d", cog->image_count);
        if (!overview_make(last, name, &cog->images[cog->image_count++].canvas, error))
            return false;
    }
}

static bool allocate_list(CogBlockList *list, int count)
{
    list->offsets = calloc((size_t)count, sizeof *list->offsets);
    list->sizes = calloc((size_t)count, sizeof *list->sizes);
    return list->offsets && list->sizes;
}

static bool plan_blocks(Cog *cog, TileError *error)
{
    bool is_float = SAMPLE_TRAITS[cog->plan->mosaic_bands.type].is_float;
    cog->predictor = is_float ? PREDICTOR_FLOATINGPOINT : PREDICTOR_HORIZONTAL;
    if (cog->plan->request->compression == COMPRESS_NONE)
        cog->predictor = PREDICTOR_NONE;
    cog->block_side = USUAL_BLOCK_SIDE;
    while (cog_block_bytes(cog) > MAX_BLOCK_BYTES)
        cog->block_side /= 2;
    double bytes = 0;
    for (CogImage *image = cog->images; image < cog->images + cog->image_count; image++) {
        image->block_count = canvas_part_count(&image->canvas, cog->block_side, cog->block_side);
        bytes += (double)image->block_count * (double)cog_block_bytes(cog);
        if (!allocate_list(&image->pixels, image->block_count) ||
            !allocate_list(&image->mask, image->block_count))
            return fail_memory(error);
    }
    cog->is_big = bytes > MAX_PLAIN_TIFF_PIXEL_BYTES;
    return true;
}

// The file while its blocks are written.
typedef struct {
    Cog *cog;
    int descriptor;
    int64_t size;
    size_t blocks_done, block_count;
    FirstError first_error;
} CogFile;

// Returns the block's offset.
static int64_t place_block(CogFile *file, CogImage *image, int index, const CogBlock *block)
{
    int64_t start = file->size;
    file->size += (int64_t)block->size;
    image->pixels.offsets[index] = (uint64_t)start + COG_FRAME_BYTES;
    image->pixels.sizes[index] = block->pixels_size;
    image->mask.offsets[index] = (uint64_t)file->size - COG_FRAME_BYTES - block->mask_size;
    image->mask.sizes[index] = block->mask_size;
    report_progress("writing blocks", file->blocks_done++, file->block_count);
    return start;
}

// Every thread calls this. They take turns only to place their blocks, which must be in order.
static void write_image(CogFile *file, CogImage *image, CogEncoder *encoder)
{
#pragma omp for ordered schedule(dynamic)
    for (int i = 0; i < image->block_count; i++) {
        if (file->first_error.failed)
            continue;
        TileError error;
        CogBlock block = {0};
        int64_t offset = 0;
        bool ok =
            encoder ? cog_encode(encoder, &image->canvas, i, &block, &error) : fail_memory(&error);
#pragma omp ordered
        offset = place_block(file, image, i, &block);
        if (!ok || !staged_write(file->cog->plan, file->descriptor, block.bytes, block.size, offset,
                                 &error))
            first_error_set(&file->first_error, &error);
    }
}

// The smallest overview comes first.
static bool write_blocks(Cog *cog, int descriptor, size_t start, TileError *error)
{
    CogFile file = {.cog = cog, .descriptor = descriptor, .size = (int64_t)start};
    for (int i = 0; i < cog->image_count; i++)
        file.block_count += (size_t)cog->images[i].block_count;
#pragma omp parallel num_threads(                                                                  \
    min_of(cog->plan->request->jobs, (int)(MAX_BYTES_IN_ALL_THREADS / cog_block_bytes(cog))))
    {
        CogEncoder *encoder = cog_encoder_new(cog);
        for (int i = cog->image_count - 1; i >= 0; i--)
            write_image(&file, &cog->images[i], encoder);
        cog_encoder_free(encoder);
    }
    return first_error_check(&file.first_error, error);
}

static bool write_file(Cog *cog, const char *path, TileError *error)
{
    int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (descriptor < 0)
        return fail_staged(cog->plan, error);
    CogHeader *header = NULL;
    bool ok = cog_header_plan(cog, &header, error) &&
              write_blocks(cog, descriptor, cog_header_size(header), error) &&
              cog_header_write(header, descriptor, error);
    cog_header_free(header);
    if (close(descriptor) != 0 && ok)
        return fail_staged(cog->plan, error);
    return ok;
}

bool cog_write(const MosaicCanvas *canvas, bool is_full, const char *path, TileError *error)
{
    Cog cog = {.plan = canvas->plan,
               .has_mask = !canvas->plan->mosaic_bands.has_nodata && !is_full,
               .image_count = 1,
               .images = {{.canvas = *canvas}}};
    bool ok =
        make_overviews(&cog, error) && plan_blocks(&cog, error) && write_file(&cog, path, error);
    for (CogImage *image = cog.images; image < cog.images + cog.image_count; image++) {
        if (image > cog.images)
            canvas_close(&image->canvas);
        free(image->pixels.offsets);
        free(image->pixels.sizes);
        free(image->mask.offsets);
        free(image->mask.sizes);
    }
    return ok;
}
