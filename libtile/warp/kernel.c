#include "warp/kernel.h"

#include <float.h>
#include <string.h>
#include <tgmath.h>

#include "base/cpu.h"

const char *const RESAMPLING_NAMES[RESAMPLE_COUNT] = {"nearest", "bilinear", "cubic", "average",
                                                      "mode"};

static const double LARGEST_REAL_FLOAT = 3.39e38;

// A box's edge this close to a source pixel's lies on it.
static const double EDGE_TOLERANCE = 1e-4;

// GDAL allows four single-precision steps. A nodata value near the end of the floats is often
// written with too few digits even for that.
double nodata_tolerance(const Plane *plane)
{
    double size = plane->has_nodata && isfinite(plane->nodata) ? fabs((double)plane->nodata) : 0;
    return size * (size > LARGEST_REAL_FLOAT ? 1 - LARGEST_REAL_FLOAT / FLT_MAX : 4 * FLT_EPSILON);
}

static inline double beside_float(double nodata, double tolerance, bool down)
{
    double step = fmax(1.25 * tolerance, FLT_MIN);
    down = fabs(nodata) > LARGEST_REAL_FLOAT ? nodata > 0 : down;
    return down ? nodata - step : nodata + step;
}

// Catmull-Rom, as gdalwarp's cubic.
static inline void cubic_weights(uint16_t fraction, double weights[4])
{
    double t = fraction / (double)FRACTION_ONE;
    weights[0] = t * (-1 + t * (2 - t)) / 2;
    weights[1] = 1 + t * t * (-5 + 3 * t) / 2;
    weights[2] = t * (1 + t * (4 - 3 * t)) / 2;
    weights[3] = t * t * (t - 1) / 2;
}

// One axis of a pixel's box, and the source pixels of the window that it touches.
typedef struct {
    double low, high;
    int first, end;
} Cover;

static inline Cover cover_of(const AxisPositions *axis, size_t at, double half, int start, int size)
{
    double centre = axis->whole[at] + axis->fraction[at] / (double)FRACTION_ONE + 0.5;
    Cover cover = {centre - half, centre + half, start, start + size};
    if (cover.low + EDGE_TOLERANCE > start)
        cover.first = (int)(cover.low + EDGE_TOLERANCE);
    if (cover.high - EDGE_TOLERANCE < cover.end)
        cover.end = (int)(cover.high - EDGE_TOLERANCE) + 1;
    return cover;
}

static inline Cover cover_across(const Run *run, size_t at)
{
    Rect window = run->window->rect;
    return cover_of(&run->positions->x, at, run->extents->x[at], window.left, window.width);
}

static inline Cover cover_down(const Run *run, size_t at)
{
    Rect window = run->window->rect;
    return cover_of(&run->positions->y, at, run->extents->y[at], window.top, window.height);
}

static inline double share_of(const Cover *cover, int pixel)
{
    return (cover->high < pixel + 1 ? cover->high : pixel + 1) -
           (cover->low > pixel ? cover->low : pixel);
}

#define JOINED(name, type) name##_##type
#define EXPANDED(name, type) JOINED(name, type)
#define NAMED(name) EXPANDED(name##_of, Sample)

// NOLINTBEGIN(readability-duplicate-include)
#define TYPE SAMPLE_UINT8
#define Sample uint8_t
#define Blend float
#define Whole int64_t
#define Real double
#include "warp/kernel_template.h"

#define TYPE SAMPLE_INT8
#define Sample int8_t
#define Blend float
#define Whole int64_t
#define Real double
#include "warp/kernel_template.h"

#define TYPE SAMPLE_UINT16
#define Sample uint16_t
#define Blend float
#define Whole int64_t
#define Real double
#include "warp/kernel_template.h"

#define TYPE SAMPLE_INT16
#define Sample int16_t
#define Blend float
#define Whole int64_t
#define Real double
#include "warp/kernel_template.h"

#define TYPE SAMPLE_UINT32
#define Sample uint32_t
#define Blend double
#define Whole int64_t
#define Real double
#include "warp/kernel_template.h"

#define TYPE SAMPLE_INT32
#define Sample int32_t
#define Blend double
#define Whole int64_t
#define Real double
#include "warp/kernel_template.h"

#define TYPE SAMPLE_UINT64
#define Sample uint64_t
#define Blend SampleValue
#define Whole SampleValue
#define Real SampleValue
#include "warp/kernel_template.h"

#define TYPE SAMPLE_INT64
#define Sample int64_t
#define Blend SampleValue
#define Whole SampleValue
#define Real SampleValue
#include "warp/kernel_template.h"

#define TYPE SAMPLE_FLOAT32
#define Sample float
#define Blend float
#define Whole double
#define Real double
#include "warp/kernel_template.h"

#define TYPE SAMPLE_FLOAT64
#define Sample double
#define Blend double
#define Whole double
#define Real double
#include "warp/kernel_template.h"
// NOLINTEND(readability-duplicate-include)

Kernel *kernel_for(Resampling resampling, SampleType type)
{
#define KERNELS(type, name)                                                                        \
    [type] = {nearest_of_##name, bilinear_of_##name, cubic_of_##name, average_of_##name,           \
              mode_of_##name},
    static Kernel *const kernels[][RESAMPLE_COUNT] = {EACH_SAMPLE_TYPE(KERNELS)};
    return kernels[type][resampling];
}
