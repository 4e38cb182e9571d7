#include "base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

// Formats into a copy, so that the old message may be among the arguments.
__attribute__((format(printf, 1, 0))) static TileError one_line(const char *format,
                                                                va_list arguments)
{
    TileError line = {0};
    vsnprintf(line.message, sizeof line.message, format, arguments);
    for (char *at = line.message; *at; at++)
        if ((unsigned char)*at < ' ' || *at == '\x7f')
            *at = ' ';
    return line;
}

void error_set(TileError *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    *error = one_line(format, arguments);
    va_end(arguments);
}

void error_set_errno(TileError *error, const char *format, ...)
{
    int cause = errno;
    va_list arguments;
    va_start(arguments, format);
    TileError line = one_line(format, arguments);
    va_end(arguments);
    error_set(error, "%s: %s", line.message, strerror(cause));
    errno = cause;
}

void error_prefix(TileError *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    TileError context = one_line(format, arguments);
    va_end(arguments);
    size_t length = strlen(context.message);
    if (strncmp(error->message, context.message, length) != 0 ||
        !strchr(":/ ", error->message[length]))
        error_set(error, "%s: %s", context.message, error->message);
}
