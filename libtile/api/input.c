// Reads tiles, with or without a margin.
#include "api/input.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "base/memory.h"
#include "raster/copy.h"
#include "raster/kind.h"

// The part of one tile that a row or column of a block shows. A neighbour is cropped to it.
typedef struct {
    int first, count; // in the tile
    int at;           // in the block
} RowPart;

// `third` is 0, 1 or 2 along an axis on which the centre has `size` pixels.
static RowPart part_in_third(int third, int size, int margin)
{
    if (third == 1)
        return (RowPart){0, size, margin};
    return third == 0 ? (RowPart){size - margin, margin, 0} : (RowPart){0, margin, margin + size};
}

static int third_at(double position, int size, int margin)
{
    return margin == 0 ? 1 : (position >= margin) + (position >= margin + size);
}

static const Raster *centre_of(const Tile *tile)
{
    return &tile->pieces[BLOCK_CENTRE].raster;
}

static bool read_neighbour(Tile *tile, int place, const char *path, TileError *error)
{
    const Raster *centre = centre_of(tile);
    CalibratedRaster *calibrated = &tile->pieces[place];
    RowPart rows = part_in_third(place / BLOCK_SIDE, centre->height, tile->margin);
    if (!raster_read_rows(path, rows.first, rows.count, &calibrated->raster, error))
        return false;
    if (calibrated->raster.width != centre->width || calibrated->raster.height != centre->height)
        return fail(error, "%s: differs in size from its neighbour; make it again", path);
    calibrated_read_tags(calibrated);
    RowPart columns = part_in_third(place % BLOCK_SIDE, centre->width, tile->margin);
    return calibrated_crop(calibrated, columns.first, rows.first, columns.count, rows.count, error);
}

Tile *tile_read_rows(const char *path, int first_row, int row_count, TileError *error)
{
    Tile *tile = NEW(Tile);
    tile->first_row = MAX(first_row, 0);
    tile->end_row = (int)MIN(MAX((int64_t)first_row + row_count, tile->first_row), INT_MAX);
    CalibratedRaster *centre = &tile->pieces[BLOCK_CENTRE];
    if (!raster_read_rows(path, tile->first_row, tile->end_row - tile->first_row, &centre->raster,
                          error)) {
        free(tile);
        return NULL;
    }
    calibrated_read_tags(centre);
    return tile;
}

Tile *tile_read_more(const Tile *earlier, const char *path, int first_row, int row_count,
                     TileError *error)
{
    Tile *tile = NEW(Tile);
    tile->first_row = MAX(first_row, 0);
    tile->end_row = (int)MIN(MAX((int64_t)first_row + row_count, tile->first_row), INT_MAX);
    tile->pieces[BLOCK_CENTRE] = earlier->pieces[BLOCK_CENTRE];
    if (raster_read_more(centre_of(earlier), path, tile->first_row, tile->end_row - tile->first_row,
                         &tile->pieces[BLOCK_CENTRE].raster, error))
        return tile;
    free(tile);
    return NULL;
}

Tile *block_read(const char *const paths[BLOCK_PLACES], int margin, TileError *error)
{
    Tile *tile = tile_read(paths[BLOCK_CENTRE], error);
    if (!tile)
        return NULL;
    tile->margin = margin;
    bool ok = (margin <= centre_of(tile)->width && margin <= centre_of(tile)->height) ||
              fail(error, "%s: is smaller than the margin", paths[BLOCK_CENTRE]);
    for (int place = 0; ok && margin > 0 && place < BLOCK_PLACES; place++)
        if (place != BLOCK_CENTRE && paths[place])
            ok = read_neighbour(tile, place, paths[place], error);
    if (ok)
        return tile;
    tile_free(tile);
    return NULL;
}

Tile *tile_read(const char *path, TileError *error)
{
    return tile_read_rows(path, 0, RASTER_MAX_SIDE, error);
}

void tile_free(Tile *tile)
{
    for (int place = 0; tile && place < BLOCK_PLACES; place++)
        raster_free(&tile->pieces[place].raster);
    free(tile);
}

TileGrid tile_grid(const Tile *tile)
{
    return grid_with_margin(grid_of_raster(centre_of(tile)), tile->margin);
}

const char *tile_tag(const Tile *tile, const char *name)
{
    return tags_get(centre_of(tile)->tags, name);
}

double tile_number(const Tile *tile, const char *name)
{
    return tags_get_number(centre_of(tile)->tags, name);
}

bool tile_has(const Tile *tile, TileMeasure measure)
{
    return calibrated_has(&tile->pieces[BLOCK_CENTRE], measure);
}

TileScaling tile_scaling(const Tile *tile, TileMeasure measure)
{
    return calibrated_scaling(&tile->pieces[BLOCK_CENTRE], measure);
}

