// Clearing up after workers that have ended.
#ifndef CLUSTER_WORK_SWEEP_H
#define CLUSTER_WORK_SWEEP_H

#include "cluster/queue.h"

// Removes the folders of those that are dead, and of those that live on but have lost their lease.
MUST_CHECK bool sweep_workers(Queue *queue, const Archive *archive, TileError *error);

#endif
