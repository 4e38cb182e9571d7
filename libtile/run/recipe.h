// An algorithm with its parameters settled, and the recipes of the algorithms that it needs.
// A recipe is the same for every scene, and names one collection.
#ifndef RUN_RECIPE_H
#define RUN_RECIPE_H

#include "grid/archive.h"
#include "run/library.h"
#include "run/reference.h"

typedef struct Recipe Recipe;

// One input, before any scene is known.
typedef struct {
    Reference reference;
    const Clause *clause; // its tests of tags are still open
    const Recipe *recipe; // for a layer
    bool is_continuous;   // ancillary data that stands for a number
} Need;

typedef struct {
    Need *items;
    size_t count;
} Needs;

struct Recipe {
    const Algorithm *algorithm;
    const Manifest *manifest;
    Fingerprint code;
    char collection[COLLECTION_SIZE];
    Needs needs[STAGE_COUNT];
    Tags *settings;                // what it was asked for, keyed ALGORITHM.KEY
    Tags *parameters;              // its own
    Tags *effective;               // those and its dependencies', which are keyed ALGORITHM.KEY
    Tags *changed;                 // those of `effective` that are not the defaults
    Tags *passed;                  // what [dependencies] sets, here or further down
    char missing[CLAUSE_KEY_SIZE]; // a required ALGORITHM.KEY that was not given, if any
    bool is_complete;
    Recipe *next;
};

// Owns the recipes, each of which is worked out once.
typedef struct {
    const Library *library;
    Recipe *recipes;
    size_t count;
} Cookbook;

const Recipe *cookbook_recipe(Cookbook *cookbook, const Algorithm *algorithm, const Tags *settings,
                              TileError *error);
void cookbook_free(Cookbook *cookbook);

// Whether the name is one of the scene stage's outputs.
bool recipe_has_scene_output(const Recipe *recipe, const char *name);

#endif
