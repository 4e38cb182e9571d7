// Reading what squeue and sinfo print.
#ifndef TILESCALE_SLURM_TEXT_H
#define TILESCALE_SLURM_TEXT_H

#include "tilescale/backend.h"

// Other jobs' names may hold anything, so the name comes last.
#define SQUEUE_FORMAT "%i|%T|%r|%j"
#define SINFO_FORMAT "%P|%a|%T|%C|%N"

// Sets the sighting, handle and note of the Slurm pilots. Both calls change the text.
void slurm_read_jobs(char *text, Pilot *pilots, size_t count);

// From a line for each node of each partition. `partitions` has commas between the names, and is
// NULL for the default one. If free_slot->cores is 0, it is chosen so that a pilot fits every node.
MUST_CHECK bool slurm_read_nodes(char *text, const char *partitions, bool takes_whole_nodes,
                                 const json_t *excluded_nodes, FreeSlot *free_slot,
                                 TileError *error);

#endif
