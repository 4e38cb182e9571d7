#include "federation/links.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/columns.h"
#include "base/report.h"
#include "db/access.h"
#include "db/login.h"
#include "federation/links.sql.inc"
#include "federation/transport.h"
#include "index/admin.h"
#include "raster/tags.h"

#define NO_SUCH_SITE "%s: no such site; `tilesite list` shows them"

// Roles belong to the server, which may hold other sites' catalogues.
static const char ROLE_FOR[] = "SELECT to_json('site_' || left($1, 40) || '_' ||"
                               " left(md5(current_database() || '/' || $1), 8))";

static const char KEEP_ROLE[] = "INSERT INTO site_link (site, role) VALUES ($1, $2)"
                                " ON CONFLICT (site) DO UPDATE SET role = excluded.role";

static const char KEEP_LOGIN[] =
    "INSERT INTO site_link (site, login, is_backup) VALUES ($1, $2, $3) ON CONFLICT (site)"
    " DO UPDATE SET login = excluded.login, is_backup = excluded.is_backup, fault = NULL";

static const char IS_FULL[] =
    "SELECT (count(*) >= setting_number('degree'))::integer FROM site_link"
    " WHERE login IS NOT NULL AND NOT is_backup AND site <> $1";

static const char UNKNOWN_SHARES[] =
    "SELECT to_json(string_agg(shared, ',')) FROM unnest(setting_list('share')) AS shared"
    " WHERE shared <> '" CUT_COLLECTION "' AND shared NOT IN (SELECT name FROM collection)";

static bool read_own_name(Database *database, char name[SITE_NAME_SIZE], TileError *error)
{
    json_t *answer = sql_json(database, "SELECT to_json(own_site())", NO_VALUES, error);
    if (!answer)
        return false;
    text_format(name, SITE_NAME_SIZE, "%s",
                json_is_string(answer) ? json_string_value(answer) : "");
    json_decref(answer);
    return *name || fail(error, NO_SITE_NAME);
}

static const char *option_in(const PQconninfoOption *options, const char *key,
                             const char *otherwise)
{
    for (; options && options->keyword; options++)
        if (strcmp(options->keyword, key) == 0 && options->val && *options->val)
            return options->val;
    return otherwise;
}

// Sets where the neighbour finds this catalogue.
static bool add_address(const Catalog *catalog, const Service *address, Invitation *invitation,
                        TileError *error)
{
    char *url = address ? NULL : access_url(catalog, "none", "", error);
    if (!address && !url)
        return false;
    PQconninfoOption *options = url ? PQconninfoParse(url, NULL) : NULL;
    char port[NUMBER_TEXT_SIZE];
    text_format(port, sizeof port, "%ld", address ? address->port : DEFAULT_PORT);
    text_format(invitation->host, INVITATION_VALUE_SIZE, "%s",
                address ? address->address : option_in(options, "host", "/"));
    text_format(invitation->port, INVITATION_VALUE_SIZE, "%s", option_in(options, "port", port));
    text_format(invitation->database, INVITATION_VALUE_SIZE, "%s", PQdb(catalog->database.link));
    PQconninfoFree(options);
    free(url);
    return !strpbrk(invitation->host, "/,") ||
           fail(error,
                "%s: neighbours cannot reach it; run `tilecatalog start --listen HOST:PORT`, "
                "or give --address",
                catalog->database.name);
}

// A session takes a moment to end, and the catalogue's owner may lack the right to end it.
static bool await_no_sessions(Database *database, const char *role, TileError *error)
{
    enum { MAX_LOOKS = 100, MICROSECONDS_BETWEEN_LOOKS = 50000 };
    for (int i = 0; i < MAX_LOOKS; i++, usleep(MICROSECONDS_BETWEEN_LOOKS)) {
        long count = 0;
        if (!sql_number(database, "SELECT count(*) FROM pg_stat_activity WHERE usename = $1",
                        SQL_VALUES(role), &count, error))
            return false;
        if (count == 0)
            return true;
    }
    return fail(error,
                "%s: the role %s has lost its rights, but is still connected; have the server's "
                "administrator end its sessions, or grant you pg_signal_backend, and try again",
                database->name, role);
}

// Gives it a new password, or with NULL none. An open session could delay that, and outlast it.
static bool change_role(Database *database, const char *role, char *password, TileError *error)
{
    return login_end_sessions(database, role, error) &&
           (password ? access_grant(database, NEIGHBOUR_ACCESS, role, true, password, error)
                     : access_revoke(database, NEIGHBOUR_ACCESS, role, error)) &&
           login_end_sessions(database, role, error);
}

static bool add_login(Database *database, Invitation *invitation, TileError *error)
{
    _Static_assert(PASSWORD_SIZE <= sizeof invitation->password, "a password must fit");
    json_t *role = sql_json(database, ROLE_FOR, SQL_VALUES(invitation->neighbour), error);
    if (!role)
        return false;
    text_format(invitation->user, INVITATION_VALUE_SIZE, "%s", json_string_value(role));
    json_decref(role);
    return change_role(database, invitation->user, invitation->password, error) &&
           sql_run(database, KEEP_ROLE, SQL_VALUES(invitation->neighbour, invitation->user), error);
}

bool links_invite(Catalog *catalog, const char *site, const Service *address,
                  Invitation *invitation, TileError *error)
{
    *invitation = (Invitation){0};
    if (!read_own_name(&catalog->database, invitation->site, error))
        return false;
    if (strcmp(site, invitation->site) == 0)
        return fail(error, "%s: is this site's own name; name the neighbour", site);
    text_format(invitation->neighbour, INVITATION_VALUE_SIZE, "%s", site);
    return add_address(catalog, address, invitation, error) &&
           add_login(&catalog->database, invitation, error);
}

