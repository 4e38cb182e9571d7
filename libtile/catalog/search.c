#include "catalog/search.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "catalog/entry.h"
#include "catalog/product.h"
#include "catalog/runs.h"

#define RUNS                                                                                       \
    "unnest($2::text[], $3::integer[], $4::integer[], $5::integer[]) WITH ORDINALITY"              \
    " AS run (run_level, run_row, first_column, last_column, run_number)"
#define ON_RUN                                                                                     \
    "level = run_level AND grid_row = run_row AND grid_column BETWEEN first_column AND "           \
    "last_column"
#define IN_COLLECTION "tile WHERE collection = $1"

// The planner cannot judge how many tiles a run holds, so the plan is chosen here, and OFFSET 0
// holds it to that. The other conditions go between the two parts.
typedef struct {
    const char *start, *end, *order;
} Plan;

static const Plan ANYWHERE = {IN_COLLECTION, "", ENTRY_KEY};
static const Plan PLACE_FIRST = {RUNS ", LATERAL (SELECT * FROM " IN_COLLECTION " AND " ON_RUN,
                                 " OFFSET 0) AS tile", "run_number, " ENTRY_KEY};
static const Plan PLACE_LAST = {"(SELECT * FROM " IN_COLLECTION,
                                " OFFSET 0) AS tile JOIN " RUNS " ON " ON_RUN, ENTRY_KEY};

// About what it costs to search a run, in tiles read.
enum { TILES_PER_RUN = 200, FEWEST_RUNS_TO_WEIGH = 8 };

static void append(Search *search, const char *format, ...) PRINTF_LIKE(2);

static void append(Search *search, const char *format, ...)
{
    size_t length = strlen(search->query);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(search->query + length, sizeof search->query - length, format, arguments);
    va_end(arguments);
}

// Takes the text over, and gives its number in the query. NULL means that memory ran out.
static int add_value(Search *search, char *text)
{
    search->values[search->value_count] = text;
    return ++search->value_count;
}

typedef enum {
    EXACT_CASE, // IDs
    ANY_CASE,   // satellites and sensors
    BAND_NAMES, // any case too, and underscores count
} ListKind;

// An SQL array of names. As in tiles' names, other characters are dropped, so GF-1 is GF1.
static char *array_of(CliWords words, ListKind kind)
{
    char *text = NULL;
    size_t size = 0;
    FILE *array = open_memstream(&text, &size);
    if (!array)
        return NULL;
    for (size_t i = 0; i < words.count; i++) {
        fputs(i == 0 ? "{\"" : "\",\"", array);
        for (const unsigned char *at = (const unsigned char *)words.items[i]; *at; at++)
            if (*at == ',')
                fputs("\",\"", array);
            else if (isalnum(*at) || (*at == '_' && kind == BAND_NAMES))
                fputc(kind == EXACT_CASE ? *at : tolower(*at), array);
    }
    fputs("\"}", array);
    if (!(ferror(array) | fclose(array)))
        return text;
    free(text);
    return NULL;
}

static void require_listed(Search *search, const char *column, CliWords words, ListKind kind)
{
    if (words.count > 0)
        append(search, " AND %s = ANY ($%d)", column, add_value(search, array_of(words, kind)));
}

// The conditions that an index of their own serves.
static void require_indexed(Search *search, const Filter *filter)
{
    require_listed(search, "lower(satellite)", filter->satellites, ANY_CASE);
    require_listed(search, "lower(sensor)", filter->sensors, ANY_CASE);
    require_listed(search, "id", filter->ids, EXACT_CASE);
    // An unknown date, 0, is in no period.
    if (filter->first_day || filter->last_day)
        append(search, " AND day BETWEEN %d AND %d", filter->first_day ? filter->first_day : 1,
               filter->last_day ? filter->last_day : INT32_MAX);
    if (filter->only_provisional)
        append(search, " AND provisional");
}

