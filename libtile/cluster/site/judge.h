// Marks the sites that fail too many jobs as bad, and tries them again with reference jobs.
#ifndef CLUSTER_SITE_JUDGE_H
#define CLUSTER_SITE_JUDGE_H

#include "cluster/site/ask.h"

MUST_CHECK bool judge_sites(const Asker *asker, TileError *error);

#endif
