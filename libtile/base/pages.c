#include "base/pages.h"

#include <malloc.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { HUGE_PAGE_BYTES = 2 << 20 };

// Glibc takes no larger block from the heap, whatever it is told.
enum { MAX_HEAP_BLOCK = 32 << 20 };

static bool are_plain;

void pages_keep_plain(void)
{
    are_plain = true;
}

static void *allocate_huge(size_t size)
{
    size = (size + HUGE_PAGE_BYTES - 1) / HUGE_PAGE_BYTES * HUGE_PAGE_BYTES;
    void *memory = aligned_alloc(HUGE_PAGE_BYTES, size);
    if (memory)
        madvise(memory, size, MADV_HUGEPAGE);
    return memory;
}

void pages_prepare_heap(void)
{
    mallopt(M_MMAP_THRESHOLD, MAX_HEAP_BLOCK);
    mallopt(M_TRIM_THRESHOLD, 2 * MAX_HEAP_BLOCK);
    // The advice stays with the heap's pages after the block is freed.
    size_t size = MAX_HEAP_BLOCK - 2 * HUGE_PAGE_BYTES;
    free(allocate_huge(size));
    are_plain = true;
}

void *pages_allocate(size_t size)
{
    return are_plain || size < HUGE_PAGE_BYTES / 4 ? malloc(size) : allocate_huge(size);
}
