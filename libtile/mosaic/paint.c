// Paints a mosaic cell by cell, from the top tile down, until no pixel is left open.
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/report.h"
#include "mosaic/canvas.h"
#include "region/scan.h"

enum { CELL_PIXELS = TILE_SIZE * TILE_SIZE, VALID = UINT8_MAX };

// What one thread needs for one cell.
typedef struct {
    const MosaicPlan *plan;
    const MosaicCanvas *canvas;
    Patch patches[2];
    int patch_count;
    uint8_t wanted[CELL_PIXELS]; // inside the region
    uint8_t open[CELL_PIXELS];   // wanted, and not yet painted in this band
    uint8_t valid[CELL_PIXELS];  // painted in every band so far
    union {
        double widest[CELL_PIXELS];
        float floats[CELL_PIXELS];
    } pixels;
} PaintBuffer;

static bool mark_region(PaintBuffer *paint_buffer, Cell cell, TileError *error)
{
    const Region *region = paint_buffer->plan->request->region;
    memset(paint_buffer->wanted, region ? 0 : VALID, CELL_PIXELS);
    if (!region)
        return true;
    Scan scan =
        scan_of_pixels(cell.level, (CellRange){cell.row, cell.row, cell.column, cell.column});
    CellRange window = scan.lattice.window;
    bool ok = true;
    for (const Feature *at = region->features; at < region->features + region->count; at++)
        for (size_t i = 0; ok && i < at->count; i++)
            ok = !at->shapes[i].is_area || scan_shape(&scan, &at->shapes[i], error);
    for (const CellRun *run = scan.runs; scan.count > 0; scan.count--, run++)
        memset(&paint_buffer->wanted[(window.last_row - run->row) * TILE_SIZE +
                                     (run->first_column - window.first_column)],
               VALID, (size_t)(run->last_column - run->first_column) + 1);
    free(scan.runs);
    return ok || fail_within(error, "%s", region->path);
}

// Takes the pixels of one row that are open and valid. `source` has the mosaic's type.
TILE_VECTOR_CLONES static void take_row(PaintBuffer *paint_buffer, size_t first,
                                        const double *values, const void *source)
{
    uint8_t *open = paint_buffer->open + first;
#define TAKE(Bits)                                                                                 \
    if (SAMPLE_TRAITS[paint_buffer->plan->mosaic_bands.type].size == sizeof(Bits)) {               \
        Bits painted[TILE_SIZE];                                                                   \
        Bits given[TILE_SIZE];                                                                     \
        char *row = (char *)&paint_buffer->pixels + first * sizeof(Bits);                          \
        memcpy(painted, row, sizeof painted);                                                      \
        memcpy(given, source, sizeof given);                                                       \
        for (int i = 0; i < TILE_SIZE; i++)                                                        \
            painted[i] = open[i] && !isnan(values[i]) ? given[i] : painted[i];                     \
        memcpy(row, painted, sizeof painted);                                                      \
    }
    TAKE(uint8_t)
    TAKE(uint16_t)
    TAKE(uint32_t)
    TAKE(uint64_t)
    for (int i = 0; i < TILE_SIZE; i++)
        open[i] = isnan(values[i]) ? open[i] : 0;
}

static void paint_raster(PaintBuffer *paint_buffer, const Raster *raster, bool is_rescaled)
{
    SampleType type = paint_buffer->plan->mosaic_bands.type;
    size_t size = SAMPLE_TRAITS[type].size;
    for (size_t first = 0; first < CELL_PIXELS; first += TILE_SIZE) {
        double values[TILE_SIZE];
        double converted[TILE_SIZE];
        raster_stored(raster, first, TILE_SIZE, values);
        if (raster->type == type && !is_rescaled) {
            take_row(paint_buffer, first, values, (const char *)raster->pixels + first * size);
            continue;
        }
        for (int i = 0; is_rescaled && i < TILE_SIZE; i++)
            values[i] = values[i] * raster->scale + raster->offset;
        GDALCopyWords(values, GDT_Float64, sizeof *values, converted, gdal_type_of(type), (int)size,
                      TILE_SIZE);
        take_row(paint_buffer, first, values, converted);
    }
}

static float block_mean(const float *block, int side)
{
    double sum = 0;
    int count = 0;
    for (int row = 0; row < side; row++, block += TILE_SIZE) {
        for (int i = 0; i < side; i++) {
            sum += isnan(block[i]) ? 0 : block[i];
            count += !isnan(block[i]);
        }
    }
    return count > 0 ? (float)(sum / count) : NAN;
}

// Shrinks a quick-look's floats in place, into the cell's north-west corner.
static void reduce(PaintBuffer *paint_buffer, bool by_centre)
{
    int factor = paint_buffer->plan->frame.reduction;
    float *pixels = paint_buffer->pixels.floats;
    for (int row = 0; row < TILE_SIZE / factor; row++) {
        for (int column = 0; column < TILE_SIZE / factor; column++) {
            const float *block = pixels + (row * TILE_SIZE + column) * factor;
            pixels[row * TILE_SIZE + column] =
                by_centre ? block[factor / 2 * (TILE_SIZE + 1)] : block_mean(block, factor);
        }
    }
}

static bool write_patches(PaintBuffer *paint_buffer, size_t plane, const void *pixels,
                          TileError *error)
{
    size_t size = SAMPLE_TRAITS[canvas_plane_type(paint_buffer->canvas, (int)plane)].size;
    for (const Patch *at = paint_buffer->patches;
         at < paint_buffer->patches + paint_buffer->patch_count; at++) {
        Rect rect = {at->frame_column, at->frame_row, at->width, at->height};
        const char *first =
            (const char *)pixels + (size_t)(at->row * TILE_SIZE + at->column) * size;
        if (!canvas_write(paint_buffer->canvas, (int)plane, rect, first, TILE_SIZE, error))
            return false;
    }
    return true;
}

