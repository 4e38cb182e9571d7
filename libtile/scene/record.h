// Scene records: the JSON that tile(5) describes. Needs no GDAL.
#ifndef SCENE_RECORD_H
#define SCENE_RECORD_H

#include <jansson.h>

#include "grid/archive.h"

enum { RECORD_FORMAT = 1 };

// *record is NULL if there is none. The caller frees it with json_decref.
MUST_CHECK bool scene_record_read(const Archive *archive, const SceneName *scene, Level level,
                                  json_t **record, TileError *error);

#endif
