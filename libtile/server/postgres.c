#include "server/postgres.h"

#include <fcntl.h>
#include <glob.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/install.h"
#include "base/spawn.h"
#include "server/certificate.h"
#include "server/os_user.h"

// The programs get their data folder as a descriptor. So its real path may be of any length, hold
// any character, and lead through folders that are closed to their user.
#define DATA_PATH "/proc/self/fd/3"

enum { OLDEST_VERSION = 14, LINE_SIZE = 512, RETRY_MICROSECONDS = 5000 };
enum { MAX_REFUSALS = 200 };

// Where Debian's packages, PostgreSQL's RPMs and a build from source put the programs.
static const char USUAL_PLACES[] = "{/usr/lib/postgresql/*,/usr/pgsql-*,/usr/local/pgsql}/bin";

// The first line that `program --option` prints.
static bool ask(const char *folder, const char *program, const char *option, char line[PATH_MAX])
{
    char path[PATH_MAX];
    if (!text_format(path, sizeof path, "%s/%s", folder, program) || access(path, X_OK) != 0)
        return false;
    StringList arguments = {(char *[]){path, (char *)option, NULL}, 2};
    ProgramResult result;
    bool ok = spawn_capture(&(Program){.arguments = &arguments}, NULL, INFINITY, &result,
                            &(TileError){0}) &&
              *result.output;
    if (ok)
        text_format(line, PATH_MAX, "%.*s", (int)strcspn(result.output, "\n"), result.output);
    program_result_free(&result);
    return ok;
}

// Without pg_config, which some systems pack apart, there is no telling.
static bool lacks_postgis(const char *folder)
{
    char shared[PATH_MAX];
    char control[PATH_MAX];
    return ask(folder, "pg_config", "--sharedir", shared) &&
           text_format(control, sizeof control, "%s/extension/postgis.control", shared) &&
           !file_exists(control);
}

static void consider(Postgres *postgres, const char *folder, long wanted)
{
    char line[PATH_MAX];
    if (folder[0] != '/' || (wanted != 0 && postgres->version == wanted) ||
        !ask(folder, "postgres", "--version", line))
        return;
    long version = strtol(line + strcspn(line, ASCII_DIGITS), NULL, 10);
    if (version >= OLDEST_VERSION && (version == wanted || version > postgres->version) &&
        !lacks_postgis(folder) && text_format(postgres->programs, PATH_MAX, "%s", folder))
        postgres->version = version;
}

static void consider_installed(Postgres *postgres, long wanted)
{
    char remembered[PATH_MAX] = "";
    if (readlink(SERVER_DIR_PROGRAMS, remembered, sizeof remembered - 1) > 0)
        consider(postgres, remembered, wanted);
    // A conda environment has them beside our own, whether or not it is activated.
    char own[PATH_MAX];
    if (install_path("bin", own, &(TileError){0}))
        consider(postgres, own, wanted);
    glob_t found = {0};
    if (glob(USUAL_PLACES, GLOB_BRACE, NULL, &found) == 0)
        for (size_t i = 0; i < found.gl_pathc; i++)
            consider(postgres, found.gl_pathv[i], wanted);
    globfree(&found);
    StringList folders = search_path("PATH");
    for (size_t i = 0; i < folders.count; i++)
        consider(postgres, folders.items[i], wanted);
    list_free(&folders);
}

bool postgres_find(Postgres *postgres, long wanted, TileError *error)
{
    const char *chosen = getenv("TILE_POSTGRES_BIN");
    if (chosen && *chosen) {
        consider(postgres, chosen, wanted);
        return postgres->version > 0 ||
               fail(error,
                    "TILE_POSTGRES_BIN=%s: not the full path of the programs of PostgreSQL %d or "
                    "later with PostGIS",
                    chosen, OLDEST_VERSION);
    }
    consider_installed(postgres, wanted);
    return postgres->version > 0 ||
           fail(error,
                "needs PostgreSQL %d or later with PostGIS; install postgresql and "
                "postgresql-postgis, or set TILE_POSTGRES_BIN or TILE_CATALOG",
                OLDEST_VERSION);
}

// The environment is left behind: it may hold passwords, and PG variables meant for other servers.
static StringList plain_environment(void)
{
    StringList environment = {0};
    const char *libraries = getenv("LD_LIBRARY_PATH");
    list_add_words(&environment, "PATH=/usr/bin:/bin LC_ALL=C TZ=UTC", " ");
    if (libraries)
        environment_set(&environment, "LD_LIBRARY_PATH", libraries);
    return environment;
}

