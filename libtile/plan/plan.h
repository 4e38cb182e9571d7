// Plans a job and all that it needs. Of tiles only the headers are read, and nothing is written.
#ifndef PLAN_PLAN_H
#define PLAN_PLAN_H

#include "plan/job.h"
#include "plan/stack_scenes.h"

// Starts as {0}.
typedef struct {
    SceneInventory inventory;
    JobTable jobs;
} Planner;

// The caller releases the job. On failure, planner->inventory.failure tells why.
Job *plan_job(Planner *planner, const Recipe *recipe, const Subject *subject, TileError *error);

// After a failure: whether the algorithm has no use for the subject, as NDVI has none for a pan
// band or a DEM. Otherwise the subject should have served, or has no valid pixel.
bool plan_found_no_use(const Planner *planner);

// For the planner's own parts: as plan_job, but trusts what the inventory has read already.
Job *plan_dependency(Planner *planner, const Recipe *recipe, const Subject *subject,
                     TileError *error);

// Adds the inputs that come from `subject`: the job's own, or one member of a stack, or one cell of
// a member that is of a finer level.
MUST_CHECK bool plan_inputs(Planner *planner, Job *job, const Subject *subject, int member,
                            TileError *error);

// Forgives a failure if it was only that something does not exist.
bool plan_can_do_without(Planner *planner);

// Fails if the manifest has no use for the subject, or if a band that is damaged or has vanished
// could decide one of its conditions.
MUST_CHECK bool plan_check_conditions(SceneInventory *inventory, const Job *job,
                                      const Subject *subject, const KnownBands *bands,
                                      TileError *error);

// Adds a stack's members and their inputs.
MUST_CHECK bool plan_members(Planner *planner, Job *job, TileError *error);

// Does that where they are the periods of another stack, which these scenes go into.
MUST_CHECK bool plan_period_members(Planner *planner, Job *job, const StackScenes *scenes,
                                    TileError *error);

// Fails if the stack was last made from a scene whose tiles have since been deleted by hand, so
// that it is never silently remade from fewer.
MUST_CHECK bool plan_check_former_members(Planner *planner, const Job *job, TileError *error);

#endif
