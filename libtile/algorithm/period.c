#include "algorithm/period.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/param.h>

#include "base/array.h"
#include "base/text.h"
#include "base/utc.h"

enum { DAYS_IN_DEKAD = 10, LAST_DEKAD = 2, MAX_DAYS = 366, MONTHS = 12, MAX_YEARS = 100 };
enum { MONTH_UNIT = 100, YEAR_UNIT = 10000, YEAR_DIGITS = 4, LEAP_YEAR = 2000 };

// No satellite's scenes are older, and a name that does not follow the data lets a late scene
// refresh the same file.
enum { FIRST_OF_ALL = 1970, LAST_OF_ALL = 2069 };

static const struct {
    const char *name;
    PeriodRule rule;
} NAMED[] = {
    {"dekad", {.kind = PERIOD_DEKAD}},
    {"month", {PERIOD_MONTHS, .count = 1}},
    {"year", {PERIOD_YEARS, .count = 1}},
    {"all", {PERIOD_RANGE_OF_YEARS, .first = FIRST_OF_ALL, .last = LAST_OF_ALL}},
};

static bool parse_count(const char *text, PeriodRule *rule)
{
    static const char UNITS[] = "dmy";
    static const long MAX_COUNTS[] = {MAX_DAYS, MONTHS, MAX_YEARS};
    char number[PERIOD_TEXT_SIZE];
    long count = 0;
    int length = (int)strlen(text) - 1;
    const char *unit = length > 0 ? strchr(UNITS, tolower((unsigned char)text[length])) : NULL;
    if (!unit || !text_format(number, sizeof number, "%.*s", length, text) ||
        !text_to_long(number, 1, MAX_COUNTS[unit - UNITS], &count))
        return false;
    *rule = (PeriodRule){PERIOD_DAYS + (int)(unit - UNITS), .count = (int)count};
    if (rule->kind == PERIOD_MONTHS && count == MONTHS)
        *rule = (PeriodRule){PERIOD_YEARS, .count = 1};
    return true;
}

static bool parse_range(const char *text, PeriodRule *rule)
{
    char copy[2 * PERIOD_TEXT_SIZE];
    if (!text_format(copy, sizeof copy, "%s", text))
        return false;
    char *rest = copy;
    const char *from = text_trim(strsep(&rest, "/"));
    const char *to = rest ? text_trim(rest) : from;
    int ignored = 0;
    *rule = (PeriodRule){.kind = PERIOD_RANGE_OF_DAYS};
    if (!utc_parse_days(from, &rule->first, &ignored) || !utc_parse_days(to, &ignored, &rule->last))
        return false;
    bool fits = rule->first <= rule->last && rule->last - rule->first < MAX_YEARS * YEAR_UNIT;
    if (strlen(from) == YEAR_DIGITS && strlen(to) == YEAR_DIGITS)
        *rule = (PeriodRule){PERIOD_RANGE_OF_YEARS, .first = rule->first / YEAR_UNIT,
                             .last = rule->last / YEAR_UNIT};
    return fits;
}

bool period_rule_parse(const char *text, PeriodRule *rule)
{
    size_t named = 0;
    while (named < COUNT_OF(NAMED) && strcasecmp(text, NAMED[named].name) != 0)
        named++;
    if (named < COUNT_OF(NAMED))
        *rule = NAMED[named].rule;
    else if (!parse_count(text, rule) && !parse_range(text, rule))
        return false;
    rule->start = JANUARY_FIRST;
    return true;
}

const char *period_rule_format(PeriodRule rule, char out[PERIOD_TEXT_SIZE])
{
    char from[UTC_TEXT_SIZE];
    char to[UTC_TEXT_SIZE];
    rule.start = 0;
    if (rule.kind == PERIOD_RANGE_OF_DAYS)
        text_format(out, PERIOD_TEXT_SIZE, "%s/%s", utc_format_day(rule.first, from),
                    utc_format_day(rule.last, to));
    else if (rule.kind == PERIOD_RANGE_OF_YEARS)
        text_format(out, PERIOD_TEXT_SIZE, "%d/%d", rule.first, rule.last);
    else
        text_format(out, PERIOD_TEXT_SIZE, "%d%c", rule.count, "ddmy"[rule.kind]);
    for (size_t i = 0; i < COUNT_OF(NAMED); i++)
        if (memcmp(&rule, &NAMED[i].rule, sizeof rule) == 0)
            text_format(out, PERIOD_TEXT_SIZE, "%s", NAMED[i].name);
    return out;
}

bool period_start_parse(const char *text, int *start)
{
    double parts[2];
    if (text[strspn(text, ASCII_DIGITS "-")] || !text_to_doubles(text, '-', 2, parts) ||
        MIN(parts[0], parts[1]) < 1 || MAX(parts[0], parts[1]) >= MONTH_UNIT)
        return false;
    *start = (int)parts[0] * MONTH_UNIT + (int)parts[1];
    return utc_is_day(LEAP_YEAR * YEAR_UNIT + *start);
}

