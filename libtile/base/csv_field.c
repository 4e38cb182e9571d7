#include "base/csv_field.h"

#include <string.h>

#include "base/text.h"

void csv_field_write(FILE *stream, const char *text)
{
    double number = 0;
    char first = text[strspn(text, " ")];
    bool is_formula = first && strchr("=+-@\t\r\n", first) && !text_to_double(text, &number);
    const char *quote = strpbrk(text, ",;\"\t\r\n") ? "\"" : "";
    fprintf(stream, "%s%s", quote, is_formula ? "'" : "");
    for (; *text; text++) {
        if (*text == '"')
            putc('"', stream);
        putc(*text, stream);
    }
    fputs(quote, stream);
}
