#include "cloud/scene.h"

#include <math.h>

#include "cloud/objects.h"
#include "cloud/spectrum.h"
#include "common/cloud_flags.h"
#include "common/field.h"
#include "common/heights.h"
#include "common/select.h"

// How far a cloud or its shadow may reach past what the overview shows, in its pixels.
enum { CLOUD_REACH = 1, SHADOW_REACH = 3 };
enum { MIN_CLEAR_PIXELS = 16 };

static const double CELL_KM = 5;
// Thin cloud only adds haze, so clear land lies low among the pixels that are no cores.
static const double CLEAR_HAZE_SHARE = 0.3;

// Over high ground less vapour hides the surface in the cirrus band (Hagolle et al. 2017). The
// world's grid hides the peaks, so the ground is taken to be somewhat higher.
static const float LOWLAND_CIRRUS = 0.008F, CIRRUS_PER_SQUARED_KM = 0.007F, PEAK_FACTOR = 1.3F;

typedef struct {
    Spectrum spectrum;
    float *haze, *nir, *kelvin; // of clear land; NaN elsewhere
    float *scratch;
    FieldReader backgrounds[BACKGROUNDS];
    Marks marks;
} CloudScene;

static bool open_scene(Frame *frame, CloudScene *scene)
{
    size_t count = (size_t)frame->grid.width * frame->grid.height;
    if (!spectrum_open(frame, 0, &scene->spectrum))
        return false;
    if (tag_is(scene->spectrum.bands[NIR], "OVERVIEW_DETAIL", "none"))
        return tile_fail(frame->error, "the scene was cut from an item that gave no overview; cut "
                                       "its quality band too, and use method=auto");
    Marks *marks = &scene->marks;
    *marks = (Marks){scene->spectrum.bands[NIR], frame->grid.width, frame->grid.height, NULL, NULL};
    scene->haze = frame_memory(frame, count, sizeof(float));
    scene->nir = frame_memory(frame, count, sizeof(float));
    scene->kelvin = frame_memory(frame, count, sizeof(float));
    scene->scratch = frame_memory(frame, count, sizeof(float));
    marks->marks = frame_memory(frame, count, sizeof *marks->marks);
    marks->members = frame_memory(frame, count, sizeof *marks->members);
    return true;
}

static void find_clear_land(const Frame *frame, const CloudScene *scene)
{
    for (int row = 0; row < frame->grid.height; row++) {
        SpectrumRow pixels;
        spectrum_row(&scene->spectrum, row, &pixels);
        for (int i = 0; i < frame->grid.width; i++) {
            bool is_clear = pixels.flags[i] == 0 && !isnan(pixels.haze[i]);
            scene->haze[row * frame->grid.width + i] = is_clear ? pixels.haze[i] : NAN;
            scene->nir[row * frame->grid.width + i] = is_clear ? pixels.bands[NIR][i] : NAN;
            scene->kelvin[row * frame->grid.width + i] = is_clear ? pixels.bands[THERMAL][i] : NAN;
        }
    }
}

// With no clear land at all the field is 0: only cores are cloud, and nothing is shaded.
static bool map_quantile(Frame *frame, CloudScene *scene, int background, const float *plane,
                         double share)
{
    TileGrid cells = field_cells(frame->grid, CELL_KM);
    float *values = frame_memory(frame, (size_t)cells.width * cells.height, sizeof *values);
    Tile *field = frame_field(frame, BACKGROUND_NAMES[background], cells, FIELD_ENCODING);
    if (!field)
        return false;
    for (int cell = 0; cell < cells.width * cells.height; cell++) {
        int count = field_gather(plane, frame->grid.width, field_block(frame->grid, cells, cell),
                                 scene->scratch);
        values[cell] = count >= MIN_CLEAR_PIXELS ? quantile(scene->scratch, count, share) : NAN;
    }
    field_smooth(frame, cells, values, field_median(frame, cells, values, 0));
    tile_put_rows(field, 0, cells.height, values);
    field_reader_init(&scene->backgrounds[background], field, frame->grid);
    return true;
}

static bool map_cirrus_limit(Frame *frame, CloudScene *scene)
{
    TileGrid cells = field_cells(frame->grid, CELL_KM);
    float *limits = heights_of_world(frame, cells);
    Tile *field =
        limits ? frame_field(frame, BACKGROUND_NAMES[CIRRUS_LIMIT], cells, FIELD_ENCODING) : NULL;
    if (!field)
        return false;
    for (int cell = 0; cell < cells.width * cells.height; cell++) {
        float km = PEAK_FACTOR * limits[cell];
        limits[cell] = LOWLAND_CIRRUS + CIRRUS_PER_SQUARED_KM * km * km;
    }
    tile_put_rows(field, 0, cells.height, limits);
    field_reader_init(&scene->backgrounds[CIRRUS_LIMIT], field, frame->grid);
    return true;
}

static void mark_pixels(const Frame *frame, CloudScene *scene)
{
    for (int row = 0; row < frame->grid.height; row++) {
        SpectrumRow pixels;
        spectrum_row(&scene->spectrum, row, &pixels);
        marks_of_row(&scene->spectrum, &pixels, scene->backgrounds, row,
                     scene->marks.marks + row * frame->grid.width);
    }
}

static void spread_row(const Marks *marks, int mark, int reach, int row, float *near)
{
    uint8_t columns[MAX_ROW + 2 * SHADOW_REACH] = {0};
    int last = row + reach < marks->height ? row + reach : marks->height - 1;
    for (int other = row > reach ? row - reach : 0; other <= last; other++)
        for (int i = 0; i < marks->width; i++)
            columns[reach + i] |= marks->marks[other * marks->width + i];
    for (int i = 0; i < marks->width; i++) {
        int around = 0;
        for (int k = 0; k <= 2 * reach; k++)
            around |= columns[i + k];
        near[i] = (around & mark) != 0;
    }
}

static bool map_surroundings(Frame *frame, const Marks *marks, const char *name, int mark,
                             int reach)
{
    Tile *field = frame_field(frame, name, frame->grid, FLAG_ENCODING);
    for (int row = 0; field && row < marks->height; row++) {
        float near[MAX_ROW];
        spread_row(marks, mark, reach, row, near);
        tile_put_rows(field, row, 1, near);
    }
    return field != NULL;
}

bool cloud_map_scene(Frame *frame)
{
    CloudScene scene;
    if (!open_scene(frame, &scene))
        return false;
    find_clear_land(frame, &scene);
    if (!map_quantile(frame, &scene, CLEAR_HAZE, scene.haze, CLEAR_HAZE_SHARE) ||
        !map_quantile(frame, &scene, CLEAR_NIR, scene.nir, 0.5) ||
        !map_quantile(frame, &scene, CLEAR_KELVIN, scene.kelvin, 0.5) ||
        !map_cirrus_limit(frame, &scene))
        return false;
    mark_pixels(frame, &scene);
    objects_mark(&scene.marks);
    return map_surroundings(frame, &scene.marks, "near_cloud", MARK_CLOUD, CLOUD_REACH) &&
           map_surroundings(frame, &scene.marks, "near_shadow", MARK_SHADOW, SHADOW_REACH);
}
