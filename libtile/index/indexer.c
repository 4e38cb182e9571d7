#include "index/indexer.h"

#include <omp.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "archive/path.h"
#include "archive/walk.h"
#include "base/array.h"
#include "base/file.h"
#include "base/fingerprint.h"
#include "base/key_map.h"
#include "base/memory.h"
#include "base/report.h"
#include "base/text.h"
#include "index/scene_row.h"
#include "index/tile_row.h"

enum { BATCH_SIZE = 1000, CHECKED_BATCH_SIZE = 64, MIN_FOR_THREADS = 16, BATCH_SECONDS = 1 };

// Below this share of the index, changes are left to autovacuum.
enum { LARGE_CHANGE_ROWS = 5000, LARGE_CHANGE_PERCENT = 10 };

typedef struct {
    char path[PATH_MAX]; // as given; once read, its address in the archive
    char collection[COLLECTION_SIZE];
    TileName name;
    TileRow *entry; // NULL if it is bad
    TileError error;
} WaitingTile;

typedef struct {
    WaitingTile tiles[BATCH_SIZE];
    size_t count;
    json_t *entries; // once it is read, owns the tiles' entries
} IndexBatch;

// A record is written after its tiles, so it is looked for again and again.
typedef struct {
    StoredFile file;
    Fingerprint loaded; // its status when it was last loaded
    bool is_wanted;     // for a check: it was asked for, and must be in the index
} ExpectedRecord;

// One batch is read while the one before it goes to the database.
struct Indexer {
    Catalog *catalog;
    IndexerMode mode;
    int threads;
    KeyMap record_places; // in `records`, by key
    ExpectedRecord *records;
    size_t record_count;
    size_t done, bad_files;
    long changed;
    size_t unindexed_products; // no fault: tilerun does not print its intermediate products
    char first_unindexed[PATH_MAX];
    time_t batch_start;
    IndexBatch *filling, *read;
    IndexBatch batches[2];
};

Indexer *indexer_new(Catalog *catalog, IndexerMode mode, int threads)
{
    Indexer *indexer = NEW(Indexer);
    indexer->catalog = catalog;
    indexer->mode = mode;
    indexer->threads = threads;
    indexer->filling = &indexer->batches[0];
    indexer->read = &indexer->batches[1];
    return indexer;
}

void indexer_free(Indexer *indexer)
{
    if (!indexer)
        return;
    key_map_free(&indexer->record_places);
    free(indexer->records);
    json_decref(indexer->read->entries);
    free(indexer);
}

static void read_tile(const Indexer *indexer, WaitingTile *tile)
{
    const Archive *archive = &indexer->catalog->archive;
    if (!tile_of_path(archive, tile->path, tile->collection, &tile->name, &tile->error) ||
        !stored_tile_path(archive, tile->collection, &tile->name, tile->path, &tile->error) ||
        !tile_row_read(tile->path, tile->collection, &tile->name, indexer->mode == INDEXER_CHECK,
                       &tile->entry, &tile->error))
        tile->entry = NULL;
}

// A file that was removed since a walk found it is no fault of the archive.
static void note_bad_file(Indexer *indexer, const char *path, const TileError *fault)
{
    if (indexer->mode == INDEXER_QUIET)
        indexer->bad_files += file_exists(path);
    else
        report_error(fault);
}

// Reports the bad tiles and drops them from the batch.
static void gather_entries(Indexer *indexer, IndexBatch *batch)
{
    batch->entries = json_array();
    size_t kept = 0;
    for (size_t i = 0; i < batch->count; i++) {
        WaitingTile *tile = &batch->tiles[i];
        if (!tile->entry) {
            note_bad_file(indexer, tile->path, &tile->error);
            continue;
        }
        json_array_append_new(batch->entries, tile->entry);
        if (kept++ != i)
            batch->tiles[kept - 1] = *tile;
    }
    batch->count = kept;
}

static void report_difference(const char *path, bool is_indexed)
{
    TileError difference;
    error_set(&difference, "%s: %s; run tileindex on it", path,
              is_indexed ? "has changed since it was indexed" : "is not in the index");
    report_error(&difference);
}

