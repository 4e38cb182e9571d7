// CSV output that a spreadsheet shows as text and never runs.
#ifndef BASE_CSV_FIELD_H
#define BASE_CSV_FIELD_H

#include <stdio.h>

// Writes one field, quoted if need be. A would-be formula gains a leading apostrophe.
void csv_field_write(FILE *stream, const char *text);

#endif
