#include "deliver/sampling.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/report.h"
#include "base/text.h"
#include "plugin/piece.h"

// Rows this close together are read in one go, since they may share a strip.
enum { ROWS_WORTH_SKIPPING = 100 };

int days_after_site(const Site *site, const ListedTile *tile)
{
    return (int)((utc_start_of_day(tile->name.scene.day) - utc_start_of_day(site->day)) /
                 SECONDS_PER_DAY);
}

static Statistics combine(Statistics a, Statistics b)
{
    if (a.count == 0 || b.count == 0)
        return a.count ? a : b;
    double share = (double)b.count / (double)(a.count + b.count);
    double step = b.mean - a.mean;
    return (Statistics){a.count + b.count, a.mean + step * share, fmin(a.least, b.least),
                        fmax(a.most, b.most),
                        a.squares + b.squares + step * step * share * (double)a.count};
}

static Statistics statistics_of(const double *values, int count)
{
    Statistics result = {.least = INFINITY, .most = -INFINITY};
    for (int i = 0; i < count; i++) {
        if (isnan(values[i]))
            continue;
        result.count++;
        result.mean += values[i];
        result.least = values[i] < result.least ? values[i] : result.least;
        result.most = values[i] > result.most ? values[i] : result.most;
    }
    result.mean /= (double)result.count;
    for (int i = 0; i < count; i++)
        result.squares +=
            isnan(values[i]) ? 0 : (values[i] - result.mean) * (values[i] - result.mean);
    return result;
}

static Statistics measure_run(const Piece *piece, TileMeasure measure, CellRun run)
{
    int count = run.last_column - run.first_column + 1;
    double values[TILE_SIZE];
    if (measure == TILE_PHYSICAL) {
        stored_values(&piece->raster, (size_t)run.row * TILE_SIZE + (size_t)run.first_column,
                      (size_t)count, values);
        for (int i = 0; i < count; i++)
            values[i] = values[i] * piece->raster.scale + piece->raster.offset;
    } else {
        float calibrated[TILE_SIZE];
        piece_measure(piece, measure, run.row, run.first_column, count, calibrated);
        for (int i = 0; i < count; i++)
            values[i] = calibrated[i];
    }
    return statistics_of(values, count);
}

static TileMeasure measure_of(Calibration calibration, const Tags *tags)
{
    if (calibration == CALIBRATE_NONE || !tags_equal(tags, TAG_QUANTITY, "counts"))
        return TILE_PHYSICAL;
    if (calibration == CALIBRATE_RADIANCE)
        return TILE_RADIANCE;
    return tags_give_temperature(tags) ? TILE_TEMPERATURE : TILE_REFLECTANCE;
}

static void copy_label(char *out, size_t size, const char *text)
{
    text_format(out, size, "%s", text ? text : "");
}

static void note_facts(const Raster *raster, TileMeasure measure, TileFacts *facts)
{
    static const struct {
        const char *quantity, *units;
    } CALIBRATED[] = {[TILE_REFLECTANCE] = {"toa", NULL},
                      [TILE_RADIANCE] = {"radiance", "W/(m2 sr um)"},
                      [TILE_TEMPERATURE] = {"bt", "K"}};
    const Tags *tags = raster->tags;
    bool is_stored = measure == TILE_PHYSICAL;
    const char *units = tags_equal(tags, TAG_QUANTITY, "counts") ? "DN" : tags_get(tags, TAG_UNITS);
    copy_label(facts->time, sizeof facts->time, tags_get(tags, TAG_ACQUIRED));
    copy_label(facts->role, LABEL_SIZE, tags_get(tags, TAG_ROLE));
    copy_label(facts->quantity, LABEL_SIZE,
               is_stored ? tags_get(tags, TAG_QUANTITY) : CALIBRATED[measure].quantity);
    copy_label(facts->units, LABEL_SIZE, is_stored ? units : CALIBRATED[measure].units);
    facts->is_provisional = tags_equal(tags, TAG_PROVISIONAL, "yes");
    facts->is_classes = holds_classes(raster);
    facts->is_single_precision = !is_stored || raster->type == SAMPLE_FLOAT32;
}

// Takes readings of one tile whose rows begin at the first one's and end at `last_row`.
static bool read_rows(const SamplingRequest *request, Reading *first, Reading *end, int last_row,
                      TileFacts *facts, TileError *error)
{
    Piece piece = {0};
    int first_row = first->visit->first_row;
    if (!listed_tile_read(first->tile, first_row, last_row - first_row + 1, &piece.raster, error))
        return false;
    TileMeasure measure = measure_of(request->calibration, piece.raster.tags);
    if (measure != TILE_PHYSICAL)
        piece_calibrate(&piece);
    note_facts(&piece.raster, measure, facts);
    bool ok = piece_has(&piece, measure) ||
              fail(error,
                   "%s: lacks the gains or sun angles to give %s; leave out --calibrate, or "
                   "cut it again with them",
                   first->tile->path, facts->quantity);
    for (Reading *reading = first; ok && reading < end; reading++)
        for (size_t i = 0; i < reading->visit->run_count; i++)
            reading->statistics =
                combine(reading->statistics, measure_run(&piece, measure, reading->visit->runs[i]));
    raster_free(&piece.raster);
    return ok;
}

