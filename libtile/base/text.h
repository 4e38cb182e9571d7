// Strict parsers and bounded copies for short texts.
#ifndef BASE_TEXT_H
#define BASE_TEXT_H

#include "base/error.h"

#define ASCII_DIGITS "0123456789"
#define ASCII_LOWER_CASE "abcdefghijklmnopqrstuvwxyz"
#define ASCII_LETTERS_AND_DIGITS "ABCDEFGHIJKLMNOPQRSTUVWXYZ" ASCII_LOWER_CASE ASCII_DIGITS
#define WORD_CHARACTERS ASCII_LETTERS_AND_DIGITS "_"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

enum { NUMBER_TEXT_SIZE = 32, HOST_SIZE = 256 };

// Each is false unless the whole text, spaces around it aside, is one finite number.
MUST_CHECK bool text_to_double(const char *text, double *value);
MUST_CHECK bool text_to_long(const char *text, long min, long max, long *value);

// Exactly `count` finite numbers with `separator` between them.
MUST_CHECK bool text_to_doubles(const char *text, char separator, int count, double *values);

// The shortest text that reads back as `value`. Returns `out`.
const char *text_of_double(double value, char out[NUMBER_TEXT_SIZE]);

// Works as snprintf does, but returns false if the result was cut short.
bool text_format(char *out, size_t size, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

// Drops white space from both ends, in place, and returns the new start.
char *text_trim(char *text);

bool text_starts_with(const char *text, const char *start);
bool text_ends_with_any_case(const char *text, const char *end);

// The position of `text` among `names`, whatever its letter case, or -1.
int text_choice(const char *text, const char *const *names, size_t count);

#endif
