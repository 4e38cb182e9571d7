// A job's fingerprint, and the tags that tell how its outputs were made.
#ifndef PLAN_PROVENANCE_H
#define PLAN_PROVENANCE_H

#include "plan/job.h"

// Call once the inputs and outputs are known. `scene_tags` are any band's, or NULL for a stack.
void provenance_record(Job *job, const Tags *scene_tags);

// The tags in which an output differs from its job, as only those of a series do. The caller frees
// them.
Tags *provenance_of_step(const Job *job, size_t output);

// Why an output with these tags is not what the job would make.
void provenance_compare(const Job *job, const Tags *tags, TileError *reason);

// The value of a tag that holds JSON, such as TAG_INPUTS, or NULL. The caller releases it.
json_t *provenance_read_tag(const Tags *tags, const char *name);

#endif
