#include "grid/name.h"

#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/text.h"
#include "base/utc.h"

enum { DAY_DIGITS = 8 };

bool name_is_field(const char *text, size_t size)
{
    size_t length = strspn(text, ASCII_LETTERS_AND_DIGITS);
    return length > 0 && length < size && text[length] == '\0';
}

void name_keep_field(const char *text, char *out, size_t size)
{
    size_t length = 0;
    for (; *text && length + 1 < size; text++)
        if (strchr(ASCII_LETTERS_AND_DIGITS, *text))
            out[length++] = *text;
    out[length] = '\0';
}

const char *scene_name_format(const SceneName *name, char out[SCENE_TEXT_SIZE])
{
    text_format(out, SCENE_TEXT_SIZE, "%s_%s_%08d_%s", name->satellite, name->sensor, name->day,
                name->id);
    return out;
}

const char *tile_name_format(const TileName *name, char out[TILE_TEXT_SIZE])
{
    char scene[SCENE_TEXT_SIZE];
    char cell[CELL_TEXT_SIZE];
    text_format(out, TILE_TEXT_SIZE, "%s_%s-%s.tif", scene_name_format(&name->scene, scene),
                cell_format(name->cell, cell), name->band);
    return out;
}

// Copies a run of `allowed` characters, and steps over the `end` that must follow it.
static bool take_field(const char **text, const char *allowed, char end, char *out, size_t size)
{
    size_t length = strspn(*text, allowed);
    if (length == 0 || length >= size || (*text)[length] != end)
        return false;
    memcpy(out, *text, length);
    out[length] = '\0';
    *text += length + 1;
    return true;
}

static bool take_scene(const char **text, char end, SceneName *name)
{
    char day[DAY_DIGITS + 1];
    if (!take_field(text, ASCII_LETTERS_AND_DIGITS, '_', name->satellite, sizeof name->satellite) ||
        !take_field(text, ASCII_LETTERS_AND_DIGITS, '_', name->sensor, sizeof name->sensor) ||
        !take_field(text, ASCII_DIGITS, '_', day, sizeof day) || strlen(day) != DAY_DIGITS)
        return false;
    name->day = (int)strtol(day, NULL, 10);
    return (name->day == 0 || utc_is_day(name->day)) &&
           take_field(text, ASCII_LETTERS_AND_DIGITS, end, name->id, sizeof name->id);
}

bool scene_name_parse(const char *text, SceneName *name, TileError *error)
{
    const char *at = text;
    *name = (SceneName){0};
    return take_scene(&at, '\0', name) ||
           fail(error, "%s: not a scene's name, SATELLITE_SENSOR_YYYYMMDD_ID", text);
}

bool tile_name_parse(const char *path, TileName *name, TileError *error)
{
    const char *at = path_base(path);
    char cell[CELL_TEXT_SIZE];
    *name = (TileName){0};
    if (!take_scene(&at, '_', &name->scene) ||
        !take_field(&at, WORD_CHARACTERS, '-', cell, sizeof cell) ||
        !take_field(&at, WORD_CHARACTERS, '.', name->band, sizeof name->band) ||
        strcmp(at, "tif") != 0)
        return fail(error,
                    "%s: not a tile's name, SATELLITE_SENSOR_YYYYMMDD_ID_LEVEL_ROW_COL-BAND.tif",
                    path);
    return cell_parse(cell, &name->cell, error) || fail_within(error, "%s", path);
}
