#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "archive/work_area.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/report.h"
#include "cut/items.h"
#include "cut/package_cache.h"
#include "cut/reference.h"
#include "cut/source_cut.h"
#include "cut/update.h"
#include "remote/file.h"
#include "scene/gdal_support.h"
#include "scene/item.h"

enum { MAX_REMOVALS = 10 };

// Guards the open cutter's scratch folder, and its errors.
static pthread_mutex_t guard = PTHREAD_MUTEX_INITIALIZER;
static const Cutter *open_cutter;

static void set_open_cutter(const Cutter *cutter)
{
    pthread_mutex_lock(&guard);
    open_cutter = cutter;
    pthread_mutex_unlock(&guard);
}

// The guard is kept to the end, so that nothing is reported about the files that vanish. Other
// threads may still add files while the folder is there.
void cutter_remove_scratch(void)
{
    pthread_mutex_lock(&guard);
    if (!open_cutter)
        return;
    const char *folder =
        open_cutter->work.lock.held ? open_cutter->work.folder : open_cutter->scratch;
    for (int tries = 0; tries < MAX_REMOVALS && file_exists(folder); tries++)
        folder_remove(folder);
}

// A dry run writes nothing in the archive, which need not exist.
static bool open_for_dry_run(Cutter *cutter, TileError *error)
{
    const char *archive = cutter->options->archive;
    const char *temporary = getenv("TMPDIR");
    char path[PATH_MAX];
    cutter->has_archive = folder_is_archive(archive);
    if ((cutter->has_archive && !open_archive(archive, &cutter->archive, error)) ||
        !path_format(path, error, "%s/tilecut-XXXXXX", temporary ? temporary : "/tmp"))
        return false;
    return mkdtemp(path) ? path_format(cutter->scratch, error, "%s", path)
                         : fail_errno(error, "%s", path);
}

static bool open_own_archive(Cutter *cutter, TileError *error)
{
    cutter->has_archive = true;
    if (!create_archive(cutter->options->archive, &cutter->archive, error))
        return false;
    const char *folder = cutter->options->attempt_folder;
    if (!folder && !work_area_open(&cutter->archive, &cutter->work, error))
        return false;
    return path_format(cutter->scratch, error, "%s/cut", folder ? folder : cutter->work.folder) &&
           folder_make_own(cutter->scratch, error);
}

// Each thread makes its own, since the first use of that memory takes time.
static bool make_samplers(Cutter *cutter)
{
    int count = cutter->options->jobs;
    cutter->samplers = memory_new((size_t)count, sizeof(Sampler *));
    bool ok = true;
#pragma omp parallel for num_threads(count) reduction(&& : ok)
    for (int i = 0; i < count; i++) {
        cutter->samplers[i] = sampler_new();
        ok = ok && cutter->samplers[i];
    }
    return ok;
}

bool cutter_open(const CutOptions *options, Cutter **opened, TileError *error)
{
    Cutter *cutter = *opened = memory_new(1, sizeof *cutter);
    cutter->options = options;
    if (!make_samplers(cutter))
        return fail_memory(error);
    gdal_start();
    if ((options->region && !region_open(options->region, &cutter->region, error)) ||
        (options->terrain.dem &&
         !terrain_open(&options->terrain, options->jobs, cutter->scratch, &cutter->terrain, error)))
        return false;
    if (options->reference && !reference_check(options->reference, error))
        return false;
    signature_add_dataset(&cutter->terrain_signature, options->terrain.dem);
    signature_add_dataset(&cutter->terrain_signature, options->terrain.geoid);
    bool ok =
        options->is_dry_run ? open_for_dry_run(cutter, error) : open_own_archive(cutter, error);
    cutter->options_key = package_cache_options_key(cutter);
    cutter->queue =
        package_queue_new(cutter->work.lock.held ? cutter->work.folder : NULL, options->jobs);
    set_open_cutter(cutter);
    return ok;
}

void cutter_close(Cutter *cutter)
{
    if (!cutter)
        return;
    package_queue_free(cutter->queue);
    item_mosaics_free(&cutter->mosaics);
    terrain_close(cutter->terrain);
    region_free(cutter->region);
    if (cutter->scratch[0])
        folder_remove(cutter->scratch);
    set_open_cutter(NULL);
    work_area_close(&cutter->work);
    for (int i = 0; cutter->samplers && i < cutter->options->jobs; i++)
        sampler_free(cutter->samplers[i]);
    free(cutter->samplers);
    free(cutter);
}

// Tells whether the message names the package, or a file in it.
static bool names_package(const char *message, const char *path)
{
    TileError shown;
    error_set(&shown, "%s", path);
    size_t length = strlen(shown.message);
    bool is_folder = length > 0 && shown.message[length - 1] == '/';
    for (const char *at = message; length > 0 && (at = strstr(at, shown.message)); at++)
        if (is_folder || at[length] == ':' || at[length] == '/')
            return true;
    return false;
}

