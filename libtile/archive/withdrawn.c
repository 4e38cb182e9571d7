#include "archive/withdrawn.h"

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

bool scene_is_withdrawn(const Archive *archive, const SceneName *scene)
{
    char path[PATH_MAX];
    return mark_path(archive, scene, path, &(TileError){0}) && file_exists(path);
}

bool withdrawn_scenes(const Archive *archive, StringList *names, TileError *error)
{
    char folder[PATH_MAX];
    bool ok = path_format(folder, error, "%s/" WITHDRAWN_FOLDER, archive->root) &&
              folder_names(folder, names, error);
    list_sort(names);
    return ok;
}
