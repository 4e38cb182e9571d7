#include "raster/huffman.h"

#include <libdeflate.h>
#include <stdlib.h>
#include <sys/param.h>

#include "base/cpu.h"
#include "raster/huffman_format.h"
#include "raster/kind.h"

enum { PAIRS = 1 << 16, MAX_WAITING_BITS = 64 - 5 };

// Bytes are taken this many at a time, and a run starts only where all of them are zero.
enum { GROUP = 8 };

enum { ROWS_PER_SAMPLE = 37 };

// If more of the differences other than zero equal the one above them, the raster is smooth or has
// been enlarged, and an encoder that looks for repeats does much better. Flags and classes have
// long edges, from which it gains less.
static const double MAX_REPEATED_SHARE = 0.3, MAX_REPEATED_SHARE_OF_CODES = 0.45;

// Its bits at the top and their count at the bottom: one load then serves a shift, an or and an
// add.
typedef uint64_t Code;

struct Huffman {
    size_t pixel_size;
    uint8_t lengths[SYMBOLS];
    Code symbols[SYMBOLS];
    Code runs[MAX_RUN + 1];
    Code pairs[PAIRS];
};

// The bits wait at the top. The low byte of `count` is their number; the rest of it is junk.
typedef struct {
    uint64_t bits, count;
    uint8_t *out;
} Writer;

static Code code_of(uint64_t bits, unsigned count)
{
    return bits << (64 - count) | count;
}

static inline Code joined(Code first, Code second)
{
    return ((first & ~0xffULL) >> (second & 0xff) | second) + (first & 0xff);
}

static inline void put(Writer *writer, Code code)
{
    writer->bits = writer->bits >> (code & 63) | code;
    writer->count += code;
}

static inline void flush(Writer *writer)
{
    uint64_t waiting = htole64(writer->bits >> (-writer->count & 63));
    memcpy(writer->out, &waiting, sizeof waiting);
    writer->out += (writer->count & 63) >> 3;
    writer->count &= 7;
}

static void write_code(Writer *writer, Code code)
{
    put(writer, code);
    flush(writer);
}

static inline size_t count_zeros(const uint8_t *bytes, size_t size)
{
    size_t count = 0;
    for (; count + GROUP <= size; count += GROUP) {
        uint64_t group = load_eight(bytes + count);
        if (group != 0)
            return count + (size_t)__builtin_ctzll(group) / 8;
    }
    return count;
}

static int run_symbol(size_t length)
{
    int symbol = SYMBOLS - 1;
    while (RUN_BASES[symbol - FIRST_RUN] > length)
        symbol--;
    return symbol;
}

// Counts nearly what write_bytes would write.
static void count_row(const uint8_t *bytes, size_t size, uint32_t counts[SYMBOLS])
{
    for (size_t at = 0; at + GROUP <= size;) {
        size_t zeros = count_zeros(bytes + at, MIN(size - at, MAX_RUN));
        if (zeros >= GROUP) {
            zeros = zeros + GROUP > MAX_RUN ? MAX_RUN : zeros;
            counts[run_symbol(zeros)]++;
            at += zeros;
            continue;
        }
        for (size_t end = at + GROUP; at < end; at++)
            counts[bytes[at]]++;
    }
}

static void subtract_row(const Raster *raster, int row, uint16_t *differences)
{
    const uint8_t *bytes = raster->pixels;
    const uint16_t *words = raster->pixels;
    bool has_bytes = SAMPLE_TRAITS[raster->type].size == 1;
    for (int i = 0, at = row * raster->width; i + 1 < raster->width; i++, at++)
        differences[i] =
            has_bytes ? (uint8_t)(bytes[at + 1] - bytes[at]) : words[at + 1] - words[at];
}

