// The recipes that a checked request asks for: one, or one for each combination of a sweep.
#ifndef ORDER_SWEEP_H
#define ORDER_SWEEP_H

#include "algorithm/recipe.h"
#include "order/request.h"

// Each has a cache of its own, which would not hold a whole sweep.
typedef struct {
    RecipeCache recipes;
    const Recipe *recipe;
} SweepPoint;

// A value of the request that names a file.
typedef struct {
    json_t *value;
    char *absolute_path;
} NamedFile;

// Starts as {0}, and must not move. No two points have the same collection.
typedef struct {
    AlgorithmRegistry registry;
    SweepPoint *points; // none for a request with no algorithm
    size_t count;
    char algorithm[COLLECTION_SIZE]; // NAME@VERSION
    NamedFile *files;
    size_t file_count;
} Sweep;

// Close it whatever the result.
MUST_CHECK bool sweep_open(const Request *request, Sweep *sweep, TileError *error);
void sweep_close(Sweep *sweep);

// Makes the paths among a checked request's parameters absolute, if this host has its algorithm.
void sweep_anchor_paths(Request *request);

// For a worker, whose current folder means nothing: fails if a parameter is a relative path.
MUST_CHECK bool sweep_check_paths(const Sweep *sweep, TileError *error);

#endif
