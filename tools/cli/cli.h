// Command lines. One table of options drives both the parsing and --help.
#ifndef CLI_CLI_H
#define CLI_CLI_H

#include "base/error.h"
#include "base/inputs.h"
#include "base/options.h"

typedef struct {
    const char *usage;        // what follows the program's name; a line for each form
    const char *summary;      // may have several lines
    const CliOption *options; // ends with {0}
} CliCommand;

// Fills in the options, all those of one name alike, and returns the operands; the words live until
// exit. "-12.5,3" is an operand. Exits after --help, --version or wrong usage. Restores SIGPIPE, so
// that a closed pipe ends the tool quietly, and ignores SIGXFSZ, so that a file size limit is an
// ordinary error. Call it before any file is opened: it keeps files off the numbers of closed
// standard streams.
CliWords cli_parse(const CliCommand *command, int argc, char **argv);

// Prints one line and exits with EXIT_USAGE. For tools only.
_Noreturn void cli_usage_error(const char *format, ...) PRINTF_LIKE(1);

// The value of an option, or a usage error that names it.
double cli_number(const char *option, const char *text, double min, double max);
int cli_choice(const char *option, const char *text, const char *const *names, size_t count);

// The value of -j, or for NULL the CPUs that this process may use.
int cli_jobs(const char *text);

// A usage error if there are no operands and stdin is a terminal. `kind` is "tiles" or "scenes".
void cli_open_inputs(Inputs *inputs, CliWords paths, const char *kind);

#endif
