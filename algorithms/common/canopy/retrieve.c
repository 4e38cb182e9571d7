#include "common/canopy/retrieve.h"

#include <math.h>
#include <string.h>

#include "common/canopy/inversion.h"
#include "common/cloud_flags.h"
#include "common/field.h"
#include "common/mapping.h"

enum { QUALITY_GOOD, QUALITY_POOR_FIT, QUALITY_NO_FIT, QUALITY_WATER_OR_SNOW };

static const char *const ROLES[CANOPY_MAX_BANDS] = {
    "red", "blue", "green", "nir", "rededge1", "rededge2", "rededge3", "nir08", "swir1", "swir2"};

static const struct {
    const char *name, *uncertainty, *units, *table;
    double step;
} TRAITS[TRAIT_COUNT] = {
    {"lai", "lai_uncertainty", "m2/m2", "table", 0.001},
    {"fvc", "fvc_uncertainty", "1", "fvc_table", 0.0001},
    {"fapar", "fapar_uncertainty", "1", "fapar_table", 0.0001},
};

// What the scene stage hands to its jobs.
typedef struct {
    TileGrid grid;
    int roles[CANOPY_MAX_BANDS]; // of the inversion's bands, as places in ROLES
    char response[RESPONSE_FINGERPRINT_SIZE];
    Inversion inversion;
} SceneTable;

typedef struct {
    const SceneTable *table;
    Placement placement;
    bool is_low;
    const Tile *bands[CANOPY_MAX_BANDS], *cloud;
    Tile *mean, *deviation, *quality;
} TraitLayers;

static bool make_observer(Frame *frame, const Tile *band, SceneTable *table, Observer *observer)
{
    const char *roles[CANOPY_MAX_BANDS];
    int count = 0;
    for (int i = 0; i < CANOPY_MAX_BANDS; i++)
        if (tile_job_input(frame->job, ROLES[i])) {
            table->roles[count] = i;
            roles[count++] = ROLES[i];
        }
    Response response;
    bool ok = response_read(tile_tag(band, "SATELLITE"), tile_tag(band, "SENSOR"), &response,
                            frame->error) &&
              observer_init(observer, &response, roles, count, frame->error);
    if (ok)
        memcpy(table->response, response.fingerprint, sizeof table->response);
    response_free(&response);
    return ok;
}

bool traits_tabulate(Frame *frame)
{
    const Tile *band = frame_need(frame, ROLES[0]);
    if (!band)
        return false;
    SceneTable *tables = frame_memory(frame, TRAIT_COUNT, sizeof *tables);
    FieldFit fits[TRAIT_COUNT];
    Inversion *inversions[TRAIT_COUNT];
    Observer observer;
    ViewingMesh mesh;
    if (!make_observer(frame, band, tables, &observer) ||
        !geometry_mesh(band, SHIFT_MESH_SIDE, &mesh, frame->error))
        return false;
    tables->grid = frame->grid;
    for (int trait = 0; trait < TRAIT_COUNT; trait++) {
        if (!field_fit_read(frame, trait, &fits[trait]))
            return false;
        tables[trait] = tables[0];
        inversions[trait] = &tables[trait].inversion;
    }
    inversions_build(&observer, &mesh, fits, inversions);
    for (int trait = 0; trait < TRAIT_COUNT; trait++) {
        const char *path = tile_job_output(frame->job, TRAITS[trait].table);
        if (!mapping_write(path, &tables[trait], sizeof *tables, frame->error))
            return false;
    }
    return true;
}

// At a scene's edge a cell may lack a band that the others have, which leaves it no valid pixel.
static bool read_inputs(Frame *frame, TraitLayers *layers)
{
    for (int i = 0; i < layers->table->inversion.axes.band_count; i++)
        if (!frame_want(frame, ROLES[layers->table->roles[i]], &layers->bands[i]))
            return false;
    ViewingMesh mesh;
    if (!frame_want(frame, "cloud", &layers->cloud) ||
        !geometry_mesh(layers->bands[0], SHIFT_MESH_SIDE, &mesh, frame->error))
        return false;
    layers->is_low = geometry_is_low(&mesh);
    layers->placement = placement_of(frame->grid, layers->table->grid);
    return true;
}

