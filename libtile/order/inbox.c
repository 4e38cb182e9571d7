#include "order/inbox.h"

#include <fts.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

#include "base/cut_options.h"
#include "base/file.h"
#include "base/install.h"
#include "base/json_support.h"
#include "base/report.h"
#include "base/spawn.h"
#include "base/text.h"
#include "db/password.h"
#include "net/url.h"

static const double BYTES_IN_A_SIZE = 1e9, MIN_SIZE = 0.01;

// A row for each inbox, or one with NULL if there is none.
enum { INBOX_COLUMN, CONFINES_COLUMN, HOSTS_COLUMN };

static PGresult *read_inboxes(Database *database, TileError *error)
{
    return sql_query(database,
                     "SELECT inbox, confine.value = 'yes', hosts.value"
                     " FROM setting confine JOIN setting hosts ON hosts.key = 'hosts'"
                     " LEFT JOIN unnest(inboxes()) AS inbox ON true WHERE confine.key = 'confine'",
                     NO_VALUES, error);
}

static int inbox_count(const PGresult *inboxes)
{
    return PQgetisnull(inboxes, 0, INBOX_COLUMN) ? 0 : PQntuples(inboxes);
}

// Follows links, and then names the file by way of its inbox, which may itself be one.
static bool place_in_inbox(const PGresult *inboxes, const char *path, char out[PATH_MAX],
                           TileError *error)
{
    char real[PATH_MAX];
    if (inbox_count(inboxes) == 0)
        return fail(error, "no inbox is set; name one with `tilecatalog set inbox DIR`");
    if (!realpath(path, real))
        return fail_errno(error, "%s", path);
    for (int i = 0; i < PQntuples(inboxes); i++) {
        char inbox[PATH_MAX];
        if (!realpath(sql_text(inboxes, i, INBOX_COLUMN), inbox) || !text_starts_with(real, inbox))
            continue;
        const char *below = real + strlen(inbox);
        if (*below == '/' || !*below)
            return path_format(out, error, "%s%s", sql_text(inboxes, i, INBOX_COLUMN), below);
    }
    return fail(error,
                "%s: lies outside the inboxes, which `tilecatalog get inbox` shows; move it there",
                path);
}

// This only tells the submitter early; the cutter checks each address as libcurl reads it. Calling
// url_host here would make tileorder and tilework load libcurl at every start.
static bool seems_allowed(const char *url, const char *hosts)
{
    UrlHost host = {0};
    const char *start = strstr(url, "//") + strlen("//");
    text_format(host.name, sizeof host.name, "%.*s", (int)strcspn(start, "/"), start);
    char *port = strrchr(host.name, ':');
    const char *usual = start - url == strlen("https://") ? ":443" : ":80";
    text_format(host.with_port, sizeof host.with_port, "%s%s", host.name, port ? "" : usual);
    if (port && !strchr(port, ']'))
        *port = '\0';
    return url_host_matches(&host, hosts);
}

// An item may have an address instead, which the catalogue keeps for every reader to see.
static bool place_package(const PGresult *inboxes, const char *path, char out[PATH_MAX],
                          TileError *error)
{
    if (!url_is_web(path))
        return place_in_inbox(inboxes, path, out, error);
    char *public = url_public(path);
    bool is_public = strcmp(public, path) == 0;
    free(public);
    if (!is_public)
        return fail(error,
                    "%s: an order's address may have no login and no query; list its items "
                    "with tilefind --stac",
                    path);
    if (!seems_allowed(path, sql_text(inboxes, 0, HOSTS_COLUMN)))
        return fail(error,
                    "%s: its host is not among those that `tilecatalog get hosts` shows; ask "
                    "the administrator to add it",
                    path);
    return path_format(out, error, "%s", path);
}

typedef bool PathPlacer(const PGresult *inboxes, const char *path, char out[PATH_MAX],
                        TileError *error);

// Does nothing if the value is not a string.
static bool resolve(const PGresult *inboxes, PathPlacer *place, json_t *value, TileError *error)
{
    char placed[PATH_MAX];
    return !json_is_string(value) ||
           (place(inboxes, json_string_value(value), placed, error) &&
            (json_string_set(value, placed) == 0 ||
             fail(error, "%s: its name is not UTF-8; rename it", placed)));
}

static bool resolve_options(const PGresult *inboxes, const json_t *options, TileError *error)
{
    for (const CliOption *option = cut_options(); option->name; option++)
        if (cut_option_names_file(option) &&
            !resolve(inboxes, place_in_inbox, json_object_get(options, option->name), error))
            return false;
    return true;
}

static bool keep_resolved(const PGresult *inboxes, json_t *paths, TileError *error)
{
    size_t kept = 0;
    size_t count = json_array_size(paths);
    for (size_t i = 0; i < count; i++) {
        if (resolve(inboxes, place_package, json_array_get(paths, i), error))
            json_array_set(paths, kept++, json_array_get(paths, i));
        else if (kept > 0 || i + 1 < count)
            report_error(error);
    }
    while (json_array_size(paths) > kept)
        json_array_remove(paths, json_array_size(paths) - 1);
    return kept > 0 || count == 0;
}

