// Rectangles of pixels.
#ifndef WARP_RECT_H
#define WARP_RECT_H

typedef struct {
    int left, top, width, height;
} Rect;

static inline int min_of(int a, int b)
{
    return a < b ? a : b;
}

static inline int max_of(int a, int b)
{
    return a > b ? a : b;
}

// An empty result is {0}.
Rect rect_overlap(Rect a, Rect b);

// The smallest that holds both; an empty one adds nothing.
Rect rect_hull(Rect a, Rect b);

// Cuts a rectangle of more than one pixel across its longer side.
void rect_halve(Rect rect, Rect halves[2]);

#endif
