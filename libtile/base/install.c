#include "base/install.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"

// A plug-in may lie anywhere, but the shared library that it loads is installed.
static const char *own_file(void)
{
    static const char ANCHOR = 0;
    Dl_info self;
    bool is_shared = dladdr(&ANCHOR, &self) && strstr(self.dli_fname, "/libtile.so");
    return is_shared ? self.dli_fname : "/proc/self/exe";
}

static bool find_prefix(char prefix[PATH_MAX], TileError *error)
{
    char shared[PATH_MAX];
    if (!realpath(own_file(), prefix))
        return fail_errno(error, "%s", own_file());
    while (path_up(prefix))
        if (path_format(shared, error, "%s/share/decitile", prefix) && file_exists(shared))
            return true;
    return fail(error, "share/decitile: not found above this program; link to it, do not copy it");
}

// The prefix is kept, since every job asks for several files.
bool install_path(const char *relative, char out[PATH_MAX], TileError *error)
{
    static _Thread_local char prefix[PATH_MAX];
    static _Thread_local bool is_found;
    is_found = is_found || find_prefix(prefix, error);
    return is_found && path_format(out, error, "%s/%s", prefix, relative);
}

void *install_load(const char *module, const char *function, TileError *error)
{
    char relative[PATH_MAX];
    char path[PATH_MAX];
    if (!path_format(relative, error, "lib/decitile/%s.so", module) ||
        !install_path(relative, path, error))
        return NULL;
    void *loaded = dlopen(path, RTLD_LAZY);
    void *found = loaded ? dlsym(loaded, function) : NULL;
    if (!found)
        error_set(error, "%s; install Decitile and its libraries again", dlerror());
    return found;
}

StringList search_path(const char *variable)
{
    StringList folders = {0};
    const char *text = getenv(variable);
    list_add_words(&folders, text ? text : "", ":");
    return folders;
}
