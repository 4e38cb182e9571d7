#include "common/condition.h"

#include <string.h>

static bool is_altitude(const ConditionRange *range)
{
    return strcmp(range->name, "altitude") == 0;
}

bool condition_read(Retrieval *run, const ConditionRange *range, Condition *condition)
{
    static const float KM_PER_METRE = 0.001F;
    bool in_metres = is_altitude(range) && retrieval_is(run, "altitude_unit", "m");
    *condition = (Condition){.range = range,
                             .number = tile_job_number(run->job, range->name),
                             .scale = in_metres ? KM_PER_METRE : 1};
    return retrieval_want(run, range->name, &condition->tile);
}

static bool refuse(const Retrieval *run, const ConditionRange *range, float value)
{
    return fail(run->error, "%s=%s holds %g, which is not from %g to %g%s; %s", range->name,
                tile_job_parameter(run->job, range->name), value, range->least, range->most,
                range->unit,
                is_altitude(range) ? "for metres add -p altitude_unit=m, and declare any nodata"
                                   : "give the raster a scale and its nodata, and cut it again");
}

bool condition_row(const Retrieval *run, const Condition *condition, int row, float *values)
{
    int width = run->grid.width;
    if (!condition->tile) {
        for (int i = 0; i < width; i++)
            values[i] = (float)condition->number;
        return true;
    }
    tile_get_rows(condition->tile, TILE_PHYSICAL, row, 1, values);
    float least = (float)condition->range->least;
    float most = (float)condition->range->most;
    for (int i = 0; i < width; i++) {
        values[i] *= condition->scale;
        if (values[i] < least || values[i] > most)
            return refuse(run, condition->range, values[i]);
    }
    return true;
}
