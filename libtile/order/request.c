#include "order/request.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/cut_options.h"
#include "base/file.h"
#include "base/text.h"
#include "net/url.h"

enum { MAX_FILE = 128 << 20 };

static const char *respell(const char *name, char joint, char out[REQUEST_KEY_SIZE])
{
    char typed[REQUEST_KEY_SIZE];
    text_format(typed, sizeof typed, "%s", name);
    text_format(out, REQUEST_KEY_SIZE, "%s", text_trim(typed));
    for (char *at = out; *at; at++)
        *at = strchr("-_ ", *at) ? joint : (char)tolower((unsigned char)*at);
    return out;
}

const char *request_key_of(const char *option, char out[REQUEST_KEY_SIZE])
{
    return respell(option, '_', out);
}

const char *request_option_of(const char *key, char out[REQUEST_KEY_SIZE])
{
    return respell(key, '-', out);
}

// People type "Max-Cloud" for max_cloud.
static json_t *with_plain_keys(json_t *typed, TileError *error)
{
    json_t *plain = json_object();
    bool ok = json_is_object(typed) || fail(error, "expected one JSON object; see tileorder(1)");
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach (typed, name, value) {
        char key[REQUEST_KEY_SIZE];
        if (ok && json_object_get(plain, request_key_of(name, key)))
            ok = fail(error, "%s is given twice", key);
        ok = ok && (json_object_set(plain, key, value) == 0 ||
                    fail(error, "%.*s: no such key", REQUEST_KEY_SIZE, name));
    }
    if (ok)
        return plain;
    json_decref(plain);
    return NULL;
}

