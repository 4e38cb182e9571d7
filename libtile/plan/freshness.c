#include "plan/freshness.h"

#include <string.h>

#include "algorithm/recipe_select.h"
#include "archive/stored.h"
#include "base/json_support.h"
#include "base/text.h"
#include "plan/band_file.h"
#include "plan/product_store.h"
#include "plan/provenance.h"

static void forget_jobs(FreshnessCheck *check)
{
    verdicts_close(check->verdicts);
    check->verdicts = NULL;
    inventory_close(&check->planner.inventory);
    check->planner = (Planner){0};
    *check->collection = *check->subject = '\0';
}

void freshness_close(FreshnessCheck *check)
{
    forget_jobs(check);
    recipe_cache_free(&check->recipes);
    registry_free(&check->registry);
    *check = (FreshnessCheck){0};
}

static bool load_algorithms(FreshnessCheck *check)
{
    if (!check->recipes.registry && registry_load(&check->registry, &check->reason))
        check->recipes.registry = &check->registry;
    else if (!check->recipes.registry)
        registry_free(&check->registry);
    return check->recipes.registry != NULL;
}

// A product records the parameters that were asked for, which are those that name its collection.
const Recipe *freshness_recipe_of(FreshnessCheck *check, const Tags *tags, const char *collection)
{
    json_t *changed = provenance_read_tag(tags, TAG_CHANGED_PARAMETERS);
    StringList words = {0};
    const char *key = NULL;
    const json_t *value = NULL;
    json_object_foreach (changed, key, value)
        if (json_is_string(value))
            list_add_format(&words, "%s=%s", key, json_string_value(value));
    json_decref(changed);
    double version = tags_get_number(tags, TAG_ALGORITHM_VERSION);
    const Algorithm *algorithm =
        load_algorithms(check)
            ? registry_find(&check->registry, tags_get(tags, TAG_ALGORITHM),
                            version >= 1 && version <= INT32_MAX ? (long)version : NEWEST_VERSION,
                            &check->reason)
            : NULL;
    const Recipe *recipe =
        algorithm ? select_recipe(&check->recipes, algorithm, (const char *const *)words.items,
                                  words.count, &check->reason)
                  : NULL;
    list_free(&words);
    bool fits =
        recipe && recipe_check_complete(recipe, &check->reason) &&
        (strcmp(recipe->collection, collection) == 0 ||
         fail(&check->reason, "its parameters now make the collection %s", recipe->collection));
    return fits ? recipe : NULL;
}

// A header that cannot be read says nothing of the collection, so the next tile is asked again.
static void enter_collection(FreshnessCheck *check, const char *collection, const TileName *name)
{
    char path[PATH_MAX];
    Tags *tags = stored_tile_path(&check->archive, collection, name, path, &check->reason)
                     ? raster_read_tags(path, NULL, &check->reason)
                     : NULL;
    bool is_product = tags_get(tags, TAG_ALGORITHM) != NULL;
    verdicts_close(check->verdicts);
    check->recipe = is_product ? freshness_recipe_of(check, tags, collection) : NULL;
    check->verdicts = check->recipe && check->uses_verdicts
                          ? verdicts_open(&check->archive, check->recipe)
                          : NULL;
    check->answer = !tags ? FRESHNESS_STALE : is_product ? FRESHNESS_UNKNOWN : FRESHNESS_NO_PRODUCT;
    text_format(check->collection, sizeof check->collection, "%s", tags ? collection : "");
    *check->subject = '\0';
    json_decref(tags);
}

static Freshness judge_job(FreshnessCheck *check, const Subject *subject)
{
    Job *job = plan_job(&check->planner, check->recipe, subject, &check->reason);
    // A run removes a product whose inputs have become empty.
    if (!job)
        return check->planner.inventory.failure == PLAN_NO_PIXELS && !check->recipe->dated_by
                   ? FRESHNESS_STALE
                   : FRESHNESS_UNKNOWN;
    bool is_fresh = store_has_fresh_headers(job, &check->reason);
    job_release(job);
    return is_fresh ? FRESHNESS_FRESH : FRESHNESS_STALE;
}

static Freshness recall_or_judge(FreshnessCheck *check, const Subject *subject)
{
    StampedVerdict found = verdicts_find(check->verdicts, subject);
    if (found.verdict != VERDICT_NONE)
        return found.verdict == VERDICT_STALE ? FRESHNESS_STALE : FRESHNESS_FRESH;
    Freshness answer = judge_job(check, subject);
    if (answer != FRESHNESS_UNKNOWN)
        found.verdict = answer == FRESHNESS_STALE ? VERDICT_STALE : VERDICT_FRESH_HEADERS;
    verdicts_note(check->verdicts, found);
    return answer;
}

Freshness freshness_of(FreshnessCheck *check, const Archive *archive, const char *collection,
                       const TileName *name)
{
    if (strcmp(collection, CUT_COLLECTION) == 0)
        return FRESHNESS_NO_PRODUCT;
    if (strcmp(name_of_archive(archive), name_of_archive(&check->archive)) != 0) {
        forget_jobs(check);
        check->archive = *archive;
    }
    if (strcmp(collection, check->collection) != 0)
        enter_collection(check, collection, name);
    char text[TILE_TEXT_SIZE];
    Subject subject = {&check->archive, name->scene, name->cell, false};
    if (check->recipe && check->recipe->manifest->has_steps &&
        !plan_stack_subject(check->recipe, &subject, &check->reason))
        return FRESHNESS_UNKNOWN;
    if (check->recipe && strcmp(subject_format(&subject, text), check->subject) != 0) {
        check->answer = (check->verdicts ? recall_or_judge : judge_job)(check, &subject);
        text_format(check->subject, sizeof check->subject, "%s", text);
    }
    return check->answer;
}
