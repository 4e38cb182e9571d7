// Reads one block of a mosaic from its canvas, and compresses it.
#include <endian.h>
#include <libdeflate.h>
#include <stdlib.h>
#include <string.h>
#include <tiff.h>
#include <zstd.h>

#include "base/memory.h"
#include "mosaic/cog.h"
#include "raster/huffman.h"
#include "raster/predictor.h"

enum { FASTEST_LEVEL = 1, OUTPUT_SLACK = 8192 };

struct CogEncoder {
    const Cog *cog;
    size_t side, bands, sample_size;
    uint8_t *planes;    // one band after another, or the mask
    uint8_t *predicted; // what is compressed
    uint8_t *row;       // one row of all the bands
    uint8_t *output;
    struct libdeflate_compressor *deflate;
    ZSTD_CCtx *zstd;
    CogBlock last;
    bool last_was_blank;
};

size_t cog_block_bytes(const Cog *cog)
{
    const MosaicBands *bands = &cog->plan->mosaic_bands;
    return (size_t)cog->block_side * (size_t)cog->block_side * bands->band_count *
           SAMPLE_TRAITS[bands->type].size;
}

CogEncoder *cog_encoder_new(const Cog *cog)
{
    CogEncoder *encoder = memory_new(1, sizeof *encoder);
    size_t bytes = cog_block_bytes(cog);
    encoder->cog = cog;
    encoder->side = (size_t)cog->block_side;
    encoder->bands = cog->plan->mosaic_bands.band_count;
    encoder->sample_size = SAMPLE_TRAITS[cog->plan->mosaic_bands.type].size;
    encoder->planes = malloc(bytes);
    encoder->predicted = malloc(bytes);
    encoder->row = malloc(bytes / encoder->side);
    encoder->output = malloc(2 * bytes + encoder->side * encoder->side + OUTPUT_SLACK);
    encoder->deflate = memory_check(libdeflate_alloc_compressor(FASTEST_LEVEL));
    encoder->zstd = memory_check(ZSTD_createCCtx());
    if (encoder->planes && encoder->predicted && encoder->row && encoder->output)
        return encoder;
    cog_encoder_free(encoder);
    return NULL;
}

void cog_encoder_free(CogEncoder *encoder)
{
    if (!encoder)
        return;
    ZSTD_freeCCtx(encoder->zstd);
    libdeflate_free_compressor(encoder->deflate);
    free(encoder->planes);
    free(encoder->predicted);
    free(encoder->row);
    free(encoder->output);
    free(encoder);
}

// Returns a row with the bands of each pixel side by side.
static const uint8_t *interleave_row(const CogEncoder *encoder, size_t row)
{
    const size_t side = encoder->side;
    const size_t bands = encoder->bands;
    const uint8_t *restrict first = encoder->planes + row * side * encoder->sample_size;
    uint8_t *restrict out = encoder->row;
    if (bands == 1)
        return first;
#define INTERLEAVE(Word)                                                                           \
    for (size_t band = 0; band < bands; band++)                                                    \
        for (size_t i = 0; i < side; i++)                                                          \
    ((Word *)out)[i * bands + band] = ((const Word *)first)[band * side * side + i]
    if (encoder->sample_size == 1)
        INTERLEAVE(uint8_t);
    else if (encoder->sample_size == 2)
        INTERLEAVE(uint16_t);
    else if (encoder->sample_size == 4)
        INTERLEAVE(uint32_t);
    else
        INTERLEAVE(uint64_t);
    return out;
}

static void predict_block_row(const CogEncoder *encoder, size_t row)
{
    RowFormat format = {encoder->cog->predictor, encoder->side, encoder->bands,
                        encoder->sample_size};
    size_t row_bytes = encoder->side * encoder->bands * encoder->sample_size;
    predict_row(&format, interleave_row(encoder, row), encoder->predicted + row * row_bytes);
}

// The bands one above another have the same differences as the block, so they can fit its codes.
static Huffman *fit_huffman(const CogEncoder *encoder)
{
    Raster stacked = {.width = (int)encoder->side,
                      .height = (int)(encoder->side * encoder->bands),
                      .type = encoder->cog->plan->mosaic_bands.type,
                      .pixels = encoder->planes};
    return encoder->sample_size <= 2 ? huffman_for(&stacked) : NULL;
}

