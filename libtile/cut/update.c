#include "cut/update.h"

#include <string.h>

#include "archive/scene_lock.h"
#include "archive/withdrawn.h"
#include "base/json_support.h"
#include "base/report.h"
#include "cut/describe.h"
#include "cut/earlier.h"
#include "cut/execute.h"
#include "cut/freshness.h"
#include "cut/held.h"
#include "cut/other_route.h"
#include "cut/package_cache.h"
#include "cut/preview.h"
#include "cut/retire.h"
#include "cut/verify.h"

typedef struct {
    CutPlan *plan;
    Holdings holdings;
    Origin origin;
    EarlierCut earlier;
} SceneUpdate;

static bool has_work(const CutPlan *plan)
{
    for (size_t i = 0; i < plan->cell_count; i++)
        if (memchr(plan->jobs[i].states, FILE_WANTED, plan->band_count))
            return true;
    return false;
}

static void warn_of_doubts(const CutPlan *plan)
{
    for (const CellJob *job = plan->jobs; job < plan->jobs + plan->cell_count; job++) {
        const GeoreferencedImage *checked = NULL;
        for (size_t i = 0; i < plan->band_count; i++) {
            const GeoreferencedImage *georeferenced = plan->bands[i].georeferenced;
            if (job->states[i] != FILE_WANTED || georeferenced == checked)
                continue;
            checked = georeferenced;
            if (!describe_doubt(georeferenced, &job->grid))
                continue;
            if (georeferenced->has_failed_to_register)
                report_warning("%s: is not registered, so its tiles are provisional: %s",
                               plan->name, member_text(georeferenced->registration, "failure"));
            else
                report_warning(
                    "%s: for want of heights it may lie over a pixel off, and is provisional "
                    "there; cut a DEM with --id dem, and then the scene again",
                    plan->name);
            return;
        }
    }
}

static void warn_of_no_cells(const CutPlan *plan)
{
    const CutOptions *options = plan->cutter->options;
    Box box = box_wrapped(plan->images[0].box);
    report_warning("%s: gives no tiles: it lies at %.4f,%.4f,%.4f,%.4f, %s", plan->name, box.west,
                   box.south, box.east, box.north,
                   options->has_box || options->region ? "outside the cells asked for"
                                                       : "between the pixels of so coarse a level");
}

static void warn_before_cutting(const SceneUpdate *update)
{
    const CutPlan *plan = update->plan;
    if (update->earlier.kept_levels && update->origin.state == ORIGIN_UNKNOWN)
        report_warning("%s: an earlier version read it otherwise, and its tiles stay as they are; "
                       "use --force to cut it anew",
                       plan->name);
    if (plan->cell_count == 0 && !update->earlier.kept_levels)
        warn_of_no_cells(plan);
    warn_of_doubts(plan);
}

// Tells whether the plan makes every tile again that the records list.
static bool replaces_everything(const SceneUpdate *update)
{
    const CutPlan *plan = update->plan;
    for (Level level = 0; level < LEVEL_COUNT; level++) {
        const SceneRecord *record = &update->holdings.records[level];
        for (size_t i = 0; i < record->band_count; i++) {
            int band = cut_plan_find_band(plan, record->bands[i].name);
            if (band < 0 || !georeferenced_has_level(plan->bands[band].georeferenced, level) ||
                !cut_plan_is_everywhere(plan))
                return false;
        }
    }
    return true;
}

static bool cut_forced(SceneUpdate *update, TileError *error)
{
    CutPlan *plan = update->plan;
    const Holdings *holdings = &update->holdings;
    const Origin *origin = &update->origin;
    bool is_everywhere = cut_plan_is_everywhere(plan);
    bool all_will_agree = origin->state == ORIGIN_CURRENT || replaces_everything(update);
    if (!origin_forget_others(plan, origin, error))
        return false;
    if (is_everywhere && !retire_uncovered(plan, holdings, origin, error))
        return false;
    if (is_everywhere && !plan->cutter->options->bands &&
        !retire_lost_bands(plan, holdings, origin, error))
        return false;
    if (!cut_plan_execute(plan, holdings, error))
        return false;
    // A known package whose other tiles are of its former identity must go on owning them.
    return (!all_will_agree && origin->state == ORIGIN_TOUCHED) ||
           origin_write(plan, all_will_agree, error);
}

