// Flags for cloud, shadow, water, snow and saturation. See decitile-cloud(7).
#include "cloud/detect.h"
#include "cloud/provider.h"
#include "cloud/scene.h"
#include "common/cloud_flags.h"
#include "common/slopes.h"

// As in NASA's Harmonized Landsat and Sentinel-2.
static const double BUFFER_KM = 0.15;
enum { MAX_BUFFER_PIXELS = 40 };

// Water lies flat, to within a DEM's errors. This is 10 degrees, as in Fmask (Qiu et al. 2017).
static const float MAX_WATER_SLOPE = 0.176F;

typedef struct {
    Spectrum spectrum;
    CloudMask mask;
    PixelSet *near;     // within the buffer of cloud or shadow
    const Tile *radsat; // Landsat's record of saturation, or NULL
    int radsat_bits;    // those of blue, green, red and nir
    GroundSlopes slopes;
} CloudCell;

// Level 2 reflectance does not show where the sensor was saturated. In radsat, bit 0 is band 1.
static bool open_radsat(Frame *frame, CloudCell *cell)
{
    enum { LAST_BAND = 7 };
    for (int band = BLUE; band <= NIR; band++) {
        const Tile *tile = cell->spectrum.bands[band];
        double number = tile ? tile_number(tile, "BAND") : NAN;
        if (number >= 1 && number <= LAST_BAND)
            cell->radsat_bits |= 1 << ((int)number - 1);
    }
    return frame_want(frame, "radsat", &cell->radsat);
}

static bool is_code(float value)
{
    return value >= 0 && value <= UINT16_MAX;
}

// The spectrum, which has no margin here, gives the flags that the provider does not.
static void take_provider_row(const CloudCell *cell, const Tile *quality, const FlagScheme *scheme,
                              int row)
{
    float codes[MAX_ROW];
    int margin = cell->mask.canvas.margin;
    uint8_t *flags = cell->mask.flags + row * cell->mask.canvas.side;
    tile_get_rows(quality, TILE_PHYSICAL, row, 1, codes);
    for (int i = 0; i < cell->mask.canvas.side; i++) {
        int given = is_code(codes[i]) ? scheme->flags_of((unsigned)codes[i]) : PROVIDER_FILL;
        flags[i] = (uint8_t)(given == PROVIDER_FILL ? FLAGS_UNKNOWN : given);
    }
    canvas_put_row(cell->mask.canvas, cell->mask.cloud, row, flags, FLAG_CLOUD);
    canvas_put_row(cell->mask.canvas, cell->mask.shadow, row, flags, FLAG_SHADOW);
    if (row < margin || row >= margin + TILE_SIZE)
        return;
    SpectrumRow pixels;
    spectrum_row(&cell->spectrum, row - margin, &pixels);
    for (int i = 0; i < TILE_SIZE; i++)
        flags[margin + i] |= pixels.flags[i] & (scheme->unknown | FLAG_SATURATED);
}

static bool take_provider_flags(Frame *frame, const CloudCell *cell)
{
    const Tile *quality = NULL;
    if (!frame_want_around(frame, "qa", cell->mask.canvas.margin, &quality))
        return false;
    const FlagScheme *scheme = flag_scheme_find(tile_tag(quality, "FLAG_SCHEME"));
    if (!scheme)
        return tile_fail(frame->error,
                         "the quality band's scheme is unknown; use -p method=spectral");
    for (int row = 0; row < cell->mask.canvas.side; row++)
        take_provider_row(cell, quality, scheme, row);
    return true;
}

