// Building fields of directions.
#ifndef SCENE_ANGLE_FIELD_H
#define SCENE_ANGLE_FIELD_H

#include "scene/scene.h"

// Replaces the field with one whose nodes are zero, which marks them as unknown.
MUST_CHECK bool angle_field_make(AngleField *field, int columns, int rows, TileError *error);

MUST_CHECK bool angle_field_set_constant(AngleField *field, Angles angles, TileError *error);

// Gives unknown nodes the direction of the nearest known one, and makes all unit vectors, so a node
// may be a sum of directions. False if none is known.
bool angle_field_fill_gaps(AngleField *field);

void angle_field_free(AngleField *field);

#endif
