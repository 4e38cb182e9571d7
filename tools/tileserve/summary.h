// What the index holds of each collection. A summary is kept for a while, which is longer if it
// took long to make.
#ifndef TILESERVE_SUMMARY_H
#define TILESERVE_SUMMARY_H

#include <stdatomic.h>

#include "archive/stored.h"
#include "grid/cell.h"
#include "tileserve/call.h"

typedef struct {
    Level level;
    CellRange cells;
} LevelExtent;

// One way to show a collection.
typedef struct {
    char *title, *bands;
    char id[ID_SIZE];                 // empty for any
    char satellite[SHORT_FIELD_SIZE]; // the same
    bool mixes_counts;                // with other quantities, or with those of other sensors
} LayerChoice;

// It never changes once it is made.
typedef struct {
    atomic_int holders;
    char name[COLLECTION_SIZE];
    char *algorithm;    // NULL unless it holds products
    json_t *parameters; // those that are not the defaults, or null
    double files;
    int first_day, last_day;
    bool has_undated, has_periods;
    LevelExtent levels[LEVEL_COUNT];
    size_t level_count;
    Level finest_level;
    Box box;
    LayerChoice *layers; // the first is the default
    size_t layer_count;
} CollectionSummary;

// Returns NULL on failure. The caller releases it.
CollectionSummary *summary_of(const ServeCall *call, const char *collection, TileError *error);
void summary_release(CollectionSummary *summary); // accepts NULL

// Starts as {0}.
typedef struct {
    CollectionSummary **items;
    size_t count;
} SummaryList;

// Adds the collection's summary, or with NULL those of all, with the cut tiles first. The caller
// frees the list whatever the result.
MUST_CHECK bool summaries_read(const ServeCall *call, const char *collection, SummaryList *list,
                               TileError *error);
void summaries_free(SummaryList *list);

HttpResponse *serve_layers(const ServeCall *call);

#endif