static bool make_outputs(Frame *frame, TraitLayers *layers)
{
    Trait trait = layers->table->inversion.trait;
    const char *name = TRAITS[trait].name;
    const char *units = TRAITS[trait].units;
    TileEncoding encoding = {TILE_INT16, TRAITS[trait].step, 0, INT16_MIN};
    layers->mean = frame_output(frame, name, encoding, name, units);
    layers->deviation =
        frame_output(frame, "uncertainty", encoding, TRAITS[trait].uncertainty, units);
    layers->quality = frame_output(frame, "quality", FLAG_ENCODING, "flags", NULL);
    return layers->mean && layers->deviation && layers->quality &&
           frame_tag(frame, "VIEW_ASSUMED",
                     geometry_assumes_nadir(layers->bands[0]) ? "nadir" : NULL) &&
           frame_tag(frame, "RESPONSE_FINGERPRINT", layers->table->response) &&
           frame_tag(frame, "AOD_SOURCE", tile_tag(layers->bands[0], "AOD_SOURCE"));
}

// Blanks what cannot be trusted, and turns each misfit into a quality.
TILE_VECTOR_CLONES static void judge(const float *flags, float *restrict means,
                                     float *restrict deviations, float *restrict misfits)
{
    // In one loop, the compiler would join these tests into branches and make no vector code.
    for (int i = 0; i < TILE_SIZE; i++) {
        float quality = misfits[i] > POOR_MISFIT ? QUALITY_POOR_FIT : QUALITY_GOOD;
        quality = misfits[i] > HOPELESS_MISFIT ? QUALITY_NO_FIT : quality;
        misfits[i] = isnan(misfits[i]) ? NAN : quality;
    }
    for (int i = 0; i < TILE_SIZE; i++) {
        float min = has_flags(flags[i], FLAG_WATER | FLAG_SNOW) ? QUALITY_WATER_OR_SNOW : 0;
        misfits[i] = misfits[i] < min ? min : misfits[i];
    }
    for (int i = 0; i < TILE_SIZE; i++)
        misfits[i] += has_flags(flags[i], FLAGS_HIDDEN) ? NAN : 0;
    for (int i = 0; i < TILE_SIZE; i++) {
        float blank = misfits[i] <= QUALITY_POOR_FIT ? 0 : NAN;
        means[i] += blank;
        deviations[i] += blank;
    }
}

static void retrieve_row(const Frame *frame, const TraitLayers *layers, int row)
{
    const SceneTable *table = layers->table;
    float bands[CANOPY_MAX_BANDS][TILE_SIZE];
    float mean[TILE_SIZE];
    float deviation[TILE_SIZE];
    float misfit[TILE_SIZE];
    Transect transect = {
        .count = TILE_SIZE,
        .down =
            (layers->placement.first_row + row * layers->placement.row_step) / table->grid.height,
        .first_across = layers->placement.first_column / table->grid.width,
        .across_step = layers->placement.column_step / table->grid.width,
        .mean = mean,
        .deviation = deviation,
        .misfit = misfit,
    };
    for (int i = 0; i < table->inversion.axes.band_count; i++) {
        frame_row(frame, layers->bands[i], TILE_PHYSICAL, row, bands[i]);
        transect.bands[i] = bands[i];
    }
    if (layers->is_low)
        geometry_blank_low(layers->bands[0], row, bands[0]);
    inversion_apply(&table->inversion, &transect);
    float flags[TILE_SIZE] = {0};
    if (layers->cloud)
        tile_get_rows(layers->cloud, TILE_PHYSICAL, row, 1, flags);
    judge(flags, mean, deviation, misfit);
    tile_put_rows(layers->mean, row, 1, mean);
    tile_put_rows(layers->deviation, row, 1, deviation);
    tile_put_rows(layers->quality, row, 1, misfit);
}

bool trait_retrieve(Frame *frame)
{
    TraitLayers layers = {.table = mapping_open(tile_job_input(frame->job, "table"),
                                                sizeof(SceneTable), frame->error)};
    bool ok = layers.table && read_inputs(frame, &layers) && make_outputs(frame, &layers);
    if (ok) {
#pragma omp parallel for
        for (int row = 0; row < TILE_SIZE; row++)
            retrieve_row(frame, &layers, row);
    }
    mapping_close(layers.table, sizeof(SceneTable));
    return ok;
}
