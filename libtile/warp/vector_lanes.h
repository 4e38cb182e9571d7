// Vectors with a lane for each of LANES pixels. All that differs between AVX2 and AVX-512 is here.
// Define LANES, and VECTOR_CODE as the attribute that allows the instructions, before including it.
#ifndef WARP_VECTOR_LANES_H
#define WARP_VECTOR_LANES_H

#include <immintrin.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "base/cpu.h"

#define INLINE VECTOR_CODE ALWAYS_INLINE

// A comparison of these gives -1 in each lane where it holds, and 0 elsewhere.
typedef int32_t IntLanes __attribute__((vector_size(4 * LANES)));
typedef float FloatLanes __attribute__((vector_size(4 * LANES)));

// Two 16-bit samples in each lane.
typedef uint16_t PairLanes __attribute__((vector_size(4 * LANES)));

// Doubles are twice as wide, so a vector of them holds one half of the lanes.
typedef double DoubleLanes __attribute__((vector_size(4 * LANES)));
enum { HALVES = 2 };

// A bit for each lane.
typedef unsigned LaneSet;
enum { ALL_LANES = (1 << LANES) - 1 };

// Intrinsics take and give all integer vectors as this type.
typedef long long RawLanes __attribute__((vector_size(4 * LANES)));
#define RAW(vector) ((RawLanes)(vector))

// INTRINSIC names an instruction that both sets have.
#if LANES == 16

#define INTRINSIC(name) _mm512_##name

INLINE LaneSet lanes_where(IntLanes condition)
{
    return _mm512_movepi32_mask(RAW(condition));
}

INLINE bool are_all_zero(IntLanes values)
{
    return _mm512_test_epi32_mask(RAW(values), RAW(values)) == 0;
}

INLINE DoubleLanes to_doubles(IntLanes values, int half)
{
    return _mm512_cvtepi32_pd(half ? _mm512_extracti64x4_epi64(RAW(values), 1)
                                   : _mm512_castsi512_si256(RAW(values)));
}

INLINE IntLanes floor_to_ints(DoubleLanes first, DoubleLanes second)
{
    enum { DOWN = _MM_FROUND_TO_NEG_INF | _MM_FROUND_NO_EXC };
    __m512i lower = _mm512_castsi256_si512(_mm512_cvt_roundpd_epi32(first, DOWN));
    return (IntLanes)_mm512_inserti64x4(lower, _mm512_cvt_roundpd_epi32(second, DOWN), 1);
}

INLINE DoubleLanes load_half_of_floats(const float *values)
{
    return _mm512_cvtps_pd(_mm256_loadu_ps(values));
}

INLINE IntLanes load_words(const uint16_t *words)
{
    return (IntLanes)_mm512_cvtepu16_epi32(_mm256_loadu_si256((const __m256i *)words));
}

INLINE void store_words(void *words, IntLanes values)
{
    _mm256_storeu_si256(words, _mm512_cvtepi32_epi16(RAW(values)));
}

INLINE void store_bytes(void *bytes, IntLanes values)
{
    _mm_storeu_si128(bytes, _mm512_cvtepi32_epi8(RAW(values)));
}

// Loads each 16-byte segment of a vector from the offset of its first lane.
INLINE RawLanes load_segments(const uint8_t *base, const uint32_t *offsets)
{
    __m512i all = _mm512_castsi128_si512(_mm_loadu_si128((const __m128i *)(base + offsets[0])));
    all = _mm512_inserti32x4(all, _mm_loadu_si128((const __m128i *)(base + offsets[4])), 1);
    all = _mm512_inserti32x4(all, _mm_loadu_si128((const __m128i *)(base + offsets[8])), 2);
    all = _mm512_inserti32x4(all, _mm_loadu_si128((const __m128i *)(base + offsets[12])), 3);
    return all;
}

INLINE RawLanes in_each_segment(__m128i bytes)
{
    return _mm512_broadcast_i32x4(bytes);
}

#else

#define INTRINSIC(name) _mm256_##name

