#include "federation/fetch_list.h"

#include <stdlib.h>
#include <string.h>

#include "archive/path.h"
#include "archive/stored.h"
#include "base/array.h"
#include "base/file.h"
#include "base/report.h"
#include "base/text.h"

typedef struct {
    char name[SITE_NAME_SIZE];
    StringList keys; // those that it has
    KeyMap seen;
    TileError fault; // empty unless the site itself failed
} SourceSite;

typedef struct {
    FetchOutcomes outcomes; // of each key, in the order given
    SourceSite *sites;
    size_t site_count;
    KeyMap site_places;
} FetchList;

static SourceSite *site_named(FetchList *list, const char *name)
{
    const uint64_t *place = key_map_find(&list->site_places, name);
    if (place)
        return &list->sites[*place];
    key_map_set(&list->site_places, name, list->site_count);
    SourceSite *site = ARRAY_APPEND(list->sites, list->site_count);
    text_format(site->name, sizeof site->name, "%s", name);
    return site;
}

static bool take_local(FetchList *list, const Archive *archive, const char *path, TileError *error)
{
    StoredFile stored = {.kind = STORED_TILE};
    char key[STORED_KEY_SIZE];
    if (!file_exists(path))
        return fail(error, "%s: expected SITE:COLLECTION/NAME, or a tile of the archive", path);
    if (!tile_of_path(archive, path, stored.collection, &stored.name, error))
        return false;
    outcome_note_here(&list->outcomes, stored_key(&stored, key));
    return true;
}

static bool take_line(FetchList *list, const Archive *archive, const char *line, TileError *error)
{
    char site[SITE_NAME_SIZE];
    const char *colon = strchr(line, ':');
    if (!colon || !text_format(site, sizeof site, "%.*s", (int)(colon - line), line) ||
        !site_name_is_valid(site))
        return take_local(list, archive, line, error);
    StoredFile stored;
    if (!stored_parse_key(colon + 1, &stored, error) || stored.kind != STORED_TILE)
        return fail(error, "%s: expected SITE:COLLECTION/NAME, as tilefind prints it", line);
    const char *key = colon + 1;
    SourceSite *source = site_named(list, site);
    if (key_map_add(&source->seen, key))
        list_add(&source->keys, key);
    if (!outcome_is_here(&list->outcomes, key))
        outcome_note_untried(&list->outcomes, key);
    return true;
}

static StringList lacking_of(const FetchList *list, const SourceSite *site)
{
    StringList keys = {0};
    for (size_t i = 0; i < site->keys.count; i++)
        if (!outcome_is_here(&list->outcomes, site->keys.items[i]))
            list_add(&keys, site->keys.items[i]);
    return keys;
}

// A file that this site does not get to keeps the fault that it had at an earlier one.
static void fetch_of_site(const Fetcher *fetcher, FetchList *list, SourceSite *site)
{
    StringList keys = lacking_of(list, site);
    FetchOutcomes outcomes = {0};
    TileError error;
    if (keys.count > 0 && !fetch_tiles(fetcher, site->name, &keys, &outcomes, &error))
        site->fault = error;
    for (size_t i = 0; i < outcomes.count; i++) {
        const FetchOutcome *outcome = &outcomes.items[i];
        if (outcome->state == FETCH_HERE)
            outcome_note_here(&list->outcomes, outcome->key);
        else if (outcome->state == FETCH_FAILED)
            outcome_note_failed(&list->outcomes, outcome->key, site->name, outcome->fault);
    }
    outcomes_free(&outcomes);
    list_free(&keys);
}

// A site that failed is no error if others gave all its tiles.
static void report_site(const FetchList *list, const SourceSite *site)
{
    StringList missed = lacking_of(list, site);
    TileError error;
    error_set(&error, "%s", site->fault.message);
    if (missed.count > 0)
        report_error(&error);
    else
        report_warning("%s", error.message);
    list_free(&missed);
}

static void report_faults(const FetchList *list)
{
    for (size_t i = 0; i < list->site_count; i++)
        if (list->sites[i].fault.message[0])
            report_site(list, &list->sites[i]);
    for (size_t i = 0; i < list->outcomes.count; i++) {
        const FetchOutcome *outcome = &list->outcomes.items[i];
        TileError error;
        if (outcome->state != FETCH_FAILED)
            continue;
        error_set(&error, "%s:%s: %s", outcome->site, outcome->key, outcome->fault);
        report_error(&error);
    }
}

static void print_paths(const FetchOutcomes *outcomes, const Archive *archive)
{
    for (size_t i = 0; i < outcomes->count; i++) {
        const FetchOutcome *outcome = &outcomes->items[i];
        StoredFile stored;
        char path[PATH_MAX];
        TileError ignored;
        if (outcome->state == FETCH_HERE && stored_parse_key(outcome->key, &stored, &ignored) &&
            stored_path(archive, &stored, path, &ignored))
            report_result(path);
    }
}

void fetch_list(const Fetcher *fetcher, Inputs *inputs)
{
    const Archive *archive = &fetcher->catalog->archive;
    FetchList list = {0};
    TileError error;
    for (const char *line; (line = inputs_next(inputs));)
        if (!take_line(&list, archive, line, &error))
            report_error(&error);
    for (size_t i = 0; i < list.site_count; i++)
        fetch_of_site(fetcher, &list, &list.sites[i]);
    report_faults(&list);
    print_paths(&list.outcomes, archive);
    for (size_t i = 0; i < list.site_count; i++) {
        list_free(&list.sites[i].keys);
        key_map_free(&list.sites[i].seen);
    }
    free(list.sites);
    key_map_free(&list.site_places);
    outcomes_free(&list.outcomes);
}
