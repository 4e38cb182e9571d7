// tileorder: places orders for the workers, follows them and steers them.
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/report.h"
#include "base/text.h"
#include "catalog/filter.h"
#include "cluster/order/listed.h"
#include "cluster/order/order.h"
#include "cluster/order/show.h"
#include "cluster/order/wait.h"
#include "cluster/queue.h"
#include "cluster/site/site_submit.h"
#include "cluster/work/worker.h"

// The options that become keys of a request. They go to it as typed, and the catalogue checks them.
typedef struct {
    FilterOptions filters;
    const char *name, *account, *priority, *deadline, *retries, *least;
    CliWords tags;
    const char *resampling, *dem, *datum, *geoid, *height, *nodata, *compress, *settle, *most_files;
    const char *date, *band_names, *quantity, *sun, *view;
    bool force;
} Typed;

typedef struct {
    CatalogChoice choice;
    Typed typed;
    CliWords parameters, sweep, operands;
    const char *file, *then, *format, *states, *timeout, *jobs;
    bool is_dry_run, defers, is_federated, works, only_new;
    const CliOption *options;
    Request *request;
    long id;
    Catalog catalog;
    bool is_misused;
} Call;

// Sets of options, as their names between spaces.
#define SERVICE " name priority deadline tags retries least "
#define PLACING SERVICE "account parameter sweep dry-run defer "
#define SCENES " bbox region level bands satellite sensor id "
#define FILTERS                                                                                    \
    SCENES "point cell from to provisional max-cloud min-valid limit product collection "
#define CUTTING                                                                                    \
    SCENES "resampling dem dem-datum geoid height nodata compress settle max-files force date "    \
           "band-names quantity sun view "

static bool is_among(const char *names, const CliOption *option)
{
    char word[REQUEST_KEY_SIZE];
    text_format(word, sizeof word, " %s ", option->name);
    return strstr(names, word) != NULL;
}

static void take_options(const Call *call, const char *names, json_t *object)
{
    TileError error;
    for (const CliOption *option = call->options; option->name; option++)
        if (is_among(names, option) && !request_take_option(object, option, &error))
            cli_usage_error("%s", error.message);
}

static bool open_catalog(Call *call, bool needs_archive, TileError *error)
{
    if (needs_archive)
        call->choice.archive = archive_choose(call->choice.archive);
    return catalog_open_chosen(&call->catalog, &call->choice, CATALOG_USE, error);
}

static void begin_request(Call *call, const char *algorithm)
{
    TileError error;
    call->request = call->file ? request_read(call->file, &error) : json_object();
    if (!call->request || !request_take_parameters(call->request, call->parameters, &error) ||
        !request_take_sweep(call->request, call->sweep, &error))
        cli_usage_error("%s", error.message);
    if (algorithm && json_object_set_new(call->request, "algorithm", json_string(algorithm)) != 0)
        cli_usage_error("the algorithm's name is not UTF-8 text");
    if (call->is_dry_run && call->defers)
        cli_usage_error("give -n or --defer, not both");

    if (call->is_federated && (call->defers || json_object_get(call->request, "cut")))
        cli_usage_error("--federated goes neither with --defer nor with cutting");

    take_options(call, SERVICE "account ", call->request);
}

static bool submit_checked(Call *call, TileError *error)
{
    Catalog *catalog = &call->catalog;
    if (call->is_federated)
        return site_submit(catalog, call->request, call->is_dry_run ? stdout : NULL, &call->id,
                           &call->is_misused, error);
    if (call->is_dry_run)
        return order_preview(catalog, call->request, stdout, &call->is_misused, error);
    return call->defers ? order_defer(catalog, call->request, &call->id, error)
                        : order_submit(catalog, call->request, &call->id, &call->is_misused, error);
}

static bool place(Call *call, TileError *error)
{
    Catalog *catalog = &call->catalog;
    if (!open_catalog(call, !call->defers, error))
        return false;
    if (!order_check(catalog, call->request, &call->is_misused, error))
        return call->file && call->is_misused ? fail_within(error, "%s", call->file) : false;
    if (!submit_checked(call, error))
        return false;
    char id[NUMBER_TEXT_SIZE];
    text_format(id, sizeof id, "%ld", call->id);
    if (!call->is_dry_run)
        report_result(id);
    return true;
}

