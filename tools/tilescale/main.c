// tilescale: starts workers when there is work, and lets them go when there is none.
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "algorithm/manifest.h"
#include "base/cpu.h"
#include "base/report.h"
#include "base/text.h"
#include "base/tokens.h"
#include "cli/cli.h"
#include "cli/console.h"
#include "cli/job_options.h"
#include "tilescale/pilot_list.h"
#include "tilescale/scaler.h"

enum { MAX_PILOTS = 100000, MAX_CORES = 4096, POOL_NAME_SIZE = 128 };
enum { DEFAULT_SLURM_PILOTS = 32, DEFAULT_CLOUD_PILOTS = 8 };
enum { DEFAULT_INTERVAL = 5, DEFAULT_BOOT_SECONDS = 600, DEFAULT_CLOUD_AFTER = 60 };
enum { SECONDS_PER_MINUTE = 60, MAX_INTERVAL = 600 };
static const double MIN_INTERVAL = 0.1, MAX_COST = 1e9;

typedef struct {
    CatalogChoice choice;
    ScalerOptions scaler;
    bool lists;
    char default_pool[POOL_NAME_SIZE];
} ScaleArguments;

// The options that need more than copying.
typedef struct {
    const char *backend, *min, *max, *cores, *memory, *time, *boot, *interval;
    const char *start, *stop, *cloud_max, *cloud_after;
    CliWords tags;
} ScaleTexts;

static int parse_count(const char *option, const char *text, long min, long max, int otherwise)
{
    long count = otherwise;
    if (text && !text_to_long(text, min, max, &count))
        cli_usage_error("%s %s: expected a whole number from %ld to %ld", option, text, min, max);
    return (int)count;
}

// To sbatch a bare number is minutes, and to our other tools it is seconds.
static double parse_time_limit(const char *text)
{
    double hours_minutes_seconds[3];
    double number = 0;
    if (text && text_to_double(text, &number))
        cli_usage_error("--time %s: add the unit, as in 90m or 2h", text);
    if (!text ||
        !text_to_doubles(text, ':', COUNT_OF(hours_minutes_seconds), hours_minutes_seconds))
        return cli_seconds("--time", text, 0);
    for (size_t i = 0; i < COUNT_OF(hours_minutes_seconds); i++)
        number = number * SECONDS_PER_MINUTE + hours_minutes_seconds[i];
    if (number < 1 || strchr(text, '-'))
        cli_usage_error("--time %s: expected a time such as 90m, 2h or 2:00:00", text);
    return number;
}

static StringList parse_command(const char *option, const char *text)
{
    TileError error;
    StringList words = {0};
    if (text && !words_split_command(text, &words, &error))
        cli_usage_error("%s: %s", option, error.message);
    if (text && words.count == 0)
        cli_usage_error("%s: expected a program", option);
    return words;
}

static StringList parse_tags(CliWords lists)
{
    StringList tags = {0};
    cli_check_tags(lists);
    for (size_t i = 0; i < lists.count; i++)
        list_add_words(&tags, lists.items[i], LIST_SEPARATORS);
    return tags;
}

static void check_combination(const ScaleTexts *texts, const ScalerOptions *scaler)
{
    bool is_slurm = scaler->backend == BACKEND_SLURM;
    if (!is_slurm && (scaler->partition || scaler->account || scaler->script ||
                      scaler->sbatch_options.count > 0 || scaler->takes_whole_nodes))
        cli_usage_error("--partition, --account, --exclusive, --sbatch and --script need "
                        "--backend slurm");
    if (scaler->backend == BACKEND_LOCAL && (texts->start || texts->stop))
        cli_usage_error("--start and --stop need --backend command or slurm");
    if (!texts->start != !texts->stop || (scaler->backend == BACKEND_COMMAND && !texts->start))
        cli_usage_error("give both --start and --stop, the programs that start and stop a machine");
    if ((texts->cloud_max || texts->cloud_after) && !(is_slurm && texts->start))
        cli_usage_error("--cloud-max and --cloud-after need --backend slurm, --start and --stop");
    if (scaler->takes_whole_nodes && texts->cores)
        cli_usage_error("--exclusive takes all of a node's cores, so leave --cores out");
    for (size_t i = 0; i < scaler->sbatch_options.count; i++)
        if (scaler->sbatch_options.items[i][0] != '-')
            cli_usage_error(
                "--sbatch: expected one option with its value, as in --sbatch=--qos=low");
}

