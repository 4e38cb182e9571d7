#include "cloud/detect.h"

#include "cloud/objects.h"
#include "common/cloud_flags.h"

// These are half widths. Few roofs are as wide as a core, and a town is not hazy all over so wide a
// patch. The fringe reaches this far from such a patch, and gaps this narrow in a cloud are closed.
static const double CORE_KM = 0.03, PATCH_KM = 0.075, FRINGE_KM = 0.3, GAP_KM = 0.06;
enum { MAX_CORE_PIXELS = 4, MAX_PATCH_PIXELS = 6, MAX_FRINGE_PIXELS = 18, MAX_GAP_PIXELS = 4 };

// Clouds too small for the overview lie at these heights.
static const double LOWEST_KM = 0.4, HIGHEST_KM = 2.5;

// A plane's bit for a pixel that is near what the overview shows. MARK_LISTED has no other use
// here.
enum { OVERVIEW_CLOUD = MARK_LISTED, OVERVIEW_SHADOW = MARK_SHADOW };

// Functions take it by value: through a pointer, any byte that they store might change it, and
// their loops could not become vector code.
typedef struct {
    Canvas canvas;
    int count;
    uint8_t *flags, *marks, *near, *spare;
} Detection;

TILE_VECTOR_CLONES static void keep_row(const SpectrumRow *restrict pixels, float near[2][MAX_ROW],
                                        int side, uint8_t *restrict flags, uint8_t *restrict marks)
{
    for (int i = 0; i < side; i++) {
        flags[i] =
            (uint8_t)(isnan(pixels->haze[i]) ? FLAGS_UNKNOWN : pixels->flags[i] & ~FLAG_CLOUD);
        marks[i] |=
            (near[0][i] >= 0.5F ? OVERVIEW_CLOUD : 0) | (near[1][i] >= 0.5F ? OVERVIEW_SHADOW : 0);
    }
}

static bool mark_pixels(Frame *frame, const Spectrum *spectrum, Detection work)
{
    static const char *const NEAR_NAMES[] = {"near_cloud", "near_shadow"};
    FieldReader *fields = frame_memory(frame, BACKGROUNDS + COUNT_OF(NEAR_NAMES), sizeof *fields);
    for (size_t i = 0; i < BACKGROUNDS + COUNT_OF(NEAR_NAMES); i++)
        if (!field_reader_open(&fields[i], frame,
                               i < BACKGROUNDS ? BACKGROUND_NAMES[i] : NEAR_NAMES[i - BACKGROUNDS],
                               tile_grid(spectrum->bands[NIR])))
            return false;
    int side = work.canvas.side;
    for (int row = 0; row < side; row++) {
        SpectrumRow pixels;
        float near[COUNT_OF(NEAR_NAMES)][MAX_ROW];
        spectrum_row(spectrum, row, &pixels);
        marks_of_row(&pixels, fields, row, work.marks + row * side);
        for (size_t i = 0; i < COUNT_OF(NEAR_NAMES); i++)
            field_reader_row(&fields[BACKGROUNDS + i], row, near[i]);
        keep_row(&pixels, near, side, work.flags + row * side, work.marks + row * side);
    }
    return true;
}

// Sets `near` to 1 within `outer` of the pixels that have only such bits within `inner` of them.
// Invalid pixels count as having them.
TILE_VECTOR_CLONES static void open_patches(Detection work, const uint8_t *plane, uint8_t bits,
                                            Reach inner, Reach outer)
{
    for (int i = 0; i < work.count; i++)
        work.near[i] = !(plane[i] & bits) & !(work.flags[i] & FLAGS_UNKNOWN);
    canvas_spread(work.canvas, work.near, 1, inner, work.spare);
    for (int i = 0; i < work.count; i++)
        work.spare[i] = plane[i] & (work.spare[i] ? 0 : bits);
    canvas_spread(work.canvas, work.spare, bits, outer, work.near);
}