static json_t *parse_file(const char *path, TileError *error)
{
    char *text = NULL;
    size_t size = 0;
    if (!file_read(path, MAX_FILE, &text, &size, error))
        return NULL;
    size_t start = text_starts_with(text, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
    json_error_t fault;
    json_t *typed = json_loadb(text + start, size - start, JSON_REJECT_DUPLICATES, &fault);
    if (!typed && (strlen(text) < size || json_error_code(&fault) == json_error_invalid_utf8))
        error_set(error, "%s: is not UTF-8 text; save it as UTF-8", path);
    else if (!typed)
        error_set(error,
                  "%s:%d: %s; JSON takes straight double quotes, and no comments or "
                  "trailing commas",
                  path, fault.line, fault.text);
    free(text);
    return typed;
}

// Does nothing unless the value is a relative path.
static bool anchor_path(json_t *value, const char *file, TileError *error)
{
    const char *path = json_string_value(value);
    char anchored[PATH_MAX];
    return !path || path[0] == '/' || url_is_web(path) ||
           (path_format(anchored, error, "%.*s%s", (int)(path_base(file) - file), file, path) &&
            (json_string_set(value, anchored) == 0 || fail(error, "its folder is not UTF-8")));
}

static bool anchor_paths(Request *request, const char *file, TileError *error)
{
    json_t *packages = json_object_get(request, "cut");
    json_t *options = json_object_get(request, "cut_options");
    bool ok = anchor_path(json_object_get(request, "region"), file, error) &&
              anchor_path(packages, file, error);
    for (const CliOption *option = cut_options(); ok && option->name; option++)
        ok = !cut_option_names_file(option) ||
             anchor_path(json_object_get(options, option->name), file, error);
    for (size_t i = 0; ok && i < json_array_size(packages); i++)
        ok = anchor_path(json_array_get(packages, i), file, error);
    return ok;
}

Request *request_read(const char *path, TileError *error)
{
    bool is_piped = strcmp(path, "-") == 0;
    json_t *typed = parse_file(is_piped ? "/dev/stdin" : path, error);
    if (!typed)
        return NULL;
    Request *request = with_plain_keys(typed, error);
    json_decref(typed);
    if (request && anchor_paths(request, path, error))
        return request;
    error_prefix(error, "%s", is_piped ? "standard input" : path);
    json_decref(request);
    return NULL;
}

// Returns NULL if a word is not UTF-8.
static json_t *value_of(const CliOption *option)
{
    if (!option->list)
        return option->flag ? json_true() : json_string(*option->text);
    json_t *words = json_array();
    for (size_t i = 0; i < option->list->count; i++) {
        if (json_array_append_new(words, json_string(option->list->items[i])) != 0) {
            json_decref(words);
            return NULL;
        }
    }
    return words;
}

bool request_take_option(json_t *object, const CliOption *option, TileError *error)
{
    char key[REQUEST_KEY_SIZE];
    return !cli_is_given(option) ||
           json_object_set_new(object, request_key_of(option->name, key), value_of(option)) == 0 ||
           fail(error, "the value of --%s is not UTF-8 text", option->name);
}

void request_clear_empty(Request *request)
{
    for (void *at = json_object_iter(request); at; at = json_object_iter_next(request, at)) {
        const json_t *value = json_object_iter_value(at);
        const json_t *text = json_array_size(value) == 1 ? json_array_get(value, 0) : value;
        if (json_is_string(text) && json_string_length(text) == 0)
            json_object_iter_set_new(request, at, json_null());
    }
}

// Commas within brackets belong to a value, as in where(a,b,c).
static json_t *split_values(char *text)
{
    json_t *values = json_array();
    int depth = 0;
    for (char *start = text, *at = text; start; at++) {
        depth += (*at == '(') - (*at == ')');
        if (*at && (*at != ',' || depth > 0))
            continue;
        char *next = *at ? at + 1 : NULL;
        *at = '\0';
        if (json_array_append_new(values, json_string(text_trim(start))) != 0) {
            json_decref(values);
            return NULL;
        }
        start = next;
    }
    return values;
}

static json_t *whole_value(char *text)
{
    return json_string(text_trim(text));
}

typedef json_t *ValueReader(char *text);

static bool take_assignment(json_t *taken, const char *assignment, ValueReader *read,
                            TileError *error)
{
    char *copy = strdup(assignment);
    char *equals = copy ? strchr(copy, '=') : NULL;
    if (!equals) {
        free(copy);
        return fail(error, "'%.200s' is not KEY=VALUE", assignment);
    }
    *equals = '\0';
    const char *key = text_trim(copy);
    json_t *value = read(equals + 1);
    const json_t *earlier = json_object_get(taken, key);
    bool ok = (!earlier || json_equal(earlier, value) ||
               fail(error, "%s is given twice, with different values", key)) &&
              (json_object_set(taken, key, value) == 0 ||
               fail(error, "the value of %s is not UTF-8 text", key));
    json_decref(value);
    free(copy);
    return ok;
}

static bool take_assignments(Request *request, const char *key, CliWords assignments,
                             ValueReader *read, TileError *error)
{
    json_t *taken = json_object();
    bool ok = true;
    for (size_t i = 0; ok && i < assignments.count; i++)
        ok = take_assignment(taken, assignments.items[i], read, error);
    if (ok && assignments.count > 0) {
        json_object_update_missing(taken, json_object_get(request, key));
        json_object_set(request, key, taken);
    }
    json_decref(taken);
    return ok;
}

bool request_take_parameters(Request *request, CliWords assignments, TileError *error)
{
    return take_assignments(request, "parameters", assignments, whole_value, error);
}

bool request_take_sweep(Request *request, CliWords assignments, TileError *error)
{
    return take_assignments(request, "sweep", assignments, split_values, error);
}

char *request_dump_without_tiles(const Request *request)
{
    json_t *copy = json_copy((json_t *)request);
    if (json_is_array(json_object_get(copy, "tiles")))
        json_object_set_new(copy, "tiles", json_array());
    char *text = json_dumps(copy, JSON_COMPACT | JSON_REAL_PRECISION(15));
    json_decref(copy);
    return text;
}
