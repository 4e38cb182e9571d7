// The vector kernels with sixteen lanes.
#include "warp/vector.h"

#ifdef __x86_64__

#define LANES 16
#define VECTOR_CODE __attribute__((target("avx512bw,avx512dq,avx512vl,bmi,bmi2")))
#include "warp/vector_kernels.h"

VECTOR_CODE bool vector_resample_avx512(const KernelRun *run, Resampling resampling,
                                        const Plane *planes)
{
    return resample_in_lanes(run, resampling, planes);
}

#endif
