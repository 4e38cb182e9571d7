// Rows of reference values from the shared data, and the errors against them.
#ifndef TESTS_ORACLE_H
#define TESTS_ORACLE_H

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/text.h"
#include "common/geometry.h"
#include "common/table.h"
#include "unit.h"

enum { ORACLE_MAX_COLUMNS = 80, ORACLE_LINE_SIZE = 2048, ORACLE_MAX_BANDS = 10 };

typedef struct {
    FILE *file;
    char header[ORACLE_LINE_SIZE], line[ORACLE_LINE_SIZE];
    const char *names[ORACLE_MAX_COLUMNS], *fields[ORACLE_MAX_COLUMNS];
    int columns;
} Oracle;

// A sensor as the reference values and as we name it.
typedef struct {
    const char *prefix, *satellite, *sensor;
    int band_count;
    const char *bands[ORACLE_MAX_BANDS], *roles[ORACLE_MAX_BANDS];
} OracleSensor;

static const OracleSensor ORACLE_SENSORS[] = {
    {"wfv1", "GF1", "WFV1", 4, {"b1", "b2", "b3", "b4"}, {"blue", "green", "red", "nir"}},
    {"oli",
     "L8",
     "OLI",
     6,
     {"b2", "b3", "b4", "b5", "b6", "b7"},
     {"blue", "green", "red", "nir", "swir1", "swir2"}},
    {"s2a",
     "S2A",
     "MSI",
     10,
     {"b2", "b3", "b4", "b5", "b6", "b7", "b8", "b8a", "b11", "b12"},
     {"blue", "green", "red", "rededge1", "rededge2", "rededge3", "nir", "nir08", "swir1",
      "swir2"}},
};

typedef struct {
    double squares, largest;
    int count;
} Errors;

static inline int oracle_split(char *line, const char **fields)
{
    int count = 0;
    for (char *field; (field = strtok_r(line, ",\r\n", &line));)
        fields[count++] = field;
    return count;
}

static inline void oracle_open(Oracle *oracle, const char *relative)
{
    char path[PATH_MAX];
    oracle->file = fopen(shared_path(relative, path), "r");
    assert_non_null(oracle->file);
    assert_non_null(fgets(oracle->header, ORACLE_LINE_SIZE, oracle->file));
    oracle->columns = oracle_split(oracle->header, oracle->names);
}

// Closes the file after its last row.
static inline bool oracle_next(Oracle *oracle)
{
    if (!fgets(oracle->line, ORACLE_LINE_SIZE, oracle->file)) {
        fclose(oracle->file);
        return false;
    }
    assert_int_equal(oracle_split(oracle->line, oracle->fields), oracle->columns);
    return true;
}

static inline const char *oracle_text(const Oracle *oracle, const char *name)
{
    int column = text_choice(name, oracle->names, (size_t)oracle->columns);
    assert_true(column >= 0);
    return oracle->fields[column];
}

static inline double oracle_number(const Oracle *oracle, const char *name)
{
    double value = NAN;
    assert_true(text_to_double(oracle_text(oracle, name), &value));
    return value;
}

static inline double oracle_band(const Oracle *oracle, const OracleSensor *sensor, int band)
{
    char name[TABLE_NAME_SIZE];
    text_format(name, sizeof name, "%s_%s", sensor->prefix, sensor->bands[band]);
    return oracle_number(oracle, name);
}

static inline Viewing oracle_geometry(const Oracle *oracle)
{
    return (Viewing){oracle_number(oracle, "sza"), oracle_number(oracle, "vza"),
                     oracle_number(oracle, "raa")};
}

static inline void errors_add(Errors *errors, double found, double expected)
{
    errors->squares += (found - expected) * (found - expected);
    errors->largest = fmax(errors->largest, fabs(found - expected));
    errors->count++;
}

// Prints the errors, and fails past either limit.
static inline void errors_check(const char *what, Errors errors, double max_rms, double max)
{
    double rms = sqrt(errors.squares / errors.count);
    print_message("# %s: RMSE %.5f, largest %.5f, of %d\n", what, rms, errors.largest,
                  errors.count);
    assert_true(rms <= max_rms);
    assert_true(errors.largest <= max);
}

#endif
