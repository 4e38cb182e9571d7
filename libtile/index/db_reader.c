#include "index/db_reader.h"

#include "base/clock.h"
#include "base/text_buffer.h"

static const double SECONDS_BETWEEN_TRIES = 1;

static const char READER_SETUP[] =
    "SET default_transaction_read_only = on; SET statement_timeout = '20s'; SET work_mem = '32MB'";

static bool set_up(Database *database, TileError *error)
{
    sql_limit_silence(PQsocket(database->link));
    return sql_run(database, READER_SETUP, NO_VALUES, error);
}

bool db_reader_open(DbReader *db_reader, const CatalogChoice *choice, TileError *error)
{
    *db_reader = (DbReader){0};
    return catalog_open_chosen(&db_reader->catalog, choice, CATALOG_USE, error) &&
           set_up(&db_reader->catalog.database, error);
}

void db_reader_init_like(DbReader *db_reader, const DbReader *model)
{
    *db_reader =
        (DbReader){.catalog = {.url = model->catalog.url, .archive = model->catalog.archive}};
}

bool db_reader_connect(DbReader *db_reader, TileError *error)
{
    if (!catalog_is_lost(&db_reader->catalog))
        return true;
    if (clock_seconds() >= db_reader->next_try) {
        // An open tab must not start the server in the middle of a backup or an upgrade.
        db_reader->catalog.respects_stop = true;
        if (catalog_reopen(&db_reader->catalog, &db_reader->failure) &&
            set_up(&db_reader->catalog.database, &db_reader->failure))
            return true;
        db_reader_close(db_reader);
        db_reader->next_try = clock_seconds() + SECONDS_BETWEEN_TRIES;
    }
    // A missing socket must not pass for something missing from the catalogue.
    *error = db_reader->failure;
    error->code = TILE_ERROR_OTHER;
    return false;
}

bool db_reader_run(DbReader *db_reader, DbWork *work, void *context, TileError *error)
{
    if (db_reader_connect(db_reader, error) && work(context, &db_reader->catalog, error))
        return true;
    return catalog_is_lost(&db_reader->catalog) && db_reader_connect(db_reader, error) &&
           work(context, &db_reader->catalog, error);
}

typedef struct {
    const char *query;
    SqlValues values;
    char **answer;
} FieldQuery;

static bool ask_for_field(void *context, Catalog *catalog, TileError *error)
{
    const FieldQuery *asked = context;
    PGresult *rows = sql_query(&catalog->database, asked->query, asked->values, error);
    if (!rows)
        return false;
    const char *text = PQntuples(rows) > 0 ? sql_text(rows, 0, 0) : NULL;
    *asked->answer = text ? text_copy(text) : NULL;
    PQclear(rows);
    return true;
}

bool db_reader_ask(DbReader *db_reader, const char *query, SqlValues values, char **answer,
                   TileError *error)
{
    return db_reader_run(db_reader, ask_for_field, &(FieldQuery){query, values, answer}, error);
}

void db_reader_close(DbReader *db_reader)
{
    catalog_close(&db_reader->catalog);
}
