#include "phenology/cycles.h"

#include <math.h>

// A cycle's rise and fall are each this share of the curve's range, within this many nodes.
static const float MIN_RANGE_SHARE = 0.35F;
enum { MAX_FLANK_NODES = 185 / NODE_DAYS };

// With less of the period seen, to find no cycle tells nothing.
static const double MIN_SEEN_SHARE = 0.5;

// A flank that climbs this share within so many nodes of the series' end began beyond that end.
static const float STEEP_SHARE = 0.2F, STEEP_NODES = 2;

typedef struct {
    Curve curve;
    CycleRules rules;
    float min_change;
    Cycle *kept;
    int count;
} CycleSearch;

// Drops the nodes beyond the observations, and bridges the gaps between them.
static Curve supported_part(Curve curve)
{
    int first = 0;
    while (first < curve.count && !curve.is_supported[first])
        first++;
    int last = first;
    for (int next = first + 1; next < curve.count; next++) {
        if (!curve.is_supported[next])
            continue;
        for (int i = last + 1; i < next; i++)
            curve.values[i] = curve.values[last] + (curve.values[next] - curve.values[last]) *
                                                       (float)(i - last) / (float)(next - last);
        last = next;
    }
    return (Curve){first < curve.count ? last + 1 - first : 0, curve.values + first,
                   curve.is_supported + first, curve.first_day + first * NODE_DAYS};
}

static float day_at(const Curve *curve, float place)
{
    return curve->is_supported[(int)(place + 0.5F)] ? (float)curve->first_day + place * NODE_DAYS
                                                    : NAN;
}

// The lowest node from the peak to the trough, as far as a flank may reach.
static int foot_of(const float *values, int peak, int trough)
{
    int step = trough < peak ? -1 : 1;
    int foot = peak;
    for (int i = peak; i != trough + step && (i - peak) * step <= MAX_FLANK_NODES; i += step)
        foot = values[i] < values[foot] ? i : foot;
    return foot;
}

// Where the curve first passes the threshold, on its way from the foot to the peak.
static float crossing(const float *values, int foot, int peak, float threshold)
{
    int step = foot < peak ? 1 : -1;
    float level = values[foot] + threshold * (values[peak] - values[foot]);
    int i = foot + step;
    while (i != peak && values[i] < level)
        i += step;
    return (float)i - (float)step * (values[i] - level) / (values[i] - values[i - step]);
}

static bool is_cut_short(const Curve *curve, int foot, int peak)
{
    return (foot == 0 || foot == curve->count - 1) &&
           fabsf(crossing(curve->values, foot, peak, STEEP_SHARE) - (float)foot) < STEEP_NODES;
}

static float integral_between(const float *values, float from, float to)
{
    float sum = 0;
    for (int i = (int)from; (float)i < to; i++) {
        float left = fmaxf(from - (float)i, 0);
        float right = fminf(to - (float)i, 1);
        sum += (right - left) * (values[i] + (values[i + 1] - values[i]) * (left + right) / 2);
    }
    return sum * NODE_DAYS;
}

static void keep(CycleSearch *search, Cycle cycle)
{
    Cycle *kept = search->kept;
    if (search->count < KEPT_CYCLES) {
        kept[search->count] = cycle;
    } else if (cycle.amplitude > fminf(kept[0].amplitude, kept[1].amplitude)) {
        kept[0] = kept[1].amplitude > kept[0].amplitude ? kept[1] : kept[0];
        kept[1] = cycle;
    }
    search->count++;
}

// A parabola through the highest node and its neighbours gives the top.
static void add_cycle(CycleSearch *search, int before, int peak, int after)
{
    const Curve *curve = &search->curve;
    const float *values = curve->values;
    float slope = (values[peak + 1] - values[peak - 1]) / 2;
    float bend = 2 * values[peak] - values[peak - 1] - values[peak + 1];
    float shift = bend > 0 ? slope / bend : 0;
    double day = curve->first_day + ((float)peak + shift) * NODE_DAYS;
    before = foot_of(values, peak, before);
    after = foot_of(values, peak, after);
    if (day < 0 || day >= search->rules.period_days || values[peak] < search->rules.min_peak ||
        values[peak] - fmaxf(values[before], values[after]) < search->min_change)
        return;
    float start = crossing(values, before, peak, search->rules.threshold);
    float end = crossing(values, after, peak, search->rules.threshold);
    float maximum = values[peak] + slope * shift / 2;
    Cycle cycle = {is_cut_short(curve, before, peak) ? NAN : day_at(curve, start),
                   (float)day,
                   is_cut_short(curve, after, peak) ? NAN : day_at(curve, end),
                   maximum,
                   maximum - (values[before] + values[after]) / 2,
                   NAN};
    if (!isnan(cycle.start + cycle.end))
        cycle.integral = integral_between(values, start, end);
    keep(search, cycle);
}

static double share_seen(const Curve *curve, double period_days)
{
    int seen = 0;
    for (int i = 0; i < curve->count; i++)
        seen += day_at(curve, (float)i) >= 0 && day_at(curve, (float)i) < period_days;
    return seen * NODE_DAYS / period_days;
}

int cycles_find(Curve curve, CycleRules rules, Cycle kept[KEPT_CYCLES])
{
    curve = supported_part(curve);
    double seen = share_seen(&curve, rules.period_days);
    if (seen == 0)
        return -1;
    const float *values = curve.values;
    float min = values[0];
    float max = values[0];
    for (int i = 1; i < curve.count; i++) {
        min = values[i] < min ? values[i] : min;
        max = values[i] > max ? values[i] : max;
    }
    CycleSearch search = {curve, rules, fmaxf(rules.min_amplitude, MIN_RANGE_SHARE * (max - min)),
                          kept, 0};
    // Troughs and peaks take turns, and each counts once the curve has left it by the least change.
    int trough = 0;
    int peak = -1;
    int extreme = 0;
    bool is_rising = false;
    for (int i = 1; i < curve.count; i++) {
        float beyond = is_rising ? values[i] - values[extreme] : values[extreme] - values[i];
        if (beyond > 0) {
            extreme = i;
        } else if (-beyond >= search.min_change && beyond < 0) {
            if (!is_rising && peak >= 0)
                add_cycle(&search, trough, peak, extreme);
            *(is_rising ? &peak : &trough) = extreme;
            is_rising = !is_rising;
            extreme = i;
        }
    }
    if (!is_rising && peak >= 0)
        add_cycle(&search, trough, peak, extreme);
    return search.count == 0 && seen < MIN_SEEN_SHARE ? -1 : search.count;
}
