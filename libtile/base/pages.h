// Large buffers, in huge pages: they cost one page fault in place of hundreds, and spare the TLB.
#ifndef BASE_PAGES_H
#define BASE_PAGES_H

#include <stddef.h>

// Works as malloc does.
void *pages_allocate(size_t size);

// Prepares the heap of a short-lived program that fills and frees large buffers: its start lies in
// huge pages, and what is freed is used again, since the kernel would clear every new page.
void pages_prepare_heap(void);

// Makes pages_allocate use plain malloc. A server needs that, since aligned blocks leave holes in
// its heap. Call it before any thread starts.
void pages_keep_plain(void);

#endif