// Cuts again all that the archive holds of a package that has changed, by the present defaults.
static bool renew(SceneUpdate *update, TileError *error)
{
    CutPlan *plan = update->plan;
    earlier_discard(plan, &update->earlier);
    HeldPlan held;
    bool ok = held_plan_make(plan, &update->holdings, &update->origin, true, &held, error);
    if (ok)
        warn_of_doubts(&held.plan);
    ok = ok && origin_forget_others(plan, &update->origin, error) &&
         retire_lost_bands(plan, &update->holdings, &update->origin, error) &&
         cut_plan_renew(&held.plan, plan, &update->holdings, error);
    cut_plan_free(&held.plan);
    holdings_free(&update->holdings);
    holdings_read(plan, &update->holdings);
    bool has_changed = false;
    return ok && freshness_compare(plan, &update->holdings, &update->origin, &has_changed, error);
}

// Renews the tiles if the package has changed where it lies, and fails if it is another.
static bool follow_package(SceneUpdate *update, bool has_changed, TileError *error)
{
    const Origin *origin = &update->origin;
    // Kept tiles cannot be compared with the package, so a touch must count as a change.
    has_changed |= update->earlier.kept_levels && origin->state == ORIGIN_TOUCHED &&
                   !update->plan->scene->is_plain && !origin->is_unchecked;
    if (has_changed)
        return renew(update, error);
    Difference difference;
    if (!verify_package(update->plan, &update->holdings, origin, &difference, error))
        return false;
    if (difference.kind == DIFFERS_IN_NOTHING)
        return true;
    if (origin->state == ORIGIN_TOUCHED)
        return renew(update, error);
    *error = difference.text;
    return false;
}

static bool cut_missing(SceneUpdate *update, TileError *error)
{
    CutPlan *plan = update->plan;
    if (has_work(plan) && !origin_forget_others(plan, &update->origin, error))
        return false;
    return origin_write(plan, true, error) &&
           earlier_print(plan, &update->holdings, &update->earlier, error) &&
           cut_plan_execute(plan, &update->holdings, error);
}

// Marks what is in place. In a dry run no pixel is read, so only the headers show a change.
static bool compare_with_archive(SceneUpdate *update, TileError *error)
{
    CutPlan *plan = update->plan;
    bool has_changed = false;
    if (!earlier_find(plan, &update->holdings, &update->origin, &update->earlier, error) ||
        !other_route_adopt(plan, &update->holdings, &update->origin, error) ||
        !freshness_compare(plan, &update->holdings, &update->origin, &has_changed, error))
        return false;
    if (!plan->cutter->options->is_dry_run &&
        (has_changed || update->origin.state != ORIGIN_CURRENT) &&
        !follow_package(update, has_changed, error))
        return false;
    return earlier_keep(plan, &update->holdings, &update->earlier, error);
}

static bool update_scene(SceneUpdate *update, TileError *error)
{
    CutPlan *plan = update->plan;
    const Cutter *cutter = plan->cutter;
    const CutOptions *options = cutter->options;
    holdings_read(plan, &update->holdings);
    if (cutter->has_archive)
        origin_read(plan, &update->origin);
    if (cutter->has_archive && !options->is_forced && !compare_with_archive(update, error))
        return false;
    warn_before_cutting(update);
    if (options->is_dry_run) {
        cut_plan_preview(plan);
        return true;
    }
    return package_cache_note_scene(plan, error) &&
           (options->is_forced ? cut_forced : cut_missing)(update, error);
}

bool cut_plan_update(CutPlan *plan, TileError *error)
{
    const Cutter *cutter = plan->cutter;
    SceneLock lock = {0};
    if (!cutter->options->is_dry_run && !scene_lock(&cutter->archive, &plan->scene->name,
                                                    cutter->options->attempt_folder, &lock, error))
        return false;
    SceneUpdate update = {.plan = plan};
    bool is_withdrawn = false;
    bool ok = !cutter->has_archive ||
              withdrawn_look_up(&cutter->archive, &plan->scene->name, &is_withdrawn, error);
    if (is_withdrawn) {
        report_warning("%s: is passed over, since it has been withdrawn; see tileremove --readmit",
                       plan->name);
        package_cache_note_withdrawn(plan);
    }
    ok = ok && (is_withdrawn || update_scene(&update, error));
    holdings_free(&update.holdings);
    scene_unlock(&lock);
    return ok;
}
