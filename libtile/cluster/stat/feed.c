#include "cluster/stat/feed.h"

#include <string.h>

#include "base/clock.h"

static const double SECONDS_BETWEEN_TRIES = 1;

static const char READER_SETUP[] =
    "SET default_transaction_read_only = on; SET statement_timeout = '20s'; SET work_mem = '32MB'";

void feed_init(Feed *feed, const char *url, const Archive *archive)
{
    *feed = (Feed){.catalog.url = url};
    if (archive)
        feed->catalog.archive = *archive;
}

bool feed_connect(Feed *feed, TileError *error)
{
    if (!catalog_is_lost(&feed->catalog))
        return true;
    if (clock_seconds() >= feed->next_try) {
        if (catalog_reopen(&feed->catalog, &feed->failure) &&
            sql_run(&feed->catalog.database, READER_SETUP, NO_VALUES, &feed->failure))
            return true;
        feed_close(feed);
        feed->next_try = clock_seconds() + SECONDS_BETWEEN_TRIES;
    }
    *error = feed->failure;
    return false;
}

static PGresult *query_once(Feed *feed, const char *query, SqlValues values, TileError *error)
{
    return feed_connect(feed, error) ? sql_query(&feed->catalog.database, query, values, error)
                                     : NULL;
}

bool feed_ask(Feed *feed, const char *query, SqlValues values, char **answer, TileError *error)
{
    // A restart shows only when the old connection is next used.
    PGresult *rows = query_once(feed, query, values, error);
    if (!rows && catalog_is_lost(&feed->catalog))
        rows = query_once(feed, query, values, error);
    if (!rows)
        return false;
    const char *text = PQntuples(rows) > 0 ? sql_text(rows, 0, 0) : NULL;
    *answer = text ? strdup(text) : NULL;
    bool ok = *answer || !text || fail_memory(error);
    PQclear(rows);
    return ok;
}

void feed_close(Feed *feed)
{
    catalog_close(&feed->catalog);
}
