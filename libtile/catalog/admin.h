// What tilecatalog shows and sets.
#ifndef CATALOG_ADMIN_H
#define CATALOG_ADMIN_H

#include <stdio.h>

#include "catalog/catalog.h"

// Lines of "name: value". Starts nothing.
MUST_CHECK bool admin_print_server(const Archive *archive, FILE *stream, bool *is_running,
                                   TileError *error);
MUST_CHECK bool admin_print_contents(Catalog *catalog, FILE *stream, TileError *error);

// One setting's value; or if `key` is NULL, every key and value.
MUST_CHECK bool admin_print_settings(Database *database, const char *key, FILE *stream,
                                     TileError *error);

// `is_refused` tells a wrong key or value from a failing catalogue.
MUST_CHECK bool admin_set(Database *database, const char *key, const char *value, bool *is_refused,
                          TileError *error);

#endif
