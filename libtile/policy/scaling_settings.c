#include <math.h>
#include <string.h>
#include <strings.h>

#include "base/text.h"
#include "policy/scaling.h"

typedef struct {
    const char *key;
    size_t offset;
    long min;
    bool is_trigger;
} NumberSetting;

static const NumberSetting NUMBERS[] = {
    {"scale_queue", offsetof(ScalingSettings, queue_jobs), 0, true},
    {"scale_queue_growth", offsetof(ScalingSettings, queue_growth), 0, true},
    {"scale_wait", offsetof(ScalingSettings, wait_seconds), 0, true},
    {"scale_wait_growth", offsetof(ScalingSettings, wait_growth), 0, true},
    {"scale_horizon", offsetof(ScalingSettings, horizon_seconds), 1, false},
    {"scale_step", offsetof(ScalingSettings, step_pilots), 1, false},
    {"scale_cooldown", offsetof(ScalingSettings, cooldown_seconds), 0, false},
    {"scale_idle", offsetof(ScalingSettings, idle_seconds), 1, false},
};

static const char *const SHRINK_ORDERS[] = {
    [SHRINK_LEAST_BUSY_FIRST] = "least-busy-first",
    [SHRINK_LARGEST_FIRST] = "largest-first",
};

enum { MAX_VALUE = 9999999 };

ScalingSettings scaling_defaults(void)
{
    return (ScalingSettings){
        .queue_jobs = 10,
        .queue_growth = 10,
        .wait_seconds = 60,
        .wait_growth = 30,
        .horizon_seconds = 60,
        .step_pilots = 16,
        .cooldown_seconds = 10,
        .idle_seconds = 30,
        .shrink = SHRINK_LEAST_BUSY_FIRST,
    };
}

static bool set_number(ScalingSettings *settings, const NumberSetting *setting, const char *value,
                       TileError *error)
{
    double *field = (double *)((char *)settings + setting->offset);
    long number;
    if (setting->is_trigger && strcasecmp(value, "off") == 0)
        *field = INFINITY;
    else if (text_to_long(value, setting->min, MAX_VALUE, &number))
        *field = (double)number;
    else
        return fail(error, "%s %s: expected a whole number from %ld to %d%s", setting->key, value,
                    setting->min, MAX_VALUE, setting->is_trigger ? ", or off" : "");
    return true;
}

bool scaling_set(ScalingSettings *settings, const char *key, const char *value, TileError *error)
{
    for (size_t i = 0; i < COUNT_OF(NUMBERS); i++)
        if (strcmp(key, NUMBERS[i].key) == 0)
            return set_number(settings, &NUMBERS[i], value, error);
    if (strcmp(key, "scale_shrink") != 0)
        return fail(error, "%s: no such setting; tilescale(1) lists them", key);
    int order = text_choice(value, SHRINK_ORDERS, COUNT_OF(SHRINK_ORDERS));
    if (order < 0)
        return fail(error, "%s: expected least-busy-first or largest-first", value);
    settings->shrink = (ShrinkOrder)order;
    return true;
}
