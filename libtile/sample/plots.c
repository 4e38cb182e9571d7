#include "sample/plots.h"

#include <cpl_string.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/file.h"
#include "base/report.h"
#include "base/text.h"

enum { MAX_TITLE_ROWS = 30, MAX_COLUMNS = 16384 };

static const char DELIMITERS[] = ",;\t";
static const char *const TABLE_ENDINGS[] = {".csv", ".tsv", ".tab", ".txt"};
static const char *const WORKBOOK_ENDINGS[] = {".xlsx", ".xls", ".ods"};
static const struct {
    const char *name, *option, *example;
} KINDS[FIELD_KINDS] = {
    [FIELD_LONGITUDE] = {"longitude", "--lon-column", "degrees such as 113.25 or 113°15'E"},
    [FIELD_LATITUDE] = {"latitude", "--lat-column", "degrees such as 34.5 or 34°30'N"},
    [FIELD_DATE] = {"date", "--date-column",
                    "YYYY-MM-DD, or give its form, as with --date-format %d/%m/%Y"},
};

typedef struct {
    const char *path;
    const PlotFormat *format;
    Plots *plots;
    size_t columns[FIELD_KINDS];
    const char *row_noun;
} PlotSource;

static bool find_column(PlotSource *source, FieldKind kind, TileError *error)
{
    const char *name = source->format->columns[kind];
    size_t count = field_find_column(&source->plots->header, kind, name, &source->columns[kind]);
    return count == 1 || fail(error, "%s: has %s column for the %s%s%s; name it with %s",
                              source->path, count ? "more than one" : "no", KINDS[kind].name,
                              name ? " called " : "", name ? name : "", KINDS[kind].option);
}

static bool read_field(const PlotSource *source, FieldKind kind, Plot *plot, TileError *error)
{
    const char *text = row_field(&plot->row, source->columns[kind]);
    double *degrees = kind == FIELD_LONGITUDE ? &plot->point.longitude : &plot->point.latitude;
    bool ok = kind == FIELD_DATE ? field_parse_day(text, source->format->date_format, &plot->day)
                                 : field_parse_degrees(text, kind, degrees);
    return ok ||
           fail(error, "\"%s\" is no %s; write %s", text, KINDS[kind].name, KINDS[kind].example);
}

static void leave_out(const PlotSource *source, Plot *plot, TileError *cause)
{
    error_prefix(cause, "%s: %s %zu", source->path, source->row_noun, plot->row.number);
    report_error(cause);
    row_free(&plot->row);
}

// Takes the plot's row over.
static void keep(const PlotSource *source, Plot *plot)
{
    TileError cause;
    if (source->format->needs_dates && !read_field(source, FIELD_DATE, plot, &cause))
        leave_out(source, plot, &cause);
    else
        *ARRAY_APPEND(source->plots->items, source->plots->count) = *plot;
}

static void add_coordinates(TableRow *row, Point point)
{
    char text[NUMBER_TEXT_SIZE];
    row_add(row, text_of_double(point.longitude, text));
    row_add(row, text_of_double(point.latitude, text));
}

void plots_of_point(Point point, Plots *plots)
{
    Plot *plot = ARRAY_APPEND(plots->items, plots->count);
    plot->point = point;
    add_coordinates(&plot->row, point);
    row_add(&plots->header, "lon");
    row_add(&plots->header, "lat");
}

// The first row with headings for both coordinates, or NULL.
static TableRow *find_header(const TextTable *table, const PlotFormat *format)
{
    size_t column = 0;
    for (size_t i = 0; i < table->count && i <= MAX_TITLE_ROWS; i++) {
        TableRow *row = &table->rows[i];
        size_t other = 0;
        if (row->count <= MAX_COLUMNS &&
            field_find_column(row, FIELD_LONGITUDE, format->columns[FIELD_LONGITUDE], &column) &&
            field_find_column(row, FIELD_LATITUDE, format->columns[FIELD_LATITUDE], &other) &&
            column != other)
            return row;
    }
    return NULL;
}

static size_t filled_width(const TableRow *row)
{
    size_t width = row->count;
    while (width > 0 && !row->fields[width - 1][0])
        width--;
    return width;
}

