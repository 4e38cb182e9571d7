// Finds a sensor's files along the search path.
#include "sensor/sensor.h"

#include <ctype.h>
#include <dirent.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/file.h"
#include "base/install.h"
#include "base/text.h"
#include "base/text_buffer.h"
#include "sensor/sensor_files.h"

typedef struct {
    char satellite[SHORT_FIELD_SIZE], name[SHORT_FIELD_SIZE];
    char *path;
} SensorFile;

// In the order in which they are read: the installed ones first.
typedef struct {
    SensorFile *files;
    size_t count;
} SensorFiles;

static const Sensor BLANK = {.level = NO_LEVEL, .part_count = 1, .saturation = NAN};

static void canonical_name(const char *text, char out[SHORT_FIELD_SIZE])
{
    name_keep_field(text, out, SHORT_FIELD_SIZE);
    for (; *out; out++)
        *out = (char)toupper((unsigned char)*out);
}

static int is_sensor_file(const struct dirent *entry)
{
    return entry->d_name[0] != '.' && strchr(entry->d_name, '_') &&
           text_ends_with_any_case(entry->d_name, ".ini");
}

static bool add_file(SensorFiles *found, const char *folder, char *name, TileError *error)
{
    SensorFile *file = ARRAY_APPEND(found->files, found->count);
    char path[PATH_MAX];
    if (!path_format(path, error, "%s/%s", folder, name))
        return false;
    *strrchr(name, '.') = '\0';
    canonical_name(strsep(&name, "_"), file->satellite);
    canonical_name(name, file->name);
    file->path = text_copy(path);
    return true;
}

static bool list_folder(const char *folder, SensorFiles *found, TileError *error)
{
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, is_sensor_file, alphasort);
    bool ok = count >= 0 || fail_errno(error, "%s: cannot look for sensor files there", folder);
    for (int i = 0; i < count; i++) {
        ok = ok && add_file(found, folder, entries[i]->d_name, error);
        free(entries[i]);
    }
    free(entries);
    return ok;
}

static bool list_files(SensorFiles *found, TileError *error)
{
    char installed[PATH_MAX];
    if (!install_path(INSTALLED_SENSORS, installed, error) || !list_folder(installed, found, error))
        return false;
    StringList folders = search_path(SENSOR_PATH_VARIABLE);
    bool ok = true;
    for (size_t i = folders.count; ok && i > 0; i--)
        ok = list_folder(folders.items[i - 1], found, error);
    list_free(&folders);
    return ok || fail_within(error, SENSOR_PATH_VARIABLE);
}

static void free_files(SensorFiles *found)
{
    for (size_t i = 0; i < found->count; i++)
        free(found->files[i].path);
    free(found->files);
}

static bool is_file_of(const SensorFile *file, const SensorFile *wanted)
{
    return strcmp(file->satellite, wanted->satellite) == 0 && strcmp(file->name, wanted->name) == 0;
}

static bool check_roles(const Sensor *sensor, const char *path, TileError *error)
{
    for (size_t i = 0; i < sensor->band_count; i++) {
        const SensorBand *band = &sensor->bands[i];
        for (const SensorBand *other = sensor->bands; other < band; other++)
            if (band->role[0] && strcmp(band->role, other->role) == 0)
                return fail(error, "%s: bands %s and %s both have the role %s; give it to one",
                            path, other->name, band->name, band->role);
    }
    return sensor->band_count > 0 ||
           fail(error, "%s: has no [band NAME] section; see sensor.ini(5)", path);
}

static bool read_files_of(const SensorFiles *found, const SensorFile *wanted, Sensor *sensor,
                          TileError *error)
{
    const SensorFile *last = NULL;
    for (size_t i = 0; i < found->count; i++) {
        if (!is_file_of(&found->files[i], wanted))
            continue;
        last = &found->files[i];
        if (!sensor_read_file(last->path, sensor, error))
            return false;
    }
    if (!last)
        return true;
    memcpy(sensor->satellite, last->satellite, sizeof sensor->satellite);
    memcpy(sensor->name, last->name, sizeof sensor->name);
    if (sensor->stack_count == 0)
        for (; sensor->stack_count < sensor->band_count; sensor->stack_count++)
            sensor->stack[sensor->stack_count] = sensor->stack_count;
    return check_roles(sensor, last->path, error);
}

