// Resampling. A pixel is valid when its nearest source pixel is; invalid source pixels have no
// weight; and only valid pixels are written. A blend is saturated when, and only when, a source
// pixel with weight in it is.
#ifndef WARP_KERNEL_H
#define WARP_KERNEL_H

#include "warp/azimuth.h"
#include "warp/extents.h"
#include "warp/histogram.h"
#include "warp/layout.h"

typedef enum {
    RESAMPLE_NEAREST,
    RESAMPLE_BILINEAR,
    RESAMPLE_CUBIC,
    RESAMPLE_AVERAGE,
    RESAMPLE_MODE,
    RESAMPLE_COUNT,                  // of those that have a kernel, and that a user can ask for
    RESAMPLE_WORST = RESAMPLE_COUNT, // for quality bands: see worst.h
    RESAMPLE_NAME_COUNT
} Resampling;

extern const char *const RESAMPLING_NAMES[RESAMPLE_NAME_COUNT];

// Where one band's results go.
typedef struct {
    bool has_nodata; // in the source and the result alike
    SampleValue nodata;
    void *pixels;
    uint8_t *mask; // NULL, or set to 1 for each pixel written
} Plane;

// A float this close to nodata is nodata.
double nodata_tolerance(const Plane *plane);

// What average and mode have seen of one pixel's box, which may be read in several windows.
typedef struct {
    bool is_valid;
    long double sum;
    double weight, saturated_weight;
    Histogram histogram;
    AzimuthBlend azimuths;
} KernelCounts;

// Some neighbouring pixels of one row.
typedef struct {
    const Layout *layout;
    const Window *window;
    const Positions *positions;
    size_t first, count; // in the positions
    size_t target;       // in the planes
    const Extents *extents;
    KernelCounts *tallies;       // one for each band
    bool is_opening, is_closing; // whether this window is the pixels' first, and their last
} KernelRun;

// False if memory ran out.
typedef bool Kernel(const KernelRun *run, int band, const Plane *plane);

Kernel *kernel_for(Resampling resampling, SampleType type);

// Follows the bilinear or average kernel on a band of azimuths, and writes again those pixels that
// it blended the long way round.
void kernel_wrap_azimuths(const KernelRun *run, Resampling resampling, int band,
                          const Plane *plane);

#endif
