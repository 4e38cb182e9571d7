// A checked request's filters, as a search takes them.
#ifndef CLUSTER_ORDER_SELECTION_H
#define CLUSTER_ORDER_SELECTION_H

#include "base/file.h"
#include "catalog/filter.h"
#include "cluster/order/request.h"

// It points into its request, and must not move.
typedef struct {
    Filter filter;
    FilterOptions options;
    int region_descriptor;
    char region_path[PATH_MAX];
} Selection;

// Close it whatever the result.
MUST_CHECK bool selection_open(const Request *request, Selection *selection, TileError *error);
void selection_close(Selection *selection);

#endif
