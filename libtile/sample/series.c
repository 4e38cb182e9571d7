#include "sample/series.h"

#include <stdlib.h>
#include <string.h>

#include "base/csv_field.h"
#include "base/memory.h"
#include "base/text.h"
#include "base/text_buffer.h"
#include "sample/wide.h"

static const char *const SCENE_COLUMNS[] = {"date",  "time",       "scene", "collection",
                                            "level", "band",       "role",  "quantity",
                                            "units", "provisional"};
static const char *const DAYS_COLUMNS[] = {"days"};

static void print_row(FILE *stream, const TableRow *row, size_t width)
{
    for (size_t i = 0; i < width; i++) {
        fputs(i ? "," : "", stream);
        csv_field_write(stream, row_field(row, i));
    }
}

static void print_text(FILE *stream, const char *text)
{
    putc(',', stream);
    csv_field_write(stream, text);
}

// Our headings give way to the user's. Returns `count`.
static size_t print_headings(FILE *stream, const TableRow *header, const char *const *names,
                             size_t count)
{
    for (size_t i = 0; i < count; i++) {
        bool is_taken =
            text_choice(names[i], (const char *const *)header->fields, header->count) >= 0;
        char *heading = text_new("%s%s", is_taken ? "tile_" : "", names[i]);
        print_text(stream, heading);
        free(heading);
    }
    return count;
}

// Returns the number of our own columns.
static size_t print_header(FILE *stream, SeriesLayout layout, const TableRow *header)
{
    print_row(stream, header, header->count);
    size_t count = print_headings(stream, header, SCENE_COLUMNS, COUNT_OF(SCENE_COLUMNS));
    count += print_headings(stream, header, DAYS_COLUMNS, layout.has_days);
    count += print_headings(stream, header, (const char *const *)layout.figures->names.items,
                            layout.figures->names.count);
    putc('\n', stream);
    return count;
}

static void print_reading(FILE *stream, SeriesLayout layout, const Plot *plot,
                          const PlotReading *reading)
{
    const TileName *name = &reading->tile->name;
    const TileFacts *facts = reading->facts;
    char date[UTC_TEXT_SIZE] = "";
    char scene[SCENE_TEXT_SIZE];
    if (name->scene.day)
        utc_format_day(name->scene.day, date);
    const char *texts[] = {date,
                           facts->time,
                           scene_name_format(&name->scene, scene),
                           reading->tile->collection,
                           (char[]){level_code(name->cell.level), '\0'},
                           name->band,
                           facts->role,
                           facts->quantity,
                           facts->units,
                           reading->is_provisional ? "yes" : "no"};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        print_text(stream, texts[i]);
    if (layout.has_days)
        fprintf(stream, ",%d", days_after_plot(plot, reading->tile));
    figures_print(stream, layout.figures, reading);
}

static bool are_of_one_series(const PlotReading *a, const PlotReading *b)
{
    return a->tile->name.cell.level == b->tile->name.cell.level &&
           strcmp(a->facts->band, b->facts->band) == 0 &&
           strcmp(a->tile->collection, b->tile->collection) == 0;
}

// Of two that are equally near, the earlier wins.
static bool is_nearest(const Plot *plot, const PlotReading *reading, const PlotReading *first,
                       const PlotReading *end)
{
    if (reading->statistics.count == 0)
        return false;
    int distance = abs(days_after_plot(plot, reading->tile));
    for (const PlotReading *other = first; other < end; other++)
        if (other->statistics.count > 0 && !other->failed && are_of_one_series(reading, other) &&
            abs(days_after_plot(plot, other->tile)) < distance + (other < reading))
            return false;
    return true;
}

// The end of the readings of a plot, which begin at `first` if it has any.
static const PlotReading *end_of_plot(const Sampling *sampling, const PlotReading *first,
                                      size_t plot)
{
    while (first < sampling->readings + sampling->count && first->window->plot == plot)
        first++;
    return first;
}

void series_keep_nearest(const Plots *plots, Sampling *sampling)
{
    const PlotReading *first = sampling->readings;
    if (!first)
        return;
    bool *is_kept = memory_new(sampling->count, sizeof *is_kept);
    for (size_t plot = 0; plot < plots->count; plot++) {
        const PlotReading *end = end_of_plot(sampling, first, plot);
        for (const PlotReading *reading = first; reading < end; reading++)
            is_kept[reading - sampling->readings] =
                reading->failed || is_nearest(&plots->items[plot], reading, first, end);
        first = end;
    }
    size_t kept = 0;
    for (size_t i = 0; i < sampling->count; i++)
        if (is_kept[i])
            sampling->readings[kept++] = sampling->readings[i];
    sampling->count = kept;
    free(is_kept);
}

// Returns how many rows it printed.
static size_t print_plot(FILE *stream, SeriesLayout layout, const Plots *plots,
                         const PlotReading *first, const PlotReading *end)
{
    size_t rows = 0;
    for (const PlotReading *reading = first; reading < end; reading++) {
        if (reading->failed)
            continue;
        const Plot *plot = &plots->items[reading->window->plot];
        print_row(stream, &plot->row, plots->header.count);
        print_reading(stream, layout, plot, reading);
        putc('\n', stream);
        rows++;
    }
    return rows;
}

static size_t print_wide_header(FILE *stream, const WideColumns *wide, const TableRow *header)
{
    print_row(stream, header, header->count);
    print_headings(stream, header, (const char *const *)wide->headings.items, wide->headings.count);
    putc('\n', stream);
    return wide->headings.count;
}

size_t series_print(FILE *stream, SeriesLayout layout, const Plots *plots, const Sampling *sampling)
{
    WideColumns wide =
        layout.is_wide ? wide_plan(layout.figures, layout.has_days, sampling) : (WideColumns){0};
    size_t own_columns = layout.is_wide ? print_wide_header(stream, &wide, &plots->header)
                                        : print_header(stream, layout, &plots->header);
    size_t unmatched = 0;
    const PlotReading *end = sampling->readings;
    for (size_t plot = 0; plot < plots->count; plot++) {
        const PlotReading *first = end;
        end = first ? end_of_plot(sampling, first, plot) : NULL;
        // A tile that failed has had its message.
        unmatched += first == end;
        if (layout.is_wide
                ? first == end && !layout.keeps_unmatched
                : print_plot(stream, layout, plots, first, end) > 0 || !layout.keeps_unmatched)
            continue;
        print_row(stream, &plots->items[plot].row, plots->header.count);
        if (layout.is_wide)
            wide_print_plot(stream, &wide, &plots->items[plot], first, end);
        for (size_t i = 0; !layout.is_wide && i < own_columns; i++)
            putc(',', stream);
        putc('\n', stream);
    }
    wide_free(&wide);
    return unmatched;
}