static bool spawn(Postgres *postgres, const char *name, const char *const *options,
                  bool faces_network, TileError *error)
{
    OsUser os_user;
    if (!os_user_choose(postgres->data, faces_network, &os_user, error))
        return false;
    StringList arguments = {0};
    list_add_format(&arguments, "%s/%s", postgres->programs, name);
    list_add_words(&arguments, "-D " DATA_PATH, " ");
    for (; *options; options++)
        list_add(&arguments, *options);
    StringList environment = plain_environment();
    int data = open(postgres->data, O_RDONLY | O_CLOEXEC);
    Program program = {&arguments,
                       &environment,
                       "/",
                       {0, 0, STDERR_FILENO, data, postgres->lock},
                       .death_signal = SIGINT,
                       .prepare = os_user_enter,
                       .context = &os_user};
    postgres->log_start = lseek(STDERR_FILENO, 0, SEEK_END);
    bool ok = spawn_start(&program, &postgres->process, error);
    if (!ok)
        postgres->process = 0;
    close(data);
    list_free(&arguments);
    list_free(&environment);
    return ok;
}

static bool names_a_cause(const char *line)
{
    return (strstr(line, "could not") || strstr(line, "FATAL") || strstr(line, "PANIC") ||
            strstr(line, "error:")) &&
           !strstr(line, "the database system is");
}

static bool fail_from_log(const Postgres *postgres, TileError *error)
{
    char line[LINE_SIZE];
    const char *cause = NULL;
    FILE *log = fopen(SERVER_DIR_LOG, "re");
    if (log && fseeko(log, postgres->log_start, SEEK_SET) == 0)
        while (!cause && fgets(line, sizeof line, log))
            cause = names_a_cause(line) ? text_trim(line) : NULL;
    if (log)
        fclose(log);
    // The time and the severity end with two spaces.
    const char *message = cause ? strstr(cause, ":  ") : NULL;
    if (message)
        cause = message + strlen(":  ");
    return fail(error, "PostgreSQL ended: %s; see the log there, and tilecatalog(1)",
                cause ? cause : "it logged no cause, as happens when the disk is full");
}

static bool wait_for_success(Postgres *postgres)
{
    int status = 0;
    bool ok = spawn_wait(postgres->process, INFINITY, &status) && status == 0;
    postgres->process = 0;
    return ok;
}

bool postgres_initdb(Postgres *postgres, const char *data, const char *const *options,
                     TileError *error)
{
    postgres->data = data;
    return spawn(postgres, "initdb", options, false, error) &&
           (wait_for_success(postgres) || fail_from_log(postgres, error));
}

// With the supervisor's lock held, these are left from a crash, or came with a copy of the archive.
// PostgreSQL would believe them if their process number is in use.
static void remove_stale_locks(const char *data)
{
    char pattern[PATH_MAX];
    glob_t found = {0};
    text_format(pattern, sizeof pattern, "%s/{postmaster.pid," SOCKET_PREFIX "*}", data);
    if (glob(pattern, GLOB_BRACE, NULL, &found) == 0)
        for (size_t i = 0; i < found.gl_pathc; i++)
            unlink(found.gl_pathv[i]);
    globfree(&found);
}

bool postgres_start(Postgres *postgres, const char *data, const Service *service, bool is_durable,
                    TileError *error)
{
    char port[NUMBER_TEXT_SIZE];
    char title[LINE_SIZE];
    text_format(port, sizeof port, "%ld", service->port);
    text_format(title, sizeof title, "--cluster_name=%s", postgres->server_dir);
    postgres->data = data;
    postgres->port = service->port;
    remove_stale_locks(data);
    if (chmod(data, S_IRWXU) != 0)
        return fail_errno(error, "%s", data);
    bool listens = service->address[0];
    const char *tls = listens ? "--ssl=on" : "--ssl=off";
    const char *options[] = {"-k", DATA_PATH, "-h", service->address,         "-p",
                             port, title,     tls,  is_durable ? NULL : "-F", NULL};
    return (!listens || certificate_provide(data, error)) &&
           spawn(postgres, "postgres", options, listens, error);
}

// The last line of this file says "starting" until recovery is over.
static bool is_ready(const Postgres *postgres)
{
    char path[PATH_MAX];
    char *text = NULL;
    TileError ignored;
    bool ready = path_format(path, &ignored, "%s/postmaster.pid", postgres->data) &&
                 file_read(path, PATH_MAX, &text, NULL, &ignored) && strstr(text, "\nready");
    free(text);
    return ready;
}

bool postgres_connect(Postgres *postgres, Login login, Database *database, TileError *error)
{
    for (int refusals = 0; refusals < MAX_REFUSALS; usleep(RETRY_MICROSECONDS)) {
        if (!postgres_is_alive(postgres))
            return fail_from_log(postgres, error);
        if (!is_ready(postgres))
            continue;
        if (server_dir_connect(postgres->data, postgres->port, login, database, error))
            return true;
        refusals++;
    }
    return false;
}

bool postgres_is_alive(Postgres *postgres)
{
    if (postgres->process != 0 && spawn_wait(postgres->process, 0, NULL))
        postgres->process = 0;
    return postgres->process != 0;
}

bool postgres_stop(Postgres *postgres)
{
    return postgres->process != 0 && kill(postgres->process, SIGINT) == 0 &&
           wait_for_success(postgres);
}
