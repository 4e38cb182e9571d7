// Whatever the programs that share the pixel cache do, each reads a tile's own pixels.
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/text.h"
#include "raster/copy.h"
#include "raster/pixel_cache.h"
#include "unit.h"

// There are more tiles than one job's slots.
enum { TILES = 80, WIDTH = 200, HEIGHT = 150, READERS = 4 };

static char folder[] = "/tmp/decitile-cache-XXXXXX";
static TileError error;

static const char *path_of(int tile, char out[PATH_MAX])
{
    text_format(out, PATH_MAX, "%s/%d.tif", folder, tile);
    return out;
}

static uint16_t pixel_of(int tile, size_t at)
{
    uint64_t seed = (uint64_t)tile * WIDTH * HEIGHT + at;
    return (uint16_t)random_below(&seed, 1024);
}

static int write_tiles(void **state)
{
    (void)state;
    assert_non_null(mkdtemp(folder));
    for (int tile = 0; tile < TILES; tile++) {
        char path[PATH_MAX];
        Raster raster = raster_on(grid_of_cell((Cell){10, 497, 1173}), SAMPLE_UINT16);
        raster.width = WIDTH;
        raster.height = HEIGHT;
        assert_done(raster_allocate(&raster, &error));
        for (size_t at = 0; at < raster_pixel_count(&raster); at++)
            ((uint16_t *)raster.pixels)[at] = pixel_of(tile, at);
        assert_done(raster_write(path_of(tile, path), &raster, &error));
        raster_free(&raster);
    }
    return 0;
}

static int remove_tiles(void **state)
{
    (void)state;
    folder_remove(folder);
    return 0;
}

static int start_cache(bool may_add)
{
    int descriptor = pixel_cache_create(1);
    assert_true(descriptor > 0);
    pixel_cache_use((PixelCache){descriptor, may_add});
    return descriptor;
}

static bool has_pixels_of(const Raster *raster, int tile, int first_row, int row_count)
{
    bool are_same = true;
    for (int at = first_row * WIDTH; at < (first_row + row_count) * WIDTH; at++)
        are_same &= ((const uint16_t *)raster->pixels)[at] == pixel_of(tile, (size_t)at);
    return are_same;
}

// Reads some rows and checks them. Tells whether they came from the cache.
static bool is_cached(int tile, int first_row, int row_count)
{
    char path[PATH_MAX];
    Raster raster;
    assert_done(raster_read_rows(path_of(tile, path), first_row, row_count, &raster, &error));
    assert_true(has_pixels_of(&raster, tile, first_row, row_count));
    bool is_mapped = raster.cache_lock != 0;
    raster_free(&raster);
    return is_mapped;
}

static void a_tile_or_its_edge_is_decoded_once(void **state)
{
    (void)state;
    int descriptor = start_cache(true);
    assert_false(is_cached(0, 0, 20));
    assert_true(is_cached(0, 0, 20));
    assert_false(is_cached(0, 60, 20));
    assert_false(is_cached(0, 0, HEIGHT));
    assert_true(is_cached(0, 0, HEIGHT));
    assert_true(is_cached(0, 60, 20));
    pixel_cache_use((PixelCache){descriptor, false});
    assert_true(is_cached(0, 0, HEIGHT));
    assert_false(is_cached(1, 0, HEIGHT));
    assert_false(is_cached(1, 0, HEIGHT));
    close(descriptor);
}

static void a_tile_in_use_is_neither_replaced_nor_changed_for_others(void **state)
{
    (void)state;
    char path[PATH_MAX];
    Raster held;
    Raster changed;
    int descriptor = start_cache(true);
    is_cached(0, 0, HEIGHT);
    assert_done(raster_read(path_of(0, path), &held, &error));
    assert_done(raster_read(path, &changed, &error));
    assert_true(held.cache_lock && changed.cache_lock);
    memset(changed.pixels, 0, raster_pixel_count(&changed) * sizeof(uint16_t));
    raster_free(&changed);
    for (int tile = 1; tile < TILES; tile++)
        assert_false(is_cached(tile, 0, HEIGHT));
    assert_true(has_pixels_of(&held, 0, 0, HEIGHT));
    assert_true(is_cached(0, 0, HEIGHT));
    assert_false(is_cached(1, 0, HEIGHT));
    raster_free(&held);
    close(descriptor);
}

// It ends with status 1 at the first wrong pixel.
_Noreturn static void read_at_random(uint64_t seed, int count)
{
    for (int i = 0; i != count; i++) {
        char path[PATH_MAX];
        Raster raster;
        int tile = random_below(&seed, TILES);
        int first = random_below(&seed, 2) * random_below(&seed, HEIGHT);
        if (!raster_read_rows(path_of(tile, path), first, HEIGHT - first, &raster, &error) ||
            !has_pixels_of(&raster, tile, first, HEIGHT - first))
            _exit(1);
        raster_free(&raster);
    }
    _exit(0);
}

static pid_t start_reader(uint64_t seed, int count)
{
    pid_t reader = fork();
    assert_true(reader >= 0);
    if (reader == 0)
        read_at_random(seed, count);
    return reader;
}

static void readers_are_right_while_others_are_killed(void **state)
{
    (void)state;
    int descriptor = start_cache(true);
    pid_t readers[READERS];
    uint64_t seed = 7;
    int status = 0;
    for (int i = 0; i < READERS; i++)
        readers[i] = start_reader(random_bits(&seed), 400);
    for (int i = 0; i < 40; i++) {
        pid_t doomed = start_reader(random_bits(&seed), -1);
        usleep((useconds_t)random_below(&seed, 8000));
        kill(doomed, SIGKILL);
        assert_int_equal(waitpid(doomed, &status, 0), doomed);
        assert_true(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL);
    }
    for (int i = 0; i < READERS; i++) {
        assert_int_equal(waitpid(readers[i], &status, 0), readers[i]);
        assert_int_equal(status, 0);
    }
    close(descriptor);
}

static void there_is_none_under_a_small_limit_on_files(void **state)
{
    (void)state;
    struct rlimit before;
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &before), 0);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){1 << 24, before.rlim_max}), 0);
    int descriptor = pixel_cache_create(1);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &before), 0);
    assert_int_equal(descriptor, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_tile_or_its_edge_is_decoded_once),
        cmocka_unit_test(a_tile_in_use_is_neither_replaced_nor_changed_for_others),
        cmocka_unit_test(readers_are_right_while_others_are_killed),
        cmocka_unit_test(there_is_none_under_a_small_limit_on_files),
    };
    return cmocka_run_group_tests(tests, write_tiles, remove_tiles);
}
