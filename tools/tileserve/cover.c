#include "tileserve/cover.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/array.h"
#include "base/text_buffer.h"
#include "index/tile_row.h"
#include "tileserve/cover.sql.inc"

enum {
    LEVEL_COLUMN,
    ROW_COLUMN,
    COLUMN_COLUMN,
    DAY_COLUMN,
    BAND_COLUMN = TILE_ROW_KEY_COLUMNS - 1
};
enum { LAYER_COLUMN = BAND_COLUMN + 2, NEWER_COLUMN };
enum { MAX_SCENES_OF_CELL = 48, MAX_SCENES = 8000 };

typedef struct {
    const char *query;
    StringList values;
    PGresult **result;
} CoverQuery;

static bool run_query(void *context, Catalog *catalog, TileError *error)
{
    const CoverQuery *asked = context;
    SqlValues values = {(const char *const *)asked->values.items, (int)asked->values.count};
    // Planning this one would take longer than running it.
    if (asked->query == COVER && !sql_prepare(&catalog->database, COVER, error))
        return false;
    *asked->result = sql_query(&catalog->database, asked->query, values, error);
    return *asked->result != NULL;
}

static bool are_of_one_scene(const PGresult *rows, int a, int b)
{
    for (int column = 0; column < BAND_COLUMN; column++)
        if (strcmp(PQgetvalue(rows, a, column), PQgetvalue(rows, b, column)) != 0)
            return false;
    return true;
}

// Returns -1 if no row from `first` to `end` has that name, role or layer.
static int find_band(const PGresult *rows, int first, int end, const char *band)
{
    for (int row = first; row < end; row++)
        for (int column = BAND_COLUMN; column <= LAYER_COLUMN; column++)
            if (strcasecmp(PQgetvalue(rows, row, column), band) == 0)
                return row;
    return -1;
}

static void add_scenes(const MapLayer *layer, const PGresult *rows, Cover *cover)
{
    for (int first = 0, end = 0; first < PQntuples(rows); first = end) {
        while (end < PQntuples(rows) && are_of_one_scene(rows, first, end))
            end++;
        CoverScene scene = {rows,
                            .cell = {level_of_code(*PQgetvalue(rows, first, LEVEL_COLUMN)),
                                     (int32_t)sql_long(rows, first, ROW_COLUMN),
                                     (int32_t)sql_long(rows, first, COLUMN_COLUMN)},
                            .day = (int)sql_long(rows, first, DAY_COLUMN),
                            .newer_processings = (int)sql_long(rows, first, NEWER_COLUMN)};
        bool has_all = true;
        for (int i = 0; i < layer->band_count; i++) {
            scene.row_of_band[i] = find_band(rows, first, end, layer->bands[i]);
            has_all &= scene.row_of_band[i] >= 0;
        }
        if (has_all)
            *ARRAY_APPEND(cover->scenes, cover->count) = scene;
    }
}

// Frees the query's values.
static bool add_found(const ServeCall *call, const MapLayer *layer, CoverQuery *query, Cover *cover,
                      TileError *error)
{
    bool ok = db_reader_run(call->db_reader, run_query, query, error);
    list_free(&query->values);
    if (ok)
        add_scenes(layer, *query->result, cover);
    return ok;
}

static void add_line(StringList *values, CellLine line)
{
    TextBuffer text = {0};
    for (size_t i = 0; i < line.count; i++)
        buffer_add(&text, "%s%d", i > 0 ? "," : "", line.numbers[i]);
    list_add_format(values, "{%s}", text.text);
    free(text.text);
}

bool cover_add_cells(const ServeCall *call, const MapLayer *layer, Level level, CellLine rows,
                     CellLine columns, Cover *cover, TileError *error)
{
    if (rows.count == 0 || columns.count == 0)
        return true;
    size_t scenes = MIN(MAX(MAX_SCENES / (rows.count * columns.count), 1), MAX_SCENES_OF_CELL);
    CoverQuery query = {COVER, .result = &cover->results[level]};
    layer_add_values(layer, &query.values);
    list_add_format(&query.values, "%c", level_code(level));
    add_line(&query.values, rows);
    add_line(&query.values, columns);
    list_add_format(&query.values, "%zu", scenes * (size_t)layer->band_count);
    return add_found(call, layer, &query, cover, error);
}

static bool find_some(bool wants_newest, const ServeCall *call, const MapLayer *layer, int count,
                      Cover *cover, TileError *error)
{
    CoverQuery query = {SOME, .result = &cover->results[0]};
    layer_add_values(layer, &query.values);
    list_add_format(&query.values, "%d", count * layer->band_count);
    list_add(&query.values, wants_newest ? "t" : "f");
    return add_found(call, layer, &query, cover, error);
}

bool cover_spread(const ServeCall *call, const MapLayer *layer, int count, Cover *cover,
                  TileError *error)
{
    return find_some(false, call, layer, count, cover, error);
}

bool cover_newest(const ServeCall *call, const MapLayer *layer, int count, Cover *cover,
                  TileError *error)
{
    return find_some(true, call, layer, count, cover, error);
}

bool cover_tile_name(const CoverScene *scene, int band, TileName *name, TileError *error)
{
    return tile_row_name(scene->rows, scene->row_of_band[band], name, error);
}

void cover_free(Cover *cover)
{
    for (Level level = 0; level < LEVEL_COUNT; level++)
        PQclear(cover->results[level]);
    free(cover->scenes);
}
