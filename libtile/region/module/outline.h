// Brings a line or a ring from a layer's CRS to longitude and latitude.
#ifndef REGION_MODULE_OUTLINE_H
#define REGION_MODULE_OUTLINE_H

#include <ogr_api.h>
#include <ogr_srs_api.h>

#include "region/shapes.h"

typedef struct {
    OGRCoordinateTransformationH transform;
    bool is_geographic;
    bool took_shortcut;
    size_t vertices; // made so far, which is limited
} Projector;

// `line` is a point, line string or ring that is not empty. Its edges are straight in its own CRS,
// so vertices are added where they bend. The caller frees outline->points, also after a failure.
MUST_CHECK bool outline_project(Projector *projector, OGRGeometryH line, bool is_ring,
                                Outline *outline, TileError *error);

#endif
