// Passes finished jobs to a handler on threads of its own. Publishing a job is mostly waiting for
// the disk, so it must not hold up a thread that resamples, and many flushes at once cost little
// more than one.
#ifndef CUT_HANDOVER_H
#define CUT_HANDOVER_H

#include "cut/plan.h"

// Takes a job whose files are all staged, empty or in place. Any thread may call it.
typedef bool JobHandler(void *context, CellJob *job, TileError *error);

typedef struct Handover Handover;

Handover *handover_start(size_t max_jobs, JobHandler *handler, void *context);

// The job is the handler's from now on. It is thread-safe.
void handover_add(Handover *handover, CellJob *job);

// Once the handler has failed, it is given no more jobs. It is thread-safe.
bool handover_has_failed(const Handover *handover);

// Waits for all the jobs, and frees the handover. The error is the handler's first.
MUST_CHECK bool handover_finish(Handover *handover, TileError *error);

#endif
