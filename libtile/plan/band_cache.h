// Keeps the headers of cut tiles that were read lately. A job with a margin needs those of nine
// cells, and parsing each nine times would be most of the planner's work, which has only one
// thread.
#ifndef PLAN_BAND_CACHE_H
#define PLAN_BAND_CACHE_H

#include "algorithm/clause.h"
#include "plan/subject.h"

// Starts as {0}.
typedef struct {
    KnownBand *slots;
} BandCache;

// Works as known_band_read does, and also sets the band's file_state.
KnownBand band_cache_read(BandCache *cache, const Subject *subject, const char *name);
void band_cache_free(BandCache *cache);

// Changes whenever the file does. It is zero if the file cannot be read.
Fingerprint band_file_state(const char *path);

#endif
