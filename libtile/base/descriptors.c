#include "base/descriptors.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdalign.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

// The number of close_range, which the headers of Linux 4.18 lack.
enum { CLOSE_RANGE = 436 };
enum { LISTING_BYTES = 2048 };

// This avoids readdir, which allocates. A descriptor that stayed open could keep a lock for ever,
// so a failure ends the process.
static void close_listed_from(int first)
{
    // Closing one makes room for the folder, even if the process is at its limit.
    close(first);
    int folder = open("/proc/self/fd", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    alignas(struct dirent64) char listing[LISTING_BYTES];
    long size = 0;
    while ((size = syscall(SYS_getdents64, folder, listing, sizeof listing)) > 0) {
        for (long at = 0; at < size;) {
            const struct dirent64 *entry = (const void *)(listing + at);
            int descriptor = (int)strtol(entry->d_name, NULL, 10);
            if (entry->d_name[0] != '.' && descriptor >= first && descriptor != folder)
                close(descriptor);
            at += entry->d_reclen;
        }
    }
    if (size < 0)
        abort();
    close(folder);
}

void descriptors_close_from(int first)
{
    // The call came with Linux 5.9.
    if (syscall(CLOSE_RANGE, first, ~0U, 0) != 0)
        close_listed_from(first);
}
