// The JSON file in which the runner describes a job to its program. See algorithm.ini(5).
#ifndef API_JOB_FILE_H
#define API_JOB_FILE_H

#include <jansson.h>

#include "tile.h"

#define JOB_FILE_VARIABLE "TILE_JOB"

#define JOB_KEY_FORMAT "format"
#define JOB_KEY_GRID "grid"
#define JOB_KEY_PARAMETERS "parameters"
#define JOB_KEY_INPUTS "inputs"
#define JOB_KEY_OUTPUTS "outputs"
#define JOB_KEY_ANCILLARY "ancillary"
#define JOB_KEY_MARGIN "margin"
#define JOB_KEY_NEIGHBOURS "neighbours"
#define JOB_KEY_MEMBERS "members"
#define JOB_KEY_OBSERVATION "observation" // a number that the members of one observation share
#define JOB_KEY_STEPS "steps"
#define JOB_KEY_PERIOD "period"
#define JOB_KEY_SCENE "scene"
#define JOB_KEY_TIME "time"
#define JOB_KEY_PROVENANCE "provenance"
// Only built-in programs get these two; see raster/pixel_cache.h.
#define JOB_KEY_CACHE "cache"
#define JOB_KEY_ADDS_TO_CACHE "adds_to_cache"

enum { JOB_FILE_FORMAT = 1 };

json_t *job_grid_pack(TileGrid grid);

#endif