static bool compare_batch(Indexer *indexer, const IndexBatch *batch, TileError *error)
{
    PGresult *rows = tile_rows_compare(&indexer->catalog->database, batch->entries, error);
    if (!rows)
        return false;
    for (int i = 0; i < PQntuples(rows); i++) {
        const WaitingTile *tile = &batch->tiles[sql_long(rows, i, 0)];
        bool is_indexed = sql_is_true(rows, i, 1);
        if (is_indexed || strcmp(tile->collection, CUT_COLLECTION) == 0)
            report_difference(tile->path, is_indexed);
        else if (indexer->unindexed_products++ == 0)
            memcpy(indexer->first_unindexed, tile->path, PATH_MAX);
    }
    PQclear(rows);
    return true;
}

// A pipe may stay open for days, and outlive a server.
static bool has_reconnected(Indexer *indexer, TileError *error)
{
    return catalog_is_lost(indexer->catalog) && catalog_reopen(indexer->catalog, error);
}

static ExpectedRecord *expect_record(Indexer *indexer, const StoredFile *file)
{
    char key[STORED_KEY_SIZE];
    const uint64_t *place = key_map_find(&indexer->record_places, stored_key(file, key));
    if (place)
        return &indexer->records[*place];
    key_map_set(&indexer->record_places, key, indexer->record_count);
    ExpectedRecord *record = ARRAY_APPEND(indexer->records, indexer->record_count);
    record->file = *file;
    return record;
}

static void add_record(Indexer *indexer, const char *path)
{
    StoredFile file;
    TileError fault;
    if (stored_of_path(&indexer->catalog->archive, path, &file)) {
        expect_record(indexer, &file)->is_wanted = true;
        return;
    }
    error_set(&fault, "%s: not the name and place of a scene record; move it away", path);
    note_bad_file(indexer, path, &fault);
}

static bool store_batch(Indexer *indexer, const IndexBatch *batch, TileError *error)
{
    Catalog *catalog = indexer->catalog;
    if (!tile_rows_store(&catalog->database, batch->entries, &indexer->changed, error) &&
        !(has_reconnected(indexer, error) &&
          tile_rows_store(&catalog->database, batch->entries, &indexer->changed, error)))
        return false;
    for (size_t i = 0; indexer->mode == INDEXER_TEE && i < batch->count; i++)
        report_result(batch->tiles[i].path);
    return true;
}

static bool send_batch(Indexer *indexer, IndexBatch *batch, TileError *error)
{
    bool checking = indexer->mode == INDEXER_CHECK;
    bool ok = batch->count == 0 || (checking ? compare_batch : store_batch)(indexer, batch, error);
    for (size_t i = 0; i < batch->count; i++) {
        const TileName *name = &batch->tiles[i].name;
        StoredFile record = stored_record(&name->scene, name->cell.level);
        expect_record(indexer, &record);
    }
    indexer->done += batch->count;
    report_progress(checking ? "tiles checked" : "tiles indexed", indexer->done, 0);
    json_decref(batch->entries);
    batch->entries = NULL;
    batch->count = 0;
    return ok;
}

static bool advance(Indexer *indexer, TileError *error)
{
    IndexBatch *filled = indexer->filling;
    bool ok = true;
#pragma omp parallel num_threads(indexer->threads) if (filled->count >= MIN_FOR_THREADS)
    {
        if (omp_get_thread_num() == 0)
            ok = send_batch(indexer, indexer->read, error);
#pragma omp for schedule(dynamic)
        for (size_t i = 0; i < filled->count; i++)
            read_tile(indexer, &filled->tiles[i]);
    }
    gather_entries(indexer, filled);
    indexer->filling = indexer->read;
    indexer->read = filled;
    return ok;
}

bool indexer_flush(Indexer *indexer, TileError *error)
{
    return advance(indexer, error) && send_batch(indexer, indexer->read, error);
}

static bool add_file(Indexer *indexer, const char *path, TileError *error)
{
    IndexBatch *batch = indexer->filling;
    if (batch->count == 0)
        indexer->batch_start = time(NULL);
    if (!path_format(batch->tiles[batch->count].path, error, "%s", path)) {
        report_error(error);
        return true;
    }
    if (++batch->count == (indexer->mode == INDEXER_CHECK ? CHECKED_BATCH_SIZE : BATCH_SIZE))
        return advance(indexer, error);
    return time(NULL) - indexer->batch_start <= BATCH_SECONDS || indexer_flush(indexer, error);
}

