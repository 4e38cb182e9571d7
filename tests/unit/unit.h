// Included by every unit test: cmocka, seeded random numbers, and the shared data.
#ifndef TESTS_UNIT_H
#define TESTS_UNIT_H

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>

#include "base/file.h"

// cmocka has a macro of this name too.
#undef fail
// cmocka 2 would rather have new names, which Debian 12 lacks.
#define CMOCKA_DISABLE_DEPRECATION_WARNINGS
#define CMOCKA_DISABLE_DEPRECTATION_WARNINGS // as 2.0 spells it
#include <cmocka.h>

// Fails the test with the message of a call that fills in `error`.
#define assert_done(call)                                                                          \
    do {                                                                                           \
        if (!(call))                                                                               \
            fail_msg("%s", error.message);                                                         \
    } while (0)

#define assert_near(value, expected) assert_true(fabs((value) - (expected)) <= 1e-6 * (expected))

// SplitMix64: the same numbers on every machine.
static inline uint64_t random_bits(uint64_t *seed)
{
    uint64_t bits = *seed += 0x9e3779b97f4a7c15;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
}

static inline int random_below(uint64_t *seed, int limit)
{
    return (int)(random_bits(seed) % (uint64_t)limit);
}

static inline double random_between(uint64_t *seed, double low, double high)
{
    return low + (high - low) * (double)(random_bits(seed) >> 11) * 0x1p-53;
}

// The path of a shared file; skips the test if it is absent.
static inline const char *shared_path(const char *relative, char out[PATH_MAX])
{
    TileError error;
    const char *shared = getenv("SHARED");
    if (!path_format(out, &error, "%s/%s", shared ? shared : "../shared", relative) ||
        !file_exists(out))
        skip();
    return out;
}

#endif
