// Rasters survive a trip through a file, and damage is noticed.
#include <math.h>
#include <string.h>
#include <unistd.h>

#include "raster/angles.h"
#include "raster/copy.h"
#include "raster/raster.h"
#include "raster/strip.h"
#include "raster/tiff.h"
#include "unit.h"

static const Cell CELL = {10, 497, 1173};
static char path[] = "/tmp/decitile-raster-XXXXXX";
static TileError error;

static Raster noisy_raster(SampleType type, uint64_t seed)
{
    Raster raster;
    raster = raster_on(grid_of_cell(CELL), type);
    raster.height = 120;
    assert_done(raster_allocate(&raster, &error));
    for (size_t i = 0; i < raster_pixel_count(&raster) * SAMPLE_TRAITS[type].size; i++)
        ((uint8_t *)raster.pixels)[i] = (uint8_t)random_bits(&seed);
    return raster;
}

static void assert_round_trip(Raster *raster)
{
    Raster copy;
    assert_done(raster_write(path, raster, &error));
    assert_done(raster_read(path, &copy, &error));
    assert_int_equal(copy.type, raster->type);
    assert_int_equal(copy.compression, raster->compression);
    assert_memory_equal(copy.pixels, raster->pixels,
                        raster_pixel_count(raster) * SAMPLE_TRAITS[raster->type].size);
    assert_true(copy.has_nodata == raster->has_nodata && copy.nodata == raster->nodata);
    assert_true(copy.scale == raster->scale && copy.offset == raster->offset);
    assert_true(json_equal(copy.tags, raster->tags));
    assert_int_equal(raster_count_valid(&copy), raster_count_valid(raster));
    raster_free(&copy);
    raster_free(raster);
}

static void every_type_and_compression_round_trips(void **state)
{
    (void)state;
    for (SampleType type = 0; type < SAMPLE_TYPE_COUNT; type++) {
        for (Compression compression = 0; compression < COMPRESS_COUNT; compression++) {
            Raster raster = noisy_raster(type, type);
            raster.compression = compression;
            raster.has_nodata = true;
            raster.nodata = SAMPLE_TRAITS[type].max;
            raster.scale = 2.75e-5;
            raster.offset = -0.2;
            tags_set(raster.tags, "NOTE", "高分 <a href=\"x\">&amp;</a>");
            assert_round_trip(&raster);
        }
    }
}

// Noise of every width, between runs of nodata of every length, in rasters of odd sizes.
static void noisy_rasters_round_trip(void **state)
{
    (void)state;
    uint64_t seed = 7;
    for (int trial = 0; trial < 60; trial++) {
        Raster raster;
        raster = raster_on(grid_of_cell(CELL), SAMPLE_UINT16);
        raster.width = 17 + random_below(&seed, 1000);
        raster.height = 1 + random_below(&seed, 160);
        assert_done(raster_allocate(&raster, &error));
        uint16_t *pixels = raster.pixels;
        int spread = 4 << random_below(&seed, 15);
        for (size_t at = 0, run = 0; at < raster_pixel_count(&raster); run++) {
            size_t end = at + (size_t)random_below(&seed, 700);
            for (; at < end && at < raster_pixel_count(&raster); at++)
                pixels[at] =
                    run % 2 ? 0 : (uint16_t)(900 + random_below(&seed, run % 40 ? spread : 65536));
        }
        assert_round_trip(&raster);
    }
}

// Each strip is one of three, at random, and the last is shorter.
static void repeated_strips_round_trip(void **state)
{
    (void)state;
    uint64_t seed = 5;
    for (SampleType type = 0; type < SAMPLE_TYPE_COUNT; type++) {
        Raster raster = raster_on(grid_of_cell(CELL), type);
        raster.width = 64;
        raster.height = 987;
        assert_done(raster_allocate(&raster, &error));
        size_t row_bytes = (size_t)raster.width * SAMPLE_TRAITS[type].size;
        uint64_t strip_seed = 0;
        for (size_t at = 0; at < (size_t)raster.height * row_bytes; at++) {
            if (at % (STRIP_ROWS * row_bytes) == 0)
                strip_seed = (uint64_t)random_below(&seed, 3);
            ((uint8_t *)raster.pixels)[at] = (uint8_t)random_bits(&strip_seed);
        }
        assert_round_trip(&raster);
    }
}

static void a_mask_round_trips(void **state)
{
    (void)state;
    Raster raster = noisy_raster(SAMPLE_UINT8, 1);
    raster.mask = malloc(raster_pixel_count(&raster));
    for (size_t i = 0; i < raster_pixel_count(&raster); i++)
        raster.mask[i] = i % 3 ? 255 : 0;
    assert_int_equal(raster_count_valid(&raster), raster_pixel_count(&raster) * 2 / 3);
    assert_round_trip(&raster);
}

