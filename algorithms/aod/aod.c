// Aerosol optical depth. See decitile-aod(7).
#include <stdint.h>

#include "aod/scene.h"
#include "common/cloud_flags.h"
#include "common/field.h"
#include "raster/tags.h"

enum { QUALITY_RETRIEVED, QUALITY_FILLED, QUALITY_FALLBACK };

static const TileEncoding ENCODING = {TILE_INT16, 0.001, 0, INT16_MIN};

typedef struct {
    const Tile *red, *cloud;
    FieldReader field, support;
    bool is_fallback;
    Tile *depth, *quality;
} Layers;

static void make_row(Layers *layers, int row)
{
    float red[TILE_SIZE];
    float depths[TILE_SIZE];
    float qualities[TILE_SIZE];
    float flags[TILE_SIZE] = {0};
    tile_get_rows(layers->red, TILE_PHYSICAL, row, 1, red);
    if (layers->cloud)
        tile_get_rows(layers->cloud, TILE_PHYSICAL, row, 1, flags);
    field_reader_row(&layers->field, row, depths);
    field_reader_row(&layers->support, row, qualities);
    float unsupported = layers->is_fallback ? QUALITY_FALLBACK : QUALITY_FILLED;
    for (int i = 0; i < TILE_SIZE; i++) {
        bool is_hidden = isnan(red[i]) | has_flags(flags[i], FLAGS_HIDDEN);
        float quality = qualities[i] >= 0.5F ? QUALITY_RETRIEVED : unsupported;
        depths[i] = is_hidden ? NAN : depths[i];
        qualities[i] = is_hidden ? NAN : quality;
    }
    tile_put_rows(layers->depth, row, 1, depths);
    tile_put_rows(layers->quality, row, 1, qualities);
}

static bool make_cell(Retrieval *run)
{
    Layers layers;
    if (!(layers.red = retrieval_need(run, "red")) ||
        !retrieval_want(run, "cloud", &layers.cloud) ||
        !field_reader_open(&layers.field, run, "field") ||
        !field_reader_open(&layers.support, run, "support") ||
        !(layers.depth = retrieval_output(run, "aod", ENCODING, "aod", "1")) ||
        !(layers.quality = retrieval_output(run, "quality", FLAG_ENCODING, "flags", NULL)))
        return false;
    layers.is_fallback = retrieval_tag_is(layers.field.field, TAG_AOD_SOURCE, "fallback");
    for (int row = 0; row < TILE_SIZE; row++)
        make_row(&layers, row);
    return retrieval_tag(run, TAG_AOD_SOURCE, tile_tag(layers.field.field, TAG_AOD_SOURCE));
}

int main(int argc, char **argv)
{
    return retrieval_main(argc, argv, aod_map_scene, make_cell);
}
