// Finds what is installed beside the running program, in the build folder or under any prefix.
#ifndef BASE_INSTALL_H
#define BASE_INSTALL_H

#include "base/file.h"

// The path of something like "share/decitile/sensors" or "lib/decitile/algorithms".
MUST_CHECK bool install_path(const char *relative, char out[PATH_MAX], TileError *error);

#endif
