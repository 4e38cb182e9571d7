// One band on a north-up longitude and latitude grid: a tile, or a scene's overview. See tile(5).
#ifndef RASTER_RASTER_H
#define RASTER_RASTER_H

#include "grid/cell.h"
#include "raster/sample.h"
#include "raster/tags.h"

// Larger files are refused unread.
enum { RASTER_MAX_SIDE = 8192 };

typedef enum { COMPRESS_DEFLATE, COMPRESS_ZSTD, COMPRESS_NONE, COMPRESS_COUNT } Compression;

extern const char *const COMPRESSION_NAMES[COMPRESS_COUNT];

// Owns its tags, palette, pixels and mask.
typedef struct {
    int width, height;
    SampleType type;
    Compression compression; // a file with any other is read as deflate
    bool is_wgs84;           // false only in foreign files
    double west, north, pixel_width, pixel_height;
    bool has_nodata;
    SampleValue nodata;
    double scale, offset; // physical value = scale * stored value + offset
    Tags *tags;
    uint16_t *palette; // NULL, or every red, then green, then blue, for each value of the type
    void *pixels;      // rows from the north; NULL if only the header was read
    uint8_t *mask;     // NULL, or a byte for each pixel: 0 where it is invalid
    int cache_lock;    // not 0 if the pixels are mapped from the pixel cache
} Raster;

// A raster on the grid, with scale 1, empty tags, no nodata and no pixels. The caller frees it.
Raster raster_on(TileGrid grid, SampleType type);

// Makes room for the pixels, and leaves them unset.
MUST_CHECK bool raster_allocate(Raster *raster, TileError *error);

// Frees the pixels and the mask, and leaves the header.
void raster_free_pixels(Raster *raster);

// The raster may be {0}, or left from a call that failed.
void raster_free(Raster *raster);

size_t raster_pixel_count(const Raster *raster);

// Tells whether the size, CRS and corners are those of the cell, to a hundredth of a pixel.
bool raster_is_on_cell(const Raster *raster, Cell cell);

// Invalid pixels are masked, equal to nodata, or NaN.
size_t raster_count_valid(const Raster *raster);
bool raster_has_valid(const Raster *raster);

// Physical values of `count` pixels from `first`, with NaN for the invalid ones.
void raster_physical(const Raster *raster, size_t first, size_t count, float *values);

// Does the same for the stored values. Those that are infinite count as invalid.
void raster_stored(const Raster *raster, size_t first, size_t count, double *values);

// Any one-band GeoTIFF is read, whatever its layout and compression. Whatever is read is compared
// with the file's checksums, if it has any. It is thread-safe.
MUST_CHECK bool raster_read_header(const char *path, Raster *raster, TileError *error);

// This also reads the pixels and the mask.
MUST_CHECK bool raster_read(const char *path, Raster *raster, TileError *error);

// Reads only some rows; the rest of the pixels and of the mask are left unset.
MUST_CHECK bool raster_read_rows(const char *path, int first_row, int row_count, Raster *raster,
                                 TileError *error);

// Does the same without reading the file's header again. The raster shares the tags of `header`.
MUST_CHECK bool raster_read_more(const Raster *header, const char *path, int first_row,
                                 int row_count, Raster *raster, TileError *error);

// Fails if any of the file is damaged.
MUST_CHECK bool raster_verify(const char *path, TileError *error);

// Reads a file that a plug-in wrote. Checksums that it copied from an input are not held against
// it.
MUST_CHECK bool raster_read_unchecked(const char *path, bool with_pixels, Raster *raster,
                                      TileError *error);

// Sets TAG_FORMAT, TAG_VALID_FRACTION and the checksums, and writes the file. Write in a work
// area, and then file_publish. Equal rasters give equal bytes.
MUST_CHECK bool raster_write(const char *path, Raster *raster, TileError *error);

#endif
