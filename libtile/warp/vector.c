#include "warp/vector.h"

#include "base/cpu.h"

#ifdef __x86_64__

VectorSet vector_set_of_cpu(void)
{
    if (!cpu_has_avx2())
        return VECTORS_NONE;
    bool has_avx512 = __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
                      __builtin_cpu_supports("avx512vl");
    return has_avx512 ? VECTORS_AVX512 : VECTORS_AVX2;
}

// A run that is too short for the wider vectors may still fill the narrower ones.
bool vector_resample(VectorSet set, const KernelRun *run, Resampling resampling,
                     const Plane *planes)
{
    if (set >= VECTORS_AVX512 && vector_resample_avx512(run, resampling, planes))
        return true;
    return set >= VECTORS_AVX2 && vector_resample_avx2(run, resampling, planes);
}

#else

VectorSet vector_set_of_cpu(void)
{
    return VECTORS_NONE;
}

bool vector_resample(VectorSet set, const KernelRun *run, Resampling resampling,
                     const Plane *planes)
{
    (void)set, (void)run, (void)resampling, (void)planes;
    return false;
}

#endif
