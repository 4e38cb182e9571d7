#include "scene/record.h"

#include <errno.h>

bool scene_record_read(const Archive *archive, const SceneName *scene, Level level, json_t **record,
                       TileError *error)
{
    char path[PATH_MAX];
    *record = NULL;
    if (!archive_record_path(archive, scene, level, path, error))
        return false;
    if (!file_exists(path))
        return errno == ENOENT || fail_errno(error, "%s", path);
    json_error_t cause;
    json_t *read = json_load_file(path, 0, &cause);
    json_int_t format = json_integer_value(json_object_get(read, "format"));
    if (format == RECORD_FORMAT) {
        *record = read;
        return true;
    }
    if (format > RECORD_FORMAT)
        error_set(error, "%s: its format is later than this program's; upgrade Decitile", path);
    else
        error_set(error, "%s: is damaged (%s); remove it and cut the scene again", path,
                  read ? "no format" : cause.text);
    json_decref(read);
    return false;
}
