// One layer of a stack's members, as a series in time for each pixel. It is read by windows of
// rows, and worked on by blocks of pixels that lie side by side, each in a vector lane.
#ifndef SERIES_OBSERVATIONS_H
#define SERIES_OBSERVATIONS_H

#include "common/frame.h"

enum { LANES = 40, SECONDS_A_DAY = 86400 };

typedef float Lanes[LANES];

typedef struct ObservedPlane ObservedPlane;

typedef struct {
    int count;
    double *days;      // since the start of the job's period, in order
    double *years;     // the same times, as decimal years of the calendar
    const Tile *model; // the header of the oldest
    ObservedPlane *planes;
} Observations;

// Takes the members that have this input. Their input `clouds`, if any, hides pixels. The frame
// owns the result.
MUST_CHECK bool observations_open(Frame *frame, const char *name, Observations *observations);

// Fails if they are classes or flags, or azimuths.
MUST_CHECK bool observations_check_numbers(const Observations *observations, TileError *error);

typedef struct {
    const void *context;
    // Each thread has so many bytes for itself, which start as zeros.
    size_t scratch_bytes;
    // values[i] is observation i, with NaN where it has none. results[i] is for output i.
    void (*work)(const void *context, void *scratch, const Lanes *values, Lanes *const *results);
    Tile *const *outputs;
    int output_count;
} BlockWork;

// Fills the outputs. Where no observation has a value, they stay nodata.
MUST_CHECK bool observations_map(const Observations *observations, const BlockWork *work,
                                 TileError *error);

// How many rows of a stack to hold at once, if each takes so many bytes. It divides TILE_SIZE.
int window_rows_for(size_t row_bytes);

// Refuses a member's layer that cannot make one series with `model`.
MUST_CHECK bool layer_check_alike(const Tile *model, const Tile *header, const char *path,
                                  TileError *error);

#endif
