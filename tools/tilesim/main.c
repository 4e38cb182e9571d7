// tilesim: what a cluster would do with a load of work, under production's own policies.
#include <limits.h>

#include "base/report.h"
#include "base/text.h"
#include "cli/console.h"
#include "tilesim/print.h"

enum { FORMAT_TEXT, FORMAT_JSON };

static const char *const FORMATS[] = {"text", "json"};

static StudyRequest request;
static const char *seed_text = "1", *seeds_text = "1", *format_text = "text", *jobs_text;

static const CliOption OPTIONS[] = {
    {"policy", 0, "POLICY", "combined, task, node, fifo, round-robin or all",
     .text = &request.policies},
    {"case", 0, "NAME,...", "run these of the scenario's cases; all for every one",
     .text = &request.cases},
    {"set", 0, "KEY=VALUE", "change a setting, or a section's NAME.KEY", .list = &request.changes},
    {"seed", 0, "N", "the first seed (default: 1)", .text = &seed_text},
    {"seeds", 0, "N", "give means of N seeds, with 95% intervals", .text = &seeds_text},
    {"against", 0, "RUN", "also give each figure as a percentage of this run's",
     .text = &request.against},
    {"format", 0, "text|json", "a table (default), or one JSON object", .text = &format_text},
    {"jobs", 'j', "N", "runs at once (default: the CPUs)", .text = &jobs_text},
    {0},
};

static const CliCommand COMMAND = {
    .usage = "[OPTION...] SCENARIO",
    .summary = "Simulate a cluster under the scheduler that production uses. SCENARIO is a file,\n"
               "or mixed-cluster, unreliable-grid, bursty-day or many-sites.",
    .options = OPTIONS,
};

static long whole_number(const char *option, const char *text, long min, long max)
{
    long number;
    if (!text_to_long(text, min, max, &number))
        cli_usage_error("%s %s: expected a whole number from %ld to %ld", option, text, min, max);
    return number;
}

static bool run_and_print(Study *study, const char *name, int format, int threads, TileError *error)
{
    if (!study_run(study, threads, error))
        return fail_within(error, "%s", name);
    // The progress line must go before the figures come.
    if (console_finish() != EXIT_DONE)
        return true;
    if (format == FORMAT_JSON)
        return study_print_json(study, name, stdout, error);
    study_print_text(study, name, stdout);
    return true;
}

int main(int argc, char **argv)
{
    CliWords operands = cli_parse(&COMMAND, argc, argv);
    if (operands.count != 1)
        cli_usage_error("give one scenario, such as mixed-cluster");
    int format = cli_choice("--format", format_text, FORMATS, COUNT_OF(FORMATS));
    int threads = cli_jobs(jobs_text);
    request.first_seed = (uint64_t)whole_number("--seed", seed_text, 0, LONG_MAX);
    request.seed_count = (size_t)whole_number("--seeds", seeds_text, 1, MAX_SEEDS);

    TileError error;
    Study study = {0};
    bool is_misuse = false;
    ScenarioFile *file = scenario_file_read(operands.items[0], &error);
    bool ok = file && study_plan(&study, file, &request, &is_misuse, &error) &&
              run_and_print(&study, operands.items[0], format, threads, &error);
    study_free(&study);
    scenario_file_free(file);
    if (is_misuse)
        cli_usage_error("%s", error.message);
    if (!ok)
        report_error(&error);
    return console_finish();
}
