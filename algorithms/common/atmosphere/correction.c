#include "common/atmosphere/correction.h"

#include <math.h>
#include <string.h>

enum { NO_STATE = -1, SMALL_MESH_SIDE = 5 };

// Across a raster no wider than this many degrees, the small mesh follows the angles well enough.
static const double SMALL_EXTENT = 0.6;
// Through air less clear than this, as in a cirrus band, the ground is not seen.
static const float MIN_TRANSMITTANCE = 0.02F;

// The lattice's steps from each variable's least value. Water vapour's is in its square root,
// with which it absorbs.
static const float LATTICE_STEPS[STATE_COUNT] = {0.05F, 0.1F, 0.1F, 0.25F};

// A variable that changes from pixel to pixel.
typedef struct {
    StateVariable variable;
    int nodes, stride;
    float shares[MAX_ROW]; // of the way from each pixel's node to the next
} LatticeAxis;

typedef struct {
    BandEffect bands[ATMOSPHERE_MAX_BANDS];
} Effects;

// A band's effect on each pixel of a row.
typedef struct {
    float path[MAX_ROW], transmittance[MAX_ROW], spherical_albedo[MAX_ROW];
} RowEffect;

struct Correction {
    CorrectionSetup setup;
    Atmosphere *atmosphere;
    char response[RESPONSE_FINGERPRINT_SIZE];
    ViewingMesh mesh;
    int axis_count, lattice_size;
    LatticeAxis axes[STATE_COUNT];
    uint32_t *slots; // by mesh node, then lattice node: 0, or 1 + the place in `known`
    Effects *known;
    size_t known_count;
    int32_t lattice_nodes[MAX_ROW];
    RowEffect sums[ATMOSPHERE_MAX_BANDS];
};

// Pixels in one cell of both the mesh and the lattice.
typedef struct {
    int first, end;
    int mesh_node, lattice_node;
    float down, first_across, across_step;
} Run;

static float lattice_place(StateVariable variable, float value)
{
    float offset = value - (float)STATE_RANGES[variable].min;
    offset = offset < 0 ? 0 : offset;
    return (variable == STATE_WATER_VAPOUR ? sqrtf(offset) : offset) *
           (1 / LATTICE_STEPS[variable]);
}

static double lattice_value(StateVariable variable, int node)
{
    double offset = node * (double)LATTICE_STEPS[variable];
    return STATE_RANGES[variable].min + (variable == STATE_WATER_VAPOUR ? offset * offset : offset);
}

static void make_lattice(Correction *correction)
{
    correction->lattice_size = 1;
    for (int variable = 0; variable < STATE_COUNT; variable++) {
        if (!isnan(correction->setup.fixed[variable]))
            continue;
        LatticeAxis *axis = &correction->axes[correction->axis_count++];
        axis->variable = variable;
        axis->nodes = (int)lattice_place(variable, (float)STATE_RANGES[variable].max) + 2;
        axis->stride = correction->lattice_size;
        correction->lattice_size *= axis->nodes;
    }
    size_t side = correction->mesh.side;
    correction->slots = zeroed(side * side * correction->lattice_size, sizeof *correction->slots);
}

static bool make_atmosphere(Correction *correction, const Frame *frame)
{
    const CorrectionSetup *setup = &correction->setup;
    Aerosol aerosol = AEROSOL_CONTINENTAL;
    for (int i = 0; i < AEROSOL_COUNT; i++)
        aerosol = parameter_is(frame, "aerosol", AEROSOL_NAMES[i]) ? (Aerosol)i : aerosol;
    Response response;
    if (response_read(tile_tag(setup->source, "SATELLITE"), tile_tag(setup->source, "SENSOR"),
                      &response, frame->error)) {
        memcpy(correction->response, response.fingerprint, sizeof correction->response);
        correction->atmosphere =
            atmosphere_new(&response, setup->roles, setup->band_count, aerosol, frame->error);
    }
    response_free(&response);
    return correction->atmosphere != NULL;
}

