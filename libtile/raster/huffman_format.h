// The subset of zlib's format (RFC 1950 and RFC 1951) that our encoder writes and our decoder
// reads: one block, of literals and of runs at distance 1, whose code lengths each take four bits.
#ifndef RASTER_HUFFMAN_FORMAT_H
#define RASTER_HUFFMAN_FORMAT_H

#include <endian.h>
#include <stdint.h>
#include <string.h>

enum { END_OF_BLOCK = 256, FIRST_RUN = 257, SYMBOLS = 286, DISTANCES = 2, LENGTH_BITS = 4 };

// The decoder's table then fits in the first cache. Longer codes would save about 1% of the size.
enum { MAX_CODE = 12 };

// A run's symbol is followed by the extra bits of its length, and by one bit for its distance.
enum { MIN_RUN = 3, MAX_RUN = 258 };
static const uint16_t RUN_BASES[SYMBOLS - FIRST_RUN] = {3,  4,  5,  6,   7,   8,   9,   10,  11, 13,
                                                        15, 17, 19, 23,  27,  31,  35,  43,  51, 59,
                                                        67, 83, 99, 115, 131, 163, 195, 227, 258};
static const uint8_t RUN_EXTRA_BITS[SYMBOLS - FIRST_RUN] = {
    0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3, 4, 4, 4, 4, 5, 5, 5, 5, 0};

// zlib's two bytes; "last block, own codes"; the counts of symbols, distances and length codes; and
// the lengths of those: none for the three that repeat, and four bits for the other sixteen.
enum { PREAMBLE_BITS = 16 + 3 + 5 + 5 + 4 + 19 * 3 };
static const uint8_t PREAMBLE[] = {0x78, 0x01, 0xed, 0xe1, 0x01, 0x90,
                                   0x24, 0x49, 0x92, 0x24, 0x49, 0x02};

enum { HEADER_BITS = PREAMBLE_BITS + (SYMBOLS + DISTANCES) * LENGTH_BITS, CHECKSUM_BYTES = 4 };

// Deflate writes a code from its top bit, but fills bytes from the bottom.
static inline unsigned reversed(unsigned bits, unsigned count)
{
    unsigned result = 0;
    for (unsigned i = 0; i < count; i++)
        result = result << 1 | (bits >> i & 1);
    return result;
}

// Eight bytes, the first of them lowest.
static inline uint64_t load_eight(const uint8_t *bytes)
{
    uint64_t eight = 0;
    memcpy(&eight, bytes, sizeof eight);
    return le64toh(eight);
}

#endif
