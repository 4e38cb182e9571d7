// What an archive holds: its collections, their cells, and the tiles in a cell.
#ifndef ARCHIVE_LISTING_H
#define ARCHIVE_LISTING_H

#include "archive/archive.h"
#include "base/error.h"
#include "base/key_map.h"
#include "base/string_list.h"
#include "grid/name.h"

// The names in its root that could be those of collections.
MUST_CHECK bool list_collections(const Archive *archive, StringList *names, TileError *error);

// Tells whether the name has an algorithm's version in it. Users keep other folders in an archive
// too, which need not be readable.
bool may_hold_products(const char *collection);

MUST_CHECK bool collection_folder(const Archive *archive, const char *collection,
                                  char out[PATH_MAX], TileError *error);

// Visits the cells of the range that have a folder. It gives false as soon as the visitor does, or
// a folder cannot be read; in that case it sets `error` and errno.
typedef bool CellVisitor(void *context, Cell cell);
MUST_CHECK bool visit_stored_cells(const Archive *archive, const char *collection, Level level,
                                   CellRange range, CellVisitor *visit, void *context,
                                   TileError *error);

// Tells whether the archive has, or had, any cut tile at that level. A level that cannot be read
// counts, so that listing its cells gives the error.
bool has_cut_level(const Archive *archive, Level level);

typedef struct CellListing CellListing;

// Remembers the names in cells that were listed lately, for as long as those do not change. It
// starts as {0}, and serves one thread.
typedef struct {
    KeyMap by_folder;
    CellListing *listings;
    size_t count, name_count;
} ListingCache;

void listing_cache_free(ListingCache *cache);

// Starts as {0}. The caller frees the items.
typedef struct {
    TileName *items;
    size_t count;
} TileNames;

// The tiles of a cell whose names begin with `start`, by scene, and with band 2 before band 10.
// `cache` may be NULL.
MUST_CHECK bool list_cell(const Archive *archive, ListingCache *cache, const char *collection,
                          Cell cell, const char *start, TileNames *names, TileError *error);

// Does the same for the tiles whose names have `part` anywhere.
MUST_CHECK bool list_cell_with(const Archive *archive, ListingCache *cache, const char *collection,
                               Cell cell, const char *part, TileNames *names, TileError *error);

// Lists the cut tiles as list_cell does, together with those that have expired.
MUST_CHECK bool list_cut_and_expired(const Archive *archive, ListingCache *cache, Cell cell,
                                     const char *start, TileNames *names, TileError *error);

#endif