TILE_VECTOR_CLONES static void close_gaps(Detection work, Reach gap)
{
    canvas_spread(work.canvas, work.flags, FLAG_CLOUD, gap, work.near);
    for (int i = 0; i < work.count; i++)
        work.near[i] = !work.near[i];
    canvas_spread(work.canvas, work.near, 1, gap, work.spare);
    for (int i = 0; i < work.count; i++)
        work.flags[i] |= work.spare[i] | (work.flags[i] & FLAGS_UNKNOWN) ? 0 : FLAG_CLOUD;
}

// Returns how far a pixel's flag now depends on others.
TILE_VECTOR_CLONES static int find_clouds(TileGrid grid, Detection work)
{
    Reach core = reach_of(grid, CORE_KM, MAX_CORE_PIXELS);
    Reach patch = reach_of(grid, PATCH_KM, MAX_PATCH_PIXELS);
    Reach fringe = reach_of(grid, FRINGE_KM, MAX_FRINGE_PIXELS);
    Reach gap = reach_of(grid, GAP_KM, MAX_GAP_PIXELS);
    open_patches(work, work.marks, MARK_CORE, core, core);
    for (int i = 0; i < work.count; i++)
        work.flags[i] |= work.near[i] & work.marks[i] & MARK_CORE ? FLAG_CLOUD : 0;
    open_patches(work, work.marks, MARK_CORE | MARK_THIN, patch, fringe);
    for (int i = 0; i < work.count; i++) {
        bool is_near = work.near[i] | (work.marks[i] & OVERVIEW_CLOUD);
        work.flags[i] |=
            (is_near & ((work.marks[i] & (MARK_CORE | MARK_FRINGE)) != 0)) ? FLAG_CLOUD : 0;
    }
    close_gaps(work, gap);
    // A pixel is never wider than it is high, so the reach across is the longer.
    return patch.across + fringe.across + 2 * gap.across;
}

// Dark land is shadow where the overview has one, or where a low cloud nearby could cast one.
TILE_VECTOR_CLONES static void find_shadows(const Tile *source, int farthest, Detection work)
{
    Offset per_km = shadow_per_km(source, work.canvas.side / 2.0, work.canvas.side / 2.0);
    double pixels_per_km = fmax(fabs(per_km.across), fabs(per_km.down));
    for (int i = 0; i < work.count; i++) {
        work.near[i] = (work.marks[i] & OVERVIEW_SHADOW) != 0;
        work.spare[i] = work.flags[i] & (work.marks[i] & (MARK_CORE | MARK_THIN) ? FLAG_CLOUD : 0);
    }
    int last = pixels_per_km > 0 ? (int)fmin(HIGHEST_KM * pixels_per_km, farthest) : 0;
    for (int step = last; step > 0 && step >= LOWEST_KM * pixels_per_km; step -= 2)
        canvas_add_moved(work.canvas, work.spare, 1,
                         (int)lround(per_km.across * step / pixels_per_km),
                         (int)lround(per_km.down * step / pixels_per_km), work.near);
    for (int i = 0; i < work.count; i++) {
        bool is_dark = (work.marks[i] & MARK_DARK) | (((work.flags[i] & FLAG_WATER) != 0) &
                                                      ((work.marks[i] & OVERVIEW_SHADOW) != 0));
        work.flags[i] |= (work.near[i] & is_dark & !(work.flags[i] & FLAG_CLOUD)) ? FLAG_SHADOW : 0;
    }
}

// NOLINTNEXTLINE(readability-non-const-parameter): the flags are written through `work`
bool detect_clouds(Frame *frame, const Spectrum *spectrum, int exact, uint8_t *flags)
{
    Canvas canvas = canvas_with_margin(MAX_MARGIN);
    Detection work = {canvas,
                      canvas.side * canvas.side,
                      flags,
                      canvas_plane(frame, canvas),
                      canvas_plane(frame, canvas),
                      canvas_plane(frame, canvas)};
    if (!mark_pixels(frame, spectrum, work))
        return false;
    int used = find_clouds(frame->grid, work);
    find_shadows(spectrum->bands[NIR], MAX_MARGIN - exact - used, work);
    return true;
}
