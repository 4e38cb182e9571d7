#include "composite/member.h"

static void copy_planes(const Stack *stack, Member *to, const Member *from, size_t at)
{
    for (size_t i = 0; i < stack->layer_count + EXTRA_PLANES; i++)
        if (to->layers[i].values)
            to->layers[i].values[at] = plane_value(&from->layers[i], at);
    to->days[at] = (uint16_t)from->day_of_year;
}

static void fill_planes(const Stack *stack, Member *to, const Member *from, size_t at)
{
    for (size_t i = 0; i < stack->layer_count + EXTRA_PLANES; i++)
        if (to->layers[i].values && isnan(to->layers[i].values[at]))
            to->layers[i].values[at] = plane_value(&from->layers[i], at);
}

// A cloud in the preferred scene is no gap, whatever a spare's mask says.
static void join_pixel(const Stack *stack, Member *preferred, const Member *spare, size_t at)
{
    double flags = plane_value(preferred->clouds, at);
    if (!isnan(flags) && has_flags((float)flags, FLAGS_HIDDEN))
        return;
    bool spare_is_clear = member_is_clear(stack, spare, at);
    if (!member_is_clear(stack, preferred, at)) {
        if (spare_is_clear || isnan(flags))
            copy_planes(stack, preferred, spare, at);
    } else if (spare_is_clear) {
        fill_planes(stack, preferred, spare, at);
    }
}

static void join_observation(const Stack *stack, Member *preferred)
{
    const Member *end = stack->members + stack->member_count;
    for (size_t at = 0; at < stack->window_pixels; at++)
        preferred->days[at] = (uint16_t)preferred->day_of_year;
    for (const Member *spare = preferred + 1; spare < end && spare->is_spare; spare++)
        for (size_t at = 0; at < stack->window_pixels; at++)
            join_pixel(stack, preferred, spare, at);
}

void members_join_window(Stack *stack)
{
#pragma omp parallel for schedule(dynamic)
    for (size_t i = 0; i < stack->member_count; i++)
        if (stack->members[i].days)
            join_observation(stack, &stack->members[i]);
}
