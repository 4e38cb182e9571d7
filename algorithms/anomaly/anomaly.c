// How a period differs from the same period of other years. See decitile-anomaly(7).
#include <stdlib.h>
#include <time.h>

#include "common/series/observations.h"

enum { ANOMALY, SCORE, OUTPUTS, FIRST_YEAR = 1900, MIN_YEARS_FOR_SCORE = 3 };

typedef struct {
    int count;
    int *years; // of each observation, counted from the job's own
    bool is_own_in_baseline;
} Anomaly;

// As the number MMDD.
static int month_and_day(const struct tm *date)
{
    return (date->tm_mon + 1) * 100 + date->tm_mday;
}

// In years that begin on a month and day.
static int year_of(double seconds, int start)
{
    struct tm date;
    gmtime_r(&(time_t){(time_t)seconds}, &date);
    return FIRST_YEAR + date.tm_year - (month_and_day(&date) < start);
}

static void find_years(Frame *frame, const Observations *observations, Anomaly *anomaly)
{
    enum { LEAP_DAY = 229 };
    double start = tile_job_period(frame->job).start;
    struct tm first;
    gmtime_r(&(time_t){(time_t)start}, &first);
    int first_day = month_and_day(&first) - (month_and_day(&first) == LEAP_DAY);
    *anomaly =
        (Anomaly){observations->count, frame_memory(frame, observations->count, sizeof(int)), true};
    for (int i = 0; i < observations->count; i++)
        anomaly->years[i] =
            year_of(round(start + observations->days[i] * SECONDS_A_DAY), first_day) -
            year_of(start, first_day);
    char *rest = NULL;
    long month = strtol(tile_job_parameter(frame->job, "start"), &rest, 10);
    int own = year_of(start, (int)(month * 100 + strtol(rest + 1, NULL, 10)));
    long from = strtol(tile_job_parameter(frame->job, "baseline"), &rest, 10);
    if (*rest == '/')
        anomaly->is_own_in_baseline = own >= from && own <= strtol(rest + 1, NULL, 10);
}

// The mean and the squares are updated year by year, by the method of Welford (1962).
TILE_VECTOR_CLONES static void work_on_block(const void *context, void *scratch,
                                             const Lanes *values, Lanes *const *results)
{
    (void)scratch;
    const Anomaly *anomaly = context;
    float *restrict own = *results[ANOMALY];
    Lanes years = {0}, mean = {0}, squares = {0};
    for (int i = 0; i < anomaly->count;) {
        int year = anomaly->years[i];
        bool is_in_baseline = year != 0 || anomaly->is_own_in_baseline;
        double sums[LANES] = {0};
        Lanes counts = {0};
        for (; i < anomaly->count && anomaly->years[i] == year; i++) {
            for (int lane = 0; lane < LANES; lane++) {
                sums[lane] += isnan(values[i][lane]) ? 0 : values[i][lane];
                counts[lane] += isnan(values[i][lane]) ? 0 : 1;
            }
        }
        for (int lane = 0; lane < LANES; lane++) {
            float value = (float)(sums[lane] / counts[lane]);
            bool does_count = is_in_baseline & (counts[lane] > 0);
            float change = value - mean[lane];
            own[lane] = year == 0 ? value : own[lane];
            years[lane] += does_count ? 1 : 0;
            mean[lane] += does_count ? change / years[lane] : 0;
            squares[lane] += does_count ? change * (value - mean[lane]) : 0;
        }
    }
    // A year is no baseline for itself.
    float min = anomaly->is_own_in_baseline ? 2 : 1;
    for (int lane = 0; lane < LANES; lane++) {
        own[lane] = years[lane] >= min ? own[lane] - mean[lane] : NAN;
        (*results[SCORE])[lane] = years[lane] >= MIN_YEARS_FOR_SCORE
                                      ? own[lane] / sqrtf(squares[lane] / (years[lane] - 1))
                                      : NAN;
    }
}

static bool make_cell(Frame *frame)
{
    Observations observations;
    Anomaly anomaly;
    if (!observations_open(frame, "values", &observations) ||
        !observations_check_numbers(&observations, frame->error))
        return false;
    find_years(frame, &observations, &anomaly);
    Tile *outputs[OUTPUTS] = {
        frame_output(frame, "anomaly", FLOATS, "anomaly", tile_tag(observations.model, "UNITS")),
        frame_output(frame, "z", FLOATS, "z", "1")};
    return outputs[ANOMALY] && outputs[SCORE] &&
           frame_tag(frame, "INPUT_QUANTITY", tile_tag(observations.model, "QUANTITY")) &&
           observations_map(&observations,
                            &(BlockWork){&anomaly, 0, work_on_block, outputs, OUTPUTS},
                            frame->error);
}

int main(int argc, char **argv)
{
    return frame_main(argc, argv, (FrameProgram){.cell = make_cell});
}
