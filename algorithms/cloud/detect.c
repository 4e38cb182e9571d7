#include "cloud/detect.h"

#include "cloud/objects.h"
#include "common/cloud_flags.h"

// These are half widths. Few roofs are as wide as a core, and a town is not hazy all over so wide a
// patch. The fringe reaches this far from such a patch, and gaps this narrow in a cloud are closed.
static const double CORE_KM = 0.03, PATCH_KM = 0.075, FRINGE_KM = 0.3, GAP_KM = 0.06;
enum { MAX_CORE_PIXELS = 4, MAX_PATCH_PIXELS = 6, MAX_FRINGE_PIXELS = 18, MAX_GAP_PIXELS = 4 };

// Clouds too small for the overview lie at these heights.
static const double LOWEST_KM = 0.4, HIGHEST_KM = 2.5;

// The fields that the scene stage makes beside the backgrounds.
enum { NEAR_CLOUD = BACKGROUNDS, NEAR_SHADOW, FIELD_COUNT };
static const char *const NEAR_NAMES[] = {"near_cloud", "near_shadow"};

// What a pixel may be, before its neighbours are looked at.
enum {
    SET_UNKNOWN,
    SET_CORE,
    SET_THICK, // a core, or thin cloud
    SET_HAZY,  // a core, or a fringe
    SET_DARK,
    SET_NEAR_CLOUD,  // of the overview
    SET_NEAR_SHADOW, // likewise
    SET_COUNT
};

typedef struct {
    Canvas canvas;
    PixelSet *sets[SET_COUNT];
    PixelSet *cloud, *work;
} Detection;

// Gives each pixel its flags, and a bit for each of the sets that it is in.
TILE_VECTOR_CLONES static void classify_row(const SpectrumRow *restrict pixels,
                                            const uint8_t *restrict marks, float near[2][MAX_ROW],
                                            int side, uint8_t *restrict flags,
                                            uint8_t *restrict sets)
{
    for (int i = 0; i < side; i++) {
        flags[i] =
            (uint8_t)(isnan(pixels->haze[i]) ? FLAGS_UNKNOWN : pixels->flags[i] & ~FLAG_CLOUD);
        sets[i] = (near[0][i] >= 0.5F ? 1 << SET_NEAR_CLOUD : 0) |
                  (near[1][i] >= 0.5F ? 1 << SET_NEAR_SHADOW : 0);
    }
    for (int i = 0; i < side; i++) {
        uint8_t shaded_water = flags[i] & (sets[i] & 1 << SET_NEAR_SHADOW ? FLAG_WATER : 0);
        sets[i] |= flags[i] & FLAGS_UNKNOWN ? 1 << SET_UNKNOWN : 0;
        sets[i] |= marks[i] & MARK_CORE ? 1 << SET_CORE : 0;
        sets[i] |= marks[i] & (MARK_CORE | MARK_THIN) ? 1 << SET_THICK : 0;
        sets[i] |= marks[i] & (MARK_CORE | MARK_FRINGE) ? 1 << SET_HAZY : 0;
        sets[i] |= (marks[i] & MARK_DARK) | shaded_water ? 1 << SET_DARK : 0;
    }
}

static bool open_fields(Frame *frame, const Spectrum *spectrum, FieldReader *fields)
{
    for (int i = 0; i < FIELD_COUNT; i++) {
        const char *name = i < BACKGROUNDS ? BACKGROUND_NAMES[i] : NEAR_NAMES[i - BACKGROUNDS];
        if (!field_reader_open(&fields[i], frame, name, tile_grid(spectrum->bands[NIR])))
            return false;
    }
    return true;
}

static bool classify_pixels(Frame *frame, const Spectrum *spectrum, const Detection *found,
                            uint8_t *flags)
{
    FieldReader *fields = frame_memory(frame, FIELD_COUNT, sizeof *fields);
    if (!open_fields(frame, spectrum, fields))
        return false;
    int side = found->canvas.side;
    for (int row = 0; row < side; row++) {
        SpectrumRow pixels;
        uint8_t marks[MAX_ROW];
        uint8_t sets[MAX_ROW];
        float near[2][MAX_ROW];
        spectrum_row(spectrum, row, &pixels);
        marks_of_row(spectrum, &pixels, fields, row, marks);
        field_reader_row(&fields[NEAR_CLOUD], row, near[0]);
        field_reader_row(&fields[NEAR_SHADOW], row, near[1]);
        classify_row(&pixels, marks, near, side, flags + row * side, sets);
        for (int i = 0; i < SET_COUNT; i++)
            canvas_put_row(found->canvas, found->sets[i], row, sets, (uint8_t)(1 << i));
    }
    return true;
}

