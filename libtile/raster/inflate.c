#include "raster/inflate.h"

#include <libdeflate.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "raster/huffman.h"
#include "raster/strip.h"

enum { MAX_STRIPS = RASTER_MAX_SIDE / STRIP_ROWS + 1 };

static bool has_our_layout(TIFF *tiff, const Raster *raster)
{
    uint16_t codec = 0;
    uint16_t predictor = 0;
    uint32_t strip_rows = 0;
    return !TIFFIsTiled(tiff) && !TIFFIsByteSwapped(tiff) &&
           SAMPLE_TRAITS[raster->type].size <= 2 &&
           TIFFGetField(tiff, TIFFTAG_COMPRESSION, &codec) && codec == COMPRESSION_ADOBE_DEFLATE &&
           TIFFGetField(tiff, TIFFTAG_PREDICTOR, &predictor) && predictor == PREDICTOR_HORIZONTAL &&
           TIFFGetField(tiff, TIFFTAG_ROWSPERSTRIP, &strip_rows) && strip_rows == STRIP_ROWS;
}

// Returns the size of them all, or 0 unless they follow each other in the file.
static size_t list_strips(TIFF *tiff, const Raster *raster, uint32_t first, size_t count,
                          StripStream *streams)
{
    size_t row_bytes = (size_t)raster->width * SAMPLE_TRAITS[raster->type].size;
    size_t total = 0;
    for (uint32_t i = 0; i < count; i++) {
        size_t top = (size_t)(first + i) * STRIP_ROWS;
        size_t rows =
            (size_t)raster->height - top < STRIP_ROWS ? (size_t)raster->height - top : STRIP_ROWS;
        streams[i] = (StripStream){NULL, TIFFGetStrileByteCount(tiff, first + i),
                                   (uint8_t *)raster->pixels + top * row_bytes, rows * row_bytes};
        if (TIFFGetStrileOffset(tiff, first + i) != TIFFGetStrileOffset(tiff, first) + total ||
            streams[i].size > 4 * STRIP_ROWS * row_bytes)
            return 0;
        total += streams[i].size;
    }
    return total;
}

// ISA-L would accept some damaged tables of codes, which GDAL then cannot read.
static bool inflate_each(const StripStream *streams, size_t count)
{
    struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
    bool ok = inflater != NULL;
    for (size_t i = 0; ok && i < count; i++)
        ok = libdeflate_zlib_decompress(inflater, streams[i].bytes, streams[i].size,
                                        streams[i].content, streams[i].content_size,
                                        NULL) == LIBDEFLATE_SUCCESS;
    libdeflate_free_decompressor(inflater);
    return ok;
}

typedef uint16_t Words __attribute__((vector_size(16)));

// Sums eight words at a time, in three steps that each double the reach.
TILE_VECTOR_CLONES static void add_left_words(uint16_t *words, size_t count)
{
    const Words zero = {0};
    Words carried = zero;
    size_t i = 0;
    for (; i + 8 <= count; i += 8) {
        Words sums;
        memcpy(&sums, words + i, sizeof sums);
        sums += __builtin_shufflevector(zero, sums, 7, 8, 9, 10, 11, 12, 13, 14);
        sums += __builtin_shufflevector(zero, sums, 6, 7, 8, 9, 10, 11, 12, 13);
        sums += __builtin_shufflevector(zero, sums, 4, 5, 6, 7, 8, 9, 10, 11);
        Words total = __builtin_shufflevector(sums, sums, 7, 7, 7, 7, 7, 7, 7, 7);
        sums += carried;
        carried += total;
        memcpy(words + i, &sums, sizeof sums);
    }
    for (uint16_t sum = carried[0]; i < count; i++)
        words[i] = sum += words[i];
}

typedef uint8_t Bytes __attribute__((vector_size(16)));

#define FOUR_FROM(n) (n), (n) + 1, (n) + 2, (n) + 3
#define BYTES_FROM(n) FOUR_FROM(n), FOUR_FROM((n) + 4), FOUR_FROM((n) + 8), FOUR_FROM((n) + 12)

// Works as add_left_words does, on sixteen bytes at a time.
TILE_VECTOR_CLONES static void add_left_bytes(uint8_t *bytes, size_t count)
{
    const Bytes zero = {0};
    Bytes carried = zero;
    size_t i = 0;
    for (; i + 16 <= count; i += 16) {
        Bytes sums;
        memcpy(&sums, bytes + i, sizeof sums);
        sums += __builtin_shufflevector(zero, sums, BYTES_FROM(15));
        sums += __builtin_shufflevector(zero, sums, BYTES_FROM(14));
        sums += __builtin_shufflevector(zero, sums, BYTES_FROM(12));
        sums += __builtin_shufflevector(zero, sums, BYTES_FROM(8));
        Bytes total = zero + sums[15];
        sums += carried;
        carried += total;
        memcpy(bytes + i, &sums, sizeof sums);
    }
    for (uint8_t sum = carried[0]; i < count; i++)
        bytes[i] = sum += bytes[i];
}

static void add_left(const StripStream *stream, const Raster *raster)
{
    size_t width = (size_t)raster->width;
    size_t size = SAMPLE_TRAITS[raster->type].size;
    for (size_t at = 0; at < stream->content_size; at += width * size) {
        if (size == 1)
            add_left_bytes(stream->content + at, width);
        else
            add_left_words((uint16_t *)(stream->content + at), width);
    }
}

static bool repeats_last(const StripStream *streams, size_t i)
{
    return i > 0 && streams[i].size == streams[i - 1].size &&
           streams[i].content_size == streams[i - 1].content_size &&
           memcmp(streams[i].bytes, streams[i - 1].bytes, streams[i].size) == 0;
}

// Beyond a scene's edge, and in a clear cloud mask, one strip is like the last, and is only copied.
static bool decode_strips(const StripStream *streams, size_t count, const Raster *raster)
{
    StripStream distinct[MAX_STRIPS];
    size_t distinct_count = 0;
    for (size_t i = 0; i < count; i++)
        if (!repeats_last(streams, i))
            distinct[distinct_count++] = streams[i];
    if (!huffman_decode(distinct, distinct_count) && !inflate_each(distinct, distinct_count))
        return false;
    for (size_t i = 0; i < count; i++) {
        if (repeats_last(streams, i))
            memcpy(streams[i].content, streams[i - 1].content, streams[i].content_size);
        else
            add_left(&streams[i], raster);
    }
    return true;
}

bool inflate_strips(TIFF *tiff, uint32_t first_row, uint32_t end_row, Raster *raster)
{
    if (first_row >= end_row || !has_our_layout(tiff, raster))
        return false;
    StripStream streams[MAX_STRIPS];
    uint32_t first = first_row / STRIP_ROWS;
    size_t count = (end_row - 1) / STRIP_ROWS + 1 - first;
    size_t total = list_strips(tiff, raster, first, count, streams);
    uint8_t *bytes = total ? malloc(total + HUFFMAN_INPUT_SLACK) : NULL;
    if (!bytes)
        return false;
    memset(bytes + total, 0, HUFFMAN_INPUT_SLACK);
    for (size_t i = 0, at = 0; i < count; at += streams[i++].size)
        streams[i].bytes = bytes + at;
    bool ok = pread(TIFFFileno(tiff), bytes, total, (off_t)TIFFGetStrileOffset(tiff, first)) ==
                  (ssize_t)total &&
              decode_strips(streams, count, raster);
    free(bytes);
    return ok;
}
