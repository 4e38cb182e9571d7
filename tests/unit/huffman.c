// Our deflate encoder and decoder agree with libdeflate's inflater.
#include <libdeflate.h>
#include <string.h>

#include "raster/huffman.h"
#include "unit.h"

enum { MAX_STREAMS = 12, MAX_BYTES = 6000, WIDTH = 200, HEIGHT = 40 };

typedef struct {
    size_t count, total;
    StripStream streams[MAX_STREAMS];
    uint8_t originals[MAX_STREAMS][MAX_BYTES];
    uint8_t *bytes;
} Trial;

static Huffman *codes_for(SampleType type, int spread, uint64_t *seed)
{
    static uint16_t words[WIDTH * HEIGHT];
    static uint8_t bytes[WIDTH * HEIGHT];
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        words[i] = (uint16_t)random_below(seed, spread);
        bytes[i] = (uint8_t)words[i];
    }
    Raster raster = {WIDTH, HEIGHT, .type = type,
                     .pixels = type == SAMPLE_UINT8 ? (void *)bytes : words};
    return huffman_for(&raster);
}

// Stretches of zeros, of small differences and of any bytes, which the codes do not expect.
static void fill(uint8_t *bytes, size_t size, uint64_t *seed)
{
    static const int SPREADS[] = {1, 1, 3, 20, 256};
    for (size_t at = 0; at < size;) {
        int spread = SPREADS[random_below(seed, COUNT_OF(SPREADS))];
        size_t end = at + (size_t)random_below(seed, random_below(seed, 2) ? 30 : 800);
        for (; at < end && at < size; at++)
            bytes[at] = (uint8_t)(random_below(seed, spread) - spread / 2);
    }
}

// Every buffer has its exact size, so that a sanitizer sees any step past its end.
static Trial *encode_trial(uint64_t *seed)
{
    static uint8_t encoded[MAX_STREAMS * (2 * MAX_BYTES + 1024)];
    Trial *trial = calloc(1, sizeof *trial);
    SampleType type = random_below(seed, 2) ? SAMPLE_UINT8 : SAMPLE_UINT16;
    size_t pixel_size = SAMPLE_TRAITS[type].size;
    Huffman *huffman = codes_for(type, 16 << random_below(seed, 12), seed);
    assert_non_null(huffman);
    trial->count = 1 + (size_t)random_below(seed, MAX_STREAMS);
    for (size_t i = 0; i < trial->count; i++) {
        size_t pixels = 1 + (size_t)random_below(seed, random_below(seed, 4) ? MAX_BYTES / 2 : 20);
        fill(trial->originals[i], pixels * pixel_size, seed);
        size_t size = huffman_encode(huffman, trial->originals[i], pixels, encoded + trial->total);
        trial->streams[i] =
            (StripStream){NULL, size, malloc(pixels * pixel_size), pixels * pixel_size};
        trial->total += size;
    }
    trial->bytes = memcpy(calloc(trial->total + HUFFMAN_INPUT_SLACK, 1), encoded, trial->total);
    for (size_t i = 0, at = 0; i < trial->count; at += trial->streams[i++].size)
        trial->streams[i].bytes = trial->bytes + at;
    free(huffman);
    return trial;
}

static void free_trial(Trial *trial)
{
    for (size_t i = 0; i < trial->count; i++)
        free(trial->streams[i].content);
    free(trial->bytes);
    free(trial);
}

static void assert_libdeflate_agrees(const Trial *trial)
{
    struct libdeflate_decompressor *peer = libdeflate_alloc_decompressor();
    for (const StripStream *stream = trial->streams; stream < trial->streams + trial->count;
         stream++) {
        uint8_t content[MAX_BYTES];
        assert_int_equal(libdeflate_zlib_decompress(peer, stream->bytes, stream->size, content,
                                                    stream->content_size, NULL),
                         LIBDEFLATE_SUCCESS);
        assert_memory_equal(stream->content, content, stream->content_size);
    }
    libdeflate_free_decompressor(peer);
}

static void streams_round_trip_with_and_without_vector_code(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (int i = 0; i < 400; i++) {
        setenv("TILE_VECTOR", i % 2 ? "none" : "", true);
        Trial *trial = encode_trial(&seed);
        assert_true(huffman_decode(trial->streams, trial->count));
        assert_libdeflate_agrees(trial);
        for (size_t k = 0; k < trial->count; k++)
            assert_memory_equal(trial->streams[k].content, trial->originals[k],
                                trial->streams[k].content_size);
        free_trial(trial);
    }
    unsetenv("TILE_VECTOR");
}

static void no_stream_is_taken_that_libdeflate_refuses(void **state)
{
    (void)state;
    enum { TRIALS = 600 };
    uint64_t seed = 2;
    int refused = 0;
    for (int i = 0; i < TRIALS; i++) {
        Trial *trial = encode_trial(&seed);
        trial->bytes[random_below(&seed, (int)trial->total)] ^= 1 << random_below(&seed, 8);
        if (huffman_decode(trial->streams, trial->count))
            assert_libdeflate_agrees(trial);
        else
            refused++;
        free_trial(trial);
    }
    assert_true(refused > TRIALS * 9 / 10);
}

static void enlarged_pixels_are_left_to_an_encoder_that_finds_repeats(void **state)
{
    (void)state;
    static uint16_t pixels[TILE_SIZE * TILE_SIZE];
    for (size_t i = 0; i < COUNT_OF(pixels); i++) {
        uint64_t seed = i / TILE_SIZE / 3 * TILE_SIZE + i % TILE_SIZE / 3;
        pixels[i] = (uint16_t)random_below(&seed, 4000);
    }
    assert_null(
        huffman_for(&(Raster){TILE_SIZE, TILE_SIZE, .type = SAMPLE_UINT16, .pixels = pixels}));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(streams_round_trip_with_and_without_vector_code),
        cmocka_unit_test(no_stream_is_taken_that_libdeflate_refuses),
        cmocka_unit_test(enlarged_pixels_are_left_to_an_encoder_that_finds_repeats),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
