// Whether a region meets a GeoJSON geometry, and the box around a region.
#ifndef REGION_OVERLAP_H
#define REGION_OVERLAP_H

#include "region/shapes.h"

// The narrowest box that holds the region, which may cross the antimeridian.
Box region_box(const Region *region);

// A region of one shape. The caller frees it with region_free.
Region *region_of_box(Box box);

// The geometry may be of any type. Sharing only an edge counts as meeting.
bool region_meets_geometry(const Region *region, const json_t *geometry);

#endif
