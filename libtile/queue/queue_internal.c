#include "queue/queue_internal.h"

#include <stdlib.h>

json_t *queue_call(Queue *queue, const char *statement, json_t *argument, TileError *error)
{
    char *text = json_dumps(argument, JSON_COMPACT);
    json_decref(argument);
    if (!text) {
        error_set(error, "a name is not UTF-8 text");
        return NULL;
    }
    json_t *answer = sql_json(queue->database, statement, SQL_VALUES(queue->key, text), error);
    free(text);
    return answer;
}

bool queue_send(Queue *queue, const char *statement, json_t *argument, TileError *error)
{
    json_t *answer = queue_call(queue, statement, argument, error);
    bool ok = answer != NULL;
    json_decref(answer);
    return ok;
}