static bool add_found_file(void *context, const char *path, TileError *error)
{
    Indexer *indexer = context;
    if (path_is_among_records(&indexer->catalog->archive, path)) {
        if (text_ends_with_any_case(path, ".json"))
            add_record(indexer, path);
        return true;
    }
    bool is_tile = indexer->mode == INDEXER_QUIET
                       ? tile_name_parse(path, &(TileName){0}, &(TileError){0})
                       : walk_is_tile(path);
    return !is_tile || add_file(indexer, path, error);
}

bool indexer_add_folder(Indexer *indexer, const char *path, TileError *error)
{
    return walk_files(path, add_found_file, indexer, error);
}

bool indexer_add(Indexer *indexer, const char *path, TileError *error)
{
    const Archive *archive = &indexer->catalog->archive;
    bool is_folder = walk_is_folder(path);
    if (!is_folder && !text_ends_with_any_case(path, ".json"))
        return add_file(indexer, path, error);
    char resolved[PATH_MAX];
    if (!path_in_archive(archive, path, resolved, error)) {
        report_error(error);
        return true;
    }
    if (is_folder)
        return indexer_add_folder(indexer, resolved, error);
    if (!path_is_among_records(archive, resolved) || !file_exists(resolved))
        return add_file(indexer, path, error);
    add_record(indexer, resolved);
    return true;
}

static bool apply_record(Indexer *indexer, const char *path, const json_t *row, TileError *error)
{
    Database *database = &indexer->catalog->database;
    if (indexer->mode != INDEXER_CHECK)
        return scene_row_store(database, row, error) ||
               (has_reconnected(indexer, error) && scene_row_store(database, row, error));

    bool is_indexed = false;
    bool is_current = false;
    if (!scene_row_compare(database, row, &is_indexed, &is_current, error))
        return false;
    if (!is_current)
        report_difference(path, is_indexed);
    return true;
}

static bool load_record(Indexer *indexer, const ExpectedRecord *record, const char *path,
                        TileError *error)
{
    json_t *row = NULL;
    bool ok = scene_row_read(&indexer->catalog->archive, &record->file, &row, error);
    if (ok && (indexer->mode != INDEXER_CHECK || record->is_wanted))
        ok = apply_record(indexer, path, row, error);
    json_decref(row);
    if (ok || catalog_is_lost(indexer->catalog))
        return ok;
    error_prefix(error, "%s", path);
    note_bad_file(indexer, path, error);
    return true;
}

bool indexer_load_records(Indexer *indexer, TileError *error)
{
    for (size_t i = 0; i < indexer->record_count; i++) {
        ExpectedRecord *record = &indexer->records[i];
        char path[PATH_MAX];
        if (!stored_path(&indexer->catalog->archive, &record->file, path, error))
            return false;
        if (!file_exists(path))
            continue;
        Fingerprint status = {0};
        fingerprint_add_status(&status, path);
        if (status.hash != record->loaded.hash && !load_record(indexer, record, path, error))
            return false;
        record->loaded = status;
    }
    return true;
}

// An archive's own server may stop before autovacuum has had its turn.
static bool renew_statistics(Indexer *indexer, TileError *error)
{
    Database *database = &indexer->catalog->database;
    long known = 0;
    if (indexer->changed < LARGE_CHANGE_ROWS)
        return true;
    return sql_number(database,
                      "SELECT reltuples::bigint FROM pg_class WHERE oid = 'tile'::regclass",
                      NO_VALUES, &known, error) &&
           (indexer->changed * 100 < known * LARGE_CHANGE_PERCENT ||
            sql_run(database, "VACUUM (ANALYZE, SKIP_LOCKED) tile", NO_VALUES, error));
}

bool indexer_finish(Indexer *indexer, TileError *error)
{
    if (!indexer_flush(indexer, error) || !indexer_load_records(indexer, error))
        return false;
    if (indexer->unindexed_products > 0)
        report_warning("%s: is not in the index, like %zu other product tiles; that is usual for "
                       "intermediate products",
                       indexer->first_unindexed, indexer->unindexed_products - 1);
    return renew_statistics(indexer, error);
}

size_t indexer_bad_files(const Indexer *indexer)
{
    return indexer->bad_files;
}
