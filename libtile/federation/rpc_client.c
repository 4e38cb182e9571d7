#include "federation/rpc_client.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <uuid/uuid.h>

#include "base/array.h"
#include "base/clock.h"
#include "base/json_support.h"
#include "base/text.h"
#include "federation/rpc_client.sql.inc"
#include "raster/tags.h"

// A request is lost if the tree changes under it. The pause before asking again doubles, and
// starts anew with each change.
static const double FIRST_PAUSE_SECONDS = 1;

static const char TAKE_ANSWERS[] = "SELECT ticket, site, body FROM take_answers("
                                   "ARRAY(SELECT json_array_elements_text($1)::uuid))";

bool rpc_requests_add(RpcRequests *requests, const char *site, const char *kind, json_t *body,
                      TileError *error)
{
    RpcRequest *request = body ? ARRAY_APPEND(requests->items, requests->count) : NULL;
    if (!request) {
        json_decref(body);
        return fail_memory(error);
    }
    *request = (RpcRequest){.kind = kind, .body = body};
    text_format(request->site, SITE_NAME_SIZE, "%s", site);
    uuid_t random;
    uuid_generate_random(random);
    uuid_unparse_lower(random, request->ticket);
    return true;
}

void rpc_requests_free(RpcRequests *requests)
{
    for (size_t i = 0; i < requests->count; i++) {
        json_decref(requests->items[i].body);
        json_decref(requests->items[i].answer);
    }
    free(requests->items);
    *requests = (RpcRequests){0};
}

static bool is_open(const RpcRequest *request)
{
    return !request->answer && !request->fault.message[0];
}

static bool post(const RpcClient *client, const RpcRequest *request, const char *target,
                 TileError *error)
{
    char *body = json_dumps(request->body, JSON_COMPACT);
    bool ok = sql_run(client->database, "SELECT ask_sites($1, $2, $3, $4)",
                      SQL_VALUES(request->kind, target, request->ticket, body), error);
    free(body);
    return ok;
}

static bool post_open(const RpcClient *client, const RpcRequests *requests, TileError *error)
{
    for (const RpcRequest *it = requests->items; it < requests->items + requests->count; it++)
        if (is_open(it) && !post(client, it, it->site, error))
            return false;
    return true;
}

static void take_answer(RpcRequest *request, const char *text)
{
    json_t *answer = json_loads(text, 0, NULL);
    const char *refusal =
        json_is_object(answer) ? tags_get(answer, "error") : "its answer cannot be read";
    if (!refusal) {
        request->answer = answer;
        return;
    }
    error_set(&request->fault, "%s: %s", request->site, refusal);
    request->is_refused = true;
    request->is_private = member_is_true(answer, "is_private");
    json_decref(answer);
}

static bool take_answers(const RpcClient *client, RpcRequests *requests, TileError *error)
{
    RpcRequest *end = requests->items + requests->count;
    json_t *tickets = json_array();
    for (const RpcRequest *it = requests->items; it < end; it++)
        json_array_append_new(tickets, json_string(it->ticket));
    PGresult *rows = sql_query_json(client->database, TAKE_ANSWERS, tickets, error);
    json_decref(tickets);
    if (!rows)
        return false;
    for (int row = 0; row < PQntuples(rows); row++)
        for (RpcRequest *it = requests->items; it < end; it++)
            if (is_open(it) && strcmp(it->site, sql_text(rows, row, 1)) == 0 &&
                strcmp(it->ticket, sql_text(rows, row, 0)) == 0)
                take_answer(it, sql_text(rows, row, 2));
    PQclear(rows);
    return true;
}

static json_t *load_network(const RpcClient *client, TileError *error)
{
    json_t *network = sql_json(client->database, NETWORK, NO_VALUES, error);
    if (!network || member_is_true(network, "runs"))
        return network;
    json_decref(network);
    error_set(error, "%s: its site has no agent; start `tilesite run`", client->database->name);
    return NULL;
}

