// Fills a composite's outputs from the strip that its stack holds.
#ifndef COMPOSITE_BLEND_H
#define COMPOSITE_BLEND_H

#include "composite/stack.h"

typedef enum { METHOD_MAX_NDVI, METHOD_MEDOID, METHOD_MEDIAN } Method;

typedef struct {
    Stack *stack;
    Method method;
    Raster count, date; // uint16
} Composite;

// Every output starts as invalid. False if memory ran out.
MUST_CHECK bool blend_strip(Composite *composite, int first_row);

#endif
