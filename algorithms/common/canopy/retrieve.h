// The two stages of lai, fvc and fapar. See decitile-lai(7).
#ifndef CANOPY_RETRIEVE_H
#define CANOPY_RETRIEVE_H

#include "common/canopy/simulate.h"
#include "common/frame.h"

// Writes the scene's table for each trait. This is lai's scene stage, which the other two share.
MUST_CHECK bool traits_tabulate(Frame *frame);

// Reads a cell's pixels from the table that is the job's input.
MUST_CHECK bool trait_retrieve(Frame *frame);

#endif
