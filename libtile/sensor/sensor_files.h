// The files about a sensor that algorithms read, such as its spectral response. See response(5).
#ifndef SENSOR_SENSOR_FILES_H
#define SENSOR_SENSOR_FILES_H

#include <limits.h>

#include "base/error.h"
#include "base/fingerprint.h"

#define SENSOR_PATH_VARIABLE "TILE_SENSOR_PATH"
#define INSTALLED_SENSORS "share/decitile/sensors"

// Finds a file such as GF1_WFV1.response on $TILE_SENSOR_PATH, or else among those installed.
MUST_CHECK bool sensor_file_locate(const char *name, char path[PATH_MAX], TileError *error);

// Of the content of the file that sensor_file_locate finds, or of its absence.
MUST_CHECK bool sensor_file_fingerprint(const char *name, Fingerprint *print, TileError *error);

// Adds those files with this extension that stand in for an installed one with other content.
void sensor_files_add_overrides(const char *extension, Fingerprint *print);

// Adds what changes when any file about a sensor does. No file is read for it.
void sensor_files_add_stamp(Fingerprint *print);

// $TILE_SENSOR_PATH for a program that starts in another folder. The caller frees it.
char *sensor_path_absolute(void);

#endif
