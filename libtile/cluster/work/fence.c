#include "cluster/work/fence.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <uuid/uuid.h>

#include "base/text.h"
#include "run/words.h"

// What the catalogue holds is not trusted to name something that may be removed.
static bool names_an_attempt(const char *folder)
{
    if (!text_starts_with(folder, ARCHIVE_WORK_FOLDER "/"))
        return false;
    const char *area = folder + strlen(ARCHIVE_WORK_FOLDER "/");
    const char *slash = area + strspn(area, ASCII_LETTERS_AND_DIGITS "-");
    return slash > area && *slash == '/' && slash[1] &&
           strspn(slash + 1, WORD_DIGITS) == strlen(slash + 1);
}

// Emptying it matters too: an NFS client finds a folder by a handle, which renaming leaves valid.
static bool take_away(const char *path, TileError *error)
{
    uuid_t random;
    char name[UUID_TEXT_SIZE];
    char aside[PATH_MAX];
    uuid_generate_random(random);
    uuid_unparse_lower(random, name);
    char folder_only[PATH_MAX];
    if (!path_format(aside, error, "%s-%s", path, name) ||
        !path_format(folder_only, error, "%s/", path))
        return false;
    if (rename(folder_only, aside) != 0 && errno != ENOENT && errno != ENOTDIR)
        return fail_errno(error, "%s: cannot fence off this earlier attempt", path);
    folder_remove(aside);
    return true;
}

bool fence_off(const Archive *archive, const char *folder, TileError *error)
{
    char path[PATH_MAX];
    if (!names_an_attempt(folder))
        return fail(error, "%.200s: is not the folder of an attempt", folder);
    if (!path_format(path, error, "%s/%s", archive->root, folder))
        return false;
    int stone = -1;
    while ((stone = open(path, O_RDONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666)) < 0 &&
           errno == EISDIR)
        if (!take_away(path, error))
            return false;
    if (stone >= 0)
        close(stone);
    // A worker's folder is made once only, so if that is gone, its attempts are fenced already.
    return stone >= 0 || errno == ENOENT ||
           fail_errno(error, "%s: cannot fence off this earlier attempt", path);
}
