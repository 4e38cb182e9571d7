#include "federation/fetch_outcomes.h"

#include <stdlib.h>

#include "base/array.h"
#include "base/text.h"
#include "base/text_buffer.h"

const FetchOutcome *outcome_of(const FetchOutcomes *outcomes, const char *key)
{
    static const FetchOutcome UNTRIED = {.state = FETCH_UNTRIED};
    const uint64_t *place = key_map_find(&outcomes->places, key);
    return place ? &outcomes->items[*place] : &UNTRIED;
}

bool outcome_is_here(const FetchOutcomes *outcomes, const char *key)
{
    return outcome_of(outcomes, key)->state == FETCH_HERE;
}

static FetchOutcome *note_state(FetchOutcomes *outcomes, const char *key, FetchState state)
{
    const uint64_t *known = key_map_find(&outcomes->places, key);
    size_t place = known ? *known : outcomes->count;
    if (!known) {
        key_map_set(&outcomes->places, key, place);
        ARRAY_APPEND(outcomes->items, outcomes->count)->key = text_copy(key);
    }
    FetchOutcome *outcome = &outcomes->items[place];
    free(outcome->site);
    free(outcome->fault);
    *outcome = (FetchOutcome){.key = outcome->key, .state = state};
    return outcome;
}

void outcome_note_untried(FetchOutcomes *outcomes, const char *key)
{
    note_state(outcomes, key, FETCH_UNTRIED);
}

void outcome_note_here(FetchOutcomes *outcomes, const char *key)
{
    note_state(outcomes, key, FETCH_HERE);
}

void outcome_note_failed(FetchOutcomes *outcomes, const char *key, const char *site,
                         const char *fault)
{
    FetchOutcome *outcome = note_state(outcomes, key, FETCH_FAILED);
    outcome->site = text_copy(site);
    outcome->fault = text_copy(fault);
}

void outcomes_free(FetchOutcomes *outcomes)
{
    for (size_t i = 0; i < outcomes->count; i++) {
        free(outcomes->items[i].key);
        free(outcomes->items[i].site);
        free(outcomes->items[i].fault);
    }
    free(outcomes->items);
    key_map_free(&outcomes->places);
    *outcomes = (FetchOutcomes){0};
}