static bool find_flags(Frame *frame, CloudCell *cell)
{
    Reach buffer = reach_of(frame->grid, BUFFER_KM, MAX_BUFFER_PIXELS);
    int widest = buffer.across > buffer.down ? buffer.across : buffer.down;
    bool has_provider = tile_job_input(frame->job, "qa");
    Canvas canvas = canvas_with_margin(frame, has_provider ? widest : MAX_MARGIN);
    cell->mask = (CloudMask){canvas, frame_memory(frame, (size_t)canvas.side * canvas.side, 1),
                             pixel_set_new(frame), pixel_set_new(frame)};
    if (!spectrum_open(frame, has_provider ? 0 : MAX_MARGIN, &cell->spectrum) ||
        !(has_provider ? take_provider_flags(frame, cell)
                       : detect_clouds(frame, &cell->spectrum, widest, &cell->mask)))
        return false;
    cell->near = pixel_set_new(frame);
    pixel_set_add(cell->near, cell->mask.cloud);
    pixel_set_add(cell->near, cell->mask.shadow);
    canvas_spread(canvas, cell->near, buffer);
    pixel_set_remove(cell->near, cell->mask.cloud);
    pixel_set_remove(cell->near, cell->mask.shadow);
    return true;
}

// Returns the flags of a row of the cell, with those that the sets hold.
static uint8_t *join_flags(const CloudCell *cell, int row)
{
    Canvas canvas = cell->mask.canvas;
    row += canvas.margin;
    uint8_t *flags = cell->mask.flags + row * canvas.side;
    canvas_mark_row(canvas, cell->mask.cloud, row, FLAG_CLOUD, flags);
    canvas_mark_row(canvas, cell->mask.shadow, row, FLAG_SHADOW, flags);
    canvas_mark_row(canvas, cell->near, row, FLAG_NEAR, flags);
    return flags + canvas.margin;
}

// Radsat is nodata where nothing is saturated.
static void add_saturation(const CloudCell *cell, int row, uint8_t *flags)
{
    float codes[TILE_SIZE];
    tile_get_rows(cell->radsat, TILE_PHYSICAL, row, 1, codes);
    for (int i = 0; i < TILE_SIZE; i++)
        if (is_code(codes[i]) && ((int)codes[i] & cell->radsat_bits))
            flags[i] |= FLAG_SATURATED;
}

static void clear_steep_water(const GroundSlopes *slopes, int row, uint8_t *flags)
{
    float east[TILE_SIZE];
    float north[TILE_SIZE];
    enlarge_row(slopes->enlarger, slopes->east, row, east);
    enlarge_row(slopes->enlarger, slopes->north, row, north);
    for (int i = 0; i < TILE_SIZE; i++)
        if (east[i] * east[i] + north[i] * north[i] > MAX_WATER_SLOPE * MAX_WATER_SLOPE)
            flags[i] &= ~FLAG_WATER;
}

typedef struct {
    int valid, cloudy;
} PixelCounts;

TILE_VECTOR_CLONES static void finish_row(const uint8_t *flags, float *restrict values,
                                          PixelCounts *restrict counts)
{
    for (int i = 0; i < TILE_SIZE; i++) {
        int own = flags[i];
        float value = (float)own;
        values[i] = own & FLAGS_UNKNOWN ? NAN : value;
        counts->valid += !(own & FLAGS_UNKNOWN);
        counts->cloudy += own & FLAG_CLOUD;
    }
}

static bool make_cell(Frame *frame)
{
    CloudCell cell = {0};
    Tile *layer =
        find_flags(frame, &cell) && open_radsat(frame, &cell) && slopes_read(frame, &cell.slopes)
            ? frame_output(frame, "cloud", FLAG_ENCODING, "flags", NULL)
            : NULL;
    if (!layer)
        return false;
    PixelCounts counts = {0};
    for (int row = 0; row < TILE_SIZE; row++) {
        uint8_t *flags = join_flags(&cell, row);
        float values[TILE_SIZE];
        if (cell.radsat)
            add_saturation(&cell, row, flags);
        if (cell.slopes.heights)
            clear_steep_water(&cell.slopes, row, flags);
        finish_row(flags, values, &counts);
        tile_put_rows(layer, row, 1, values);
    }
    return frame_tag_number(frame, "CLOUD_FRACTION",
                            counts.valid ? (double)counts.cloudy / counts.valid : 0);
}

int main(int argc, char **argv)
{
    return frame_main(argc, argv, (FrameProgram){.scene = cloud_map_scene, .cell = make_cell});
}
