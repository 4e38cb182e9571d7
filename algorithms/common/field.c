#include "common/field.h"

#include <string.h>

#include "common/interpolate.h"
#include "common/select.h"

enum { MIN_CELL_PIXELS = 16, SMOOTHING_REACH = 8 };

static const double KM_PER_DEGREE = 111.2;
// The deviation is counted in cells.
static const double SMOOTHING_DEVIATION = 2;
// The background counts as much as a value three deviations away.
static const double BACKGROUND_WEIGHT = 0.01;

Placement placement_of(TileGrid inner, TileGrid outer)
{
    // East of the antimeridian an overview's longitudes pass 180, and a tile's do not.
    double centres = inner.west + inner.width * inner.pixel_width / 2 -
                     (outer.west + outer.width * outer.pixel_width / 2);
    double west = inner.west - 360 * round(centres / 360);
    return (Placement){
        .first_column = (west + inner.pixel_width / 2 - outer.west) / outer.pixel_width,
        .column_step = inner.pixel_width / outer.pixel_width,
        .first_row = (outer.north - inner.north + inner.pixel_height / 2) / outer.pixel_height,
        .row_step = inner.pixel_height / outer.pixel_height,
    };
}

double grid_pixel_km_east(TileGrid grid)
{
    double latitude = grid.north - grid.height * grid.pixel_height / 2;
    return grid.pixel_width * KM_PER_DEGREE * cos(latitude * RADIANS_PER_DEGREE);
}

double grid_pixel_km_north(TileGrid grid)
{
    return grid.pixel_height * KM_PER_DEGREE;
}

static int cells_along(int pixels, double pixels_per_cell)
{
    return (int)fmax(1, round(pixels / fmax(pixels_per_cell, MIN_CELL_PIXELS)));
}

TileGrid field_cells(TileGrid scene, double km)
{
    TileGrid cells = scene;
    cells.width = cells_along(scene.width, km / grid_pixel_km_east(scene));
    cells.height = cells_along(scene.height, km / grid_pixel_km_north(scene));
    cells.pixel_width *= (double)scene.width / cells.width;
    cells.pixel_height *= (double)scene.height / cells.height;
    return cells;
}

Block field_block(TileGrid scene, TileGrid cells, int cell)
{
    int column = cell % cells.width;
    int row = cell / cells.width;
    return (Block){column * scene.width / cells.width, row * scene.height / cells.height,
                   (column + 1) * scene.width / cells.width,
                   (row + 1) * scene.height / cells.height};
}

int field_gather(const float *values, int width, Block block, float *gathered)
{
    int count = 0;
    for (int row = block.top; row < block.bottom; row++)
        for (int i = row * width + block.left; i < row * width + block.right; i++)
            if (!isnan(values[i]))
                gathered[count++] = values[i];
    return count;
}

static float smooth_at(TileGrid cells, const float *values, int cell, const double *kernel,
                       double background)
{
    double sum = BACKGROUND_WEIGHT * background;
    double total = BACKGROUND_WEIGHT;
    for (int down = -SMOOTHING_REACH; down <= SMOOTHING_REACH; down++)
        for (int across = -SMOOTHING_REACH; across <= SMOOTHING_REACH; across++) {
            int row = cell / cells.width + down;
            int column = cell % cells.width + across;
            if (row < 0 || row >= cells.height || column < 0 || column >= cells.width ||
                isnan(values[row * cells.width + column]))
                continue;
            double weight = kernel[abs(down)] * kernel[abs(across)];
            sum += weight * values[row * cells.width + column];
            total += weight;
        }
    return (float)(sum / total);
}

float field_median(Frame *frame, TileGrid cells, const float *values, float fallback)
{
    float *known = frame_memory(frame, (size_t)cells.width * cells.height, sizeof *known);
    int count = field_gather(values, cells.width, (Block){0, 0, cells.width, cells.height}, known);
    return count > 0 ? quantile(known, count, 0.5) : fallback;
}

