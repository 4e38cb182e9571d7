#include "federation/parts.h"

#include <stdlib.h>
#include <string.h>

#include "archive/stored.h"
#include "base/json_support.h"
#include "base/text.h"
#include "federation/parts.sql.inc"
#include "plan/periods.h"
#include "raster/tags.h"

typedef struct {
    const Fetcher *fetcher;
    Database *database;
    const char *site, *token, *collection;
    json_t *subjects; // an object, keyed by those of the jobs that are still out
    bool *has_moved;
} Part;

static bool tell(const Part *part, const char *statement, const json_t *subjects, TileError *error)
{
    if (json_object_size(subjects) == 0)
        return true;
    *part->has_moved = true;
    char *text = json_dumps(subjects, JSON_COMPACT);
    bool ok = sql_run(part->database, statement, SQL_VALUES(part->token, text), error);
    free(text);
    return ok;
}

// A message that was cut short may end within a character.
static json_t *text_of(const char *message)
{
    json_t *text = json_string(message);
    return text ? text : json_string("failed");
}

static bool note_obstacle(const Part *part, const char *obstacle, bool is_stalled, TileError *error)
{
    json_t *text = obstacle ? text_of(obstacle) : NULL;
    bool ok =
        sql_run(part->database, NOTE_OBSTACLE,
                SQL_VALUES(part->token, json_string_value(text), is_stalled ? "t" : "f"), error);
    json_decref(text);
    return ok;
}

// As the catalogue takes it: true if all are here, a message if one has failed, and else NULL.
static json_t *verdict_on(const json_t *keys, const FetchOutcomes *outcomes)
{
    bool are_here = true;
    const char *key = NULL;
    for (size_t i = 0; (key = item_text(keys, i)); i++) {
        const FetchOutcome *outcome = outcome_of(outcomes, key);
        if (outcome->state == FETCH_FAILED) {
            TileError fault;
            error_set(&fault, "%s: %s", key, outcome->fault);
            return text_of(fault.message);
        }
        are_here &= outcome->state == FETCH_HERE;
    }
    return are_here ? json_true() : NULL;
}

// A step of a series has its day and length before its band, and takes the rest from its job.
static bool key_of_result(const Part *part, const char *subject, const char *band,
                          char key[STORED_KEY_SIZE])
{
    const char *collection = part->collection;
    const char *dash = strchr(band, '-');
    char cell[CELL_TEXT_SIZE];
    Subject job;
    StoredFile stored;
    if (!dash)
        return text_format(key, STORED_KEY_SIZE, "%s/%s-%s.tif", collection, subject, band) &&
               stored_parse_key(key, &stored, &(TileError){0});
    return subject_parse(NULL, subject, false, &job, &(TileError){0}) &&
           plan_is_stack_name(&job.scene) &&
           text_format(key, STORED_KEY_SIZE, "%s/%s_%s_%.*s_%s%s.tif", collection,
                       job.scene.satellite, job.scene.sensor, (int)(dash - band), band,
                       cell_format(job.cell, cell), dash) &&
           stored_parse_key(key, &stored, &(TileError){0}) &&
           plan_is_stack_name(&stored.name.scene) && stored.name.scene.day >= job.scene.day &&
           cell_compare(stored.name.cell, job.cell) == 0;
}

// Only tiles of the part's own collection and subject can be named. Returns NULL if a band makes no
// name.
static json_t *result_keys(const Part *part, const char *subject, const json_t *result)
{
    json_t *keys = json_array();
    const char *band = NULL;
    json_t *ignored = NULL;
    json_object_foreach (json_object_get(result, "bands"), band, ignored) {
        char key[STORED_KEY_SIZE];
        if (!key_of_result(part, subject, band, key)) {
            json_decref(keys);
            return NULL;
        }
        json_array_append_new(keys, json_string(key));
    }
    return keys;
}

static json_t *figure_in(const json_t *result, const char *key)
{
    static const double LEAST = 1e-12, MOST = 1e12;
    double value = member_number(result, key);
    return value > LEAST && value < MOST ? json_real(value) : json_null();
}

