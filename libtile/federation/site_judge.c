#include "federation/site_judge.h"

#include <math.h>
#include <stdlib.h>

#include "base/text.h"
#include "federation/site_judge.sql.inc"
#include "policy/site_health.h"

enum { NAME, DONE, FAILED, NEW_DONE, NEW_FAILED, MAX_FAILED };

static const char NEWS[] =
    "SELECT name, done, failed, new_done, new_failed,"
    " setting_number('site_errors') FROM site WHERE new_done + new_failed > 0";

static const char RECORD[] =
    "UPDATE site SET done = $2, failed = $3, new_done = 0, new_failed = 0 WHERE name = $1";

static double number_at(const PGresult *rows, int row, int column)
{
    return strtod(sql_text(rows, row, column), NULL);
}

// So a site is bad once about half of its recent jobs have failed.
static bool add_news(Database *database, const PGresult *rows, int row, TileError *error)
{
    const char *site = sql_text(rows, row, NAME);
    double max_failed = number_at(rows, row, MAX_FAILED);
    SiteRecord record = site_record_add(
        (SiteRecord){number_at(rows, row, DONE), number_at(rows, row, FAILED)},
        (SiteRecord){number_at(rows, row, NEW_DONE), number_at(rows, row, NEW_FAILED)},
        2 * max_failed);
    char done[NUMBER_TEXT_SIZE];
    char failed[NUMBER_TEXT_SIZE];
    TileError reason;
    error_set(&reason, "it failed %.0f of its last %.0f jobs, which then succeeded elsewhere",
              round(record.failed), round(record.done + record.failed));
    text_format(done, sizeof done, "%f", record.done);
    text_format(failed, sizeof failed, "%f", record.failed);
    return (!site_is_bad(record, max_failed) || sql_run(database, "SELECT mark_site_bad($1, $2)",
                                                        SQL_VALUES(site, reason.message), error)) &&
           sql_run(database, RECORD, SQL_VALUES(site, done, failed), error);
}

static bool take_verdict(Database *database, const RpcRequest *request, TileError *error)
{
    char *answer = json_dumps(request->answer, JSON_COMPACT);
    bool ok = (!answer && !request->is_refused) ||
              sql_run(database, "SELECT judge_reference($1, $2)",
                      SQL_VALUES(request->site, answer ? answer : "{\"error\":true}"), error);
    free(answer);
    return ok;
}

static bool try_bad_sites(const RpcClient *client, TileError *error)
{
    json_t *due = sql_json(client->database, DUE, NO_VALUES, error);
    RpcRequests requests = {0};
    bool ok = due != NULL;
    const char *site = NULL;
    json_t *part = NULL;
    json_object_foreach (due, site, part)
        ok = ok && rpc_requests_add(&requests, site, KIND_PART, json_incref(part), error);
    ok = ok && sites_ask(client, &requests, error);
    for (size_t i = 0; ok && i < requests.count; i++)
        ok = take_verdict(client->database, &requests.items[i], error);
    rpc_requests_free(&requests);
    json_decref(due);
    return ok;
}

bool check_site_health(const RpcClient *client, TileError *error)
{
    PGresult *rows = sql_query(client->database, NEWS, NO_VALUES, error);
    bool ok = rows != NULL;
    for (int row = 0; ok && row < PQntuples(rows); row++)
        ok = add_news(client->database, rows, row, error);
    PQclear(rows);
    return ok && try_bad_sites(client, error);
}