static void read_tile(const SamplingRequest *request, Reading *first, Reading *end,
                      TileFacts *facts)
{
    TileError error;
    bool ok = true;
    for (Reading *at = first, *next = first; ok && at < end; at = next) {
        int last_row = at->visit->last_row;
        for (; next < end && next->visit->first_row <= last_row + ROWS_WORTH_SKIPPING; next++)
            last_row = next->visit->last_row > last_row ? next->visit->last_row : last_row;
        ok = read_rows(request, at, next, last_row, facts, &error);
    }
    if (!ok)
        report_error(&error);
    for (Reading *at = first; at < end; at++)
        at->failed = !ok;
}

static bool is_in_time(const SamplingRequest *request, const Site *site, const ListedTile *tile)
{
    return request->days == ANY_DAYS ||
           (tile->name.scene.day != 0 && abs(days_after_site(site, tile)) <= request->days);
}

// Lists a reading for each visit to each tile. `starts` gets the position of each tile's first.
static bool list_readings(const SamplingRequest *request, const Sites *sites, const TileList *list,
                          Sampling *sampling, size_t *starts)
{
    const Visit *visits = sampling->visits.items;
    for (size_t i = 0, first = 0; i < list->count; starts[++i] = sampling->count) {
        const ListedTile *tile = &list->tiles[i];
        while (first < sampling->visits.count &&
               cell_compare(visits[first].cell, tile->name.cell) < 0)
            first++;
        for (size_t at = first;
             at < sampling->visits.count && cell_compare(visits[at].cell, tile->name.cell) == 0;
             at++) {
            if (!is_in_time(request, &sites->items[visits[at].site], tile))
                continue;
            Reading *reading = ARRAY_APPEND(sampling->readings, sampling->count);
            if (!reading)
                return false;
            *reading = (Reading){.visit = &visits[at], .tile = tile, .facts = &sampling->facts[i]};
        }
    }
    return true;
}

static int compare_sites(const Reading *a, const Reading *b)
{
    return (a->visit->site > b->visit->site) - (a->visit->site < b->visit->site);
}

static int compare_parts(const void *first, const void *second)
{
    const Reading *a = first;
    const Reading *b = second;
    int order = compare_sites(a, b);
    order = order ? order : tile_series_compare(a->tile, b->tile);
    return order ? order : cell_compare(a->visit->cell, b->visit->cell);
}

static int compare_times(const void *first, const void *second)
{
    const Reading *a = first;
    const Reading *b = second;
    int order = compare_sites(a, b);
    order = order ? order : a->tile->name.scene.day - b->tile->name.scene.day;
    order = order ? order : strcmp(a->facts->time, b->facts->time);
    return order ? order : tile_series_compare(a->tile, b->tile);
}

// Joins the parts that a site has in several cells. Neighbours alone make no reading.
static void join_parts(Sampling *sampling)
{
    Reading *readings = sampling->readings;
    qsort(readings, sampling->count, sizeof *readings, compare_parts);
    size_t kept = 0;
    for (size_t at = 0; at < sampling->count;) {
        Reading whole = readings[at++];
        for (; at < sampling->count && compare_sites(&whole, &readings[at]) == 0 &&
               tile_series_compare(whole.tile, readings[at].tile) == 0;
             at++) {
            whole.statistics = combine(whole.statistics, readings[at].statistics);
            whole.failed |= readings[at].failed;
            whole.tile = whole.tile->is_neighbour ? readings[at].tile : whole.tile;
            whole.facts = whole.facts->is_provisional ? whole.facts : readings[at].facts;
        }
        if (!whole.tile->is_neighbour)
            readings[kept++] = whole;
    }
    sampling->count = kept;
    qsort(readings, sampling->count, sizeof *readings, compare_times);
}

bool sampling_run(const SamplingRequest *request, const Sites *sites, TileList *list,
                  Sampling *sampling, TileError *error)
{
    *sampling = (Sampling){0};
    if (!visits_plan(sites, request->window, list, &sampling->visits, error))
        return false;
    size_t *starts = calloc(list->count + 1, sizeof *starts);
    sampling->facts = calloc(list->count + 1, sizeof *sampling->facts);
    bool ok = starts && sampling->facts && list_readings(request, sites, list, sampling, starts);
    if (ok && sampling->count > 0) {
#pragma omp parallel for schedule(dynamic) num_threads(request->jobs)
        for (size_t i = 0; i < list->count; i++) {
            report_progress("reading tiles", i, list->count);
            read_tile(request, sampling->readings + starts[i], sampling->readings + starts[i + 1],
                      &sampling->facts[i]);
        }
        join_parts(sampling);
    }
    free(starts);
    return ok || fail_memory(error);
}

void sampling_free(Sampling *sampling)
{
    free(sampling->readings);
    free(sampling->facts);
    visits_free(&sampling->visits);
    *sampling = (Sampling){0};
}
