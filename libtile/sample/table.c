#include "sample/table.h"

#include <iconv.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/file.h"
#include "base/text.h"
#include "base/text_buffer.h"

enum { MAX_BYTES = 32 << 20, MAX_GROWTH_IN_UTF8 = 3 };

bool table_decode(const char *bytes, size_t size, const char *encoding, char **text,
                  TileError *error)
{
    size_t room = MAX_GROWTH_IN_UTF8 * size;
    *text = calloc(room + 1, 1);
    if (!*text)
        return fail_memory(error);
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1)
        return fail(error, "there is no encoding %s; `iconv -l` lists them", encoding);
    char *end = *text;
    bool converted = iconv(converter, (char **)&bytes, &size, &end, &room) != (size_t)-1;
    iconv_close(converter);
    return (converted && end == *text + strlen(*text)) ||
           fail(error,
                "is not %s text; save it as UTF-8 (in Excel, CSV UTF-8), or name its encoding, as "
                "with "
                "--encoding GBK or --encoding UTF-16",
                encoding);
}

bool table_read_text(const char *path, const char *encoding, char **text, TileError *error)
{
    char *bytes = NULL;
    size_t size = 0;
    if (!file_read(strcmp(path, "-") == 0 ? "/dev/stdin" : path, MAX_BYTES, &bytes, &size, error))
        return false;
    bool ok = table_decode(bytes, size, encoding, text, error);
    free(bytes);
    if (ok && text_starts_with(*text, BYTE_ORDER_MARK))
        memmove(*text, *text + strlen(BYTE_ORDER_MARK),
                strlen(*text) - strlen(BYTE_ORDER_MARK) + 1);
    return ok || fail_within(error, "%s", path);
}

void row_add(TableRow *row, const char *text)
{
    *ARRAY_APPEND(row->fields, row->count) = text_copy(text);
}

const char *row_field(const TableRow *row, size_t column)
{
    return column < row->count ? row->fields[column] : "";
}

void row_free(TableRow *row)
{
    for (size_t i = 0; i < row->count; i++)
        free(row->fields[i]);
    free(row->fields);
    *row = (TableRow){0};
}

static bool ends_field(char character, char delimiter)
{
    return character == delimiter || character == '\r' || character == '\n' || character == '\0';
}

static bool is_padding(char character, char delimiter)
{
    return character != delimiter && (character == ' ' || character == '\t');
}

static const char *skip_padding(const char *text, char delimiter)
{
    while (is_padding(*text, delimiter))
        text++;
    return text;
}

// Starts after the opening quote. Two quotes stand for one, and a quote that does not end the field
// is kept as it is. Returns the end of the field, or NULL if it has none.
static const char *read_quoted_field(const char *text, char delimiter, TextBuffer *field)
{
    for (const char *quote; (quote = strchr(text, '"'));) {
        buffer_add_bytes(field, text, (size_t)(quote - text));
        const char *next = skip_padding(quote + 1, delimiter);
        if (ends_field(*next, delimiter))
            return next;
        buffer_add_bytes(field, quote, 1);
        text = quote + (quote[1] == '"' ? 2 : 1);
    }
    return NULL;
}

// Returns the end of the field, or NULL if its quote is never closed.
static const char *read_field(const char *text, char delimiter, TextBuffer *field)
{
    text = skip_padding(text, delimiter);
    if (*text == '"')
        return read_quoted_field(text + 1, delimiter, field);
    const char *end = text;
    while (!ends_field(*end, delimiter))
        end++;
    size_t length = (size_t)(end - text);
    while (length > 0 && is_padding(text[length - 1], delimiter))
        length--;
    buffer_add_bytes(field, text, length);
    return end;
}

// Returns the start of the next row, or NULL if a quote is never closed.
static const char *read_row(const char *text, char delimiter, TableRow *row)
{
    TextBuffer field = {0};
    while ((text = read_field(text, delimiter, &field))) {
        row_add(row, field.length > 0 ? field.text : "");
        field.length = 0;
        if (*text != delimiter)
            break;
        text++;
    }
    free(field.text);
    if (!text || *text == '\0')
        return text;
    return text + (text_starts_with(text, "\r\n") ? 2 : 1);
}

static bool has_text(const TableRow *row)
{
    for (size_t i = 0; i < row->count; i++)
        if (row->fields[i][0] != '\0')
            return true;
    return false;
}

TextTable text_table_parse(const char *text, char delimiter)
{
    TextTable table = {0};
    for (size_t number = 1; text && *text; number++) {
        TableRow row = {.number = number};
        text = read_row(text, delimiter, &row);
        if (!text)
            table.unclosed_row = number;
        if (text && has_text(&row))
            *ARRAY_APPEND(table.rows, table.count) = row;
        else
            row_free(&row);
    }
    return table;
}

void text_table_free(TextTable *table)
{
    for (size_t i = 0; i < table->count; i++)
        row_free(&table->rows[i]);
    free(table->rows);
    *table = (TextTable){0};
}
