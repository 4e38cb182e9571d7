#include "archive/stamps.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "archive/ancillary.h"
#include "archive/layout.h"
#include "archive/stored.h"
#include "base/array.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/refresh.h"
#include "base/text.h"
#include "base/text_buffer.h"

typedef struct {
    int day;
    Fingerprint stamp;
    char *pending; // the file's name, until its status has been added to the stamp
} FileStamp;

struct FolderStamps {
    FileStamp *files; // by day
    size_t count;
    char *path;
    bool is_unreadable;
    ArchiveStamps *owner;
};

static int day_in_name(const char *name)
{
    const char *sensor = strchr(name, '_');
    const char *date = sensor ? strchr(sensor + 1, '_') : NULL;
    return date ? (int)strtol(date + 1, NULL, 10) : -1;
}

static int compare_days(const void *a, const void *b)
{
    int first = ((const FileStamp *)a)->day;
    int second = ((const FileStamp *)b)->day;
    return (first > second) - (first < second);
}

// A folder that cannot be read may hold anything, so its stamp must equal no earlier one.
static void add_unknown(Fingerprint *print)
{
    double now = clock_seconds();
    fingerprint_add(print, &now, sizeof now);
}

static void read_folder(const char *path, bool takes_status, FolderStamps *folder)
{
    path_refresh(path);
    DIR *entries = opendir(path);
    folder->is_unreadable = !entries && errno != ENOENT && errno != ENOTDIR;
    if (!entries)
        return;
    for (const struct dirent *entry; (entry = readdir(entries));) {
        if (entry->d_name[0] == '.')
            continue;
        FileStamp *file = ARRAY_APPEND(folder->files, folder->count);
        *file = (FileStamp){day_in_name(entry->d_name), .stamp = {entry->d_ino}};
        fingerprint_add_text(&file->stamp, entry->d_name);
        if (takes_status)
            file->pending = text_copy(entry->d_name);
    }
    closedir(entries);
    if (folder->count > 1)
        qsort(folder->files, folder->count, sizeof *folder->files, compare_days);
}

static FolderStamps *find_folder(ArchiveStamps *stamps, const char *path, bool takes_status)
{
    const uint64_t *known = key_map_find(&stamps->by_folder, path);
    if (known)
        return stamps->folders[*known];
    FolderStamps *folder = NEW(FolderStamps);
    *folder = (FolderStamps){.path = text_copy(path), .owner = stamps};
    key_map_set(&stamps->by_folder, path, stamps->count);
    *(FolderStamps **)array_append(&stamps->folders, &stamps->count, sizeof(FolderStamps *)) =
        folder;
    read_folder(path, takes_status, folder);
    return folder;
}

static FolderStamps *folder_of(ArchiveStamps *stamps, const StoredFile *file)
{
    char path[PATH_MAX] = "";
    if (stored_path(stamps->archive, file, path, &(TileError){0}))
        path_up(path);
    return find_folder(stamps, path, !stored_is_cut_tile(file));
}

FolderStamps *stamps_of_cell(ArchiveStamps *stamps, const char *collection, Cell cell)
{
    StoredFile any = stored_tile(collection, &(TileName){.cell = cell});
    return folder_of(stamps, &any);
}

// The last folder stays open, since walking each file's whole path costs more than its status.
static int descriptor_of(const FolderStamps *folder)
{
    ArchiveStamps *stamps = folder->owner;
    if (stamps->open_folder != folder) {
        if (stamps->open_folder)
            close(stamps->descriptor);
        stamps->open_folder = folder;
        stamps->descriptor = open(folder->path, O_PATH | O_DIRECTORY | O_CLOEXEC);
    }
    return stamps->descriptor;
}

static uint64_t stamp_of(const FolderStamps *folder, FileStamp *file)
{
    struct stat status;
    if (file->pending && fstatat(descriptor_of(folder), file->pending, &status, 0) == 0)
        fingerprint_add_print(&file->stamp, fingerprint_of_status(&status));
    free(file->pending);
    file->pending = NULL;
    return file->stamp.hash;
}

