// A table of field plots, with each field tried as a heading, a coordinate and a date.
#include "fuzz.h"

#include <math.h>

#include "base/utc.h"
#include "deliver/field.h"

static void try_row(const TableRow *row)
{
    size_t column = 0;
    for (FieldKind kind = 0; kind < FIELD_KINDS; kind++)
        assert(field_find_column(row, kind, NULL, &column) == 0 || column < row->count);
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
    Table table;
    bool parsed = table_parse(text, ';', &table);
    assert(parsed);
    for (size_t i = 0; i < table.count; i++)
        try_row(&table.rows[i]);
    table_free(&table);
    free(text);
    return 0;
}