static int days_between(int first, int last)
{
    return (int)((utc_start_of_day(last) - utc_start_of_day(first)) / SECONDS_PER_DAY);
}

int day_after(int day, int days)
{
    return utc_day_of(utc_start_of_day(day) + (int64_t)days * SECONDS_PER_DAY);
}

// Months are counted from the January of year 0.
static int month_of(int day)
{
    return day / YEAR_UNIT * MONTHS + day / MONTH_UNIT % MONTH_UNIT - 1;
}

// A month that is too short gives its last day.
static int day_in(int month, int day_of_month)
{
    enum { SHORTEST_MONTH = 28 };
    int day = month / MONTHS * YEAR_UNIT + (month % MONTHS + 1) * MONTH_UNIT + day_of_month;
    while (day % MONTH_UNIT > SHORTEST_MONTH && !utc_is_day(day))
        day--;
    return day;
}

static Period period_of_months(int first_month, int months, int day_of_month)
{
    Period period = {day_in(first_month, day_of_month),
                     day_after(day_in(first_month + months, day_of_month), -1), ""};
    bool is_years = months % MONTHS == 0;
    text_format(period.length, sizeof period.length, "P%d%c", is_years ? months / MONTHS : months,
                is_years ? 'Y' : 'M');
    return period;
}

static Period period_of_days(int first_day, int last_day)
{
    Period period = {first_day, last_day, ""};
    text_format(period.length, sizeof period.length, "P%dD", days_between(first_day, last_day) + 1);
    return period;
}

// Divides `whole` into runs of `days`; run number `last_run` takes all that remains.
static Period run_of_days(Period whole, int days, int last_run, int day)
{
    int run = MIN(days_between(whole.first_day, day) / days, last_run);
    int first = day_after(whole.first_day, run * days);
    return period_of_days(first, run == last_run ? whole.last_day
                                                 : MIN(day_after(first, days - 1), whole.last_day));
}

static Period range_of(PeriodRule rule)
{
    if (rule.kind == PERIOD_RANGE_OF_YEARS)
        return period_of_months(month_of(rule.first * YEAR_UNIT + rule.start),
                                (rule.last - rule.first + 1) * MONTHS, rule.start % MONTH_UNIT);
    int next = day_after(rule.last, 1);
    return next % MONTH_UNIT == rule.first % MONTH_UNIT
               ? period_of_months(month_of(rule.first), month_of(next) - month_of(rule.first),
                                  next % MONTH_UNIT)
               : period_of_days(rule.first, rule.last);
}

Period period_of_day(PeriodRule rule, int day)
{
    int day_of_month = rule.start % MONTH_UNIT;
    int month = month_of(day) - (day < day_in(month_of(day), day_of_month));
    int into_year = (month - month_of(rule.start)) % MONTHS;
    int year_start = month - into_year;
    switch (rule.kind) {
    case PERIOD_DEKAD:
        return run_of_days(period_of_months(month_of(day), 1, 1), DAYS_IN_DEKAD, LAST_DEKAD, day);
    case PERIOD_DAYS:
        return run_of_days(period_of_months(year_start, MONTHS, day_of_month), rule.count, MAX_DAYS,
                           day);
    case PERIOD_MONTHS:
        into_year -= into_year % rule.count;
        return period_of_months(year_start + into_year, MIN(rule.count, MONTHS - into_year),
                                day_of_month);
    case PERIOD_YEARS:
        return period_of_months(year_start - year_start / MONTHS % rule.count * MONTHS,
                                rule.count * MONTHS, day_of_month);
    default:
        return period_has_day(range_of(rule), day) ? range_of(rule) : (Period){0};
    }
}

Period period_of_length(int first_day, const char *length)
{
    char *unit = NULL;
    long count = strtol(length + 1, &unit, 10);
    if (first_day == 0 || count < 1 || count > (long)MAX_YEARS * MAX_DAYS)
        return (Period){0};
    return *unit == 'D'
               ? period_of_days(first_day, day_after(first_day, (int)count - 1))
               : period_of_months(month_of(first_day), (int)count * (*unit == 'Y' ? MONTHS : 1),
                                  first_day % MONTH_UNIT);
}

bool period_has_day(Period period, int day)
{
    return day > 0 && day >= period.first_day && day <= period.last_day;
}

// The end is moved by the day after it, so that February keeps its last day.
Period period_moved(Period period, int years)
{
    int next = day_after(period.last_day, 1);
    period.first_day =
        day_in(month_of(period.first_day) + years * MONTHS, period.first_day % MONTH_UNIT);
    period.last_day = day_after(day_in(month_of(next) + years * MONTHS, next % MONTH_UNIT), -1);
    return period;
}
