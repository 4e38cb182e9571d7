// Breaks from a harmonic model, after Zhu and Woodcock (2014). See decitile-change(7).
#include "change/harmonic.h"
#include "common/select.h"
#include "common/series/observations.h"

enum { DATE, MAGNITUDE, BREAKS, OUTPUTS };

// A model starts on so many observations, over a year.
enum { MIN_HISTORY = 12 };

// A break is a run of observations on one side, each beyond the 99% point of the errors. It must
// last as long as six of Landsat's do, or a late spring in a dense series would be one.
enum { MIN_RUN = 6 };
static const double ERRORS_APART = 2.576, MIN_RUN_YEARS = 0.2, ONSET_ERRORS = 1.645;

// The model is fitted again when it has grown by this factor, and each year.
static const double GROWTH = 4.0 / 3;

typedef struct {
    const Observations *observations;
    Terms *terms;
    double min; // the smallest magnitude that counts
} Change;

// One pixel's valid observations.
typedef struct {
    const Change *change;
    int count;
    int *places;
    float *values, *spare;
    double min_error;
} PixelSeries;

static double year_at(const PixelSeries *series, int at)
{
    return series->change->observations->years[series->places[at]];
}

static double residual_at(const PixelSeries *series, const Harmonic *model, int at)
{
    return series->values[at] - harmonic_predict(model, &series->change->terms[series->places[at]]);
}

static double limit_of(const PixelSeries *series, const Harmonic *model)
{
    return fmax(ERRORS_APART * fmax(model->rmse, series->min_error), series->change->min);
}

static void add(const PixelSeries *series, Harmonic *model, int at)
{
    harmonic_add(model, &series->change->terms[series->places[at]], series->values[at]);
}

// Returns where the history ends, or 0 if there is too little. Missed clouds are left out of it.
static int start_model(const PixelSeries *series, int first, Harmonic *model)
{
    Harmonic rough = {0};
    int end = first;
    while (end < series->count &&
           (end - first < MIN_HISTORY || year_at(series, end - 1) - year_at(series, first) < 1))
        add(series, &rough, end++);
    if (end == series->count)
        return 0;
    harmonic_fit(&rough);
    *model = (Harmonic){0};
    for (int at = first; at < end; at++)
        if (fabs(residual_at(series, &rough, at)) <= limit_of(series, &rough))
            add(series, model, at);
    if (model->count < MIN_HISTORY || model->last_time == model->first_time)
        *model = rough;
    harmonic_fit(model);
    return end;
}

// Returns the median residual of a break that begins here, or NaN.
static float break_at(const PixelSeries *series, const Harmonic *model, int first, double limit)
{
    double side = residual_at(series, model, first) > 0 ? 1 : -1;
    for (int at = first; at < series->count; at++) {
        series->spare[at - first] = (float)residual_at(series, model, at);
        if (side * series->spare[at - first] <= limit)
            break;
        if (at + 1 - first >= MIN_RUN &&
            year_at(series, at) - year_at(series, first) >= MIN_RUN_YEARS)
            return median_of(series->spare, at + 1 - first);
    }
    return NAN;
}

// A gradual change is confirmed only once it is large, but began when it first stood out.
static int onset_of(const PixelSeries *series, const Harmonic *model, int earliest, int at,
                    float magnitude)
{
    double error = fmax(model->rmse, series->min_error);
    while (at > earliest &&
           (magnitude > 0 ? 1 : -1) * residual_at(series, model, at - 1) > ONSET_ERRORS * error)
        at--;
    return at;
}

// Returns where the next break begins, or the count. A lone observation that is far off is skipped.
static int follow(const PixelSeries *series, Harmonic *model, int at, float *magnitude)
{
    static const double OUTLIER_LIMITS = 2;
    int first = at;
    int fitted_count = model->count;
    double fitted_time = model->last_time;
    double limit = limit_of(series, model);
    for (; at < series->count; at++) {
        double distance = fabs(residual_at(series, model, at));
        *magnitude = distance > limit ? break_at(series, model, at, limit) : NAN;
        if (!isnan(*magnitude))
            return onset_of(series, model, first, at, *magnitude);
        if (distance <= OUTLIER_LIMITS * limit)
            add(series, model, at);
        if (model->count >= GROWTH * fitted_count || model->last_time - fitted_time >= 1) {
            harmonic_fit(model);
            fitted_count = model->count;
            fitted_time = model->last_time;
            limit = limit_of(series, model);
        }
    }
    return at;
}

// No error is taken as smaller than the median step from one observation to the next.
static void take_pixel(PixelSeries *series, const Lanes *values, int lane)
{
    static const double ROUNDING = 1e-4;
    series->count = 0;
    for (int i = 0; i < series->change->observations->count; i++) {
        series->places[series->count] = i;
        series->values[series->count] = values[i][lane];
        series->count += !isnan(values[i][lane]);
    }
    for (int i = 1; i < series->count; i++)
        series->spare[i - 1] = fabsf(series->values[i] - series->values[i - 1]);
    if (series->count > MIN_HISTORY)
        series->min_error =
            fmax(median_of(series->spare, series->count - 1), ROUNDING * fabsf(series->values[0]));
}

static void work_on_block(const void *context, void *scratch, const Lanes *values,
                          Lanes *const *results)
{
    const Change *change = context;
    int count = change->observations->count;
    PixelSeries series = {change, .values = scratch, .spare = (float *)scratch + count,
                          .places = (int *)((float *)scratch + 2 * count)};
    for (int lane = 0; lane < LANES; lane++) {
        take_pixel(&series, values, lane);
        Harmonic model;
        float *breaks = &(*results[BREAKS])[lane];
        float *largest = &(*results[MAGNITUDE])[lane];
        for (int at = 0; at < series.count && (at = start_model(&series, at, &model)) > 0;) {
            float magnitude = NAN;
            at = follow(&series, &model, at, &magnitude);
            *breaks = (isnan(*breaks) ? 0 : *breaks) + (float)(at < series.count);
            if (at < series.count && !(fabsf(magnitude) <= fabsf(*largest))) {
                *largest = magnitude;
                (*results[DATE])[lane] = (float)year_at(&series, at);
            }
        }
    }
}

static bool make_cell(Frame *frame)
{
    static const TileEncoding COUNTS = {TILE_UINT8, .scale = 1, .nodata = UINT8_MAX};
    Observations observations;
    if (!observations_open(frame, "values", &observations) ||
        !observations_check_numbers(&observations, frame->error))
        return false;
    int count = observations.count;
    Change change = {&observations, frame_memory(frame, count, sizeof(Terms)),
                     tile_job_number(frame->job, "least")};
    for (int i = 0; i < count; i++)
        change.terms[i] = harmonic_terms(observations.years[i] - observations.years[0],
                                         fmod(observations.years[i], 1));
    Tile *outputs[OUTPUTS] = {frame_output(frame, "date", FLOATS, "date", "year"),
                              frame_output(frame, "magnitude", FLOATS, "magnitude",
                                           tile_tag(observations.model, "UNITS")),
                              frame_output(frame, "count", COUNTS, "count", "breaks")};
    BlockWork work = {&change, count * (2 * sizeof(float) + sizeof(int)), work_on_block, outputs,
                      OUTPUTS};
    return outputs[DATE] && outputs[MAGNITUDE] && outputs[BREAKS] &&
           frame_tag(frame, "INPUT_QUANTITY", tile_tag(observations.model, "QUANTITY")) &&
           observations_map(&observations, &work, frame->error);
}

int main(int argc, char **argv)
{
    return frame_main(argc, argv, (FrameProgram){.cell = make_cell});
}
