// Random numbers from the kernel, which differ even between a process and its forks.
#ifndef BASE_RANDOM_H
#define BASE_RANDOM_H

#include <stdint.h>

uint32_t random_uint32(void);

#endif
