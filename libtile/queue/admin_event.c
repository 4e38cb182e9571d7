#include "queue/admin_event.h"

#include <errno.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

#include "base/report.h"
#include "base/spawn.h"
#include "base/tokens.h"
#include "db/password.h"

enum { COMMAND, EVENT, SUBJECT, MESSAGE, COLUMNS };
enum { MAX_SECONDS = 300 };

// The alarm outlasts exec, and ends a command that hangs.
static bool set_alarm(const void *context)
{
    (void)context;
    alarm(MAX_SECONDS);
    return true;
}

// This runs in a child that ends at once, so the command is not ours to wait for.
static bool start_command(void *arguments)
{
    StringList environment = password_free_environment();
    Program program = {arguments, &environment, .descriptors = {0, STDERR_FILENO, STDERR_FILENO},
                       .prepare = set_alarm};
    pid_t child = 0;
    TileError error;
    bool ok = spawn_start(&program, &child, &error);
    if (!ok)
        report_warning("%s: the notify command cannot be run: %s", program.arguments->items[0],
                       strerror(errno));
    list_free(&environment);
    return ok;
}

static bool deliver(const PGresult *rows, int row, TileError *error)
{
    StringList arguments = {0};
    bool ok = words_split_command(sql_text(rows, row, COMMAND), &arguments, error);
    if (ok && arguments.count > 0) {
        for (int column = EVENT; column < COLUMNS && sql_text(rows, row, column); column++)
            list_add(&arguments, sql_text(rows, row, column));
        pid_t child = 0;
        ok = spawn_copy(start_command, &arguments, &child, error) &&
             spawn_wait(child, INFINITY, NULL);
    }
    list_free(&arguments);
    return ok;
}

static bool deliver_all(Database *database, TileError *error)
{
    PGresult *rows = sql_query(database, "SELECT * FROM take_notices()", NO_VALUES, error);
    if (!rows)
        return false;
    for (int row = 0; row < PQntuples(rows); row++) {
        TileError cause;
        if (*sql_text(rows, row, COMMAND) && !deliver(rows, row, &cause))
            report_warning("the setting notify: %s", cause.message);
    }
    PQclear(rows);
    return true;
}

// A notice counts as taken only once its command has started. So if this process dies, freezes or
// loses its connection before that, another one delivers it.
bool admin_events_deliver(Database *database, TileError *error)
{
    static const char BEGIN[] = "BEGIN; SET LOCAL idle_in_transaction_session_timeout = '30s'";
    bool ok = sql_run(database, BEGIN, NO_VALUES, error) && deliver_all(database, error);
    return sql_end_transaction(database, ok, error);
}
