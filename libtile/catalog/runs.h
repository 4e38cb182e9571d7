// The cells that a box or a region selects, as runs along grid rows: one index probe each.
#ifndef CATALOG_RUNS_H
#define CATALOG_RUNS_H

#include "catalog/filter.h"
#include "catalog/sql.h"

enum { RUN_LEVELS, RUN_ROWS, RUN_FIRST_COLUMNS, RUN_LAST_COLUMNS, RUN_ARRAY_COUNT };

// Gives SQL arrays of equal length, in the order of the index, for the levels and rows that the
// collection has. The caller frees each, whatever the result.
MUST_CHECK bool runs_select(Database *database, const char *collection, const Filter *filter,
                            char *arrays[RUN_ARRAY_COUNT], long *count, TileError *error);

#endif
