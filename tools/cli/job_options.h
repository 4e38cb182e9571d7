// Options of the tools that run jobs. Each function ends the tool with a usage error on bad text.
#ifndef CLI_JOB_OPTIONS_H
#define CLI_JOB_OPTIONS_H

#include "base/options.h"

// A time, as a manifest's limit is written. `text` may be NULL, which gives `otherwise`.
double cli_seconds(const char *option, const char *text, double otherwise);

// Takes the values of --tags, each of which may be a list.
void cli_check_tags(CliWords lists);

#endif
