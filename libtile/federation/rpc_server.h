// A thread that answers other sites' requests, under this site's policy.
#ifndef FEDERATION_RPC_SERVER_H
#define FEDERATION_RPC_SERVER_H

#include "federation/message.h"
#include "index/catalog.h"

// It opens a connection of its own to the same catalogue, and runs until the process ends.
MUST_CHECK bool rpc_server_start(const Catalog *catalog, Mailbox *requests, TileError *error);

// On a server's connection, the tables `tile` and `collection` hold only what is shared.
typedef json_t *RpcHandler(Catalog *catalog, const char *client, json_t *request, TileError *error);

RpcHandler answer_search, answer_files, answer_read, answer_quote, answer_part;

#endif
