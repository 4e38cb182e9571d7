// A table of field plots, with its first field tried as a heading, and its last row as values.
#include <math.h>
#include <stdlib.h>

#include "base/utc.h"
#include "fuzz.h"
#include "sample/plot_csv.h"

// Matching is slow under the sanitizers, so only one field is tried.
static void try_heading(const TableRow *row)
{
    TableRow header = {.fields = row->fields, .count = 1};
    size_t column = 0;
    for (FieldKind kind = 0; kind < FIELD_KINDS; kind++)
        assert(field_find_column(&header, kind, NULL, &column) <= 1 && column == 0);
}

static void try_row(const TableRow *row)
{
    for (size_t i = 0; i < row->count; i++) {
        double degrees = 0;
        int day = 0;
        assert(!field_parse_degrees(row->fields[i], FIELD_LONGITUDE, &degrees) ||
               fabs(degrees) <= 180);
        assert(!field_parse_degrees(row->fields[i], FIELD_LATITUDE, &degrees) ||
               fabs(degrees) <= 90);
        assert(!field_parse_day(row->fields[i], NULL, &day) || utc_is_day(day));
        field_use_decimal_point(row->fields[i]);
    }
}

int LLVMFuzzerTestOneInput(const char *bytes, size_t size)
{
    char *text = strndup(bytes, size);
    TextTable table = text_table_parse(text, ';');
    if (table.count > 0) {
        try_heading(&table.rows[0]);
        try_row(&table.rows[table.count - 1]);
    }
    text_table_free(&table);
    free(text);
    return 0;
}
