#include "exec/regrid.h"

#include "base/text.h"

bool regrid_start(const Raster *tile, TileGrid grid, Raster *raster, TileError *error)
{
    static const char *const GRIDS[] = {TAG_SUN "_ZENITH_GRID", TAG_SUN "_AZIMUTH_GRID",
                                        TAG_VIEW "_ZENITH_GRID", TAG_VIEW "_AZIMUTH_GRID"};
    if (!raster_start_like(tile, grid, raster, error))
        return false;
    for (size_t i = 0; i < COUNT_OF(GRIDS); i++)
        json_object_del(raster->tags, GRIDS[i]);
    return true;
}
