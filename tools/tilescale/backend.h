// Where pilots come from.
#ifndef TILESCALE_BACKEND_H
#define TILESCALE_BACKEND_H

#include "tilescale/pool.h"

// What a new pilot would get.
typedef struct {
    int cores;
    int free_pilots;  // that would start at once
    json_t *excluded; // names of nodes to keep off, or NULL; the caller releases it
} FreeSlot;

typedef struct {
    // Sets the sighting of each of its pilots, and may set the handle and the note.
    bool (*survey)(Pool *pool, TileError *error);
    // May be NULL: the slot then stays as the options give it.
    bool (*enquire)(const Pool *pool, FreeSlot *free_slot, TileError *error);
    // Sets the handle. The pilot may have started even if this fails.
    bool (*start)(const Pool *pool, const FreeSlot *free_slot, Pilot *pilot, TileError *error);
    // Only for a back end that queues pilots. It leaves alone one that has started meanwhile.
    bool (*cancel)(const Pool *pool, const Pilot *pilot, TileError *error);
    // This does no harm if the pilot has ended.
    bool (*stop)(const Pool *pool, const Pilot *pilot, TileError *error);
} Backend;

extern const Backend SLURM_BACKEND, LOCAL_BACKEND, COMMAND_BACKEND;

static inline const Backend *backend_of(BackendKind kind)
{
    static const Backend *const ALL[] = {&SLURM_BACKEND, &LOCAL_BACKEND, &COMMAND_BACKEND};
    return ALL[kind];
}

#endif
