// The slope of Sen (1968), and the test of Mann and Kendall. See decitile-trend(7).
#include <stdio.h>
#include <time.h>

#include "common/select.h"
#include "common/series/observations.h"

enum { SLOPE, CHANCE, OUTPUTS, MONTHS = 12, MIN_VALUES = 3 };

// The time that a pixel takes grows with the square of their number.
enum { MAX_UNGROUPED = 250 };

typedef enum { SEASONS_AUTO, SEASONS_MONTH, SEASONS_NONE } SeasonRule;

typedef struct {
    int count;
    SeasonRule rule;
    float *times; // in years since the first
    int *months;  // of each observation, counted from the first one's January
    int longest;  // the most values that are compared with each other
    int pairs;
} Trend;

// A run of values that are compared with each other.
typedef struct {
    float *times, *values;
    int count;
} Season;

typedef struct {
    float *slopes;
    int pairs, values;
    double score, variance;
} Kendall;

// With the ties that a value has among the later ones, the terms of a tie's variance add up.
TILE_VECTOR_CLONES static void add_season(const Season *season, Kendall *test)
{
    int count = season->count;
    double tied = 0;
    for (int i = 0; i + 1 < count; i++) {
        const float *times = season->times + i + 1;
        const float *values = season->values + i + 1;
        float *restrict slopes = test->slopes + test->pairs;
        float time = season->times[i], value = season->values[i];
        int score = 0, ties = 0;
        for (int k = 0; k < count - i - 1; k++) {
            slopes[k] = (values[k] - value) / (times[k] - time);
            score += (values[k] > value) - (values[k] < value);
            ties += values[k] == value;
        }
        test->pairs += count - i - 1;
        test->score += score;
        tied += 6.0 * ties * (ties + 2);
    }
    test->variance += (count * (count - 1.0) * (2 * count + 5) - tied) / 18;
    test->values += count > 1 ? count : 0;
}

// A value that joins the last one makes a mean with it.
static void add_value(Season *season, bool joins, float time, float value, int *joined)
{
    *joined = joins ? *joined + 1 : 1;
    int at = joins ? season->count - 1 : season->count++;
    season->times[at] =
        joins ? season->times[at] + (time - season->times[at]) / (float)*joined : time;
    season->values[at] =
        joins ? season->values[at] + (value - season->values[at]) / (float)*joined : value;
}

// A season is needed once some year has two times, and is of use once some month has two years.
static bool needs_seasons(const Trend *trend, const Lanes *values, int lane)
{
    static const float NEARLY_A_YEAR = 0.6F;
    int last = -1;
    int first_in_month[MONTHS] = {0};
    bool is_dense = false, has_pair = false;
    for (int i = 0; i < trend->count; i++) {
        if (isnan(values[i][lane]))
            continue;
        int *first = &first_in_month[trend->months[i] % MONTHS];
        is_dense |= last >= 0 && trend->months[i] != trend->months[last] &&
                    trend->times[i] - trend->times[last] < NEARLY_A_YEAR;
        has_pair |= *first > 0 && *first != trend->months[i] + 1;
        *first = *first > 0 ? *first : trend->months[i] + 1;
        last = i;
    }
    return is_dense && has_pair;
}

// The pixel's own count decides, since its cell's would put seams in the result.
static bool has_too_many(const Trend *trend, const Lanes *values, int lane)
{
    int count = 0;
    for (int i = 0; i < trend->count; i++)
        count += !isnan(values[i][lane]);
    return count > MAX_UNGROUPED;
}