void field_smooth(Frame *frame, TileGrid cells, float *values, float background)
{
    int count = cells.width * cells.height;
    float *scratch = frame_memory(frame, count, sizeof *scratch);
    double kernel[SMOOTHING_REACH + 1];
    for (int i = 0; i <= SMOOTHING_REACH; i++)
        kernel[i] = exp(-i * i / (2 * SMOOTHING_DEVIATION * SMOOTHING_DEVIATION));
    for (int cell = 0; cell < count; cell++)
        scratch[cell] = smooth_at(cells, values, cell, kernel, background);
    for (int cell = 0; cell < count; cell++)
        values[cell] = scratch[cell];
}

void field_reader_init(FieldReader *reader, const Tile *field, TileGrid onto)
{
    reader->field = field;
    reader->placement = placement_of(onto, tile_grid(field));
    reader->width = onto.width;
    reader->last_row = tile_grid(field).height - 1;
    reader->loaded_row = -1;
}

// Where one of the grid's rows lies among the centres of the field's.
static double place_of_row(const FieldReader *reader, int row)
{
    double place = reader->placement.first_row + row * reader->placement.row_step - 0.5;
    return clamp(place, 0, reader->last_row);
}

bool field_reader_open(FieldReader *reader, Frame *frame, const char *name, TileGrid onto)
{
    const char *path = tile_job_input(frame->job, name);
    if (!path)
        return tile_fail(frame->error, "this job has no input named %s", name);
    const Tile *header = frame_adopt(frame, NULL, tile_read_rows(path, 0, 0, frame->error));
    if (!header)
        return false;
    field_reader_init(reader, header, onto);
    int first = (int)place_of_row(reader, 0);
    int last = (int)place_of_row(reader, onto.height - 1) + 1;
    Tile *rows = tile_read_more(header, path, first, last + 1 - first, frame->error);
    reader->field = frame_adopt(frame, NULL, rows);
    return rows != NULL;
}

// One of the field's rows, at the grid's columns. Between two of its own it is a straight ramp.
TILE_VECTOR_CLONES static void load_row(const FieldReader *reader, int row, float *values)
{
    float nodes[MAX_ROW];
    tile_get_rows(reader->field, TILE_PHYSICAL, row, 1, nodes);
    int last = tile_grid(reader->field).width - 1;
    double origin = reader->placement.first_column - 0.5;
    double step = reader->placement.column_step;
    for (int first = 0; first < reader->width;) {
        double place = origin + first * step;
        int column = (int)floor(place);
        int end = (int)clamp(first + ceil((column + 1 - place) / step), first + 1, reader->width);
        double from = nodes[(int)clamp(column, 0, last)];
        double to = nodes[(int)clamp(column + 1, 0, last)];
        float start = (float)between(from, to, place - column);
        float slope = (float)((to - from) * step);
        for (int i = 0; i < end - first; i++)
            values[first + i] = start + slope * (float)i;
        first = end;
    }
}

TILE_VECTOR_CLONES static void blend_field_rows(const FieldReader *reader, float down,
                                                float *restrict values)
{
    for (int i = 0; i < reader->width; i++)
        values[i] = reader->upper[i] + (reader->lower[i] - reader->upper[i]) * down;
}

void field_reader_row(FieldReader *reader, int row, float *restrict values)
{
    double place = place_of_row(reader, row);
    int upper = (int)place;
    if (upper != reader->loaded_row) {
        if (reader->loaded_row >= 0 && upper == reader->loaded_row + 1)
            memcpy(reader->upper, reader->lower, reader->width * sizeof(float));
        else
            load_row(reader, upper, reader->upper);
        load_row(reader, upper + (upper < reader->last_row), reader->lower);
        reader->loaded_row = upper;
    }
    blend_field_rows(reader, (float)(place - upper), values);
}
