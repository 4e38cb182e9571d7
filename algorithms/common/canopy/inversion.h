// The posterior mean of a canopy's trait, given its reflectance, as a table for one scene.
//
// Reflectances are counted in standard deviations of their noise, which makes the likelihood a
// round Gaussian, and then turned onto the four axes along which simulated canopies vary most.
// The table is the population blurred by that Gaussian. It holds for the geometry at the scene's
// centre; elsewhere a linear shift, fitted to the model, first brings the pixel to that geometry.
#ifndef CANOPY_INVERSION_H
#define CANOPY_INVERSION_H

#include "common/canopy/field_fit.h"

enum { AXES = 4, SHIFT_MESH_SIDE = 7 };
enum { FIRST_SIDE = 48, SECOND_SIDE = 40, THIRD_SIDE = 14, FOURTH_SIDE = 10 };
enum { TABLE_NODES = FIRST_SIDE * SECOND_SIDE * THIRD_SIDE * FOURTH_SIDE };

static const int TABLE_SIDES[AXES] = {FIRST_SIDE, SECOND_SIDE, THIRD_SIDE, FOURTH_SIDE};
static const int TABLE_STRIDES[AXES] = {SECOND_SIDE * THIRD_SIDE * FOURTH_SIDE,
                                        THIRD_SIDE *FOURTH_SIDE, FOURTH_SIDE, 1};
static const float TRAIT_LARGEST[TRAIT_COUNT] = {MAX_LAI, 1, 1};

// In standard deviations per band. Noise alone seldom goes past the first.
static const float POOR_MISFIT = 2.5F, HOPELESS_MISFIT = 6;

// A node's mean and deviation are shares of the trait's largest value. Its distance to the nearest
// simulated canopy is in standard deviations.
enum { NODE_MEAN, NODE_DEVIATION, NODE_DISTANCE, NODE_LANES = 4 };
enum { STEPS_PER_TRAIT = UINT16_MAX, STEPS_PER_DEVIATION = 1000 };

typedef struct {
    uint16_t lanes[NODE_LANES];
} Node;

// What to add to each axis, and last to the trait: a slope along each axis, and last a constant.
typedef struct {
    float terms[AXES + 1][AXES + 1];
} Shift;

typedef struct {
    int band_count;
    float centre[CANOPY_MAX_BANDS];
    float directions[AXES][CANOPY_MAX_BANDS];
} Axes;

// Holds no pointer, so that a scene stage can pass it to its jobs as a file.
typedef struct {
    Trait trait;
    Axes axes;
    float origins[AXES], steps[AXES];
    Shift shifts[SHIFT_MESH_SIDE * SHIFT_MESH_SIDE];
    Node nodes[TABLE_NODES];
} Inversion;

// Pixels along a line across the scene. Positions run from 0 to 1 over the mesh.
typedef struct {
    int count;
    double down, first_across, across_step;
    const float *bands[CANOPY_MAX_BANDS];
    float *mean, *deviation;
    float *misfit; // root mean square over the bands, in standard deviations
} Transect;

// A reflectance in standard deviations of its noise, counted from zero.
float whiten(float reflectance);

// Builds a table for each trait from one simulation, which is most of the work. The inversions
// start as all zero. The mesh has SHIFT_MESH_SIDE nodes a side.
void inversions_build(const Observer *observer, const ViewingMesh *mesh,
                      const FieldFit fits[TRAIT_COUNT], Inversion *const inversions[TRAIT_COUNT]);

// All three results are NaN where a band is.
void inversion_apply(const Inversion *inversion, const Transect *transect);

#endif
