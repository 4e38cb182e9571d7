// Runs a program under limits, and ends every process that it starts.
#ifndef EXEC_PROCESS_H
#define EXEC_PROCESS_H

#include "algorithm/manifest.h"
#include "base/output_tail.h"
#include "base/string_list.h"

enum { SHARED_DESCRIPTOR = 3 };

typedef struct {
    const StringList *words;
    const char *folder;
    const StringList *environment; // made from credentials_strip_environment
    Limits limits;
    FILE *echo;               // if not NULL, gets its output as it comes
    const char *limit_remedy; // what to do about a limit; NULL to name tilerun's options
    const char *stdout_file;  // if not NULL, only stderr counts as its output
    int shared_descriptor;    // if not 0, the program has it as SHARED_DESCRIPTOR
} Process;

// What a program leaves to remember it by. Starts as {0}.
typedef struct {
    OutputTail tail;
    double peak_bytes;
} Trace;

// Fails unless the program exits with status 0.
// The caller must be a process with one thread and no other children. SIGTERM ends the program,
// and stays blocked afterwards so that the caller can clean up.
MUST_CHECK bool process_run(const Process *process, Trace *trace, TileError *error);

#endif
