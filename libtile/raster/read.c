// Reads the pixels and the mask of a one-band GeoTIFF.
#include <stdlib.h>
#include <string.h>

#include "raster/header.h"
#include "raster/inflate.h"
#include "raster/integrity.h"
#include "raster/pixel_cache.h"

enum { MAX_DIRECTORIES = 64 };

static uint32_t smaller(uint32_t a, uint32_t b)
{
    return a < b ? a : b;
}

// Each reads the blocks that hold `rows` into their places in `image`.
static bool read_strips(TIFF *tiff, RowRange rows, uint32_t height, uint8_t *image)
{
    uint32_t strip_rows = 0;
    TIFFGetFieldDefaulted(tiff, TIFFTAG_ROWSPERSTRIP, &strip_rows);
    strip_rows = smaller(strip_rows, height);
    tmsize_t row_bytes = TIFFScanlineSize(tiff);
    if (strip_rows == 0)
        return false;
    for (uint32_t strip = rows.first / strip_rows; strip * strip_rows < rows.end; strip++) {
        uint32_t top = strip * strip_rows;
        tmsize_t bytes = smaller(strip_rows, height - top) * row_bytes;
        if (TIFFGetStrileByteCount(tiff, strip) > 0 &&
            TIFFReadEncodedStrip(tiff, strip, image + top * row_bytes, bytes) != bytes)
            return false;
    }
    return true;
}

static bool read_tiles(TIFF *tiff, RowRange rows, uint32_t height, uint8_t *image)
{
    uint32_t block_width = 0;
    uint32_t block_height = 0;
    TIFFGetField(tiff, TIFFTAG_TILEWIDTH, &block_width);
    TIFFGetField(tiff, TIFFTAG_TILELENGTH, &block_height);
    if (block_width > RASTER_MAX_SIDE || block_height > RASTER_MAX_SIDE || !block_height)
        return false;
    size_t row_bytes = (size_t)TIFFScanlineSize(tiff);
    size_t block_row_bytes = (size_t)TIFFTileRowSize(tiff);
    uint8_t *block = malloc(block_row_bytes * block_height);
    bool ok = block && block_row_bytes > 0;
    for (uint32_t top = rows.first / block_height * block_height; top < rows.end;
         top += block_height) {
        for (size_t at = 0, left = 0; ok && at < row_bytes;
             at += block_row_bytes, left += block_width) {
            uint32_t index = TIFFComputeTile(tiff, (uint32_t)left, top, 0, 0);
            if (TIFFGetStrileByteCount(tiff, index) == 0)
                continue;
            ok = TIFFReadEncodedTile(tiff, index, block, -1) >= 0;
            for (size_t row = 0; ok && row < smaller(block_height, height - top); row++)
                memcpy(image + (top + row) * row_bytes + at, block + row * block_row_bytes,
                       smaller((uint32_t)block_row_bytes, (uint32_t)(row_bytes - at)));
        }
    }
    free(block);
    return ok;
}

static bool read_image(TIFF *tiff, RowRange rows, const Raster *raster, uint8_t *image)
{
    return (TIFFIsTiled(tiff) ? read_tiles : read_strips)(tiff, rows, (uint32_t)raster->height,
                                                          image);
}

// GDAL can leave out blocks that hold only nodata.
static bool is_sparse(TIFF *tiff)
{
    uint32_t count = TIFFIsTiled(tiff) ? TIFFNumberOfTiles(tiff) : TIFFNumberOfStrips(tiff);
    for (uint32_t i = 0; i < count; i++)
        if (TIFFGetStrileByteCount(tiff, i) == 0)
            return true;
    return false;
}

static bool is_mask_of(TIFF *tiff, const Raster *raster)
{
    uint32_t kind = 0;
    uint32_t height = 0;
    uint16_t bits = 0;
    return TIFFGetField(tiff, TIFFTAG_SUBFILETYPE, &kind) && kind == FILETYPE_MASK &&
           TIFFGetField(tiff, TIFFTAG_IMAGELENGTH, &height) && height == (uint32_t)raster->height &&
           TIFFGetFieldDefaulted(tiff, TIFFTAG_BITSPERSAMPLE, &bits) && bits == 1 &&
           TIFFScanlineSize(tiff) == (raster->width + 7) / 8;
}

static bool read_mask(TIFF *tiff, RowRange rows, Raster *raster)
{
    size_t width = (size_t)raster->width;
    size_t row_bytes = (width + 7) / 8;
    uint8_t *bits = calloc((size_t)raster->height, row_bytes);
    raster->mask = malloc(raster_pixel_count(raster));
    bool ok = bits && raster->mask && read_image(tiff, rows, raster, bits);
    for (size_t row = rows.first; ok && row < rows.end; row++)
        for (size_t i = 0; i < width; i++)
            raster->mask[row * width + i] = (bits[row * row_bytes + i / 8] >> (7 - i % 8)) & 1;
    free(bits);
    return ok;
}

