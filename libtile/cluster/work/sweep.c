#include "cluster/work/sweep.h"

#include <dirent.h>
#include <uuid/uuid.h>

#include "base/text.h"
#include "cluster/work/fence.h"
#include "grid/work.h"
#include "run/words.h"

static json_t *list_areas(const Archive *archive)
{
    char folder[PATH_MAX];
    text_format(folder, sizeof folder, "%s/" ARCHIVE_WORK_FOLDER, archive->root);
    json_t *names = json_array();
    DIR *listing = opendir(folder);
    if (!listing)
        return names;
    uuid_t parsed;
    for (const struct dirent *entry; (entry = readdir(listing));)
        if (uuid_parse(entry->d_name, parsed) == 0)
            json_array_append_new(names, json_string(entry->d_name));
    closedir(listing);
    return names;
}

bool sweep_workers(Queue *queue, const Archive *archive, TileError *error)
{
    work_areas_sweep(archive);
    json_t *areas = list_areas(archive);
    // One is the caller's own.
    json_t *ended =
        json_array_size(areas) > 1 ? queue_ended_workers(queue, areas, error) : json_array();
    for (size_t i = 0; words_at(ended, i); i++)
        fence_off_worker(archive, words_at(ended, i));
    bool ok = ended != NULL;
    json_decref(ended);
    json_decref(areas);
    return ok;
}