static void test_pixel(const Trend *trend, const Lanes *values, int lane, float *room,
                       Kendall *test)
{
    bool by_month = trend->rule == SEASONS_MONTH ||
                    (trend->rule == SEASONS_AUTO && needs_seasons(trend, values, lane));
    bool joins_month =
        by_month || (trend->rule == SEASONS_AUTO && has_too_many(trend, values, lane));
    Season seasons[MONTHS];
    for (int i = 0; i < MONTHS; i++)
        seasons[i] =
            (Season){room + 2 * i * trend->longest, room + (2 * i + 1) * trend->longest, 0};
    for (int i = 0, last = -1, joined = 0; i < trend->count; i++) {
        if (isnan(values[i][lane]))
            continue;
        bool joins = last >= 0 && (joins_month ? trend->months[i] == trend->months[last]
                                               : trend->times[i] == trend->times[last]);
        add_value(&seasons[by_month ? trend->months[i] % MONTHS : 0], joins, trend->times[i],
                  values[i][lane], &joined);
        last = i;
    }
    for (int i = 0; i < MONTHS; i++)
        if (seasons[i].count > 1)
            add_season(&seasons[i], test);
}

static void work_on_block(const void *context, void *scratch, const Lanes *values,
                          Lanes *const *results)
{
    const Trend *trend = context;
    for (int lane = 0; lane < LANES; lane++) {
        Kendall test = {.slopes = scratch};
        test_pixel(trend, values, lane, test.slopes + trend->pairs, &test);
        if (test.values < MIN_VALUES)
            continue;
        (*results[SLOPE])[lane] = median_of(test.slopes, test.pairs);
        double excess = fmax(fabs(test.score) - 1, 0);
        (*results[CHANCE])[lane] = excess > 0 ? (float)erfc(excess / sqrt(2 * test.variance)) : 1;
    }
}

static bool prepare(Frame *frame, const Observations *observations, Trend *trend)
{
    static const char *const RULES[] = {"auto", "month", "none"};
    int count = observations->count;
    *trend = (Trend){
        count,
        (SeasonRule)word_index(tile_job_parameter(frame->job, "season"), RULES, COUNT_OF(RULES)),
        .times = frame_memory(frame, count, sizeof(float)),
        frame_memory(frame, count, sizeof(int))};
    if (trend->rule == SEASONS_NONE && count > MAX_UNGROUPED)
        return tile_fail(
            frame->error,
            "season=none takes %d dates at most, and there are %d; take the trend of a composite",
            MAX_UNGROUPED, count);
    int first_year = 0;
    for (int i = 0; i < count; i++) {
        struct tm date;
        gmtime_r(&(time_t){(time_t)round(tile_job_period(frame->job).start +
                                         observations->days[i] * SECONDS_A_DAY)},
                 &date);
        first_year = i == 0 ? date.tm_year : first_year;
        trend->months[i] = (date.tm_year - first_year) * MONTHS + date.tm_mon;
        trend->times[i] = (float)(observations->years[i] - observations->years[0]);
    }
    trend->longest =
        count > MAX_UNGROUPED ? (int)fmax(trend->months[count - 1] + 1, MAX_UNGROUPED) : count;
    trend->pairs = trend->longest * (trend->longest - 1) / 2;
    return true;
}

static bool make_cell(Frame *frame)
{
    Observations observations;
    Trend trend;
    if (!observations_open(frame, "values", &observations) ||
        !observations_check_numbers(&observations, frame->error) ||
        !prepare(frame, &observations, &trend))
        return false;
    const Tile *model = observations.model;
    const char *own = tag_is(model, "QUANTITY", "date") ? "days" : tile_tag(model, "UNITS");
    char units[2 * NUMBER_SIZE];
    snprintf(units, sizeof units, "%.40s/year", own ? own : "1");
    Tile *outputs[OUTPUTS] = {frame_output(frame, "slope", FLOATS, "slope", units),
                              frame_output(frame, "p", FLOATS, "probability", "1")};
    BlockWork work = {&trend, (trend.pairs + (size_t)2 * MONTHS * trend.longest) * sizeof(float),
                      work_on_block, outputs, OUTPUTS};
    return outputs[SLOPE] && outputs[CHANCE] &&
           frame_tag(frame, "INPUT_QUANTITY", tile_tag(model, "QUANTITY")) &&
           observations_map(&observations, &work, frame->error);
}

int main(int argc, char **argv)
{
    return frame_main(argc, argv, (FrameProgram){.cell = make_cell});
}
