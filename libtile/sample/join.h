// Joins the readings of single tiles into one for each plot, band and observation.
#ifndef SAMPLE_JOIN_H
#define SAMPLE_JOIN_H

#include "sample/sampling.h"

// Each pixel counts once, from the preferred scene in which it is valid. The readings end up sorted
// by plot and time.
void readings_join(const SamplingRequest *request, Sampling *sampling);

#endif
