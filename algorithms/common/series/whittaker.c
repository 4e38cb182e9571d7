#include "common/series/whittaker.h"

#include <math.h>
#include <string.h>

enum { REWEIGHINGS = 3 };

// The default lambda for nodes ten days apart, which keeps the trough between two crops.
static const double DEKAD_LAMBDA = 0.25, DEKAD_DAYS = 10;
// Observations that come more often than this share their weight, or a daily series would give a
// rougher curve than a weekly one.
static const double DENSEST_DAYS = 5;
// It keeps the equations solvable for a pixel that has too few observations.
static const double RIDGE = 1e-10;
// An observation has no weight left at this many mean residuals from the curve. The mean is at
// least a share of the pixel's range, so that a series with no noise keeps its corners.
static const float CUTOFF = 6, MIN_RESIDUAL_SHARE = 0.02F;
// The curve may pass the range of the observations by this share of it.
static const float MAX_OVERSHOOT = 0.1F;

typedef double WideLanes[LANES];

// The elimination is in double precision, since a long gap leaves the equations ill conditioned.
typedef struct {
    WideLanes first, second, solved; // the two subdiagonals of L, and the forward solution over D
} NodeFactors;

typedef struct {
    NodeFactors *factors;
    Lanes *weights, *known, *diagonal, *beside, *right, *curve, *is_supported;
} Workspace;

static Distrust distrust_for(const Frame *frame, const Tile *model)
{
    static const char *const NAMES[] = {"no", "low", "both"};
    // Missed cloud raises these, and missed shadow lowers them.
    static const char *const TWO_SIDED[] = {"sr", "toa", "albedo", "ndwi", "mndwi"};
    int named = word_index(tile_job_parameter(frame->job, "robust"), NAMES, COUNT_OF(NAMES));
    if (named >= 0)
        return (Distrust)named;
    return word_index(tile_tag(model, "QUANTITY"), TWO_SIDED, COUNT_OF(TWO_SIDED)) < 0
               ? DISTRUST_LOW
               : DISTRUST_BOTH;
}

void whittaker_prepare(Frame *frame, const Observations *observations, const double *nodes,
                       int node_count, double spacing, int parts, Whittaker *smoother)
{
    const double *days = observations->days;
    int count = observations->count;
    int early = (int)fmax(ceil((nodes[0] - days[0]) / spacing), 0);
    int late = (int)fmax(ceil((days[count - 1] - nodes[node_count - 1]) / spacing),
                         node_count + early < 3 ? 2 : 0);
    double lambda = tile_job_number(frame->job, "lambda");
    *smoother = (Whittaker){
        observations,
        early + node_count + late,
        frame_memory(frame, early + node_count + late, sizeof(double)),
        early,
        isnan(lambda) ? DEKAD_LAMBDA * pow(DEKAD_DAYS / spacing, 3) : lambda * pow(parts, 3),
        distrust_for(frame, observations->model),
        tile_job_number(frame->job, "gap"),
        frame_memory(frame, count, sizeof(int)),
        frame_memory(frame, count, sizeof(float)),
        isnan(lambda) ? (float)((days[count - 1] - days[0]) / DENSEST_DAYS + 1) : INFINITY};
    double *all = smoother->nodes;
    for (int i = -early; i < node_count + late; i++)
        all[early + i] = i < 0            ? nodes[0] + i * spacing
                         : i < node_count ? nodes[i]
                                          : all[early + i - 1] + spacing;
    for (int i = 0, node = 0; i < count; i++) {
        while (node + 2 < smoother->node_count && all[node + 1] <= days[i])
            node++;
        smoother->before[i] = node;
        smoother->shares[i] = (float)((days[i] - all[node]) / (all[node + 1] - all[node]));
    }
}

size_t whittaker_scratch_bytes(const Whittaker *smoother)
{
    size_t nodes = (size_t)smoother->node_count;
    return nodes * sizeof(NodeFactors) +
           (2 * (size_t)smoother->observations->count + 5 * nodes) * sizeof(Lanes);
}

static Workspace workspace_in(const Whittaker *smoother, void *scratch)
{
    size_t nodes = (size_t)smoother->node_count;
    size_t count = (size_t)smoother->observations->count;
    NodeFactors *factors = scratch;
    Lanes *weights = (Lanes *)(factors + nodes);
    Lanes *rest = weights + 2 * count;
    return (Workspace){factors,      weights,          weights + count,  rest,
                       rest + nodes, rest + 2 * nodes, rest + 3 * nodes, rest + 4 * nodes};
}

typedef struct {
    Lanes min, max, count;
} LaneRange;

