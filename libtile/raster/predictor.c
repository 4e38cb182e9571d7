#include "raster/predictor.h"

#include <stdint.h>
#include <string.h>
#include <tiff.h>

#include "tile.h"

#define SUBTRACT(Word)                                                                             \
    for (size_t i = distance; i < count; i++)                                                      \
    ((Word *)out)[i] = (Word)(((const Word *)words)[i] - ((const Word *)words)[i - distance])

// From each of `count` words, subtracts the one that lies `distance` before it.
TILE_VECTOR_CLONES static void subtract_earlier(const void *restrict words, size_t count,
                                                size_t size, size_t distance, void *restrict out)
{
    memcpy(out, words, distance * size);
    if (size == 1)
        SUBTRACT(uint8_t);
    else if (size == 2)
        SUBTRACT(uint16_t);
    else if (size == 4)
        SUBTRACT(uint32_t);
    else
        SUBTRACT(uint64_t);
}

// TIFF Technical Note 3 puts the bytes of floats in planes, the most significant first, and then
// takes the differences of those bytes. Going backwards, that can be done in place.
static void subtract_in_planes(const uint8_t *restrict samples, size_t count, size_t size,
                               size_t distance, uint8_t *restrict out)
{
    enum { CHUNK = 1024 };
    for (size_t plane = 0; plane < size; plane++) {
        size_t byte = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? plane : size - 1 - plane;
        for (size_t i = 0; i < count; i++)
            out[plane * count + i] = samples[i * size + byte];
    }
    for (size_t end = count * size; end > distance;) {
        uint8_t earlier[CHUNK];
        size_t length = end - distance < CHUNK ? end - distance : CHUNK;
        end -= length;
        memcpy(earlier, out + end - distance, length);
        for (size_t i = 0; i < length; i++)
            out[end + i] -= earlier[i];
    }
}

void predict_row(const RowFormat *format, const void *restrict row, void *restrict out)
{
    size_t count = format->width * format->bands;
    if (format->predictor == PREDICTOR_HORIZONTAL)
        subtract_earlier(row, count, format->sample_size, format->bands, out);
    else if (format->predictor == PREDICTOR_FLOATINGPOINT)
        subtract_in_planes(row, count, format->sample_size, format->bands, out);
    else
        memcpy(out, row, count * format->sample_size);
}
