#include "algorithm/manifest.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "algorithm/reference.h"
#include "base/ini_file.h"
#include "base/text.h"

enum { MAX_PARAMETERS = 256, MAX_WORDS_IN_LIST = 256, MAX_TIME_MARGIN = 3660 };

typedef struct {
    const char *name;
    double size;
} Unit;

typedef struct {
    Manifest *manifest;
    unsigned seen[STAGE_COUNT]; // a bit for each key that may not be repeated
} ManifestReading;

static bool parse_amount(const char *text, const Unit *units, size_t count, double *amount)
{
    char *end = NULL;
    double number = strtod(text, &end);
    end += strspn(end, " ");
    for (size_t i = 0; i < count; i++) {
        *amount = number * units[i].size;
        if (strcasecmp(end, units[i].name) == 0)
            return number > 0 && number <= INT_MAX;
    }
    return false;
}

bool limit_parse_time(const char *text, double *seconds, TileError *error)
{
    static const Unit UNITS[] = {{"", 1}, {"s", 1}, {"m", 60}, {"min", 60}, {"h", 3600}};
    return parse_amount(text, UNITS, COUNT_OF(UNITS), seconds) ||
           fail(error, "'%.80s' is not a time such as 90s, 10m or 2h", text);
}

bool limit_parse_memory(const char *text, double *bytes, TileError *error)
{
    static const Unit UNITS[] = {{"M", 0x1p20}, {"MB", 0x1p20}, {"MiB", 0x1p20},
                                 {"G", 0x1p30}, {"GB", 0x1p30}, {"GiB", 0x1p30}};
    return parse_amount(text, UNITS, COUNT_OF(UNITS), bytes) ||
           fail(error, "'%.80s' is not a size such as 500M or 2G", text);
}

static bool is_key(const char *key, const char *name)
{
    return strcasecmp(key, name) == 0;
}

static bool check_output(const char *word, TileError *error)
{
    char name[WORD_SIZE];
    const char *at = word;
    return strcmp(word, "*") == 0 ||
           (word_take_name(&at, name) && (!*at || strcmp(at, "?") == 0)) ||
           fail(error, "'%.80s' is not an output such as ndvi, red? or *", word);
}

// A word with a placeholder can be checked only once the parameters are known.
static bool check_input(const char *word, TileError *error)
{
    Reference reference;
    return strchr(word, '{') || reference_parse(word, &reference, error);
}

static bool check_length(const StringList *words, TileError *error)
{
    return words->count <= MAX_WORDS_IN_LIST ||
           fail(error, "a list has at most %d words", MAX_WORDS_IN_LIST);
}

static bool take_list(Clauses *clauses, const char *line, bool (*check)(const char *, TileError *),
                      TileError *error)
{
    if (!clauses_add(clauses, "", line, error))
        return false;
    StringList words = {0};
    list_add_words(&words, clauses->items[clauses->count - 1].text, LIST_SEPARATORS);
    bool ok = check_length(&words, error);
    for (size_t i = 0; ok && i < words.count; i++)
        ok = check(words.items[i], error);
    list_free(&words);
    return ok;
}

static bool take_stage_setting(Stage *stage, const char *key, const char *value, TileError *error)
{
    if (is_key(key, "inputs"))
        return take_list(&stage->inputs, value, check_input, error);
    if (is_key(key, "outputs"))
        return take_list(&stage->outputs, value, check_output, error);
    if (is_key(key, "sensor_files"))
        return take_list(&stage->sensor_files, value, word_check_name, error);
    if (is_key(key, "time"))
        return limit_parse_time(value, &stage->limits.seconds, error);
    if (is_key(key, "memory"))
        return limit_parse_memory(value, &stage->limits.bytes, error);
    if (!is_key(key, "command"))
        return fail(error, "this section has no key '%.80s'; see algorithm.ini(5)", key);
    if (!words_split_command(value, &stage->command, error))
        return false;
    if (list_has(&stage->command, "#"))
        return fail(error, "a comment needs a line of its own");
    return stage->command.count > 0 || fail(error, "the command is empty");
}

