#include "federation/fetch.h"

#include <dirent.h>
#include <fcntl.h>
#include <omp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "archive/lock.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/json_support.h"
#include "base/memory.h"
#include "base/report.h"
#include "base/text.h"
#include "base/utc.h"
#include "federation/download.h"

enum { STREAMS = 4, PARTIAL_DAYS = 7, MAX_FILES_AT_ONCE = 1024, BYTES_WORTH_TIMING = 1 << 20 };

static const char NOTE_SPEED[] = "UPDATE site SET bytes_per_second = coalesce("
                                 "0.7 * bytes_per_second + 0.3 * $2::float8, $2) WHERE name = $1";

typedef struct {
    const Fetcher *fetcher;
    const char *site;
    Transport transports[STREAMS];
    FetchOutcomes *outcomes;
    json_t *records; // the keys of those of the cut tiles that are here
    double bytes, seconds;
} FetchBatch;

static bool prepare_folder(const Archive *archive, TileError *error)
{
    char path[PATH_MAX];
    if (!side_path(archive, SIDE_DOWNLOADS, NULL, path, error) || !folder_make(path, error))
        return false;
    DIR *folder = opendir(path);
    if (!folder)
        return fail_errno(error, "%s", path);
    struct stat status;
    for (const struct dirent *entry; (entry = readdir(folder));)
        if (fstatat(dirfd(folder), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
            status.st_mtime < time(NULL) - (time_t)PARTIAL_DAYS * SECONDS_PER_DAY)
            unlinkat(dirfd(folder), entry->d_name, 0);
    closedir(folder);
    return true;
}

// Only a file that was asked for is taken, or an overview of a record that was.
static bool is_expected(const char *key, json_t *sum, const json_t *asked, Download *download)
{
    json_int_t bytes = 0;
    const char *sha256 = NULL;
    char record_key[STORED_KEY_SIZE];
    TileError ignored;
    if (!stored_parse_key(key, &download->stored, &ignored) ||
        json_unpack(sum, "{sI ss}", "bytes", &bytes, "sha256", &sha256) != 0 || bytes <= 0 ||
        bytes > MAX_FILE_BYTES ||
        !text_format(download->sum.sha256, SHA256_TEXT_SIZE, "%s", sha256))
        return false;
    download->sum.bytes = (long)bytes;
    StoredFile record =
        stored_record(&download->stored.name.scene, download->stored.name.cell.level);
    return json_object_get(
        asked, download->stored.kind == STORED_OVERVIEW ? stored_key(&record, record_key) : key);
}

static void download_all(FetchBatch *batch, Download *downloads, size_t count)
{
    double start = clock_seconds();
    bool has_one_stream = strcmp(batch->transports->address, ADDRESS_OF_LINKS) == 0;
#pragma omp parallel for schedule(dynamic) num_threads(STREAMS) if (!has_one_stream)
    for (size_t i = 0; i < count; i++) {
        Transport *transport = &batch->transports[omp_get_thread_num()];
        if (transport->is_down)
            error_set(&downloads[i].fault, "was not tried");
        else
            download_run(&downloads[i], &batch->fetcher->catalog->archive, transport);
    }
    batch->seconds += clock_seconds() - start;
}

static bool is_down(const FetchBatch *batch)
{
    for (int i = 0; i < STREAMS; i++)
        if (batch->transports[i].is_down)
            return true;
    return false;
}

static void note_outcome(FetchBatch *batch, const Download *download)
{
    char key[STORED_KEY_SIZE];
    const char *fault = download->fault.message;
    stored_key(&download->stored, key);
    if (fault[0] && !is_down(batch))
        outcome_note_failed(batch->outcomes, key, batch->site, fault);
    if (fault[0] || download->stored.kind != STORED_TILE)
        return;
    outcome_note_here(batch->outcomes, key);
    batch->bytes += download->partial[0] ? (double)download->sum.bytes : 0;
    StoredFile record =
        stored_record(&download->stored.name.scene, download->stored.name.cell.level);
    if (strcmp(download->stored.collection, CUT_COLLECTION) == 0)
        json_object_set(batch->records, stored_key(&record, key), json_true());
}

static bool install_all(FetchBatch *batch, Download *downloads, size_t count, bool may_pass_on,
                        TileError *error)
{
    Catalog *catalog = batch->fetcher->catalog;
    DownloadTerms terms = {batch->fetcher->is_for_order, may_pass_on ? NULL : batch->site};
    json_t *entries = json_array();
    const TileError *first_fault = NULL;
    for (Download *it = downloads; it < downloads + count; it++) {
        download_install(it, catalog, terms);
        if (!it->fault.message[0] && it->entry)
            json_array_append(entries, it->entry);
        if (it->fault.message[0] && !first_fault)
            first_fault = &it->fault;
    }
    long changed = 0;
    bool ok = tile_rows_store(&catalog->database, entries, &changed, error);
    json_decref(entries);
    for (size_t i = 0; ok && i < count; i++)
        note_outcome(batch, &downloads[i]);
    if (ok && first_fault && is_down(batch)) {
        *error = *first_fault;
        return fail_within(error, "%s", batch->site);
    }
    return ok;
}

// The lock keeps two fetches from one site off each other's partial files.
static bool take_files(FetchBatch *batch, const json_t *asked, const json_t *answer,
                       TileError *error)
{
    json_t *files = json_object_get(answer, "files");
    if (json_object_size(files) > MAX_FILES_AT_ONCE)
        return fail(error, "%s: its answer cannot be read", batch->site);
    Download *downloads = memory_new(json_object_size(files) + 1, sizeof *downloads);
    size_t count = 0;
    const char *key = NULL;
    json_t *sum = NULL;
    json_object_foreach (files, key, sum)
        count += is_expected(key, sum, asked, &downloads[count]);
    ArchiveLock lock = {0};
    char lock_key[2 * SITE_NAME_SIZE];
    text_format(lock_key, sizeof lock_key, "fetch from %s", batch->site);
    bool ok = lock_take(&batch->fetcher->catalog->archive, lock_key, &lock, error);
    if (ok)
        download_all(batch, downloads, count);
    ok = ok && install_all(batch, downloads, count, member_is_true(answer, "relay"), error);
    lock_release(&lock);
    for (size_t i = 0; i < count; i++)
        json_decref(downloads[i].entry);
    free(downloads);
    return ok;
}

// A scene may well have no record.
static bool fetch_batch(FetchBatch *batch, json_t *asked, TileError *error)
{
    json_t *keys = json_array();
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach (asked, key, value)
        json_array_append_new(keys, json_string(key));
    json_t *answer = site_ask(&batch->fetcher->client, batch->site, KIND_FILES,
                              json_pack("{so}", "keys", keys), error);
    bool ok = answer && take_files(batch, asked, answer, error);
    json_decref(answer);
    json_object_foreach (asked, key, value)
        if (ok && outcome_of(batch->outcomes, key)->state == FETCH_UNTRIED &&
            !json_object_get(batch->records, key))
            outcome_note_failed(batch->outcomes, key, batch->site, "is not shared, or gone");
    json_object_clear(asked);
    return ok;
}

static bool fetch_all(FetchBatch *batch, const StringList *keys, TileError *error)
{
    json_t *asked = json_object();
    bool ok = true;
    size_t count = keys->count;
    for (size_t i = 0; ok && i < count; i++) {
        const char *key = keys->items[i];
        outcome_note_untried(batch->outcomes, key);
        json_object_set(asked, key, json_true());
        if (json_object_size(asked) == FILES_AT_ONCE || i + 1 == count)
            ok = fetch_batch(batch, asked, error);
        if (!batch->fetcher->is_for_order)
            report_progress(batch->site, i + 1, count);
    }
    // As in a cut, a scene's record comes last.
    const char *record = NULL;
    json_t *value = NULL;
    json_object_foreach (batch->records, record, value)
        ok = ok && json_object_set(asked, record, value) == 0 && fetch_batch(batch, asked, error);
    json_decref(asked);
    return ok;
}

static bool fetch_from(const Fetcher *fetcher, const char *site, const char *address,
                       const StringList *keys, FetchOutcomes *outcomes, TileError *error)
{
    FetchBatch batch = {fetcher, site, .outcomes = outcomes, .records = json_object()};
    for (int i = 0; i < STREAMS; i++)
        batch.transports[i] = (Transport){site, address, &fetcher->client, .web = NULL};
    bool ok = prepare_folder(&fetcher->catalog->archive, error) && fetch_all(&batch, keys, error);
    for (int i = 0; i < STREAMS; i++)
        transport_close(&batch.transports[i]);
    json_decref(batch.records);
    char speed[NUMBER_TEXT_SIZE];
    return ok &&
           (batch.bytes < BYTES_WORTH_TIMING ||
            sql_run(&fetcher->catalog->database, NOTE_SPEED,
                    SQL_VALUES(site, text_of_double(batch.bytes / batch.seconds, speed)), error));
}

bool fetch_tiles(const Fetcher *fetcher, const char *site, const StringList *keys,
                 FetchOutcomes *outcomes, TileError *error)
{
    json_t *accepted = sql_json(&fetcher->catalog->database,
                                "SELECT to_json(address) FROM site_address WHERE site = $1",
                                SQL_VALUES(site), error);
    const char *address = json_string_value(accepted);
    if (!address && fetcher->is_for_order)
        address = ADDRESS_OF_LINKS;
    bool ok = accepted &&
              (address ||
               fail(error, "%s: no address is accepted for its files; run `tilesite accept %s %s`",
                    site, site, "DIR|URL|" ADDRESS_OF_LINKS)) &&
              fetch_from(fetcher, site, address, keys, outcomes, error);
    json_decref(accepted);
    return ok;
}
