// INI files as people type them: manifests and sensor definitions.
#ifndef BASE_INI_FILE_H
#define BASE_INI_FILE_H

#include "base/error.h"

// Takes one "key = value" line, as typed but trimmed. Its error gains the file and line.
typedef bool SettingHandler(void *context, const char *section, const char *key, const char *value,
                            TileError *error);

// Comments are whole lines that start with # or ;. Lines may be indented, and do not continue.
// A colon may stand for the equals sign, and what follows a section's bracket is ignored.
// Files are UTF-8, of 1 MB at most.
MUST_CHECK bool ini_file_read(const char *path, SettingHandler *handler, void *context,
                              TileError *error);

// Does the same for `size` bytes in memory; `path` is only for messages.
MUST_CHECK bool ini_file_parse(const char *path, const char *text, size_t size,
                               SettingHandler *handler, void *context, TileError *error);

#endif