static bool read_mask_if_any(TIFF *tiff, RowRange rows, Raster *raster)
{
    for (int i = 0; i < MAX_DIRECTORIES && !TIFFLastDirectory(tiff); i++) {
        if (!TIFFReadDirectory(tiff))
            return false;
        if (is_mask_of(tiff, raster))
            return read_mask(tiff, rows, raster);
    }
    return true;
}

static bool read_body(TiffFile *file, RowRange rows, Raster *raster, TileError *error)
{
    rows.end = smaller(rows.end, (uint32_t)raster->height);
    if (!raster_allocate(raster, error))
        return false;
    if (is_sparse(file->handle))
        sample_fill(raster->type, raster->pixels, raster_pixel_count(raster), raster->nodata);
    return ((inflate_strips(file->handle, rows.first, rows.end, raster) ||
             read_image(file->handle, rows, raster, raster->pixels)) &&
            read_mask_if_any(file->handle, rows, raster)) ||
           fail_tiff(file, error);
}

static bool read_checked_body(TiffFile *file, RowRange wanted, Raster *raster, TileError *error)
{
    RowRange rows = integrity_rows_to_read(raster, wanted);
    if (pixel_cache_take(raster, rows))
        return true;
    if (!read_body(file, rows, raster, error))
        return false;
    if (!integrity_rows_are_sound(raster, rows))
        return fail_as(error, TILE_ERROR_DAMAGED,
                       "%s: its pixels do not match its checksum; remove it and make it again",
                       file->path);
    pixel_cache_add(raster, rows);
    return true;
}

static bool read_file(const char *path, RowRange rows, bool is_checked, Raster *raster,
                      TileError *error)
{
    TiffFile file;
    *raster = (Raster){0};
    if (!tiff_open(&file, path, false, error))
        return false;
    bool ok =
        header_read(&file, raster, error) && (!is_checked || header_check(&file, raster, error));
    if (ok && rows.first < rows.end)
        ok = (is_checked ? read_checked_body : read_body)(&file, rows, raster, error);
    tiff_close(&file);
    if (!ok)
        raster_free(raster);
    return ok;
}

bool raster_read_rows(const char *path, int first_row, int row_count, Raster *raster,
                      TileError *error)
{
    RowRange rows = {(uint32_t)first_row, (uint32_t)(first_row + row_count)};
    return read_file(path, rows, true, raster, error);
}

static bool has_shape_of(TIFF *tiff, const Raster *header)
{
    uint32_t height = 0;
    return TIFFGetField(tiff, TIFFTAG_IMAGELENGTH, &height) && height == (uint32_t)header->height &&
           (size_t)TIFFScanlineSize(tiff) == header->width * SAMPLE_TRAITS[header->type].size;
}

static bool was_replaced(const Raster *header, const char *path)
{
    Raster now;
    const char *checksum = tags_get(header->tags, TAG_CHECKSUM);
    if (!checksum || !raster_read_header(path, &now, &(TileError){0}))
        return false;
    bool differs = !tags_equal(now.tags, TAG_CHECKSUM, checksum);
    raster_free(&now);
    return differs;
}

bool raster_read_more(const Raster *header, const char *path, int first_row, int row_count,
                      Raster *raster, TileError *error)
{
    TiffFile file;
    RowRange rows = {(uint32_t)first_row, (uint32_t)(first_row + row_count)};
    if (header->palette || row_count == 0)
        return read_file(path, rows, true, raster, error);
    *raster = *header;
    raster->pixels = raster->mask = NULL;
    raster->cache_lock = 0;
    json_incref(raster->tags);
    if (!tiff_open(&file, path, false, error)) {
        raster_free(raster);
        return false;
    }
    bool is_alike = has_shape_of(file.handle, header);
    bool ok = is_alike && read_checked_body(&file, rows, raster, error);
    tiff_close(&file);
    if (ok)
        return true;
    raster_free(raster);
    if (!is_alike || was_replaced(header, path))
        return fail_as(error, TILE_ERROR_OUTDATED, "%s: changed while it was read", path);
    return false;
}

bool raster_read_unchecked(const char *path, bool with_pixels, Raster *raster, TileError *error)
{
    RowRange rows = {0, with_pixels ? RASTER_MAX_SIDE : 0};
    return read_file(path, rows, false, raster, error);
}

bool raster_read_header(const char *path, Raster *raster, TileError *error)
{
    return raster_read_rows(path, 0, 0, raster, error);
}

bool raster_read(const char *path, Raster *raster, TileError *error)
{
    return raster_read_rows(path, 0, RASTER_MAX_SIDE, raster, error);
}

bool raster_verify(const char *path, TileError *error)
{
    Raster raster;
    bool ok = raster_read(path, &raster, error);
    raster_free(&raster);
    return ok;
}
