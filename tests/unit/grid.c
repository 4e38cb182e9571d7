// Levels, cells, boxes and names, against arithmetic on whole numbers.
#include "unit.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "grid/name.h"

enum { TRIALS = 2000 };

static const int64_t NANO = 1000000000;
static TileError error;

// 1, 2.5 and 5 times each power of ten from 0.0001, in billionths of a degree.
static int64_t cell_size(Level level)
{
    int64_t size = (int64_t[]){100000, 250000, 500000}[level % 3];
    for (int i = 0; i < level / 3; i++)
        size *= 10;
    return size;
}

// By way of text, as a user gives it.
static double degrees_of(int64_t billionths)
{
    char text[32];
    snprintf(text, sizeof text, "%lde-9", billionths);
    return strtod(text, NULL);
}

// From 0 to `span`, and most often on an edge or next to one.
static int64_t random_offset(uint64_t *seed, Level level, int64_t span)
{
    int64_t size = cell_size(level);
    int64_t edge = random_below(seed, (int)(span / size) + 2) * size;
    int64_t offset = edge + (int64_t[]){0, 0, 1, -1, size / 3}[random_below(seed, 5)];
    offset = random_below(seed, 20) == 0 ? random_below(seed, 2) * span : offset;
    return offset < 0 ? 0 : offset > span ? span : offset;
}

static void a_point_lies_in_the_cell_of_the_formula(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (int i = 0; i < TRIALS * LEVEL_COUNT; i++) {
        Level level = i % LEVEL_COUNT;
        int64_t size = cell_size(level);
        int64_t x = random_offset(&seed, level, 360 * NANO);
        int64_t y = random_offset(&seed, level, 180 * NANO);
        Cell cell = cell_at(level, (Point){degrees_of(x - 180 * NANO), degrees_of(y - 90 * NANO)});
        assert_int_equal(cell.column, x % (360 * NANO) / size);
        assert_int_equal(cell.row, (y - (y == 180 * NANO)) / size);
        Box bounds = cell_bounds(cell);
        assert_true(bounds.west == degrees_of(cell.column * size - 180 * NANO));
        assert_true(bounds.north == degrees_of((cell.row + 1) * size - 90 * NANO));
    }
}

static void the_double_below_an_edge_is_in_the_cell_before(void **state)
{
    (void)state;
    uint64_t seed = 2;
    for (int i = 0; i < TRIALS * LEVEL_COUNT; i++) {
        Level level = i % LEVEL_COUNT;
        Cell cell = {level, 1 + random_below(&seed, level_rows(level) - 1),
                     1 + random_below(&seed, level_columns(level) - 1)};
        Box bounds = cell_bounds(cell);
        Cell before =
            cell_at(level, (Point){nextafter(bounds.west, -999), nextafter(bounds.south, -999)});
        assert_int_equal(before.row, cell.row - 1);
        assert_int_equal(before.column, cell.column - 1);
    }
}

static bool overlaps(int64_t low, int64_t high, int64_t start, int64_t size)
{
    return low == high ? low >= start && low < start + size : low < start + size && high > start;
}

static bool spans_column(int64_t west, int64_t east, int64_t start, int64_t size)
{
    int64_t world = 360 * NANO;
    if (west == east || (west == world && east == 0))
        return overlaps(west % world, west % world, start, size);
    if (west < east)
        return overlaps(west, east, start, size);
    return (west < world && overlaps(west, world, start, size)) ||
           (east > 0 && overlaps(0, east, start, size));
}

static void a_box_selects_once_each_cell_whose_interior_it_meets(void **state)
{
    (void)state;
    uint64_t seed = 3;
    for (int i = 0; i < TRIALS; i++) {
        Level level = level_of_code("DEF"[i % 3]);
        int64_t size = cell_size(level);
        int64_t west = random_offset(&seed, level, 360 * NANO);
        int64_t east = random_offset(&seed, level, 360 * NANO);
        int64_t south = random_offset(&seed, level, 180 * NANO);
        int64_t north = south + random_offset(&seed, level, 180 * NANO - south);
        Box box = {degrees_of(west - 180 * NANO), degrees_of(south - 90 * NANO),
                   degrees_of(east - 180 * NANO), degrees_of(north - 90 * NANO)};
        int at_pole = south == 180 * NANO;
        int unlisted = 0;
        for (Cell cell = {level, 0, 0}; cell.row < level_rows(level); cell.row++) {
            for (cell.column = 0; cell.column < level_columns(level); cell.column++) {
                bool meets = overlaps(south - at_pole, north - at_pole, cell.row * size, size) &&
                             spans_column(west, east, cell.column * size, size);
                assert_int_equal(box_meets_cell(box, cell), meets);
                unlisted += meets;
            }
        }
        CellRange ranges[2];
        for (int j = box_cells(box, level, ranges) - 1; j >= 0; j--)
            unlisted -= (ranges[j].last_row - ranges[j].first_row + 1) *
                        (ranges[j].last_column - ranges[j].first_column + 1);
        assert_int_equal(unlisted, 0);
    }
}

