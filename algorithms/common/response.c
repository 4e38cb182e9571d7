#include "common/response.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "common/interpolate.h"

enum { PHOTOSYNTHESIS_MAX_WAVELENGTH = 700, STEPS_PER_NM = 2 };

// Measured curves dip a little below zero. More than this share of the peak is a mistake.
static const double DEEPEST_DIP = 0.05;

// Moves the wavelengths to the first column, where the other tables have them.
static bool order_columns(Response *response, TileError *error)
{
    Table *curves = &response->curves;
    int column = table_column(curves, "wavelength");
    if (column < 0)
        return tile_fail(error, "%s: no column is named 'wavelength'; add one, in nm",
                         response->path);
    memmove(curves->names[column], curves->names[0], TABLE_NAME_SIZE);
    snprintf(curves->names[0], TABLE_NAME_SIZE, "wavelength");
    for (size_t row = 0; row < curves->rows; row++) {
        double *cells = curves->cells + row * curves->columns;
        double wavelength = cells[column];
        cells[column] = cells[0];
        cells[0] = wavelength;
        if (row > 0 && wavelength <= table_row(curves, row - 1)[0])
            return tile_fail(error, "%s: wavelength %g follows %g; sort the rows, with no repeats",
                             response->path, wavelength, table_row(curves, row - 1)[0]);
    }
    return true;
}

bool response_read(const char *satellite, const char *sensor, Response *response, TileError *error)
{
    response->curves.cells = response->sunlight.cells = NULL;
    if (!tile_sensor_file(satellite, sensor, "response", response->path, error) ||
        !table_read(response->path, &response->curves, error) || !order_columns(response, error))
        return false;
    const Table *curves = &response->curves;
    snprintf(response->fingerprint, sizeof response->fingerprint, "%016" PRIx64,
             tile_hash(curves->cells, curves->rows * curves->columns * sizeof *curves->cells));
    return table_read_constants(NULL, "sunlight", FINE_WAVELENGTHS, 2, &response->sunlight, error);
}

void response_free(Response *response)
{
    table_free(&response->curves);
    table_free(&response->sunlight);
}

// A column's value at a wavelength; 0 outside the table. `row` remembers the place between calls,
// whose wavelengths must rise.
static double curve_at(const Table *table, int column, double wavelength, size_t *row)
{
    while (*row + 1 < table->rows && table_row(table, *row + 1)[0] < wavelength)
        ++*row;
    const double *below = table_row(table, *row);
    if (wavelength < below[0] || *row + 1 == table->rows)
        return 0;
    const double *above = table_row(table, *row + 1);
    return between(below[column], above[column], (wavelength - below[0]) / (above[0] - below[0]));
}

// Returns false if the curve lets no light through.
static bool weigh(const Table *curves, int column, const Table *sunlight, const double *wavelengths,
                  int count, double *weights)
{
    memset(weights, 0, count * sizeof *weights);
    size_t curve_row = 0;
    size_t sun_row = 0;
    double total = 0;
    for (int step = 0; step < (MAX_WAVELENGTH - MIN_WAVELENGTH) * STEPS_PER_NM; step++) {
        double wavelength = MIN_WAVELENGTH + (step + 0.5) / STEPS_PER_NM;
        double weight = curve_at(curves, column, wavelength, &curve_row);
        if (weight <= 0)
            continue;
        weight *= curve_at(sunlight, 1, wavelength, &sun_row);
        Bracket place = bracket_of(wavelengths, count, wavelength);
        weights[place.index] += weight * (1 - place.share);
        weights[place.index + 1] += weight * place.share;
        total += weight;
    }
    if (!(total > 0 && isfinite(total)))
        return false;
    for (int i = 0; i < count; i++)
        weights[i] /= total;
    return true;
}

static bool dips_too_far(const Table *curves, int column)
{
    double min = 0;
    double max = 0;
    for (size_t row = 0; row < curves->rows; row++) {
        min = fmin(min, table_row(curves, row)[column]);
        max = fmax(max, table_row(curves, row)[column]);
    }
    return -min > DEEPEST_DIP * max;
}

bool response_weights(const Response *response, const char *role, const double *wavelengths,
                      int count, double *weights, TileError *error)
{
    int column = table_column(&response->curves, role);
    if (column < 1)
        return tile_fail(error, "%s: no column is named '%s'; add that band's response",
                         response->path, role);
    if (dips_too_far(&response->curves, column))
        return tile_fail(error, "%s: the response of %s is negative; write 0 where there is none",
                         response->path, role);
    return weigh(&response->curves, column, &response->sunlight, wavelengths, count, weights) ||
           tile_fail(error, "%s: %s has no response from %d to %d nm; give wavelengths in nm",
                     response->path, role, MIN_WAVELENGTH, MAX_WAVELENGTH);
}

void response_photosynthesis_weights(const Response *response, const double *wavelengths, int count,
                                     double *weights)
{
    double ends[] = {MIN_WAVELENGTH, 1, PHOTOSYNTHESIS_MAX_WAVELENGTH, 1};
    Table flat = {.columns = 2, .rows = 2, .cells = ends};
    weigh(&flat, 1, &response->sunlight, wavelengths, count, weights);
}
