// A composite's members, held one strip of rows at a time.
#ifndef COMPOSITE_STACK_H
#define COMPOSITE_STACK_H

#include "raster/raster.h"
#include "raster/strip.h"

enum { STRIP_PIXELS = STRIP_ROWS * TILE_SIZE };

typedef struct {
    const char *name;
    Raster model;   // the header of the oldest member that has it
    bool is_common; // every member has it
    bool is_categorical;
    Raster output;
} Layer;

// One input of one member: stored values, with NaN for the invalid ones.
typedef struct {
    const char *path; // NULL if the member lacks it
    double *values;
} Plane;

typedef struct {
    int day_of_year;
    Plane *layers;
    const Plane *clouds, *ndvi;
} Member;

typedef struct {
    Layer *layers;
    size_t layer_count;
    Member *members;
    size_t member_count;
    Plane *planes; // all the members'
    size_t plane_count;
} Stack;

// Reads the headers, and refuses members that differ in quantity or storage.
// The caller frees the stack whatever the result.
MUST_CHECK bool stack_open(const TileJob *job, Stack *stack, TileError *error);
void stack_free(Stack *stack);

MUST_CHECK bool stack_read_strip(Stack *stack, int first_row, TileError *error);

// NULL if there is none.
const Layer *stack_find_layer(const Stack *stack, const char *name);

#endif
