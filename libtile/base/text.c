#include "base/text.h"

#include <ctype.h>
#include <errno.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const char *skip_spaces(const char *text)
{
    return text + strspn(text, " \t\r\n");
}

bool text_to_double(const char *text, double *value)
{
    return text_to_doubles(text, ',', 1, value);
}

bool text_to_long(const char *text, long min, long max, long *value)
{
    char *end = NULL;
    errno = 0;
    long parsed = strtol(text, &end, 10);
    if (errno || end == text || *skip_spaces(end) || parsed < min || parsed > max)
        return false;
    *value = parsed;
    return true;
}

bool text_to_doubles(const char *text, char separator, int count, double *values)
{
    for (int i = 0; i < count; i++) {
        if (i > 0 && separator != ' ' && *text++ != separator)
            return false;
        char *end = NULL;
        values[i] = strtod(text, &end);
        // strtod also takes hexadecimal, which in our input is a slip.
        if (end == text || memchr(text, 'x', (size_t)(end - text)) ||
            memchr(text, 'X', (size_t)(end - text)) || !isfinite(values[i]))
            return false;
        text = skip_spaces(end);
        if (separator == ' ' && text == end && *text)
            return false;
    }
    return *text == '\0';
}

const char *text_of_double(double value, char out[NUMBER_TEXT_SIZE])
{
    for (int digits = DBL_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
        snprintf(out, NUMBER_TEXT_SIZE, "%.*g", digits, value);
        if (strtod(out, NULL) == value)
            break;
    }
    return out;
}

bool text_format(char *out, size_t size, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(out, size, format, arguments);
    va_end(arguments);
    return length >= 0 && (size_t)length < size;
}

char *text_trim(char *text)
{
    size_t length = strlen(text);
    while (length > 0 && isspace((unsigned char)text[length - 1]))
        text[--length] = '\0';
    return text + (skip_spaces(text) - text);
}

bool text_starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

bool text_ends_with_any_case(const char *text, const char *end)
{
    size_t length = strlen(text);
    size_t end_length = strlen(end);
    return length >= end_length && strcasecmp(text + length - end_length, end) == 0;
}

int text_choice(const char *text, const char *const *names, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (strcasecmp(text, names[i]) == 0)
            return (int)i;
    return -1;
}
