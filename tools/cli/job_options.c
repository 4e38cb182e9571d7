#include "cli/job_options.h"

#include <string.h>

#include "algorithm/manifest.h"
#include "base/text.h"
#include "cli/cli.h"

double cli_seconds(const char *option, const char *text, double otherwise)
{
    TileError error;
    double seconds = otherwise;
    if (text && !limit_parse_time(text, &seconds, &error))
        cli_usage_error("%s: %s", option, error.message);
    return seconds;
}

// No order could ask for other names.
void cli_check_tags(CliWords lists)
{
    for (size_t i = 0; i < lists.count; i++)
        if (lists.items[i][strspn(lists.items[i], WORD_CHARACTERS ".-" LIST_SEPARATORS)])
            cli_usage_error("--tags: expected names of ASCII letters, digits, dots, - and _, with "
                            "commas between them");
}