static bool has_filter(const Call *call)
{
    for (const CliOption *option = call->options; option->name; option++)
        if (cli_is_given(option) && is_among(FILTERS, option))
            return true;
    return false;
}

static bool run_submit(Call *call, TileError *error)
{
    static char listed_archive[PATH_MAX];
    CliWords words = call->operands;
    if (words.count == 1 && !call->file && text_ends_with_any_case(words.items[0], ".json"))
        call->file = words.items[--words.count];
    if (words.count == 0 && !call->file)
        cli_usage_error("no algorithm given; `tilerun --list` shows them");
    begin_request(call, words.count > 0 ? words.items[0] : NULL);
    take_options(call, FILTERS, call->request);
    if (words.count == 1 && !call->file && !has_filter(call) && listed_input_waits())
        cli_usage_error("add - to order the tiles on standard input, or </dev/null to order all");
    if (words.count > 1) {
        if (!listed_tiles((CliWords){words.items + 1, words.count - 1}, call->is_federated,
                          call->request, listed_archive, error))
            return false;
        if (!call->choice.archive && *listed_archive)
            call->choice.archive = listed_archive;
    }
    return place(call, error);
}

static bool run_cut(Call *call, TileError *error)
{
    const char *level = getenv("TILE_LEVEL");
    if (!call->typed.filters.level && level && *level)
        call->typed.filters.level = level;
    begin_request(call, call->then);
    json_object_set_new(call->request, "cut_options", json_object());
    take_options(call, CUTTING, json_object_get(call->request, "cut_options"));
    return listed_packages(call->operands, call->request, error) && place(call, error);
}

static bool wants_json(const Call *call)
{
    static const char *const FORMATS[] = {"text", "json"};
    return call->format && cli_choice("--format", call->format, FORMATS, COUNT_OF(FORMATS)) == 1;
}

static void check_states(const char *list, const char *const *states, size_t count)
{
    char copy[PATH_MAX];
    text_format(copy, sizeof copy, "%s", list ? list : states[0]);
    for (char *rest = copy; rest;)
        cli_choice("--state", text_trim(strsep(&rest, ",")), states, count);
}

static bool open_tended(Call *call, TileError *error)
{
    return open_catalog(call, false, error) && queue_tend(&call->catalog.database, error);
}

static bool run_status(Call *call, TileError *error)
{
    ProgressHandler *show = wants_json(call) ? show_json : show_status;
    json_t *status = open_tended(call, error)
                         ? progress_of_order(&call->catalog.database, call->id, error)
                         : NULL;
    if (!status)
        return false;
    show(stdout, status);
    json_decref(status);
    return true;
}

static bool run_list(Call *call, TileError *error)
{
    static const char *const STATES[] = {"queued", "running", "paused",
                                         "done",   "failed",  "cancelled"};
    check_states(call->states, STATES, COUNT_OF(STATES));
    bool is_json = wants_json(call);
    if (!open_tended(call, error))
        return false;
    if (!is_json)
        show_order_heading(stdout);
    return progress_list_orders(&call->catalog.database, call->states,
                                is_json ? show_json : show_order_line, stdout, error);
}

static bool run_log(Call *call, TileError *error)
{
    static const char *const STATES[] = {"queued", "blocked", "running",
                                         "done",   "failed",  "cancelled"};
    check_states(call->states, STATES, COUNT_OF(STATES));
    ProgressHandler *show = wants_json(call) ? show_json : show_job;
    return open_catalog(call, false, error) &&
           progress_list_jobs(&call->catalog.database, call->id, call->states,
                              call->operands.count > 1 ? call->operands.items[1] : NULL, show,
                              stdout, error);
}

static bool run_results(Call *call, TileError *error)
{
    return open_catalog(call, true, error) &&
           progress_print_results(&call->catalog, call->id, call->only_new, stdout, error);
}

static bool run_wait(Call *call, TileError *error)
{
    WorkerOptions worker = {.order = call->id,
                            .tags = call->typed.tags,
                            .cores = call->jobs ? cli_jobs(call->jobs) : 0};
    double seconds = call->timeout ? cli_number("--timeout", call->timeout, 0, INT_MAX) : INFINITY;
    if (call->works ? call->timeout != NULL : call->jobs || worker.tags.count > 0)
        cli_usage_error("-j and --tags go with --work, and --timeout without");
    Catalog *catalog = &call->catalog;
    bool has_jobs = false;
    return open_catalog(call, call->works, error) &&
           (!call->works || order_prepare_work(catalog, call->id, worker.tags, &has_jobs, error)) &&
           (!has_jobs || worker_run(catalog, &worker, error)) &&
           order_wait(catalog, call->id, call->works ? 0 : seconds, error);
}

