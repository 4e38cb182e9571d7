// Resamples all the files that a plan wants, on every thread.
#ifndef CUT_PASSES_H
#define CUT_PASSES_H

#include "cut/handover.h"

// Calls `handler` once for each job. *gaps receives the pixels for which the DEM had no height.
MUST_CHECK bool passes_run(CutPlan *plan, JobHandler *handler, void *context, size_t *gaps,
                           TileError *error);

#endif