// Returns the size, or 0 on failure.
static size_t compress_pixels(const CogEncoder *encoder, uint8_t *out)
{
    size_t bytes = cog_block_bytes(encoder->cog);
    Compression compression = encoder->cog->plan->request->compression;
    if (compression == COMPRESS_NONE) {
        memcpy(out, encoder->predicted, bytes);
        return bytes;
    }
    if (compression == COMPRESS_ZSTD) {
        size_t size = ZSTD_compressCCtx(encoder->zstd, out, 2 * bytes, encoder->predicted, bytes,
                                        FASTEST_LEVEL);
        return ZSTD_isError(size) ? 0 : size;
    }
    Huffman *huffman = fit_huffman(encoder);
    if (!huffman)
        return libdeflate_zlib_compress(encoder->deflate, encoder->predicted, bytes, out,
                                        2 * bytes);
    size_t size = huffman_encode(huffman, encoder->predicted, bytes / encoder->sample_size, out);
    free(huffman);
    return size;
}

// A mask has a bit for each pixel, and is always deflated. Returns the size, or 0 on failure.
static size_t compress_mask(const CogEncoder *encoder, uint8_t *out)
{
    size_t count = encoder->side * encoder->side;
    for (size_t i = 0; i < count / 8; i++) {
        unsigned bits = 0;
        for (size_t bit = 0; bit < 8; bit++)
            bits = bits << 1 | (encoder->planes[8 * i + bit] != 0);
        encoder->predicted[i] = (uint8_t)bits;
    }
    return libdeflate_zlib_compress(encoder->deflate, encoder->predicted, count / 8, out, count);
}

// Compresses into the output, after what the block has so far, and frames the result.
static bool append_compressed(CogEncoder *encoder,
                              size_t (*compress)(const CogEncoder *, uint8_t *), uint32_t *size,
                              TileError *error)
{
    uint8_t *content = encoder->output + encoder->last.size + COG_FRAME_BYTES;
    *size = (uint32_t)compress(encoder, content);
    if (*size < COG_FRAME_BYTES)
        return fail(error, "%s: cannot be compressed", encoder->cog->plan->request->output);
    uint32_t leader = htole32(*size);
    memcpy(content - COG_FRAME_BYTES, &leader, COG_FRAME_BYTES);
    memcpy(content + *size, content + *size - COG_FRAME_BYTES, COG_FRAME_BYTES);
    encoder->last.size += *size + 2 * COG_FRAME_BYTES;
    return true;
}

static bool encode_rect(CogEncoder *encoder, const MosaicCanvas *canvas, Rect rect,
                        TileError *error)
{
    size_t plane_bytes = encoder->side * encoder->side * encoder->sample_size;
    encoder->last = (CogBlock){.bytes = encoder->output};
    for (size_t band = 0; band < encoder->bands; band++)
        if (!canvas_read(canvas, (int)band, rect, encoder->planes + band * plane_bytes, error))
            return false;
    for (size_t row = 0; row < encoder->side; row++)
        predict_block_row(encoder, row);
    if (!append_compressed(encoder, compress_pixels, &encoder->last.pixels_size, error))
        return false;
    if (!encoder->cog->has_mask)
        return true;
    return canvas_read(canvas, (int)encoder->bands, rect, encoder->planes, error) &&
           append_compressed(encoder, compress_mask, &encoder->last.mask_size, error);
}

bool cog_encode(CogEncoder *encoder, const MosaicCanvas *canvas, int index, CogBlock *block,
                TileError *error)
{
    int side = encoder->cog->block_side;
    Rect rect = canvas_part(canvas, side, side, index);
    rect.width = rect.height = side;
    bool is_blank = canvas_is_blank(canvas, rect);
    bool is_repeat = is_blank && encoder->last_was_blank;
    if (!is_repeat && !encode_rect(encoder, canvas, rect, error))
        return false;
    encoder->last_was_blank = is_blank;
    *block = encoder->last;
    return true;
}
