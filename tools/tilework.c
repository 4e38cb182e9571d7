// tilework: runs the jobs of orders on this machine.
#include <string.h>

#include "algorithm/manifest.h"
#include "base/report.h"
#include "base/text.h"
#include "base/tokens.h"
#include "cli/cli.h"
#include "cli/console.h"
#include "cli/job_options.h"
#include "exec/credentials.h"
#include "worker/worker.h"

enum { MAX_NAME = 255 };
static const double MAX_COST = 1e9;

// The options that need more than copying.
typedef struct {
    const char *jobs, *memory, *cost, *idle, *time_limit;
} WorkTexts;

static void check_text(const char *option, const char *text)
{
    if (!text)
        return;
    json_t *as_utf8 = json_string(text);
    bool is_text = as_utf8 && *text && strlen(text) <= MAX_NAME;
    json_decref(as_utf8);
    if (!is_text)
        cli_usage_error("%s: expected 1 to %d bytes of UTF-8 text", option, MAX_NAME);
}

static void parse_texts(const WorkTexts *texts, WorkerOptions *worker)
{
    TileError error;
    check_text("--name", worker->name);
    check_text("--pilot", worker->pilot);
    cli_check_tags(worker->tags);
    worker->cores = texts->jobs ? cli_jobs(texts->jobs) : 0;
    if (texts->memory && !limit_parse_memory(texts->memory, &worker->memory_bytes, &error))
        cli_usage_error("--memory: %s", error.message);
    if (texts->cost)
        worker->cost = cli_number("--cost", texts->cost, 0, MAX_COST);
    worker->ends_when_idle = texts->idle != NULL;
    if (texts->idle && strcmp(texts->idle, "0") != 0)
        worker->idle_seconds = cli_seconds("--idle-exit", texts->idle, 0);
    worker->time_limit = cli_seconds("--time-limit", texts->time_limit, 0);
}

static void parse_arguments(int argc, char **argv, CatalogChoice *choice, WorkerOptions *worker)
{
    WorkTexts texts = {0};
    const CliOption options[] = {
        {"name", 0, "NODE", "the node's name (default: the host's)", .text = &worker->name},
        {"tags", 0, "T,...", "what orders may ask of it, such as gpu", .list = &worker->tags},
        {"jobs", 'j', "N", "use N cores (default: all that it may use)", .text = &texts.jobs},
        {"memory", 0, "LIMIT", "for all jobs together, such as 8G", .text = &texts.memory},
        {"cost", 0, "PRICE", "of a core-hour (default: 0)", .text = &texts.cost},
        {"until-empty", 0, NULL, "end when no job is left that it could run",
         .flag = &worker->ends_when_empty},
        {"idle-exit", 0, "SECONDS", "end after so long with no job", .text = &texts.idle},
        {"time-limit", 0, "SECONDS", "take only jobs that end in time, and leave before then",
         .text = &texts.time_limit},
        {"pilot", 0, "ID", "its job in the batch system, for tilescale", .text = &worker->pilot},
        {"verbose", 'v', NULL, "print a line for each job", .flag = &worker->is_verbose},
        CATALOG_OPTIONS(*choice),
        {0},
    };
    const CliCommand command = {
        "[--name NODE] [--tags T,...] [--until-empty] [--idle-exit SECONDS] [OPTION]...",
        "Runs the jobs of orders on this machine.\n"
        "After SIGTERM it lets the running jobs finish; after a second, or Ctrl-C, it hands them "
        "back.",
        options,
    };
    CliWords operands = cli_parse(&command, argc, argv);
    catalog_choose(choice);
    if (operands.count > 0)
        cli_usage_error("takes no operands; submit work with tileorder");
    parse_texts(&texts, worker);
}

int main(int argc, char **argv)
{
    credentials_conceal();
    CatalogChoice choice = {0};
    WorkerOptions options = {0};
    parse_arguments(argc, argv, &choice, &options);
    Archive archive;
    Catalog catalog = {0};
    TileError error;
    if (!open_archive(choose_archive(choice.archive), &archive, &error) ||
        !catalog_open(&catalog, choice.url, &archive, CATALOG_USE, &error) ||
        !worker_run(&catalog, &options, &error))
        report_error(&error);
    catalog_close(&catalog);
    return console_finish();
}
