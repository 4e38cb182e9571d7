#include "sample/sampling.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/memory.h"
#include "base/report.h"
#include "sample/gather.h"
#include "sample/join.h"

// Rows this close together are read in one go, since they may share a strip.
enum { ROWS_WORTH_SKIPPING = 100 };

int days_after_plot(const Plot *plot, const ListedTile *tile)
{
    return (int)((utc_start_of_day(tile->name.scene.day) - utc_start_of_day(plot->day)) /
                 SECONDS_PER_DAY);
}

// Takes readings of one tile whose rows begin at the first one's and end at `last_row`.
static bool read_rows(const SamplingRequest *request, PlotReading *first, PlotReading *end,
                      int last_row, TileFacts *facts, TileError *error)
{
    TileRows rows;
    if (!tile_rows_read(first->tile, request->calibration, first->window->first_row, last_row,
                        &rows, facts, error))
        return false;
    for (PlotReading *reading = first; reading < end; reading++)
        gather_part(request, &rows, facts->kind, NULL, reading);
    raster_free(&rows.calibrated.raster);
    return true;
}

static void read_tile(const SamplingRequest *request, PlotReading *first, PlotReading *end,
                      TileFacts *facts)
{
    if (first == end)
        return;
    TileError error;
    bool ok = true;
    // This stands if not even the header can be read.
    facts->origin = origin_of_scene(&first->tile->name.scene, NULL);
    memcpy(facts->band, first->tile->name.band, BAND_SIZE);
    for (PlotReading *at = first, *next = first; ok && at < end; at = next) {
        int last_row = at->window->last_row;
        for (; next < end && next->window->first_row <= last_row + ROWS_WORTH_SKIPPING; next++)
            last_row = next->window->last_row > last_row ? next->window->last_row : last_row;
        ok = read_rows(request, at, next, last_row, facts, &error);
    }
    ok = ok && (statistics_have(&request->statistics, STATISTIC_VALUE) ||
                tile_facts_check_kind(first->tile, facts, &error));
    if (!ok)
        report_error(&error);
    for (PlotReading *at = first; at < end; at++) {
        at->failed = !ok;
        at->kind = facts->kind;
        at->is_kind_presumed = facts->is_kind_presumed;
        at->is_provisional = facts->is_provisional;
        if (at->window->is_whole_plot)
            gather_finish(request, at);
    }
}

static bool is_in_time(const SamplingRequest *request, const Plot *plot, const ListedTile *tile)
{
    return request->days == ANY_DAYS ||
           (tile->name.scene.day != 0 && abs(days_after_plot(plot, tile)) <= request->days);
}

// Lists a reading for each window to each tile. `starts` gets the position of each tile's first.
static void list_readings(const SamplingRequest *request, const Plots *plots, const TileList *list,
                          Sampling *sampling, size_t *starts)
{
    const SampleWindow *windows = sampling->windows.items;
    for (size_t i = 0, first = 0; i < list->count; starts[++i] = sampling->count) {
        const ListedTile *tile = &list->tiles[i];
        while (first < sampling->windows.count &&
               cell_compare(windows[first].cell, tile->name.cell) < 0)
            first++;
        for (size_t at = first;
             at < sampling->windows.count && cell_compare(windows[at].cell, tile->name.cell) == 0;
             at++) {
            if (!is_in_time(request, &plots->items[windows[at].plot], tile))
                continue;
            PlotReading *reading = ARRAY_APPEND(sampling->readings, sampling->count);
            *reading =
                (PlotReading){.window = &windows[at], .tile = tile, .facts = &sampling->facts[i]};
        }
    }
}

static void add_tallies(const Statistics *statistics, Sampling *sampling)
{
    if (!statistics_have(statistics, STATISTIC_PERCENTILE) &&
        !statistics_have(statistics, STATISTIC_CLASSES))
        return;
    sampling->tally_count = sampling->count;
    sampling->tallies = memory_new(sampling->count, sizeof *sampling->tallies);
    for (size_t i = 0; i < sampling->count; i++)
        sampling->readings[i].tally = &sampling->tallies[i];
}

bool sampling_run(const SamplingRequest *request, const Plots *plots, TileList *list,
                  Sampling *sampling, TileError *error)
{
    *sampling = (Sampling){0};
    if (!windows_plan(plots, request->window, request->weighing != WEIGH_CENTRES, list,
                      &sampling->windows, error))
        return false;
    size_t *starts = memory_new(list->count + 1, sizeof *starts);
    sampling->facts = memory_new(list->count + 1, sizeof *sampling->facts);
    list_readings(request, plots, list, sampling, starts);
    if (sampling->count > 0) {
        add_tallies(&request->statistics, sampling);
#pragma omp parallel for schedule(dynamic) num_threads(request->jobs)
        for (size_t i = 0; i < list->count; i++) {
            report_progress("reading tiles", i, list->count);
            read_tile(request, sampling->readings + starts[i], sampling->readings + starts[i + 1],
                      &sampling->facts[i]);
        }
        readings_join(request, sampling);
    }
    free(starts);
    return true;
}

void sampling_free(Sampling *sampling)
{
    free(sampling->readings);
    free(sampling->facts);
    for (size_t i = 0; i < sampling->tally_count; i++) {
        free(sampling->tallies[i].tally.bins);
        free(sampling->tallies[i].percentiles);
    }
    free(sampling->tallies);
    windows_free(&sampling->windows);
    *sampling = (Sampling){0};
}
