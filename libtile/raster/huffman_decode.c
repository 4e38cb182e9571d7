// An inflater spends its time waiting for each code's length, which says where the next code
// starts. The strips of a tile share their codes, so this one works on several at once, each in a
// lane.
#include <libdeflate.h>
#include <sys/param.h>

#include "base/cpu.h"
#include "raster/huffman.h"
#include "raster/huffman_format.h"

// More lanes would not fit in the registers. One load gives 56 bits or more, which is enough for
// the look-ups of a round.
enum { LANES = 5, LOOKUPS = 4, TABLE_SIZE = 1 << MAX_CODE, MAX_LITERALS = 3 };
enum { ROUND_BITS = LOOKUPS * MAX_CODE, ROUND_BYTES = LOOKUPS * MAX_LITERALS + 1 };

// The literals with which the next MAX_CODE bits begin. From the bottom up, an entry holds the
// count of their bits, their bytes, and their number. Where the bits begin with another symbol the
// entry is zero, so that a lane stays on that symbol until the round is over.
typedef uint32_t Literals;
enum { BYTES_SHIFT = 6, COUNT_SHIFT = BYTES_SHIFT + 8 * MAX_LITERALS };

typedef struct {
    Literals literals[TABLE_SIZE];
    uint16_t symbols[TABLE_SIZE]; // the first alone
    uint8_t lengths[SYMBOLS];
} Codes;

// Positions count bits from the first stream's start.
typedef struct {
    const StripStream *stream;
    size_t position, end;
    uint8_t *out, *out_end;
} Lane;

typedef enum { LANE_GOING, LANE_FINISHED, LANE_BROKEN } LaneState;

ALWAYS_INLINE uint64_t bits_at(const uint8_t *bytes, size_t position)
{
    return load_eight(bytes + position / 8) >> position % 8;
}

static bool start_alike(const uint8_t *first, const uint8_t *other, size_t bits)
{
    return memcmp(first, other, bits / 8) == 0 &&
           ((first[bits / 8] ^ other[bits / 8]) & ((1U << bits % 8) - 1)) == 0;
}

static bool read_lengths(const uint8_t *header, uint8_t lengths[SYMBOLS])
{
    unsigned filled = 0;
    for (size_t i = 0; i < SYMBOLS + DISTANCES; i++) {
        unsigned bits = (unsigned)bits_at(header, PREAMBLE_BITS + i * LENGTH_BITS);
        unsigned length = reversed(bits, LENGTH_BITS);
        if (length == 0 || length > (i < SYMBOLS ? MAX_CODE : 1))
            return false;
        if (i < SYMBOLS) {
            lengths[i] = (uint8_t)length;
            filled += TABLE_SIZE >> length;
        }
    }
    return filled == TABLE_SIZE;
}

static Literals literals_of(const Codes *codes, unsigned bits)
{
    Literals bytes = 0;
    unsigned used = 0;
    unsigned count = 0;
    for (; count < MAX_LITERALS; count++) {
        unsigned symbol = codes->symbols[bits >> used];
        if (symbol >= END_OF_BLOCK || used + codes->lengths[symbol] > MAX_CODE)
            break;
        bytes |= symbol << 8 * count;
        used += codes->lengths[symbol];
    }
    return count << COUNT_SHIFT | bytes << BYTES_SHIFT | used;
}

static void fill_tables(Codes *codes)
{
    unsigned next = 0;
    for (unsigned length = 1; length <= MAX_CODE; length++, next <<= 1) {
        for (unsigned i = 0; i < SYMBOLS; i++) {
            if (codes->lengths[i] != length)
                continue;
            for (unsigned at = reversed(next++, length); at < TABLE_SIZE; at += 1U << length)
                codes->symbols[at] = (uint16_t)i;
        }
    }
    for (unsigned bits = 0; bits < TABLE_SIZE; bits++)
        codes->literals[bits] = literals_of(codes, bits);
}

static LaneState check_end(const Lane *lane)
{
    const StripStream *stream = lane->stream;
    uint32_t stored = 0;
    memcpy(&stored, stream->bytes + stream->size - CHECKSUM_BYTES, sizeof stored);
    bool is_whole = lane->out == lane->out_end && (lane->position + 7) / 8 == lane->end / 8;
    return is_whole &&
                   be32toh(stored) == libdeflate_adler32(1, stream->content, stream->content_size)
               ? LANE_FINISHED
               : LANE_BROKEN;
}

// Decodes any one symbol, with every check.
ALWAYS_INLINE LaneState decode_one(const Codes *codes, const uint8_t *bytes, Lane *lane)
{
    if (lane->position >= lane->end)
        return LANE_BROKEN;
    uint64_t bits = bits_at(bytes, lane->position);
    unsigned symbol = codes->symbols[bits % TABLE_SIZE];
    bits >>= codes->lengths[symbol];
    lane->position += codes->lengths[symbol];
    if (symbol == END_OF_BLOCK)
        return check_end(lane);
    if (lane->out == lane->out_end)
        return LANE_BROKEN;
    if (symbol < END_OF_BLOCK) {
        *lane->out++ = (uint8_t)symbol;
        return LANE_GOING;
    }
    unsigned extra_bits = RUN_EXTRA_BITS[symbol - FIRST_RUN];
    size_t run = RUN_BASES[symbol - FIRST_RUN] + (bits & ((1U << extra_bits) - 1));
    bool is_further_back = bits >> extra_bits & 1;
    if (is_further_back || lane->out == lane->stream->content ||
        run > (size_t)(lane->out_end - lane->out))
        return LANE_BROKEN;
    memset(lane->out, lane->out[-1], run);
    lane->out += run;
    lane->position += extra_bits + 1;
    return LANE_GOING;
}