static void give_up_on_some(const RpcClient *client, RpcRequests *requests, const json_t *obstacles,
                            bool is_late)
{
    for (RpcRequest *it = requests->items; it < requests->items + requests->count; it++) {
        const json_t *obstacle = json_object_get(obstacles, it->site);
        if (!is_open(it))
            continue;
        if (!obstacle)
            error_set(&it->fault, "%s: no such site; `tilesite list` shows them", it->site);
        else if (json_is_string(obstacle))
            error_set(&it->fault, "%s: did not answer, being unreachable: %s", it->site,
                      json_string_value(obstacle));
        else if (is_late)
            error_set(&it->fault, "%s: did not answer within %g s", it->site,
                      client->timeout_seconds);
    }
}

static bool are_settled(const RpcRequests *requests)
{
    for (size_t i = 0; i < requests->count; i++)
        if (is_open(&requests->items[i]))
            return false;
    return true;
}

static bool await_answers(const RpcClient *client, RpcRequests *requests, TileError *error)
{
    double deadline = clock_seconds() + client->timeout_seconds;
    double pause = FIRST_PAUSE_SECONDS;
    double next_post = clock_seconds() + pause;
    for (json_int_t known_tree = 0;;) {
        double now = clock_seconds();
        if (!take_answers(client, requests, error))
            return false;
        if (are_settled(requests))
            return true;
        json_t *network = load_network(client, error);
        if (!network)
            return false;
        give_up_on_some(client, requests, json_object_get(network, "sites"), now >= deadline);
        json_int_t tree = json_integer_value(json_object_get(network, "tree"));
        json_decref(network);
        if (are_settled(requests))
            return true;
        if (tree != known_tree) {
            known_tree = tree;
            pause = FIRST_PAUSE_SECONDS;
            next_post = fmin(next_post, now + pause);
        } else if (now >= next_post) {
            if (!post_open(client, requests, error))
                return false;
            pause *= 2;
            next_post = now + pause;
        }
        sql_await(client->database, fmin(deadline, next_post) - now, NULL);
    }
}

// A connection that listens and does not read would hold up the server's queue of notifications.
static bool exchange(const RpcClient *client, RpcRequests *requests, bool is_for_all,
                     TileError *error)
{
    TileError ignored;
    if (requests->count == 0)
        return true;
    bool ok = sql_run(client->database, "LISTEN decitile_answer", NO_VALUES, error) &&
              (is_for_all ? post(client, requests->items, NULL, error)
                          : post_open(client, requests, error)) &&
              await_answers(client, requests, error);
    return sql_run(client->database, "UNLISTEN decitile_answer", NO_VALUES,
                   ok ? error : &ignored) &&
           ok;
}

bool sites_ask(const RpcClient *client, RpcRequests *requests, TileError *error)
{
    return exchange(client, requests, false, error);
}

bool sites_ask_all(const RpcClient *client, const char *kind, json_t *body, RpcRequests *requests,
                   TileError *error)
{
    json_t *network = load_network(client, error);
    bool ok = network != NULL;
    const char *site = NULL;
    json_t *obstacle = NULL;
    json_object_foreach (json_object_get(network, "sites"), site, obstacle)
        ok = ok && rpc_requests_add(requests, site, kind, json_incref(body), error);
    json_decref(network);
    for (size_t i = 1; i < requests->count; i++)
        memcpy(requests->items[i].ticket, requests->items[0].ticket, UUID_TEXT_SIZE);
    return ok && exchange(client, requests, true, error);
}

json_t *site_ask(const RpcClient *client, const char *site, const char *kind, json_t *body,
                 TileError *error)
{
    RpcRequests one = {0};
    json_t *answer = NULL;
    if (rpc_requests_add(&one, site, kind, body, error) && sites_ask(client, &one, error)) {
        answer = json_incref(one.items->answer);
        if (!answer)
            *error = one.items->fault;
    }
    rpc_requests_free(&one);
    return answer;
}