static bool try_login(const Invitation *invitation, TileError *error)
{
    Database theirs;
    const char *site = invitation->site;
    json_t *name = NULL;
    if (invitation_connect(invitation, &theirs, error))
        name = sql_json(&theirs, "SELECT to_json(deliver_mail())", NO_VALUES, error);
    bool ok = name || fail_with_more(error, "; check its server, or ask for a new invitation");
    if (ok && !(json_is_string(name) && strcmp(json_string_value(name), site) == 0))
        ok = fail(error, "%s: has another name by now; ask for a new invitation", site);
    json_decref(name);
    sql_close(&theirs);
    return ok;
}

bool links_join(Database *database, const Invitation *invitation, bool is_backup, TileError *error)
{
    const char *site = invitation->site;
    char self[SITE_NAME_SIZE];
    long is_full = 0;
    if (!read_own_name(database, self, error))
        return false;
    if (strcmp(self, invitation->neighbour) != 0)
        return fail(error, "the invitation by %s is for %s, and this site is %s", site,
                    invitation->neighbour, self);
    if (strcmp(self, site) == 0)
        return fail(error, "%s: is this site's own name", site);
    if (!sql_number(database, IS_FULL, SQL_VALUES(site), &is_full, error))
        return false;
    if (is_full && !is_backup)
        return fail(error,
                    "%s: this site has as many primary links as `degree` allows; raise that, "
                    "or give --backup",
                    site);
    if (!try_login(invitation, error))
        return false;
    char *login = invitation_to_json(invitation);
    bool ok = sql_run(database, KEEP_LOGIN, SQL_VALUES(site, login, is_backup ? "t" : "f"), error);
    free(login);
    return ok;
}

bool links_remove(Database *database, const char *site, TileError *error)
{
    json_t *link =
        sql_json(database, "SELECT json_build_array(role) FROM site_link WHERE site = $1",
                 SQL_VALUES(site), error);
    const char *role = json_string_value(json_array_get(link, 0));
    bool ok = link &&
              (json_is_array(link) ||
               fail(error, "%s: no such neighbour; `tilesite list` shows them", site)) &&
              (!role || (change_role(database, role, NULL, error) &&
                         await_no_sessions(database, role, error))) &&
              sql_run(database, FORGET, SQL_VALUES(site), error);
    json_decref(link);
    return ok;
}

static bool is_known(Database *database, const char *site, long *count, TileError *error)
{
    return sql_number(database, "SELECT count(*) FROM site_status WHERE name = $1",
                      SQL_VALUES(site), count, error);
}

bool links_accept(Database *database, const char *site, const char *address, TileError *error)
{
    if (!address)
        return sql_run(database, "DELETE FROM site_address WHERE site = $1", SQL_VALUES(site),
                       error);
    char checked[PATH_MAX];
    long count = 0;
    bool ok = transport_check_address(address, checked, error) &&
              is_known(database, site, &count, error) &&
              sql_run(database,
                      "INSERT INTO site_address VALUES ($1, $2)"
                      " ON CONFLICT (site) DO UPDATE SET address = excluded.address",
                      SQL_VALUES(site, checked), error);
    if (ok && count == 0)
        report_warning("%s: no site of that name is known yet", site);
    return ok;
}

bool links_readmit(Database *database, const char *site, TileError *error)
{
    long count = 0;
    return is_known(database, site, &count, error) &&
           (count > 0 || fail(error, NO_SUCH_SITE, site)) &&
           sql_run(database, "SELECT readmit_site($1, 'by `tilesite alive`')", SQL_VALUES(site),
                   error);
}

static void print_table(const json_t *sites, FILE *stream)
{
    static const Column COLUMNS[] = {
        {"SITE", false, 0}, {"STATE", false, 0},   {"LINK", false, 0},  {"HOPS", true, 0},
        {"VIA", false, 0},  {"ADDRESS", false, 0}, {"REASON", false, 0}};
    static const char *const KEYS[] = {"name", "state", "link", "hops", "via", "address", "reason"};
    Columns table = {.columns = COLUMNS, .count = COUNT_OF(COLUMNS)};
    for (size_t i = 0; i < json_array_size(sites); i++) {
        for (size_t k = 0; k < COUNT_OF(KEYS); k++) {
            const json_t *value = json_object_get(json_array_get(sites, i), KEYS[k]);
            if (json_is_integer(value))
                columns_add(&table, "%d", (int)json_integer_value(value));
            else
                columns_add(&table, "%s", json_is_string(value) ? json_string_value(value) : "-");
        }
    }
    columns_print(&table, stream);
}

static bool warn_of_setup(Database *database, bool has_sites, TileError *error)
{
    long runs = 0;
    json_t *unknown = sql_json(database, UNKNOWN_SHARES, NO_VALUES, error);
    bool ok = unknown &&
              sql_number(database, "SELECT site_agent_runs()::integer", NO_VALUES, &runs, error);
    if (ok && has_sites && !runs)
        report_warning("`tilesite run` is not running here, so these states are not current");
    if (json_is_string(unknown))
        report_warning("share %s: no such collection yet; `tilecatalog status` lists them",
                       json_string_value(unknown));
    json_decref(unknown);
    return ok;
}

bool links_print(Database *database, bool as_json, FILE *stream, TileError *error)
{
    json_t *sites = sql_json(database, SITES, NO_VALUES, error);
    size_t count = json_array_size(sites);
    bool ok = sites && warn_of_setup(database, count > 0, error);
    for (size_t i = 0; ok && as_json && i < count; i++) {
        json_dumpf(json_array_get(sites, i), stream, JSON_COMPACT);
        fputc('\n', stream);
    }
    if (ok && !as_json && count > 0)
        print_table(sites, stream);
    json_decref(sites);
    return ok;
}
