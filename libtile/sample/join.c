#include "sample/join.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/report.h"
#include "sample/gather.h"

// Readings that follow one another.
typedef struct {
    PlotReading *first, *end;
} ReadingRange;

static int compare_plots(const PlotReading *a, const PlotReading *b)
{
    return (a->window->plot > b->window->plot) - (a->window->plot < b->window->plot);
}

static int compare_series(const void *first, const void *second)
{
    const PlotReading *a = first;
    const PlotReading *b = second;
    int order = compare_plots(a, b);
    return order ? order : tile_series_compare(a->tile, b->tile);
}

static int compare_bands(const PlotReading *a, const PlotReading *b)
{
    int order = compare_plots(a, b);
    order = order ? order : strcmp(a->tile->collection, b->tile->collection);
    order = order ? order : a->tile->name.cell.level - b->tile->name.cell.level;
    return order ? order : strcmp(a->facts->band, b->facts->band);
}

static int compare_passes(const void *first, const void *second)
{
    const PlotReading *a = first;
    const PlotReading *b = second;
    int order = compare_bands(a, b);
    return order ? order : origin_compare_passes(&a->facts->origin, &b->facts->origin);
}

static int compare_preference(const void *first, const void *second)
{
    const PlotReading *a = first;
    const PlotReading *b = second;
    int order = origin_compare_preference(&a->facts->origin, &b->facts->origin);
    order = order ? order : cell_compare(a->window->cell, b->window->cell);
    return order ? order : (a->window > b->window) - (a->window < b->window);
}

static int compare_windows(const void *first, const void *second)
{
    const PlotReading *a = first;
    const PlotReading *b = second;
    int order = (a->window > b->window) - (a->window < b->window);
    return order ? order : compare_preference(a, b);
}

static int compare_times(const void *first, const void *second)
{
    const PlotReading *a = first;
    const PlotReading *b = second;
    int order = compare_plots(a, b);
    order = order ? order : a->tile->name.scene.day - b->tile->name.scene.day;
    order = order ? order : strcmp(a->facts->time, b->facts->time);
    return order ? order : tile_series_compare(a->tile, b->tile);
}

static void sort_range(ReadingRange range, int (*compare)(const void *, const void *))
{
    qsort(range.first, (size_t)(range.end - range.first), sizeof *range.first, compare);
}

// Neighbours alone make no reading, and one part that failed spoils its scene's whole reading.
static void check_scenes(Sampling *sampling)
{
    PlotReading *end = sampling->readings + sampling->count;
    sort_range((ReadingRange){sampling->readings, end}, compare_series);
    size_t kept = 0;
    for (PlotReading *first = sampling->readings, *next = first; first < end; first = next) {
        bool is_given = false;
        bool failed = false;
        for (; next < end && compare_series(first, next) == 0; next++) {
            is_given |= !next->tile->is_neighbour;
            failed |= next->failed;
        }
        for (PlotReading *part = first; is_given && part < next; part++) {
            part->failed = failed;
            sampling->readings[kept++] = *part;
        }
    }
    sampling->count = kept;
}

static int64_t count_pixels(const SampleWindow *window)
{
    int64_t count = 0;
    for (size_t i = 0; i < window->run_count; i++)
        count += window->runs[i].last_column - window->runs[i].first_column + 1;
    return count;
}

// Reads the part again, without the pixels that are taken, and takes those that are valid.
static bool take_pixels(const SamplingRequest *request, PlotReading *part, bool *is_taken,
                        TileError *error)
{
    const SampleWindow *window = part->window;
    TileRows rows;
    if (!tile_rows_read(part->tile, request->calibration, window->first_row, window->last_row,
                        &rows, NULL, error))
        return false;
    gather_part(request, &rows, part->kind, is_taken, part);
    raster_free(&rows.calibrated.raster);
    return true;
}