static bool steer(Call *call, Steering steering, TileError *error)
{
    return open_catalog(call, false, error) &&
           order_steer(&call->catalog.database, call->id, steering, error);
}

static bool run_pause(Call *call, TileError *error)
{
    return steer(call, ORDER_PAUSE, error);
}

static bool run_resume(Call *call, TileError *error)
{
    return steer(call, ORDER_RESUME, error);
}

static bool run_cancel(Call *call, TileError *error)
{
    return steer(call, ORDER_CANCEL, error);
}

static bool run_retry(Call *call, TileError *error)
{
    return steer(call, ORDER_RETRY, error);
}

static bool run_change(Call *call, TileError *error)
{
    begin_request(call, NULL);
    if (json_object_size(call->request) == 0)
        cli_usage_error("change: say what to change, such as --priority 10");
    request_clear_empty(call->request);
    return open_catalog(call, false, error) &&
           order_change(&call->catalog.database, call->id, call->request, &call->is_misused, error);
}

typedef struct {
    const char *name;
    bool takes_id;
    size_t most_words;
    const char *options;
    bool (*run)(Call *call, TileError *error);
} Subcommand;

static const Subcommand SUBCOMMANDS[] = {
    {"submit", false, SIZE_MAX, PLACING FILTERS "file federated ", run_submit},
    {"cut", false, SIZE_MAX, PLACING CUTTING "then ", run_cut},
    {"status", true, 1, " format ", run_status},
    {"wait", true, 1, " work jobs tags timeout ", run_wait},
    {"results", true, 1, " new ", run_results},
    {"log", true, 2, " format state ", run_log},
    {"pause", true, 1, "", run_pause},
    {"resume", true, 1, "", run_resume},
    {"cancel", true, 1, "", run_cancel},
    {"retry", true, 1, "", run_retry},
    {"change", true, 1, SERVICE, run_change},
    {"list", false, 0, " format state ", run_list},
};

static void check_arguments(const Subcommand *chosen, Call *call)
{
    if (call->operands.count > chosen->most_words)
        cli_usage_error("%s: too many arguments", chosen->name);
    if (chosen->takes_id && (call->operands.count == 0 ||
                             !text_to_long(call->operands.items[0], 1, LONG_MAX, &call->id)))
        cli_usage_error("%s: expected an order's id, as `tileorder list` shows them", chosen->name);
    for (const CliOption *option = call->options; option->name; option++)
        if (cli_is_given(option) && !is_among(chosen->options, option) &&
            !is_among(" archive catalog ", option))
            cli_usage_error("--%s does not go with %s", option->name, chosen->name);
}

static const Subcommand *choose_subcommand(CliWords words, Call *call)
{
    if (words.count == 0)
        cli_usage_error("no subcommand given");
    call->operands = (CliWords){words.items + 1, words.count - 1};
    for (const Subcommand *it = SUBCOMMANDS; it < SUBCOMMANDS + COUNT_OF(SUBCOMMANDS); it++) {
        if (strcmp(it->name, words.items[0]) == 0) {
            check_arguments(it, call);
            return it;
        }
    }
    // A URL given by mistake may hold a password.
    cli_usage_error("%.*s: no such subcommand", (int)strcspn(words.items[0], ":="), words.items[0]);
}

static Call given;

