// The grids of sun and view angles in a Sentinel-2 granule's metadata.
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "scene/sentinel2.h"

#define VIEW_GRID "Viewing_Incidence_Angles_Grids"

// Nodes are 5 km apart, from the upper left corner of the granule.
enum { SIDE = 23, NODE_COUNT = SIDE * SIDE, STEP_METRES = 5000 };

static void read_values(const CPLXMLNode *grid, const char *path, double values[NODE_COUNT])
{
    const CPLXMLNode *row = CPLGetXMLNode((CPLXMLNode *)grid, path);
    for (int i = 0; i < NODE_COUNT; row = row ? xml_next(row->psNext, "VALUES") : NULL) {
        const char *text = row ? CPLGetXMLValue(row, "", "") : "";
        for (int column = 0; column < SIDE; column++, i++) {
            char *end = NULL;
            double value = strtod(text, &end);
            values[i] = end > text ? value : NAN;
            text = end;
        }
    }
}

// Each detector has a grid of its own, and where two overlap their directions add up.
static void add_grid(const CPLXMLNode *grid, Direction *sums)
{
    double zeniths[NODE_COUNT];
    double azimuths[NODE_COUNT];
    read_values(grid, "Zenith.Values_List.VALUES", zeniths);
    read_values(grid, "Azimuth.Values_List.VALUES", azimuths);
    for (int i = 0; i < NODE_COUNT; i++) {
        if (!isfinite(zeniths[i]) || !isfinite(azimuths[i]))
            continue;
        Direction node = direction_of((Angles){zeniths[i], azimuths[i]});
        sums[i] =
            (Direction){sums[i].east + node.east, sums[i].north + node.north, sums[i].up + node.up};
    }
}

// `band_id` is negative for all the grids of that name.
static bool read_field(const CPLXMLNode *granule, const char *name, int band_id, AngleField *field,
                       TileError *error)
{
    if (!angle_field_make(field, SIDE, SIDE, error))
        return false;
    for (const CPLXMLNode *grid = xml_find(granule, name); grid;
         grid = xml_next(grid->psNext, name))
        if (band_id < 0 || strtol(CPLGetXMLValue(grid, "bandId", ""), NULL, 10) == band_id)
            add_grid(grid, field->nodes);
    if (!angle_field_fill_gaps(field))
        angle_field_free(field);
    return true;
}

// A cropped image starts elsewhere than the granule, and a field starts where its image does.
static void fit_to_image(const CPLXMLNode *granule, const ImagePart *part, AngleField *field)
{
    const double *grid = part->geotransform;
    double first_column = (grid[0] - xml_number(granule, "ULX")) / STEP_METRES;
    double first_row = (xml_number(granule, "ULY") - grid[3]) / STEP_METRES;
    if (!field->nodes || !isfinite(first_column + first_row) || grid[1] <= 0 || grid[5] >= 0) {
        angle_field_free(field);
        return;
    }
    field->column_step = STEP_METRES / grid[1];
    field->row_step = STEP_METRES / -grid[5];
    Direction whole[NODE_COUNT];
    memcpy(whole, field->nodes, sizeof whole);
    for (int row = 0; row < SIDE; row++)
        for (int column = 0; column < SIDE; column++)
            field->nodes[row * SIDE + column] =
                direction_between(whole, SIDE, SIDE, first_column + column, first_row + row);
}

bool sentinel2_set_angles(const CPLXMLNode *granule, int layer, SceneImage *image, TileError *error)
{
    AngleField *view = &image->bands[0].view;
    if (!read_field(granule, "Sun_Angles_Grid", -1, &image->sun, error) ||
        !read_field(granule, VIEW_GRID, layer < SENTINEL2_SPECTRAL_COUNT ? layer : -1, view, error))
        return false;
    fit_to_image(granule, &image->parts[0], &image->sun);
    fit_to_image(granule, &image->parts[0], view);
    return true;
}