Correction *correction_new(const Frame *frame, const CorrectionSetup *setup)
{
    Correction *correction = zeroed(1, sizeof *correction);
    correction->setup = *setup;
    bool is_small = frame->grid.height * frame->grid.pixel_height < SMALL_EXTENT;
    if (make_atmosphere(correction, frame) &&
        geometry_mesh(setup->source, is_small ? SMALL_MESH_SIDE : MESH_MAX_SIDE, &correction->mesh,
                      frame->error)) {
        make_lattice(correction);
        return correction;
    }
    correction_free(correction);
    return NULL;
}

void correction_free(Correction *correction)
{
    if (!correction)
        return;
    atmosphere_free(correction->atmosphere);
    free(correction->slots);
    free(correction->known);
    free(correction);
}

const char *correction_response(const Correction *correction)
{
    return correction->response;
}

bool correction_is_low(const Correction *correction)
{
    return geometry_is_low(&correction->mesh);
}

// The result is valid until the next call.
static const Effects *effects_at(Correction *correction, int mesh_node, int lattice_node)
{
    mesh_node = correction->mesh.is_uniform ? 0 : mesh_node;
    uint32_t *slot = &correction->slots[mesh_node * correction->lattice_size + lattice_node];
    if (*slot)
        return &correction->known[*slot - 1];
    correction->known = resized(correction->known, correction->known_count + 1, sizeof(Effects));
    Effects *effects = &correction->known[correction->known_count++];
    *effects = (Effects){0};
    double state[STATE_COUNT];
    memcpy(state, correction->setup.fixed, sizeof state);
    for (const LatticeAxis *axis = correction->axes;
         axis < correction->axes + correction->axis_count; axis++)
        state[axis->variable] =
            lattice_value(axis->variable, lattice_node / axis->stride % axis->nodes);
    atmosphere_effects(correction->atmosphere, correction->mesh.nodes[mesh_node], state,
                       effects->bands);
    *slot = (uint32_t)correction->known_count;
    return effects;
}

// Interpolates between a node of the mesh and the one below it.
static void effects_down(Correction *correction, int mesh_node, int lattice_node, float down,
                         Effects *result)
{
    *result = *effects_at(correction, mesh_node, lattice_node);
    const Effects *lower = effects_at(correction, mesh_node + correction->mesh.side, lattice_node);
    for (int band = 0; band < correction->setup.band_count; band++) {
        BandEffect *effect = &result->bands[band];
        effect->path += down * (lower->bands[band].path - effect->path);
        effect->transmittance += down * (lower->bands[band].transmittance - effect->transmittance);
        effect->spherical_albedo +=
            down * (lower->bands[band].spherical_albedo - effect->spherical_albedo);
    }
}

static inline void add_ramp(const Run *run, const float *weights, BandEffect west, BandEffect east,
                            RowEffect *restrict sum)
{
    for (int i = run->first; i < run->end; i++) {
        float eastern = weights[i] * (run->first_across + run->across_step * (float)i);
        float western = weights[i] - eastern;
        sum->path[i] += western * west.path + eastern * east.path;
        sum->transmittance[i] += western * west.transmittance + eastern * east.transmittance;
        sum->spherical_albedo[i] +=
            western * west.spherical_albedo + eastern * east.spherical_albedo;
    }
}

// Adds what one corner of the lattice's cell gives to the run's pixels.
TILE_VECTOR_CLONES static void add_corner(Correction *correction, const Run *run, int corner)
{
    float weights[MAX_ROW];
    for (int i = run->first; i < run->end; i++)
        weights[i] = 1;
    int lattice_node = run->lattice_node;
    for (int k = 0; k < correction->axis_count; k++) {
        const LatticeAxis *axis = &correction->axes[k];
        bool is_above = corner >> k & 1;
        lattice_node += is_above * axis->stride;
        for (int i = run->first; i < run->end; i++)
            weights[i] *= is_above ? axis->shares[i] : 1 - axis->shares[i];
    }
    Effects west;
    Effects east;
    effects_down(correction, run->mesh_node, lattice_node, run->down, &west);
    effects_down(correction, run->mesh_node + 1, lattice_node, run->down, &east);
    for (int band = 0; band < correction->setup.band_count; band++)
        add_ramp(run, weights, west.bands[band], east.bands[band], &correction->sums[band]);
}

