// Where a job's outputs are kept, whether they are fresh, and publishing them.
#ifndef RUN_STORE_H
#define RUN_STORE_H

#include "run/job.h"

// Whether every output exists with the job's fingerprint. If so it sets their paths, and if not
// it says why.
bool store_find(Job *job, TileError *reason);

// Where job_run leaves an output in its folder.
MUST_CHECK bool store_staged_path(const Job *job, size_t output, const char *folder,
                                  char out[PATH_MAX], TileError *error);

// Moves the outputs that job_run left in `folder` to their final names. Once that folder has been
// taken away, this changes nothing in the archive.
MUST_CHECK bool store_publish(const Job *job, const char *folder, TileError *error);

#endif
