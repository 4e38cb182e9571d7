#include "base/ini_file.h"

#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/memory.h"
#include "base/text.h"

enum { MAX_BYTES = 1 << 20 };

typedef struct {
    SettingHandler *handler;
    void *context;
    const char *section;
} IniReading;

// Cuts the next line off *rest, which becomes NULL after the last. Lines end in LF, CRLF or CR.
static char *next_line(char **rest)
{
    char *line = *rest;
    char *end = line + strcspn(line, "\r\n");
    if (*end == '\0')
        *rest = NULL;
    else
        *rest = end + (text_starts_with(end, "\r\n") ? 2 : 1);
    *end = '\0';
    return line;
}

static bool take_line(IniReading *reading, char *line, TileError *error)
{
    if (line[0] == '\0' || line[0] == '#' || line[0] == ';')
        return true;
    bool is_section = line[0] == '[';
    char *name_end = strpbrk(line, is_section ? "]" : "=:");
    if (!name_end)
        return fail(error, "expected [section] or key = value");
    *name_end = '\0';
    if (is_section) {
        reading->section = text_trim(line + 1);
        return true;
    }
    return reading->handler(reading->context, reading->section, text_trim(line),
                            text_trim(name_end + 1), error);
}

bool ini_file_parse(const char *path, const char *text, size_t size, SettingHandler *handler,
                    void *context, TileError *error)
{
    if (memchr(text, '\0', size))
        return fail(error, "%s: holds NUL bytes, as UTF-16 does; save it as UTF-8", path);
    char *lines = memory_check(strndup(text, size));
    char *rest = lines;
    if (text_starts_with(rest, BYTE_ORDER_MARK))
        rest += strlen(BYTE_ORDER_MARK);
    IniReading reading = {handler, context, ""};
    bool ok = true;
    for (int number = 1; ok && rest; number++)
        ok = take_line(&reading, text_trim(next_line(&rest)), error) ||
             fail_within(error, "%s:%d", path, number);
    free(lines);
    return ok;
}

bool ini_file_read(const char *path, SettingHandler *handler, void *context, TileError *error)
{
    char *text = NULL;
    size_t size = 0;
    bool ok = file_read(path, MAX_BYTES, &text, &size, error) &&
              ini_file_parse(path, text, size, handler, context, error);
    free(text);
    return ok;
}