static bool take_margin(int *margin, StringList *inputs, const char *value, TileError *error)
{
    char first[NUMBER_TEXT_SIZE];
    size_t length = strcspn(value, LIST_SEPARATORS);
    long pixels = 0;
    if (!text_format(first, sizeof first, "%.*s", (int)length, value) ||
        !text_to_long(first, 0, TILE_SIZE, &pixels))
        return fail(error, "a margin is from 0 to %d pixels", TILE_SIZE);
    *margin = (int)pixels;
    list_add_words(inputs, value + length, LIST_SEPARATORS);
    return true;
}

static bool take_time_margin(Manifest *manifest, const char *value, TileError *error)
{
    static const Unit UNITS[] = {{"", 1}, {"d", 1}, {"days", 1}};
    double days = 0;
    if (!parse_amount(value, UNITS, COUNT_OF(UNITS), &days) || days > MAX_TIME_MARGIN)
        return fail(error, "a time margin is from 1d to %dd", MAX_TIME_MARGIN);
    manifest->time_margin = (int)days;
    return true;
}

static bool take_paths(StringList *paths, const char *value, TileError *error)
{
    return words_split_command(value, paths, error) && check_length(paths, error);
}

static bool take_algorithm_setting(Manifest *manifest, const char *key, const char *value,
                                   TileError *error)
{
    if (is_key(key, "name"))
        return word_check_name(value, error) && text_format(manifest->name, WORD_SIZE, "%s", value);
    if (is_key(key, "version"))
        return text_to_long(value, 0, INT_MAX, &manifest->version) ||
               fail(error, "the version '%.80s' is not a whole number", value);
    if (is_key(key, "revision"))
        return text_to_long(value, 0, INT_MAX, &manifest->revision) ||
               fail(error, "the revision '%.80s' is not a whole number", value);
    if (is_key(key, "summary")) {
        manifest->summary = text_copy(value);
        return true;
    }
    if (is_key(key, "margin"))
        return take_margin(&manifest->margin, &manifest->margin_inputs, value, error);
    if (is_key(key, "time_margin"))
        return take_time_margin(manifest, value, error);
    if (is_key(key, "main_layer"))
        return word_check_name(value, error) &&
               text_format(manifest->main_layer, WORD_SIZE, "%s", value);
    if (is_key(key, "other_level"))
        return take_margin(&manifest->other_level_margin, &manifest->other_level_inputs, value,
                           error);
    if (is_key(key, "refuse"))
        return clauses_add(&manifest->refusals, "", value, error);
    if (is_key(key, "overlap")) {
        manifest->keeps_overlaps = is_key(value, "keep");
        return manifest->keeps_overlaps || is_key(value, "once") ||
               fail(error, "overlap is once or keep");
    }
    if (is_key(key, "no_use"))
        return clauses_add(&manifest->no_use, "", value, error);
    if (is_key(key, "tables"))
        return take_paths(&manifest->tables, value, error);
    if (is_key(key, "files"))
        return take_paths(&manifest->files, value, error);
    if (!is_key(key, "scope"))
        return take_stage_setting(&manifest->stages[STAGE_CELL], key, value, error);
    manifest->has_steps = is_key(value, "series");
    manifest->is_stack = manifest->has_steps || is_key(value, "stack");
    return manifest->is_stack || is_key(value, "tile") ||
           fail(error, "a scope is tile, stack or series");
}

static bool take_parameter_setting(Tags *tags, const char *key, const char *value, TileError *error)
{
    if (json_object_size(tags) == MAX_PARAMETERS)
        return fail(error, "there are more than %d parameters", MAX_PARAMETERS);
    if (tags_get(tags, key))
        return fail(error, "%s is given twice", key);
    return word_check_name(key, error) &&
           (tags_set(tags, key, value) || fail(error, "is not UTF-8 text"));
}