// How many rounds the lane can surely take without passing the end of its input or its output.
ALWAYS_INLINE size_t safe_rounds(const Lane *lane)
{
    size_t bits = lane->end - MIN(lane->position, lane->end);
    return MIN(bits / ROUND_BITS, (size_t)(lane->out_end - lane->out) / ROUND_BYTES);
}

// Writes the literals with which the bits begin, and one byte of no use. Returns their entry.
ALWAYS_INLINE Literals take_literals(const Literals *table, uint64_t *bits, uint8_t **out)
{
    Literals entry = table[*bits % TABLE_SIZE];
    uint32_t literals = htole32(entry >> BYTES_SHIFT | entry << (32 - BYTES_SHIFT));
    memcpy(*out, &literals, sizeof literals);
    *bits >>= entry % (1 << BYTES_SHIFT);
    *out += entry >> COUNT_SHIFT;
    return entry;
}

// Decodes literals in all the lanes, until one meets another symbol or nears its end. The lanes
// take turns at each look-up, since the processor does not look far enough ahead to overlap whole
// rounds.
ALWAYS_INLINE void decode_literals(const Literals *table, const uint8_t *bytes, Lane *lanes,
                                   int count)
{
    size_t rounds = SIZE_MAX;
    uint8_t *outs[LANES];
    for (int i = 0; i < count; i++) {
        rounds = MIN(rounds, safe_rounds(&lanes[i]));
        outs[i] = lanes[i].out;
    }
    for (; rounds > 0; rounds--) {
        // The top bit is a marker, whose place tells afterwards how many bits were taken.
        uint64_t bits[LANES];
#pragma GCC unroll 5
        for (int i = 0; i < count; i++)
            bits[i] = bits_at(bytes, lanes[i].position) | 1ULL << 63;
#pragma GCC unroll 4
        for (int lookup = 1; lookup < LOOKUPS; lookup++)
#pragma GCC unroll 5
            for (int i = 0; i < count; i++)
                take_literals(table, &bits[i], &outs[i]);
#pragma GCC unroll 5
        for (int i = 0; i < count; i++) {
            rounds = take_literals(table, &bits[i], &outs[i]) == 0 ? 1 : rounds;
            lanes[i].position += (size_t)__builtin_clzll(bits[i]);
        }
    }
    for (int i = 0; i < count; i++)
        lanes[i].out = outs[i];
}

// Steps over whatever may have stopped decode_literals.
ALWAYS_INLINE LaneState decode_others(const Codes *codes, const uint8_t *bytes, Lane *lane)
{
    LaneState state = LANE_GOING;
    while (state == LANE_GOING &&
           (safe_rounds(lane) == 0 ||
            codes->literals[bits_at(bytes, lane->position) % TABLE_SIZE] == 0))
        state = decode_one(codes, bytes, lane);
    return state;
}

static Lane lane_of(const StripStream *streams, size_t index)
{
    const StripStream *stream = &streams[index];
    size_t start = 8 * (size_t)(stream->bytes - streams[0].bytes);
    return (Lane){stream, start + HEADER_BITS, start + 8 * (stream->size - CHECKSUM_BYTES),
                  stream->content, stream->content + stream->content_size};
}

ALWAYS_INLINE bool decode_all(const Codes *codes, const StripStream *streams, size_t count)
{
    const uint8_t *bytes = streams[0].bytes;
    Lane lanes[LANES];
    int active = 0;
    for (size_t next = 0; next < count || active > 0;) {
        while (active < LANES && next < count)
            lanes[active++] = lane_of(streams, next++);
        // Each call has a constant count, so that its loop over the lanes is unrolled.
        if (active == LANES)
            decode_literals(codes->literals, bytes, lanes, LANES);
        else if (active >= 3)
            decode_literals(codes->literals, bytes, lanes, 3);
        else if (active == 2)
            decode_literals(codes->literals, bytes, lanes, 2);
        else
            decode_literals(codes->literals, bytes, lanes, 1);
        for (int i = active - 1; i >= 0; i--) {
            LaneState state = decode_others(codes, bytes, &lanes[i]);
            if (state == LANE_BROKEN)
                return false;
            if (state == LANE_FINISHED)
                lanes[i] = lanes[--active];
        }
    }
    return true;
}

#ifdef AVX2_CODE
// This copy gains from BMI2's shifts.
AVX2_CODE static bool decode_all_avx2(const Codes *codes, const StripStream *streams, size_t count)
{
    return decode_all(codes, streams, count);
}
#else
#define decode_all_avx2 decode_all
#endif

bool huffman_decode(const StripStream *streams, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (streams[i].size <= HEADER_BITS / 8 + CHECKSUM_BYTES ||
            !start_alike(streams[0].bytes, streams[i].bytes, HEADER_BITS))
            return false;
    Codes codes;
    if (count == 0 || !start_alike(streams[0].bytes, PREAMBLE, PREAMBLE_BITS) ||
        !read_lengths(streams[0].bytes, codes.lengths))
        return false;
    fill_tables(&codes);
    return cpu_has_avx2() ? decode_all_avx2(&codes, streams, count)
                          : decode_all(&codes, streams, count);
}
