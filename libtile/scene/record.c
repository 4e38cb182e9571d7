#include "scene/record.h"

#include <errno.h>
#include <stdlib.h>

enum { LARGEST_RECORD = 1 << 28 };

static bool check_record(const char *path, const json_t *record, TileError *error)
{
    json_int_t format = json_integer_value(json_object_get(record, "format"));
    if (format > RECORD_FORMAT)
        return fail(error, "%s: its format is later than this program's; upgrade Decitile", path);
    return (format > 0 && json_is_object(json_object_get(record, "tags")) &&
            json_is_object(json_object_get(record, "footprint"))) ||
           fail(error, "%s: is damaged; remove it and cut the scene again", path);
}

json_t *scene_record_load(const char *path, Fingerprint *print, TileError *error)
{
    char *text = NULL;
    size_t size = 0;
    if (!file_read(path, LARGEST_RECORD, &text, &size, error))
        return NULL;
    if (print)
        fingerprint_add(print, text, size);
    json_t *record = json_loadb(text, size, 0, NULL);
    free(text);
    if (check_record(path, record, error))
        return record;
    json_decref(record);
    return NULL;
}

bool scene_record_read(const Archive *archive, const SceneName *scene, Level level, json_t **record,
                       TileError *error)
{
    char path[PATH_MAX];
    *record = NULL;
    if (!archive_record_path(archive, scene, level, path, error))
        return false;
    if (!file_exists(path))
        return errno == ENOENT || fail_errno(error, "%s", path);
    *record = scene_record_load(path, NULL, error);
    return *record != NULL;
}