TILE_VECTOR_CLONES static void start_weights(int count, const Lanes *restrict values,
                                             Lanes *restrict weights, Lanes *restrict known,
                                             LaneRange *restrict range)
{
    for (int lane = 0; lane < LANES; lane++) {
        range->min[lane] = INFINITY;
        range->max[lane] = -INFINITY;
        range->count[lane] = 0;
    }
    for (int i = 0; i < count; i++) {
        for (int lane = 0; lane < LANES; lane++) {
            float value = values[i][lane];
            weights[i][lane] = isnan(value) ? 0 : 1;
            range->count[lane] += weights[i][lane];
            known[i][lane] = isnan(value) ? 0 : value;
            range->min[lane] = value < range->min[lane] ? value : range->min[lane];
            range->max[lane] = value > range->max[lane] ? value : range->max[lane];
        }
    }
}

TILE_VECTOR_CLONES static void
add_observations(const Whittaker *smoother, const Lanes *restrict weights,
                 const Lanes *restrict known, const LaneRange *restrict range,
                 Lanes *restrict diagonal, Lanes *restrict beside, Lanes *restrict right)
{
    Lanes full;
    for (int lane = 0; lane < LANES; lane++)
        full[lane] = range->count[lane] > smoother->max_weight
                         ? smoother->max_weight / range->count[lane]
                         : 1;
    for (int i = 0; i < smoother->observations->count; i++) {
        int node = smoother->before[i];
        float share = smoother->shares[i];
        for (int lane = 0; lane < LANES; lane++) {
            float weight = weights[i][lane] * full[lane];
            float later = weight * share;
            float earlier = weight - later;
            float both = earlier * share;
            diagonal[node][lane] += earlier - both;
            diagonal[node + 1][lane] += later - both;
            beside[node][lane] += both;
            right[node][lane] += earlier * known[i][lane];
            right[node + 1][lane] += later * known[i][lane];
        }
    }
}

// Tells whether a second difference is centred on the node.
static int bends_at(int node, int count)
{
    return node > 0 && node < count - 1;
}

// This is L D L' for five diagonals, with the forward solution. `pending` is what the two rows
// before take from the next rows' diagonal, subdiagonal and right-hand side.
TILE_VECTOR_CLONES static void eliminate(int count, double lambda, const Lanes *restrict diagonal,
                                         const Lanes *restrict beside, const Lanes *restrict right,
                                         NodeFactors *restrict factors)
{
    struct {
        WideLanes diagonal, next_diagonal, beside, right, next_right;
    } pending = {0};
    for (int node = 0; node < count; node++) {
        int here = bends_at(node, count), next = bends_at(node + 1, count);
        double own = lambda * (bends_at(node - 1, count) + 4 * here + next) + RIDGE;
        double near = -2 * lambda * (here + next);
        double far = lambda * next;
        for (int lane = 0; lane < LANES; lane++) {
            double inverse = 1 / (own + diagonal[node][lane] - pending.diagonal[lane]);
            double coupling = near + beside[node][lane] - pending.beside[lane];
            double forward = right[node][lane] - pending.right[lane];
            double first = coupling * inverse;
            double second = far * inverse;
            factors[node].first[lane] = first;
            factors[node].second[lane] = second;
            factors[node].solved[lane] = forward * inverse;
            pending.diagonal[lane] = pending.next_diagonal[lane] + first * coupling;
            pending.next_diagonal[lane] = second * far;
            pending.beside[lane] = second * coupling;
            pending.right[lane] = pending.next_right[lane] + first * forward;
            pending.next_right[lane] = second * forward;
        }
    }
}

TILE_VECTOR_CLONES static void substitute(int count, const NodeFactors *restrict factors,
                                          Lanes *restrict curve)
{
    WideLanes next = {0};
    WideLanes after = {0};
    for (int node = count - 1; node >= 0; node--) {
        for (int lane = 0; lane < LANES; lane++) {
            double value = factors[node].solved[lane] - factors[node].first[lane] * next[lane] -
                           factors[node].second[lane] * after[lane];
            after[lane] = next[lane];
            next[lane] = value;
            curve[node][lane] = (float)value;
        }
    }
}