// The stamps are summed, since a folder lists its files in no fixed order.
void stamps_add_days(FolderStamps *folder, DayRange days, Fingerprint *print)
{
    size_t first = 0;
    for (size_t end = folder->count; first < end;) {
        size_t middle = first + (end - first) / 2;
        if (folder->files[middle].day < days.first)
            first = middle + 1;
        else
            end = middle;
    }
    Fingerprint sum = {0};
    if (folder->is_unreadable)
        add_unknown(&sum);
    for (size_t i = first; i < folder->count && folder->files[i].day <= days.last; i++)
        sum.hash += stamp_of(folder, &folder->files[i]);
    fingerprint_add_print(print, sum);
}

static FolderStamps *withdrawals(ArchiveStamps *stamps)
{
    char path[PATH_MAX];
    text_format(path, sizeof path, "%s/" WITHDRAWN_FOLDER, stamps->archive->root);
    return find_folder(stamps, path, false);
}

void stamps_add_withdrawals(ArchiveStamps *stamps, Fingerprint *print)
{
    stamps_add_days(withdrawals(stamps), (DayRange){0, INT32_MAX}, print);
}

void stamps_add_scenes(ArchiveStamps *stamps, DayRange days, Fingerprint *print)
{
    enum { DECEMBER = 12, TO_JANUARY = 89 };
    for (int month = days.first / 100; month <= days.last / 100;
         month += month % 100 == DECEMBER ? TO_JANUARY : 1) {
        StoredFile any = stored_record(&(SceneName){.day = month ? month * 100 + 1 : 0}, 0);
        stamps_add_days(folder_of(stamps, &any), days, print);
    }
    stamps_add_days(withdrawals(stamps), days, print);
}

static StringList names_in(const char *folder, Fingerprint *print)
{
    StringList names = {0};
    if (!folder_names(folder, &names, &(TileError){0}))
        add_unknown(print);
    return names;
}

void stamps_add_id(ArchiveStamps *stamps, const char *id, Fingerprint *print)
{
    char part[ID_SIZE + 2];
    char path[PATH_MAX];
    const char *root = stamps->archive->root;
    text_format(part, sizeof part, "_%s_", id);
    text_format(path, sizeof path, "%s/" ARCHIVE_SCENES_FOLDER, root);
    StringList months = names_in(path, print);
    Fingerprint sum = {0};
    for (size_t month = 0; month < months.count; month++) {
        char folder[PATH_MAX];
        text_format(folder, sizeof folder, "%s/" ARCHIVE_SCENES_FOLDER "/%s", root,
                    months.items[month]);
        StringList names = names_in(folder, print);
        for (size_t i = 0; i < names.count; i++) {
            Fingerprint file = {0};
            if (strstr(names.items[i], part) &&
                text_format(path, sizeof path, "%s/%s", folder, names.items[i]))
                fingerprint_add_status(&file, path);
            sum.hash += file.hash;
        }
        list_free(&names);
    }
    list_free(&months);
    fingerprint_add_print(print, sum);
}

void stamps_add_cut_defaults(ArchiveStamps *stamps, Fingerprint *print)
{
    stamps_add_id(stamps, DEM_ID, print);
    stamps_add_id(stamps, REFERENCE_ID, print);
}

void stamps_free(ArchiveStamps *stamps)
{
    for (size_t i = 0; i < stamps->count; i++) {
        for (size_t file = 0; file < stamps->folders[i]->count; file++)
            free(stamps->folders[i]->files[file].pending);
        free(stamps->folders[i]->files);
        free(stamps->folders[i]->path);
        free(stamps->folders[i]);
    }
    if (stamps->open_folder)
        close(stamps->descriptor);
    free(stamps->folders);
    key_map_free(&stamps->by_folder);
    *stamps = (ArchiveStamps){0};
}
