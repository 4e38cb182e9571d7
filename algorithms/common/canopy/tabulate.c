// Builds an inversion from the simulated population.
#include <math.h>
#include <stdlib.h>

#include "common/canopy/axes.h"
#include "common/interpolate.h"

enum { TABLE_SAMPLES = 32768, SHIFT_SAMPLES = 512, MAX_SIDE = FIRST_SIDE };

// In standard deviations: how far the table reaches past the population, and the likelihood past
// a sample.
static const float PADDING = 2, REACH = 12;
// The likelihood has a faint exponential tail, so that spectra which the model cannot quite make
// take their values from many canopies, not from the nearest one.
static const double TAIL_WEIGHT = 1e-3;
// Sharing samples among nodes, and reading between nodes, blur as much as a variance of this many
// squared steps.
static const double GRID_VARIANCE = 1.0 / 3, MIN_VARIANCE = 0.2;

// Sums over the samples near a node, and the squared distance to the nearest.
typedef struct {
    float weight, sum, squares, nearest;
} NodeSums;

// Each trait is fitted from the model's own values of all of them.
static void observe(const Population *population, const FieldFit fits[TRAIT_COUNT],
                    Viewing geometry, int band_count, int count, Sample *samples)
{
    population_observe(population, geometry, 0, count, samples);
#pragma omp parallel for
    for (int k = 0; k < count; k++) {
        const Sample modelled = samples[k];
        for (int trait = 0; trait < TRAIT_COUNT; trait++)
            samples[k].traits[trait] = field_fit_apply(&fits[trait], &modelled);
        for (int band = 0; band < band_count; band++)
            samples[k].bands[band] = whiten(samples[k].bands[band]);
    }
}

static void span_samples(Inversion *inversion, const Sample *samples)
{
    float min[AXES] = {0};
    float max[AXES] = {0};
    for (int k = 0; k < TABLE_SAMPLES; k++) {
        float place[AXES];
        axes_project(&inversion->axes, &samples[k], place);
        for (int axis = 0; axis < AXES; axis++) {
            min[axis] = place[axis] < min[axis] ? place[axis] : min[axis];
            max[axis] = place[axis] > max[axis] ? place[axis] : max[axis];
        }
    }
    for (int axis = 0; axis < AXES; axis++) {
        inversion->origins[axis] = min[axis] - PADDING;
        inversion->steps[axis] =
            (max[axis] - min[axis] + 2 * PADDING) / (float)(TABLE_SIDES[axis] - 1);
    }
}

// Shares a sample among the nodes around it.
static void tally_sample(const Inversion *inversion, const Sample *sample, NodeSums *tallies)
{
    float place[AXES];
    axes_project(&inversion->axes, sample, place);
    for (int axis = 0; axis < AXES; axis++) {
        place[axis] = (place[axis] - inversion->origins[axis]) / inversion->steps[axis];
        int below = (int)place[axis];
        tallies += below * TABLE_STRIDES[axis];
        place[axis] -= (float)below;
    }
    float value = sample->traits[inversion->trait] / TRAIT_LARGEST[inversion->trait];
    for (int corner = 0; corner < 1 << AXES; corner++) {
        NodeSums *tally = tallies;
        float weight = 1;
        float distance = 0;
        for (int axis = 0; axis < AXES; axis++) {
            int is_above = corner >> axis & 1;
            float away = is_above ? 1 - place[axis] : place[axis];
            tally += is_above * TABLE_STRIDES[axis];
            weight *= 1 - away;
            distance += away * away * inversion->steps[axis] * inversion->steps[axis];
        }
        *tally = (NodeSums){tally->weight + weight, tally->sum + weight * value,
                            tally->squares + weight * value * value,
                            distance < tally->nearest ? distance : tally->nearest};
    }
}

// The likelihood and the squared distance, by the number of steps along one axis.
typedef struct {
    int reach;
    float likelihood[MAX_SIDE], distance[MAX_SIDE];
} Likelihood;

static Likelihood kernel_of(float step)
{
    Likelihood kernel = {.reach = (int)fminf(REACH / step, MAX_SIDE - 1)};
    double variance = fmax(1 - GRID_VARIANCE * step * step, MIN_VARIANCE);
    for (int i = 0; i <= kernel.reach; i++) {
        double away = (double)i * step;
        kernel.likelihood[i] =
            (float)(exp(-away * away / (2 * variance)) + TAIL_WEIGHT * exp(-away));
        kernel.distance[i] = (float)(away * away);
    }
    return kernel;
}

static const NodeSums NO_TALLY = {.nearest = (float)UINT16_MAX / STEPS_PER_DEVIATION * UINT16_MAX /
                                             STEPS_PER_DEVIATION};

