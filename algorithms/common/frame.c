#include "common/frame.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

struct FrameItem {
    void *memory;
    Tile *tile;
    const char *output; // its name, if the tile is one
};

static FrameItem add_item(Frame *frame, FrameItem item)
{
    frame->items = resized(frame->items, frame->item_count + 1, sizeof item);
    frame->items[frame->item_count++] = item;
    return item;
}

Tile *frame_adopt(Frame *frame, const char *output, Tile *tile)
{
    return tile ? add_item(frame, (FrameItem){.tile = tile, .output = output}).tile : NULL;
}

static const Tile *read_input(Frame *frame, const char *name, int margin)
{
    const Tile *tile =
        frame_adopt(frame, NULL, tile_job_read(frame->job, name, margin, frame->error));
    if (tile && !*frame->cloud_fraction && tile_tag(tile, "CLOUD_FRACTION"))
        snprintf(frame->cloud_fraction, NUMBER_SIZE, "%s", tile_tag(tile, "CLOUD_FRACTION"));
    return tile;
}

const Tile *frame_need(Frame *frame, const char *name)
{
    return read_input(frame, name, 0);
}

bool frame_want_around(Frame *frame, const char *name, int margin, const Tile **tile)
{
    bool is_given = tile_job_input(frame->job, name);
    *tile = is_given ? read_input(frame, name, margin) : NULL;
    return !is_given || *tile;
}

bool frame_want(Frame *frame, const char *name, const Tile **tile)
{
    return frame_want_around(frame, name, 0, tile);
}

const Tile *frame_need_reflectance(Frame *frame, const char *name)
{
    const Tile *tile = frame_need(frame, name);
    if (!tile || tile_has(tile, TILE_REFLECTANCE))
        return tile;
    tile_set_error(
        frame->error,
        "the reflectance of %s is unknown; cut the scene with --quantity, and counts also "
        "with --satellite, --sensor, --date and --sun",
        name);
    return NULL;
}

Tile *frame_field(Frame *frame, const char *name, TileGrid grid, TileEncoding encoding)
{
    return frame_adopt(frame, name, tile_new(grid, encoding, frame->error));
}

Tile *frame_output(Frame *frame, const char *name, TileEncoding encoding, const char *quantity,
                   const char *units)
{
    Tile *tile = frame_field(frame, name, frame->grid, encoding);
    bool ok = tile && (!quantity || tile_set_tag(tile, "QUANTITY", quantity, frame->error)) &&
              (!units || tile_set_tag(tile, "UNITS", units, frame->error));
    return ok ? tile : NULL;
}

bool frame_tag(Frame *frame, const char *name, const char *value)
{
    for (size_t i = 0; value && i < frame->item_count; i++)
        if (frame->items[i].output &&
            !tile_set_tag(frame->items[i].tile, name, value, frame->error))
            return false;
    return true;
}

bool frame_tag_number(Frame *frame, const char *name, double value)
{
    char text[NUMBER_SIZE];
    snprintf(text, sizeof text, "%.6g", value);
    return frame_tag(frame, name, isnan(value) ? NULL : text);
}

static bool write_output(const Frame *frame, const FrameItem *item, TileError *error)
{
    return (!*frame->cloud_fraction ||
            tile_set_tag(item->tile, "CLOUD_FRACTION", frame->cloud_fraction, error)) &&
           tile_job_write(frame->job, item->output, item->tile, error);
}

bool frame_release(Frame *frame, const Tile *tile)
{
    bool ok = true;
    for (FrameItem *item = frame->items; item < frame->items + frame->item_count; item++) {
        if (item->tile != tile)
            continue;
        ok = !item->output || write_output(frame, item, frame->error);
        tile_free(item->tile);
        *item = (FrameItem){0};
        break;
    }
    return ok;
}

void *frame_memory(Frame *frame, size_t count, size_t size)
{
    return add_item(frame, (FrameItem){.memory = zeroed(count, size)}).memory;
}

bool parameter_is(const Frame *frame, const char *key, const char *value)
{
    const char *given = tile_job_parameter(frame->job, key);
    return given && strcmp(given, value) == 0;
}

bool tag_is(const Tile *tile, const char *name, const char *value)
{
    const char *given = tile_tag(tile, name);
    return given && strcmp(given, value) == 0;
}

void frame_row(const Frame *frame, const Tile *tile, TileMeasure measure, int row, float *values)
{
    if (tile)
        tile_get_rows(tile, measure, row, 1, values);
    for (int i = 0; !tile && i < frame->grid.width; i++)
        values[i] = NAN;
}

TILE_VECTOR_CLONES static void blank_where(const float *marks, int count, float *restrict values)
{
    for (int i = 0; i < count; i++)
        values[i] = marks[i] > 0 ? NAN : values[i];
}

void frame_unsaturated_row(const Frame *frame, const Tile *tile, TileMeasure measure, int row,
                           float *values)
{
    tile_get_rows(tile, measure, row, 1, values);
    if (!tile_tag(tile, "SATURATION"))
        return;
    float saturated[MAX_ROW];
    tile_get_rows(tile, TILE_SATURATED, row, 1, saturated);
    blank_where(saturated, frame->grid.width, values);
}

static bool write_outputs(const Frame *frame)
{
    size_t output_count = 0;
    for (size_t i = 0; i < frame->item_count; i++)
        output_count += frame->items[i].output != NULL;
    bool ok = true;
#pragma omp parallel for schedule(dynamic) if (output_count > 1)
    for (size_t i = 0; i < frame->item_count; i++) {
        const FrameItem *item = &frame->items[i];
        TileError error;
        if (!item->output || write_output(frame, item, &error))
            continue;
#pragma omp critical
        {
            ok = false;
            *frame->error = error;
        }
    }
    return ok;
}

static bool run_stage(Frame *frame, FrameStage *stage)
{
    frame->grid = tile_job_grid(frame->job);
    bool ok = (frame->grid.width <= MAX_ROW ||
               tile_fail(frame->error, "the overview is over %d pixels wide; cut the scene again",
                         MAX_ROW)) &&
              stage(frame) && write_outputs(frame);
    for (size_t i = 0; i < frame->item_count; i++) {
        free(frame->items[i].memory);
        tile_free(frame->items[i].tile);
    }
    free(frame->items);
    return ok;
}

int frame_main(int argc, char **argv, FrameProgram program)
{
    TileError error;
    TileJob *job = tile_job_open(&error);
    bool is_scene_stage = program.scene && argc > 1 && strcmp(argv[1], "scene") == 0;
    Frame frame = {.job = job, .error = &error, .context = program.context};
    bool ok = job && run_stage(&frame, is_scene_stage ? program.scene : program.cell);
    if (!ok)
        fprintf(stderr, "%s\n", error.message);
    tile_job_close(job);
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