// Tells whether painting this tile alone would give its own pixels again.
static bool shows_as_it_is(const MosaicPlan *plan, const MosaicBand *band, const Raster *raster)
{
    const MosaicBands *mosaic_bands = &plan->mosaic_bands;
    if (plan->request->region || band->is_rescaled || raster->mask)
        return false;
    return raster->type == mosaic_bands->type && !SAMPLE_TRAITS[raster->type].is_float &&
           raster->has_nodata && mosaic_bands->has_nodata && raster->nodata == mosaic_bands->nodata;
}

static bool paint_band(PaintBuffer *paint_buffer, const MosaicTile *top, const MosaicTile *end,
                       TileError *error)
{
    const MosaicBands *mosaic_bands = &paint_buffer->plan->mosaic_bands;
    const MosaicBand *band = &mosaic_bands->bands[top->band];
    Raster raster;
    if (!listed_tile_read(top->tile, 0, TILE_SIZE, &raster, error))
        return false;
    if (top + 1 == end && shows_as_it_is(paint_buffer->plan, band, &raster)) {
        bool ok = write_patches(paint_buffer, top->band, raster.pixels, error);
        raster_free(&raster);
        return ok;
    }
    canvas_fill_blank(paint_buffer->canvas, (int)top->band, &paint_buffer->pixels, CELL_PIXELS);
    memcpy(paint_buffer->open, paint_buffer->wanted, CELL_PIXELS);
    paint_raster(paint_buffer, &raster, band->is_rescaled);
    raster_free(&raster);
    for (const MosaicTile *at = top + 1; at < end && memchr(paint_buffer->open, VALID, CELL_PIXELS);
         at++) {
        if (!listed_tile_read(at->tile, 0, TILE_SIZE, &raster, error))
            return false;
        paint_raster(paint_buffer, &raster, band->is_rescaled);
        raster_free(&raster);
    }
    for (size_t i = 0; i < CELL_PIXELS; i++)
        paint_buffer->valid[i] &= (uint8_t)~paint_buffer->open[i];
    if (paint_buffer->plan->frame.reduction > 1)
        reduce(paint_buffer, !target_may_average(paint_buffer->plan, band));
    return write_patches(paint_buffer, top->band, &paint_buffer->pixels, error);
}

static int64_t count_valid(const PaintBuffer *paint_buffer)
{
    int64_t count = 0;
    for (const Patch *at = paint_buffer->patches;
         at < paint_buffer->patches + paint_buffer->patch_count; at++)
        for (int row = at->row; row < at->row + at->height; row++)
            for (int column = at->column; column < at->column + at->width; column++)
                count += paint_buffer->valid[row * TILE_SIZE + column] == VALID;
    return count;
}

static bool paint_cell(PaintBuffer *paint_buffer, size_t first, int64_t *masked_in,
                       TileError *error)
{
    const MosaicBands *mosaic_bands = &paint_buffer->plan->mosaic_bands;
    const MosaicTile *end = mosaic_bands->tiles + mosaic_bands_cell_end(mosaic_bands, first);
    Cell cell = mosaic_bands->tiles[first].tile->name.cell;
    paint_buffer->patch_count =
        frame_patches(&paint_buffer->plan->frame, cell, paint_buffer->patches);
    if (!mark_region(paint_buffer, cell, error))
        return false;
    memcpy(paint_buffer->valid, paint_buffer->wanted, CELL_PIXELS);
    size_t bands = 0;
    for (const MosaicTile *top = mosaic_bands->tiles + first, *next = top; top < end;
         top = next, bands++) {
        while (next < end && next->band == top->band)
            next++;
        if (!paint_band(paint_buffer, top, next, error))
            return false;
    }
    if (mosaic_bands->has_nodata || bands < mosaic_bands->band_count)
        return true;
    *masked_in += count_valid(paint_buffer);
    return write_patches(paint_buffer, mosaic_bands->band_count, paint_buffer->valid, error);
}

// Hands out the first tile of each cell in turn; false when there is none left.
static bool next_cell(const MosaicBands *mosaic_bands, size_t *next, size_t *first)
{
#pragma omp critical(cells)
    {
        *first = *next;
        if (*first < mosaic_bands->tile_count)
            *next = mosaic_bands_cell_end(mosaic_bands, *first);
    }
    report_progress("joining tiles", *first, mosaic_bands->tile_count);
    return *first < mosaic_bands->tile_count;
}

bool paint_tiles(const MosaicCanvas *canvas, bool *is_full, TileError *error)
{
    const MosaicPlan *plan = canvas->plan;
    bool all_painted = true;
    size_t next = 0;
    int64_t masked_in = 0;
#pragma omp parallel num_threads(plan->request->jobs) reduction(+ : masked_in)
    {
        TileError own_error;
        PaintBuffer *paint_buffer = calloc(1, sizeof *paint_buffer);
        bool ok = paint_buffer || fail_memory(&own_error);
        for (size_t first = 0; ok && next_cell(&plan->mosaic_bands, &next, &first);) {
            paint_buffer->plan = plan;
            paint_buffer->canvas = canvas;
            ok = paint_cell(paint_buffer, first, &masked_in, &own_error);
        }
        free(paint_buffer);
#pragma omp critical(cells)
        if (!ok) {
            *error = own_error;
            all_painted = false;
            next = plan->mosaic_bands.tile_count;
        }
    }
    *is_full = masked_in == frame_width(&plan->frame) * frame_height(&plan->frame);
    return all_painted;
}