// Leaves in `work` what lies within `outer` of the pixels that have only pixels of the set within
// `inner` of them. Invalid pixels count as being of the set.
static void find_patches(const Detection *found, int set, Reach inner, Reach outer)
{
    pixel_set_copy(found->work, found->sets[set]);
    pixel_set_add(found->work, found->sets[SET_UNKNOWN]);
    canvas_invert(found->canvas, found->work);
    canvas_spread(found->canvas, found->work, inner);
    canvas_invert(found->canvas, found->work);
    pixel_set_keep(found->work, found->sets[set]);
    canvas_spread(found->canvas, found->work, outer);
}

static void close_gaps(const Detection *found, Reach gap)
{
    pixel_set_copy(found->work, found->cloud);
    canvas_spread(found->canvas, found->work, gap);
    canvas_invert(found->canvas, found->work);
    canvas_spread(found->canvas, found->work, gap);
    canvas_invert(found->canvas, found->work);
    pixel_set_remove(found->work, found->sets[SET_UNKNOWN]);
    pixel_set_add(found->cloud, found->work);
}

// Returns how far a pixel's flag now depends on others.
static int find_clouds(TileGrid grid, const Detection *found)
{
    Reach core = reach_of(grid, CORE_KM, MAX_CORE_PIXELS);
    Reach patch = reach_of(grid, PATCH_KM, MAX_PATCH_PIXELS);
    Reach fringe = reach_of(grid, FRINGE_KM, MAX_FRINGE_PIXELS);
    Reach gap = reach_of(grid, GAP_KM, MAX_GAP_PIXELS);
    find_patches(found, SET_CORE, core, core);
    pixel_set_keep(found->work, found->sets[SET_CORE]);
    pixel_set_add(found->cloud, found->work);

    find_patches(found, SET_THICK, patch, fringe);
    pixel_set_add(found->work, found->sets[SET_NEAR_CLOUD]);
    pixel_set_keep(found->work, found->sets[SET_HAZY]);
    pixel_set_add(found->cloud, found->work);
    close_gaps(found, gap);
    // A pixel is never wider than it is high, so the reach across is the longer.
    return patch.across + fringe.across + 2 * gap.across;
}

// Dark land is shadow where the overview has one, or where a low cloud nearby could cast one.
static void find_shadows(const Tile *source, int farthest, const Detection *found, PixelSet *shadow)
{
    Offset per_km = shadow_per_km(source, found->canvas.side / 2.0, found->canvas.side / 2.0);
    double pixels_per_km = fmax(fabs(per_km.across), fabs(per_km.down));
    pixel_set_copy(shadow, found->sets[SET_NEAR_SHADOW]);
    pixel_set_copy(found->work, found->cloud);
    pixel_set_keep(found->work, found->sets[SET_THICK]);
    int last = pixels_per_km > 0 ? (int)fmin(HIGHEST_KM * pixels_per_km, farthest) : 0;
    for (int step = last; step > 0 && step >= LOWEST_KM * pixels_per_km; step -= 2)
        pixel_set_add_moved(shadow, found->work, (int)lround(per_km.across * step / pixels_per_km),
                            (int)lround(per_km.down * step / pixels_per_km));
    pixel_set_keep(shadow, found->sets[SET_DARK]);
    pixel_set_remove(shadow, found->cloud);
}

bool detect_clouds(Frame *frame, const Spectrum *spectrum, int exact, const CloudMask *mask)
{
    Detection found = {mask->canvas, .cloud = mask->cloud, .work = pixel_set_new(frame)};
    for (int i = 0; i < SET_COUNT; i++)
        found.sets[i] = pixel_set_new(frame);
    if (!classify_pixels(frame, spectrum, &found, mask->flags))
        return false;
    int used = find_clouds(frame->grid, &found);
    find_shadows(spectrum->bands[NIR], MAX_MARGIN - exact - used, &found, mask->shadow);
    return true;
}
