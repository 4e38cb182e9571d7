// Runs a program under limits, and ends every process that it starts.
#ifndef RUN_PROCESS_H
#define RUN_PROCESS_H

#include "run/manifest.h"
#include "run/tail.h"

typedef struct {
    const json_t *words;
    const char *folder;
    const Tags *environment; // added to the caller's
    Limits limits;
    bool shows_output; // on stderr, as it comes
} Process;

// Fails unless the program exits with status 0. What it printed ends in `tail`.
// The caller must be a process with one thread and no other children. SIGTERM ends the program,
// and stays blocked afterwards so that the caller can clean up.
MUST_CHECK bool process_run(const Process *process, Tail *tail, TileError *error);

#endif
