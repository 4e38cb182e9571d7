// Remembers what a package that is costly to open was cut into, so that a second run need not
// unpack it. A cache entry is only a hint: every file that it lists is checked.
#ifndef CUT_PACKAGE_CACHE_H
#define CUT_PACKAGE_CACHE_H

#include "cut/plan.h"

// Covers every option that decides which tiles a package gives, and what is in them.
Fingerprint package_cache_options_key(const Cutter *cutter);

// If the package's files are all in place, brings their calibration up to date, prints the tiles
// and sets *is_done.
MUST_CHECK bool package_cache_replay(Cutter *cutter, Fingerprint location, Fingerprint package,
                                     bool *is_done, TileError *error);

// Tells whether there is an entry for the package, without checking it.
bool package_cache_has(const Cutter *cutter, Fingerprint package);

json_t *package_cache_new(void);

// Each adds to the cutter's cache entry, if it has one: a tile or overview, a record, or the plan's
// scene.
MUST_CHECK bool package_cache_note_file(const Cutter *cutter, const char *path, TileError *error);
MUST_CHECK bool package_cache_note_record(const CutPlan *plan, Level level, TileError *error);
MUST_CHECK bool package_cache_note_scene(const CutPlan *plan, TileError *error);

MUST_CHECK bool package_cache_save(const Cutter *cutter, Fingerprint package, TileError *error);

// Notes that the scene was passed over. The entry then holds only while it stays withdrawn.
void package_cache_note_withdrawn(const CutPlan *plan);

#endif
