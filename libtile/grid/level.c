#include "grid/level.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/text.h"

static const char CODES[LEVEL_COUNT + 1] = "cba123456789ABCDEF";
static const int32_t CELL_UNITS[LEVEL_COUNT] = {10,     25,     50,     100,     250,     500,
                                                1000,   2500,   5000,   10000,   25000,   50000,
                                                100000, 250000, 500000, 1000000, 2500000, 5000000};

char level_code(Level level)
{
    return CODES[level];
}

Level level_of_code(char code)
{
    const char *found = code ? strchr(CODES, code) : NULL;
    return found ? (Level)(found - CODES) : NO_LEVEL;
}

static Level level_of_size(const char *text)
{
    char *unit = NULL;
    double degrees = strtod(text, &unit);
    for (Level level = 0; level < LEVEL_COUNT; level++)
        if (degrees == level_cell_degrees(level) && strcasecmp(unit, "deg") == 0)
            return level;
    return NO_LEVEL;
}

bool level_parse(const char *text, Level *level, TileError *error)
{
    long number = 0;
    if (strlen(text) == 1)
        *level = level_of_code(text[0]);
    else if (text_to_long(text, 10, 15, &number))
        *level = level_of_code((char)('A' + number - 10));
    else
        *level = level_of_size(text);
    return *level != NO_LEVEL ||
           fail(error,
                "level %s: expected c, b, a, 1 to 9, A to F, 10 to 15, or a size such as "
                "0.25deg that `tilegrid levels` lists",
                text);
}

int32_t level_cell_units(Level level)
{
    return CELL_UNITS[level];
}

double level_cell_degrees(Level level)
{
    return (double)CELL_UNITS[level] / UNITS_PER_DEGREE;
}

double level_pixel_degrees(Level level)
{
    return (double)CELL_UNITS[level] / (UNITS_PER_DEGREE * TILE_SIZE);
}

double level_pixel_metres(Level level)
{
    return level_pixel_degrees(level) * METRES_PER_DEGREE;
}

int32_t level_rows(Level level)
{
    return (180 * UNITS_PER_DEGREE + CELL_UNITS[level] - 1) / CELL_UNITS[level];
}

int32_t level_columns(Level level)
{
    return (360 * UNITS_PER_DEGREE + CELL_UNITS[level] - 1) / CELL_UNITS[level];
}

Level level_nearest(double pixel_metres)
{
    Level level = 0;
    while (level + 1 < LEVEL_COUNT &&
           pixel_metres > sqrt(level_pixel_metres(level) * level_pixel_metres(level + 1)))
        level++;
    return level;
}
