// The linear algebra of an inversion. The samples' bands must be whitened.
#ifndef CANOPY_AXES_H
#define CANOPY_AXES_H

#include "common/canopy/inversion.h"

// The principal axes of the samples, which need AXES bands at least.
Axes axes_find(const Sample *samples, int count, int band_count);

void axes_project(const Axes *axes, const Sample *sample, float place[AXES]);

// The least-squares shift from canopies seen in one geometry to the same seen in another.
Shift axes_fit_shift(const Axes *axes, const Sample *from, const Sample *to, int count,
                     Trait trait);

#endif
