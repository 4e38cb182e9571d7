#include "exec/coarsen.h"

#include <math.h>
#include <sys/param.h>

#include "base/memory.h"
#include "exec/regrid.h"
#include "raster/copy.h"
#include "raster/kind.h"

enum { TILE_PIXELS = TILE_SIZE * TILE_SIZE };

// The fine pixels of one tile that a coarse pixel covers along an axis. The levels' ratios are
// whole or half numbers, so a pixel at either end counts wholly or by half.
typedef struct {
    int first, end;
    float first_weight, last_weight;
    int centre; // the fine pixel at its middle, which may lie outside the tile
} FineSpan;

typedef enum { JOIN_MEAN, JOIN_BITS, JOIN_CENTRE } JoinRule;

typedef struct {
    Cell cell;
    Raster *raster;
    JoinRule rule;
    double saturation; // NaN if there is none
    double *sums;      // of stored values; infinite where one is saturated
    float *weights;
    double ratio;
} Coarsening;

// `offset` is where the coarse cell begins, in fine pixels from the tile's beginning.
static void find_spans(double offset, double ratio, FineSpan *spans)
{
    for (int i = 0; i < TILE_SIZE; i++) {
        double from = fmax(offset + i * ratio, 0);
        double to = fmin(offset + (i + 1) * ratio, TILE_SIZE);
        spans[i] = (FineSpan){.centre = (int)floor(offset + (i + 0.5) * ratio)};
        if (from < to)
            spans[i] = (FineSpan){(int)from, (int)ceil(to), (float)(floor(from) + 1 - from),
                                  (float)(to + 1 - ceil(to)), spans[i].centre};
    }
}

static float weight_in(const FineSpan *span, int at)
{
    return (at == span->first ? span->first_weight : 1) *
           (at == span->end - 1 ? span->last_weight : 1);
}

TILE_VECTOR_CLONES static void add_down(const double *values, double weight, double saturation,
                                        double *restrict sums, double *restrict weights)
{
    for (int i = 0; i < TILE_SIZE; i++) {
        double value = values[i] >= saturation ? INFINITY : values[i];
        sums[i] += isnan(value) ? 0 : weight * value;
        weights[i] += isnan(value) ? 0 : weight;
    }
}

static void add_means(const Coarsening *work, const Raster *tile, const FineSpan *down,
                      const FineSpan *across, size_t at)
{
    double values[TILE_SIZE];
    double sums[TILE_SIZE] = {0};
    double weights[TILE_SIZE] = {0};
    for (int row = down->first; row < down->end; row++) {
        raster_stored(tile, (size_t)row * TILE_SIZE, TILE_SIZE, values);
        add_down(values, weight_in(down, row), work->saturation, sums, weights);
    }
    for (const FineSpan *span = across; span < across + TILE_SIZE; span++, at++) {
        for (int i = span->first; i < span->end; i++) {
            work->sums[at] += weight_in(span, i) * sums[i];
            work->weights[at] += weight_in(span, i) * (float)weights[i];
        }
    }
}

static void add_bits(const Coarsening *work, const Raster *tile, const FineSpan *down,
                     const FineSpan *across, size_t at)
{
    double values[TILE_SIZE];
    int32_t bits[TILE_SIZE] = {0};
    float weights[TILE_SIZE] = {0};
    for (int row = down->first; row < down->end; row++) {
        float weight = weight_in(down, row);
        raster_stored(tile, (size_t)row * TILE_SIZE, TILE_SIZE, values);
        for (int i = 0; i < TILE_SIZE; i++) {
            bits[i] |= (int32_t)(isnan(values[i]) ? 0 : values[i]);
            weights[i] += isnan(values[i]) ? 0 : weight;
        }
    }
    for (const FineSpan *span = across; span < across + TILE_SIZE; span++, at++) {
        for (int i = span->first; i < span->end; i++) {
            work->sums[at] = (int32_t)work->sums[at] | bits[i];
            work->weights[at] += weight_in(span, i) * weights[i];
        }
    }
}

static bool is_in_tile(int pixel)
{
    return pixel >= 0 && pixel < TILE_SIZE;
}

static void copy_centres(const Coarsening *work, const Raster *tile, const FineSpan *down,
                         const FineSpan *across, size_t at)
{
    for (int i = 0; is_in_tile(down->centre) && i < TILE_SIZE; i++)
        if (is_in_tile(across[i].centre))
            raster_copy_pixels(tile, (size_t)down->centre * TILE_SIZE + (size_t)across[i].centre, 1,
                               work->raster, at + (size_t)i);
}

