// The exact transform between the ground and the pixels of one raster.
#ifndef WARP_GEOMETRY_H
#define WARP_GEOMETRY_H

#include <gdal.h>

#include "geoloc/coordinates.h"
#include "scene/scene.h"
#include "warp/correction.h"

typedef enum {
    PLACED_BY_CRS,
    PLACED_BY_RPC,
    PLACED_BY_GCPS,
    PLACED_BY_ARRAYS,
    PLACED_BY_AXES
} PlacementMethod;

typedef struct Transformers Transformers;

// After how many pixels a raster that goes round the world repeats. At least one of the two is 0.
typedef struct {
    int columns, rows;
} Wrap;

typedef struct {
    PlacementMethod placement;
    int width, height;
    Wrap wrap;
    double rpc_height;              // the RPC's own height offset
    const Coordinates *coordinates; // NULL if GDAL's transform is all there is
    bool is_separable;              // its axes are the ground's own longitude and latitude
    bool has_gaps;                  // some pixels have no place, or lie far from their neighbours
    PixelCorrection correction;     // only for a CRS, an RPC or GCPs
    Transformers *transformers;
    // A caller that has a transform of its own may give that and the size, and open nothing. Its
    // ground may then be in any CRS, and only geometry_to_pixels and geometry_to_samples work.
    void (*own_transform)(void *context, int count, double *x, double *y);
    void *own_context;
} Geometry;

// Threads numbered below `threads` by OpenMP may then transform at once.
MUST_CHECK bool geometry_open(const ImagePart *part, int threads, Geometry *geometry,
                              TileError *error);
void geometry_close(Geometry *geometry); // accepts {0}

GDALDatasetH geometry_dataset(const Geometry *geometry);

// Returns NULL unless it is placed by a swath of its own.
static inline const Swath *geometry_swath(const Geometry *geometry)
{
    return geometry->coordinates ? geometry->coordinates->swath : NULL;
}

// Both transform in place, and give NaN where there is no answer. Pixels count from the top left
// corner of the raster. Heights are above the ellipsoid, and matter only to an RPC.
void geometry_to_pixels(const Geometry *geometry, int count, double *x, double *y,
                        const double *heights);
void geometry_to_ground(const Geometry *geometry, int count, double *x, double *y, double height);

// Works as geometry_to_pixels does, but if the kernel `interpolates`, gives the positions that it
// should read.
void geometry_to_samples(const Geometry *geometry, int count, double *x, double *y,
                         const double *heights, bool interpolates);

// How far the source pixel moves for a degree east and a degree north.
typedef struct {
    double x_per_east, y_per_east, x_per_north, y_per_north;
} Slopes;

Slopes geometry_slopes(const Geometry *geometry, Point place, double height);

// The direction from the ground to the satellite, for an RPC.
Direction geometry_view(const Geometry *geometry, Point place);

#endif
