#include "raster/sample.h"

#include <float.h>
#include <math.h>

const SampleTraits SAMPLE_TRAITS[SAMPLE_TYPE_COUNT] = {
    [SAMPLE_UINT8] = {"uint8", 1, false, false, 0, UINT8_MAX},
    [SAMPLE_INT8] = {"int8", 1, true, false, INT8_MIN, INT8_MAX},
    [SAMPLE_UINT16] = {"uint16", 2, false, false, 0, UINT16_MAX},
    [SAMPLE_INT16] = {"int16", 2, true, false, INT16_MIN, INT16_MAX},
    [SAMPLE_UINT32] = {"uint32", 4, false, false, 0, UINT32_MAX},
    [SAMPLE_INT32] = {"int32", 4, true, false, INT32_MIN, INT32_MAX},
    [SAMPLE_UINT64] = {"uint64", 8, false, false, 0, UINT64_MAX},
    [SAMPLE_INT64] = {"int64", 8, true, false, INT64_MIN, INT64_MAX},
    [SAMPLE_FLOAT32] = {"float32", 4, true, true, -FLT_MAX, FLT_MAX},
    [SAMPLE_FLOAT64] = {"float64", 8, true, true, -DBL_MAX, DBL_MAX},
};

bool sample_holds(SampleType type, SampleValue value)
{
    const SampleTraits *traits = &SAMPLE_TRAITS[type];
    if (type == SAMPLE_FLOAT32)
        value = isfinite((float)value) || !isfinite(value) ? (float)value : value;
    if (!isfinite(value))
        return traits->is_float;
    return value >= traits->min && value <= traits->max &&
           (traits->is_float || value == truncl(value));
}

void sample_fill(SampleType type, void *pixels, size_t count, SampleValue value)
{
    switch (type) {
#define FILL(TYPE, Sample)                                                                         \
    case TYPE: {                                                                                   \
        const Sample sample = (Sample)value;                                                       \
        for (size_t i = 0; i < count; i++)                                                         \
            ((Sample *)pixels)[i] = sample;                                                        \
        break;                                                                                     \
    }
        EACH_SAMPLE_TYPE(FILL)
    default:
        break;
    }
}
