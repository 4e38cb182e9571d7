#include "cluster/scale/roster.h"

#include <string.h>

// The catalogue's names and notes come from other machines, so control characters are dropped.
static const char ROSTER[] =
    "SELECT name AS \"PILOT\", pool AS \"POOL\", backend AS \"BACKEND\","
    "  CASE backend WHEN 'command' THEN '-' ELSE coalesce(split_part(handle, ' ', 1), '-') END"
    "    AS \"ID\","
    "  CASE WHEN presence <> 'absent' THEN presence WHEN is_dismissed THEN 'dismissed'"
    "       ELSE 'pending' END AS \"STATE\","
    "  coalesce(regexp_replace(node_name, '[[:cntrl:]]', ' ', 'g'), '-') AS \"NODE\","
    "  coalesce(cores::text, '-') AS \"CORES\", jobs AS \"JOBS\","
    "  coalesce(regexp_replace(note, '[[:cntrl:]]', ' ', 'g'), '-') AS \"NOTE\" "
    "FROM pilot_status WHERE pool = coalesce($1, pool)";

static int width_of(const PGresult *rows, int column)
{
    int width = (int)strlen(PQfname(rows, column));
    for (int row = 0; row < PQntuples(rows); row++)
        if (PQgetlength(rows, row, column) > width)
            width = PQgetlength(rows, row, column);
    return width;
}

bool roster_print(Database *database, const char *pool, FILE *out, TileError *error)
{
    enum { COLUMNS = 9 };
    PGresult *rows = sql_query(database, ROSTER, SQL_VALUES(pool), error);
    if (!rows)
        return false;
    int widths[COLUMNS] = {0};
    for (int column = 0; column < COLUMNS - 1; column++)
        widths[column] = width_of(rows, column);
    for (int row = -1; row < PQntuples(rows) && PQntuples(rows) > 0; row++)
        for (int column = 0; column < COLUMNS; column++)
            fprintf(out, "%-*s%s", widths[column],
                    row < 0 ? PQfname(rows, column) : PQgetvalue(rows, row, column),
                    column < COLUMNS - 1 ? "  " : "\n");
    PQclear(rows);
    return true;
}