// The parts are of one window, from the preferred scene down. Mostly their counts settle it.
static void share_window(const SamplingRequest *request, ReadingRange parts)
{
    int64_t pixels = count_pixels(parts.first->window);
    size_t with_values = 0;
    bool is_full = false;
    for (PlotReading *part = parts.first; part < parts.end; part++) {
        if (is_full || part->failed)
            part->statistics = (PixelSummary){0};
        with_values += part->statistics.count > 0;
        is_full |= part->statistics.count == pixels;
    }
    if (with_values < 2)
        return;
    TileError error;
    bool *is_taken = calloc((size_t)pixels, sizeof *is_taken);
    bool ok = is_taken || fail_memory(&error);
    for (PlotReading *part = parts.first; ok && part < parts.end; part++)
        ok = part->statistics.count == 0 || take_pixels(request, part, is_taken, &error);
    free(is_taken);
    if (!ok) {
        report_error(&error);
        parts.first->failed = true;
    }
}

// Codes that are only presumed must look so in every part.
static void add_part(PlotReading *whole, const PlotReading *part)
{
    whole->statistics = summary_combine(whole->statistics, part->statistics);
    whole->is_provisional |= part->is_provisional;
    if (whole->tally) {
        part->tally->next = whole->tally;
        whole->tally = part->tally;
    }
    bool is_declared = !whole->is_kind_presumed && whole->kind != VALUES_CONTINUOUS;
    if (!is_declared && (!part->is_kind_presumed || part->kind == VALUES_CONTINUOUS)) {
        whole->kind = part->kind;
        whole->is_kind_presumed = false;
    }
}

// Adds a part that has values to the readings that its observation has so far. One that is of
// another quantity gets its own, unless it is only another level of a scene that has one.
static void place_part(ReadingRange *wholes, PlotReading part)
{
    bool is_other_level = false;
    for (PlotReading *whole = wholes->first; whole < wholes->end; whole++) {
        if (tile_facts_agree(whole->facts, part.facts)) {
            add_part(whole, &part);
            return;
        }
        is_other_level |= origin_same_acquisition(&whole->facts->origin, &part.facts->origin);
    }
    if (!is_other_level)
        *wholes->end++ = part;
}

// Leaves the joined readings at the start of the range, and shortens it to them.
static void join_observation(const SamplingRequest *request, ReadingRange *parts)
{
    sort_range(*parts, compare_windows);
    for (PlotReading *first = parts->first, *next = first; first < parts->end; first = next) {
        while (next < parts->end && next->window == first->window)
            next++;
        share_window(request, (ReadingRange){first, next});
    }
    sort_range(*parts, compare_preference);
    ReadingRange wholes = {parts->first, parts->first};
    bool failed = false;
    for (const PlotReading *part = parts->first; part < parts->end; part++) {
        failed |= part->failed;
        if (part->statistics.count > 0)
            place_part(&wholes, *part);
    }
    // With no value at all, the preferred scene stands for the observation.
    parts->end = wholes.end > wholes.first ? wholes.end : wholes.first + 1;
    for (PlotReading *whole = parts->first; whole < parts->end; whole++)
        whole->failed = failed;
}

static void list_observations(Sampling *sampling, ReadingRange **observations, size_t *count)
{
    PlotReading *end = sampling->readings + sampling->count;
    sort_range((ReadingRange){sampling->readings, end}, compare_passes);
    for (PlotReading *first = sampling->readings, *next = first; first < end; first = next) {
        next++;
        while (next < end && compare_bands(first, next) == 0 &&
               origin_same_observation(&next[-1].facts->origin, &next->facts->origin))
            next++;
        *ARRAY_APPEND(*observations, *count) = (ReadingRange){first, next};
    }
}

void readings_join(const SamplingRequest *request, Sampling *sampling)
{
    check_scenes(sampling);
    ReadingRange *observations = NULL;
    size_t count = 0;
    list_observations(sampling, &observations, &count);
#pragma omp parallel for schedule(guided) num_threads(request->jobs)
    for (size_t i = 0; i < count; i++)
        join_observation(request, &observations[i]);
    PlotReading *kept = sampling->readings;
    for (size_t i = 0; i < count; i++)
        for (const PlotReading *whole = observations[i].first; whole < observations[i].end; whole++)
            *kept++ = *whole;
    free(observations);
    sampling->count = (size_t)(kept - sampling->readings);
    sort_range((ReadingRange){sampling->readings, kept}, compare_times);
}
