#include "raster/strip.h"

#include <libdeflate.h>
#include <stdlib.h>
#include <string.h>
#include <tiff.h>
#include <zstd.h>

#include "base/memory.h"
#include "raster/huffman.h"
#include "raster/predictor.h"

enum { FASTEST_LEVEL = 1, OUTPUT_SLACK = 4096 };

struct StripEncoder {
    const Raster *raster;
    size_t row_bytes, output_capacity;
    uint8_t *differences, *output;
    const uint8_t *last_pixels; // of the strip that is in `output`
    size_t last_bytes, output_size;
    ZSTD_CCtx *zstd;
    Huffman *huffman; // may be NULL
    struct libdeflate_compressor *deflate;
};

// Not ISA-L's deflate: it is faster than libdeflate, but in about one run in forty it gives other
// bytes for the same pixels (seen in 2.30).
static void start_codec(StripEncoder *encoder)
{
    const Raster *raster = encoder->raster;
    if (raster->compression == COMPRESS_ZSTD)
        encoder->zstd = memory_check(ZSTD_createCCtx());
    if (raster->compression != COMPRESS_DEFLATE)
        return;
    if (strip_predictor(raster) == PREDICTOR_HORIZONTAL && SAMPLE_TRAITS[raster->type].size <= 2)
        encoder->huffman = huffman_for(raster);
    if (!encoder->huffman)
        encoder->deflate = memory_check(libdeflate_alloc_compressor(FASTEST_LEVEL));
}

StripEncoder *strip_encoder_new(const Raster *raster)
{
    StripEncoder *encoder = memory_new(1, sizeof *encoder);
    encoder->raster = raster;
    encoder->row_bytes = (size_t)raster->width * SAMPLE_TRAITS[raster->type].size;
    encoder->output_capacity = encoder->row_bytes * 2 * STRIP_ROWS + OUTPUT_SLACK;
    encoder->differences = malloc(STRIP_ROWS * encoder->row_bytes);
    encoder->output = malloc(encoder->output_capacity);
    start_codec(encoder);
    if (encoder->differences && encoder->output)
        return encoder;
    strip_encoder_free(encoder);
    return NULL;
}

void strip_encoder_free(StripEncoder *encoder)
{
    if (!encoder)
        return;
    ZSTD_freeCCtx(encoder->zstd);
    libdeflate_free_compressor(encoder->deflate);
    free(encoder->huffman);
    free(encoder->differences);
    free(encoder->output);
    free(encoder);
}

int strip_predictor(const Raster *raster)
{
    if (raster->compression == COMPRESS_NONE || raster->palette)
        return PREDICTOR_NONE;
    return SAMPLE_TRAITS[raster->type].is_float ? PREDICTOR_FLOATINGPOINT : PREDICTOR_HORIZONTAL;
}

static const uint8_t *predict(StripEncoder *encoder, const uint8_t *pixels, size_t bytes)
{
    const Raster *raster = encoder->raster;
    RowFormat format = {strip_predictor(raster), (size_t)raster->width, 1,
                        SAMPLE_TRAITS[raster->type].size};
    if (format.predictor == PREDICTOR_NONE)
        return pixels;
    for (size_t at = 0; at < bytes; at += encoder->row_bytes)
        predict_row(&format, pixels + at, encoder->differences + at);
    return encoder->differences;
}

// The size, or 0 on failure.
static size_t compress_with_zstd(StripEncoder *encoder, const uint8_t *input, size_t bytes)
{
    size_t size = ZSTD_compressCCtx(encoder->zstd, encoder->output, encoder->output_capacity, input,
                                    bytes, FASTEST_LEVEL);
    return ZSTD_isError(size) ? 0 : size;
}

// The size, or 0 on failure.
static size_t compress_strip(StripEncoder *encoder, const uint8_t *pixels, size_t bytes)
{
    const uint8_t *input = predict(encoder, pixels, bytes);
    if (encoder->huffman)
        return huffman_encode(encoder->huffman, input,
                              bytes / SAMPLE_TRAITS[encoder->raster->type].size, encoder->output);
    if (encoder->raster->compression == COMPRESS_ZSTD)
        return compress_with_zstd(encoder, input, bytes);
    return libdeflate_zlib_compress(encoder->deflate, input, bytes, encoder->output,
                                    encoder->output_capacity);
}

const void *strip_encode(StripEncoder *encoder, int first_row, size_t *size)
{
    const Raster *raster = encoder->raster;
    int rows = raster->height - first_row < STRIP_ROWS ? raster->height - first_row : STRIP_ROWS;
    const uint8_t *pixels = (uint8_t *)raster->pixels + (size_t)first_row * encoder->row_bytes;
    size_t bytes = (size_t)rows * encoder->row_bytes;
    *size = bytes;
    if (raster->compression == COMPRESS_NONE)
        return pixels;
    // Beyond a scene's edge, and in a clear cloud mask, one strip is like the last.
    if (bytes != encoder->last_bytes || memcmp(pixels, encoder->last_pixels, bytes) != 0)
        encoder->output_size = compress_strip(encoder, pixels, bytes);
    encoder->last_pixels = pixels;
    encoder->last_bytes = bytes;
    *size = encoder->output_size;
    return *size ? encoder->output : NULL;
}
