#include "archive/withdrawn.h"

#include <errno.h>

#include "archive/layout.h"
#include "base/file.h"
#include "base/text.h"

static bool mark_path(const Archive *archive, const SceneName *scene, char out[PATH_MAX],
                      TileError *error)
{
    char name[SCENE_TEXT_SIZE];
    return path_format(out, error, "%s/" WITHDRAWN_FOLDER "/%s", archive->root,
                       scene_name_format(scene, name));
}

bool withdrawn_mark(const Archive *archive, const SceneName *scene, const char *work_folder,
                    TileError *error)
{
    char staged[PATH_MAX];
    char path[PATH_MAX];
    return path_format(staged, error, "%s/mark.part", work_folder) &&
           mark_path(archive, scene, path, error) && file_write(staged, "", 0, error) &&
           file_publish(staged, path, error);
}

bool withdrawn_unmark(const Archive *archive, const SceneName *scene, const char *work_folder,
                      TileError *error)
{
    char path[PATH_MAX];
    return mark_path(archive, scene, path, error) &&
           file_withdraw_with_folder(path, work_folder, error);
}

bool withdrawn_look_up(const Archive *archive, const SceneName *scene, bool *is_withdrawn,
                       TileError *error)
{
    char path[PATH_MAX];
    *is_withdrawn = false;
    if (!mark_path(archive, scene, path, error))
        return false;
    *is_withdrawn = file_exists(path);
    return *is_withdrawn || errno == ENOENT || errno == ENOTDIR ||
           fail_errno(error, "%s: cannot tell whether the scene is withdrawn", path);
}

bool scene_is_withdrawn(const Archive *archive, const SceneName *scene)
{
    bool is_withdrawn = false;
    return withdrawn_look_up(archive, scene, &is_withdrawn, &(TileError){0}) && is_withdrawn;
}

bool withdrawn_scenes(const Archive *archive, StringList *names, TileError *error)
{
    char folder[PATH_MAX];
    bool ok = path_format(folder, error, "%s/" WITHDRAWN_FOLDER, archive->root) &&
              folder_names(folder, names, error);
    list_sort(names);
    return ok;
}
