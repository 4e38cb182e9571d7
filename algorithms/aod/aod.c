// Aerosol optical depth. See decitile-aod(7).
#include <errno.h>
#include <math.h>

#include "aod/evidence.h"
#include "aod/scene.h"
#include "common/cloud_flags.h"
#include "common/field.h"

enum { QUALITY_RETRIEVED, QUALITY_FILLED, QUALITY_FALLBACK, QUALITY_FLOOR };

static const TileEncoding ENCODING = {TILE_INT16, 0.001, 0, INT16_MIN};

typedef struct {
    const Tile *red, *cloud;
    FieldReader field, support;
    float unsupported; // the quality away from the cells that gave a value
    Tile *depth, *quality;
} AodLayers;

static void make_row(AodLayers *layers, int row)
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
    for (int i = 0; i < TILE_SIZE; i++) {
        bool is_hidden = isnan(red[i]) | has_flags(flags[i], FLAGS_HIDDEN);
        float quality =
            qualities[i] >= SUPPORT_RETRIEVED / 2.0F ? QUALITY_RETRIEVED : layers->unsupported;
        quality = qualities[i] <= SUPPORT_FLOOR / 2.0F ? QUALITY_FLOOR : quality;
        depths[i] = is_hidden ? NAN : depths[i];
        qualities[i] = is_hidden ? NAN : quality;
    }
    tile_put_rows(layers->depth, row, 1, depths);
    tile_put_rows(layers->quality, row, 1, qualities);
}

static bool make_cell(Frame *frame)
{
    AodLayers layers = {.red = frame_need(frame, "red")};
    if (!layers.red || !frame_want(frame, "cloud", &layers.cloud) ||
        !field_reader_open(&layers.field, frame, "field", frame->grid) ||
        !field_reader_open(&layers.support, frame, "support", frame->grid))
        return false;
    layers.depth = frame_output(frame, "aod", ENCODING, "aod", "1");
    layers.quality = frame_output(frame, "quality", FLAG_ENCODING, "flags", NULL);
    if (!layers.depth || !layers.quality)
        return false;
    layers.unsupported = tag_is(layers.field.field, "AOD_SOURCE", "fallback") ? QUALITY_FALLBACK
                         : tag_is(layers.field.field, "AOD_SOURCE", "floor")  ? QUALITY_FLOOR
                                                                              : QUALITY_FILLED;
    for (int row = 0; row < TILE_SIZE; row++)
        make_row(&layers, row);
    return frame_tag(frame, "AOD_SOURCE", tile_tag(layers.field.field, "AOD_SOURCE"));
}

int main(int argc, char **argv)
{
    return frame_main(argc, argv, (FrameProgram){.scene = aod_map_scene, .cell = make_cell});
}
