// A parameter that is either one number or ancillary data, such as the water vapour.
#ifndef COMMON_CONDITION_H
#define COMMON_CONDITION_H

#include "common/field.h"
#include "common/support.h"

typedef struct {
    const char *name; // the parameter's
    const char *unit; // as it follows a number, space included
    double min, max;
} ConditionRange;

typedef struct {
    const ConditionRange *range;
    double number;      // NaN unless it is one
    const Tile *tile;   // NULL unless it is ancillary data
    FieldReader *field; // NULL unless a scene stage has mapped it
    float scale;        // from the tile's unit
} Condition;

MUST_CHECK bool condition_read(Frame *frame, const ConditionRange *range, Condition *condition);

// Has the condition follow a field that covers the job's grid.
void condition_follow(Frame *frame, const Tile *field, Condition *condition);

// Returns NaN where it is unknown. A value out of range is an error, since its unit must be wrong.
MUST_CHECK bool condition_row(const Frame *frame, const Condition *condition, int row,
                              float *values);

#endif