static void a_changed_or_shortened_file_is_refused(void **state)
{
    (void)state;
    Raster raster = noisy_raster(SAMPLE_UINT16, 2);
    raster.compression = COMPRESS_NONE;
    assert_done(raster_write(path, &raster, &error));
    raster_free(&raster);
    char *bytes = NULL;
    size_t size = 0;
    assert_done(file_read(path, 1 << 20, &bytes, &size, &error));
    for (size_t lost = 1; lost < 1500; lost += 7) {
        assert_done(file_write(path, bytes, size - lost, &error));
        assert_false(raster_read_header(path, &raster, &error));
    }
    bytes[size / 2] ^= 1;
    assert_done(file_write(path, bytes, size, &error));
    assert_false(raster_read(path, &raster, &error));
    assert_non_null(strstr(error.message, "checksum"));
    free(bytes);
}

static void damage_in_a_strip_is_never_read_as_pixels(void **state)
{
    (void)state;
    uint64_t seed = 3;
    Raster raster = noisy_raster(SAMPLE_UINT16, seed);
    for (size_t i = 0; i < raster_pixel_count(&raster); i++)
        ((uint16_t *)raster.pixels)[i] &= i % 1000 < 400 ? 0 : 63;
    assert_done(raster_write(path, &raster, &error));
    char *bytes = NULL;
    size_t size = 0;
    assert_done(file_read(path, 1 << 20, &bytes, &size, &error));
    for (int trial = 0; trial < 300; trial++) {
        Raster copy;
        size_t at = 8 + (size_t)random_below(&seed, trial % 2 ? 200 : (int)size - 2000);
        char flip = (char)(1 << random_below(&seed, 8));
        bytes[at] ^= flip;
        assert_done(file_write(path, bytes, size, &error));
        bytes[at] ^= flip;
        if (raster_read(path, &copy, &error))
            assert_memory_equal(copy.pixels, raster.pixels, 2 * raster_pixel_count(&raster));
        raster_free(&copy);
    }
    free(bytes);
    raster_free(&raster);
}

static void assert_same_header(const Raster *found, const Raster *sound)
{
    assert_true(found->width == sound->width && found->height == sound->height &&
                found->type == sound->type && found->is_wgs84);
    assert_true(found->west == sound->west && found->north == sound->north &&
                found->pixel_width == sound->pixel_width &&
                found->pixel_height == sound->pixel_height);
    assert_true(found->has_nodata == sound->has_nodata && found->nodata == sound->nodata);
    assert_true(found->scale == sound->scale && found->offset == sound->offset);
    assert_true(json_equal(found->tags, sound->tags));
}

// Flips one bit of each byte in turn, and reads a few rows of the second strip.
static void flip_each_byte(Raster *raster, uint64_t seed)
{
    enum { FIRST_ROW = 60, ROWS = 5 };
    size_t first = FIRST_ROW * (size_t)raster->width;
    size_t count = ROWS * (size_t)raster->width;
    char *bytes = NULL;
    size_t size = 0;
    size_t refused = 0;
    assert_done(raster_write(path, raster, &error));
    assert_done(file_read(path, 1 << 20, &bytes, &size, &error));
    for (size_t at = 0; at < size; at++) {
        Raster copy;
        char flip = (char)(1 << random_below(&seed, 8));
        bytes[at] ^= flip;
        assert_done(file_write(path, bytes, size, &error));
        bytes[at] ^= flip;
        if (!raster_read_rows(path, FIRST_ROW, ROWS, &copy, &error)) {
            refused++;
            continue;
        }
        assert_same_header(&copy, raster);
        assert_memory_equal((uint16_t *)copy.pixels + first, (uint16_t *)raster->pixels + first,
                            2 * count);
        assert_true(!copy.mask == !raster->mask);
        if (copy.mask)
            assert_memory_equal(copy.mask + first, raster->mask + first, count);
        raster_free(&copy);
    }
    assert_true(refused > size / 4);
    free(bytes);
}

static void no_flipped_bit_changes_a_partial_read(void **state)
{
    (void)state;
    for (Compression compression = 0; compression < COMPRESS_COUNT; compression++) {
        uint64_t seed = 11 + compression;
        Raster raster;
        raster = raster_on(grid_of_cell(CELL), SAMPLE_UINT16);
        raster.width = 6;
        raster.height = 120;
        raster.compression = compression;
        raster.scale = 2.75e-5;
        raster.offset = -0.2;
        raster.has_nodata = compression != COMPRESS_NONE;
        raster.mask = raster.has_nodata ? NULL : malloc(raster_pixel_count(&raster));
        tags_set(raster.tags, TAG_RADIANCE_GAIN, "0.1346");
        assert_done(raster_allocate(&raster, &error));
        for (size_t i = 0; i < raster_pixel_count(&raster); i++) {
            ((uint16_t *)raster.pixels)[i] = (uint16_t)random_below(&seed, 64);
            if (raster.mask)
                raster.mask[i] = (uint8_t)random_below(&seed, 2);
        }
        flip_each_byte(&raster, seed);
        raster_free(&raster);
    }
}

