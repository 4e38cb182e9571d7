// Tells the index of removed files. Pipes carry only the paths of files that exist, so each removal
// leaves a note in the archive, and the catalogue's next client acts on it.
#ifndef ARCHIVE_REMOVAL_H
#define ARCHIVE_REMOVAL_H

#include "archive/stored.h"
#include "base/error.h"
#include "base/string_list.h"

// For stored_remove. The note is written first, so the file that it names may still exist.
MUST_CHECK bool removal_note_write(const Archive *archive, const StoredFile *file,
                                   const char *work_folder, TileError *error);

// Tells whether a tool has removed the file, and the index is yet to hear of it.
bool removal_is_noted(const Archive *archive, const StoredFile *file);

// The notes that are there now. The caller frees the list.
StringList removal_notes(const Archive *archive);

// Tells whether the note names a file that is known to be gone. A note that is of no more use is
// deleted.
bool removal_note_read(const Archive *archive, const char *note, StoredFile *gone);

void removal_note_delete(const char *note);

// Removes the scene's products in the cell, if it has no cut tile there, not even an expired one. A
// process that may not list the archive removes nothing.
MUST_CHECK bool orphans_remove(const Archive *archive, const SceneName *scene, Cell cell,
                               const char *work_folder, TileError *error);

#endif
