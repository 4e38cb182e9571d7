#include "scene/family.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/report.h"
#include "base/text.h"
#include "scene/unpack.h"

static const Family *const PROVIDERS[] = {&CRESDA_FAMILY};

const Family *family_of(const Member *file, size_t *key_length)
{
    for (size_t i = 0; i < COUNT_OF(PROVIDERS); i++)
        if (PROVIDERS[i]->recognise(file, key_length))
            return PROVIDERS[i];
    return NULL;
}

// The key "scene1" is not that of scene10.tif.
bool product_owns(const Product *product, const Member *file)
{
    size_t length = strlen(product->key);
    return text_starts_with(file->name, product->key) &&
           (length == 0 || product->key[length - 1] == '/' ||
            !isalnum((unsigned char)file->name[length]));
}

static bool add_product(Products *products, const Listing *listing, const Family *family,
                        const Member *marker, size_t key_length, TileError *error)
{
    Product *product = ARRAY_APPEND(products->items, products->count);
    if (!product || !(product->key = strndup(marker->name, key_length)))
        return fail_memory(error);
    product->family = family;
    product->marker = marker;
    product->files = listing_starting(listing, product->key);
    return true;
}

static bool find_providers(const Listing *listing, Products *products, bool *owned,
                           TileError *error)
{
    for (size_t i = 0; i < listing->count; i++) {
        size_t key_length = 0;
        const Family *family = owned[i] ? NULL : family_of(&listing->members[i], &key_length);
        if (!family)
            continue;
        if (!add_product(products, listing, family, &listing->members[i], key_length, error))
            return false;
        const Product *product = &products->items[products->count - 1];
        for (size_t j = 0; j < product->files.count; j++) {
            const Member *file = &product->files.members[j];
            owned[file - listing->members] |= product_owns(product, file);
        }
    }
    return true;
}

static int by_marker(const void *first, const void *second)
{
    return strcmp(((const Product *)first)->marker->name, ((const Product *)second)->marker->name);
}

bool products_find(const Listing *listing, Products *products, TileError *error)
{
    bool *owned = calloc(listing->count + 1, sizeof *owned);
    bool ok = owned ? find_providers(listing, products, owned, error) : fail_memory(error);
    for (size_t i = 0; ok && i < listing->count; i++) {
        const Member *file = &listing->members[i];
        size_t key_length = strlen(file->name);
        if (unpack_knows(file->name))
            ok = add_product(products, listing, NULL, file, key_length, error);
        else if (!owned[i] && PLAIN_FAMILY.recognise(file, &key_length))
            ok = add_product(products, listing, &PLAIN_FAMILY, file, key_length, error);
    }
    free(owned);
    if (ok && products->count > 0)
        qsort(products->items, products->count, sizeof(Product), by_marker);
    return ok;
}

void products_free(Products *products)
{
    for (size_t i = 0; i < products->count; i++)
        free(products->items[i].key);
    free(products->items);
    *products = (Products){0};
}

void reading_problem(Reading *reading, const TileError *problem)
{
    if (reading->problem_count++ > 0)
        report_error(&reading->last_problem);
    reading->last_problem = *problem;
}
