// The pilots of every pool, for people to read.
#ifndef CLUSTER_SCALE_ROSTER_H
#define CLUSTER_SCALE_ROSTER_H

#include <stdio.h>

#include "catalog/sql.h"

// As the last round left them. `pool` may be NULL, for all.
MUST_CHECK bool roster_print(Database *database, const char *pool, FILE *out, TileError *error);

#endif
