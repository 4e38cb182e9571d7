#include "warp/kernel.h"

#include <float.h>
#include <string.h>
#include <sys/param.h>
#include <tgmath.h>

#include "base/cpu.h"
#include "warp/fill.h"
#include "warp/taps.h"

const char *const RESAMPLING_NAMES[RESAMPLE_NAME_COUNT] = {"nearest", "bilinear", "cubic",
                                                           "average", "mode",     "worst"};

static inline bool is_saturated_mean(const KernelCounts *tally, double min_saturated)
{
    return tally->saturated_weight > 0 &&
           (tally->weight <= VERY_MANY_PIXELS ||
            tally->saturated_weight * min_saturated >= NEGLIGIBLE_SHARE * tally->sum);
}

double nodata_tolerance(const Plane *plane)
{
    return plane->has_nodata ? fill_tolerance(plane->nodata) : 0;
}

static inline double beside_float(double nodata, double tolerance, bool down)
{
    double step = fmax(1.25 * tolerance, FLT_MIN);
    down = fabs(nodata) > MAX_REAL_FLOAT ? nodata > 0 : down;
    return down ? nodata - step : nodata + step;
}

static inline void cubic_weights(uint16_t fraction, double weights[4])
{
    double t = fraction / (double)FRACTION_ONE;
    SET_CUBIC_WEIGHTS(weights, t);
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

void kernel_wrap_azimuths(const KernelRun *run, Resampling resampling, int band, const Plane *plane)
{
    switch (run->layout->type) {
#define WRAP(type, name)                                                                           \
    case type:                                                                                     \
        wrap_azimuths_of_##name(run, resampling, band, plane);                                     \
        break;
        EACH_SAMPLE_TYPE(WRAP)
    default:
        break;
    }
}
