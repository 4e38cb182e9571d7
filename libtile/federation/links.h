// What an administrator does to a site's links.
#ifndef FEDERATION_LINKS_H
#define FEDERATION_LINKS_H

#include "federation/invitation.h"
#include "index/catalog.h"
#include "server/server_dir.h"

// Makes the neighbour's role, or gives it a new password. `address` is where it reaches this
// catalogue, or NULL for where that listens.
MUST_CHECK bool links_invite(Catalog *catalog, const char *site, const Service *address,
                             Invitation *invitation, TileError *error);

// Tries the login, and keeps it.
MUST_CHECK bool links_join(Database *database, const Invitation *invitation, bool is_backup,
                           TileError *error);

MUST_CHECK bool links_remove(Database *database, const char *site, TileError *error);

// `address` is NULL to withdraw it.
MUST_CHECK bool links_accept(Database *database, const char *site, const char *address,
                             TileError *error);

MUST_CHECK bool links_readmit(Database *database, const char *site, TileError *error);

// The known sites, as a table or as one JSON object a line.
MUST_CHECK bool links_print(Database *database, bool as_json, FILE *stream, TileError *error);

#endif
