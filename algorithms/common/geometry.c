#include "common/geometry.h"

#include <math.h>

static bool is_same(Viewing a, Viewing b)
{
    static const double TOLERANCE_DEGREES = 1e-6;
    return fabs(a.sun_zenith - b.sun_zenith) + fabs(a.view_zenith - b.view_zenith) +
               fabs(a.azimuth - b.azimuth) <
           TOLERANCE_DEGREES;
}

bool geometry_assumes_nadir(const Tile *tile)
{
    // These never look more than 12 degrees from the vertical.
    static const char *const NARROW[] = {"MSI", "OLI", "ETM", "TM", "MSS"};
    // NASA has adjusted those of HLS to a view from above, whatever the view was.
    static const char *const ADJUSTED[] = {"L30", "S30"};
    const char *sensor = tile_tag(tile, "SENSOR");
    if (word_index(sensor, ADJUSTED, COUNT_OF(ADJUSTED)) >= 0)
        return true;
    return !tile_has(tile, TILE_COS_VIEW) && word_index(sensor, NARROW, COUNT_OF(NARROW)) >= 0;
}

bool geometry_mesh(const Tile *tile, int side, ViewingMesh *mesh, TileError *error)
{
    TileGrid grid = tile_grid(tile);
    mesh->side = side;
    mesh->is_uniform = true;
    for (int i = 0; i < side * side; i++) {
        int row = i / side;
        TileAngles angles = tile_angles(tile, grid.width * (i % side) / (side - 1.0),
                                        grid.height * row / (side - 1.0));
        if (geometry_assumes_nadir(tile))
            angles.view_zenith = angles.view_azimuth = 0;
        if (isnan(angles.sun_zenith))
            return tile_fail(error, "the sun's direction is unknown; cut the scene with --sun");
        if (isnan(angles.view_zenith))
            return tile_fail(error, "the view direction is unknown; cut the scene with --view");
        mesh->nodes[i] =
            (Viewing){fmin(angles.sun_zenith, MAX_ZENITH), fmin(angles.view_zenith, MAX_ZENITH),
                      fabs(remainder(angles.sun_azimuth - angles.view_azimuth, 360))};
        mesh->is_uniform &= is_same(mesh->nodes[i], mesh->nodes[0]);
    }
    return true;
}

bool geometry_is_low(const ViewingMesh *mesh)
{
    static const double BETWEEN_NODES_DEGREES = 1;
    for (int i = 0; i < mesh->side * mesh->side; i++)
        if (fmax(mesh->nodes[i].sun_zenith, mesh->nodes[i].view_zenith) >
            MAX_ZENITH - BETWEEN_NODES_DEGREES)
            return true;
    return false;
}

void geometry_blank_low(const Tile *tile, int row, float *values)
{
    static const double ROUNDING = 1e-6;
    float min = (float)(cos(MAX_ZENITH * RADIANS_PER_DEGREE) - ROUNDING);
    float sun[TILE_SIZE];
    float view[TILE_SIZE];
    tile_get_rows(tile, TILE_COS_SUN, row, 1, sun);
    tile_get_rows(tile, TILE_COS_VIEW, row, 1, view);
    for (int i = 0; i < TILE_SIZE; i++)
        values[i] = sun[i] < min || view[i] < min ? NAN : values[i];
}
