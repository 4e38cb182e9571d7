#include "common/mapping.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

const void *mapping_open(const char *path, size_t size, TileError *error)
{
    void *bytes = MAP_FAILED;
    struct stat status;
    int file = open(path, O_RDONLY | O_CLOEXEC);
    bool is_open = file >= 0 && fstat(file, &status) == 0;
    if (is_open && (size_t)status.st_size != size)
        error_set(error, "%s: is damaged or from another version; make it again", path);
    else if (!is_open || (bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE, file, 0)) == MAP_FAILED)
        error_set_errno(error, "%s", path);
    if (file >= 0)
        close(file);
    return bytes == MAP_FAILED ? NULL : bytes;
}

void mapping_close(const void *bytes, size_t size)
{
    if (bytes)
        munmap((void *)bytes, size);
}
