// Writes a mosaic as a Cloud-Optimised GeoTIFF, laid out as GDAL's COG driver does. That driver
// takes several times as long, most of it on one thread.
#ifndef MOSAIC_COG_H
#define MOSAIC_COG_H

#include "mosaic/canvas.h"

enum { COG_MAX_IMAGES = 32 };

// Where the blocks of an image, or of its mask, lie in the file.
typedef struct {
    uint64_t *offsets;
    uint32_t *sizes;
} CogBlockList;

typedef struct {
    MosaicCanvas canvas;
    int block_count;
    CogBlockList pixels, mask;
} CogImage;

typedef struct {
    const MosaicPlan *plan;
    bool has_mask, is_big;
    int block_side;
    int predictor; // as TIFF numbers them
    int image_count;
    CogImage images[COG_MAX_IMAGES]; // the mosaic, and then its overviews
} Cog;

// cog.c

// `is_full` says that every pixel is valid, so that no mask is needed.
MUST_CHECK bool cog_write(const MosaicCanvas *canvas, bool is_full, const char *path,
                          TileError *error);

// cog_header.c

typedef struct CogHeader CogHeader;

// The caller frees the header, also after a failure. The Cog must outlive it.
MUST_CHECK bool cog_header_plan(const Cog *cog, CogHeader **header, TileError *error);
void cog_header_free(CogHeader *header); // accepts NULL

// The blocks start after this many bytes.
size_t cog_header_size(const CogHeader *header);

// Call this once the block lists are filled in.
MUST_CHECK bool cog_header_write(const CogHeader *header, int descriptor, TileError *error);

// cog_block.c

typedef struct CogEncoder CogEncoder;

// A block's pixels, and then its mask if there is one. Each has its size before it, and its last
// four bytes again after it, by which GDAL reads it without the block lists.
typedef struct {
    const uint8_t *bytes;
    size_t size;
    uint32_t pixels_size, mask_size;
} CogBlock;

enum { COG_FRAME_BYTES = 4 };

// Returns the bytes of a block before compression, with all its bands.
size_t cog_block_bytes(const Cog *cog);

CogEncoder *cog_encoder_new(const Cog *cog); // NULL if memory ran out
void cog_encoder_free(CogEncoder *encoder);  // accepts NULL

// The block's bytes are valid until the next call.
MUST_CHECK bool cog_encode(CogEncoder *encoder, const MosaicCanvas *canvas, int index,
                           CogBlock *block, TileError *error);

#endif
