// A composite's members, held one window of rows at a time.
#ifndef COMPOSITE_STACK_H
#define COMPOSITE_STACK_H

#include "common/series/observations.h"

enum { EXTRA_PLANES = 2 };

typedef struct {
    const char *name;
    const Tile *model; // the header of the oldest member that has it
    TileScaling scaling;
    TileKind kind;    // presumed codes count as codes
    bool is_expected; // an observation that has the layer should have a value in it
    Tile *output;
} StackLayer;

// One input of one member: stored values, with NaN for the invalid ones.
typedef struct {
    const char *path; // NULL if the member lacks it
    double *values;   // NULL if, besides, no other scene of its observation can fill it
} StackPlane;

typedef struct {
    const char *acquisition; // NULL if unknown
    int day_of_year;
    StackPlane *layers, *clouds, *ndvi; // one array, in this order
    bool is_spare;  // an earlier member is the preferred scene of its observation
    uint16_t *days; // NULL, or each pixel's day of the year, if spares follow it
} Member;

typedef struct {
    StackLayer *layers;
    size_t layer_count;
    Member *members;
    size_t member_count;
    StackPlane *planes; // all the members'
    size_t plane_count;
    bool has_only_codes;
    int window_rows;
    size_t window_pixels;
} Stack;

// Reads the headers, and refuses members that differ in quantity or storage.
// The frame owns all that the stack holds.
MUST_CHECK bool stack_open(Frame *frame, Stack *stack);

MUST_CHECK bool stack_read_window(Stack *stack, int first_row, TileError *error);

// Returns NULL if there is none.
const StackLayer *stack_find_layer(const Stack *stack, const char *name);

#endif