TileKind tile_kind(const Tile *tile)
{
    static const TileKind KINDS[] = {[VALUES_CONTINUOUS] = TILE_CONTINUOUS,
                                     [VALUES_CODES] = TILE_CODES,
                                     [VALUES_AZIMUTH] = TILE_AZIMUTH};
    const Raster *raster = centre_of(tile);
    return raster_kind_is_presumed(raster) ? TILE_PRESUMED_CODES : KINDS[raster_kind(raster)];
}

const char *tile_difference(const Tile *a, const Tile *b)
{
    static const char *const TAGS[] = {TAG_QUANTITY, TAG_INPUT_QUANTITY, TAG_UNITS};
    for (size_t i = 0; i < COUNT_OF(TAGS); i++)
        if (!quantities_agree(tile_tag(a, TAGS[i]), tile_tag(b, TAGS[i])))
            return TAGS[i];
    return raster_is_alike(centre_of(a), centre_of(b)) ? NULL : "encoding";
}

// A tile with a margin has all its rows.
static bool has_row(const Tile *tile, int row)
{
    return row >= tile->first_row && row < centre_of(tile)->height + 2 * tile->margin &&
           (tile->margin > 0 || row < tile->end_row);
}

static void get_row(const Tile *tile, TileMeasure measure, int row, float *values)
{
    const Raster *centre = centre_of(tile);
    int down = third_at(row, centre->height, tile->margin);
    RowPart rows = part_in_third(down, centre->height, tile->margin);
    for (int across = 0; across < BLOCK_SIDE; across++) {
        RowPart columns = part_in_third(across, centre->width, tile->margin);
        if (columns.count > 0)
            calibrated_measure(&tile->pieces[down * BLOCK_SIDE + across], measure, row - rows.at, 0,
                               columns.count, values + columns.at);
    }
}

void tile_get_rows(const Tile *tile, TileMeasure measure, int first_row, int row_count,
                   float *values)
{
    int width = centre_of(tile)->width + 2 * tile->margin;
    for (int row = first_row; row < first_row + row_count; row++, values += width) {
        if (has_row(tile, row))
            get_row(tile, measure, row, values);
        else
            sample_fill(SAMPLE_FLOAT32, values, (size_t)width, NAN);
    }
}

void tile_get_stored(const Tile *tile, int first_row, int row_count, double *values)
{
    const Raster *centre = centre_of(tile);
    int width = tile_grid(tile).width;
    for (int row = first_row; row < first_row + row_count; row++, values += width) {
        int down = third_at(row, centre->height, tile->margin);
        RowPart rows = part_in_third(down, centre->height, tile->margin);
        for (int across = 0; across < BLOCK_SIDE; across++) {
            RowPart columns = part_in_third(across, centre->width, tile->margin);
            const Raster *piece = &tile->pieces[down * BLOCK_SIDE + across].raster;
            if (piece->pixels && has_row(tile, row))
                raster_stored(piece, (size_t)(row - rows.at) * piece->width, (size_t)columns.count,
                              values + columns.at);
            else
                sample_fill(SAMPLE_FLOAT64, values + columns.at, (size_t)columns.count, NAN);
        }
    }
}

TileAngles tile_angles(const Tile *tile, double column, double row)
{
    const Raster *centre = centre_of(tile);
    int across = third_at(column, centre->width, tile->margin);
    int down = third_at(row, centre->height, tile->margin);
    if (!tile->pieces[down * BLOCK_SIDE + across].raster.tags)
        across = down = 1;
    const CalibratedRaster *calibrated = &tile->pieces[down * BLOCK_SIDE + across];
    double x = (column - tile->margin) / centre->width + 1 - across;
    double y = (row - tile->margin) / centre->height + 1 - down;
    Angles sun =
        calibrated->has_sun ? angles_of(angle_grid_at(&calibrated->sun, x, y)) : (Angles){NAN, NAN};
    Angles view = calibrated->has_view ? angles_of(angle_grid_at(&calibrated->view, x, y))
                                       : (Angles){NAN, NAN};
    return (TileAngles){sun.zenith, sun.azimuth, view.zenith, view.azimuth};
}

bool block_join(const Tile *tile, Raster *joined, TileError *error)
{
    const Raster *centre = centre_of(tile);
    if (!raster_start_like(centre, tile_grid(tile), joined, error))
        return false;
    for (int place = 0; place < BLOCK_PLACES; place++) {
        const Raster *piece = &tile->pieces[place].raster;
        if (!piece->pixels)
            continue;
        if (!raster_is_alike(piece, centre))
            return fail(error, "neighbouring tiles differ in type or scale; make them again");
        RowPart rows = part_in_third(place / BLOCK_SIDE, centre->height, tile->margin);
        RowPart columns = part_in_third(place % BLOCK_SIDE, centre->width, tile->margin);
        for (int row = 0; row < rows.count; row++)
            raster_copy_pixels(piece, (size_t)row * piece->width, (size_t)columns.count, joined,
                               (size_t)(rows.at + row) * joined->width + columns.at);
    }
    return true;
}
