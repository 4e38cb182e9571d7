#include "tileserve/call.h"

#include <string.h>

#include "base/clock.h"
#include "base/options.h"
#include "search/result.h"

const char *call_parameter(const ServeCall *call, const char *name)
{
    const char *key = NULL;
    const json_t *value = NULL;
    json_object_foreach ((json_t *)call->http->parameters, key, value)
        if (strcasecmp(key, name) == 0 && json_string_length(value) > 0)
            return json_string_value(value);
    return NULL;
}

bool call_check_parameters(const ServeCall *call, const char *names, TileError *error)
{
    const char *key = NULL;
    const json_t *value = NULL;
    json_object_foreach ((json_t *)call->http->parameters, key, value) {
        if (*key && !option_is_among(names, &(CliOption){.name = key})) {
            error_set(error, "has no parameter %s; see tileserve(1)", key);
            return fail_usage(error);
        }
    }
    return true;
}

HttpResponse *call_failure(const ServeCall *call, const TileError *error)
{
    ResponseStatus status = RESPONSE_FAILED;
    if (error->code == TILE_ERROR_NOT_FOUND)
        status = RESPONSE_NOT_FOUND;
    else if (error->code == TILE_ERROR_USAGE)
        status = RESPONSE_BAD_REQUEST;
    else if (catalog_is_lost(&call->db_reader->catalog) || clock_seconds() > call->deadline)
        status = RESPONSE_UNAVAILABLE;
    return response_of_error(status, "%s", error->message);
}

void error_set_unknown(TileError *error, const char *kind, const char *name)
{
    error_set_code(error, TILE_ERROR_NOT_FOUND, "no such %s: %s", kind, name);
}

bool call_check_time(const ServeCall *call, TileError *error)
{
    return clock_seconds() <= call->deadline ||
           fail(error, "this takes too long at once; ask again, and it goes on where it stopped");
}

HttpResponse *response_of_json(const char *type, json_t *value)
{
    HttpResponse *response = response_of_text(type, json_dumps(value, RESULT_JSON_FLAGS));
    json_decref(value);
    return response;
}
