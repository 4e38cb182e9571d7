// Large buffers that are reached all over. In huge pages, they do not overrun the TLB.
#ifndef BASE_PAGES_H
#define BASE_PAGES_H

#include <stddef.h>

// As malloc.
void *pages_allocate(size_t size);

#endif