// Returns false if the rows repeat too much.
static bool count_symbols(const Raster *raster, uint32_t counts[SYMBOLS])
{
    size_t width = (size_t)raster->width - 1;
    size_t pixel_size = SAMPLE_TRAITS[raster->type].size;
    uint32_t changes = 0;
    uint32_t repeats = 0;
    uint16_t above[RASTER_MAX_SIDE] = {0};
    uint16_t differences[RASTER_MAX_SIDE] = {0};
    uint8_t narrowed[RASTER_MAX_SIDE] = {0};
    for (int row = 1; row < raster->height; row += ROWS_PER_SAMPLE) {
        subtract_row(raster, row - 1, above);
        subtract_row(raster, row, differences);
        for (size_t i = 0; i < width; i++) {
            changes += differences[i] != 0;
            repeats += (differences[i] != 0) & (differences[i] == above[i]);
            narrowed[i] = (uint8_t)differences[i];
        }
        count_row(pixel_size == 1 ? narrowed : (const uint8_t *)differences, width * pixel_size,
                  counts);
    }
    bool has_codes = raster_kind(raster) == VALUES_CODES;
    return repeats < changes * (has_codes ? MAX_REPEATED_SHARE_OF_CODES : MAX_REPEATED_SHARE);
}

typedef struct {
    uint32_t weight;
    uint16_t symbol, parent;
} HuffmanNode;

static int compare_nodes(const void *first, const void *second)
{
    const HuffmanNode *a = first;
    const HuffmanNode *b = second;
    return a->weight != b->weight ? (a->weight > b->weight ? 1 : -1) : a->symbol - b->symbol;
}

// Huffman's method, with every symbol counted `min_count` times or more. Returns the longest
// length.
static int find_lengths(const uint32_t counts[SYMBOLS], uint32_t min_count,
                        uint8_t lengths[SYMBOLS])
{
    HuffmanNode nodes[2 * SYMBOLS];
    const int leaves = SYMBOLS;
    for (int i = 0; i < SYMBOLS; i++)
        nodes[i] = (HuffmanNode){MAX(counts[i], min_count), (uint16_t)i, 0};
    qsort(nodes, (size_t)leaves, sizeof *nodes, compare_nodes);
    int root = 2 * leaves - 2;
    for (int next = leaves, leaf = 0, branch = leaves; next <= root; next++) {
        nodes[next] = (HuffmanNode){0};
        for (int child = 0; child < 2; child++) {
            bool takes_leaf =
                leaf < leaves && (branch == next || nodes[leaf].weight <= nodes[branch].weight);
            HuffmanNode *lightest = &nodes[takes_leaf ? leaf++ : branch++];
            lightest->parent = (uint16_t)next;
            nodes[next].weight += lightest->weight;
        }
    }
    uint8_t depths[2 * SYMBOLS] = {0};
    for (int i = root - 1; i >= 0; i--)
        depths[i] = depths[nodes[i].parent] + 1;
    for (int i = 0; i < leaves; i++)
        lengths[nodes[i].symbol] = depths[i];
    return depths[0];
}

TILE_VECTOR_CLONES static void assign_codes(Huffman *huffman)
{
    unsigned next = 0;
    for (unsigned length = 1; length <= MAX_CODE; length++, next <<= 1)
        for (int i = 0; i < SYMBOLS; i++)
            if (huffman->lengths[i] == length)
                huffman->symbols[i] = code_of(reversed(next++, length), length);
    for (size_t length = MIN_RUN; length <= MAX_RUN; length++) {
        int symbol = run_symbol(length);
        Code rest = code_of(length - RUN_BASES[symbol - FIRST_RUN],
                            RUN_EXTRA_BITS[symbol - FIRST_RUN] + 1U);
        huffman->runs[length] = joined(huffman->symbols[symbol], rest);
    }
    for (int second = 0; second < 256; second++) {
        const Code code = huffman->symbols[second];
        for (int first = 0; first < 256; first++)
            huffman->pairs[second << 8 | first] = joined(huffman->symbols[first], code);
    }
}

