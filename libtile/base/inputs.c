#include "base/inputs.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

#include "base/report.h"
#include "base/text.h"

void inputs_open(Inputs *inputs, CliWords operands)
{
    *inputs = (Inputs){.operands = operands, .reading_stdin = operands.count == 0};
}

static void abandon_stdin(Inputs *inputs, const char *cause)
{
    TileError error;
    error_set(&error, "standard input: %s", cause);
    report_error(&error);
    inputs->stdin_ended = true;
    inputs->start = inputs->end = 0;
}

static void read_more(Inputs *inputs)
{
    inputs->end -= inputs->start;
    memmove(inputs->buffer, inputs->buffer + inputs->start, inputs->end);
    inputs->start = 0;
    char *space = inputs->buffer + inputs->end;
    if (inputs->end >= PATH_MAX) {
        abandon_stdin(inputs, "a line is too long to be a path; give one path a line");
        return;
    }
    ssize_t got =
        TEMP_FAILURE_RETRY(read(STDIN_FILENO, space, sizeof inputs->buffer - inputs->end));
    if (got < 0) {
        abandon_stdin(inputs, strerror(errno));
    } else if (memchr(space, '\0', (size_t)got)) {
        abandon_stdin(inputs, "holds NUL bytes; give one path a line, in UTF-8");
    } else if (got == 0) {
        inputs->stdin_ended = true;
        inputs->buffer[inputs->end++] = '\n';
    } else {
        inputs->end += (size_t)got;
    }
}

// The end of the next line that is not blank, or NULL if more must be read first.
static char *find_line(Inputs *inputs)
{
    for (;;) {
        char *line = inputs->buffer + inputs->start;
        char *end = memchr(line, '\n', inputs->end - inputs->start);
        if (!end)
            return NULL;
        if (text_starts_with(line, BYTE_ORDER_MARK))
            inputs->start += strlen(BYTE_ORDER_MARK);
        else if (strchr(" \t\r\n", *line))
            inputs->start++;
        else
            return end;
    }
}

static const char *next_line(Inputs *inputs)
{
    char *end = NULL;
    while (!(end = find_line(inputs))) {
        if (inputs->stdin_ended)
            return NULL;
        read_more(inputs);
    }
    char *line = inputs->buffer + inputs->start;
    *end = '\0';
    inputs->start = (size_t)(end + 1 - inputs->buffer);
    return text_trim(line);
}

// Turns to stdin if the next operand is a dash.
static bool at_stdin(Inputs *inputs)
{
    if (!inputs->reading_stdin && inputs->next_operand < inputs->operands.count &&
        strcmp(inputs->operands.items[inputs->next_operand], "-") == 0) {
        inputs->next_operand++;
        inputs->reading_stdin = true;
    }
    return inputs->reading_stdin;
}

const char *inputs_next(Inputs *inputs)
{
    while (at_stdin(inputs)) {
        const char *line = next_line(inputs);
        if (line)
            return line;
        inputs->reading_stdin = false;
    }
    if (inputs->next_operand == inputs->operands.count)
        return NULL;
    return inputs->operands.items[inputs->next_operand++];
}

bool inputs_ready(Inputs *inputs, int milliseconds)
{
    while (at_stdin(inputs) && !inputs->stdin_ended && !find_line(inputs)) {
        struct pollfd input = {.fd = STDIN_FILENO, .events = POLLIN};
        if (poll(&input, 1, milliseconds) <= 0)
            return false;
        read_more(inputs);
    }
    return true;
}
