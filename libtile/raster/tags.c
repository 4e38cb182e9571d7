#include "raster/tags.h"

#include <math.h>
#include <string.h>

#include "base/text.h"

const char *tags_get(const Tags *tags, const char *name)
{
    return json_string_value(json_object_get(tags, name));
}

double tags_get_number(const Tags *tags, const char *name)
{
    const char *text = tags_get(tags, name);
    double value = 0;
    return text && text_to_double(text, &value) ? value : NAN;
}

bool tags_equal(const Tags *tags, const char *name, const char *value)
{
    const char *text = tags_get(tags, name);
    return text && value && strcmp(text, value) == 0;
}

bool tags_set(Tags *tags, const char *name, const char *value)
{
    return json_object_set_new(tags, name, json_string(value)) == 0;
}

bool tags_set_number(Tags *tags, const char *name, double value)
{
    char text[NUMBER_TEXT_SIZE];
    return tags_set(tags, name, text_of_double(value, text));
}