static void report_failure(const char *path, TileError *error)
{
    if (!names_package(error->message, path))
        error_prefix(error, "%s", path);
    pthread_mutex_lock(&guard);
    report_error(error);
    pthread_mutex_unlock(&guard);
}

// Returns true if every scene of the package was cut.
static bool cut_scenes(Cutter *cutter, const CutSource *source, const char *unpacked)
{
    char cache[PATH_MAX];
    TileError error;
    Package package = {0};
    const CutOptions *given = cutter->options;
    bool keeps_cache =
        !given->is_dry_run && side_path(&cutter->archive, SIDE_CACHE, NULL, cache, &error);
    PackageOptions options = {.overrides = given->overrides,
                              .work_folder = unpacked,
                              .cache_folder = keeps_cache ? cache : NULL,
                              .jobs = given->jobs,
                              .bands = given->bands};
    if (!folder_make_own(unpacked, &error) ||
        (source->is_remote && !remote_begin(unpacked, &error)) ||
        !source->open(source->context, &options, &package, &error)) {
        report_failure(source->label, &error);
        return false;
    }
    bool is_whole = package.problem_count == 0;
    for (size_t i = 0; i < package.scene_count; i++) {
        CutPlan plan;
        if (!cut_plan_make(cutter, &package.scenes[i], &plan, &error) || !remote_check(&error) ||
            !cut_plan_update(&plan, &error)) {
            report_failure(source->label, &error);
            is_whole = false;
        }
        cut_plan_free(&plan);
    }
    package_close(&package);
    return is_whole;
}

// With the package go the files that a failure left staged, which may be what filled the disk.
static bool empty_scratch(const Cutter *cutter, TileError *error)
{
    pthread_mutex_lock(&guard);
    folder_remove(cutter->scratch);
    bool ok = folder_make_own(cutter->scratch, error);
    pthread_mutex_unlock(&guard);
    return ok;
}

static bool cut_unless_done(Cutter *cutter, const CutSource *source, TileError *error)
{
    const CutOptions *options = cutter->options;
    char unpacked[PATH_MAX];
    bool is_done = false;
    bool keeps_package_cache = !options->is_dry_run && source->has_hash;
    if (!path_format(unpacked, error, "%s/package", cutter->scratch) ||
        (keeps_package_cache && !options->is_forced &&
         !package_cache_replay(cutter, source->location, source->hash, &is_done, error)))
        return false;
    if (is_done)
        return true;
    cutter->package_cache = keeps_package_cache ? package_cache_new() : NULL;
    bool is_whole = cut_scenes(cutter, source, unpacked);
    remote_end();
    bool ok = empty_scratch(cutter, error) && (!is_whole || !cutter->package_cache ||
                                               package_cache_save(cutter, source->hash, error));
    json_decref(cutter->package_cache);
    cutter->package_cache = NULL;
    return ok;
}

void cutter_cut_source(Cutter *cutter, const CutSource *source)
{
    TileError error;
    if (!cut_unless_done(cutter, source, &error))
        report_failure(source->label, &error);
}

static bool open_first(const void *context, const PackageOptions *options, Package *package,
                       TileError *error)
{
    const Cutter *cutter = context;
    return package_queue_open_first(cutter->queue, options, package, error);
}

static void cut_first(Cutter *cutter)
{
    const char *path = package_queue_first(cutter->queue);
    CutSource source = {.label = path, .open = open_first, .context = cutter};
    source.has_hash = !cutter->options->is_dry_run && package_quick_hash(path, &source.hash);
    if (source.has_hash)
        source.location = package_location(path);
    cutter_cut_source(cutter, &source);
    package_queue_remove_first(cutter->queue);
}

static bool will_be_unpacked(const Cutter *cutter, const char *path)
{
    Fingerprint hash;
    if (cutter->options->is_dry_run || !package_quick_hash(path, &hash))
        return false;
    return cutter->options->is_forced || !package_cache_has(cutter, hash);
}

static void visit_package(void *context, const char *path)
{
    Cutter *cutter = context;
    package_queue_add(cutter->queue, path, will_be_unpacked(cutter, path));
    while (package_queue_is_due(cutter->queue))
        cut_first(cutter);
}

bool cutter_cut_waiting(Cutter *cutter)
{
    package_queue_drop_spares(cutter->queue);
    if (!package_queue_first(cutter->queue))
        return false;
    cut_first(cutter);
    return true;
}

static void cut_all_waiting(Cutter *cutter)
{
    while (cutter_cut_waiting(cutter))
        continue;
}

void cutter_cut(Cutter *cutter, const char *path)
{
    if (cutter->options->takes_only_items || item_source_is(path)) {
        cut_all_waiting(cutter);
        if (items_cut(cutter, path))
            return;
    }
    package_find(path, cutter->options->settle_seconds, visit_package, cutter);
}

void cutter_finish(Cutter *cutter)
{
    cut_all_waiting(cutter);
    items_cut_mosaics(cutter);
}
