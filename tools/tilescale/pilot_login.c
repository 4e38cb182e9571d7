#include "tilescale/pilot_login.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "archive/path.h"
#include "base/file.h"
#include "base/random.h"
#include "base/text_buffer.h"
#include "db/access.h"
#include "db/url.h"
#include "index/admin.h"
#include "server/server_dir.h"

enum { ROLE_SIZE = 32 };

typedef struct {
    char role[ROLE_SIZE], password[PASSWORD_SIZE];
} PilotLogin;

// It is kept, since the pilots of earlier runs must still be able to connect.
static bool login_path(const Archive *archive, char path[PATH_MAX], TileError *error)
{
    char folder[PATH_MAX];
    return side_path(archive, SIDE_PILOT_LOGS, NULL, folder, error) && folder_make(folder, error) &&
           path_format(path, error, "%s/.login-%u", folder, geteuid());
}

static PilotLogin read_login(const char *path)
{
    PilotLogin login = {0};
    char *text = NULL;
    TileError absent;
    if (file_read(path, sizeof login, &text, NULL, &absent)) {
        char *password = text;
        const char *role = strsep(&password, " ");
        if (password && text_format(login.password, sizeof login.password, "%s", password))
            text_format(login.role, sizeof login.role, "%s", role);
    }
    free(text);
    return login;
}

static bool make_login(Database *database, const char *path, PilotLogin *login, TileError *error)
{
    text_format(login->role, sizeof login->role, "pilots_%08x", random_uint32());
    if (!access_grant(database, "worker", login->role, false, login->password, error))
        return fail_with_more(error, "; or run tilescale itself with a worker's role");
    unlink(path);
    int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    bool ok = (file >= 0 && dprintf(file, "%s %s", login->role, login->password) > 0) ||
              fail_errno(error, "%s", path);
    if (file >= 0)
        close(file);
    return ok;
}

static char *worker_url(Catalog *catalog, TileError *error)
{
    char path[PATH_MAX];
    if (!login_path(&catalog->archive, path, error))
        return NULL;
    PilotLogin login = read_login(path);
    long is_granted = 0;
    bool ok = sql_number(&catalog->database,
                         "SELECT count(*) FROM member WHERE name = $1 AND accesses = '{worker}'",
                         SQL_VALUES(login.role), &is_granted, error) &&
              (is_granted || make_login(&catalog->database, path, &login, error));
    return ok ? access_url(catalog, login.role, login.password, error) : NULL;
}

// With no password in use, pilots get in only as this user of this host, who has all rights anyway.
static bool holds_admin_password(Catalog *catalog, bool *holds, TileError *error)
{
    ServerDir server_dir;
    long is_administrator = 0;
    if (!catalog->url) {
        bool ok = server_dir_open(&catalog->archive, &server_dir, error);
        *holds = ok && server_dir.service.address[0];
        return ok;
    }
    bool ok = sql_number(&catalog->database, "SELECT is_administrator()::integer", NO_VALUES,
                         &is_administrator, error);
    *holds = is_administrator && PQconnectionUsedPassword(catalog->database.link);
    return ok;
}

// This program still needs the password whenever it connects again.
static void keep_password_from_children(Catalog *catalog)
{
    static char *volatile own; // stays reachable until exit
    const PGconn *link = catalog->database.link;
    if (catalog->url && getenv("PGPASSWORD"))
        catalog->url = own = url_with_login(catalog->url, PQdb(link), PQuser(link), PQpass(link));
    unsetenv("PGPASSWORD");
}

bool pilot_login_export(Catalog *catalog, TileError *error)
{
    bool needs_role = false;
    if (!holds_admin_password(catalog, &needs_role, error))
        return false;
    char *url =
        needs_role ? worker_url(catalog, error) : text_copy(catalog->url ? catalog->url : "");
    if (!url)
        return false;
    if (needs_role)
        keep_password_from_children(catalog);
    bool ok = setenv(CATALOG_VARIABLE, url, true) == 0 || fail_memory(error);
    free(url);
    return ok;
}
