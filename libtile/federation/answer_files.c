// The checksums of files that another site means to fetch, and their bytes.
#include <openssl/evp.h>
#include <stdlib.h>

#include "archive/record.h"
#include "archive/stored.h"
#include "base/memory.h"
#include "federation/file_sum.h"
#include "federation/rpc_server.h"
#include "index/tile_row.h"
#include "raster/tags.h"

static bool may_give(Catalog *catalog, const char *client, const StoredFile *stored, bool *may,
                     TileError *error)
{
    TileRow *key = tile_row_key(stored->collection, &stored->name);
    if (stored->kind != STORED_TILE)
        json_object_del(key, "band");
    char *text = json_dumps(key, JSON_COMPACT);
    long verdict = 0;
    bool ok = sql_number(&catalog->database, "SELECT may_give($1, $2)::integer",
                         SQL_VALUES(client, text), &verdict, error);
    *may = verdict != 0;
    free(text);
    json_decref(key);
    return ok;
}

// A file that is not shared looks just like one that does not exist.
static void add_sum(const Archive *archive, const StoredFile *stored, json_t *files)
{
    char path[PATH_MAX];
    char key[STORED_KEY_SIZE];
    FileSum sum;
    TileError ignored;
    if (stored_path(archive, stored, path, &ignored) && file_sum(path, &sum, &ignored))
        json_object_set_new(
            files, stored_key(stored, key),
            json_pack("{sI ss}", "bytes", (json_int_t)sum.bytes, "sha256", sum.sha256));
}

static void add_overviews(const Archive *archive, const StoredFile *stored, json_t *files)
{
    SceneRecord record;
    TileError ignored;
    if (!scene_record_read(archive, &stored->name.scene, stored->name.cell.level, &record,
                           &ignored))
        return;
    for (size_t i = 0; i < record.band_count; i++) {
        StoredFile overview =
            stored_overview(&stored->name.scene, stored->name.cell.level, record.bands[i].name);
        add_sum(archive, &overview, files);
    }
    scene_record_free(&record);
}

static bool add_file(Catalog *catalog, const char *client, const char *key, json_t *files,
                     TileError *error)
{
    StoredFile stored;
    bool may = false;
    if (!stored_parse_key(key ? key : "", &stored, error) ||
        !may_give(catalog, client, &stored, &may, error))
        return false;
    if (may && stored.kind == STORED_RECORD)
        add_overviews(&catalog->archive, &stored, files);
    if (may)
        add_sum(&catalog->archive, &stored, files);
    return true;
}

// {keys} gives {relay, files: {KEY: {bytes, sha256}}}, with a record's overviews before it.
json_t *answer_files(Catalog *catalog, const char *client, json_t *request, TileError *error)
{
    const json_t *keys = json_object_get(request, "keys");
    json_t *files = json_object();
    long relays = 0;
    bool ok = (json_array_size(keys) <= FILES_AT_ONCE ||
               fail(error, "it describes %d files at once at most", FILES_AT_ONCE)) &&
              sql_number(&catalog->database, "SELECT (setting_list('relay') = '{yes}')::integer",
                         NO_VALUES, &relays, error);
    for (size_t i = 0; ok && i < json_array_size(keys); i++)
        ok = add_file(catalog, client, json_string_value(json_array_get(keys, i)), files, error);
    json_t *answer = ok ? json_pack("{sb sO}", "relay", relays != 0, "files", files) : NULL;
    json_decref(files);
    return answer;
}

static json_t *read_piece(const Archive *archive, const StoredFile *file, off_t offset,
                          TileError *error)
{
    size_t size = MAX_PIECE;
    unsigned char *bytes = memory_new(size, 1);
    char *text = memory_new(EVP_ENCODE_LENGTH(MAX_PIECE), 1);
    json_t *answer = NULL;
    if (stored_read_range(archive, file, offset, bytes, &size, error))
        answer = json_pack("{ss#}", "base64", text,
                           EVP_EncodeBlock((unsigned char *)text, bytes, (int)size));
    free(text);
    free(bytes);
    return answer;
}

// {key, offset} gives {base64}, of the next piece.
json_t *answer_read(Catalog *catalog, const char *client, json_t *request, TileError *error)
{
    const char *key = tags_get(request, "key");
    StoredFile stored;
    bool may = false;
    bool ok = stored_parse_key(key ? key : "", &stored, error) &&
              may_give(catalog, client, &stored, &may, error) &&
              (may || fail(error, "%s: not shared, or gone", key));
    return ok ? read_piece(&catalog->archive, &stored,
                           json_integer_value(json_object_get(request, "offset")), error)
              : NULL;
}
