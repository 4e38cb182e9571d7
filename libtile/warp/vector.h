// Bilinear, cubic and average for many pixels at a time. The results are those of the portable
// kernels, to which the vector code leaves every pixel that is not an ordinary one.
#ifndef WARP_VECTOR_H
#define WARP_VECTOR_H

#include "warp/kernel.h"

typedef enum { VECTORS_NONE, VECTORS_AVX2, VECTORS_AVX512 } VectorSet;

// The widest that this process may use.
VectorSet vector_set_of_cpu(void);

// Resamples all the bands of a run. Does nothing, and is false, if no vector code suits the run.
bool vector_resample(VectorSet set, const KernelRun *run, Resampling resampling,
                     const Plane *planes);

// vector_resample chooses between these, which are vector_kernels.h compiled for each width.
bool vector_resample_avx2(const KernelRun *run, Resampling resampling, const Plane *planes);
bool vector_resample_avx512(const KernelRun *run, Resampling resampling, const Plane *planes);

#endif
