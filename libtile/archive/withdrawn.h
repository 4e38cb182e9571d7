// Scenes that have been withdrawn. Nothing is cut from one, and nothing is made from it.
//
// Whoever withdraws a scene marks it first, and then looks for its files. Whoever publishes a
// product looks for the marks afterwards. So one of the two always removes the product.
#ifndef ARCHIVE_WITHDRAWN_H
#define ARCHIVE_WITHDRAWN_H

#include "archive/archive.h"
#include "base/error.h"
#include "base/string_list.h"
#include "grid/name.h"

MUST_CHECK bool withdrawn_mark(const Archive *archive, const SceneName *scene,
                               const char *work_folder, TileError *error);
MUST_CHECK bool withdrawn_unmark(const Archive *archive, const SceneName *scene,
                                 const char *work_folder, TileError *error);

// Fails if the marks cannot be seen. Whatever reads or publishes a scene's files must ask this way.
MUST_CHECK bool withdrawn_look_up(const Archive *archive, const SceneName *scene,
                                  bool *is_withdrawn, TileError *error);

// Also returns false if the marks cannot be seen.
bool scene_is_withdrawn(const Archive *archive, const SceneName *scene);

// The names of all such scenes. The caller frees the list.
MUST_CHECK bool withdrawn_scenes(const Archive *archive, StringList *names, TileError *error);

#endif
