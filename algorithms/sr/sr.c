// Surface reflectance. See decitile-sr(7).
#include <math.h>

#include "common/atmosphere/air.h"
#include "common/atmosphere/correction.h"
#include "common/cloud_flags.h"
#include "common/field.h"

static const float MIN_REFLECTANCE = -0.05F, MAX_REFLECTANCE = 1.6F;

typedef struct {
    int count;
    const char *roles[ATMOSPHERE_MAX_BANDS];
    const Tile *inputs[ATMOSPHERE_MAX_BANDS], *cloud;
    Tile *outputs[ATMOSPHERE_MAX_BANDS];
} Bands;

typedef struct {
    Correction *correction; // NULL if the bands are surface reflectance already
    Condition conditions[STATE_COUNT];
} Sky;

static bool open_bands(Frame *frame, Bands *bands)
{
    for (const char *role; (role = tile_job_output_name(frame->job, bands->count));
         bands->count++) {
        int i = bands->count;
        if (i == ATMOSPHERE_MAX_BANDS)
            return tile_fail(frame->error, "more than %d reflective bands; cut fewer, with -b",
                             ATMOSPHERE_MAX_BANDS);
        bands->roles[i] = role;
        bands->inputs[i] = frame_need_reflectance(frame, role);
        if (!bands->inputs[i])
            return false;
        bands->outputs[i] = frame_output(frame, role, TEN_THOUSANDTHS, "sr", "1");
        if (!bands->outputs[i] || !tile_set_tag(bands->outputs[i], "ROLE", role, frame->error))
            return false;
    }
    return frame_want(frame, "cloud", &bands->cloud);
}

static bool open_aerosol(Frame *frame, Condition *aod)
{
    const Tile *field = NULL;
    if (!condition_read(frame, &STATE_RANGES[STATE_AOD], aod) ||
        !frame_want(frame, "aod_field", &field))
        return false;
    if (field)
        condition_follow(frame, field, aod);
    return frame_tag(frame, "AOD_SOURCE", field ? tile_tag(field, "AOD_SOURCE") : "given") &&
           frame_tag_number(frame, "AOD", field ? tile_number(field, "AOD") : aod->number);
}

static bool open_sky(Frame *frame, const Bands *bands, Sky *sky)
{
    const Tile *air = NULL;
    if (!open_aerosol(frame, &sky->conditions[STATE_AOD]) || !frame_want(frame, "air", &air) ||
        !air_conditions(frame, air, sky->conditions) || !air_tag(frame, air, sky->conditions))
        return false;
    CorrectionSetup setup = {bands->inputs[0], TILE_SIZE,    TILE_SIZE,
                             bands->count,     bands->roles, {0}};
    for (int i = 0; i < STATE_COUNT; i++)
        setup.fixed[i] = sky->conditions[i].number;
    sky->correction = correction_new(frame, &setup);
    return sky->correction &&
           frame_tag(frame, "VIEW_ASSUMED",
                     geometry_assumes_nadir(setup.source) ? "nadir" : NULL) &&
           frame_tag(frame, "RESPONSE_FINGERPRINT", correction_response(sky->correction));
}

static bool correct_row(const Frame *frame, Sky *sky, int row, float values[][MAX_ROW])
{
    float states[STATE_COUNT][MAX_ROW];
    for (int i = 0; i < STATE_COUNT; i++)
        if (isnan(sky->conditions[i].number) &&
            !condition_row(frame, &sky->conditions[i], row, states[i]))
            return false;
    correction_row(sky->correction, row, states, values);
    return true;
}

// Hidden pixels become NaN here, so that the correction can pass over them. Returns false, and
// reads no band, if the whole row is hidden.
TILE_VECTOR_CLONES static bool read_row(const Frame *frame, const Bands *bands, bool is_low,
                                        int row, float values[][MAX_ROW])
{
    float flags[TILE_SIZE] = {0};
    if (bands->cloud)
        tile_get_rows(bands->cloud, TILE_PHYSICAL, row, 1, flags);
    if (is_low)
        geometry_blank_low(bands->inputs[0], row, flags);
    float blanks[TILE_SIZE];
    int hidden_count = 0;
    for (int i = 0; i < TILE_SIZE; i++) {
        blanks[i] = has_flags(flags[i], FLAGS_HIDDEN) ? NAN : 0;
        hidden_count += has_flags(flags[i], FLAGS_HIDDEN);
    }
    if (hidden_count == TILE_SIZE)
        return false;
    for (int band = 0; band < bands->count; band++) {
        frame_unsaturated_row(frame, bands->inputs[band], TILE_REFLECTANCE, row, values[band]);
        for (int i = 0; i < TILE_SIZE; i++)
            values[band][i] += blanks[i];
    }
    return true;
}

TILE_VECTOR_CLONES static void put_row(const Bands *bands, int row, float values[][MAX_ROW])
{
    for (int band = 0; band < bands->count; band++) {
        for (int i = 0; i < TILE_SIZE; i++) {
            float value = values[band][i];
            values[band][i] =
                ((value >= MIN_REFLECTANCE) & (value <= MAX_REFLECTANCE)) ? value : NAN;
        }
        tile_put_rows(bands->outputs[band], row, 1, values[band]);
    }
}

static bool make_rows(const Frame *frame, const Bands *bands, Sky *sky)
{
    bool is_low = sky->correction && correction_is_low(sky->correction);
    for (int row = 0; row < TILE_SIZE; row++) {
        float values[ATMOSPHERE_MAX_BANDS][MAX_ROW];
        if (!read_row(frame, bands, is_low, row, values))
            continue;
        if (sky->correction && !correct_row(frame, sky, row, values))
            return false;
        put_row(bands, row, values);
    }
    return true;
}

static bool make_cell(Frame *frame)
{
    Bands bands = {0};
    Sky sky = {0};
    bool ok = open_bands(frame, &bands) &&
              (tag_is(bands.inputs[0], "QUANTITY", "sr") || open_sky(frame, &bands, &sky)) &&
              make_rows(frame, &bands, &sky);
    correction_free(sky.correction);
    return ok;
}

static bool map_scene(Frame *frame)
{
    const Tile *band = frame_need(frame, tile_job_input_name(frame->job, 0));
    return band && air_map(frame, band);
}

int main(int argc, char **argv)
{
    return frame_main(argc, argv, (FrameProgram){.scene = map_scene, .cell = make_cell});
}