// Local pilots share the host's CPUs between them.
static void parse_sizes(const ScaleTexts *texts, ScalerOptions *scaler)
{
    scaler->cores = parse_count("--cores", texts->cores, 1, MAX_CORES, 0);
    scaler->min = parse_count("--min", texts->min, 0, MAX_PILOTS, 0);
    int max = scaler->backend == BACKEND_SLURM ? DEFAULT_SLURM_PILOTS : DEFAULT_CLOUD_PILOTS;
    if (scaler->backend == BACKEND_LOCAL)
        max = scaler->cores > 0 ? (int)fmax(floor((double)cpu_count() / scaler->cores), 1) : 1;
    scaler->max = parse_count("--max", texts->max, 0, MAX_PILOTS, (int)fmax(max, scaler->min));
    if (scaler->min > scaler->max)
        cli_usage_error("--min %d is above --max %d", scaler->min, scaler->max);
    if (scaler->backend == BACKEND_LOCAL && scaler->cores == 0)
        scaler->cores = (int)ceil(cpu_count() / fmax(scaler->max, 1));
    scaler->cloud_max =
        parse_count("--cloud-max", texts->cloud_max, 0, MAX_PILOTS, DEFAULT_CLOUD_PILOTS);
}

static void check_pool_name(const char *name)
{
    size_t length = strspn(name, ASCII_LETTERS_AND_DIGITS "._-@");
    if (length == 0 || length >= POOL_NAME_SIZE || name[length])
        cli_usage_error("--pool: expected up to %d ASCII letters, digits, dots, -, _ and @",
                        POOL_NAME_SIZE - 1);
}

static const char *default_pool(BackendKind backend, char out[POOL_NAME_SIZE])
{
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, sizeof host - 1);
    text_format(out, POOL_NAME_SIZE, "local@%s", host);
    return backend == BACKEND_LOCAL ? out : BACKEND_NAMES[backend];
}

static void parse_texts(const ScaleTexts *texts, ScaleArguments *arguments)
{
    ScalerOptions *scaler = &arguments->scaler;
    TileError error;
    if (!texts->backend)
        cli_usage_error("say where pilots run: --backend slurm, local or command");
    scaler->backend =
        (BackendKind)cli_choice("--backend", texts->backend, BACKEND_NAMES, BACKEND_COUNT);
    check_combination(texts, scaler);
    parse_sizes(texts, scaler);
    if (texts->memory && !limit_parse_memory(texts->memory, &scaler->memory_bytes, &error))
        cli_usage_error("--memory: %s", error.message);
    if (scaler->cost)
        cli_number("--cost", scaler->cost, 0, MAX_COST);
    scaler->time_limit = parse_time_limit(texts->time);
    scaler->boot_seconds = cli_seconds("--boot-time", texts->boot, DEFAULT_BOOT_SECONDS);
    scaler->cloud_after_seconds =
        cli_seconds("--cloud-after", texts->cloud_after, DEFAULT_CLOUD_AFTER);
    scaler->interval_seconds =
        texts->interval ? cli_number("--interval", texts->interval, MIN_INTERVAL, MAX_INTERVAL)
                        : DEFAULT_INTERVAL;
    scaler->start = parse_command("--start", texts->start);
    scaler->stop = parse_command("--stop", texts->stop);
    scaler->tags = parse_tags(texts->tags);
    if (!scaler->pool)
        scaler->pool = default_pool(scaler->backend, arguments->default_pool);
    if (!scaler->partition)
        scaler->partition = getenv("SBATCH_PARTITION");
    scaler->is_verbose |= !scaler->runs_once || isatty(STDERR_FILENO);
}

