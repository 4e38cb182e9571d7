// What this process may use of the processor.
#ifndef BASE_CPU_H
#define BASE_CPU_H

#include <stdbool.h>

// The CPUs in the affinity mask, or fewer if the control group's quota is smaller.
int cpu_count(void);

// Whether functions marked AVX2_CODE may be called. TILE_VECTOR=none says no.
bool cpu_has_avx2(void);

// No fused multiply-add: vector and portable code must round alike.
#ifdef __x86_64__
#define AVX2_CODE __attribute__((target("avx2,bmi,bmi2")))
// For a static function whose plain loops gain from wider vectors. The loader picks the copy.
#define VECTOR_CLONES __attribute__((target_clones("avx2", "default")))
#else
#define VECTOR_CLONES
#endif

#endif
