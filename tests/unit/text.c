// Numbers, dates, messages, settings and CSV fields.
#include "unit.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/csv_field.h"
#include "base/ini_file.h"
#include "base/text.h"
#include "base/text_buffer.h"
#include "base/utc.h"
#include "sample/table.h"

static TileError error;

static void only_whole_decimal_numbers_are_read(void **state)
{
    (void)state;
    static const char *const BAD[] = {"",    " ",     "1x", "1 2",  "1,5",   "nan",
                                      "inf", "1e999", "-",  "0x10", "-0X1p3"};
    double values[2];
    long whole = 0;
    for (size_t i = 0; i < COUNT_OF(BAD); i++) {
        assert_false(text_to_double(BAD[i], values));
        assert_false(text_to_long(BAD[i], LONG_MIN, LONG_MAX, &whole));
    }
    assert_false(text_to_long("9223372036854775808", 0, LONG_MAX, &whole));
    assert_false(text_to_long("11", 0, 10, &whole));
    assert_true(text_to_long(" 010\r\n", 0, 10, &whole) && whole == 10);
    assert_true(text_to_doubles(" 1.5\t -2e1\n", ' ', 2, values) && values[0] == 1.5 &&
                values[1] == -20);
}

static void numbers_that_run_together_are_not_split(void **state)
{
    (void)state;
    double values[2];
    assert_false(text_to_doubles("1.2.3", ' ', 2, values));
    assert_false(text_to_doubles("1-2", ' ', 2, values));
}

static void every_double_reads_back(void **state)
{
    (void)state;
    uint64_t seed = 1;
    char text[NUMBER_TEXT_SIZE];
    for (int i = 0; i < 20000; i++) {
        double value = ldexp(random_between(&seed, -1, 1), random_below(&seed, 2090) - 1070);
        double read = 0;
        assert_true(text_to_double(text_of_double(value, text), &read) && read == value);
    }
    assert_string_equal(text_of_double(110.2, text), "110.2");
    assert_string_equal(text_of_double(0.1 + 0.2, text), "0.30000000000000004");
}

static int days_in_month(int year, int month)
{
    bool is_leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
    return (int[]){31, 28 + is_leap, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31}[month - 1];
}

static void every_day_of_three_centuries_follows_the_last(void **state)
{
    (void)state;
    int64_t time = -2208988800; // 1900, the epoch of NTP
    for (int months = 1900 * 12; months < 2200 * 12; months++) {
        int year = months / 12, month = months % 12 + 1, length = days_in_month(year, month);
        int before = year * 10000 + month * 100, first = 0, last = 0;
        char text[UTC_TEXT_SIZE];
        text_format(text, sizeof text, "%d-%02d", year, month);
        assert_true(utc_parse_days(text, &first, &last));
        assert_true(first == before + 1 && last == before + length);
        assert_false(utc_is_day(before) || utc_is_day(last + 1));
        for (int day = first; day <= last; day++, time += SECONDS_PER_DAY) {
            int64_t read = 0;
            assert_int_equal(utc_start_of_day(day), time);
            assert_int_equal(utc_day_of(time + SECONDS_PER_DAY - 1), day);
            assert_true(utc_parse(utc_format(time + day % 9973, text), &read) &&
                        read == time + day % 9973);
        }
    }
}

static void times_are_read_as_providers_write_them(void **state)
{
    (void)state;
    // The seconds are those that GNU date gives.
    static const struct {
        const char *text;
        int64_t time;
    } GOOD[] = {{"2020-05-23T05:03:08Z", 1590210188},
                {"2020-05-23 05:03:08.999", 1590210188},
                {"2020-05-23T13:03:08+08:00", 1590210188},
                {"2020-05-22T23:33:08-05:30", 1590210188},
                {"20200523", 1590192000},
                {"2020-05-23T05:03", 1590210180}};
    static const char *const BAD[] = {"",
                                      "2020",
                                      "2020-5-23",
                                      "2020-0523",
                                      "2021-02-29",
                                      "2020-05-23T",
                                      "2020-05-23T24:00",
                                      "2020-05-23T05:60",
                                      "2020-05-23T05:03:08Zx",
                                      "2020-05-23T05:03:8",
                                      "0000-01-01",
                                      "9999-12-31T23:00-02:00",
                                      "0001-01-01T00:00+08:00"};
    int64_t time = 0;
    for (size_t i = 0; i < COUNT_OF(GOOD); i++) {
        assert_true(utc_parse(GOOD[i].text, &time));
        assert_int_equal(time, GOOD[i].time);
    }
    for (size_t i = 0; i < COUNT_OF(BAD); i++)
        assert_false(utc_parse(BAD[i], &time));
}

static void a_leap_second_stays_in_its_day(void **state)
{
    (void)state;
    int64_t time = 0;
    assert_true(utc_parse("2016-12-31T23:59:60Z", &time));
    assert_int_equal(utc_day_of(time), 20161231);
}

static void periods_are_years_months_or_days(void **state)
{
    (void)state;
    static const char *const BAD[] = {"",        "20",      "202005",     "2020-",
                                      "2020-13", "2020-00", "2020-05-32", "202005231"};
    int first = 0, last = 0;
    assert_true(utc_parse_days("2020", &first, &last) && first == 20200101 && last == 20201231);
    assert_true(utc_parse_days("20200523", &first, &last) && first == 20200523 && last == first);
    for (size_t i = 0; i < COUNT_OF(BAD); i++)
        assert_false(utc_parse_days(BAD[i], &first, &last));
}