INLINE LaneSet lanes_where(IntLanes condition)
{
    return (LaneSet)_mm256_movemask_ps((FloatLanes)condition);
}

INLINE bool are_all_zero(IntLanes values)
{
    return _mm256_testz_si256(RAW(values), RAW(values));
}

INLINE DoubleLanes to_doubles(IntLanes values, int half)
{
    return _mm256_cvtepi32_pd(half ? _mm256_extracti128_si256(RAW(values), 1)
                                   : _mm256_castsi256_si128(RAW(values)));
}

INLINE IntLanes floor_to_ints(DoubleLanes first, DoubleLanes second)
{
    return (IntLanes)_mm256_setr_m128i(_mm256_cvttpd_epi32(_mm256_floor_pd(first)),
                                       _mm256_cvttpd_epi32(_mm256_floor_pd(second)));
}

INLINE DoubleLanes load_half_of_floats(const float *values)
{
    return _mm256_cvtps_pd(_mm_loadu_ps(values));
}

INLINE IntLanes load_words(const uint16_t *words)
{
    return (IntLanes)_mm256_cvtepu16_epi32(_mm_loadu_si128((const __m128i *)words));
}

INLINE __m128i pack_words(IntLanes values)
{
    __m256i words = RAW(values & UINT16_MAX);
    return _mm_packus_epi32(_mm256_castsi256_si128(words), _mm256_extracti128_si256(words, 1));
}

INLINE void store_words(void *words, IntLanes values)
{
    _mm_storeu_si128(words, pack_words(values));
}

INLINE void store_bytes(void *bytes, IntLanes values)
{
    __m128i words = pack_words(values);
    _mm_storel_epi64(bytes, _mm_packus_epi16(words, words));
}

INLINE RawLanes load_segments(const uint8_t *base, const uint32_t *offsets)
{
    return _mm256_loadu2_m128i((const __m128i *)(base + offsets[4]),
                               (const __m128i *)(base + offsets[0]));
}

INLINE RawLanes in_each_segment(__m128i bytes)
{
    return _mm256_broadcastsi128_si256(bytes);
}

#endif

INLINE IntLanes every_lane(int32_t value)
{
    return (IntLanes){0} + value;
}

INLINE IntLanes load_ints(const int32_t *values)
{
    IntLanes lanes;
    memcpy(&lanes, values, sizeof lanes);
    return lanes;
}

INLINE IntLanes choose(IntLanes condition, IntLanes if_so, IntLanes if_not)
{
    return (condition & if_so) | (~condition & if_not);
}

INLINE IntLanes min_ints(IntLanes a, IntLanes b)
{
    return (IntLanes)INTRINSIC(min_epi32)(RAW(a), RAW(b));
}

INLINE IntLanes max_ints(IntLanes a, IntLanes b)
{
    return (IntLanes)INTRINSIC(max_epi32)(RAW(a), RAW(b));
}

INLINE DoubleLanes every_double(double value)
{
    return INTRINSIC(set1_pd)(value);
}

INLINE DoubleLanes min_doubles(DoubleLanes a, DoubleLanes b)
{
    return INTRINSIC(min_pd)(a, b);
}

INLINE DoubleLanes max_doubles(DoubleLanes a, DoubleLanes b)
{
    return INTRINSIC(max_pd)(a, b);
}

INLINE int32_t largest_lane(IntLanes values)
{
    int32_t largest = values[0];
    for (int i = 1; i < LANES; i++)
        largest = values[i] > largest ? values[i] : largest;
    return largest;
}

INLINE FloatLanes to_floats(IntLanes values)
{
    return __builtin_convertvector(values, FloatLanes);
}

// Loads four bytes at each offset. On AMD and on patched Intel processors, plain loads beat the
// gather instruction.
INLINE IntLanes gather(const uint8_t *base, const uint32_t *offsets)
{
    IntLanes lanes = {0};
#pragma GCC unroll 16
    for (int i = 0; i < LANES; i++) {
        int32_t value;
        memcpy(&value, base + offsets[i], sizeof value);
        lanes[i] = value;
    }
    return lanes;
}

#endif
