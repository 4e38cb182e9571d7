// The vector kernels with eight lanes.
#include "warp/vector.h"

#ifdef __x86_64__

#define LANES 8
#define VECTOR_CODE AVX2_CODE
#include "warp/vector_kernels.h"

VECTOR_CODE bool vector_resample_avx2(const KernelRun *run, Resampling resampling,
                                      const Plane *planes)
{
    return resample_in_lanes(run, resampling, planes);
}

#endif
