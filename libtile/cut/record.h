// Writes scene records, merging what a cut made into what earlier cuts did.
#ifndef CUT_RECORD_H
#define CUT_RECORD_H

#include "cut/plan.h"

// The cells that an earlier cut of the band, with the same options, found empty. `record` may be
// NULL.
MUST_CHECK bool record_empty_cells(const Plan *plan, const json_t *record, Level level, size_t band,
                                   CellSet *empty, TileError *error);

// The caller holds the scene's lock. A record that would not change is left alone.
MUST_CHECK bool record_update(const Plan *plan, Level level, TileError *error);

#endif
