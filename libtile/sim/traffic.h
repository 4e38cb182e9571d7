// One run of a scenario of sites: searches and orders pass from site to site as messages.
#ifndef SIM_TRAFFIC_H
#define SIM_TRAFFIC_H

#include "sim/figures.h"

// The scenario must have passed scenario_check.
MUST_CHECK bool traffic_simulate(const Scenario *scenario, uint64_t seed, Figures *figures,
                                 TileError *error);

#endif
