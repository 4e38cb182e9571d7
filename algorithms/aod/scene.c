#include "aod/scene.h"

#include <math.h>
#include <string.h>

#include "aod/evidence.h"
#include "common/atmosphere/air.h"
#include "common/atmosphere/correction.h"
#include "common/field.h"
#include "common/select.h"

enum { BLUE, RED, NIR, BANDS };
enum { MIN_DARK_PIXELS = 4, BISECTIONS = 14 };

static const char *const ROLES[BANDS] = {"blue", "red", "nir"};
static const double CELL_KM = 5;
static const float MAX_AOD = 1.5F;

// Dense vegetation, once molecules and gases are corrected for.
static const float MIN_NDVI = 0.45F, MIN_NIR = 0.15F;
// Haze hardly shows at 2.2 um, where soil between the plants does (Kaufman et al. 1997).
static const float MAX_SWIR2 = 0.15F;
// A few green pixels in a desert are mixed with soil, which passes for haze.
static const double MIN_VEGETATED_SHARE = 0.1;
// Of the vegetation, the darkest in red may be shadow, and the brighter half soil or cloud edges.
static const double DARKEST_SHARE = 0.2, BRIGHTEST_SHARE = 0.5;

// What the retrieval needs, for each pixel of the overview or each cell of the field.
typedef struct {
    TileGrid grid;
    float *bands[NIR]; // at the top of the atmosphere; red is NaN unless it is dense vegetation
    float *states[STATE_COUNT];
} Planes;

typedef struct {
    const Tile *bands[BANDS], *swir2;
    Condition conditions[STATE_COUNT];
    CorrectionSetup setup;
} AodScene;

static bool open_scene(Frame *frame, AodScene *scene)
{
    for (int band = 0; band < BANDS; band++) {
        scene->bands[band] = frame_need_reflectance(frame, ROLES[band]);
        if (!scene->bands[band])
            return false;
    }
    scene->setup = (CorrectionSetup){.source = scene->bands[RED], .roles = ROLES};
    const Tile *air = air_map(frame, scene->bands[RED]);
    if (!air || !air_conditions(frame, air, scene->conditions))
        return false;
    for (int i = STATE_AOD + 1; i < STATE_COUNT; i++)
        scene->setup.fixed[i] = scene->conditions[i].number;
    return frame_want(frame, "swir2", &scene->swir2);
}

static Planes make_planes(Frame *frame, const AodScene *scene, TileGrid grid)
{
    Planes planes = {.grid = grid};
    size_t count = (size_t)grid.width * grid.height;
    for (int band = 0; band < NIR; band++)
        planes.bands[band] = frame_memory(frame, count, sizeof(float));
    for (int i = 0; i < STATE_COUNT; i++)
        if (isnan(scene->conditions[i].number))
            planes.states[i] = frame_memory(frame, count, sizeof(float));
    return planes;
}

static Correction *correction_for(const Frame *frame, const AodScene *scene, TileGrid grid,
                                  int band_count, double aod)
{
    CorrectionSetup setup = scene->setup;
    setup.width = grid.width;
    setup.height = grid.height;
    setup.band_count = band_count;
    setup.fixed[STATE_AOD] = aod;
    return correction_new(frame, &setup);
}

static bool find_vegetation_in_row(const Frame *frame, const AodScene *scene,
                                   Correction *correction, int row, const Planes *pixels)
{
    int width = frame->grid.width;
    float states[STATE_COUNT][MAX_ROW];
    float bands[BANDS][MAX_ROW];
    for (int i = 0; i < STATE_COUNT; i++) {
        if (!pixels->states[i])
            continue;
        if (!condition_row(frame, &scene->conditions[i], row, states[i]))
            return false;
        memcpy(pixels->states[i] + row * width, states[i], width * sizeof(float));
    }
    for (int band = 0; band < BANDS; band++)
        frame_unsaturated_row(frame, scene->bands[band], TILE_REFLECTANCE, row, bands[band]);
    for (int band = 0; band < NIR; band++)
        memcpy(pixels->bands[band] + row * width, bands[band], width * sizeof(float));
    correction_row(correction, row, states, bands);
    float swir2[MAX_ROW];
    frame_row(frame, scene->swir2, TILE_REFLECTANCE, row, swir2);
    for (int i = 0; i < width; i++) {
        float ndvi = (bands[NIR][i] - bands[RED][i]) / (bands[NIR][i] + bands[RED][i]);
        if (!(ndvi > MIN_NDVI && bands[NIR][i] > MIN_NIR) || isnan(bands[BLUE][i]) ||
            swir2[i] > MAX_SWIR2)
            pixels->bands[RED][row * width + i] = NAN;
    }
    return true;
}

static bool find_vegetation(const Frame *frame, const AodScene *scene, const Planes *pixels)
{
    Correction *correction = correction_for(frame, scene, frame->grid, BANDS, 0);
    bool ok = correction != NULL;
    for (int row = 0; ok && row < frame->grid.height; row++)
        ok = find_vegetation_in_row(frame, scene, correction, row, pixels);
    correction_free(correction);
    return ok;
}