static bool take_default(Manifest *manifest, const char *key, const char *value, TileError *error)
{
    const char *rest = value + strcspn(value, " \t");
    rest += strspn(rest, " \t");
    if (*rest == '#' || *rest == ';')
        return fail(error, "a comment needs a line of its own");
    return take_parameter_setting(manifest->defaults, key, value, error);
}

static bool take_dependency(Manifest *manifest, const char *key, const char *value,
                            TileError *error)
{
    char algorithm[WORD_SIZE];
    const char *at = key + (*key == '*');
    if ((at == key && !word_take_name(&at, algorithm)) || *at != '.' || !word_is_name(at + 1))
        return fail(error, "'%.80s' is not a dependency's parameter such as sr.mask", key);
    return clauses_add(&manifest->dependencies, key, value, error);
}

static bool note_once(ManifestReading *reading, const char *section, const char *key,
                      TileError *error)
{
    static const char *const SINGLE[] = {
        "name",    "version", "revision", "summary",     "margin",     "scope",      "overlap",
        "command", "time",    "memory",   "time_margin", "main_layer", "other_level"};
    int single = text_choice(key, SINGLE, COUNT_OF(SINGLE));
    unsigned *seen = &reading->seen[is_key(section, "scene") ? STAGE_SCENE : STAGE_CELL];
    if (single < 0)
        return true;
    if (*seen & (1u << single))
        return fail(error, "%s is given twice", key);
    *seen |= 1u << single;
    return true;
}

static bool take_setting(void *context, const char *section, const char *key, const char *value,
                         TileError *error)
{
    ManifestReading *reading = context;
    Manifest *manifest = reading->manifest;
    if (is_key(section, "algorithm"))
        return note_once(reading, section, key, error) &&
               take_algorithm_setting(manifest, key, value, error);
    if (is_key(section, "scene"))
        return note_once(reading, section, key, error) &&
               take_stage_setting(&manifest->stages[STAGE_SCENE], key, value, error);
    if (is_key(section, "parameters"))
        return take_default(manifest, key, value, error);
    if (is_key(section, "types"))
        return parameter_check_type(value, error) &&
               take_parameter_setting(manifest->types, key, value, error);
    if (is_key(section, "help"))
        return take_parameter_setting(manifest->help, key, value, error);
    if (is_key(section, "dependencies"))
        return take_dependency(manifest, key, value, error);
    if (!*section)
        return fail(error, "the first line must be [algorithm]");
    return fail(error, "there is no section [%s]; see algorithm.ini(5)", section);
}

bool manifest_requires(const Manifest *manifest, const char *key)
{
    return tags_equal(manifest->defaults, key, "") && tags_get(manifest->types, key);
}

bool manifest_parse_value(const Manifest *manifest, const char *key, const char *text, Value *value,
                          TileError *error)
{
    const char *type = tags_get(manifest->types, key);
    if (!type)
        type = parameter_implied_type(tags_get(manifest->defaults, key));
    return parameter_parse(type, text, value, error) || fail_within(error, "%s=%.200s", key, text);
}

bool manifest_names_file(const Manifest *manifest, const char *key, const char *text)
{
    Value value;
    TileError ignored;
    return tags_get(manifest->types, key) &&
           manifest_parse_value(manifest, key, text, &value, &ignored) && value.kind == VALUE_FILE;
}

static bool check_declared(const Manifest *manifest, Tags *section, TileError *error)
{
    const char *key = NULL;
    const json_t *value = NULL;
    json_object_foreach (section, key, value)
        if (!tags_get(manifest->defaults, key))
            return fail(error, "%s has a type or help, but is not in [parameters]", key);
    return true;
}

static bool normalise_defaults(Manifest *manifest, TileError *error)
{
    const char *key = NULL;
    json_t *text = NULL;
    json_object_foreach (manifest->defaults, key, text) {
        Value value;
        if (manifest_requires(manifest, key))
            continue;
        if (!manifest_parse_value(manifest, key, json_string_value(text), &value, error))
            return false;
        json_string_set(text, value.text);
    }
    return true;
}

