// The data types that a pixel can have.
#ifndef RASTER_SAMPLE_H
#define RASTER_SAMPLE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// X(enumerator, C type) for every type, to write a loop once for them all.
#define EACH_SAMPLE_TYPE(X)                                                                        \
    X(SAMPLE_UINT8, uint8_t)                                                                       \
    X(SAMPLE_INT8, int8_t)                                                                         \
    X(SAMPLE_UINT16, uint16_t)                                                                     \
    X(SAMPLE_INT16, int16_t)                                                                       \
    X(SAMPLE_UINT32, uint32_t)                                                                     \
    X(SAMPLE_INT32, int32_t)                                                                       \
    X(SAMPLE_UINT64, uint64_t)                                                                     \
    X(SAMPLE_INT64, int64_t)                                                                       \
    X(SAMPLE_FLOAT32, float)                                                                       \
    X(SAMPLE_FLOAT64, double)

typedef enum {
    SAMPLE_UINT8,
    SAMPLE_INT8,
    SAMPLE_UINT16,
    SAMPLE_INT16,
    SAMPLE_UINT32,
    SAMPLE_INT32,
    SAMPLE_UINT64,
    SAMPLE_INT64,
    SAMPLE_FLOAT32,
    SAMPLE_FLOAT64,
    SAMPLE_TYPE_COUNT
} SampleType;

// Holds every value of every type exactly, 64-bit integers included.
typedef long double SampleValue;

typedef struct {
    const char *name; // "uint16", as STAC writes it
    size_t size;
    bool is_signed, is_float;
    SampleValue min, max;
} SampleTraits;

extern const SampleTraits SAMPLE_TRAITS[SAMPLE_TYPE_COUNT];

// Tells whether a pixel of the type can equal `value`, once rounded to a float if the type is one.
bool sample_holds(SampleType type, SampleValue value);

// Sets `count` pixels to a value that the type holds.
void sample_fill(SampleType type, void *pixels, size_t count, SampleValue value);

#endif
