// Spectral indices: gain * (a - b) / (a + b_weight * b + c_weight * c + constant).
#ifndef COMMON_INDEX_H
#define COMMON_INDEX_H

typedef struct {
    const char *name;
    const char *a, *b, *c; // roles; c may be NULL
    float gain, b_weight, c_weight, constant;
} Index;

// A whole program; returns its exit status.
int index_main(const Index *index);

#endif
