// One pass over a source: some bands of one image, resampled for every job that wants them.
#ifndef CUT_PASS_H
#define CUT_PASS_H

#include "cut/plan.h"

typedef struct {
    CutPlan *plan;
    size_t first_band, band_count;
    Source *sources[IMAGE_MAX_PARTS];
    Source *shrunk[IMAGE_MAX_PARTS]; // for the overviews
    // NULL unless the band is a ranked quality band, which has a pass to itself.
    uint8_t *ranks;
    struct TileCanvas *canvases; // one for each thread
} Pass;

typedef struct {
    bool overviews;
    bool every_pixel; // of the image
} PassNeeds;

// Takes as many bands from `first_band` on as can share a pass. Reads nothing yet.
Pass pass_from(CutPlan *plan, size_t first_band);

bool pass_is_wanted(const Pass *pass, const CellJob *job);

// The caller closes the pass whatever the result.
MUST_CHECK bool pass_open(Pass *pass, PassNeeds needs, TileError *error);
void pass_close(Pass *pass);

// Comes before the overviews are run, and after the cells unless pass_can_shrink_early.
MUST_CHECK bool pass_shrink(Pass *pass, TileError *error);
bool pass_can_shrink_early(const Pass *pass);

// Stages the job's files, and marks each as staged or empty. It is thread-safe, and shares its
// work with idle threads as OpenMP tasks.
MUST_CHECK bool pass_run(const Pass *pass, CellJob *job, TileError *error);

// Pixels so far for which the DEM had no height.
size_t pass_gaps(const Pass *pass);

#endif