// Each of these is keyed by the job's subject.
typedef struct {
    json_t *keys, *done, *failed;
} PartResults;

// Returns the keys of all the results.
static StringList read_status(const Part *part, const json_t *status, PartResults *results)
{
    json_t *all_keys = json_array();
    const char *subject = NULL;
    json_t *ignored = NULL;
    json_object_foreach (part->subjects, subject, ignored) {
        const json_t *result = json_object_get(json_object_get(status, "done"), subject);
        const char *log = tags_get(json_object_get(status, "failed"), subject);
        json_t *keys = result ? result_keys(part, subject, result) : NULL;
        json_array_extend(all_keys, keys);
        if (keys)
            json_object_set_new(results->keys, subject, keys);
        else if (log || result)
            json_object_set_new(results->failed, subject,
                                json_string(log ? log : "its result is no tile"));
    }
    StringList list = array_texts(all_keys);
    json_decref(all_keys);
    return list;
}

static void sort_fetched(const json_t *status, const FetchOutcomes *outcomes, PartResults *results)
{
    const char *subject = NULL;
    json_t *keys = NULL;
    json_object_foreach (results->keys, subject, keys) {
        const json_t *result = json_object_get(json_object_get(status, "done"), subject);
        json_t *verdict = verdict_on(keys, outcomes);
        if (json_is_true(verdict))
            json_object_set_new(results->done, subject,
                                json_pack("{so so}", "seconds", figure_in(result, "seconds"),
                                          "cost", figure_in(result, "cost")));
        else if (verdict)
            json_object_set_new(results->failed, subject, verdict);
    }
}

static bool take_status(const Part *part, const json_t *status, TileError *error)
{
    PartResults results = {json_object(), json_object(), json_object()};
    StringList keys = read_status(part, status, &results);
    FetchOutcomes outcomes = {0};
    TileError obstacle = {0};
    bool is_stalled = member_is_true(status, "is_stalled");
    bool has_fetched =
        keys.count == 0 || fetch_tiles(part->fetcher, part->site, &keys, &outcomes, &obstacle);
    if (has_fetched)
        error_set(&obstacle, "site %s has no worker for its part, or has paused it", part->site);
    sort_fetched(status, &outcomes, &results);
    bool ok = tell(part, "SELECT complete_site_jobs($1, $2)", results.done, error) &&
              tell(part, "SELECT recall_jobs($1, $2, NULL, 'failed')", results.failed, error) &&
              note_obstacle(part, is_stalled || !has_fetched ? obstacle.message : NULL, is_stalled,
                            error);
    outcomes_free(&outcomes);
    list_free(&keys);
    json_decref(results.keys);
    json_decref(results.done);
    json_decref(results.failed);
    return ok;
}

static bool take_answer(const Part *part, const RpcRequest *request, TileError *error)
{
    if (!request->answer && !request->is_refused)
        return note_obstacle(part, request->fault.message, false, error);
    if (!json_is_object(part->subjects))
        return sql_run(part->database, "DELETE FROM site_part WHERE token = $1",
                       SQL_VALUES(part->token), error);
    if (request->answer)
        return take_status(part, request->answer, error);
    *part->has_moved = true;
    json_t *text = text_of(request->fault.message + strlen(part->site) + strlen(": "));
    bool ok = sql_run(part->database, "SELECT recall_jobs($1, NULL, $2, 'refused')",
                      SQL_VALUES(part->token, json_string_value(text)), error);
    json_decref(text);
    return ok;
}

// The keys that each site could give, for jobs as part_inputs lists them.
static json_t *keys_by_site(const json_t *jobs)
{
    json_t *by_site = json_object();
    for (size_t i = 0; i < json_array_size(jobs); i++) {
        const json_t *input_sets = json_object_get(json_array_get(jobs, i), "lots");
        for (size_t k = 0; k < json_array_size(input_sets); k++) {
            const json_t *input_set = json_array_get(input_sets, k);
            const char *site = NULL;
            for (size_t at = 0; (site = item_text(json_object_get(input_set, "sites"), at)); at++) {
                if (!json_object_get(by_site, site))
                    json_object_set_new(by_site, site, json_array());
                json_array_extend(json_object_get(by_site, site),
                                  json_object_get(input_set, "keys"));
            }
        }
    }
    return by_site;
}