TILE_VECTOR_CLONES static void locate(Correction *correction, float states[STATE_COUNT][MAX_ROW])
{
    int32_t *nodes = correction->lattice_nodes;
    int width = correction->setup.width;
    memset(nodes, 0, sizeof correction->lattice_nodes);
    for (LatticeAxis *axis = correction->axes; axis < correction->axes + correction->axis_count;
         axis++) {
        StateVariable variable = axis->variable;
        int stride = axis->stride;
        for (int i = 0; i < width; i++) {
            bool is_known = !isnan(states[variable][i]);
            float place = lattice_place(variable, is_known ? states[variable][i] : 0);
            int32_t below = (int32_t)place;
            axis->shares[i] = place - (float)below;
            nodes[i] = (is_known & (nodes[i] != NO_STATE)) ? nodes[i] + below * stride : NO_STATE;
        }
    }
}

// Most runs reach their limit, which vector code can tell.
TILE_VECTOR_CLONES static int end_of_node(const int32_t *nodes, int first, int limit)
{
    int32_t differences = 0;
    for (int i = first; i < limit; i++)
        differences |= nodes[i] ^ nodes[first];
    int end = differences || limit <= first ? first + 1 : limit;
    while (end < limit && nodes[end] == nodes[first])
        end++;
    return end;
}

static Run run_from(const Correction *correction, int row, int first)
{
    int steps = correction->mesh.side - 1;
    int width = correction->setup.width;
    double down = (row + 0.5) * steps / correction->setup.height;
    int column = (int)((first + 0.5) * steps / width);
    int limit = (int)ceil((column + 1.0) * width / steps - 0.5);
    Run run = {
        .first = first,
        .end = end_of_node(correction->lattice_nodes, first, limit),
        .mesh_node = (int)down * correction->mesh.side + column,
        .lattice_node = correction->lattice_nodes[first],
        .down = (float)(down - floor(down)),
        .first_across = (float)(0.5 * steps / width - column),
        .across_step = (float)steps / (float)width,
    };
    return run;
}

// Clouds and the scene's edge leave long stretches in which no band has a value.
TILE_VECTOR_CLONES static void trim_run(int band_count, float bands[][MAX_ROW], Run *run)
{
    int first = run->end;
    int end = run->first;
    for (int band = 0; band < band_count; band++)
        for (int i = run->first; i < run->end; i++) {
            int blank = isnan(bands[band][i]) ? MAX_ROW : 0;
            first = i + blank < first ? i + blank : first;
            end = i + 1 - blank > end ? i + 1 - blank : end;
        }
    run->first = first;
    run->end = end;
}

// It also clears the sums for the next row.
TILE_VECTOR_CLONES static void remove_effect(RowEffect *restrict sum, int first, int end,
                                             float *restrict values)
{
    for (int i = first; i < end; i++) {
        BandEffect effect = {sum->path[i], sum->transmittance[i], sum->spherical_albedo[i]};
        float surface = surface_reflectance(effect, values[i]);
        // Far enough below the path reflectance, the formula passes its pole and turns positive.
        bool is_seen = (effect.transmittance >= MIN_TRANSMITTANCE) &
                       ((surface > 0) == (values[i] > effect.path));
        values[i] = is_seen ? surface : NAN;
        sum->path[i] = sum->transmittance[i] = sum->spherical_albedo[i] = 0;
    }
}

void correction_row(Correction *correction, int row, float states[STATE_COUNT][MAX_ROW],
                    float bands[][MAX_ROW])
{
    locate(correction, states);
    for (int first = 0; first < correction->setup.width;) {
        Run run = run_from(correction, row, first);
        first = run.end;
        trim_run(correction->setup.band_count, bands, &run);
        bool is_needed = run.lattice_node != NO_STATE && run.first < run.end;
        for (int corner = 0; is_needed && corner < 1 << correction->axis_count; corner++)
            add_corner(correction, &run, corner);
        for (int band = 0; band < correction->setup.band_count; band++)
            remove_effect(&correction->sums[band], run.first, run.end, bands[band]);
    }
}