Huffman *huffman_for(const Raster *raster)
{
    uint32_t counts[SYMBOLS] = {0};
    Huffman *huffman = count_symbols(raster, counts) ? malloc(sizeof *huffman) : NULL;
    if (!huffman)
        return NULL;
    uint32_t total = 0;
    // In a sparse tile, the many symbols that were never seen would else outweigh those that were.
    for (int i = 0; i < SYMBOLS; i++) {
        counts[i] *= ROWS_PER_SAMPLE;
        total += counts[i];
    }
    huffman->pixel_size = SAMPLE_TRAITS[raster->type].size;
    for (uint32_t min_count = (total >> MAX_CODE) + 1;
         find_lengths(counts, min_count, huffman->lengths) > MAX_CODE;)
        min_count += min_count / 4 + 1;
    assign_codes(huffman);
    return huffman;
}

static void write_header(const Huffman *huffman, Writer *writer)
{
    for (int bit = 0; bit < PREAMBLE_BITS; bit += 8)
        write_code(writer,
                   code_of(PREAMBLE[bit / 8], bit + 8 < PREAMBLE_BITS ? 8 : PREAMBLE_BITS - bit));
    for (int i = 0; i < SYMBOLS + DISTANCES; i++)
        write_code(writer, code_of(reversed(i < SYMBOLS ? huffman->lengths[i] : 1, LENGTH_BITS),
                                   LENGTH_BITS));
}

// A run repeats the byte before it, so unless that is a zero, the first goes as a literal.
static inline void write_zeros(const Huffman *huffman, size_t count, bool follows_zero,
                               Writer *writer)
{
    if (!follows_zero) {
        put(writer, huffman->symbols[0]);
        count--;
    }
    while (count > 0) {
        size_t length = count <= MAX_RUN ? count : MIN(MAX_RUN, count - MIN_RUN);
        put(writer, huffman->runs[length]);
        flush(writer);
        count -= length;
    }
}

// A group usually fits between two flushes; if not, it is written again in pairs.
static inline void write_group(const Code *pairs, uint64_t group, Writer *writer)
{
    Writer trial = *writer;
    for (int shift = 0; shift < 64; shift += 16)
        put(&trial, pairs[(uint16_t)(group >> shift)]);
    if (__builtin_expect((trial.count & 0xff) <= MAX_WAITING_BITS, true)) {
        flush(&trial);
        *writer = trial;
        return;
    }
    for (int shift = 0; shift < 64; shift += 16) {
        put(writer, pairs[(uint16_t)(group >> shift)]);
        flush(writer);
    }
}

ALWAYS_INLINE void write_bytes(const Huffman *huffman, const uint8_t *bytes, size_t size,
                               Writer *shared)
{
    Writer writer = *shared; // a copy that no byte store can alias, so that it stays in registers
    size_t at = 0;
    while (at + GROUP <= size) {
        uint64_t group = load_eight(bytes + at);
        if (__builtin_expect(group != 0, true)) {
            write_group(huffman->pairs, group, &writer);
            at += GROUP;
            continue;
        }
        size_t zeros = count_zeros(bytes + at, size - at);
        write_zeros(huffman, zeros, at > 0 && bytes[at - 1] == 0, &writer);
        at += zeros;
    }
    *shared = writer;
    for (; at < size; at++)
        write_code(shared, huffman->symbols[bytes[at]]);
}

#ifdef AVX2_CODE
// This copy gains from BMI2's shifts.
AVX2_CODE static void write_bytes_avx2(const Huffman *huffman, const uint8_t *bytes, size_t size,
                                       Writer *writer)
{
    write_bytes(huffman, bytes, size, writer);
}
#else
#define write_bytes_avx2 write_bytes
#endif

size_t huffman_encode(const Huffman *huffman, const void *differences, size_t count, uint8_t *out)
{
    size_t size = count * huffman->pixel_size;
    Writer writer = {.out = out};
    write_header(huffman, &writer);
    if (cpu_has_avx2())
        write_bytes_avx2(huffman, differences, size, &writer);
    else
        write_bytes(huffman, differences, size, &writer);
    write_code(&writer, huffman->symbols[END_OF_BLOCK]);
    writer.out += writer.count > 0;
    uint32_t checksum = htobe32(libdeflate_adler32(1, differences, size));
    memcpy(writer.out, &checksum, sizeof checksum);
    return (size_t)(writer.out - out) + sizeof checksum;
}
