// The parsers and calendars of the runner.
#include <math.h>
#include <string.h>

#include "algorithm/manifest.h"
#include "algorithm/period.h"
#include "api/expression.h"
#include "base/output_tail.h"
#include "base/utc.h"
#include "raster/tags.h"
#include "unit.h"

#define HEAD "[algorithm]\nname = a\nversion = 1\ninputs = red\noutputs = a\ncommand = ./a\n"

static void assert_mentions(const TileError *error, const char *part)
{
    if (!strstr(error->message, part))
        fail_msg("'%s' lacks '%s'", error->message, part);
}

static float evaluate(const char *text, float x, float y)
{
    TileError error;
    TileExpression *expression = tile_expression_parse(text, &error);
    assert_done(expression);
    float result = 0;
    tile_expression_evaluate(expression, (const float *[]){&x, &y}, 1, &result);
    tile_expression_free(expression);
    return result;
}

static void expressions_mean_what_they_do_in_mathematics(void **state)
{
    (void)state;
    const struct {
        const char *text;
        float expected;
    } cases[] = {
        {"x - y - 1", 2},
        {"x / y / 2", 1},
        {"-x ^ 2", -36},
        {"2 ** 3 ** 2", 512},
        {"2 ^ -1 * 4", 2},
        {"1 + x * y % 4", 3},
        {"x > y && y > 4 || !0", 1},
        {"1 + 1 == 2", 1},
        {"where(x < y, 1 / 0, max(x, y))", 6},
        {"CLAMP(x, 0, y) + bit(x, 1) + bit(x, 0)", 4},
        {"round(log10(1e3) * cos(pi))", -3},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        if (evaluate(cases[i].text, 6, 3) != cases[i].expected)
            fail_msg("%s gives %g", cases[i].text, evaluate(cases[i].text, 6, 3));
    assert_true(evaluate("x == 0.3", 0.3f, 0) == 1);
}

static void nodata_is_never_turned_into_a_number(void **state)
{
    (void)state;
    const char *cases[] = {"max(x, y)",    "x * 0 + y ^ 0",     "where(x, x, y)", "1 / (1 / 0)",
                           "log(-x) > 0",  "min(0 / 0, x)",     "!sqrt(-x)",      "x || nodata",
                           "exp(1e3) * 0", "clamp(x, 0, 0 / 0)"};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        if (!isnan(evaluate(cases[i], 1, NAN)))
            fail_msg("%s gives a number", cases[i]);
}

static void bad_expressions_are_refused_with_the_place(void **state)
{
    (void)state;
    char deep[EXPRESSION_MAX_BYTES] = "";
    memset(deep, '(', sizeof deep - 1);
    const char *cases[][2] = {
        {"", "at the end"},         {"nir red", "operator at character 5"},
        {"2x", "character 2"},      {"min(1)", "a comma"},
        {"sqr(2)", "no function"},  {"0 < x < 1", "&&"},
        {"（nir）", "character 1"}, {"1e999", "finite"},
        {deep, "nested"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        TileError error;
        assert_null(tile_expression_parse(cases[i][0], &error));
        assert_mentions(&error, cases[i][1]);
    }
}

static void values_get_one_spelling(void **state)
{
    (void)state;
    const char *cases[][3] = {
        {"auto | number 0 1", "0.20", "0.2"},
        {"auto | number 0 1", "AUTO", "auto"},
        {"number", "-0.0", "0"},
        {"integer 1 9", "3.0", "3"},
        {"period", "08D", "8d"},
        {"number | ancillary", "@dem:1", "@dem:1"},
        {"text", "007", "007"},
        {"auto | number 0 1", "1.5", NULL},
        {"number", "0,2", NULL},
        {"number", "nan", NULL},
        {"integer", "2.5", NULL},
        {"period", "0d", NULL},
        {"algorithm", "a b", NULL},
        {"ancillary", "@../x", NULL},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        TileError error;
        Value value;
        assert_int_equal(parameter_parse(cases[i][0], cases[i][1], &value, &error), !!cases[i][2]);
        if (cases[i][2])
            assert_string_equal(value.text, cases[i][2]);
    }
}

static void manifests_are_read_as_people_save_them(void **state)
{
    (void)state;
    const char text[] = "\xef\xbb\xbf; 叶面积\r\n[ Algorithm ]\r\n  Name=a\r\nVERSION = 02\r\n\r\n"
                        "inputs = red,nir\tif mode = x | y and ROLE != qa\r\noutputs = a\r\n"
                        "time = 1.5 min\r\nmemory = 2GB\r\ncommand = 'my program' \"\" x\r\n"
                        "[parameters]\r\nmode = x\r\ngain = 1.50";
    TileError error;
    Manifest manifest;
    assert_done(manifest_parse("m", text, strlen(text), &manifest, &error));
    const Stage *stage = &manifest.stages[STAGE_CELL];
    assert_int_equal(manifest.version, 2);
    assert_true(stage->limits.seconds == 90 && stage->limits.bytes == 0x1p31);
    assert_int_equal(stage->command.count, 3);
    assert_string_equal(stage->command.items[0], "my program");
    assert_string_equal(tags_get(manifest.defaults, "gain"), "1.5");
    KnownBand band = {"1", .tags = json_pack("{ss}", "ROLE", "qa")};
    assert_true(clause_holds(&stage->inputs.items[0], manifest.defaults, NULL));
    assert_false(clause_holds(&stage->inputs.items[0], manifest.defaults, &(KnownBands){&band, 1}));
    json_decref(band.tags);
    manifest_free(&manifest);
}

static void bad_manifests_are_refused_with_the_cause(void **state)
{
    (void)state;
    const char *cases[][2] = {
        {"", "lacks the key name"},
        {"name = a", "m:1: the first line"},
        {"[algorithm]\nname = ../a", "m:2: '../a' is not a name"},
        {"[algorithm]\nname = a\nversion = 1.1", "whole number"},
        {"[algorithm]\nname = a\nversion = 1\noutputs = a", "lacks the key command"},
        {"[algorithm]\ncommand = 'a", "never closed"},
        {"[algorithm]\ncommand = ./a # fast", "line of its own"},
        {HEAD "version = 2", "twice"},
        {HEAD "other_level = 2 red\nother_level = 0 nir", "other_level is given twice"},
        {HEAD "inputs = nir # the other", "'#' is not an input"},
        {HEAD "inputs = x=*", "not an input"},
        {HEAD "inputs = nir if", "not a test"},
        {HEAD "inputs = nir if mask=cloud", "mask, which is not in [parameters]"},
        {HEAD "outputs = ../b", "not an output"},
        {HEAD "margin = 1001", "margin"},
        {HEAD "memory = 500", "size such as"},
        {HEAD "scope = stack", "period"},
        {HEAD "[parameter]\nx = 1", "no section [parameter]"},
        {HEAD "[parameters]\nx = 1 # one", "line of its own"},
        {HEAD "[parameters]\nx = 2\n[types]\nx = number 0 1", "x=2: must be a number from 0 to 1"},
        {HEAD "[parameters]\nx = 2\n[types]\nx = number 0", "not a type"},
        {HEAD "[types]\nx = number", "not in [parameters]"},
        {HEAD "[scene]\ninputs = red", "[scene] lacks"},
        {HEAD "[dependencies]\nmask = none", "such as sr.mask"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        TileError error;
        Manifest manifest;
        assert_false(manifest_parse("m", cases[i][0], strlen(cases[i][0]), &manifest, &error));
        assert_mentions(&error, cases[i][1]);
        manifest_free(&manifest);
    }
}

static void periods_tile_the_calendar(void **state)
{
    (void)state;
    const char *names[] = {"month", "dekad", "year", "1d", "8d", "16d", "366d"};
    const int in_leap_year[] = {12, 36, 1, 366, 46, 23, 1};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        PeriodRule rule;
        assert_true(period_rule_parse(names[i], &rule));
        Period current = {0, 20191231, ""};
        int count = 0;
        for (int64_t time = utc_start_of_day(20200101); utc_day_of(time) <= 20201231;
             time += SECONDS_PER_DAY) {
            int day = utc_day_of(time);
            Period period = period_of_day(rule, day);
            bool starts = day > current.last_day;
            assert_int_equal(period.first_day, starts ? day : current.first_day);
            assert_true(utc_is_day(period.last_day) && period.last_day >= day);
            count += starts;
            current = period;
        }
        assert_int_equal(count, in_leap_year[i]);
        assert_int_equal(current.last_day, 20201231);
    }
    assert_string_equal(
        period_of_day((PeriodRule){.kind = PERIOD_DEKAD, .start = JANUARY_FIRST}, 20200229).length,
        "P9D");
    assert_string_equal(
        period_of_day((PeriodRule){PERIOD_DAYS, 8, .start = JANUARY_FIRST}, 20211231).length,
        "P5D");
}

static void a_tail_is_the_same_however_the_bytes_arrive(void **state)
{
    (void)state;
    uint64_t seed = 1;
    char bytes[5 * TAIL_BYTES];
    for (size_t i = 0; i < sizeof bytes; i++)
        bytes[i] = (char)random_bits(&seed);
    for (int trial = 0; trial < 100; trial++) {
        OutputTail tail = {0};
        for (size_t at = 0, size = 0; at < sizeof bytes; at += size) {
            size = 1 + (size_t)random_below(&seed, (int)(sizeof bytes - at));
            tail_add(&tail, bytes + at, size);
        }
        assert_memory_equal(tail.bytes, bytes + sizeof bytes - TAIL_BYTES, TAIL_BYTES);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(expressions_mean_what_they_do_in_mathematics),
        cmocka_unit_test(nodata_is_never_turned_into_a_number),
        cmocka_unit_test(bad_expressions_are_refused_with_the_place),
        cmocka_unit_test(values_get_one_spelling),
        cmocka_unit_test(manifests_are_read_as_people_save_them),
        cmocka_unit_test(bad_manifests_are_refused_with_the_cause),
        cmocka_unit_test(periods_tile_the_calendar),
        cmocka_unit_test(a_tail_is_the_same_however_the_bytes_arrive),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
