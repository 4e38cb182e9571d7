// Large tables of which a job touches little, mapped in place of being read.
#ifndef COMMON_MAPPING_H
#define COMMON_MAPPING_H

#include "base/error.h"

// NULL if the file cannot be mapped or has another size.
const void *mapping_open(const char *path, size_t size, TileError *error);

// Harmless on NULL.
void mapping_close(const void *bytes, size_t size);

#endif
