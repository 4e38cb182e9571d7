#include "archive/fence.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>
#include <uuid/uuid.h>

#include "archive/layout.h"
#include "base/file.h"
#include "base/refresh.h"
#include "base/text.h"

enum { MAX_REMOVALS = 10 };

#define TOKEN_CHARACTERS ASCII_DIGITS "abcdef-"

// What the catalogue holds is not trusted to name something that may be removed.
static bool names_an_attempt(const char *attempt)
{
    const char *slash = attempt + strspn(attempt, TOKEN_CHARACTERS);
    return slash > attempt && *slash == '/' && slash[1] &&
           strspn(slash + 1, ASCII_DIGITS) == strlen(slash + 1);
}

// Emptying it matters too: an NFS client finds a folder by a handle, which renaming leaves valid.
static bool take_away(const char *path, TileError *error)
{
    uuid_t random;
    char name[UUID_TEXT_SIZE];
    char aside[PATH_MAX];
    uuid_generate_random(random);
    uuid_unparse_lower(random, name);
    // With the slash, a file that another has just left at this name stays.
    char folder_only[PATH_MAX];
    if (!path_format(aside, error, "%s-%s", path, name) ||
        !path_format(folder_only, error, "%s/", path))
        return false;
    path_refresh(path);
    if (rename(folder_only, aside) != 0 && errno != ENOENT && errno != ENOTDIR)
        return fail_errno(error, "%s: cannot fence off this earlier attempt", path);
    // The attempt may still be adding files.
    for (int tries = 0; tries < MAX_REMOVALS && file_exists(aside); tries++)
        folder_remove(aside);
    return true;
}

bool fence_off(const Archive *archive, const char *attempt, TileError *error)
{
    char path[PATH_MAX];
    if (!names_an_attempt(attempt))
        return fail(error, "%.200s: is not the folder of an attempt", attempt);
    if (!path_format(path, error, "%s/" ARCHIVE_WORK_FOLDER "/%s", archive->root, attempt))
        return false;
    // An empty file takes the folder's name, so that the attempt cannot make the folder again.
    int blocker = -1;
    for (int tries = 0; blocker < 0 && tries < MAX_REMOVALS; tries++) {
        path_refresh(path);
        blocker = open(path, O_RDONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666);
        if (blocker < 0 && errno != EISDIR && errno != EEXIST && errno != ESTALE)
            break;
        if (blocker < 0 && !take_away(path, error))
            return false;
    }
    if (blocker >= 0)
        close(blocker);
    // A worker's folder is made once only, so if that is gone, its attempts are fenced already.
    return blocker >= 0 || errno == ENOENT ||
           fail_errno(error, "%s: cannot fence off this earlier attempt", path);
}

void fence_off_worker(const Archive *archive, const char *token)
{
    char path[PATH_MAX];
    TileError ignored;
    if (*token && strspn(token, TOKEN_CHARACTERS) == strlen(token) &&
        path_format(path, &ignored, "%s/" ARCHIVE_WORK_FOLDER "/%s", archive->root, token))
        take_away(path, &ignored);
}