static bool answers_to(const char *name, const char *aliases, const char *wanted)
{
    char words[ALIASES_SIZE];
    text_format(words, sizeof words, "%s", aliases);
    for (char *rest = words, *word; (word = strsep(&rest, " \t,"));) {
        char alias[SHORT_FIELD_SIZE];
        canonical_name(word, alias);
        if (alias[0] && strcmp(alias, wanted) == 0)
            return true;
    }
    return strcmp(name, wanted) == 0;
}

// A mistake in another sensor's file must not stop this one, so errors wait for a match.
static bool find_by_alias(const SensorFiles *found, const SensorFile *wanted, Sensor *sensor,
                          TileError *error)
{
    for (size_t i = 0; i < found->count; i++) {
        const SensorFile *file = &found->files[i];
        bool ok = read_files_of(found, file, sensor, error);
        if (answers_to(file->satellite, sensor->satellite_aliases, wanted->satellite) &&
            answers_to(file->name, sensor->aliases, wanted->name))
            return ok;
        sensor_free(sensor);
    }
    return true;
}

bool sensor_find(const char *satellite, const char *name, Sensor *sensor, TileError *error)
{
    *sensor = BLANK;
    SensorFile wanted = {0};
    canonical_name(satellite, wanted.satellite);
    canonical_name(name, wanted.name);
    SensorFiles found = {0};
    bool ok = list_files(&found, error) && read_files_of(&found, &wanted, sensor, error) &&
              (sensor_is_known(sensor) || find_by_alias(&found, &wanted, sensor, error));
    free_files(&found);
    return ok;
}

bool sensor_require(const char *satellite, const char *name, const char *label, Sensor *sensor,
                    TileError *error)
{
    SensorFile wanted = {0};
    canonical_name(satellite, wanted.satellite);
    canonical_name(name, wanted.name);
    return sensor_find(satellite, name, sensor, error) &&
           (sensor_is_known(sensor) ||
            fail(error,
                 "%s: unknown camera %s of satellite %s; describe it in %s_%s.ini, in a folder "
                 "on $" SENSOR_PATH_VARIABLE " (see sensor.ini(5))",
                 label, name, satellite, wanted.satellite, wanted.name));
}

bool sensor_exists(const char *satellite, const char *name)
{
    Sensor sensor;
    TileError unwanted;
    bool exists = sensor_find(satellite, name, &sensor, &unwanted) && sensor_is_known(&sensor);
    sensor_free(&sensor);
    return exists;
}

bool sensor_is_of_satellite(const Sensor *sensor, const char *typed)
{
    char wanted[SHORT_FIELD_SIZE];
    canonical_name(typed, wanted);
    return answers_to(sensor->satellite, sensor->satellite_aliases, wanted);
}

bool sensor_is_called(const Sensor *sensor, const char *typed)
{
    char wanted[SHORT_FIELD_SIZE];
    canonical_name(typed, wanted);
    return answers_to(sensor->name, sensor->aliases, wanted);
}

bool sensor_visit_all(SensorVisitor *visitor, void *context, TileError *error)
{
    SensorFiles found = {0};
    bool ok = list_files(&found, error);
    for (size_t i = 0; ok && i < found.count; i++) {
        Sensor sensor = BLANK;
        TileError ignored;
        if (read_files_of(&found, &found.files[i], &sensor, &ignored))
            ok = visitor(context, &sensor, error);
        sensor_free(&sensor);
    }
    free_files(&found);
    return ok;
}

void sensor_free(Sensor *sensor)
{
    free(sensor->bands);
    free(sensor->gains);
    *sensor = BLANK;
}

bool sensor_is_known(const Sensor *sensor)
{
    return sensor->satellite[0] != '\0';
}

// Providers write band 8 as B8 or B08.
const char *sensor_band_number(const char *name)
{
    if (toupper((unsigned char)name[0]) == 'B' && isdigit((unsigned char)name[1]))
        name++;
    return name + (name[0] == '0' && name[1]);
}

const SensorBand *sensor_band(const Sensor *sensor, const char *name)
{
    for (size_t i = 0; i < sensor->band_count; i++)
        if (strcasecmp(sensor_band_number(sensor->bands[i].name), sensor_band_number(name)) == 0)
            return &sensor->bands[i];
    for (size_t i = 0; name[0] && i < sensor->band_count; i++)
        if (strcasecmp(sensor->bands[i].role, name) == 0)
            return &sensor->bands[i];
    return NULL;
}

Level sensor_level(const Sensor *sensor, const SensorBand *band)
{
    return band->level == NO_LEVEL ? sensor->level : band->level;
}
