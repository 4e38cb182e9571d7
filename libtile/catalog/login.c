#include "catalog/login.h"

#include "catalog/home.h"

#define KEEP_LOGIN(schema, security)                                                               \
    "CREATE OR REPLACE FUNCTION " schema ".keep_login(who text, verifier text) RETURNS integer"    \
    " LANGUAGE plpgsql SECURITY " security " SET search_path = pg_catalog, pg_temp AS $$ BEGIN"    \
    "  IF NOT EXISTS (SELECT FROM pg_roles WHERE rolname = who) THEN"                              \
    "    EXECUTE format('CREATE ROLE %1$I; COMMENT ON ROLE %1$I IS %2$L', who,"                    \
    "                   'made by Decitile for ' || current_database());"                           \
    "  END IF;"                                                                                    \
    "  IF NOT EXISTS (SELECT FROM pg_roles WHERE rolname = who AND " LOGIN_IS_OURS ") THEN"        \
    "    RETURN 0;"                                                                                \
    "  END IF;"                                                                                    \
    "  EXECUTE format('ALTER ROLE %I %sLOGIN PASSWORD %L', who,"                                   \
    "                 CASE WHEN verifier IS NULL THEN 'NO' END, verifier);"                        \
    "  RETURN 1;"                                                                                  \
    " EXCEPTION WHEN insufficient_privilege THEN RETURN 0; END $$;"

// Before PostgreSQL 16, CREATEROLE would let the owner run programs as the server's user.
bool login_delegate(Database *database, TileError *error)
{
    return sql_run(
        database,
        "CREATE SCHEMA IF NOT EXISTS decitile_keeper;" KEEP_LOGIN(
            "decitile_keeper",
            "DEFINER") "REVOKE ALL ON FUNCTION decitile_keeper.keep_login FROM PUBLIC;"
                       "GRANT USAGE ON SCHEMA decitile_keeper TO " SERVER_ROLE ";"
                       "GRANT EXECUTE ON FUNCTION decitile_keeper.keep_login TO " SERVER_ROLE,
        NO_VALUES, error);
}

bool login_keep(Database *database, const char *role, const char *verifier, bool *is_done,
                TileError *error)
{
    long is_delegated = 0;
    long done = 0;
    bool ok =
        sql_number(database, "SELECT count(to_regnamespace('decitile_keeper'))", NO_VALUES,
                   &is_delegated, error) &&
        (is_delegated || sql_run(database, KEEP_LOGIN("pg_temp", "INVOKER"), NO_VALUES, error)) &&
        sql_number(database,
                   is_delegated ? "SELECT decitile_keeper.keep_login($1, $2)"
                                : "SELECT pg_temp.keep_login($1, $2)",
                   SQL_VALUES(role, verifier), &done, error);
    *is_done = done != 0;
    return ok;
}
