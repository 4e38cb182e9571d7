#include "tilenode/control.h"

#include <poll.h>

#include "tilenode/control.sql.inc"

// Nothing announces that a worker has fallen silent.
enum { POLL_MILLISECONDS = 1000 };

static bool command(Database *database, const char *verb, const char *name, TileError *error)
{
    PGresult *row =
        sql_query(database, "SELECT command_node($1, $2)", SQL_VALUES(name, verb), error);
    bool ok = row && (sql_is_true(row, 0, 0) || node_fail_unknown(name, error));
    PQclear(row);
    return ok;
}

bool node_drain(Database *database, const char *name, TileError *error)
{
    return command(database, "drain", name, error);
}

bool node_restore(Database *database, const char *name, TileError *error)
{
    return command(database, "alive", name, error);
}

enum { IS_PENDING, HAS_WORKER, VERDICT, SUMMARY };

static PGresult *await_test(Database *database, const char *name, TileError *error)
{
    for (;;) {
        PGresult *row = sql_query(database, TEST_STATE, SQL_VALUES(name), error);
        if (PQntuples(row) == 0 || !sql_is_true(row, 0, IS_PENDING) ||
            !sql_is_true(row, 0, HAS_WORKER))
            return row;
        PQclear(row);
        poll(&(struct pollfd){PQsocket(database->link), POLLIN, 0}, 1, POLL_MILLISECONDS);
    }
}

static bool tell_outcome(const PGresult *row, const char *name, FILE *stream, TileError *error)
{
    if (PQntuples(row) == 0)
        return node_fail_unknown(name, error);
    if (sql_is_true(row, 0, IS_PENDING))
        return fail(error, "%s: no worker answers there; the next to start will run the test",
                    name);
    if (sql_text(row, 0, VERDICT))
        return fail(error, "%s: the test failed: %s", name, sql_text(row, 0, VERDICT));
    fprintf(stream, "%s: passed; speeds: %s\n", name, sql_text(row, 0, SUMMARY));
    return true;
}

bool node_test(Database *database, const char *name, FILE *stream, TileError *error)
{
    if (!sql_run(database, "LISTEN decitile_node", NO_VALUES, error) ||
        !command(database, "test", name, error))
        return false;
    PGresult *row = await_test(database, name, error);
    bool ok = row && tell_outcome(row, name, stream, error);
    PQclear(row);
    return ok;
}
