#include <inttypes.h>
#include <math.h>

#include "base/columns.h"
#include "base/text.h"
#include "tilesim/print.h"

enum { CELL_SIZE = 128, SIGNIFICANT_DIGITS = 4, MAX_DECIMALS = 2 };

static const char *format_estimate(Estimate estimate, char out[CELL_SIZE])
{
    if (isnan(estimate.mean))
        return "-";
    double digits = floor(log10(fmax(fabs(estimate.mean), 1))) + 1;
    int decimals = (int)fmin(fmax(SIGNIFICANT_DIGITS - digits, 0), MAX_DECIMALS);
    if (estimate.mean == floor(estimate.mean) && !(estimate.margin > 0))
        decimals = 0;
    if (estimate.margin > 0)
        text_format(out, CELL_SIZE, "%.*f +-%.*f", decimals, estimate.mean, decimals,
                    estimate.margin);
    else
        text_format(out, CELL_SIZE, "%.*f", decimals, estimate.mean);
    return out;
}

static bool applies(const Study *study, const StudyRun *baseline, size_t figure)
{
    for (size_t i = 0; i < study->run_count; i++)
        if (!isnan(study_estimate(study, &study->runs[i], baseline, figure).mean))
            return true;
    return false;
}

// The labels are users' text, so they are a row, which the table escapes, under blank headings.
static void print_table(const Study *study, const StudyRun *baseline, FILE *stream)
{
    Column columns[1 + MAX_RUNS];
    Columns table = {.columns = columns, .count = 1 + study->run_count};
    for (size_t i = 0; i < table.count; i++)
        columns[i] = (Column){.heading = "", .is_number = i > 0};
    for (size_t i = 0; i < table.count; i++)
        columns_add(&table, "%s", i > 0 ? study->runs[i - 1].label : "");
    const Figures *figures = study->runs[0].figures;
    for (size_t i = 0; i < figures->count; i++) {
        if (!applies(study, baseline, i))
            continue;
        const Figure *figure = &figures->items[i];
        columns_add(&table, "%s%s%s", figure->name, figure->order ? " " : "",
                    figure->order ? figure->order : "");
        char cell[CELL_SIZE];
        for (const StudyRun *run = study->runs; run < study->runs + study->run_count; run++)
            columns_add(&table, "%s",
                        format_estimate(study_estimate(study, run, baseline, i), cell));
    }
    columns_print(&table, stream);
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
