// Deflate for the differences between noisy pixels. Such data holds no repeats worth a search, so
// Huffman codes alone are nearly as small and several times faster. Runs of zeros, which nodata and
// flags give, are the only matches. Any inflater reads the result; ours reads it faster.
#ifndef RASTER_HUFFMAN_H
#define RASTER_HUFFMAN_H

#include "raster/raster.h"

typedef struct Huffman Huffman;

// Fits codes to a sample of the rows of an 8-bit or 16-bit raster. Returns NULL if an encoder that
// looks for repeats would do much better, or if memory ran out. Free with free.
Huffman *huffman_for(const Raster *raster);

// Writes a zlib stream of `count` differences and returns its size. `out` has room for twice their
// bytes, and 1024 more.
size_t huffman_encode(const Huffman *huffman, const void *differences, size_t count, uint8_t *out);

// One strip's zlib stream, and the place for its content.
typedef struct {
    const uint8_t *bytes;
    size_t size;
    uint8_t *content;
    size_t content_size;
} StripStream;

enum { HUFFMAN_INPUT_SLACK = 16 };

// Inflates streams that lie in order in one buffer, with HUFFMAN_INPUT_SLACK readable bytes after
// the last. Returns false unless huffman_encode wrote them all with the same codes, and they are
// sound.
MUST_CHECK bool huffman_decode(const StripStream *streams, size_t count);

#endif