static void add_row(const PlotSource *source, TableRow *row, char delimiter, TileError *error)
{
    Plot plot = {.row = *row};
    *row = (TableRow){0};
    // The output has commas between fields, and so must have points in numbers.
    for (size_t i = 0; i < plot.row.count; i++)
        if (delimiter == ';' || i == source->columns[FIELD_LONGITUDE] ||
            i == source->columns[FIELD_LATITUDE])
            field_use_decimal_point(plot.row.fields[i]);
    if ((filled_width(&plot.row) <= source->plots->header.count ||
         fail(error,
              "has more fields than there are headings; quote those that hold the separator")) &&
        read_field(source, FIELD_LONGITUDE, &plot, error) &&
        read_field(source, FIELD_LATITUDE, &plot, error))
        keep(source, &plot);
    else
        leave_out(source, &plot, error);
}

// A spreadsheet saves every column that was ever touched.
static void drop_unused_columns(Plots *plots)
{
    size_t width = filled_width(&plots->header);
    for (size_t i = 0; i < plots->count; i++)
        if (filled_width(&plots->items[i].row) > width)
            width = filled_width(&plots->items[i].row);
    while (plots->header.count > width)
        free(plots->header.fields[--plots->header.count]);
}

static bool add_rows(PlotSource *source, TextTable *table, TableRow *header, char delimiter,
                     TileError *error)
{
    if (table->unclosed_row)
        return fail(error, "%s: row %zu: a quote is never closed; close or remove it", source->path,
                    table->unclosed_row);
    source->plots->header = *header;
    *header = (TableRow){0};
    bool ok = find_column(source, FIELD_LONGITUDE, error) &&
              find_column(source, FIELD_LATITUDE, error) &&
              (!source->format->needs_dates || find_column(source, FIELD_DATE, error));
    for (TableRow *row = header + 1; ok && row < table->rows + table->count; row++)
        add_row(source, row, delimiter, error);
    drop_unused_columns(source->plots);
    return ok && (header + 1 < table->rows + table->count ||
                  fail(error, "%s: has no rows below its headings", source->path));
}

// The separator is the one that sets the headings of the coordinates apart.
static bool add_table(PlotSource *source, const char *text, TileError *error)
{
    for (const char *delimiter = DELIMITERS; *delimiter; delimiter++) {
        TextTable table = text_table_parse(text, *delimiter);
        TableRow *header = find_header(&table, source->format);
        bool ok = !header || add_rows(source, &table, header, *delimiter, error);
        text_table_free(&table);
        if (header)
            return ok;
    }
    return fail(error,
                "%s: has no headings for longitude and latitude; call them lon and lat, or "
                "name them with --lon-column and --lat-column",
                source->path);
}

static bool read_table(PlotSource *source, TileError *error)
{
    const char *encoding = source->format->encoding ? source->format->encoding : "UTF-8";
    char *text = NULL;
    bool ok =
        table_read_text(source->path, encoding, &text, error) && add_table(source, text, error);
    free(text);
    return ok;
}

// Adds an attribute's name or value. Text that GDAL has made UTF-8 is not decoded again.
static bool add_text(const PlotSource *source, TableRow *row, const char *bytes, TileError *error)
{
    const Region *region = source->plots->region;
    const char *encoding = source->format->encoding;
    if (!encoding || (region->declares_utf8 && CPLIsUTF8(bytes, -1)))
        encoding = region->is_encoding_guessed ? "ASCII" : "UTF-8";
    char *text = NULL;
    bool ok = table_decode(bytes, strlen(bytes), encoding, &text, error);
    if (!ok && !source->format->encoding)
        error_set(error, "does not say rightly how its text is encoded; name that, as with "
                         "--encoding GBK or --encoding LATIN1");
    if (ok)
        row_add(row, text);
    free(text);
    return ok || fail_within(error, "%s", source->path);
}

