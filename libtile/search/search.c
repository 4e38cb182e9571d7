#include "search/search.h"

#include <stdlib.h>
#include <string.h>

#include "base/json_support.h"
#include "base/text.h"
#include "index/tile_row.h"
#include "search/cell_ranges.h"
#include "search/product_collection.h"

#define RUNS                                                                                       \
    "unnest($2::text[], $3::integer[], $4::integer[], $5::integer[]) WITH ORDINALITY"              \
    " AS run (run_level, run_row, first_column, last_column, run_number)"
#define ON_RUN                                                                                     \
    "level = run_level AND grid_row = run_row AND grid_column BETWEEN first_column AND "           \
    "last_column"
#define IN_COLLECTION "tile WHERE collection = $1"

// For a tile `t` beside `tile`. Its ID is compared as an expression, which keeps the planner from
// the index by ID: that would read the whole scene for each tile.
#define SAME_CELL_AND_SOURCE                                                                       \
    "(t.level, t.grid_row, t.grid_column, t.day, t.satellite, t.sensor)"                           \
    " = (tile.level, tile.grid_row, tile.grid_column, tile.day, tile.satellite, tile.sensor)"
// That of the tile's cloud layer, if the index has one. The products of other masks carry their
// own.
#define OWN_CLOUD_PERCENT                                                                          \
    "(SELECT t.cloud_percent FROM tile AS t WHERE t.collection = 'cloud-1' AND t.band = 'cloud'"   \
    " AND NOT EXISTS (SELECT FROM collection WHERE name = $1 AND (algorithm = 'cloud'"             \
    " OR parameters ->> 'cloud.method' <> 'auto')) AND t.id || '' = tile.id "                      \
    "AND " SAME_CELL_AND_SOURCE ")"

// The planner cannot judge how many tiles a run holds, so the plan is chosen here, and OFFSET 0
// holds it to that. The other conditions go between the two parts.
typedef struct {
    const char *start, *end, *order;
} QueryPlan;

static const QueryPlan ANYWHERE = {IN_COLLECTION, "", TILE_ROW_KEY};
static const QueryPlan PLACE_FIRST = {RUNS ", LATERAL (SELECT * FROM " IN_COLLECTION " AND " ON_RUN,
                                      " OFFSET 0) AS tile", "run_number, " TILE_ROW_KEY};
static const QueryPlan PLACE_LAST = {"(SELECT * FROM " IN_COLLECTION,
                                     " OFFSET 0) AS tile JOIN " RUNS " ON " ON_RUN, TILE_ROW_KEY};

// About what it costs to search a run, in tiles read.
enum { TILES_PER_RUN = 200, MIN_RUNS_TO_WEIGH = 8 };

// Adds a value, and gives its number in the query.
static int bind_text(Search *search, const char *text)
{
    list_add(&search->values, text);
    return (int)search->values.count;
}

static int bind_number(Search *search, double number)
{
    char text[NUMBER_TEXT_SIZE];
    return bind_text(search, text_of_double(number, text));
}

static int bind_names(Search *search, const Tags *terms)
{
    StringList names = object_keys(terms);
    char *array = sql_array(&names);
    int number = bind_text(search, array);
    free(array);
    list_free(&names);
    return number;
}

static void require_listed(Search *search, const char *column, json_t *terms)
{
    if (json_object_size(terms) > 0)
        buffer_add(&search->query, " AND %s = ANY ($%d)", column, bind_names(search, terms));
}

// The conditions that an index of their own serves.
static void require_indexed(Search *search, const Filter *filter, const Vocabulary *names)
{
    require_listed(search, "lower(satellite)", names->wanted[TERM_SATELLITE]);
    require_listed(search, "lower(sensor)", names->wanted[TERM_SENSOR]);
    require_listed(search, "id", names->wanted[TERM_ID]);
    // An unknown date, 0, is in no period.
    if (filter->first_day || filter->last_day) {
        int first = bind_number(search, filter->first_day ? filter->first_day : 1);
        int last = bind_number(search, filter->last_day ? filter->last_day : INT32_MAX);
        buffer_add(&search->query, " AND day BETWEEN $%d AND $%d", first, last);
    }
    if (filter->only_provisional)
        buffer_add(&search->query, " AND provisional");
}

static void require_after(Search *search, const TileName *last)
{
    int first = bind_text(search, (char[]){level_code(last->cell.level), '\0'});
    bind_number(search, last->cell.row);
    bind_number(search, last->cell.column);
    bind_number(search, last->scene.day);
    bind_text(search, last->scene.satellite);
    bind_text(search, last->scene.sensor);
    bind_text(search, last->scene.id);
    int end = bind_text(search, last->band);
    buffer_add(&search->query, " AND (" TILE_ROW_KEY ") > (");
    for (int number = first; number <= end; number++)
        buffer_add(&search->query, "$%d%s", number, number < end ? ", " : ")");
}

