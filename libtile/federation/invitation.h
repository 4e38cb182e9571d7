// The credential that `tilesite invite` prints: a login at the inviting site's server.
#ifndef FEDERATION_INVITATION_H
#define FEDERATION_INVITATION_H

#include <stdio.h>

#include "db/sql.h"

enum { INVITATION_VALUE_SIZE = 256 };

typedef char InvitationValue[INVITATION_VALUE_SIZE];

// Starts as {0}.
typedef struct {
    InvitationValue site; // who invites
    InvitationValue neighbour, host, port, database, user, password;
} Invitation;

void invitation_write(const Invitation *invitation, FILE *stream);

// Reads a file, or for "-" standard input.
MUST_CHECK bool invitation_read(const char *path, Invitation *invitation, TileError *error);

// The catalogue keeps it as an object of texts. The caller frees the text.
char *invitation_to_json(const Invitation *invitation);
Invitation invitation_of_json(const json_t *object);

// Logs in, with TLS unless the server is on this host. The connection gives up on a silent server.
MUST_CHECK bool invitation_connect(const Invitation *invitation, Database *database,
                                   TileError *error);

#endif
