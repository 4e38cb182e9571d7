// tilecut: cuts scenes into tiles.
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "archive/path.h"
#include "archive/scene_lock.h"
#include "archive/work_area.h"
#include "base/cut_options.h"
#include "base/inputs.h"
#include "base/report.h"
#include "base/text.h"
#include "base/utc.h"
#include "cli/cli.h"
#include "cli/console.h"
#include "cli/stop.h"
#include "cut/cut.h"
#include "cut/sandbox.h"
#include "net/allowed_hosts.h"
#include "net/url.h"
#include "scene/item.h"
#include "scene/recalibrate.h"
#include "sensor/sensor.h"

enum { MAX_LEVEL_TEXT = 32, MAX_HEIGHT_METRES = 20000 };
static const double MAX_SETTLE_SECONDS = 1e9;
static const double MAX_FILES_LIMIT = 1e9;

// The options as they are typed.
typedef struct {
    CutWords words;
    const char *archive, *jobs;
    CliWords confines, hosts;
    bool recalibrate, lists;
} CutTexts;

static uint32_t parse_levels(const char *list, const char *origin)
{
    uint32_t levels = 0;
    for (const char *at = list; at; at = strchr(at, ',') ? strchr(at, ',') + 1 : NULL) {
        char word[MAX_LEVEL_TEXT];
        Level level = NO_LEVEL;
        TileError error;
        text_format(word, sizeof word, "%.*s", (int)strcspn(at, ","), at);
        if (!level_parse(text_trim(word), &level, &error))
            cli_usage_error("%s: %s", origin, error.message);
        levels |= 1U << level;
    }
    return levels;
}

static Angles parse_angles(const char *option, const char *text)
{
    double values[2];
    if (!text_to_doubles(text, ',', 2, values) || values[0] < 0 || values[0] >= 90 ||
        fabs(values[1]) > 360)
        cli_usage_error("%s %s: expected ZENITH,AZIMUTH in degrees, with a zenith below 90", option,
                        text);
    return (Angles){values[0], values[1]};
}

static void check_field(const char *option, const char *text, size_t size)
{
    if (text && !name_is_field(text, size))
        cli_usage_error("%s %s: expected 1 to %zu ASCII letters and digits", option, text,
                        size - 1);
}

static void parse_overrides(const CutTexts *texts, SceneOverrides *given)
{
    static const char *const QUANTITIES[] = {"counts", "toa", "sr", "classes", "values"};
    // A known sensor gives its own name, however it is spelt.
    if (!given->satellite || !given->sensor || !sensor_exists(given->satellite, given->sensor)) {
        check_field("--satellite", given->satellite, SHORT_FIELD_SIZE);
        check_field("--sensor", given->sensor, SHORT_FIELD_SIZE);
    }
    check_field("--id", given->id, ID_SIZE);
    int64_t time = 0;
    if (given->date && !utc_parse(given->date, &time))
        cli_usage_error("--date %s: expected YYYY-MM-DD, YYYYMMDD or YYYY-MM-DDTHH:MM:SSZ",
                        given->date);
    if (given->quantity)
        given->quantity =
            QUANTITIES[cli_choice("--quantity", given->quantity, QUANTITIES, COUNT_OF(QUANTITIES))];
    given->has_sun = texts->words.sun != NULL;
    if (texts->words.sun)
        given->sun = parse_angles("--sun", texts->words.sun);
    given->has_view = texts->words.view != NULL;
    if (texts->words.view)
        given->view = parse_angles("--view", texts->words.view);
    char *end = NULL;
    given->has_nodata = texts->words.nodata != NULL;
    if (texts->words.nodata)
        given->nodata = strtold(texts->words.nodata, &end);
    if (end && (end == texts->words.nodata || *end))
        cli_usage_error("--nodata %s: expected a number or nan", texts->words.nodata);
}

