#include "raster/strip.h"

#include <isa-l/igzip_lib.h>
#include <stdlib.h>
#include <tiff.h>
#include <zstd.h>

#include "base/cpu.h"
#include "raster/huffman.h"

enum { FASTEST_LEVEL = 1, OUTPUT_SLACK = 4096 };

struct StripEncoder {
    const Raster *raster;
    size_t row_bytes, output_capacity;
    uint8_t *differences, *output;
    ZSTD_CCtx *zstd;
    Huffman *huffman; // may be NULL
    struct isal_zstream deflate;
    uint8_t deflate_memory[ISAL_DEF_LVL1_DEFAULT];
};

StripEncoder *strip_encoder_new(const Raster *raster)
{
    StripEncoder *encoder = malloc(sizeof *encoder);
    if (!encoder)
        return NULL;
    encoder->raster = raster;
    encoder->row_bytes = (size_t)raster->width * SAMPLE_TRAITS[raster->type].size;
    encoder->output_capacity = 2 * STRIP_ROWS * encoder->row_bytes + OUTPUT_SLACK;
    encoder->differences = malloc(STRIP_ROWS * encoder->row_bytes);
    encoder->output = malloc(encoder->output_capacity);
    bool may_be_noisy = raster->compression == COMPRESS_DEFLATE && !raster->palette &&
                        SAMPLE_TRAITS[raster->type].size == 2;
    encoder->huffman = may_be_noisy ? huffman_for(raster) : NULL;
    bool needs_zstd = raster->compression == COMPRESS_ZSTD;
    encoder->zstd = needs_zstd ? ZSTD_createCCtx() : NULL;
    if (encoder->differences && encoder->output && (encoder->zstd || !needs_zstd))
        return encoder;
    strip_encoder_free(encoder);
    return NULL;
}

void strip_encoder_free(StripEncoder *encoder)
{
    if (!encoder)
        return;
    ZSTD_freeCCtx(encoder->zstd);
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

#define SUBTRACT_LEFT(Word)                                                                        \
    do {                                                                                           \
        const Word *restrict from = row;                                                           \
        ((Word *)out)[0] = from[0];                                                                \
        for (size_t i = 1; i < width; i++)                                                         \
            ((Word *)out)[i] = (Word)(from[i] - from[i - 1]);                                      \
    } while (0)

VECTOR_CLONES static void subtract_left(const void *restrict row, size_t width, size_t size,
                                        void *restrict out)
{
    if (size == 1)
        SUBTRACT_LEFT(uint8_t);
    else if (size == 2)
        SUBTRACT_LEFT(uint16_t);
    else if (size == 4)
        SUBTRACT_LEFT(uint32_t);
    else
        SUBTRACT_LEFT(uint64_t);
}

// TIFF Technical Note 3: byte planes, the most significant first, then differences of bytes.
static void subtract_left_in_planes(const uint8_t *restrict row, size_t width, size_t size,
                                    uint8_t *restrict out)
{
    uint8_t previous = 0;
    for (size_t plane = 0; plane < size; plane++) {
        size_t byte = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? plane : size - 1 - plane;
        for (size_t i = 0; i < width; i++) {
            *out++ = (uint8_t)(row[i * size + byte] - previous);
            previous = row[i * size + byte];
        }
    }
}

static const uint8_t *predict(StripEncoder *encoder, const uint8_t *pixels, size_t bytes)
{
    int predictor = strip_predictor(encoder->raster);
    if (predictor == PREDICTOR_NONE)
        return pixels;
    size_t width = (size_t)encoder->raster->width;
    size_t size = SAMPLE_TRAITS[encoder->raster->type].size;
    for (size_t at = 0; at < bytes; at += encoder->row_bytes) {
        if (predictor == PREDICTOR_HORIZONTAL)
            subtract_left(pixels + at, width, size, encoder->differences + at);
        else
            subtract_left_in_planes(pixels + at, width, size, encoder->differences + at);
    }
    return encoder->differences;
}

// Each returns the size, or 0 on failure.
static size_t deflate_with_matches(StripEncoder *encoder, const uint8_t *input, size_t bytes)
{
    struct isal_zstream *stream = &encoder->deflate;
    isal_deflate_stateless_init(stream);
    stream->hist_bits = ISAL_DEF_MAX_HIST_BITS; // which that leaves unset
    stream->level = FASTEST_LEVEL;
    stream->level_buf = encoder->deflate_memory;
    stream->level_buf_size = sizeof encoder->deflate_memory;
    stream->gzip_flag = IGZIP_ZLIB;
    stream->end_of_stream = 1;
    stream->next_in = (uint8_t *)input;
    stream->avail_in = (uint32_t)bytes;
    stream->next_out = encoder->output;
    stream->avail_out = (uint32_t)encoder->output_capacity;
    return isal_deflate_stateless(stream) == COMP_OK ? stream->total_out : 0;
}

static size_t compress_with_zstd(StripEncoder *encoder, const uint8_t *input, size_t bytes)
{
    size_t size = ZSTD_compressCCtx(encoder->zstd, encoder->output, encoder->output_capacity, input,
                                    bytes, FASTEST_LEVEL);
    return ZSTD_isError(size) ? 0 : size;
}

const void *strip_encode(StripEncoder *encoder, int first_row, size_t *size)
{
    const Raster *raster = encoder->raster;
    int rows = raster->height - first_row < STRIP_ROWS ? raster->height - first_row : STRIP_ROWS;
    *size = (size_t)rows * encoder->row_bytes;
    const uint8_t *input =
        predict(encoder, (uint8_t *)raster->pixels + (size_t)first_row * encoder->row_bytes, *size);
    if (raster->compression == COMPRESS_NONE)
        return input;
    if (encoder->huffman)
        *size =
            huffman_encode(encoder->huffman, (const uint16_t *)input, *size / 2, encoder->output);
    else if (raster->compression == COMPRESS_ZSTD)
        *size = compress_with_zstd(encoder, input, *size);
    else
        *size = deflate_with_matches(encoder, input, *size);
    return *size ? encoder->output : NULL;
}
