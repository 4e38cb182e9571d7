#include "search/product_collection.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "algorithm/named_files.h"
#include "archive/listing.h"
#include "archive/walk.h"
#include "base/json_support.h"
#include "base/text.h"
#include "index/tile_row.h"
#include "search/product_collection.sql.inc"

enum {
    COLUMN_NAME,
    COLUMN_ALGORITHM,
    COLUMN_VERSION,
    COLUMN_PARAMETERS,
    COLUMN_CHANGED,
    COLUMN_FORMER
};
enum { KEY_SIZE = 256 };

#define HAS_TILES "LATERAL (SELECT FROM tile WHERE collection = name ORDER BY level LIMIT 1)"

static const char INDEXED[] = "SELECT json_object_agg(name, true) FROM collection, " HAS_TILES
                              " AS not_empty WHERE algorithm = $1";

// tilerun takes a choice such as "urban" in any letter case, and records it as the manifest has it.
// The catalogue cannot tell a choice from free text, so the exact spelling is sought first.
typedef enum { SPELLING_EXACT, SPELLING_ANY_CASE } Spelling;

typedef struct {
    CliWords settings;
    Spelling spelling;
    json_t *unknown; // the settings whose key no candidate has had yet
} Wanted;

typedef struct {
    const char *algorithm;
    json_t *parameters; // all of them
    json_t *changed;    // those that are not the defaults
    json_t *former;     // what some of its tiles have instead, since a default has changed
} CollectionCandidate;

static bool values_are_equal(const char *stored, const char *given, Spelling spelling)
{
    double a = 0;
    double b = 0;
    bool is_any_case = spelling == SPELLING_ANY_CASE && !given[strspn(given, WORD_CHARACTERS "-")];
    char path[PATH_MAX];
    // A file is recorded by its absolute path.
    if (stored && stored[0] == '/' && named_file_absolute(NULL, given, path, &(TileError){0}) &&
        strcmp(stored, path) == 0)
        return true;
    return stored && ((is_any_case ? strcasecmp : strcmp)(stored, given) == 0 ||
                      (text_to_double(stored, &a) && text_to_double(given, &b) && a == b));
}

// As in tilerun, a bare key is the algorithm's own, else that of the one dependency that has it.
// *key is NULL if there is no such parameter.
static bool resolve_key(const CollectionCandidate *candidate, const char *setting, const char **key,
                        TileError *error)
{
    char given[KEY_SIZE];
    text_format(given, sizeof given, "%.*s", (int)strcspn(setting, "="), setting);
    size_t length = strlen(candidate->algorithm);
    bool is_own = text_starts_with(given, candidate->algorithm) && given[length] == '.';
    void *exact = json_object_iter_at(candidate->parameters, is_own ? given + length + 1 : given);
    *key = json_object_iter_key(exact);
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach (candidate->parameters, name, value) {
        const char *dot = strchr(name, '.');
        if (exact || !dot || strcmp(dot + 1, given) != 0)
            continue;
        if (*key)
            return fail(error, "-p %s: could be %s or %s; say which", given, *key, name);
        *key = name;
    }
    return true;
}

// It fits if it has every value given, and departs from the defaults in no other.
static bool test_candidate(const CollectionCandidate *candidate, const Wanted *wanted, bool *fits,
                           TileError *error)
{
    CliWords settings = wanted->settings;
    *fits = true;
    for (size_t i = 0; i < settings.count; i++) {
        const char *key = NULL;
        if (!resolve_key(candidate, settings.items[i], &key, error))
            return false;
        if (!key) {
            *fits = false;
            continue;
        }
        const char *given = strchr(settings.items[i], '=') + 1;
        *fits &=
            values_are_equal(member_text(candidate->parameters, key), given, wanted->spelling) ||
            values_are_equal(member_text(candidate->former, key), given, wanted->spelling);
        json_object_del(candidate->changed, key);
        json_object_del(wanted->unknown, settings.items[i]);
    }
    *fits &= json_object_size(candidate->changed) == 0;
    return true;
}

static bool test_row(const PGresult *rows, int row, const Wanted *wanted, bool *fits,
                     size_t *changes, TileError *error)
{
    CollectionCandidate candidate = {sql_text(rows, row, COLUMN_ALGORITHM),
                                     json_loads(sql_text(rows, row, COLUMN_PARAMETERS), 0, NULL),
                                     json_loads(sql_text(rows, row, COLUMN_CHANGED), 0, NULL),
                                     json_loads(sql_text(rows, row, COLUMN_FORMER), 0, NULL)};
    *changes = json_object_size(candidate.changed);
    bool ok = candidate.parameters && candidate.changed
                  ? test_candidate(&candidate, wanted, fits, error)
                  : fail_memory(error);
    json_decref(candidate.parameters);
    json_decref(candidate.changed);
    json_decref(candidate.former);
    return ok;
}

