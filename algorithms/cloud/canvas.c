#include "cloud/canvas.h"

#include <endian.h>
#include <string.h>

#include "common/field.h"

// Rows follow each other with a gap as wide as the longest move, and blank rows lie before the
// first and after the last. To move a set is then to shift one long string of bits.
enum { WORD_BITS = 64, MAX_SIDE = TILE_SIZE + 2 * MAX_MARGIN };
enum { ROW_WORDS = (MAX_SIDE + MAX_MARGIN + WORD_BITS - 1) / WORD_BITS };
enum { FIRST_WORD = (MAX_MARGIN + 1) * ROW_WORDS, END_WORD = FIRST_WORD + MAX_SIDE * ROW_WORDS };

static const uint64_t EACH_BYTE = 0x0101010101010101;

struct PixelSet {
    uint64_t words[END_WORD + FIRST_WORD]; // the lowest bit lies furthest west
};

PixelSet *pixel_set_new(Frame *frame)
{
    return frame_memory(frame, 1, sizeof(PixelSet));
}

Canvas canvas_with_margin(Frame *frame, int margin)
{
    Canvas canvas = {margin, TILE_SIZE + 2 * margin, pixel_set_new(frame), pixel_set_new(frame)};
    uint8_t ones[MAX_SIDE];
    memset(ones, 1, sizeof ones);
    uint64_t *first = canvas.whole->words + FIRST_WORD;
    canvas_put_row(canvas, canvas.whole, 0, ones, 1);
    for (int row = 1; row < canvas.side; row++)
        memcpy(first + row * ROW_WORDS, first, ROW_WORDS * sizeof *first);
    return canvas;
}

// The product gathers the lowest bits of eight bytes in its top byte.
static inline uint64_t pack_word(const uint8_t bytes[WORD_BITS], int bit)
{
    static const uint64_t GATHER = 0x0102040810204080;
    uint64_t word = 0;
#pragma GCC unroll 8
    for (int at = 0; at < WORD_BITS; at += 8) {
        uint64_t eight = 0;
        memcpy(&eight, bytes + at, sizeof eight);
        word |= (le64toh(eight) >> bit & EACH_BYTE) * GATHER >> 56 << at;
    }
    return word;
}

static void pack_row(const uint8_t *bytes, int count, int bit, uint64_t *words)
{
    uint8_t last[WORD_BITS] = {0};
    int whole = count / WORD_BITS;
    for (int i = 0; i < whole; i++)
        words[i] = pack_word(bytes + i * WORD_BITS, bit);
    words[whole] = pack_word(memcpy(last, bytes + whole * WORD_BITS, count % WORD_BITS), bit);
}

void canvas_put_row(Canvas canvas, PixelSet *set, int row, const uint8_t *bytes, uint8_t flag)
{
    pack_row(bytes, canvas.side, __builtin_ctz(flag), set->words + FIRST_WORD + row * ROW_WORDS);
}

// Each of eight bytes gets a copy of eight bits, and keeps only its own.
TILE_VECTOR_CLONES static void unpack_row(const uint64_t *restrict words, int count, uint8_t bits,
                                          uint8_t *restrict bytes)
{
    static const uint64_t OWN_BITS = 0x8040201008040201;
    uint8_t members[ROW_WORDS * WORD_BITS];
    for (int i = 0; i < ROW_WORDS; i++)
#pragma GCC unroll 8
        for (int bit = 0; bit < WORD_BITS; bit += 8) {
            uint64_t eight = htole64((uint8_t)(words[i] >> bit) * EACH_BYTE & OWN_BITS);
            memcpy(members + i * WORD_BITS + bit, &eight, sizeof eight);
        }
    for (int i = 0; i < count; i++)
        bytes[i] |= members[i] ? bits : 0;
}

void canvas_mark_row(Canvas canvas, const PixelSet *set, int row, uint8_t bits, uint8_t *bytes)
{
    unpack_row(set->words + FIRST_WORD + row * ROW_WORDS, canvas.side, bits, bytes);
}

void pixel_set_copy(PixelSet *set, const PixelSet *other)
{
    *set = *other;
}

void pixel_set_add(PixelSet *set, const PixelSet *other)
{
    for (int i = FIRST_WORD; i < END_WORD; i++)
        set->words[i] |= other->words[i];
}

void pixel_set_remove(PixelSet *set, const PixelSet *other)
{
    for (int i = FIRST_WORD; i < END_WORD; i++)
        set->words[i] &= ~other->words[i];
}

void pixel_set_keep(PixelSet *set, const PixelSet *other)
{
    for (int i = FIRST_WORD; i < END_WORD; i++)
        set->words[i] &= other->words[i];
}

void canvas_invert(Canvas canvas, PixelSet *set)
{
    for (int i = FIRST_WORD; i < END_WORD; i++)
        set->words[i] = canvas.whole->words[i] & ~set->words[i];
}

// The second shift is in two steps, since none may be by a whole word.
TILE_VECTOR_CLONES static void add_shifted(uint64_t *restrict to, const uint64_t *restrict from,
                                           int shift)
{
    for (int i = 0; i < END_WORD - FIRST_WORD; i++)
        to[i] |= from[i] << shift | from[i - 1] >> 1 >> (WORD_BITS - 1 - shift);
}

void pixel_set_add_moved(PixelSet *set, const PixelSet *other, int across, int down)
{
    int shift = (across % WORD_BITS + WORD_BITS) % WORD_BITS;
    int words = down * ROW_WORDS + (across - shift) / WORD_BITS;
    add_shifted(set->words + FIRST_WORD, other->words + FIRST_WORD - words, shift);
}

Reach reach_of(TileGrid grid, double km, int max_pixels)
{
    return (Reach){(int)fmin(round(km / grid_pixel_km_east(grid)), max_pixels),
                   (int)fmin(round(km / grid_pixel_km_north(grid)), max_pixels)};
}

// Adds to each row the one below it, and then the one above it.
TILE_VECTOR_CLONES static void grow_columns(PixelSet *set)
{
    for (int i = FIRST_WORD; i < END_WORD; i++)
        set->words[i] |= set->words[i + ROW_WORDS];
    for (int i = END_WORD - 1; i >= FIRST_WORD; i--)
        set->words[i] |= set->words[i - ROW_WORDS];
}

// The ellipse is added a pair of columns at a time, from its sides inwards, as they grow taller.
void canvas_spread(Canvas canvas, PixelSet *set, Reach reach)
{
    PixelSet *columns = canvas.spare;
    pixel_set_copy(columns, set);
    int height = 0;
    for (int across = reach.across; across >= 0; across--) {
        int wanted = (int)((reach.down + 0.5) * sqrt(1 - pow(across / (reach.across + 0.5), 2)));
        for (; height < wanted; height++)
            grow_columns(columns);
        pixel_set_add_moved(set, columns, across, 0);
        if (across > 0)
            pixel_set_add_moved(set, columns, -across, 0);
    }
    pixel_set_keep(set, canvas.whole);
}
