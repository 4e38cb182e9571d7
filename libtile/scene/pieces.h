// Joins remote rasters into one image. Those that share a grid become one part of it, a VRT.
#ifndef SCENE_PIECES_H
#define SCENE_PIECES_H

#include "scene/assemble.h"

// It borrows its texts.
typedef struct {
    const char *id, *path, *label;
    Fingerprint identity;
    bool is_asked; // it is not there only as a neighbour
} PieceFile;

typedef struct {
    PieceFile *items;
    size_t count;
} PieceList;

// What every piece must be like, and what the VRTs are to say.
typedef struct {
    GDALDataType type;
    int band_count;
    bool is_nodata_given;    // by the user, in place of each file's own
    GDALColorTableH colours; // may be NULL
} PieceStyle;

// Roughly the largest side of a pixel, in degrees of latitude or longitude.
MUST_CHECK bool piece_pixel_degrees(const PieceFile *piece, double *degrees, TileError *error);

// The image has its bands already. The VRTs are written in the folder. Where pieces overlap, their
// IDs decide which is seen, so the order of the list does not matter.
MUST_CHECK bool pieces_join(const PieceList *pieces, const PieceStyle *style, const char *folder,
                            SceneImage *image, TileError *error);

#endif
