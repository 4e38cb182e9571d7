// The readers of providers' products. Each makes one scene of one product.
#ifndef SCENE_FAMILY_H
#define SCENE_FAMILY_H

#include "scene/listing.h"
#include "scene/package.h"

typedef struct Family Family;

// The files of a listing whose names start with one key.
typedef struct {
    const Family *family;
    char *key;
    const Member *marker; // the file that it was recognised by
    Listing files;        // borrowed
} Product;

// One package being opened.
typedef struct {
    const PackageOptions *options;
    size_t problem_count;
    TileError last_problem; // not yet reported: it is the package's error if nothing can be used
} Reading;

struct Family {
    // Whether `file` marks a product; if so, how much of its name is the key.
    bool (*recognise)(const Member *file, size_t *key_length);
    bool (*read)(Reading *reading, const Product *product, Scene *scene, TileError *error);
    bool reads_in_place; // from a tar file
    int depth;           // of the folders below its marker that it uses
};

extern const Family CRESDA_FAMILY, PLAIN_FAMILY;

// Products in the order of their markers. A packed package is one without a family.
typedef struct {
    Product *items;
    size_t count;
} Products;

// NULL if the file marks no provider's product.
const Family *family_of(const Member *file, size_t *key_length);

// Finds the providers' products in a listing, and the rasters and packages that belong to none.
MUST_CHECK bool products_find(const Listing *listing, Products *products, TileError *error);
void products_free(Products *products);

bool product_owns(const Product *product, const Member *file);

// Notes that something was left out.
void reading_problem(Reading *reading, const TileError *problem);

#endif