static void require_the_rest(Search *search, const Filter *filter, const Vocabulary *names)
{
    if (filter->level != NO_LEVEL)
        buffer_add(&search->query, " AND level = $%d",
                   bind_text(search, (char[]){level_code(filter->level), '\0'}));
    if (filter->max_cloud < 100)
        buffer_add(&search->query,
                   " AND coalesce(" OWN_CLOUD_PERCENT ", cloud_percent) <= $%d::numeric",
                   bind_number(search, filter->max_cloud));
    // Multiplied as decimals, so that 33.3 percent is the very number that 0.333 reads as.
    if (filter->min_valid > 0)
        buffer_add(&search->query, " AND valid_fraction >= $%d::numeric * 0.01",
                   bind_number(search, filter->min_valid));
    if (filter->after)
        require_after(search, filter->after);
    if (filter->bands.count == 0)
        return;
    int bands = bind_names(search, names->wanted[TERM_BAND]);
    buffer_add(&search->query,
               " AND (lower(band) = ANY ($%d) OR lower(role COLLATE \"C\") = ANY ($%d)"
               " OR lower(layer COLLATE \"C\") = ANY ($%d))",
               bands, bands, bands);
}

// The first test is one look-up in a hash table, and settles it for most tiles.
static void require_newest(Search *search)
{
    buffer_add(&search->query,
               " AND (NOT EXISTS (SELECT FROM supersession AS s WHERE s.id = tile.id) OR NOT EXISTS"
               " (SELECT FROM newer_processings($1, " TILE_ROW_KEY ", valid_fraction)))");
}

// One day or one scene in a whole country is found sooner without its place.
static bool choose_plan(Database *database, const Search *search, const Filter *filter, long runs,
                        const QueryPlan **plan, TileError *error)
{
    Search probe = {0};
    long found = runs * TILES_PER_RUN;
    bind_text(&probe, search->collection);
    buffer_add(&probe.query, "SELECT count(*) FROM (SELECT FROM " IN_COLLECTION);
    size_t unconditional = probe.query.length;
    require_indexed(&probe, filter, &search->names);
    bool is_in_doubt = runs >= MIN_RUNS_TO_WEIGH && probe.query.length > unconditional;
    buffer_add(&probe.query, " LIMIT $%d) AS found", bind_number(&probe, (double)found));
    bool ok = !is_in_doubt ||
              sql_number(database, probe.query.text, search_values(&probe), &found, error);
    *plan = found < runs * TILES_PER_RUN ? &PLACE_LAST : &PLACE_FIRST;
    search_free(&probe);
    return ok;
}

static void write_query(Search *search, const Filter *filter, const char *columns,
                        const QueryPlan *plan, bool hides_superseded)
{
    buffer_add(&search->query, "SELECT %s FROM %s", columns ? columns : "count(*) FROM (SELECT",
               plan->start);
    require_indexed(search, filter, &search->names);
    require_the_rest(search, filter, &search->names);
    if (hides_superseded)
        require_newest(search);
    buffer_add(&search->query, "%s", plan->end);
    if (columns)
        buffer_add(&search->query, " ORDER BY %s", plan->order);
    if (filter->limit >= 0) {
        list_add_format(&search->values, "%ld", filter->limit);
        buffer_add(&search->query, " LIMIT $%zu", search->values.count);
    }
    if (!columns)
        buffer_add(&search->query, ") AS found");
}

bool search_prepare(Database *database, const Filter *filter, const char *columns, Search *search,
                    TileError *error)
{
    *search = (Search){0};
    text_format(search->collection, COLLECTION_SIZE, "%s", filter->collection);
    if (filter->product && !product_collection(database, filter->product, filter->parameters,
                                               search->collection, error))
        return false;
    if (!vocabulary_read(filter, false, &search->names, error))
        return false;
    bind_text(search, search->collection);
    const QueryPlan *plan = &ANYWHERE;
    if (filter->has_box || filter->region) {
        long runs = 0;

        if (!cell_ranges_select(database, search->collection, filter, &search->values, &runs,
                                error) ||
            !choose_plan(database, search, filter, runs, &plan, error))
            return false;
    }
    long superseded = 0;
    if (!filter->has_all_processings &&
        !sql_number(database, "SELECT 1 FROM supersession LIMIT 1", NO_VALUES, &superseded, error))
        return false;
    write_query(search, filter, columns, plan, superseded > 0);
    return true;
}

SqlValues search_values(const Search *search)
{
    return (SqlValues){(const char *const *)search->values.items, (int)search->values.count};
}

void search_free(Search *search)
{
    list_free(&search->values);
    free(search->query.text);
    vocabulary_free(&search->names);
}
