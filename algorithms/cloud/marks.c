#include "cloud/marks.h"

#include "common/cloud_flags.h"

// How much hazier than clear land a cloud's fringe is, and the middle of a thin or small cloud.
static const float FRINGE_ABOVE_CLEAR = 0.018F, THIN_ABOVE_CLEAR = 0.045F;
// Over red soil both are less than haze over a forest, but never less than these.
static const float MIN_FRINGE_HAZE = 0.06F, MIN_THIN_HAZE = 0.1F;
// Ground with such haze is a town or a salt pan if it is no colder than the land around.
static const float WARMER_KELVIN = 1;
// A thin cloud brightens the near infrared too, which haze over a town or shallows does not.
static const float THIN_NIR_SHARE = 0.9F;
static const float SHADED_NIR_SHARE = 0.65F;
// Bright ground shows a little in the cirrus band.
static const float CIRRUS_PER_NIR = 0.03F;

// Conditions are whole numbers here, since the compiler makes no vector code of a mix with bool.
TILE_VECTOR_CLONES static void mark(const SpectrumRow *restrict pixels,
                                    const float *const around[BACKGROUNDS], int width,
                                    uint8_t *restrict marks)
{
    int wide_marks[MAX_ROW];
    for (int i = 0; i < width; i++) {
        float haze = pixels->haze[i];
        float nir = pixels->bands[NIR][i];
        float clear_haze = around[CLEAR_HAZE][i];
        float clear_nir = around[CLEAR_NIR][i];
        float clear_kelvin = around[CLEAR_KELVIN][i];
        int flags = pixels->flags[i];
        int is_warm =
            (pixels->bands[THERMAL][i] > clear_kelvin + WARMER_KELVIN) & (clear_kelvin > 0);
        float fringe_haze = clampf(clear_haze + FRINGE_ABOVE_CLEAR, MIN_FRINGE_HAZE, CORE_HAZE);
        int is_thin = (haze > clear_haze + THIN_ABOVE_CLEAR) & (haze > MIN_THIN_HAZE) &
                      (nir > THIN_NIR_SHARE * clear_nir) & (clear_nir > 0);
        int own = ((haze > fringe_haze) & ~is_warm) ? MARK_FRINGE : MARK_LIT;
        own = nir < SHADED_NIR_SHARE * clear_nir ? MARK_DARK : own;
        own = (is_thin & ~is_warm) ? MARK_FRINGE | MARK_THIN : own;
        own = flags & (FLAG_WATER | FLAG_SNOW) ? 0 : own;
        own = flags & FLAG_CLOUD ? MARK_CORE : own;
        own = pixels->bands[CIRRUS][i] > around[CIRRUS_LIMIT][i] + CIRRUS_PER_NIR * nir ? MARK_CORE
                                                                                        : own;
        wide_marks[i] = isnan(haze) ? 0 : own;
    }
    for (int i = 0; i < width; i++)
        marks[i] = (uint8_t)wide_marks[i];
}

void marks_of_row(const Spectrum *spectrum, const SpectrumRow *pixels,
                  FieldReader backgrounds[BACKGROUNDS], int row, uint8_t *marks)
{
    static const int BANDS[BACKGROUNDS] = {
        [CLEAR_HAZE] = BLUE, [CLEAR_NIR] = NIR, [CLEAR_KELVIN] = THERMAL, [CIRRUS_LIMIT] = CIRRUS};
    float rows[BACKGROUNDS][MAX_ROW];
    const float *around[BACKGROUNDS];
    for (int i = 0; i < BACKGROUNDS; i++) {
        around[i] = spectrum->bands[BANDS[i]] ? rows[i] : spectrum->blank;
        if (spectrum->bands[BANDS[i]])
            field_reader_row(&backgrounds[i], row, rows[i]);
    }
    mark(pixels, around, backgrounds->width, marks);
}
