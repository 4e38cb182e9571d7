#include "scene/angle_field.h"

#include <gdal.h>
#include <limits.h>
#include <ogr_srs_api.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "scene/gdal_support.h"

bool angle_field_make(AngleField *field, int columns, int rows, TileError *error)
{
    Direction *nodes = calloc((size_t)columns * rows, sizeof *nodes);
    if (!nodes)
        return fail_memory(error);
    free(field->nodes);
    field->nodes = nodes;
    field->columns = columns;
    field->rows = rows;
    field->column_step = field->row_step = 1;
    return true;
}

bool angle_field_set_constant(AngleField *field, Angles angles, TileError *error)
{
    if (!angle_field_make(field, 1, 1, error))
        return false;
    field->nodes[0] = direction_of(angles);
    return true;
}

static double length_of(Direction node)
{
    return sqrt(node.east * node.east + node.north * node.north + node.up * node.up);
}

// Looks only at the first `count` of `known`. There is at least one.
static int nearest_known(const int *known, int count, int columns, int node)
{
    int nearest = known[0];
    int min = INT_MAX;
    for (int i = 0; i < count; i++) {
        int across = known[i] % columns - node % columns;
        int down = known[i] / columns - node / columns;
        if (across * across + down * down < min) {
            min = across * across + down * down;
            nearest = known[i];
        }
    }
    return nearest;
}

bool angle_field_fill_gaps(AngleField *field)
{
    int count = field->columns * field->rows;
    int *known = calloc((size_t)count + 1, sizeof *known);
    int known_count = 0;
    for (int i = 0; known && i < count; i++) {
        Direction *node = &field->nodes[i];
        double length = length_of(*node);
        if (length > 0) {
            *node = (Direction){node->east / length, node->north / length, node->up / length};
            known[known_count++] = i;
        }
    }
    for (int i = 0; known_count > 0 && i < count; i++)
        if (!(length_of(field->nodes[i]) > 0))
            field->nodes[i] = field->nodes[nearest_known(known, known_count, field->columns, i)];
    free(known);
    return known_count > 0;
}

static bool locate_nodes(GDALDatasetH dataset, int side, double *longitudes, double *latitudes)
{
    double grid[IMAGE_GRID_TERMS];
    OGRSpatialReferenceH crs = GDALGetSpatialRef(dataset);
    if (!crs || GDALGetGeoTransform(dataset, grid) != CE_None)
        return false;
    for (int row = 0, i = 0; row < side; row++)
        for (int column = 0; column < side; column++, i++)
            GDALApplyGeoTransform(grid, GDALGetRasterXSize(dataset) * (column / (side - 1.0)),
                                  GDALGetRasterYSize(dataset) * (row / (side - 1.0)),
                                  &longitudes[i], &latitudes[i]);
    OGRSpatialReferenceH geographic = OSRCloneGeogCS(crs);
    if (!geographic)
        return false;
    OSRSetAxisMappingStrategy(geographic, OAMS_TRADITIONAL_GIS_ORDER);
    OGRCoordinateTransformationH transform = OCTNewCoordinateTransformation(crs, geographic);
    OSRRelease(geographic);
    if (!transform)
        return false;
    OCTTransform(transform, side * side, longitudes, latitudes, NULL);
    OCTDestroyCoordinateTransformation(transform);
    return true;
}

bool angle_field_locate(const SceneImage *image, int side, double *longitudes, double *latitudes)
{
    GDALDatasetH dataset = NULL;
    if (!gdal_open_raster(image->parts[0].path, image->parts[0].label, &dataset, &(TileError){0}))
        return false;
    bool is_located = locate_nodes(dataset, side, longitudes, latitudes);
    GDALClose(dataset);
    return is_located;
}

bool angle_field_spread(const AngleField *from, const SceneImage *image, AngleField *to,
                        TileError *error)
{
    if (!angle_field_make(to, from->columns, from->rows, error))
        return false;
    memcpy(to->nodes, from->nodes, (size_t)from->columns * from->rows * sizeof *to->nodes);
    to->column_step = image->parts[0].width / (from->columns - 1.0);
    to->row_step = image->parts[0].height / (from->rows - 1.0);
    return true;
}

// A zenith of 0 is fill, and so is one beyond the horizon.
bool angle_field_read_layers(const ListedFile *zenith, const ListedFile *azimuth, AngleField *field,
                             TileError *error)
{
    enum { SAMPLE_SIDE = 256, HORIZON = 9000 };
    const double step = 0.01;
    if (!zenith || !azimuth)
        return true;
    int32_t(*samples)[SAMPLE_SIDE * SAMPLE_SIDE] = memory_new(2, sizeof *samples);
    bool ok =
        gdal_read_sample(zenith->path, zenith->label, SAMPLE_SIDE, GDT_Int32, samples[0], error) &&
        gdal_read_sample(azimuth->path, azimuth->label, SAMPLE_SIDE, GDT_Int32, samples[1], error);
    for (int i = 0; ok && i < field->columns * field->rows; i++) {
        int at = i / field->columns * (SAMPLE_SIDE - 1) / (field->rows - 1) * SAMPLE_SIDE +
                 i % field->columns * (SAMPLE_SIDE - 1) / (field->columns - 1);
        if (samples[0][at] > 0 && samples[0][at] < HORIZON)
            field->nodes[i] = direction_of((Angles){samples[0][at] * step, samples[1][at] * step});
    }
    free(samples);
    return ok;
}

void angle_field_free(AngleField *field)
{
    free(field->nodes);
    *field = (AngleField){0};
}
