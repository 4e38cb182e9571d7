// Land surface temperature by the single-channel method. See decitile-lst(7).
#include "common/cloud_flags.h"
#include "common/condition.h"
#include "common/interpolate.h"
#include "common/response.h"
#include "raster/tags.h"

// The three atmospheric functions, each a quadratic in the water vapour.
enum { FUNCTIONS = 3, POWERS = 3 };

static const TileEncoding ENCODING = {TILE_UINT16, 0.01, 0, 0};
static const float COLDEST = 150, HOTTEST = 400;

static const ConditionRange WATER_VAPOUR = {"water_vapour", " g/cm2", 0, 6};
static const ConditionRange EMISSIVITY = {"emissivity", "", 0.7, 1};

static const float SOIL_EMISSIVITY = 0.971F, LEAF_EMISSIVITY = 0.987F, WATER_EMISSIVITY = 0.991F;
static const float SOIL_NDVI = 0.2F, LEAF_NDVI = 0.5F;

typedef struct {
    const Tile *thermal, *red, *nir, *cloud;
    Condition water_vapour, emissivity;
    double functions[FUNCTIONS][POWERS]; // from the constant up
    double k1, k2;
} Inputs;

static bool take_functions(const char *path, const Table *table, Inputs *inputs, TileError *error)
{
    static const char *const COLUMNS[POWERS] = {"constant", "linear", "squared"};
    for (int power = 0; power < POWERS; power++) {
        int column = table_column(table, COLUMNS[power]);
        if (column < 0 || table->rows != FUNCTIONS)
            return fail(error, "%s: expected the columns squared, linear and constant, and %d rows",
                        path, FUNCTIONS);
        for (int i = 0; i < FUNCTIONS; i++)
            inputs->functions[i][power] = table_row(table, i)[column];
    }
    return true;
}

static bool read_functions(Inputs *inputs, TileError *error)
{
    char path[PATH_MAX];
    Table table = {0};
    bool ok = sensor_file_find(tile_tag(inputs->thermal, TAG_SATELLITE),
                               tile_tag(inputs->thermal, TAG_SENSOR), "thermal", path, error) &&
              table_read(path, &table, error) && take_functions(path, &table, inputs, error);
    table_free(&table);
    return ok;
}

static bool open_method(Retrieval *run, Inputs *inputs)
{
    if (!tile_has(inputs->thermal, TILE_TEMPERATURE))
        return fail(run->error, "the thermal band has no calibration; cut it from its package");
    inputs->k1 = tile_number(inputs->thermal, TAG_K1);
    inputs->k2 = tile_number(inputs->thermal, TAG_K2);
    return read_functions(inputs, run->error) &&
           condition_read(run, &WATER_VAPOUR, &inputs->water_vapour) &&
           condition_read(run, &EMISSIVITY, &inputs->emissivity) &&
           (!retrieval_is(run, "emissivity", "auto") ||
            ((inputs->red = retrieval_need_reflectance(run, "red")) &&
             (inputs->nir = retrieval_need_reflectance(run, "nir"))));
}

static void estimate_emissivity(const Inputs *inputs, int row, float *emissivity)
{
    float red[TILE_SIZE];
    float nir[TILE_SIZE];
    tile_get_rows(inputs->red, TILE_REFLECTANCE, row, 1, red);
    tile_get_rows(inputs->nir, TILE_REFLECTANCE, row, 1, nir);
    for (int i = 0; i < TILE_SIZE; i++) {
        float ndvi = (nir[i] - red[i]) / (nir[i] + red[i]);
        float greenness = clampf((ndvi - SOIL_NDVI) / (LEAF_NDVI - SOIL_NDVI), 0, 1);
        float land = SOIL_EMISSIVITY + (LEAF_EMISSIVITY - SOIL_EMISSIVITY) * greenness * greenness;
        emissivity[i] = looks_like_water(red[i], nir[i]) ? WATER_EMISSIVITY : land;
    }
}

static float temperature_of(const Inputs *inputs, double radiance, double water, double emissivity)
{
    double psi[FUNCTIONS];
    for (int i = 0; i < FUNCTIONS; i++)
        psi[i] = inputs->functions[i][0] +
                 water * (inputs->functions[i][1] + water * inputs->functions[i][2]);
    double emitted = (psi[0] * radiance + psi[1]) / emissivity + psi[2];
    return emitted > 0 ? (float)(inputs->k2 / log(inputs->k1 / emitted + 1)) : NAN;
}

static bool retrieve_row(const Retrieval *run, const Inputs *inputs, int row, float *kelvin)
{
    float water[TILE_SIZE];
    float emissivity[TILE_SIZE];
    if (!condition_row(run, &inputs->water_vapour, row, water) ||
        !condition_row(run, &inputs->emissivity, row, emissivity))
        return false;
    if (inputs->red)
        estimate_emissivity(inputs, row, emissivity);
    retrieval_unsaturated_row(run, inputs->thermal, TILE_RADIANCE, row, kelvin);
    for (int i = 0; i < TILE_SIZE; i++)
        kelvin[i] = temperature_of(inputs, kelvin[i], water[i], emissivity[i]);
    return true;
}

static void keep_row(const Inputs *inputs, int row, float *kelvin, Tile *layer)
{
    float flags[TILE_SIZE] = {0};
    if (inputs->cloud)
        tile_get_rows(inputs->cloud, TILE_PHYSICAL, row, 1, flags);
    for (int i = 0; i < TILE_SIZE; i++)
        if (has_flags(flags[i], FLAGS_HIDDEN) || kelvin[i] < COLDEST || kelvin[i] > HOTTEST)
            kelvin[i] = NAN;
    tile_put_rows(layer, row, 1, kelvin);
}

static bool make_cell(Retrieval *run)
{
    Inputs inputs = {.thermal = retrieval_need(run, "thermal")};
    if (!inputs.thermal || !retrieval_want(run, "cloud", &inputs.cloud))
        return false;
    bool is_given = retrieval_tag_is(inputs.thermal, TAG_QUANTITY, "lst");
    Tile *layer = retrieval_output(run, "lst", ENCODING, "lst", "K");
    if (!layer || (!is_given && !open_method(run, &inputs)))
        return false;
    for (int row = 0; row < TILE_SIZE; row++) {
        float kelvin[TILE_SIZE];
        if (is_given)
            tile_get_rows(inputs.thermal, TILE_PHYSICAL, row, 1, kelvin);
        else if (!retrieve_row(run, &inputs, row, kelvin))
            return false;
        keep_row(&inputs, row, kelvin, layer);
    }
    return true;
}

int main(int argc, char **argv)
{
    return retrieval_main(argc, argv, NULL, make_cell);
}
