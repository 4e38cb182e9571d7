// The site's agent, which routes messages. Its threads carry them, answer requests, and look
// after federated orders.
#ifndef FEDERATION_AGENT_H
#define FEDERATION_AGENT_H

#include "index/catalog.h"

// Returns only if it cannot start. It outlasts its catalogue, and may be killed at any time.
void agent_run(Catalog *catalog, TileError *error);

#endif
