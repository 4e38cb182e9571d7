// The routes that show a tile, in the colours of tilemosaic's quick-looks. See tilestat(1).
#ifndef CLUSTER_STAT_PREVIEW_H
#define CLUSTER_STAT_PREVIEW_H

#include "cluster/stat/question.h"

Reply *serve_preview(const Question *question);
Reply *serve_legend(const Question *question);

#endif
