// The packages that wait to be cut, in their order. Inflating one package cannot use a second core,
// so several are unpacked ahead at once.
//
// Only the cutter's thread calls these functions. Each package that is unpacked ahead has a thread
// and a folder of its own, takes no lock in the archive, and reports nothing before its turn. Its
// thread waits while the queue's files would take over half of the free space, except in its turn.
// Opening a package gives the same result whether or not it was unpacked ahead.
#ifndef CUT_PACKAGE_QUEUE_H
#define CUT_PACKAGE_QUEUE_H

#include "scene/package.h"

typedef struct PackageQueue PackageQueue;

// Unpacks in `work_folder`, which must outlive the queue. If that is NULL, nothing is unpacked
// ahead.
PackageQueue *package_queue_new(const char *work_folder, int jobs);
void package_queue_free(PackageQueue *queue); // accepts NULL

// The first package must not be due.
void package_queue_add(PackageQueue *queue, const char *path, bool is_worth_unpacking);

// Returns NULL if the queue is empty.
const char *package_queue_first(const PackageQueue *queue);

// Tells whether there is a first package, and nothing to gain by adding more before it is cut.
bool package_queue_is_due(const PackageQueue *queue);

// Works as package_open does.
MUST_CHECK bool package_queue_open_first(PackageQueue *queue, const PackageOptions *options,
                                         Package *package, TileError *error);

// The package must be closed. Its files are kept for the next one that is added to overwrite.
void package_queue_remove_first(PackageQueue *queue);

// Removes those files, when no package is about to be added.
void package_queue_drop_spares(PackageQueue *queue);

#endif