static bool check_stage(const Manifest *manifest, StageKind kind, TileError *error)
{
    const Stage *stage = &manifest->stages[kind];
    const char *section = kind == STAGE_SCENE ? "scene" : "algorithm";
    if (kind == STAGE_SCENE && stage->command.count == 0 &&
        stage->inputs.count + stage->outputs.count == 0)
        return true;
    if (stage->command.count == 0 || stage->outputs.count == 0)
        return fail(error, "[%s] lacks the key %s", section,
                    stage->command.count > 0 ? "outputs" : "command");
    return clauses_check(&stage->inputs, manifest->defaults, error) &&
           clauses_check(&stage->sensor_files, manifest->defaults, error) &&
           clauses_check(&stage->outputs, manifest->defaults, error);
}

static bool check_stack(const Manifest *manifest, TileError *error)
{
    if (manifest->stages[STAGE_SCENE].command.count > 0)
        return fail(error, "a stack can have no [scene]");
    if (manifest->has_steps && !tags_equal(manifest->types, PARAMETER_STEP, "period"))
        return fail(error, "a series needs a parameter named step, of the type period");
    return tags_equal(manifest->types, PARAMETER_PERIOD, "period") ||
           fail(error, "a stack needs a parameter named period, of the type period");
}

static bool check_whole(Manifest *manifest, TileError *error)
{
    if (!manifest->name[0] || manifest->version < 0)
        return fail(error, "[algorithm] lacks the key %s", manifest->name[0] ? "version" : "name");
    if ((manifest->keeps_overlaps || manifest->time_margin > 0) && !manifest->is_stack)
        return fail(error, "only a stack can keep overlaps, or have a time margin");
    return check_stage(manifest, STAGE_CELL, error) && check_stage(manifest, STAGE_SCENE, error) &&
           clauses_check(&manifest->dependencies, manifest->defaults, error) &&
           clauses_check(&manifest->no_use, manifest->defaults, error) &&
           clauses_check(&manifest->refusals, manifest->defaults, error) &&
           check_declared(manifest, manifest->types, error) &&
           check_declared(manifest, manifest->help, error) && normalise_defaults(manifest, error) &&
           (!manifest->is_stack || check_stack(manifest, error));
}

static void start(Manifest *manifest)
{
    *manifest = (Manifest){.version = -1,
                           .revision = 1,
                           .defaults = json_object(),
                           .types = json_object(),
                           .help = json_object()};
}

bool manifest_parse(const char *path, const char *text, size_t size, Manifest *manifest,
                    TileError *error)
{
    ManifestReading reading = {.manifest = manifest};
    start(manifest);
    return ini_file_parse(path, text, size, take_setting, &reading, error) &&
           (check_whole(manifest, error) || fail_within(error, "%s", path));
}

bool manifest_read(const char *path, Manifest *manifest, TileError *error)
{
    ManifestReading reading = {.manifest = manifest};
    start(manifest);
    return ini_file_read(path, take_setting, &reading, error) &&
           (check_whole(manifest, error) || fail_within(error, "%s", path));
}

void manifest_free(Manifest *manifest)
{
    for (int kind = 0; kind < STAGE_COUNT; kind++) {
        clauses_free(&manifest->stages[kind].inputs);
        clauses_free(&manifest->stages[kind].outputs);
        clauses_free(&manifest->stages[kind].sensor_files);
        list_free(&manifest->stages[kind].command);
    }
    clauses_free(&manifest->no_use);
    clauses_free(&manifest->refusals);
    list_free(&manifest->other_level_inputs);
    clauses_free(&manifest->dependencies);
    free(manifest->summary);
    list_free(&manifest->margin_inputs);
    list_free(&manifest->tables);
    list_free(&manifest->files);
    json_decref(manifest->defaults);
    json_decref(manifest->types);
    json_decref(manifest->help);
    *manifest = (Manifest){0};
}
