// The jobs that make an order grow: expanding its request, and cutting a package.
#include "cluster/work/errand.h"

Outcome errand_expand(Errand *errand, TileError *error)
{
    (void)errand;
    error_set(error, "this worker cannot expand an order");
    return OUTCOME_FAILED;
}

Outcome errand_cut(Errand *errand, TileError *error)
{
    (void)errand;
    error_set(error, "this worker cannot cut");
    return OUTCOME_FAILED;
}
