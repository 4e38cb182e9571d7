// Prints what a filter selects. Memory does not grow with the number of tiles.
#ifndef CATALOG_LISTING_H
#define CATALOG_LISTING_H

#include <stdio.h>

#include "catalog/catalog.h"
#include "catalog/filter.h"

typedef enum {
    LISTING_PATHS,
    LISTING_CSV,
    LISTING_JSON,
    LISTING_GEOJSON,
    LISTING_STAC,
    LISTING_FORMAT_COUNT
} ListingFormat;

extern const char *const LISTING_FORMAT_NAMES[LISTING_FORMAT_COUNT];

// Prints nothing at all if no tile matches. The caller checks the stream for errors.
MUST_CHECK bool listing_print(Catalog *catalog, const Filter *filter, ListingFormat format,
                              FILE *stream, TileError *error);

MUST_CHECK bool listing_count(Catalog *catalog, const Filter *filter, long *count,
                              TileError *error);

#endif
