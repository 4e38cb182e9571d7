#include "remote/vsi.h"

#include <cpl_conv.h>
#include <cpl_string.h>
#include <cpl_vsi.h>
#include <pthread.h>
#include <sys/param.h>

#include "base/memory.h"
#include "remote/file.h"

typedef struct {
    RemoteFile *file;
    uint64_t size, position;
    bool is_at_end;
} RemoteHandle;

// GDAL passes the name without its prefix.
static RemoteFile *find_present(const char *name, int64_t *size)
{
    TileError error;
    RemoteFile *file = remote_find(CPLSPrintf(VSI_PREFIX "%s", name));
    return file && remote_size(file, size, &error) && *size >= 0 ? file : NULL;
}

static int stat_file(void *unused, const char *name, VSIStatBufL *status, int flags)
{
    (void)unused, (void)flags;
    int64_t size = 0;
    if (!find_present(name, &size))
        return -1;
    *status = (VSIStatBufL){.st_mode = S_IFREG, .st_size = size};
    return 0;
}

// With this empty list, GDAL looks for no sidecars.
static char **list_siblings(void *unused, const char *name)
{
    (void)unused, (void)name;
    return CPLCalloc(1, sizeof(char *));
}

static void *open_file(void *unused, const char *name, const char *access)
{
    (void)unused;
    int64_t size = 0;
    RemoteFile *file = strpbrk(access, "wa+") ? NULL : find_present(name, &size);
    RemoteHandle *handle = file ? NEW(RemoteHandle) : NULL;
    if (handle)
        *handle = (RemoteHandle){.file = file, .size = (uint64_t)size};
    return handle;
}

static vsi_l_offset tell(void *handle)
{
    return ((const RemoteHandle *)handle)->position;
}

static int seek(void *context, vsi_l_offset offset, int whence)
{
    RemoteHandle *handle = context;
    handle->position = offset + (whence == SEEK_END   ? handle->size
                                 : whence == SEEK_CUR ? handle->position
                                                      : 0);
    handle->is_at_end = false;
    return 0;
}

static size_t read_items(void *context, void *bytes, size_t item_size, size_t count)
{
    RemoteHandle *handle = context;
    TileError error;
    size_t size = MIN(item_size * count, handle->size - MIN(handle->position, handle->size));
    handle->is_at_end = size < item_size * count;
    if (size == 0 || !remote_read(handle->file, (int64_t)handle->position, size, bytes, &error))
        return 0;
    handle->position += size;
    return size / item_size;
}

static int is_at_end(void *handle)
{
    return ((const RemoteHandle *)handle)->is_at_end;
}

static int close_file(void *handle)
{
    free(handle);
    return 0;
}

static void install(void)
{
    VSIFilesystemPluginCallbacksStruct *callbacks = VSIAllocFilesystemPluginCallbacksStruct();
    callbacks->stat = stat_file;
    callbacks->sibling_files = list_siblings;
    callbacks->open = open_file;
    callbacks->tell = tell;
    callbacks->seek = seek;
    callbacks->read = read_items;
    callbacks->eof = is_at_end;
    callbacks->close = close_file;
    VSIInstallPluginHandler(VSI_PREFIX, callbacks);
    VSIFreeFilesystemPluginCallbacksStruct(callbacks);
}

void vsi_install(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, install);
}