// The mean of a plane over the block's pixels whose red lies between two values.
static float dark_mean(const Planes *pixels, const float *plane, Block block, float min, float max)
{
    int width = pixels->grid.width;
    double sum = 0;
    int count = 0;
    for (int row = block.top; row < block.bottom; row++)
        for (int i = row * width + block.left; i < row * width + block.right; i++)
            if (pixels->bands[RED][i] >= min && pixels->bands[RED][i] <= max) {
                sum += plane[i];
                count++;
            }
    return count >= MIN_DARK_PIXELS ? (float)(sum / count) : NAN;
}

// Returns whether the scene has any pixel in the cell.
static bool average_cell(const Planes *pixels, int cell, float *scratch, const Planes *cells)
{
    Block block = field_block(pixels->grid, cells->grid, cell);
    int valid = field_gather(pixels->bands[BLUE], pixels->grid.width, block, scratch);
    int count = field_gather(pixels->bands[RED], pixels->grid.width, block, scratch);
    count = count >= MIN_VEGETATED_SHARE * valid ? count : 0;
    float min = count > 0 ? quantile(scratch, count, DARKEST_SHARE) : NAN;
    float max = count > 0 ? quantile(scratch, count, BRIGHTEST_SHARE) : NAN;
    for (int band = 0; band < NIR; band++)
        cells->bands[band][cell] = dark_mean(pixels, pixels->bands[band], block, min, max);
    for (int i = 0; i < STATE_COUNT; i++)
        if (pixels->states[i])
            cells->states[i][cell] = dark_mean(pixels, pixels->states[i], block, min, max);
    return valid > 0;
}

// Bisects, for a row of cells at once, to the depth at which blue and red agree. A cell that is
// still too blue at the largest depth is no vegetation under haze, and gets NaN.
static void solve_row(const Frame *frame, Correction *correction, const Planes *cells, int row,
                      float *depths)
{
    int width = cells->grid.width;
    double slope = tile_job_number(frame->job, "blue_slope");
    double offset = tile_job_number(frame->job, "blue_offset");
    float states[STATE_COUNT][MAX_ROW];
    float bands[NIR][MAX_ROW];
    for (int i = 0; i < STATE_COUNT; i++)
        if (cells->states[i])
            memcpy(states[i], cells->states[i] + row * width, width * sizeof(float));
    for (int i = 0; i < width; i++)
        depths[i] = isnan(cells->bands[RED][row * width + i]) ? NAN : 0;
    float step = MAX_AOD;
    for (int bisection = 0; bisection < BISECTIONS; bisection++) {
        step /= 2;
        for (int i = 0; i < width; i++)
            states[STATE_AOD][i] = depths[i] + step;
        for (int band = 0; band < NIR; band++)
            memcpy(bands[band], cells->bands[band] + row * width, width * sizeof(float));
        correction_row(correction, row, states, bands);
        for (int i = 0; i < width; i++)
            depths[i] += bands[BLUE][i] > slope * bands[RED][i] + offset ? step : 0;
    }
    for (int i = 0; i < width; i++)
        depths[i] = depths[i] > MAX_AOD - 2 * step ? NAN : depths[i];
}

static bool solve(const Frame *frame, const AodScene *scene, const Planes *cells, float *depths)
{
    Correction *correction = correction_for(frame, scene, cells->grid, NIR, NAN);
    if (!correction)
        return false;
    for (int row = 0; row < cells->grid.height; row++)
        solve_row(frame, correction, cells, row, depths + row * cells->grid.width);
    correction_free(correction);
    return true;
}

// Landsat's MSS has no blue band, and so nothing to retrieve the depth from.
static bool write_fallback(Frame *frame)
{
    TileGrid cells = field_cells(frame->grid, CELL_KM);
    int count = cells.width * cells.height;
    float *depths = frame_memory(frame, count, sizeof(float));
    for (int cell = 0; cell < count; cell++)
        depths[cell] = NAN;
    const Tile *red = frame_need(frame, ROLES[RED]);
    return red && air_map(frame, red) && evidence_write(frame, cells, depths, count);
}

bool aod_map_scene(Frame *frame)
{
    if (!tile_job_input(frame->job, ROLES[BLUE]))
        return write_fallback(frame);
    AodScene scene = {0};
    if (!open_scene(frame, &scene))
        return false;
    Planes pixels = make_planes(frame, &scene, frame->grid);
    Planes cells = make_planes(frame, &scene, field_cells(frame->grid, CELL_KM));
    if (!find_vegetation(frame, &scene, &pixels))
        return false;
    int cell_count = cells.grid.width * cells.grid.height;
    float *scratch =
        frame_memory(frame, (size_t)frame->grid.width * frame->grid.height, sizeof(float));
    float *depths = frame_memory(frame, cell_count, sizeof(float));

    int covered = 0;
    for (int cell = 0; cell < cell_count; cell++)
        covered += average_cell(&pixels, cell, scratch, &cells);
    return solve(frame, &scene, &cells, depths) &&
           evidence_write(frame, cells.grid, depths, covered);
}
