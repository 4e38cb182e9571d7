#include "common/table.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

enum { MAX_BYTES = 8 << 20 };

static const char SEPARATORS[] = " \t,;\"";
static const char BYTE_ORDER_MARK[] = "\xef\xbb\xbf";

int table_column(const Table *table, const char *name)
{
    for (int column = 0; column < table->columns; column++)
        if (strcasecmp(table->names[column], name) == 0)
            return column;
    return -1;
}

// Hexadecimal, which strtod also takes, would be a slip.
static bool parse_number(const char *word, double *number)
{
    char *end = NULL;
    *number = strtod(word, &end);
    return *end == '\0' && isfinite(*number) && !strpbrk(word, "xX");
}

static bool take_names(Table *table, char *line, TileError *error)
{
    for (char *word; (word = strtok_r(line, SEPARATORS, &line));) {
        double number = 0;
        if (parse_number(word, &number))
            return tile_fail(error, "'%s' is no name; the first line must name the columns", word);
        if (table_column(table, word) >= 0)
            return tile_fail(error, "two columns are named '%s'; rename one", word);
        if (table->columns == TABLE_MAX_COLUMNS)
            return tile_fail(error, "more than %d columns; remove some", TABLE_MAX_COLUMNS);
        if (snprintf(table->names[table->columns++], TABLE_NAME_SIZE, "%s", word) >=
            TABLE_NAME_SIZE)
            return tile_fail(
                error, "the name '%.40s' is too long; part names with spaces or commas", word);
    }
    return true;
}

static bool take_numbers(Table *table, char *line, TileError *error)
{
    // The room doubles whenever the rows fill a power of two.
    if ((table->rows & (table->rows - 1)) == 0)
        table->cells =
            resized(table->cells, (2 * table->rows + 1) * table->columns, sizeof(double));
    double *row = table->cells + table->rows++ * table->columns;
    int count = 0;
    for (char *word; (word = strtok_r(line, SEPARATORS, &line)); count++)
        if (count < table->columns && !parse_number(word, &row[count]))
            return tile_fail(error, "'%.40s' is not a number; write one such as 0.25", word);
    return count == table->columns ||
           tile_fail(error, "%d numbers under %d names; fill every column, and use decimal points",
                     count, table->columns);
}

// Ends the line at `*text`, whichever system wrote it, and moves on to the next.
static char *next_line(char **text)
{
    char *line = *text;
    char *end = line + strcspn(line, "\r\n");
    *text = end + (strncmp(end, "\r\n", 2) == 0 ? 2 : *end != '\0');
    *end = '\0';
    return line;
}

static bool take_lines(Table *table, const char *path, char *text, TileError *error)
{
    if (strncmp(text, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
        text += strlen(BYTE_ORDER_MARK);
    for (int number = 1; *text; number++) {
        char *line = next_line(&text);
        line[strcspn(line, "#")] = '\0';
        if (line[strspn(line, SEPARATORS)] == '\0')
            continue;
        if (!(table->columns ? take_numbers : take_names)(table, line, error))
            return tile_fail(error, "%s:%d: %s", path, number, error->message);
    }
    return table->rows > 0 ||
           tile_fail(error, "%s: holds no numbers; expected a line of names, then rows", path);
}

// `text` has room for a byte more than the limit.
static bool read_text(const char *path, char *text, TileError *error)
{
    FILE *file = fopen(path, "re");
    size_t size = file ? fread(text, 1, MAX_BYTES + 1, file) : 0;
    bool ok = (file && !ferror(file)) || tile_fail(error, "%s: %s", path, strerror(errno));
    if (file)
        fclose(file);
    if (size > MAX_BYTES)
        return tile_fail(error, "%s: larger than the limit of %d bytes", path, MAX_BYTES);
    text[size] = '\0';
    if (strlen(text) < size)
        return tile_fail(error, "%s: holds NUL bytes, as UTF-16 does; save it as UTF-8", path);
    return ok;
}

bool table_read(const char *path, Table *table, TileError *error)
{
    *table = (Table){0};
    char *text = resized(NULL, MAX_BYTES + 1, 1);
    bool ok = read_text(path, text, error) && take_lines(table, path, text, error);
    free(text);
    return ok;
}

bool table_read_constants(const char *folder, const char *name, size_t rows, int columns,
                          Table *table, TileError *error)
{
    *table = (Table){0};
    char installed[TILE_PATH_SIZE];
    char path[TILE_PATH_SIZE];
    if (!folder && !tile_installed_file("share/decitile/tables", installed, error))
        return false;
    if (snprintf(path, sizeof path, "%s/%s.table", folder ? folder : installed, name) >=
        TILE_PATH_SIZE)
        return tile_fail(error, "%s.table: its path is too long", name);
    return table_read(path, table, error) &&
           ((table->rows == rows && table->columns == columns) ||
            tile_fail(error, "%s: expected %zu rows of %d numbers; install it again", path, rows,
                      columns));
}

void table_free(Table *table)
{
    free(table->cells);
    table->cells = NULL;
}