static void parse_arguments(int argc, char **argv, ScaleArguments *arguments)
{
    ScalerOptions *scaler = &arguments->scaler;
    ScaleTexts texts = {0};
    const CliOption options[] = {
        {"backend", 0, "slurm|local|command", "where pilots run", .text = &texts.backend},
        {"min", 0, "N", "keep N pilots even with no work (default: 0)", .text = &texts.min},
        {"max", 0, "N", "have at most N (default: slurm 32, local 1, command 8)",
         .text = &texts.max},
        {"once", 0, NULL, "look once and end, for cron", .flag = &scaler->runs_once},
        {"interval", 0, "SECONDS", "between looks (default: 5)", .text = &texts.interval},
        {"pool", 0, "NAME", "tells apart several pools of one catalogue", .text = &scaler->pool},
        {"list", 0, NULL, "show the pilots, and end", .flag = &arguments->lists},
        {"cores", 0, "N", "of a pilot", .text = &texts.cores},
        {"memory", 0, "LIMIT", "of a pilot, such as 16G", .text = &texts.memory},
        {"time", 0, "LIMIT", "of a pilot, such as 2h or 2:00:00", .text = &texts.time},
        {"tags", 0, "T,...", "what orders may ask of the pilots", .list = &texts.tags},
        {"cost", 0, "PRICE", "of a pilot's core-hour", .text = &scaler->cost},
        {"boot-time", 0, "LIMIT", "for a pilot to register (default: 10m)", .text = &texts.boot},
        {"logs", 0, "DIR", "for pilots' output (default: ARCHIVE/.pilots)", .text = &scaler->logs},
        {"partition", 0, "NAME,...", "Slurm's partition", .text = &scaler->partition},
        {"account", 0, "NAME", "Slurm's account", .text = &scaler->account},
        {"exclusive", 0, NULL, "ask Slurm for whole nodes", .flag = &scaler->takes_whole_nodes},
        {"sbatch", 0, "OPTION", "pass an option to sbatch", .list = &scaler->sbatch_options},
        {"script", 0, "FILE", "the job script, if not the usual one", .text = &scaler->script},
        {"start", 0, "COMMAND", "starts a machine; with slurm, when that is full",
         .text = &texts.start},
        {"stop", 0, "COMMAND", "stops it", .text = &texts.stop},
        {"cloud-max", 0, "N", "at most N such machines beside Slurm (default: 8)",
         .text = &texts.cloud_max},
        {"cloud-after", 0, "LIMIT", "how long Slurm may keep work waiting (default: 60s)",
         .text = &texts.cloud_after},
        {"verbose", 'v', NULL, "with --once, say what is done", .flag = &scaler->is_verbose},
        CATALOG_OPTIONS(arguments->choice),
        {0},
    };
    const CliCommand command = {
        "--backend slurm|local|command [--min N] [--max N] [--once] [OPTION]...\n--list [--pool "
        "NAME]",
        "Starts workers, called pilots, when there is work, and lets them go when there is none.",
        options,
    };
    CliWords operands = cli_parse(&command, argc, argv);
    catalog_choose(&arguments->choice);
    if (operands.count > 0)
        cli_usage_error("takes no operands; submit work with tileorder");
    if (scaler->pool)
        check_pool_name(scaler->pool);
    if (!arguments->lists)
        parse_texts(&texts, arguments);
}

// The pilots stay, and all that is known of them is in the catalogue.
static void end_service(int signal)
{
    (void)signal;
    _exit(EXIT_DONE);
}

int main(int argc, char **argv)
{
    static ScaleArguments arguments; // its lists live until exit
    parse_arguments(argc, argv, &arguments);
    if (!arguments.lists && !arguments.scaler.runs_once)
        signal(SIGTERM, end_service);
    signal(SIGCHLD, SIG_DFL);
    Archive archive;
    Catalog catalog = {0};
    TileError error;
    if (!open_archive(choose_archive(arguments.choice.archive), &archive, &error) ||
        !catalog_open(&catalog, arguments.choice.url, &archive, CATALOG_USE, &error) ||
        !(arguments.lists
              ? pilot_list_print(&catalog.database, arguments.scaler.pool, stdout, &error)
              : scaler_run(&catalog, &arguments.scaler, &error)))
        report_error(&error);
    catalog_close(&catalog);
    return console_finish();
}
