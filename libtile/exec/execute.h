// Runs one job in a folder of its own, and leaves checked outputs there for store_publish.
#ifndef EXEC_EXECUTE_H
#define EXEC_EXECUTE_H

#include "exec/process.h"
#include "plan/job.h"
#include "raster/pixel_cache.h"

typedef struct {
    int threads;
    Limits limits;            // those that are set override the manifest's
    FILE *echo;               // if not NULL, gets what the programs print
    const char *limit_remedy; // as in Process
    const char *keep;         // if not NULL, an absolute folder that gets each job that fails
    PixelCache cache;         // for a built-in program; may be {0}
} ExecuteOptions;

// Those of `given` that are set, else the stage's own, else the defaults.
Limits limits_for(const Stage *stage, Limits given);

// The outputs of the jobs that it needs must have their paths. The caller must be fit for
// process_run. After TILE_ERROR_OUTDATED, plan the job again.
MUST_CHECK bool job_execute(Job *job, const char *folder, const ExecuteOptions *options,
                            Trace *trace, TileError *error);

#define KEPT_SCRIPT_NAME "run"

// Leaves the job's inputs in `folder`, with a script that runs its program by hand.
MUST_CHECK bool job_keep(const Job *job, const char *folder, TileError *error);

#endif
