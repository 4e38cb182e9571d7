// Compares a plan with what the archive already holds.
#ifndef CUT_EXISTING_H
#define CUT_EXISTING_H

#include "cut/plan.h"

// Marks the files that are up to date, or known to be empty. Fails, unless the cut is forced, if a
// tile was made from another source or with other warp options.
MUST_CHECK bool existing_compare(Plan *plan, TileError *error);

#endif
