// What `tilefind --federated` does.
#ifndef FEDERATION_SITE_FIND_H
#define FEDERATION_SITE_FIND_H

#include "federation/site_search.h"
#include "search/listing.h"

// `search` has its asker and request set.
MUST_CHECK bool site_find_print(SiteSearch *search, const Archive *archive, ListingFormat format,
                                FILE *stream, TileError *error);

// Has `tilesite fetch` bring the other sites' tiles, so that this program need not load libcurl.
// That reports its own errors, and `is_whole` tells whether there were none.
MUST_CHECK bool site_find_fetch(SiteSearch *search, const Catalog *catalog, bool *is_whole,
                                TileError *error);

#endif
