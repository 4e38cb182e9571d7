#include "sim/print.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/text.h"

enum { CELL_SIZE = 128, SIGNIFICANT_DIGITS = 4, MOST_DECIMALS = 2, GAP = 2 };

static const char *format_estimate(Estimate estimate, char out[CELL_SIZE])
{
    if (isnan(estimate.mean))
        return "-";
    double digits = floor(log10(fmax(fabs(estimate.mean), 1))) + 1;
    int decimals = (int)fmin(fmax(SIGNIFICANT_DIGITS - digits, 0), MOST_DECIMALS);
    if (estimate.mean == floor(estimate.mean) && !(estimate.margin > 0))
        decimals = 0;
    if (estimate.margin > 0)
        text_format(out, CELL_SIZE, "%.*f +-%.*f", decimals, estimate.mean, decimals,
                    estimate.margin);
    else
        text_format(out, CELL_SIZE, "%.*f", decimals, estimate.mean);
    return out;
}

static const char *format_name(const Figure *figure, char out[CELL_SIZE])
{
    text_format(out, CELL_SIZE, "%s%s%s", figure->name, figure->order ? " " : "",
                figure->order ? figure->order : "");
    return out;
}

static bool applies(const Study *study, const StudyRun *baseline, size_t figure)
{
    for (size_t i = 0; i < study->run_count; i++)
        if (!isnan(study_estimate(study, &study->runs[i], baseline, figure).mean))
            return true;
    return false;
}

static size_t wider(size_t width, const char *text)
{
    return strlen(text) > width ? strlen(text) : width;
}

static void print_table(const Study *study, const StudyRun *baseline, FILE *stream)
{
    const Figures *figures = study->runs[0].figures;
    char cell[CELL_SIZE];
    size_t name_width = 0, width = 0;
    for (size_t figure = 0; figure < figures->count; figure++) {
        name_width = wider(name_width, format_name(&figures->items[figure], cell));
        for (const StudyRun *run = study->runs; run < study->runs + study->run_count; run++)
            width = wider(wider(width, run->label),
                          format_estimate(study_estimate(study, run, baseline, figure), cell));
    }
    fprintf(stream, "%*s", (int)name_width, "");
    for (const StudyRun *run = study->runs; run < study->runs + study->run_count; run++)
        fprintf(stream, "%*s", (int)width + GAP, run->label);
    fputc('\n', stream);
    for (size_t figure = 0; figure < figures->count; figure++) {
        if (!applies(study, baseline, figure))
            continue;
        fprintf(stream, "%-*s", (int)name_width, format_name(&figures->items[figure], cell));
        for (const StudyRun *run = study->runs; run < study->runs + study->run_count; run++)
            fprintf(stream, "%*s", (int)width + GAP,
                    format_estimate(study_estimate(study, run, baseline, figure), cell));
        fputc('\n', stream);
    }
}

void study_print_text(const Study *study, const char *scenario_name, FILE *stream)
{
    if (study->seed_count == 1)
        fprintf(stream, "%s, seed %" PRIu64 "\n", scenario_name, study->first_seed);
    else
        fprintf(stream, "%s, means of seeds %" PRIu64 " to %" PRIu64 " with 95%% intervals\n",
                scenario_name, study->first_seed, study->first_seed + study->seed_count - 1);
    print_table(study, NULL, stream);
    if (!study->baseline)
        return;
    fprintf(stream, "\nas a percentage of %s, seed by seed\n", study->baseline->label);
    print_table(study, study->baseline, stream);
}
