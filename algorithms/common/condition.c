#include "common/condition.h"

#include <string.h>

static bool is_altitude(const ConditionRange *range)
{
    return strcmp(range->name, "altitude") == 0;
}

bool condition_read(Frame *frame, const ConditionRange *range, Condition *condition)
{
    static const float KM_PER_METRE = 0.001F;
    bool in_metres = is_altitude(range) && parameter_is(frame, "altitude_unit", "m");
    *condition = (Condition){.range = range,
                             .number = tile_job_number(frame->job, range->name),
                             .scale = in_metres ? KM_PER_METRE : 1};
    return frame_want(frame, range->name, &condition->tile);
}

void condition_follow(Frame *frame, const Tile *field, Condition *condition)
{
    condition->field = frame_memory(frame, 1, sizeof(FieldReader));
    field_reader_init(condition->field, field, frame->grid);
}

static bool refuse(const Frame *frame, const ConditionRange *range, float value)
{
    return tile_fail(
        frame->error, "%s=%s holds %g, which is not from %g to %g%s; %s", range->name,
        tile_job_parameter(frame->job, range->name), value, range->min, range->max, range->unit,
        is_altitude(range) ? "for metres add -p altitude_unit=m, and declare any nodata"
                           : "give the raster a scale and its nodata, and cut it again");
}

bool condition_row(const Frame *frame, const Condition *condition, int row, float *values)
{
    int width = frame->grid.width;
    if (condition->field) {
        field_reader_row(condition->field, row, values);
        return true;
    }
    if (!condition->tile) {
        for (int i = 0; i < width; i++)
            values[i] = (float)condition->number;
        return true;
    }
    tile_get_rows(condition->tile, TILE_PHYSICAL, row, 1, values);
    float min = (float)condition->range->min;
    float max = (float)condition->range->max;
    for (int i = 0; i < width; i++) {
        values[i] *= condition->scale;
        if (values[i] < min || values[i] > max)
            return refuse(frame, condition->range, values[i]);
    }
    return true;
}
