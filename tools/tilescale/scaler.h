// Keeps a pool of pilots as large as the queue needs.
#ifndef TILESCALE_SCALER_H
#define TILESCALE_SCALER_H

#include "base/options.h"
#include "base/string_list.h"
#include "index/catalog.h"

typedef enum { BACKEND_SLURM, BACKEND_LOCAL, BACKEND_COMMAND, BACKEND_COUNT } BackendKind;
extern const char *const BACKEND_NAMES[BACKEND_COUNT];

// Texts that are not given are NULL.
typedef struct {
    const char *pool;
    BackendKind backend;
    int min, max;
    int cores;                       // of a pilot; 0 leaves it to the back end
    double memory_bytes, time_limit; // the same
    double boot_seconds;
    StringList tags;
    const char *cost;
    const char *logs;

    const char *partition, *account, *script;
    CliWords sbatch_options;
    bool takes_whole_nodes;

    StringList start, stop; // words; with BACKEND_SLURM, they take what it has no cores for
    int cloud_max;
    double cloud_after_seconds;

    bool runs_once, is_verbose;
    double interval_seconds;
} ScalerOptions;

// The catalogue must be open, with its archive. Unless it runs once, it returns only for a
// mistake in the setup. Failures of back ends and pilots go to report_error. It changes the
// environment, which its pilots inherit. The process may be ended at any moment.
MUST_CHECK bool scaler_run(Catalog *catalog, const ScalerOptions *options, TileError *error);

#endif
