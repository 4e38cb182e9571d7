// A table of texts, as a spreadsheet saves it.
#ifndef SAMPLE_TABLE_H
#define SAMPLE_TABLE_H

#include "base/error.h"

typedef struct {
    char **fields;
    size_t count;
    size_t number; // as the spreadsheet shows it
} TableRow;

// Holds no row that is all empty.
typedef struct {
    TableRow *rows;
    size_t count;
    size_t unclosed_row; // the number of a row in which a quote never ends, or 0
} TextTable;

// Reads a file, or for "-" standard input, into UTF-8 with no byte order mark. The caller frees
// *text.
MUST_CHECK bool table_read_text(const char *path, const char *encoding, char **text,
                                TileError *error);

// Reads the CSV of RFC 4180, with lines that end in LF, CRLF or CR, and drops spaces around fields.
// The caller frees the table.
TextTable text_table_parse(const char *text, char delimiter);

void text_table_free(TextTable *table);

// Adds a copy of the text.
void row_add(TableRow *row, const char *text);

// Empty past the row's end.
const char *row_field(const TableRow *row, size_t column);

void row_free(TableRow *row);

// Turns bytes into UTF-8. The caller frees *text, also after a failure.
MUST_CHECK bool table_decode(const char *bytes, size_t size, const char *encoding, char **text,
                             TileError *error);

#endif
