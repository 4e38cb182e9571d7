// Brings the archive up to date with one scene.
//
// Tiles must follow the package's content, and a night with nothing new must cost next to nothing.
// So the archive remembers where each package lay and how its files looked (origin.h):
//
// - If they look the same, the tiles' headers alone decide what is missing (freshness.h).
// - If not, or if the package lies elsewhere, all that the archive holds of it is cut again in the
//   work area and compared (verify.h). If it agrees, the package is remembered as it now is.
// - If it differs, and the package has changed where it lies, the tiles that differ are replaced
//   and those that it no longer gives are removed. If it is another package, that is an error.
//
// The package is remembered as current only once all its tiles agree, so a killed run loses
// nothing.
#ifndef CUT_UPDATE_H
#define CUT_UPDATE_H

#include "cut/plan.h"

// Prints the tiles' paths, or in a dry run what would be written. Takes the scene's lock.
MUST_CHECK bool cut_plan_update(CutPlan *plan, TileError *error);

#endif