// A scene's record comes last, so nothing counts of a fetch that broke off.
static void fetch_lacking(const Part *part, const char *site, const json_t *keys,
                          FetchOutcomes *outcomes, TileError *obstacle)
{
    StringList lacking = {0};
    KeyMap seen = {0};
    const char *key = NULL;
    for (size_t i = 0; (key = item_text(keys, i)); i++)
        if (!outcome_is_here(outcomes, key) && key_map_add(&seen, key))
            list_add(&lacking, key);
    TileError fault;
    if (lacking.count > 0 && !fetch_tiles(part->fetcher, site, &lacking, outcomes, &fault)) {
        *obstacle = fault;
        for (size_t i = 0; i < lacking.count; i++)
            outcome_note_untried(outcomes, lacking.items[i]);
    }
    key_map_free(&seen);
    list_free(&lacking);
}

static bool bring_inputs(const Part *part, TileError *error)
{
    json_t *jobs =
        sql_json(part->database, "SELECT part_inputs($1)", SQL_VALUES(part->token), error);
    json_t *by_site = keys_by_site(jobs);
    FetchOutcomes outcomes = {0};
    json_t *verdicts = json_object();
    TileError obstacle = {0};
    const char *site = NULL;
    json_t *keys = NULL;
    json_object_foreach (by_site, site, keys)
        fetch_lacking(part, site, keys, &outcomes, &obstacle);
    for (size_t i = 0; i < json_array_size(jobs); i++) {
        const json_t *input_sets = json_object_get(json_array_get(jobs, i), "lots");
        json_t *needed = json_array();
        for (size_t k = 0; k < json_array_size(input_sets); k++)
            json_array_extend(needed, json_object_get(json_array_get(input_sets, k), "keys"));
        json_object_set_new(verdicts, tags_get(json_array_get(jobs, i), "subject"),
                            verdict_on(needed, &outcomes));
        json_decref(needed);
    }
    bool is_held_up = json_object_size(verdicts) < json_array_size(jobs);
    bool ok = jobs && tell(part, "SELECT start_site_jobs($1, $2)", verdicts, error) &&
              note_obstacle(part, is_held_up ? obstacle.message : NULL, false, error);
    json_decref(verdicts);
    outcomes_free(&outcomes);
    json_decref(by_site);
    json_decref(jobs);
    return ok;
}

static Part part_of(const Fetcher *fetcher, const char *site, json_t *terms, bool *has_moved)
{
    return (Part){.fetcher = fetcher,
                  .database = &fetcher->catalog->database,
                  .site = site,
                  .token = tags_get(terms, "token"),
                  .collection = tags_get(terms, "collection"),
                  .subjects = json_object_get(terms, "subjects"),
                  .has_moved = has_moved};
}

bool parts_follow(const Fetcher *fetcher, bool *has_moved, TileError *error)
{
    json_t *parts =
        sql_json(&fetcher->catalog->database, "SELECT review_site_parts()", NO_VALUES, error);
    RpcRequests requests = {0};
    bool ok = parts != NULL;
    size_t i = 0;
    json_t *row = NULL;
    json_array_foreach (parts, i, row)
        if (ok && !member_is_true(row, "is_here"))
            ok = rpc_requests_add(&requests, tags_get(row, "site"), KIND_PART,
                                  json_incref(json_object_get(row, "terms")), error);
    ok = ok && sites_ask(&fetcher->client, &requests, error);
    for (const RpcRequest *it = requests.items; ok && it < requests.items + requests.count; it++) {
        Part part = part_of(fetcher, it->site, it->body, has_moved);
        ok = take_answer(&part, it, error);
    }
    json_array_foreach (parts, i, row) {
        Part part = part_of(fetcher, NULL, json_object_get(row, "terms"), has_moved);
        ok = ok && (!member_is_true(row, "is_here") || bring_inputs(&part, error));
    }
    rpc_requests_free(&requests);
    json_decref(parts);
    return ok;
}
