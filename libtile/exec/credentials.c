#include "exec/credentials.h"

#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "base/file.h"
#include "base/ini_file.h"
#include "base/install.h"
#include "base/spawn.h"
#include "base/text.h"

#define CATALOG_VARIABLE "TILE_CATALOG"

// Scripts keep the address under other names too, as in TILEWORK_OPTIONS or SUDO_COMMAND. One with
// no login in it may be as short as a database's name, which harmless values would match.
static bool holds_login(const char *variable, const char *address)
{
    return address && strpbrk(address, "@=") && strstr(variable, address);
}

static bool note_variable(void *starts, const char *section, const char *key, const char *value,
                          TileError *error)
{
    (void)section, (void)error;
    if (text_ends_with_any_case(key, "_variable"))
        list_add_format(starts, "%s=", value);
    return true;
}

// Gives "NAME=" for each variable that a provider file names. The files are read here, since
// net/providers.h would make every run load libcurl. The cutter reports a file that is wrong.
static StringList read_provider_variables(void)
{
    char installed[PATH_MAX];
    StringList starts = {0};
    StringList folders = search_path("TILE_PROVIDER_PATH");
    if (install_path("share/decitile/providers", installed, &(TileError){0}))
        list_add(&folders, installed);
    for (size_t i = 0; i < folders.count; i++) {
        StringList paths = folder_paths(folders.items[i]);
        for (size_t at = 0; at < paths.count; at++)
            if (text_ends_with_any_case(paths.items[at], ".ini"))
                (void)!ini_file_read(paths.items[at], note_variable, &starts, &(TileError){0});
        list_free(&paths);
    }
    list_free(&folders);
    return starts;
}

// These are for the cutter alone; see decitile-stac(7) and provider.ini(5).
static bool is_for_providers(const char *variable)
{
    static StringList starts;
    if (starts.count == 0) {
        starts = read_provider_variables();
        list_add_words(
            &starts,
            "AWS_SECRET_ACCESS_KEY= AWS_ACCESS_KEY_ID= AWS_SESSION_TOKEN= CDSE_ EARTHDATA_", " ");
    }
    for (size_t i = 0; i < starts.count; i++)
        if (text_starts_with(variable, starts.items[i]))
            return true;
    return false;
}

static bool is_for_catalog(const char *variable)
{
    return text_starts_with(variable, "PG") || text_starts_with(variable, CATALOG_VARIABLE "=") ||
           holds_login(variable, getenv(CATALOG_VARIABLE));
}

static bool is_credential(const char *variable)
{
    return is_for_catalog(variable) || is_for_providers(variable);
}

// /proc shows the texts that the process started with. setenv puts a copy in the text's place.
void credentials_conceal(void)
{
    for (size_t i = 0; environ[i]; i++) {
        char *original = environ[i];
        char *equals = strchr(original, '=');
        char *name = equals && is_credential(original)
                         ? strndup(original, (size_t)(equals - original))
                         : NULL;
        if (name && setenv(name, equals + 1, true) == 0 && environ[i] != original)
            memset(original, 0, strlen(original));
        free(name);
    }
}

void credentials_guard_memory(void)
{
    bool holds_any = false;
    for (char **variable = environ; *variable; variable++)
        holds_any |= is_credential(*variable);
    if (holds_any)
        prctl(PR_SET_DUMPABLE, 0);
}

StringList credentials_strip_environment(void)
{
    return environment_copy(is_credential);
}

StringList credentials_environment_for_cutter(void)
{
    return environment_copy(is_for_catalog);
}
