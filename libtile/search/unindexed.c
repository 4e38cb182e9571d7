#include "search/unindexed.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>

#include "archive/listing.h"
#include "archive/stored.h"
#include "archive/work_area.h"
#include "base/file.h"
#include "index/tile_row.h"
#include "region/region.h"
#include "search/unindexed.sql.inc"

enum { MAX_CELLS = 500, MAX_FILES = 20000 };

// While a tool is at work, a tile as new as this is likely to be on its way to the index.
enum { INDEXING_SECONDS = 15 };

static const char INDEXERS[] =
    "SELECT count(*) FROM pg_stat_activity"
    " WHERE application_name = 'tileindex' AND datname = current_database()";

typedef struct {
    Catalog *catalog;
    const char *collection;
    const Filter *filter;
    const Vocabulary *vocabulary;
    json_t *cells;
    size_t file_count;
    Region *region; // opened only if some cell is short
} UnindexedSearch;

static TileNames list_tiles(const UnindexedSearch *search, Cell cell)
{
    TileNames names;
    (void)!list_cell(&search->catalog->archive, NULL, search->collection, cell, "", &names,
                     &(TileError){0});
    return names;
}

static bool has_room(const UnindexedSearch *search)
{
    return json_array_size(search->cells) < MAX_CELLS && search->file_count < MAX_FILES;
}

static bool count_cell(void *context, Cell cell)
{
    UnindexedSearch *search = context;
    TileNames names = list_tiles(search, cell);
    free(names.items);
    char level = level_code(cell.level);
    json_array_append_new(search->cells,
                          json_pack("[s#iii]", &level, 1, cell.row, cell.column, (int)names.count));
    search->file_count += names.count;
    return has_room(search);
}

// A search needs only the index, so folders that its user may not read are passed over.
static void count_levels(UnindexedSearch *search)
{
    const Filter *filter = search->filter;
    for (Level level = 0; level < LEVEL_COUNT; level++) {
        if (filter->level != NO_LEVEL && filter->level != level)
            continue;
        CellRange ranges[2];
        int count =
            box_cells(filter->has_box ? filter->box : (Box){-180, -90, 180, 90}, level, ranges);
        for (int i = 0; i < count && has_room(search); i++)
            (void)!visit_stored_cells(&search->catalog->archive, search->collection, level,
                                      ranges[i], count_cell, search, &(TileError){0});
    }
}

static bool passes(const UnindexedSearch *search, const TileName *name)
{
    const Filter *filter = search->filter;
    const Vocabulary *names = search->vocabulary;
    int day = name->scene.day;
    if (day < filter->first_day || (filter->last_day && (day == 0 || day > filter->last_day)))
        return false;
    // A product's band is its layer, perhaps after the algorithm's name. A cut tile's role is
    // unknown.
    size_t prefix = strcspn(search->collection, "-");
    const char *layer = name->band + (strlen(name->band) > prefix ? prefix + 1 : 0);
    return vocabulary_admits(names, TERM_SATELLITE, name->scene.satellite) &&
           vocabulary_admits(names, TERM_SENSOR, name->scene.sensor) &&
           vocabulary_admits(names, TERM_ID, name->scene.id) &&
           (strcmp(search->collection, CUT_COLLECTION) == 0 ||
            vocabulary_admits(names, TERM_BAND, name->band) ||
            vocabulary_admits(names, TERM_BAND, layer));
}

// Keeps the tiles that pass, and gives their keys in the index.
static json_t *keep_passing(const UnindexedSearch *search, TileNames *names)
{
    json_t *keys = json_array();
    for (size_t i = 0; i < names->count; i++) {
        if (!passes(search, &names->items[i]))
            continue;
        names->items[json_array_size(keys)] = names->items[i];
        json_array_append_new(keys, tile_row_key(search->collection, &names->items[i]));
    }
    return keys;
}

static bool is_in_region(UnindexedSearch *search, Cell cell, bool *is_inside, TileError *error)
{
    *is_inside = true;
    if (!search->filter->region)
        return true;
    if (!search->region && !region_open(search->filter->region, &search->region, error))
        return false;
    Box bounds = cell_bounds(cell);
    Box corner = {bounds.west, bounds.south, bounds.west, bounds.south};
    CellRun *runs = NULL;
    size_t count = 0;
    bool ok = region_cells(search->region, cell.level, &corner, &runs, &count, error);
    *is_inside = count > 0;
    free(runs);
    return ok;
}

static bool is_archive_busy(Catalog *catalog, bool *is_busy, TileError *error)
{
    long indexers = 0;
    *is_busy = work_areas_are_in_use(&catalog->archive);
    bool ok = sql_number(&catalog->database, INDEXERS, NO_VALUES, &indexers, error);
    *is_busy |= indexers > 0;
    return ok;
}

static bool check_file(const UnindexedSearch *search, const TileName *name, bool is_busy,
                       TileError *error)
{
    const Archive *archive = &search->catalog->archive;
    char folder[PATH_MAX];
    char path[PATH_MAX];
    struct stat status;
    if (!collection_folder(archive, search->collection, folder, error) ||
        !stored_tile_path(archive, search->collection, name, path, error))
        return false;
    if (stat(path, &status) != 0 || (is_busy && time(NULL) - status.st_ctime < INDEXING_SECONDS))
        return true;
    return fail(error, "%s: has tiles that are not in the index, such as %s; run `tileindex %s`",
                search->collection, path_base(path), folder);
}

// The files are listed first and the index is asked last, so that a tool that has just ended has
// either been seen or has indexed them.
static bool check_cell(UnindexedSearch *search, Cell cell, TileError *error)
{
    bool is_inside = false;
    if (!is_in_region(search, cell, &is_inside, error))
        return false;
    if (!is_inside)
        return true;
    TileNames names = list_tiles(search, cell);
    json_t *keys = keep_passing(search, &names);
    bool is_busy = false;
    PGresult *rows = NULL;
    if (json_array_size(keys) > 0 && is_archive_busy(search->catalog, &is_busy, error))
        rows = tile_rows_compare(&search->catalog->database, keys, error);
    bool ok = rows || json_array_size(keys) == 0;
    for (int i = 0; ok && i < PQntuples(rows); i++)
        if (!sql_is_true(rows, i, 1))
            ok = check_file(search, &names.items[sql_long(rows, i, 0)], is_busy, error);
    PQclear(rows);
    json_decref(keys);
    free(names.items);
    return ok;
}

bool unindexed_check(Catalog *catalog, const char *collection, const Filter *filter,
                     const Vocabulary *vocabulary, TileError *error)
{
    UnindexedSearch search = {catalog, collection, filter, vocabulary, .cells = json_array()};
    count_levels(&search);
    json_t *counts = json_pack("[so]", collection, search.cells);
    PGresult *rows = sql_query_json(&catalog->database, SHORT_CELLS, counts, error);
    json_decref(counts);
    bool ok = rows != NULL;
    for (int i = 0; ok && i < PQntuples(rows); i++) {
        Cell cell;
        ok = cell_parse(sql_text(rows, i, 0), &cell, error) && check_cell(&search, cell, error);
    }
    PQclear(rows);
    region_free(search.region);
    return ok;
}
