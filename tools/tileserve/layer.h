// What a request wants drawn: a collection, one or three of its bands, and dates.
#ifndef TILESERVE_LAYER_H
#define TILESERVE_LAYER_H

#include "render/colouring.h"
#include "tileserve/call.h"
#include "tileserve/summary.h"

#define LAYER_PARAMETERS " bands id satellite from to range "

// Starts as {0}.
typedef struct {
    char collection[COLLECTION_SIZE];
    CollectionSummary *summary;
    char bands[CHANNELS][BAND_SIZE]; // names, roles or layers, in lower case
    int band_count;
    char id[ID_SIZE];                 // empty for any
    char satellite[SHORT_FIELD_SIZE]; // the same
    int first_day, last_day;          // 0 if open
    bool has_range;
    double range[2];
    bool as_reflectance; // since the counts of several sensors cannot share one scale
} MapLayer;

// What a route says of its layer. For a field that is NULL, the request's parameter counts, and
// else the collection's default. The request's satellite counts in any case.
typedef struct {
    const char *collection, *bands, *id, *satellite;
} LayerName;

// Free the layer whatever the result.
MUST_CHECK bool layer_parse(const ServeCall *call, LayerName name, MapLayer *layer,
                            TileError *error);
void layer_free(MapLayer *layer);

// The values of a query whose first six parameters are those of a layer; see cover.sql.
void layer_add_values(const MapLayer *layer, StringList *values);

#endif