// A value that used to be the default fits two collections. That which was made by asking for it
// wins.
static bool choose(const PGresult *rows, const Wanted *wanted, int *chosen, TileError *error)
{
    size_t max_changes = 0;
    for (int row = 0; row < PQntuples(rows); row++) {
        bool fits = false;
        size_t changes = 0;
        if (*chosen >= 0 &&
            sql_long(rows, row, COLUMN_VERSION) != sql_long(rows, *chosen, COLUMN_VERSION))
            break;
        if (!test_row(rows, row, wanted, &fits, &changes, error))
            return false;
        if (fits && *chosen >= 0 && changes == max_changes)
            return fail(error, "both %s and %s have these parameters; choose with --collection",
                        sql_text(rows, *chosen, COLUMN_NAME), sql_text(rows, row, COLUMN_NAME));
        if (fits && changes >= max_changes) {
            *chosen = row;
            max_changes = changes;
        }
    }
    const char *setting = json_object_iter_key(json_object_iter(wanted->unknown));
    return PQntuples(rows) == 0 || !setting ||
           fail(error,
                "-p %s: no tile of %s was made with such a parameter; see tilerun --describe",
                setting, sql_text(rows, 0, COLUMN_ALGORITHM));
}

static bool choose_among(Database *database, const char *product, CliWords settings,
                         const char *further, char collection[COLLECTION_SIZE], TileError *error)
{
    PGresult *rows = sql_query(database, CANDIDATES, SQL_VALUES(product, further), error);
    if (!rows)
        return false;
    Wanted wanted = {settings, SPELLING_EXACT, json_object()};
    for (size_t i = 0; i < settings.count; i++)
        json_object_set_new_nocheck(wanted.unknown, settings.items[i], json_true());
    int chosen = -1;
    bool ok = choose(rows, &wanted, &chosen, error);
    wanted.spelling = SPELLING_ANY_CASE;
    ok = ok && (chosen >= 0 || choose(rows, &wanted, &chosen, error));
    text_format(collection, COLLECTION_SIZE, "%s",
                chosen >= 0 ? sql_text(rows, chosen, COLUMN_NAME) : "");
    json_decref(wanted.unknown);
    PQclear(rows);
    return ok;
}

bool product_collection(Database *database, const char *product, CliWords settings,
                        char collection[COLLECTION_SIZE], TileError *error)
{
    return choose_among(database, product, settings, "[]", collection, error);
}

static bool stop_at_entry(void *entry, const char *path, TileError *error)
{
    TileName name;
    return !tile_name_parse(path, &name, error) ||
           !tile_row_read(path, "", &name, false, entry, error);
}

// The row of `collection` that indexing the folder would give, or NULL if it holds no tile.
static json_t *describe_folder(const Archive *archive, const char *folder)
{
    char path[PATH_MAX];
    TileError ignored;
    TileRow *entry = NULL;
    const char *dash = strchr(folder, '-');
    if (!collection_folder(archive, folder, path, &ignored) ||
        walk_files(path, stop_at_entry, &entry, &ignored) || !entry)
        return NULL;
    json_t *parameters = json_object_get(entry, "parameters");
    json_t *row = json_pack(
        "{ss ss# sI so so}", "name", folder, "algorithm", folder, (int)(dash - folder), "version",
        (json_int_t)strtol(dash + 1, NULL, 10), "parameters",
        json_is_object(parameters) ? json_incref(parameters) : json_object(), "changed_parameters",
        strchr(dash + 1, '-') ? json_incref(json_object_get(entry, "changed")) : json_object());
    json_decref(entry);
    return row;
}

static char *describe_unindexed(const Archive *archive, const char *algorithm,
                                const json_t *indexed)
{
    json_t *rows = json_array();
    StringList collections = {0};
    (void)!list_collections(archive, &collections, &(TileError){0});
    for (size_t i = 0; i < collections.count; i++) {
        const char *name = collections.items[i];
        if (!text_starts_with(name, algorithm) || name[strlen(algorithm)] != '-' ||
            !strspn(name + strlen(algorithm) + 1, ASCII_DIGITS) || json_object_get(indexed, name))
            continue;
        json_t *row = describe_folder(archive, name);
        if (row)
            json_array_append_new(rows, row);
    }
    list_free(&collections);
    char *text = json_dumps(rows, JSON_COMPACT);
    json_decref(rows);
    return text;
}

bool product_collection_in_archive(Catalog *catalog, const char *product, CliWords settings,
                                   char collection[COLLECTION_SIZE], TileError *error)
{
    char algorithm[COLLECTION_SIZE];
    text_format(algorithm, sizeof algorithm, "%.*s", (int)strcspn(product, "@"), product);
    json_t *indexed = sql_json(&catalog->database, INDEXED, SQL_VALUES(algorithm), error);
    if (!indexed)
        return false;
    char *further = describe_unindexed(&catalog->archive, algorithm, indexed);
    bool ok = choose_among(&catalog->database, product, settings, further, collection, error);
    free(further);
    json_decref(indexed);
    return ok;
}
