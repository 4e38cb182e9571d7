#include "scene/mtl.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/json_support.h"
#include "base/text.h"
#include "scene/xml.h"

enum { MAX_GROUP_DEPTH = 8 };

typedef struct {
    Mtl *mtl;
    const char *open_groups[MAX_GROUP_DEPTH];
    int depth;
} OdlReading;

static bool add_value(Mtl *mtl, const char *group, const char *key, const char *value,
                      TileError *error)
{
    if (!json_object_get(mtl, group))
        json_object_set_new(mtl, group, json_object());
    return json_object_set_new(json_object_get(mtl, group), key, json_string(value)) == 0 ||
           fail(error, "holds text that is not UTF-8");
}

static char *unquoted(char *value)
{
    size_t length = strlen(value);
    if (length < 2 || value[0] != '"' || value[length - 1] != '"')
        return value;
    value[length - 1] = '\0';
    return value + 1;
}

static bool take_odl_line(OdlReading *reading, char *line, TileError *error)
{
    const char *key = text_trim(strsep(&line, "="));
    if (!line)
        return !key[0] || strcmp(key, "END") == 0 || fail(error, "expected KEY = VALUE");
    const char *value = unquoted(text_trim(line));
    if (strcmp(key, "GROUP") == 0) {
        if (reading->depth == MAX_GROUP_DEPTH)
            return fail(error, "groups nest deeper than the limit of %d", MAX_GROUP_DEPTH);
        reading->open_groups[reading->depth++] = value;
        return true;
    }
    if (reading->depth == 0)
        return fail(error, "expected GROUP = NAME");
    const char *group = reading->open_groups[reading->depth - 1];
    if (strcmp(key, "END_GROUP") != 0)
        return add_value(reading->mtl, group, key, value, error);
    reading->depth--;
    return strcmp(group, value) == 0 || fail(error, "expected END_GROUP = %s", group);
}

static bool parse_odl(char *text, Mtl *mtl, TileError *error)
{
    OdlReading reading = {.mtl = mtl};
    const char *line_end = strchr(text, '\n') ? "\n" : "\r";
    for (int number = 1; text; number++)
        if (!take_odl_line(&reading, strsep(&text, line_end), error))
            return fail_within(error, "line %d", number);
    return reading.depth == 0 ||
           fail(error, "ends within the group %s", reading.open_groups[reading.depth - 1]);
}

static bool parse_xml(const char *label, const char *text, Mtl *mtl, TileError *error)
{
    CPLXMLNode *tree = NULL;
    if (!xml_parse(text, label, &tree, error))
        return false;
    const CPLXMLNode *root = xml_next(tree, "LANDSAT_METADATA_FILE");
    bool ok = true;
    for (const CPLXMLNode *group = root ? root->psChild : NULL; ok && group; group = group->psNext)
        for (const CPLXMLNode *item = group->psChild; ok && item; item = item->psNext)
            ok = item->eType != CXT_Element || add_value(mtl, group->pszValue, item->pszValue,
                                                         CPLGetXMLValue(item, "", ""), error);
    CPLDestroyXMLNode(tree);
    return ok;
}

static bool add_json_group(Mtl *mtl, const char *name, json_t *group, TileError *error)
{
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach (group, key, value) {
        char number[NUMBER_TEXT_SIZE];
        const char *text = json_is_number(value) ? text_of_double(json_number_value(value), number)
                                                 : json_string_value(value);
        if (text && !add_value(mtl, name, key, text, error))
            return false;
    }
    return true;
}

static bool parse_json(const char *text, Mtl *mtl, TileError *error)
{
    json_error_t fault;
    json_t *file = json_loads(text, 0, &fault);
    bool ok = file || fail(error, "line %d: %s", fault.line, fault.text);
    json_t *root = json_object_iter_value(json_object_iter(file));
    const char *name = NULL;
    json_t *group = NULL;
    json_object_foreach (root, name, group)
        ok = ok && add_json_group(mtl, name, group, error);
    json_decref(file);
    return ok;
}

// Old files are padded with NUL bytes, so the text ends at the first.
bool mtl_parse(const char *label, const char *bytes, size_t size, Mtl **mtl, TileError *error)
{
    char *copy = strndup(bytes, size);
    *mtl = json_object();
    bool ok = (copy && *mtl) || fail_memory(error);
    if (ok) {
        char *text = copy + (text_starts_with(copy, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0);
        char first = text[strspn(text, " \t\r\n")];
        ok = first == '<'   ? parse_xml(label, text, *mtl, error)
             : first == '{' ? parse_json(text, *mtl, error)
                            : parse_odl(text, *mtl, error);
    }
    free(copy);
    if (ok && json_object_size(*mtl) > 0)
        return true;
    if (ok)
        error_set(error, "holds no Landsat metadata");
    json_decref(*mtl);
    *mtl = NULL;
    return fail_within(error, "%s", label);
}

static const char *find_value(const Mtl *mtl, const char *key, bool in_level_1)
{
    const char *name = NULL;
    json_t *group = NULL;
    json_object_foreach ((json_t *)mtl, name, group) {
        const char *value = member_text(group, key);
        if (value && text_starts_with(name, "LEVEL1_") == in_level_1)
            return value;
    }
    return "";
}

const char *mtl_own(const Mtl *mtl, const char *key)
{
    return find_value(mtl, key, false);
}

const char *mtl_text(const Mtl *mtl, const char *key)
{
    const char *value = mtl_own(mtl, key);
    return value[0] ? value : find_value(mtl, key, true);
}

double mtl_number(const Mtl *mtl, const char *key)
{
    double value = 0;
    return text_to_double(mtl_text(mtl, key), &value) ? value : NAN;
}