static const CliOption OPTIONS[] = {
    {"parameter", 'p', "KEY=VALUE", "set a parameter, as for tilerun", .list = &given.parameters},
    {"sweep", 0, "KEY=V1,V2,...", "make the product with each of these values",
     .list = &given.sweep},
    {"file", 'f', "FILE", "read the order from a JSON file", .text = &given.file},
    {"dry-run", 'n', NULL, "show what would be made, and why", .flag = &given.is_dry_run},
    {"defer", 0, NULL, "leave the planning to a worker", .flag = &given.defers},
    {"federated", 0, NULL, "submit: over all sites' tiles and workers",
     .flag = &given.is_federated},
    FILTER_OPTIONS(given.typed.filters),
    {"product", 0, "NAME[@VERSION]", "select by a product's tiles, not the cut ones",
     .text = &given.typed.filters.product},
    {"collection", 0, "NAME", "or by a collection's", .text = &given.typed.filters.collection},
    {"name", 0, "TEXT", "a label for the order", .text = &given.typed.name},
    {"account", 0, "NAME", "for the administrator: whose fair share it uses",
     .text = &given.typed.account},
    {"priority", 0, "N", "-100 to 100; higher goes first among your orders",
     .text = &given.typed.priority},
    {"deadline", 0, "WHEN", "a time (UTC), a day, or a span such as 6h",
     .text = &given.typed.deadline},
    {"tags", 0, "T,...", "only nodes with all these tags", .list = &given.typed.tags},
    {"retries", 0, "N", "of a job that fails (default 3)", .text = &given.typed.retries},
    {"least", 0, "time|cost", "what to spend least of (default time)", .text = &given.typed.least},
    {"then", 0, "ALGORITHM", "cut: also make this of each scene", .text = &given.then},
    {"resampling", 'r', "METHOD", "cut: this and those to --view are tilecut's",
     .text = &given.typed.resampling},
    {"dem", 0, "FILE", "cut: terrain heights, in an inbox", .text = &given.typed.dem},
    {"dem-datum", 0, "DATUM", "cut: geoid or ellipsoid", .text = &given.typed.datum},
    {"geoid", 0, "FILE", "cut: the geoid's heights, in an inbox", .text = &given.typed.geoid},
    {"height", 0, "METRES", "cut: one height above the ellipsoid", .text = &given.typed.height},
    {"nodata", 0, "VALUE", "cut: the source's fill", .text = &given.typed.nodata},
    {"compress", 0, "METHOD", "cut: deflate, zstd or none", .text = &given.typed.compress},
    {"settle", 0, "SECONDS", "cut: pass over packages changed so lately",
     .text = &given.typed.settle},
    {"max-files", 0, "N", "cut: refuse a scene that needs more", .text = &given.typed.most_files},
    {"force", 0, NULL, "cut: replace existing tiles", .flag = &given.typed.force},
    {"date", 0, "DATE", "cut: a plain raster's date", .text = &given.typed.date},
    {"band-names", 0, "NAME,...", "cut: its bands' roles", .text = &given.typed.band_names},
    {"quantity", 0, "KIND", "cut: counts, toa or sr", .text = &given.typed.quantity},
    {"sun", 0, "ZENITH,AZIMUTH", "cut: its sun angles", .text = &given.typed.sun},
    {"view", 0, "ZENITH,AZIMUTH", "cut: its view angles", .text = &given.typed.view},
    {"work", 0, NULL, "wait: run the order's jobs here meanwhile", .flag = &given.works},
    {"jobs", 'j', "N", "wait --work: use N cores", .text = &given.jobs},
    {"timeout", 0, "SECONDS", "wait: give up after so long", .text = &given.timeout},
    {"new", 0, NULL, "results: only what this order made", .flag = &given.only_new},
    {"state", 0, "STATE,...", "list, log: only those in these states", .text = &given.states},
    {"format", 0, "text|json", "status, list, log: how to print", .text = &given.format},
    CATALOG_OPTIONS(given.choice),
    {0},
};

static const CliCommand COMMAND = {
    "submit ALGORITHM[@VERSION] [-p KEY=VALUE]... [OPTION]... [-|TILE...]\n"
    "submit -f FILE [OPTION]...\ncut [OPTION]... SCENE... [--then ALGORITHM]\nstatus ID\n"
    "wait [--work] ID\nresults [--new] ID\nlog ID [JOB]\npause ID\nresume ID\ncancel ID\nretry ID\n"
    "change ID OPTION...\nlist",
    "Orders products from the workers, and prints the order's id. What is made or queued already\n"
    "is not made again. Tiles are chosen by tilefind's filters, or with - by paths on stdin.",
    OPTIONS,
};

int main(int argc, char **argv)
{
    TileError error;
    given.options = OPTIONS;
    const Subcommand *chosen = choose_subcommand(cli_parse(&COMMAND, argc, argv), &given);
    catalog_choose(&given.choice);
    bool ok = chosen->run(&given, &error);
    catalog_close(&given.catalog);
    json_decref(given.request);
    if (!ok)
        report_error(&error);
    int status = report_finish();
    return given.is_misused ? EXIT_USAGE : status;
}