static void levels_are_named_in_three_ways(void **state)
{
    (void)state;
    static const char *const GOOD[][2] = {{"c", "c"},     {"C", "C"},       {"10", "A"},
                                          {"15", "F"},    {"0.25deg", "8"}, {".0001DEG", "c"},
                                          {"50deg", "F"}, {"1", "1"}};
    static const char *const BAD[] = {"",     "0",      "d",   "G",   "16",
                                      "0.25", "0.3deg", "deg", "8,9", "nandeg"};
    Level level = NO_LEVEL;
    for (size_t i = 0; i < COUNT_OF(GOOD); i++) {
        assert_done(level_parse(GOOD[i][0], &level, &error));
        assert_int_equal(level_code(level), GOOD[i][1][0]);
    }
    for (size_t i = 0; i < COUNT_OF(BAD); i++)
        assert_false(level_parse(BAD[i], &level, &error));
}

static void the_nearest_level_is_judged_on_a_log_scale(void **state)
{
    (void)state;
    // Between 11.1 m and 27.8 m, the geometric mean is 17.6 m and the arithmetic one 19.4 m.
    static const double METRES[] = {0, 0.5, 17.5, 17.7, 30, 463, 1e9};
    for (size_t i = 0; i < COUNT_OF(METRES); i++)
        assert_int_equal(level_code(level_nearest(METRES[i])), "c3788CF"[i]);
}

static void bad_points_boxes_and_cells_are_refused(void **state)
{
    (void)state;
    static const char *const POINTS[] = {"",       "1",     "1,",  "1,2,3", "181,0",
                                         "0,90.1", "nan,0", "1;2", "0x10,1"};
    static const char *const CELLS[] = {
        "",       "8",      "8_",      "8_1",      "8_1_",  "8_01_1",         "8_-0_1",
        "8_+1_1", "8_1_1_", "8_720_0", "8_0_1440", "G_0_0", "8_4294967297_0", "8-1-1"};
    Point point;
    Box box;
    Cell cell;
    for (size_t i = 0; i < COUNT_OF(POINTS); i++)
        assert_false(point_parse(POINTS[i], &point, &error));
    for (size_t i = 0; i < COUNT_OF(CELLS); i++)
        assert_false(cell_parse(CELLS[i], &cell, &error));
    assert_false(box_parse("0,1,1,0", &box, &error));
    assert_done(box_parse(" 179, -1 ,-179,1 ", &box, &error));
    assert_true(box.west == 179 && box.south == -1 && box.east == -179 && box.north == 1);
}

static void random_field(uint64_t *seed, char *out, size_t size)
{
    int length = random_below(seed, 2) ? (int)size - 1 : 1 + random_below(seed, (int)size - 1);
    for (int i = 0; i < length; i++)
        out[i] = "AZaz0189"[random_below(seed, 8)];
}

static void names_read_back_as_they_were_written(void **state)
{
    (void)state;
    uint64_t seed = 4;
    for (int i = 0; i < TRIALS; i++) {
        Level level = i % LEVEL_COUNT;
        TileName name = {
            .scene.day = i % 2 ? 20240229 : 0,
            .cell = {level, level_rows(level) - 1, random_below(&seed, level_columns(level))}};
        random_field(&seed, name.scene.satellite, SHORT_FIELD_SIZE);
        random_field(&seed, name.scene.sensor, SHORT_FIELD_SIZE);
        random_field(&seed, name.scene.id, ID_SIZE);
        random_field(&seed, name.band, BAND_SIZE);
        char text[TILE_TEXT_SIZE];
        TileName parsed;
        assert_done(tile_name_parse(tile_name_format(&name, text), &parsed, &error));
        assert_int_equal(cell_compare(parsed.cell, name.cell), 0);
        assert_int_equal(parsed.scene.day, name.scene.day);
        assert_string_equal(parsed.scene.satellite, name.scene.satellite);
        assert_string_equal(parsed.scene.sensor, name.scene.sensor);
        assert_string_equal(parsed.scene.id, name.scene.id);
        assert_string_equal(parsed.band, name.band);
    }
}

static void near_misses_are_no_tile_names(void **state)
{
    (void)state;
    static const char *const BAD[] = {
        "A_B_20230229_C_8_1_1-1.tif",         "A_B_2020052_C_8_1_1-1.tif",
        "A_B_20200523_C_8_1_1-.tif",          "A_B_20200523_C_8_1_1-1.tiff",
        "A_B_20200523_C_8_1_1-1.tif.aux.xml", "A_B_20200523_8_1_1-1.tif",
        "A_B_20200523_C_D_8_1_1-1.tif",       "_B_20200523_C_8_1_1-1.tif",
        "A_B_20200523_高分_8_1_1-1.tif"};
    TileName name;
    for (size_t i = 0; i < COUNT_OF(BAD); i++)
        assert_false(tile_name_parse(BAD[i], &name, &error));
    assert_done(tile_name_parse("/a-b_c/A_B_20200523_C_8_1_1-sr_red.tif", &name, &error));
    assert_string_equal(name.band, "sr_red");
    char field[5];
    name_keep_field("高分 GF-1_WFV", field, sizeof field);
    assert_string_equal(field, "GF1W");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_point_lies_in_the_cell_of_the_formula),
        cmocka_unit_test(the_double_below_an_edge_is_in_the_cell_before),
        cmocka_unit_test(a_box_selects_once_each_cell_whose_interior_it_meets),
        cmocka_unit_test(levels_are_named_in_three_ways),
        cmocka_unit_test(the_nearest_level_is_judged_on_a_log_scale),
        cmocka_unit_test(bad_points_boxes_and_cells_are_refused),
        cmocka_unit_test(names_read_back_as_they_were_written),
        cmocka_unit_test(near_misses_are_no_tile_names),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