static void any_flipped_bit_of_the_crs_is_refused(void **state)
{
    (void)state;
    Raster raster = noisy_raster(SAMPLE_UINT8, 3);
    assert_done(raster_write(path, &raster, &error));
    raster_free(&raster);
    char *bytes = NULL;
    size_t size = 0;
    assert_done(file_read(path, 1 << 20, &bytes, &size, &error));
    uint8_t *keys = memmem(bytes, size, OUR_GEOKEYS, sizeof OUR_GEOKEYS);
    assert_non_null(keys);
    for (size_t bit = 0; bit < 8 * sizeof OUR_GEOKEYS; bit++) {
        keys[bit / 8] ^= 1 << bit % 8;
        assert_done(file_write(path, bytes, size, &error));
        keys[bit / 8] ^= 1 << bit % 8;
        assert_false(raster_read_header(path, &raster, &error));
        assert_int_equal(error.code, TILE_ERROR_DAMAGED);
    }
    free(bytes);
}

static void a_file_replaced_between_two_reads_is_not_called_damaged(void **state)
{
    (void)state;
    Raster header;
    Raster rows;
    Raster first = noisy_raster(SAMPLE_UINT16, 4);
    Raster second = noisy_raster(SAMPLE_UINT16, 5);
    assert_done(raster_write(path, &first, &error));
    assert_done(raster_read_header(path, &header, &error));
    assert_done(raster_write(path, &second, &error));
    assert_false(raster_read_more(&header, path, 0, 10, &rows, &error));
    assert_int_equal(error.code, TILE_ERROR_OUTDATED);
    raster_free(&header);
    raster_free(&first);
    raster_free(&second);
}

static void scaled_integers_are_the_nearest_floats(void **state)
{
    (void)state;
    static const double SCALES[] = {1e-4, 1e-3, 0.01, 0.02, 1.0 / 3, 1.0 / 255, 2.75e-5, 1e-6, 0.4};
    static int16_t pixels[1 << 16];
    static float values[COUNT_OF(pixels)];
    for (size_t i = 0; i < COUNT_OF(pixels); i++)
        pixels[i] = (int16_t)((int)i + INT16_MIN);
    for (size_t at = 0; at < COUNT_OF(SCALES); at++) {
        Raster raster = {256, 256, SAMPLE_INT16, .scale = SCALES[at], .pixels = pixels};
        raster_physical(&raster, 0, COUNT_OF(pixels), values);
        for (size_t i = 0; i < COUNT_OF(pixels); i++)
            assert_true(values[i] == (float)(pixels[i] * SCALES[at]));
    }
}

static void view_angles_pass_through_nadir(void **state)
{
    (void)state;
    Direction east = direction_of((Angles){4, 90});
    Direction west = direction_of((Angles){4, 270});
    AngleGrid grid = {2, {east, west, east, west}};
    Tags *tags = json_object();
    assert_true(angle_grid_write(tags, TAG_VIEW, &grid));
    assert_true(angle_grid_read(tags, TAG_VIEW, &grid));
    assert_string_equal(tags_get(tags, "VIEW_ZENITH"), "0.000");
    Angles quarter = angles_of(angle_grid_at(&grid, 0.75, 0.3));
    assert_true(fabs(quarter.zenith - 2) < 0.01 && fabs(quarter.azimuth - 270) < 0.01);
    json_decref(tags);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_type_and_compression_round_trips),
        cmocka_unit_test(noisy_rasters_round_trip),
        cmocka_unit_test(repeated_strips_round_trip),
        cmocka_unit_test(a_mask_round_trips),
        cmocka_unit_test(a_changed_or_shortened_file_is_refused),
        cmocka_unit_test(damage_in_a_strip_is_never_read_as_pixels),
        cmocka_unit_test(no_flipped_bit_changes_a_partial_read),
        cmocka_unit_test(any_flipped_bit_of_the_crs_is_refused),
        cmocka_unit_test(a_file_replaced_between_two_reads_is_not_called_damaged),
        cmocka_unit_test(scaled_integers_are_the_nearest_floats),
        cmocka_unit_test(view_angles_pass_through_nadir),
    };
    close(mkstemp(path));
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    unlink(path);
    return failed;
}
