// Brightness temperature.
#include "common/pixelwise.h"
#include "raster/tags.h"

static const TileEncoding CENTIKELVIN = {TILE_UINT16, .scale = 0.01, .nodata = 0};

static bool make_layers(Pixelwise *work, const void *context, TileError *error)
{
    (void)context;
    const char *layer = NULL;
    for (int i = 0; (layer = tile_job_output_name(work->job, i)); i++) {
        Operand *band = pixelwise_add(work, layer, error);
        if (!band)
            return false;
        const char *role = tile_tag(band->tile, TAG_ROLE);
        band->measure = TILE_TEMPERATURE;
        if (!pixelwise_compute(work, CENTIKELVIN, pixelwise_copy, NULL, error) ||
            !tile_set_tag(work->output, TAG_UNITS, "K", error) ||
            (role && !tile_set_tag(work->output, TAG_ROLE, role, error)) ||
            !pixelwise_write(work, layer, error))
            return false;
    }
    return true;
}

int main(void)
{
    return pixelwise_main(make_layers, NULL);
}