static void parse_terrain(const CutTexts *texts, CutOptions *options)
{
    static const char *const DATUMS[] = {"geoid", "ellipsoid"};
    TerrainFiles *terrain = &options->terrain;
    terrain->has_datum = texts->words.datum != NULL;
    terrain->is_ellipsoidal = texts->words.datum && cli_choice("--dem-datum", texts->words.datum,
                                                               DATUMS, COUNT_OF(DATUMS));
    if (!terrain->dem && (texts->words.datum || terrain->geoid))
        cli_usage_error("%s needs --dem", texts->words.datum ? "--dem-datum" : "--geoid");
    if (terrain->is_ellipsoidal && terrain->geoid)
        cli_usage_error("--geoid has no use with --dem-datum ellipsoid");
    options->has_height = texts->words.height != NULL;
    if (texts->words.height)
        options->height =
            cli_number("--height", texts->words.height, -MAX_HEIGHT_METRES, MAX_HEIGHT_METRES);
}

static void copy_words(const CutWords *words, CutOptions *options)
{
    options->bands = words->bands;
    options->region = words->region;
    options->is_forced = words->is_forced;
    options->terrain.dem = words->dem;
    options->terrain.geoid = words->geoid;
    options->reference = words->reference;
    options->overrides = (SceneOverrides){.satellite = words->satellite,
                                          .sensor = words->sensor,
                                          .date = words->date,
                                          .id = words->id,
                                          .band_names = words->band_names,
                                          .quantity = words->quantity};
}

static void parse_texts(const CutTexts *texts, CutOptions *options)
{
    copy_words(&texts->words, options);
    const char *usual_level = getenv("TILE_LEVEL");
    TileError error;
    options->archive = choose_archive(texts->archive);
    options->attempt_folder = getenv(ATTEMPT_FOLDER_VARIABLE);
    if (texts->words.levels)
        options->levels = parse_levels(texts->words.levels, "-l");
    else if (usual_level && *usual_level)
        options->levels = parse_levels(usual_level, "TILE_LEVEL");
    options->has_box = texts->words.box != NULL;
    if (options->has_box && !box_parse(texts->words.box, &options->box, &error))
        cli_usage_error("%s", error.message);
    if (texts->words.box && options->region)
        cli_usage_error("give --bbox or --region, not both");
    options->has_resampling = texts->words.resampling != NULL;
    if (texts->words.resampling)
        options->resampling =
            cli_choice("-r", texts->words.resampling, RESAMPLING_NAMES, RESAMPLE_COUNT);
    options->overrides.asks_blending = options->has_resampling &&
                                       options->resampling != RESAMPLE_NEAREST &&
                                       options->resampling != RESAMPLE_MODE;
    if (texts->words.compression)
        options->compression =
            cli_choice("--compress", texts->words.compression, COMPRESSION_NAMES, COMPRESS_COUNT);
    if (texts->words.settle)
        options->settle_seconds =
            cli_number("--settle", texts->words.settle, 0, MAX_SETTLE_SECONDS);
    options->max_files =
        texts->words.max_files
            ? (size_t)cli_number("--max-files", texts->words.max_files, 1, MAX_FILES_LIMIT)
            : DEFAULT_MAX_FILES;
    options->jobs = cli_jobs(texts->jobs);
    if (texts->recalibrate && options->is_dry_run)
        cli_usage_error("--recalibrate has no dry run");
    if (texts->confines.count > 0 && (texts->recalibrate || options->is_dry_run))
        cli_usage_error("--confine goes with neither -n nor --recalibrate");
    if (texts->recalibrate && texts->lists)
        cli_usage_error("give --list or --recalibrate, not both");
    parse_terrain(texts, options);
    parse_overrides(texts, &options->overrides);
}

