// tilerun: makes an algorithm's products, and whatever they need, for the tiles given.
#include "algorithm/describe.h"
#include "algorithm/named_files.h"
#include "algorithm/recipe_select.h"
#include "base/report.h"
#include "cli/cli.h"
#include "cli/console.h"
#include "cli/job_options.h"
#include "exec/credentials.h"
#include "exec/runner.h"

typedef struct {
    CliWords operands, parameters;
    bool lists, describes;
    RunOptions run;
    char keep[PATH_MAX];
} RunArguments;

static void parse_limits(const char *time, const char *memory, Limits *limits)
{
    TileError error;
    limits->seconds = cli_seconds("--time", time, 0);
    if (memory && !limit_parse_memory(memory, &limits->bytes, &error))
        cli_usage_error("--memory: %s", error.message);
}

static void parse_arguments(int argc, char **argv, RunArguments *arguments)
{
    RunOptions *run = &arguments->run;
    const char *jobs = NULL;
    const char *time = NULL;
    const char *memory = NULL;
    bool is_verbose = false;
    const CliOption options[] = {
        {"parameter", 'p', "KEY=VALUE", "set a parameter; sr.aod=0.2 sets a dependency's",
         .list = &arguments->parameters},
        {"archive", 'a', "DIR", "the archive, if not the one that the tiles lie in",
         .text = &run->archive},
        {"jobs", 'j', "N", "run N jobs at once", .text = &jobs},
        {"dry-run", 'n', NULL, "show what would be made, and why", .flag = &run->is_dry_run},
        {"force", 0, NULL, "remake the products even if up to date", .flag = &run->is_forced},
        {"lean", 0, NULL, "keep no intermediate products", .flag = &run->is_lean},
        {"keep", 0, "DIR", "keep each job that fails there, to be run by hand", .text = &run->keep},
        {"time", 0, "LIMIT", "each job's time limit, such as 90s or 2h", .text = &time},
        {"memory", 0, "LIMIT", "each job's memory limit, such as 500M or 8G", .text = &memory},
        {"verbose", 'v', NULL, "show what the programs print", .flag = &is_verbose},
        {"list", 0, NULL, "list the algorithms", .flag = &arguments->lists},
        {"describe", 0, NULL, "show an algorithm's inputs, outputs and parameters",
         .flag = &arguments->describes},
        {0},
    };
    const CliCommand command = {
        "ALGORITHM[@VERSION] [-p KEY=VALUE]... [OPTION]... [TILE...]\n--list\n--describe ALGORITHM",
        "Makes an algorithm's products, and whatever they need, and prints their paths.\n"
        "Any one tile names a job: its scene in its cell. With no TILE, paths come from stdin.",
        options,
    };
    arguments->operands = cli_parse(&command, argc, argv);
    run->echo = is_verbose ? stderr : NULL;
    run->slots = cli_jobs(jobs);
    parse_limits(time, memory, &run->limits);
    TileError error;
    if (run->keep && !named_file_absolute(NULL, run->keep, arguments->keep, &error))
        cli_usage_error("--keep: %s", error.message);
    run->keep = run->keep ? arguments->keep : NULL;
    size_t count = arguments->operands.count;
    if (arguments->lists && (count > 0 || arguments->describes))
        cli_usage_error("--list takes no algorithm");
    if (!arguments->lists && count == 0)
        cli_usage_error("no algorithm given; --list shows them");
    if (arguments->describes && count > 1)
        cli_usage_error("--describe takes one algorithm, and no tiles");
}

// Returns false if the algorithm or its parameters are wrong.
static bool use_algorithm(RecipeCache *recipes, const RunArguments *arguments, TileError *error)
{
    const CliWords *operands = &arguments->operands;
    const Algorithm *algorithm = select_algorithm(recipes->registry, operands->items[0], error);
    const Recipe *recipe = algorithm
                               ? select_recipe(recipes, algorithm, arguments->parameters.items,
                                               arguments->parameters.count, error)
                               : NULL;
    if (recipe && arguments->describes) {
        describe_recipe(recipes, recipe, stdout);
        return true;
    }
    if (!recipe || !recipe_check_complete(recipe, error))
        return false;
    Inputs inputs;
    cli_open_inputs(&inputs, (CliWords){operands->items + 1, operands->count - 1}, "tiles");
    runner_run(recipe, &inputs, &arguments->run);
    return true;
}

int main(int argc, char **argv)
{
    credentials_conceal();
    RunArguments arguments = {0};
    parse_arguments(argc, argv, &arguments);
    TileError error;
    AlgorithmRegistry registry;
    RecipeCache recipes = {.registry = &registry};
    bool loaded = registry_load(&registry, &error);
    if (loaded && arguments.lists)
        describe_registry(&registry, stdout);
    bool ok = loaded && (arguments.lists || use_algorithm(&recipes, &arguments, &error));
    if (!ok)
        report_error(&error);
    recipe_cache_free(&recipes);
    registry_free(&registry);
    int status = console_finish();
    return loaded && !ok ? EXIT_USAGE : status;
}
