// Asking other sites, through this site's agent.
#ifndef FEDERATION_RPC_CLIENT_H
#define FEDERATION_RPC_CLIENT_H

#include "db/sql.h"
#include "federation/message.h"

enum { USUAL_TIMEOUT_SECONDS = 20 };

typedef struct {
    Database *database;
    double timeout_seconds;
} RpcClient;

typedef struct {
    char site[SITE_NAME_SIZE];
    char ticket[UUID_TEXT_SIZE];
    const char *kind;
    json_t *body;
    json_t *answer;  // NULL unless the site gave one, and that no error
    TileError fault; // why not; it starts with the site's name
    bool is_refused; // it answered with an error
    bool is_private; // which says that it does not serve this site at all
} RpcRequest;

// Starts as {0}.
typedef struct {
    RpcRequest *items;
    size_t count;
} RpcRequests;

// Takes the body over.
MUST_CHECK bool rpc_requests_add(RpcRequests *requests, const char *site, const char *kind,
                                 json_t *body, TileError *error);
void rpc_requests_free(RpcRequests *requests);

// Asks all at once, and again if need be. Waits until each is answered, its site is unreachable, or
// the timeout has passed. Fails only if the catalogue does, or no agent is running.
MUST_CHECK bool sites_ask(const RpcClient *client, RpcRequests *requests, TileError *error);

// Does the same, with one message that spreads over the tree; adds a request for each other site.
MUST_CHECK bool sites_ask_all(const RpcClient *client, const char *kind, json_t *body,
                              RpcRequests *requests, TileError *error);

// One request, whose body it takes over. Returns NULL for any failure.
json_t *site_ask(const RpcClient *client, const char *site, const char *kind, json_t *body,
                 TileError *error);

#endif