static CliWords parse_command(int argc, char **argv, CutTexts *texts, CutOptions *options)
{
    const CliOption table[] = {
        {"archive", 'a', "DIR", "the archive; else $TILE_ARCHIVE, else ./archive",
         .text = &texts->archive},
        CUT_OPTIONS(texts->words),
        {"dry-run", 'n', NULL, "show what would be written", .flag = &options->is_dry_run},
        {"list", 0, NULL, "only print the packages that are found", .flag = &texts->lists},
        {"confine", 0, "DIR", "read nothing but this and the archive; may be repeated",
         .list = &texts->confines},
        {"allow-host", 0, "HOST,...", "fetch items and assets from these hosts alone",
         .list = &texts->hosts},
        {"jobs", 'j', "N", "threads; by default, one for each CPU", .text = &texts->jobs},
        {"recalibrate", 0, NULL, "update the gains of tiles that are already cut",
         .flag = &texts->recalibrate},
        {0},
    };
    const CliCommand command = {"[OPTION]... [SCENE]...\n--recalibrate [TILE]...",
                                "Cut scenes into tiles, and print the tiles' paths.", table};
    CliWords operands = cli_parse(&command, argc, argv);
    parse_texts(texts, options);
    return operands;
}

static void cut_all(const CutOptions *options, Inputs *scenes)
{
    Cutter *cutter = NULL;
    TileError error;
    stop_after(cutter_remove_scratch);
    if (cutter_open(options, &cutter, &error)) {
        for (const char *path; (path = inputs_next(scenes));) {
            cutter_cut(cutter, path);
            while (!inputs_ready(scenes, 0) && cutter_cut_waiting(cutter))
                continue;
        }
        cutter_finish(cutter);
    } else {
        report_error(&error);
    }
    cutter_close(cutter);
}

static void print_package(void *context, const char *path)
{
    (void)context;
    if (strpbrk(path, "\r\n"))
        report_warning("%s: passed over, since its name holds a line break; rename it", path);
    else
        report_result(path);
}

static void list_all(const CutOptions *options, Inputs *scenes)
{
    for (const char *path; (path = inputs_next(scenes));)
        if (url_is_web(path))
            print_package(NULL, path);
        else
            package_find(path, options->settle_seconds, print_package, NULL);
}

// A confined cutter gets the network only if it will open no package, which could name any host.
static bool confine(const CutTexts *texts, CliWords operands, CutOptions *options, TileError *error)
{
    options->takes_only_items = texts->hosts.count > 0 && operands.count > 0 && !texts->lists;
    for (size_t i = 0; i < operands.count; i++)
        options->takes_only_items = options->takes_only_items && item_source_is(operands.items[i]);
    if (!options->takes_only_items)
        hosts_allow_only((CliWords){0});
    return sandbox_enter(options->archive, texts->confines, options->takes_only_items, error);
}

static bool recalibrate(const char *path, TileError *error)
{
    TileAddress tile;
    Archive archive;
    WorkArea work = {0};
    char absolute[PATH_MAX];
    bool changed = false;
    bool ok = tile_address_of(path, &tile, error) &&
              open_archive(name_of_archive(&tile.archive), &archive, error) &&
              work_area_open(&archive, &work, error) &&
              recalibrate_tile(&archive, work.folder, NULL, &tile, &changed, error) &&
              stored_tile_path(&archive, tile.collection, &tile.name, absolute, error);
    work_area_close(&work);
    if (ok)
        report_result(absolute);
    return ok;
}

int main(int argc, char **argv)
{
    static Inputs inputs;
    CutTexts texts = {0};
    CutOptions options = {0};
    CliWords operands = parse_command(argc, argv, &texts, &options);
    console_reserve_output();
    cli_open_inputs(&inputs, operands, texts.recalibrate ? "tiles" : "scenes");
    TileError error;
    if (texts.hosts.count > 0)
        hosts_allow_only(texts.hosts);
    if (texts.confines.count > 0 && !confine(&texts, operands, &options, &error))
        report_error(&error);
    else if (!texts.recalibrate)
        (texts.lists ? list_all : cut_all)(&options, &inputs);
    for (const char *path; texts.recalibrate && (path = inputs_next(&inputs));)
        if (!recalibrate(path, &error))
            report_error(&error);
    return console_finish();
}
