// Reads the values of tiles at sites. See tilesample(1).
#ifndef DELIVER_SAMPLING_H
#define DELIVER_SAMPLING_H

#include "base/utc.h"
#include "deliver/visits.h"

enum { LABEL_SIZE = 64, ANY_DAYS = -1 };

typedef enum { CALIBRATE_NONE, CALIBRATE_RADIANCE, CALIBRATE_TOA, CALIBRATE_COUNT } Calibration;

typedef struct {
    int window;
    int days; // how far a scene's date may be from a site's, or ANY_DAYS
    Calibration calibration;
    int jobs;
} SamplingRequest;

// Of the valid pixels.
typedef struct {
    int64_t count;
    double mean, least, most;
    double squares; // the sum of squared differences from the mean
} Statistics;

// What a tile's values are, once any calibration is applied.
typedef struct {
    char time[UTC_TEXT_SIZE], role[LABEL_SIZE], quantity[LABEL_SIZE], units[LABEL_SIZE];
    bool is_provisional, is_classes, is_single_precision;
} TileFacts;

// One site in one band of one scene.
typedef struct {
    const Visit *visit;
    const ListedTile *tile;
    const TileFacts *facts;
    Statistics statistics;
    bool failed;
} Reading;

typedef struct {
    Reading *readings; // by site, then by date and time
    size_t count;
    TileFacts *facts;
    Visits visits;
} Sampling;

// A tile that cannot be read is reported, and the readings that need it are marked as failed.
// Free the sampling also after a failure.
MUST_CHECK bool sampling_run(const SamplingRequest *request, const Sites *sites, TileList *list,
                             Sampling *sampling, TileError *error);

void sampling_free(Sampling *sampling);

// How many days after the site's date the scene was acquired. Both dates must be known.
int days_after_site(const Site *site, const ListedTile *tile);

#endif
