#include "sensor/sensor_files.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/install.h"
#include "base/text.h"
#include "base/text_buffer.h"

bool sensor_file_locate(const char *name, char path[PATH_MAX], TileError *error)
{
    char folder[PATH_MAX];
    StringList folders = search_path(SENSOR_PATH_VARIABLE);
    bool is_found = false;
    for (size_t i = 0; !is_found && i < folders.count; i++)
        is_found =
            text_format(path, PATH_MAX, "%s/%s", folders.items[i], name) && file_exists(path);
    list_free(&folders);
    if (is_found)
        return true;
    if (!install_path(INSTALLED_SENSORS, folder, error) ||
        !path_format(path, error, "%s/%s", folder, name))
        return false;
    return file_exists(path) ||
           fail(error,
                "%s: not found; put one on $" SENSOR_PATH_VARIABLE ", as response(5) describes",
                name);
}

// A program that cannot do without the file says so itself.
bool sensor_file_fingerprint(const char *name, Fingerprint *print, TileError *error)
{
    char path[PATH_MAX];
    TileError absence;
    *print = (Fingerprint){0};
    return !sensor_file_locate(name, path, &absence) || fingerprint_add_file(print, path, error);
}

static void add_if_overridden(const char *folder, const char *name, Fingerprint *print)
{
    char path[PATH_MAX];
    TileError ignored;
    Fingerprint installed = {0};
    Fingerprint used = {0};
    if (path_format(path, &ignored, "%s/%s", folder, name) &&
        fingerprint_add_file(&installed, path, &ignored) &&
        sensor_file_fingerprint(name, &used, &ignored) && used.hash != installed.hash) {
        fingerprint_add_text(print, name);
        fingerprint_add_print(print, used);
    }
}

void sensor_files_add_overrides(const char *extension, Fingerprint *print)
{
    char folder[PATH_MAX];
    TileError ignored;
    if (!getenv(SENSOR_PATH_VARIABLE) || !install_path(INSTALLED_SENSORS, folder, &ignored))
        return;
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, NULL, versionsort);
    for (int i = 0; i < count; i++) {
        const char *dot = strrchr(entries[i]->d_name, '.');
        if (dot && strcmp(dot + 1, extension) == 0)
            add_if_overridden(folder, entries[i]->d_name, print);
        free(entries[i]);
    }
    free(entries);
}

void sensor_files_add_stamp(Fingerprint *print)
{
    char installed[PATH_MAX];
    StringList folders = search_path(SENSOR_PATH_VARIABLE);
    if (install_path(INSTALLED_SENSORS, installed, &(TileError){0}))
        list_add(&folders, installed);
    for (size_t i = 0; i < folders.count; i++)
        fingerprint_add_tree(print, folders.items[i], 1);
    list_free(&folders);
}

char *sensor_path_absolute(void)
{
    StringList folders = search_path(SENSOR_PATH_VARIABLE);
    TextBuffer text = {0};
    for (size_t i = 0; i < folders.count; i++) {
        char absolute[PATH_MAX];
        const char *folder = folders.items[i];
        buffer_add(&text, "%s%s", i > 0 ? ":" : "",
                   folder[0] != '/' && realpath(folder, absolute) ? absolute : folder);
    }
    list_free(&folders);
    return buffer_take(&text);
}
