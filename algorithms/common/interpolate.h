// Interpolation among nodes that rise.
#ifndef COMMON_INTERPOLATE_H
#define COMMON_INTERPOLATE_H

enum { STENCIL_MAX_NODES = 4 };

// A value lies `share` of the way from node `index` to the next. Past either end, the share is
// below 0 or above 1.
typedef struct {
    int index;
    double share;
} Bracket;

// The weights of `count` nodes from `first`.
typedef struct {
    int first, count;
    double weights[STENCIL_MAX_NODES];
} Stencil;

// There must be two nodes at least.
Bracket bracket_of(const double *nodes, int count, double value);

// For the polynomial through the nearest four nodes, or through all if there are fewer.
Stencil stencil_of(const double *nodes, int count, double value);

static inline double between(double from, double to, double share)
{
    return from + (to - from) * share;
}

// NaN stays NaN.
static inline double clamp(double value, double min, double max)
{
    value = value < min ? min : value;
    return value > max ? max : value;
}

static inline float clampf(float value, float min, float max)
{
    value = value < min ? min : value;
    return value > max ? max : value;
}

#endif