static void add_tile(const Coarsening *work, const Raster *tile, Cell fine)
{
    FineSpan across[TILE_SIZE];
    FineSpan down[TILE_SIZE];
    find_spans((work->cell.column * work->ratio - fine.column) * TILE_SIZE, work->ratio, across);
    find_spans((fine.row + 1 - (work->cell.row + 1) * work->ratio) * TILE_SIZE, work->ratio, down);
    for (size_t row = 0; row < TILE_SIZE; row++)
        if (down[row].first < down[row].end)
            (work->rule == JOIN_MEAN ? add_means
             : work->rule == JOIN_BITS
                 ? add_bits
                 : copy_centres)(work, tile, &down[row], across, row * TILE_SIZE);
}

// The bits of a provider's quality band are not each a flag.
static JoinRule rule_for(const Raster *tile)
{
    bool is_bits = tags_equal(tile->tags, TAG_QUANTITY, "flags") &&
                   !tags_get(tile->tags, TAG_FLAG_SCHEME) && SAMPLE_TRAITS[tile->type].size <= 2;
    return is_bits ? JOIN_BITS : raster_kind(tile) == VALUES_CONTINUOUS ? JOIN_MEAN : JOIN_CENTRE;
}

static bool start(Coarsening *work, const Raster *tile, TileError *error)
{
    if (!regrid_start(tile, grid_of_cell(work->cell), work->raster, error))
        return false;
    work->rule = rule_for(tile);
    work->saturation = tags_get_number(tile->tags, TAG_SATURATION);
    return true;
}

#define DEFINE_PUT(TYPE, Sample)                                                                   \
    static void put_##Sample(void *pixels, size_t at, double value)                                \
    {                                                                                              \
        ((Sample *)pixels)[at] = (Sample)value;                                                    \
    }
EACH_SAMPLE_TYPE(DEFINE_PUT)

static void finish(const Coarsening *work)
{
#define PUTTER(TYPE, Sample) [TYPE] = put_##Sample,
    static void (*const PUTTERS[])(void *, size_t, double) = {EACH_SAMPLE_TYPE(PUTTER)};
    Raster *raster = work->raster;
    bool is_whole = !SAMPLE_TRAITS[raster->type].is_float;
    double nodata = raster->has_nodata ? (double)raster->nodata : NAN;
    for (size_t at = 0; work->rule != JOIN_CENTRE && at < TILE_PIXELS; at++) {
        if (2 * work->weights[at] < work->ratio * work->ratio)
            continue;
        double exact = work->rule == JOIN_BITS ? work->sums[at]
                       : isinf(work->sums[at]) ? work->saturation
                                               : work->sums[at] / work->weights[at];
        double value = is_whole ? rint(exact) : exact;
        PUTTERS[raster->type](raster->pixels, at,
                              is_whole && value == nodata ? value + (exact < value ? -1 : 1)
                                                          : value);
        if (raster->mask)
            raster->mask[at] = 1;
    }
}

bool coarsen_tiles(const FinerTile *tiles, size_t count, Cell cell, Raster *raster,
                   TileError *error)
{
    *raster = (Raster){0};
    Coarsening work = {cell, raster, .sums = memory_new(TILE_PIXELS, sizeof(double)),
                       .weights = memory_new(TILE_PIXELS, sizeof(float)),
                       .ratio = (double)level_cell_units(cell.level) /
                                level_cell_units(tiles->cell.level)};
    bool ok = true;
    for (const FinerTile *finer = tiles; ok && finer < tiles + count; finer++) {
        if (!box_meets_cell(cell_bounds(cell), finer->cell))
            continue;
        Raster tile = {0};
        ok = raster_read(finer->path, &tile, error) &&
             (raster_is_on_cell(&tile, finer->cell) ||
              fail(error, "%s: is not on its cell", finer->path)) &&
             (raster->pixels || start(&work, &tile, error)) &&
             ((raster_is_alike(&tile, raster) &&
               quantities_agree(tags_get(tile.tags, TAG_INPUT_QUANTITY),
                                tags_get(raster->tags, TAG_INPUT_QUANTITY))) ||
              fail(error,
                   "%s: differs in type, scale or quantity from its neighbours; cut the same bands "
                   "in every cell",
                   finer->path));
        if (ok)
            add_tile(&work, &tile, finer->cell);
        raster_free(&tile);
    }
    if (ok)
        finish(&work);
    free(work.sums);
    free(work.weights);
    return ok;
}
