// Fields: values on a grid that covers a whole scene, which a scene stage makes and its jobs
// interpolate. Every tile reads the same field, so none shows a seam.
#ifndef COMMON_FIELD_H
#define COMMON_FIELD_H

#include <math.h>

#include "common/frame.h"

static const TileEncoding FIELD_ENCODING = {TILE_FLOAT32, 1, 0, NAN};

// Where the centres of one grid's pixels lie on another, counted in pixels from its corner.
typedef struct {
    double first_column, column_step, first_row, row_step;
} Placement;

// The pixels of a scene that one cell of a field covers. The ends are excluded.
typedef struct {
    int left, top, right, bottom;
} Block;

// Interpolates a field bilinearly onto a grid, a row at a time.
typedef struct {
    const Tile *field;
    Placement placement;
    int width, last_row, loaded_row;
    float upper[MAX_ROW], lower[MAX_ROW]; // the field's rows, at the grid's columns
} FieldReader;

Placement placement_of(TileGrid inner, TileGrid outer);

// A pixel's size on the ground at the grid's centre.
double grid_pixel_km_east(TileGrid grid);
double grid_pixel_km_north(TileGrid grid);

// The scene in cells of about `km`, but large enough in pixels for statistics.
TileGrid field_cells(TileGrid scene, double km);

Block field_block(TileGrid scene, TileGrid cells, int cell);

// Copies a block's values that are not NaN, and returns their number.
int field_gather(const float *values, int width, Block block, float *gathered);

// Smooths the cells by a Gaussian, in which NaN has no weight. Far from any value the result tends
// to `background`.
void field_smooth(Frame *frame, TileGrid cells, float *values, float background);

// Of the cells that are not NaN, or `fallback` if there are none.
float field_median(Frame *frame, TileGrid cells, const float *values, float fallback);

void field_reader_init(FieldReader *reader, const Tile *field, TileGrid onto);

// Reads those rows of the job's input `name` that the grid needs.
MUST_CHECK bool field_reader_open(FieldReader *reader, Frame *frame, const char *name,
                                  TileGrid onto);

void field_reader_row(FieldReader *reader, int row, float *values);

#endif