bool inbox_resolve_request(Database *database, Request *request, TileError *error)
{
    PGresult *inboxes = read_inboxes(database, error);
    json_t *paths = json_object_get(request, "cut");
    bool ok = inboxes && resolve_options(inboxes, json_object_get(request, "cut_options"), error) &&
              resolve(inboxes, place_package, paths, error) && keep_resolved(inboxes, paths, error);
    PQclear(inboxes);
    return ok;
}

// A value is joined to its option, so that it cannot be taken for another.
static void add_options(StringList *words, json_t *options)
{
    const char *key = NULL;
    const json_t *value = NULL;
    json_object_foreach (options, key, value) {
        char name[REQUEST_KEY_SIZE];
        if (json_is_string(value) && strcmp(key, "force") != 0)
            list_add_format(words, "--%s=%s", request_option_of(key, name),
                            json_string_value(value));
        else
            list_add_format(words, "--%s", request_option_of(key, name));
    }
}

static bool begin_command(const Catalog *catalog, const PGresult *inboxes, const json_t *options,
                          bool confines, StringList *words, TileError *error)
{
    char program[PATH_MAX];
    if (!install_path("bin/tilecut", program, error))
        return false;
    list_add(words, program);
    list_add_format(words, "--archive=%s", name_of_archive(&catalog->archive));
    json_t *resolved = json_deep_copy(options);
    bool ok = resolve_options(inboxes, resolved, error);
    add_options(words, resolved);
    json_decref(resolved);
    list_add_format(words, "--allow-host=%s", sql_text(inboxes, 0, HOSTS_COLUMN));
    // With no inbox the folder is empty, which allows nothing.
    for (int i = 0; confines && sql_is_true(inboxes, 0, CONFINES_COLUMN) && i < PQntuples(inboxes);
         i++)
        list_add_format(words, "--confine=%s", PQgetvalue(inboxes, i, INBOX_COLUMN));
    return ok;
}

bool inbox_cut_command(Catalog *catalog, const json_t *options, const char *package, int threads,
                       StringList *words, TileError *error)
{
    char placed[PATH_MAX];
    PGresult *inboxes = read_inboxes(&catalog->database, error);
    bool ok = inboxes && place_package(inboxes, package, placed, error) &&
              begin_command(catalog, inboxes, options, true, words, error);
    PQclear(inboxes);
    if (ok) {
        list_add_format(words, "--jobs=%d", threads);
        list_add(words, placed);
    }
    return ok;
}

static bool list_paths(const PGresult *inboxes, const json_t *paths, TextBuffer *lines,
                       TileError *error)
{
    for (size_t i = 0; item_text(paths, i); i++) {
        char placed[PATH_MAX];
        if (!place_package(inboxes, item_text(paths, i), placed, error))
            return false;
        buffer_add(lines, "%s\n", placed);
    }
    return true;
}

static double size_of_package(const char *path)
{
    if (url_is_web(path))
        return 1;
    double bytes = 0;
    FTS *walk = fts_open((char *[]){(char *)path, NULL}, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
    for (const FTSENT *entry; walk && (entry = fts_read(walk));)
        bytes += entry->fts_info == FTS_F ? (double)entry->fts_statp->st_size : 0;
    if (walk)
        fts_close(walk);
    return fmax(bytes / BYTES_IN_A_SIZE, MIN_SIZE);
}

static bool add_packages(char *listing, Targets *packages, TileError *error)
{
    for (const char *path; (path = strsep(&listing, "\n"));) {
        if (!text_is_utf8(path))
            report_warning("%s: passed over, since its name is not UTF-8; rename it", path);
        else if (*path && !targets_add(packages, path, size_of_package(path), error))
            return false;
    }
    targets_merge(packages, false);
    return true;
}

// One bad file in an inbox must not hold up the rest.
static bool take_listing(ProgramResult *listing, Targets *packages, TileError *error)
{
    if (!add_packages(listing->output, packages, error))
        return false;
    char *messages = text_trim(listing->messages);
    if (listing->status != 0 && (packages->count == 0 || !WIFEXITED(listing->status)))
        return fail(error, "%s", *messages ? messages : "tilecut --list failed");
    for (char *rest = *messages ? messages : NULL; rest;)
        report_warning("%s", strsep(&rest, "\n"));
    return true;
}

// Finding packages takes GDAL, which the tools that place orders must start without.
bool inbox_list_packages(Catalog *catalog, const Request *request, bool confines, Targets *packages,
                         TileError *error)
{
    PGresult *inboxes = read_inboxes(&catalog->database, error);
    StringList words = {0};
    TextBuffer paths = {0};
    bool ok = inboxes &&
              begin_command(catalog, inboxes, json_object_get(request, "cut_options"), confines,
                            &words, error) &&
              list_paths(inboxes, json_object_get(request, "cut"), &paths, error);
    PQclear(inboxes);
    list_add(&words, "--list");
    StringList environment = password_free_environment();
    Program lister = {&words, .environment = &environment};
    ProgramResult listing = {0};
    ok = ok && spawn_capture(&lister, paths.text, INFINITY, &listing, error) &&
         take_listing(&listing, packages, error);
    program_result_free(&listing);
    list_free(&environment);
    list_free(&words);
    free(paths.text);
    return ok;
}