static bool add_attributes(const PlotSource *source, const Feature *feature, TableRow *row,
                           TileError *error)
{
    const Region *region = source->plots->region;
    char number[NUMBER_TEXT_SIZE];
    row->number = (size_t)(feature - region->features) + 1;
    text_format(number, sizeof number, "%zu", row->number);
    row_add(row, number);
    bool ok = true;
    const char *name = NULL;
    json_t *unused = NULL;
    json_object_foreach (region->columns, name, unused) {
        const char *value = json_string_value(json_object_get(feature->attributes, name));
        ok = ok && add_text(source, row, value ? value : "", error);
    }
    return ok;
}

// Adds the whole feature, or if `shape` is not NULL that point of it.
static bool add_feature(const PlotSource *source, const Feature *feature, const Shape *shape,
                        TileError *error)
{
    Plot plot = {.feature = shape ? NULL : feature};
    if (shape) {
        plot.point = shape->outlines->points[0];
        plot.point.longitude = longitude_in_world(plot.point.longitude);
    }
    if (!add_attributes(source, feature, &plot.row, error)) {
        row_free(&plot.row);
        return false;
    }
    if (shape)
        add_coordinates(&plot.row, plot.point);
    if (feature->count > 0) {
        keep(source, &plot);
        return true;
    }
    error_set(error, "has no geometry; draw one or remove it");
    leave_out(source, &plot, error);
    return true;
}

static bool add_points(const PlotSource *source, const Feature *feature, TileError *error)
{
    for (const Shape *shape = feature->shapes; shape < feature->shapes + feature->count; shape++) {
        if (shape->is_area || shape->outlines->count > 1)
            return fail(error, "%s: holds polygons or lines; give it to --region", source->path);
        if (!add_feature(source, feature, shape, error))
            return false;
    }
    return true;
}

// Adds a heading of our own, which gives way to an attribute of that name.
static void add_own_heading(Plots *plots, const char *name)
{
    char heading[NUMBER_TEXT_SIZE];
    text_format(heading, sizeof heading, "%s%s",
                json_object_get(plots->region->columns, name) ? "site_" : "", name);
    row_add(&plots->header, heading);
}

static bool read_vector(PlotSource *source, bool as_points, TileError *error)
{
    Plots *plots = source->plots;
    if (!region_open(source->path, &plots->region, error))
        return false;
    add_own_heading(plots, "feature");
    bool ok = true;
    const char *name = NULL;
    json_t *unused = NULL;
    json_object_foreach (plots->region->columns, name, unused)
        ok = ok && add_text(source, &plots->header, name, error);
    if (!ok)
        return false;
    if (as_points) {
        add_own_heading(plots, "lon");
        add_own_heading(plots, "lat");
    }
    ok = !source->format->needs_dates || find_column(source, FIELD_DATE, error);
    for (size_t i = 0; ok && i < plots->region->count; i++) {
        const Feature *feature = &plots->region->features[i];
        ok = as_points && feature->count > 0 ? add_points(source, feature, error)
                                             : add_feature(source, feature, NULL, error);
    }
    return ok;
}

static bool ends_with_one_of(const char *path, const char *const *endings, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (text_ends_with_any_case(path, endings[i]))
            return true;
    return false;
}

bool plots_read_points(const char *path, const PlotFormat *format, Plots *plots, TileError *error)
{
    if (ends_with_one_of(path, WORKBOOK_ENDINGS, COUNT_OF(WORKBOOK_ENDINGS)))
        return fail(error, "%s: is a workbook; save its sheet as CSV", path);
    bool is_table = !strchr(path_base(path), '.') ||
                    ends_with_one_of(path, TABLE_ENDINGS, COUNT_OF(TABLE_ENDINGS));
    PlotSource source = {path, format, plots, .row_noun = is_table ? "row" : "feature"};
    return is_table ? read_table(&source, error) : read_vector(&source, true, error);
}

bool plots_read_features(const char *path, const PlotFormat *format, Plots *plots, TileError *error)
{
    return read_vector(&(PlotSource){path, format, plots, .row_noun = "feature"}, false, error);
}

void plots_free(Plots *plots)
{
    for (size_t i = 0; i < plots->count; i++)
        row_free(&plots->items[i].row);
    free(plots->items);
    row_free(&plots->header);
    region_free(plots->region);
    *plots = (Plots){0};
}