static void blur_line(const Likelihood *kernel, NodeSums *line, int side, int stride)
{
    NodeSums blurred[MAX_SIDE];
    for (int i = 0; i < side; i++)
        blurred[i] = NO_TALLY;
    for (int i = 0; i < side; i++) {
        NodeSums from = line[i * stride];
        if (from.weight == 0)
            continue;
        int last = i + kernel->reach < side ? i + kernel->reach : side - 1;
        for (int j = i > kernel->reach ? i - kernel->reach : 0; j <= last; j++) {
            float likelihood = kernel->likelihood[abs(i - j)];
            float distance = from.nearest + kernel->distance[abs(i - j)];
            NodeSums *to = &blurred[j];
            *to = (NodeSums){to->weight + likelihood * from.weight, to->sum + likelihood * from.sum,
                             to->squares + likelihood * from.squares,
                             distance < to->nearest ? distance : to->nearest};
        }
    }
    for (int i = 0; i < side; i++)
        line[i * stride] = blurred[i];
}

static void blur(const Inversion *inversion, NodeSums *tallies)
{
    for (int axis = 0; axis < AXES; axis++) {
        Likelihood kernel = kernel_of(inversion->steps[axis]);
        int side = TABLE_SIDES[axis];
        int stride = TABLE_STRIDES[axis];
        for (int line = 0; line < TABLE_NODES / side; line++)
            blur_line(&kernel, tallies + line / stride * stride * side + line % stride, side,
                      stride);
    }
}

static uint16_t steps_of(float value)
{
    return (uint16_t)clampf(value + 0.5F, 0, UINT16_MAX);
}

// The variance of the means among which a pixel near this node is interpolated, which is part of
// its own. The node lies within the table, not on its faces.
static float variance_between_nodes(const NodeSums *tally)
{
    float variance = 0;
    for (int axis = 0; axis < AXES; axis++) {
        const NodeSums *below = tally - TABLE_STRIDES[axis];
        const NodeSums *above = tally + TABLE_STRIDES[axis];
        if (below->weight == 0 || above->weight == 0)
            continue;
        float slope = (above->sum / above->weight - below->sum / below->weight) / 2;
        variance += slope * slope * (float)(GRID_VARIANCE / 2);
    }
    return variance;
}

static bool is_within(int node)
{
    for (int axis = 0; axis < AXES; axis++) {
        int place = node / TABLE_STRIDES[axis] % TABLE_SIDES[axis];
        if (place == 0 || place == TABLE_SIDES[axis] - 1)
            return false;
    }
    return true;
}

static Node node_of(const NodeSums *tallies, int index)
{
    const NodeSums *tally = &tallies[index];
    Node node = {.lanes[NODE_DISTANCE] = steps_of(sqrtf(tally->nearest) * STEPS_PER_DEVIATION)};
    if (tally->weight > 0) {
        float mean = tally->sum / tally->weight;
        float variance = clampf(tally->squares / tally->weight - mean * mean, 0, 1) +
                         (is_within(index) ? variance_between_nodes(tally) : 0);
        node.lanes[NODE_MEAN] = steps_of(mean * STEPS_PER_TRAIT);
        node.lanes[NODE_DEVIATION] = steps_of(sqrtf(variance) * STEPS_PER_TRAIT);
    }
    return node;
}

static void tabulate(Inversion *inversion, const Sample *samples)
{
    NodeSums *tallies = zeroed(TABLE_NODES, sizeof *tallies);
    for (int i = 0; i < TABLE_NODES; i++)
        tallies[i] = NO_TALLY;
    for (int k = 0; k < TABLE_SAMPLES; k++)
        tally_sample(inversion, &samples[k], tallies);
    blur(inversion, tallies);
    for (int i = 0; i < TABLE_NODES; i++)
        inversion->nodes[i] = node_of(tallies, i);
    free(tallies);
}

static void fit_shifts(Inversion *const inversions[TRAIT_COUNT], const Population *population,
                       const FieldFit fits[TRAIT_COUNT], const ViewingMesh *mesh,
                       const Sample *central)
{
    const Axes *axes = &inversions[0]->axes;
#pragma omp parallel for
    for (int node = 0; node < SHIFT_MESH_SIDE * SHIFT_MESH_SIDE; node++) {
        Sample samples[SHIFT_SAMPLES];
        observe(population, fits, mesh->nodes[node], axes->band_count, SHIFT_SAMPLES, samples);
        for (int trait = 0; trait < TRAIT_COUNT; trait++)
            inversions[trait]->shifts[node] =
                axes_fit_shift(axes, samples, central, SHIFT_SAMPLES, trait);
    }
}

void inversions_build(const Observer *observer, const ViewingMesh *mesh,
                      const FieldFit fits[TRAIT_COUNT], Inversion *const inversions[TRAIT_COUNT])
{
    Population *population = population_new(observer);
    Sample *samples = zeroed(TABLE_SAMPLES, sizeof *samples);
    Viewing centre = mesh->nodes[SHIFT_MESH_SIDE * SHIFT_MESH_SIDE / 2];
    observe(population, fits, centre, observer->band_count, TABLE_SAMPLES, samples);
    Axes axes = axes_find(samples, TABLE_SAMPLES, observer->band_count);
#pragma omp parallel for
    for (int trait = 0; trait < TRAIT_COUNT; trait++) {
        inversions[trait]->trait = trait;
        inversions[trait]->axes = axes;
        span_samples(inversions[trait], samples);
        tabulate(inversions[trait], samples);
    }
    if (!mesh->is_uniform)
        fit_shifts(inversions, population, fits, mesh, samples);
    free(population);
    free(samples);
}
