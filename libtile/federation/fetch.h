// Brings another site's tiles into the archive and its index, with their scenes' records.
#ifndef FEDERATION_FETCH_H
#define FEDERATION_FETCH_H

#include "federation/fetch_outcomes.h"
#include "federation/rpc_client.h"
#include "index/catalog.h"

typedef struct {
    Catalog *catalog;
    RpcClient client;
    bool is_for_order; // then products are replaced, and the links serve if no address is accepted
} Fetcher;

// Each key is COLLECTION/NAME. Notes the tiles that are now here, and the files that failed. If the
// site, its address or the catalogue fails, so does this, and the rest have no new outcome.
MUST_CHECK bool fetch_tiles(const Fetcher *fetcher, const char *site, const StringList *keys,
                            FetchOutcomes *outcomes, TileError *error);

#endif
