// Scene records: the JSON that tile(5) describes. Needs no GDAL.
#ifndef SCENE_RECORD_H
#define SCENE_RECORD_H

#include <jansson.h>

#include "base/fingerprint.h"
#include "grid/archive.h"

enum { RECORD_FORMAT = 1 };

#define RECORD_JSON_FLAGS (JSON_COMPACT | JSON_SORT_KEYS | JSON_REAL_PRECISION(12))

// Adds the file's bytes to *print, unless that is NULL. The caller frees the result with
// json_decref.
json_t *scene_record_load(const char *path, Fingerprint *print, TileError *error);

// The same by address. *record is NULL if there is none.
MUST_CHECK bool scene_record_read(const Archive *archive, const SceneName *scene, Level level,
                                  json_t **record, TileError *error);

#endif
