// Carries out a plan.
#ifndef CUT_EXECUTE_H
#define CUT_EXECUTE_H

#include "cut/plan.h"

// A cell's tiles are published together, and printed in the plan's order. Overviews follow, and
// the records come last. The caller holds the scene's lock.
MUST_CHECK bool cut_plan_execute(Plan *plan, TileError *error);

#endif
