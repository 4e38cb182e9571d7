// The names that a map of classes gives its codes, and the colours that readers expect of them.
#ifndef RENDER_CLASS_NAMES_H
#define RENDER_CLASS_NAMES_H

#include "raster/tags.h"
#include "render/colouring.h"

// The names by their codes, or NULL if the tags have none. The caller releases them.
Tags *class_names_read(const Tags *tags);

// Returns NULL if the code has no name. `names` may be NULL.
const char *class_name(const Tags *names, double code);

// Returns false unless the name tells of a common kind of land cover, in English or in Chinese.
bool class_usual_colour(const char *name, Colour *colour);

#endif
