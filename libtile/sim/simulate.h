// One run of a scenario. The same scenario and seed give the same figures.
#ifndef SIM_SIMULATE_H
#define SIM_SIMULATE_H

#include "sim/figures.h"

// The scenario must have passed scenario_check, and must outlive the figures.
MUST_CHECK bool simulate_cluster(const Scenario *scenario, uint64_t seed, Figures *figures,
                                 TileError *error);

#endif
