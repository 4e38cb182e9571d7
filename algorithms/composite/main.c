// One cloud-free tile from all the scenes of a period.
#include <stdlib.h>

#include "composite/blend.h"

static const TileEncoding COUNTS = {TILE_UINT16, .scale = 1, .nodata = UINT16_MAX};
static const TileEncoding DAYS = {TILE_UINT16, .scale = 1, .nodata = 0};

static bool start_outputs(Frame *frame, Composite *composite)
{
    for (size_t i = 0; i < composite->stack->layer_count; i++) {
        StackLayer *layer = &composite->stack->layers[i];
        layer->output =
            frame_adopt(frame, layer->name, tile_new_like(layer->model, frame->grid, frame->error));
        if (!layer->output)
            return false;
    }
    composite->count = frame_output(frame, "count", COUNTS, "count", "observations");
    composite->date = frame_output(frame, "date", DAYS, "date", "day of year");
    return composite->count && composite->date;
}

static Composite composite_by(const char *method, Stack *stack)
{
    static const char *const METHODS[] = {"best", "max-ndvi", "medoid", "geomedian", "mean"};
    static const char *const RANKS[] = {"min", "median", "max"};
    int named = word_index(method, METHODS, COUNT_OF(METHODS));
    int rank = word_index(method, RANKS, COUNT_OF(RANKS));
    if (named >= 0)
        return (Composite){stack, (Method)named, .percent = 50};
    return (Composite){stack, METHOD_PERCENTILE,
                       .percent = rank >= 0 ? 50 * rank : strtod(method + 1, NULL)};
}

static bool make_cell(Frame *frame)
{
    Stack stack;
    Composite composite = composite_by(tile_job_parameter(frame->job, "method"), &stack);
    if (!stack_open(frame, &stack) || !start_outputs(frame, &composite))
        return false;
    for (int row = 0; row < TILE_SIZE; row += stack.window_rows) {
        if (!stack_read_window(&stack, row, frame->error))
            return false;
        blend_window(&composite, row);
    }
    return true;
}

int main(int argc, char **argv)
{
    return frame_main(argc, argv, (FrameProgram){.cell = make_cell});
}
