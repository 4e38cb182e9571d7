// What a command tells its user: results on stdout; errors, warnings and progress on stderr.
// Any thread may call these.
#ifndef BASE_REPORT_H
#define BASE_REPORT_H

#include "base/error.h"

enum { EXIT_DONE = 0, EXIT_FAILED = 1, EXIT_USAGE = 2 };

// Prints "PROGRAM: message", and makes report_finish return EXIT_FAILED.
void report_error(const TileError *error);

void report_warning(const char *format, ...) PRINTF_LIKE(1);

// Prints a line and flushes it, so that the next tool in the pipe starts on it at once.
void report_result(const char *line);

// Redraws one line if stderr is a terminal. A `total` of zero means that it is unknown.
void report_progress(const char *what, size_t done, size_t total);

// Clears the progress line, flushes stdout, and gives the exit status.
MUST_CHECK int report_finish(void);

#endif
