// What has become of each file that was asked of other sites.
#ifndef FEDERATION_FETCH_OUTCOMES_H
#define FEDERATION_FETCH_OUTCOMES_H

#include <stddef.h>

#include "base/key_map.h"

typedef enum { FETCH_UNTRIED, FETCH_HERE, FETCH_FAILED } FetchState;

typedef struct {
    char *key; // COLLECTION/NAME
    FetchState state;
    char *site, *fault; // where and why it failed; otherwise NULL
} FetchOutcome;

// Starts as {0}. The items are in the order in which their keys came.
typedef struct {
    FetchOutcome *items;
    size_t count;
    KeyMap places;
} FetchOutcomes;

// A key that has not been noted is untried. The result lasts until the next is noted.
const FetchOutcome *outcome_of(const FetchOutcomes *outcomes, const char *key);
bool outcome_is_here(const FetchOutcomes *outcomes, const char *key);

// Each replaces the key's earlier outcome.
void outcome_note_untried(FetchOutcomes *outcomes, const char *key);
void outcome_note_here(FetchOutcomes *outcomes, const char *key);
void outcome_note_failed(FetchOutcomes *outcomes, const char *key, const char *site,
                         const char *fault);

void outcomes_free(FetchOutcomes *outcomes);

#endif