static void require_the_rest(Search *search, const Filter *filter)
{
    char number[NUMBER_TEXT_SIZE];
    if (filter->level != NO_LEVEL)
        append(search, " AND level = '%c'", level_code(filter->level));
    if (filter->max_cloud < 100)
        append(search, " AND cloud_percent <= %s", text_of_double(filter->max_cloud, number));
    // Multiplied as decimals, so that 33.3 percent is the very number that 0.333 reads as.
    if (filter->min_valid > 0)
        append(search, " AND valid_fraction >= %s * 0.01",
               text_of_double(filter->min_valid, number));
    const TileName *last = filter->after;
    if (last)
        append(search, " AND (" ENTRY_KEY ") > ('%c', %d, %d, %d, '%s', '%s', '%s', '%s')",
               level_code(last->cell.level), last->cell.row, last->cell.column, last->scene.day,
               last->scene.satellite, last->scene.sensor, last->scene.id, last->band);
    if (filter->bands.count == 0)
        return;
    int bands = add_value(search, array_of(filter->bands, BAND_NAMES));
    append(search,
           " AND (lower(band) = ANY ($%d) OR lower(role COLLATE \"C\") = ANY ($%d)"
           " OR lower(layer COLLATE \"C\") = ANY ($%d))",
           bands, bands, bands);
}

static bool has_its_values(const Search *search, TileError *error)
{
    for (int i = 0; i < search->value_count; i++)
        if (!search->values[i])
            return fail_memory(error);
    return true;
}

// One day or one scene in a whole country is found sooner without its place.
static bool choose_plan(Database *database, const char *collection, const Filter *filter, long runs,
                        const Plan **plan, TileError *error)
{
    Search probe = {0};
    long found = runs * TILES_PER_RUN;
    add_value(&probe, strdup(collection));
    append(&probe, "SELECT count(*) FROM (SELECT FROM " IN_COLLECTION);
    size_t unconditional = strlen(probe.query);
    require_indexed(&probe, filter);
    bool is_in_doubt = runs >= FEWEST_RUNS_TO_WEIGH && strlen(probe.query) > unconditional;
    append(&probe, " LIMIT %ld) AS found", found);
    bool ok =
        !is_in_doubt || (has_its_values(&probe, error) &&
                         sql_number(database, probe.query, search_values(&probe), &found, error));
    *plan = found < runs * TILES_PER_RUN ? &PLACE_LAST : &PLACE_FIRST;
    search_free(&probe);
    return ok;
}

static void write_query(Search *search, const Filter *filter, const char *columns, const Plan *plan)
{
    append(search, "SELECT %s FROM %s", columns ? columns : "count(*) FROM (SELECT", plan->start);
    require_indexed(search, filter);
    require_the_rest(search, filter);
    append(search, "%s", plan->end);
    if (columns)
        append(search, " ORDER BY %s", plan->order);
    if (filter->limit >= 0)
        append(search, " LIMIT %ld", filter->limit);
    if (!columns)
        append(search, ") AS found");
}

bool search_prepare(Database *database, const Filter *filter, const char *columns, Search *search,
                    TileError *error)
{
    *search = (Search){0};
    text_format(search->collection, COLLECTION_SIZE, "%s", filter->collection);
    if (filter->product && !product_collection(database, filter->product, filter->parameters,
                                               search->collection, error))
        return false;
    add_value(search, strdup(search->collection));
    const Plan *plan = &ANYWHERE;
    if (filter->has_box || filter->region) {
        long runs = 0;
        search->value_count += RUN_ARRAY_COUNT;
        if (!runs_select(database, search->collection, filter, search->values + 1, &runs, error) ||
            !choose_plan(database, search->collection, filter, runs, &plan, error))
            return false;
    }
    write_query(search, filter, columns, plan);
    return has_its_values(search, error);
}

SqlValues search_values(const Search *search)
{
    return (SqlValues){(const char *const *)search->values, search->value_count};
}

void search_free(Search *search)
{
    for (int i = 0; i < search->value_count; i++)
        free(search->values[i]);
    search->value_count = 0;
}
