#include "sample/figures.h"

#include <float.h>
#include <math.h>

#include "base/text.h"
#include "raster/raster.h"
#include "sample/gather.h"

enum { STATISTIC_DIGITS = 10, MAX_CLASSES = 1024 };

static bool list_classes(const Sampling *sampling, Tally *classes, TileError *error)
{
    for (const PlotReading *reading = sampling->readings;
         reading < sampling->readings + sampling->count; reading++) {
        Tally own = reading->failed ? (Tally){0} : gather_tally(reading);
        bool are_whole = true;
        for (size_t i = 0; i < own.count; i++) {
            are_whole &= own.bins[i].value == floor(own.bins[i].value);
            tally_add(classes, &own.bins[i].value, 1, 1);
        }
        free(own.bins);
        if (!are_whole || classes->count > MAX_CLASSES)
            return fail(error,
                        "%s: holds no classes, which are at most %d whole numbers; leave it out, "
                        "or leave out classes",
                        reading->tile->path, MAX_CLASSES);
    }
    tally_sort(classes);
    return true;
}

// The classes' names, if all the tiles declare the same ones.
static json_t *names_of_classes(const Sampling *sampling)
{
    Tags *first = NULL;
    bool are_alike = true;
    const ListedTile *last = NULL;
    for (size_t i = 0; are_alike && i < sampling->count; i++) {
        if (sampling->readings[i].tile == last)
            continue;
        last = sampling->readings[i].tile;
        Raster header = {0};
        Tags *tags = listed_tile_read(last, 0, 0, &header, &(TileError){0}) ? header.tags : NULL;
        first = first ? first : json_incref(tags);
        are_alike = tags_get(first, TAG_CLASSES) &&
                    tags_equal(tags, TAG_CLASSES, tags_get(first, TAG_CLASSES));
        raster_free(&header);
    }
    json_t *names = are_alike && first ? json_loads(tags_get(first, TAG_CLASSES), 0, NULL) : NULL;
    json_decref(first);
    return names;
}

static void add_class_columns(const Sampling *sampling, FigureColumns *columns)
{
    json_t *names = names_of_classes(sampling);
    for (size_t i = 0; i < columns->classes.count; i++) {
        char code[NUMBER_TEXT_SIZE];
        text_format(code, sizeof code, "%.0f", columns->classes.bins[i].value);
        const char *name = tags_get(names, code);
        list_add_format(&columns->names, "class_%s%s%s", code, name ? " " : "", name ? name : "");
    }
    json_decref(names);
}

bool figures_plan(const Statistics *statistics, const Sampling *sampling, FigureColumns *columns,
                  TileError *error)
{
    *columns = (FigureColumns){.statistics = statistics};
    if (statistics_have(statistics, STATISTIC_CLASSES) &&
        !list_classes(sampling, &columns->classes, error))
        return false;
    for (const Statistic *statistic = statistics->items;
         statistic < statistics->items + statistics->count; statistic++) {
        if (statistic->kind == STATISTIC_CLASSES)
            add_class_columns(sampling, columns);
        else
            list_add(&columns->names, statistic->name);
    }
    return true;
}

void figures_free(FigureColumns *columns)
{
    free(columns->classes.bins);
    list_free(&columns->names);
}

// Prints no more digits than the tile holds.
static void print_value(FILE *stream, double value, bool is_single_precision)
{
    char text[NUMBER_TEXT_SIZE];
    bool is_whole = value == floor(value) && fabs(value) < 1 / DBL_EPSILON;
    text_format(text, sizeof text, is_whole ? "%.0f" : "%.15g", value);
    for (int digits = FLT_DIG; !is_whole && is_single_precision && digits <= FLT_DECIMAL_DIG;
         digits++) {
        text_format(text, sizeof text, "%.*g", digits, value);
        if (strtof(text, NULL) == (float)value)
            break;
    }
    fprintf(stream, ",%s", text);
}

static void print_figure(FILE *stream, double figure)
{
    bool is_whole = figure == floor(figure) && fabs(figure) < 1 / DBL_EPSILON;
    if (isnan(figure))
        putc(',', stream);
    else if (is_whole)
        fprintf(stream, ",%.0f", figure);
    else
        fprintf(stream, ",%.*g", STATISTIC_DIGITS, figure);
}

static void print_shares(FILE *stream, const Tally *classes, const Tally *own, double weight)
{
    for (size_t i = 0, at = 0; i < classes->count; i++) {
        bool is_there = at < own->count && own->bins[at].value == classes->bins[i].value;
        print_figure(stream, own->count == 0 ? NAN
                             : is_there      ? own->bins[at++].weight / weight
                                             : 0);
    }
}

// `index` is the statistic's place among them.
static double figure_of(const Statistic *statistic, size_t index, const PlotReading *reading,
                        const Tally *tally)
{
    PixelSummary summary = reading->statistics;
    // The mean of one value blends nothing, so a mere presumption does not withhold it.
    ValueKind kind =
        reading->is_kind_presumed && summary.min == summary.max ? VALUES_CONTINUOUS : reading->kind;
    switch (statistic->kind) {
    case STATISTIC_MEAN:
        return summary_mean(summary, kind);
    case STATISTIC_STD:
        return summary_deviation(summary, kind);
    case STATISTIC_COUNT:
        return summary.cover;
    case STATISTIC_PIXELS:
        return reading->window->plot_pixels == UNKNOWN_PIXELS ? NAN : reading->window->plot_pixels;
    case STATISTIC_AREA:
        return summary.area;
    case STATISTIC_PERCENTILE:
        if (summary.count == 0 || kind == VALUES_AZIMUTH)
            return NAN;
        return reading->tally && reading->tally->percentiles
                   ? reading->tally->percentiles[index]
                   : tally_percentile(tally, statistic->percent, kind == VALUES_CODES);
    default:
        return summary.count == 0                 ? NAN
               : statistic->kind == STATISTIC_MAX ? summary.max
                                                  : summary.min;
    }
}

void figures_print(FILE *stream, const FigureColumns *columns, const PlotReading *reading)
{
    for (size_t i = 0; !reading && i < columns->names.count; i++)
        putc(',', stream);
    Tally tally = reading && reading->tally ? gather_tally(reading) : (Tally){0};
    for (size_t i = 0; reading && i < columns->statistics->count; i++) {
        const Statistic *statistic = &columns->statistics->items[i];
        double figure = figure_of(statistic, i, reading, &tally);
        bool is_a_pixels = statistic->kind == STATISTIC_MIN || statistic->kind == STATISTIC_MAX ||
                           statistic->kind == STATISTIC_VALUE;
        if (statistic->kind == STATISTIC_CLASSES)
            print_shares(stream, &columns->classes, &tally, reading->statistics.weight);
        else if (is_a_pixels && !isnan(figure))
            print_value(stream, figure, reading->facts->is_single_precision);
        else
            print_figure(stream, figure);
    }
    free(tally.bins);
}