static void a_message_is_one_line_that_names_its_file_once(void **state)
{
    (void)state;
    error_set(&error, "has\r\nno \033CRS");
    error_prefix(&error, "%s", "h");
    error_prefix(&error, "%s", "h");
    assert_string_equal(error.message, "h: has  no  CRS");
    error_set(&error, "scene/a.xml: is empty");
    error_prefix(&error, "scene");
    assert_string_equal(error.message, "scene/a.xml: is empty");
}

static bool collect(void *text, const char *section, const char *key, const char *value,
                    TileError *cause)
{
    error_set(text, "%s[%s|%s|%s]", ((TileError *)text)->message, section, key, value);
    error_set(cause, "is refused");
    return strcmp(key, "bad") != 0;
}

static void settings_are_read_as_typed(void **state)
{
    (void)state;
    static const char TYPED[] =
        "\xef\xbb\xbf# note\r\n[ band ]\r\n\r\n  name = 红 ; #1 \r\n\tsum=a=b\rempty =";
    TileError found = {0};
    assert_done(ini_file_parse("a.ini", TYPED, strlen(TYPED), collect, &found, &error));
    assert_string_equal(found.message, "[band|name|红 ; #1][band|sum|a=b][band|empty|]");
    assert_false(ini_file_parse("a.ini", "a=1\r\n\r\nbad=2", 12, collect, &found, &error));
    assert_string_equal(error.message, "a.ini:3: is refused");
    found = (TileError){0};
    static const char LOOSE[] = " ; note\n[a] note\nsum: a:b=c\n";
    assert_done(ini_file_parse("a.ini", LOOSE, strlen(LOOSE), collect, &found, &error));
    assert_string_equal(found.message, "[a|sum|a:b=c]");
    assert_false(ini_file_parse("a.ini", "\r\rword", 6, collect, &found, &error));
    assert_string_equal(error.message, "a.ini:3: expected [section] or key = value");
    assert_false(ini_file_parse("a.ini", "[open\n", 6, collect, &found, &error));
    assert_false(ini_file_parse("a.ini", "a\0=\0", 4, collect, &found, &error));
}

// Each row is shown as its number and its fields.
static void assert_table(const char *text, char delimiter, const char *rows, size_t unclosed_row)
{
    TextTable table = text_table_parse(text, delimiter);
    TextBuffer shown = {0};
    for (const TableRow *row = table.rows; row && row < table.rows + table.count; row++) {
        buffer_add(&shown, "%zu", row->number);
        for (size_t i = 0; i < row->count; i++)
            buffer_add(&shown, "[%s]", row->fields[i]);
    }
    char *found = buffer_take(&shown);
    assert_string_equal(found, rows);
    assert_int_equal(table.unclosed_row, unclosed_row);
    free(found);
    text_table_free(&table);
}

static void tables_are_read_as_spreadsheets_save_them(void **state)
{
    (void)state;
    // These two are RFC 4180's.
    assert_table("\"aaa\",\"b\r\nbb\",\"ccc\"\r\nzzz,yyy,xxx", ',',
                 "1[aaa][b\r\nbb][ccc]2[zzz][yyy][xxx]", 0);
    assert_table("\"aaa\",\"b\"\"bb\",\"ccc\"", ',', "1[aaa][b\"bb][ccc]", 0);
    assert_table("a\r\n\r\n;\"\"\n \rb;\n", ';', "1[a]5[b][]", 0);
    assert_table(" 样地 \t\t \" a\tb \" \t", '\t', "1[样地][][ a\tb ][]", 0);
    assert_table("34°1'2\"N,\"a \"b\" c\"", ',', "1[34°1'2\"N][a \"b\" c]", 0);
    assert_table("a\nb,\"c\"\"\nd\n", ',', "1[a]", 2);
    assert_table("", ',', "", 0);
}

static void csv_fields_are_quoted_and_never_formulas(void **state)
{
    (void)state;
    static const char *const CASES[][2] = {{"", ""},
                                           {"-1.5", "-1.5"},
                                           {"a,b", "\"a,b\""},
                                           {"5\" x", "\"5\"\" x\""},
                                           {"=1+1", "'=1+1"},
                                           {" @A1", "' @A1"},
                                           {"-1+2", "'-1+2"},
                                           {"\t=A1", "\"'\t=A1\""},
                                           {"\n=A1", "\"'\n=A1\""}};
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        char written[32] = "";
        FILE *stream = fmemopen(written, sizeof written, "w");
        csv_field_write(stream, CASES[i][0]);
        fclose(stream);
        assert_string_equal(written, CASES[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_whole_decimal_numbers_are_read),
        cmocka_unit_test(numbers_that_run_together_are_not_split),
        cmocka_unit_test(every_double_reads_back),
        cmocka_unit_test(every_day_of_three_centuries_follows_the_last),
        cmocka_unit_test(times_are_read_as_providers_write_them),
        cmocka_unit_test(a_leap_second_stays_in_its_day),
        cmocka_unit_test(periods_are_years_months_or_days),
        cmocka_unit_test(a_message_is_one_line_that_names_its_file_once),
        cmocka_unit_test(settings_are_read_as_typed),
        cmocka_unit_test(tables_are_read_as_spreadsheets_save_them),
        cmocka_unit_test(csv_fields_are_quoted_and_never_formulas),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
