// Sentinel-2 products: ESA's SAFE folders, and the Cloud-Optimised GeoTIFFs of a STAC item.
#ifndef SCENE_SENTINEL2_H
#define SCENE_SENTINEL2_H

#include "scene/assemble.h"
#include "scene/xml.h"

enum { SENTINEL2_SPECTRAL_COUNT = 13, SENTINEL2_LAYER_COUNT = 16 };

// As in file names. A spectral band's position is its bandId; SCL, AOT and WVP follow.
extern const char *const SENTINEL2_LAYERS[SENTINEL2_LAYER_COUNT];

typedef struct {
    const Member *file; // NULL if it is absent
    double scale, offset;
} Sentinel2Layer;

// What either kind of product says of itself.
typedef struct {
    const char *label;
    const char *uri; // the SAFE's name
    const char *datastrip, *sensed, *generated;
    double cloud_percent;
    const CPLXMLNode *granule; // MTD_TL.xml, or NULL
    Sentinel2Layer layers[SENTINEL2_LAYER_COUNT];
} Sentinel2;

MUST_CHECK bool sentinel2_make_scene(const Reading *reading, const Sentinel2 *product, Scene *scene,
                                     TileError *error);

// From baseline 04.00, products have an offset.
bool sentinel2_has_offset(const char *baseline);

// Sets the sun of a one-band image and the view of its band, from the granule's grids. A layer
// that is not spectral gets the mean view of those that are.
MUST_CHECK bool sentinel2_set_angles(const CPLXMLNode *granule, int layer, SceneImage *image,
                                     TileError *error);

#endif