// Tukey's biweight. Where only low values are in doubt, those above the curve measure the noise.
TILE_VECTOR_CLONES static void reweigh(const Whittaker *smoother, const Lanes *restrict values,
                                       const Lanes *restrict curve, const LaneRange *restrict range,
                                       Lanes *restrict weights)
{
    int count = smoother->observations->count;
    bool is_two_sided = smoother->distrust == DISTRUST_BOTH;
    Lanes sums = {0};
    Lanes counts = {0};
    for (int i = 0; i < count; i++) {
        const float *earlier = curve[smoother->before[i]];
        const float *later = curve[smoother->before[i] + 1];
        float share = smoother->shares[i];
        for (int lane = 0; lane < LANES; lane++) {
            float residual =
                values[i][lane] - (earlier[lane] + share * (later[lane] - earlier[lane]));
            float noise = is_two_sided ? fabsf(residual) : residual;
            sums[lane] += noise > 0 ? noise : 0;
            counts[lane] += noise > 0 ? 1 : 0;
            weights[i][lane] = (is_two_sided | !(residual > 0)) ? residual : 0;
        }
    }
    Lanes per_cutoff;
    for (int lane = 0; lane < LANES; lane++) {
        float mean = sums[lane] / (counts[lane] > 1 ? counts[lane] : 1);
        float min = MIN_RESIDUAL_SHARE * (range->max[lane] - range->min[lane]);
        per_cutoff[lane] = min > 0 ? 1 / (CUTOFF * (mean > min ? mean : min)) : 0;
    }
    for (int i = 0; i < count; i++) {
        for (int lane = 0; lane < LANES; lane++) {
            float share = weights[i][lane] * per_cutoff[lane];
            float rest = 1 - share * share;
            weights[i][lane] = rest > 0 ? rest * rest : 0;
        }
    }
}

TILE_VECTOR_CLONES static void limit_overshoot(int count, const LaneRange *restrict range,
                                               Lanes *restrict curve)
{
    for (int node = 0; node < count; node++) {
        for (int lane = 0; lane < LANES; lane++) {
            float slack = MAX_OVERSHOOT * (range->max[lane] - range->min[lane]);
            float low = range->min[lane] - slack, high = range->max[lane] + slack;
            curve[node][lane] = curve[node][lane] < low    ? low
                                : curve[node][lane] > high ? high
                                                           : curve[node][lane];
        }
    }
}

// The first pass leaves in `is_supported` how long before each node the last observation was.
TILE_VECTOR_CLONES static void find_support(const Whittaker *smoother,
                                            const Lanes *restrict weights, float reach,
                                            Lanes *restrict is_supported)
{
    const double *days = smoother->observations->days;
    int count = smoother->observations->count;
    float gap = (float)smoother->gap;
    Lanes nearest;
    Lanes seen = {0};
    for (int lane = 0; lane < LANES; lane++)
        nearest[lane] = -INFINITY;
    for (int i = 0; i < count; i++)
        for (int lane = 0; lane < LANES; lane++)
            seen[lane] += weights[i][lane] > 0 ? 1 : 0;
    for (int node = 0, i = 0; node < smoother->node_count; node++) {
        for (; i < count && days[i] <= smoother->nodes[node]; i++)
            for (int lane = 0; lane < LANES; lane++)
                nearest[lane] = weights[i][lane] > 0 ? (float)days[i] : nearest[lane];
        for (int lane = 0; lane < LANES; lane++)
            is_supported[node][lane] = (float)smoother->nodes[node] - nearest[lane];
    }
    for (int lane = 0; lane < LANES; lane++)
        nearest[lane] = INFINITY;
    for (int node = smoother->node_count - 1, i = count - 1; node >= 0; node--) {
        for (; i >= 0 && days[i] >= smoother->nodes[node]; i--)
            for (int lane = 0; lane < LANES; lane++)
                nearest[lane] = weights[i][lane] > 0 ? (float)days[i] : nearest[lane];
        for (int lane = 0; lane < LANES; lane++) {
            float since = is_supported[node][lane];
            float until = nearest[lane] - (float)smoother->nodes[node];
            is_supported[node][lane] =
                (seen[lane] > 1) & ((since + until <= gap) | (since <= reach) | (until <= reach))
                    ? 1
                    : 0;
        }
    }
}

WhittakerFit whittaker_fit(const Whittaker *smoother, void *scratch, const Lanes *values,
                           float reach)
{
    Workspace room = workspace_in(smoother, scratch);
    int nodes = smoother->node_count;
    LaneRange range;
    start_weights(smoother->observations->count, values, room.weights, room.known, &range);
    for (int round = 0; round <= (smoother->distrust == DISTRUST_NONE ? 0 : REWEIGHINGS); round++) {
        if (round > 0)
            reweigh(smoother, values, room.curve, &range, room.weights);
        memset(room.diagonal, 0, 3 * (size_t)nodes * sizeof(Lanes));
        add_observations(smoother, room.weights, room.known, &range, room.diagonal, room.beside,
                         room.right);
        eliminate(nodes, smoother->lambda, room.diagonal, room.beside, room.right, room.factors);
        substitute(nodes, room.factors, room.curve);
    }
    if (smoother->distrust != DISTRUST_NONE)
        limit_overshoot(nodes, &range, room.curve);
    find_support(smoother, room.weights, reach, room.is_supported);
    return (WhittakerFit){room.curve, room.is_supported};
}
