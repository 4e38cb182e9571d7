#include "federation/rpc_server.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/thread.h"
#include "federation/rpc_server.sql.inc"

// If `relay` was switched off meanwhile, the agent gives the answer to a neighbour only.
static const char REPLY[] = "SELECT post_mail('" KIND_ANSWER "', $1, $2, $3)";

static const struct {
    const char *kind;
    RpcHandler *answer;
} HANDLERS[] = {
    {KIND_SEARCH, answer_search}, {KIND_FILES, answer_files}, {KIND_READ, answer_read},
    {KIND_QUOTE, answer_quote},   {KIND_PART, answer_part},
};

typedef struct {
    Catalog catalog;
    Mailbox *requests;
} RpcServer;

static json_t *work_out(Catalog *catalog, const Message *message, TileError *error)
{
    json_t *request = json_loads(message->body, 0, NULL);
    json_t *answer = NULL;
    error_set(error, "it cannot read the question; upgrade Decitile there");
    for (size_t i = 0; json_is_object(request) && i < COUNT_OF(HANDLERS); i++)
        if (strcmp(message->envelope.kind, HANDLERS[i].kind) == 0)
            answer = HANDLERS[i].answer(catalog, message->envelope.origin, request, error);
    json_decref(request);
    return answer;
}

// Where the catalogue and the archive lie is no business of the asker's.
static json_t *refusal_of(const Catalog *catalog, const TileError *error)
{
    const char *message = error_cause(error, catalog->database.name);
    if (message == error->message)
        message = error_cause(error, name_of_archive(&catalog->archive));
    json_t *text = json_string(message);
    return json_pack("{so}", "error", text ? text : json_string("it failed"));
}

static bool reply(Catalog *catalog, const Message *message)
{
    TileError error;
    if (catalog_is_lost(catalog) && !(catalog_reopen(catalog, &error) &&
                                      sql_run(&catalog->database, SETUP, NO_VALUES, &error))) {
        catalog_close(catalog);
        return false;
    }
    json_t *answer = work_out(catalog, message, &error);
    if (!answer)
        answer = refusal_of(catalog, &error);
    char *text = json_dumps(answer, JSON_COMPACT);
    bool ok = text &&
              sql_run(&catalog->database, REPLY,
                      SQL_VALUES(message->envelope.origin, message->envelope.ticket, text), &error);
    free(text);
    json_decref(answer);
    return ok;
}

static void *respond(void *context)
{
    RpcServer *rpc_server = context;
    for (Message *message; (message = mailbox_take(rpc_server->requests)); free(message))
        if (!reply(&rpc_server->catalog, message) && catalog_is_lost(&rpc_server->catalog))
            reply(&rpc_server->catalog, message);
    return NULL;
}

bool rpc_server_start(const Catalog *catalog, Mailbox *requests, TileError *error)
{
    RpcServer *rpc_server = NEW(RpcServer);
    pthread_t thread;

    *rpc_server = (RpcServer){{.url = catalog->url, .archive = catalog->archive}, requests};
    if (thread_start(&thread, respond, rpc_server) == 0)
        return pthread_detach(thread) == 0;
    free(rpc_server);
    return fail(error, "cannot start a thread");
}
