#include "raster/header.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/memory.h"
#include "raster/gdal_metadata.h"
#include "raster/integrity.h"
#include "raster/strip.h"

static bool read_type(TIFF *tiff, SampleType *type)
{
    uint16_t bits = 0;
    uint16_t format = 0;
    TIFFGetFieldDefaulted(tiff, TIFFTAG_BITSPERSAMPLE, &bits);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_SAMPLEFORMAT, &format);
    for (*type = 0; *type < SAMPLE_TYPE_COUNT; ++*type) {
        const SampleTraits *traits = &SAMPLE_TRAITS[*type];
        int integer = traits->is_signed ? SAMPLEFORMAT_INT : SAMPLEFORMAT_UINT;
        if (bits == 8 * traits->size &&
            format == (traits->is_float ? SAMPLEFORMAT_IEEEFP : integer))
            return true;
    }
    *type = SAMPLE_UINT8;
    return false;
}

static bool read_shape(TiffFile *file, Raster *raster, TileError *error)
{
    uint32_t width = 0;
    uint32_t height = 0;
    uint16_t bands = 0;
    uint16_t codec = 0;
    TIFFGetField(file->handle, TIFFTAG_IMAGEWIDTH, &width);
    TIFFGetField(file->handle, TIFFTAG_IMAGELENGTH, &height);
    TIFFGetFieldDefaulted(file->handle, TIFFTAG_SAMPLESPERPIXEL, &bands);
    TIFFGetFieldDefaulted(file->handle, TIFFTAG_COMPRESSION, &codec);
    if (bands != 1)
        return fail(error, "%s: has %d bands; a tile has one", file->path, bands);
    if (width < 1 || width > RASTER_MAX_SIDE || height < 1 || height > RASTER_MAX_SIDE)
        return fail(error, "%s: has %u x %u pixels; a tile has %d x %d", file->path, width, height,
                    TILE_SIZE, TILE_SIZE);
    raster->width = (int)width;
    raster->height = (int)height;
    raster->compression = codec == COMPRESSION_NONE   ? COMPRESS_NONE
                          : codec == COMPRESSION_ZSTD ? COMPRESS_ZSTD
                                                      : COMPRESS_DEFLATE;
    return read_type(file->handle, &raster->type) ||
           fail(error, "%s: its pixels are not whole-byte integers or floats", file->path);
}

static int geokey(const uint16_t *keys, int count, int wanted)
{
    for (int at = 4; at + 3 < count; at += 4)
        if (keys[at] == wanted && keys[at + 1] == 0)
            return keys[at + 3];
    return 0;
}

// GDAL drops the CRS if the directory has another version, or is shorter than it says.
static bool geokeys_are_whole(const uint16_t *keys, int count)
{
    return count >= 4 && keys[0] == OUR_GEOKEYS[0][0] && 4 + 4 * keys[3] <= count;
}

static void read_georeferencing(TIFF *tiff, Raster *raster)
{
    uint16_t key_count = 0;
    uint16_t scale_count = 0;
    uint16_t tie_count = 0;
    const uint16_t *keys = NULL;
    const double *scale = NULL;
    const double *tie = NULL;
    if (TIFFGetField(tiff, GEOTIFF_KEYS, &key_count, &keys))
        raster->is_wgs84 = geokeys_are_whole(keys, key_count) &&
                           geokey(keys, key_count, GEOKEY_MODEL_TYPE) == MODEL_GEOGRAPHIC &&
                           geokey(keys, key_count, GEOKEY_GEOGRAPHIC_CRS) == EPSG_WGS84;
    if (!TIFFGetField(tiff, GEOTIFF_PIXEL_SCALE, &scale_count, &scale) || scale_count < 2 ||
        !TIFFGetField(tiff, GEOTIFF_TIE_POINTS, &tie_count, &tie) || tie_count < 6)
        return;
    double shift = geokey(keys, key_count, GEOKEY_RASTER_TYPE) == RASTER_PIXEL_IS_POINT ? 0.5 : 0;
    raster->pixel_width = scale[0];
    raster->pixel_height = scale[1];
    raster->west = tie[3] - (tie[0] + shift) * scale[0];
    raster->north = tie[4] + (tie[1] + shift) * scale[1];
}

static void read_nodata(TIFF *tiff, Raster *raster)
{
    const char *text = NULL;
    if (!TIFFGetField(tiff, GDAL_NODATA, &text))
        return;
    char *end = NULL;
    SampleValue value =
        SAMPLE_TRAITS[raster->type].is_float ? strtod(text, &end) : strtold(text, &end);
    raster->has_nodata = end != text && sample_holds(raster->type, value);
    raster->nodata = raster->has_nodata ? value : 0;
}

static void read_palette(TIFF *tiff, Raster *raster)
{
    const uint16_t *channels[3];
    size_t size = SAMPLE_TRAITS[raster->type].size;
    if (size > 2 || !TIFFGetField(tiff, TIFFTAG_COLORMAP, &channels[0], &channels[1], &channels[2]))
        return;
    size_t colours = (size_t)1 << (8 * size);
    raster->palette = memory_new(3 * colours, sizeof *raster->palette);
    for (size_t i = 0; i < 3; i++)
        memcpy(raster->palette + i * colours, channels[i], colours * sizeof *raster->palette);
}

// GDAL puts the header first, so a file that was cut short can still have a whole one.
static bool holds_last_block(TIFF *tiff)
{
    struct stat status;
    uint32_t last = (TIFFIsTiled(tiff) ? TIFFNumberOfTiles(tiff) : TIFFNumberOfStrips(tiff)) - 1;
    return fstat(TIFFFileno(tiff), &status) == 0 &&
           TIFFGetStrileOffset(tiff, last) + TIFFGetStrileByteCount(tiff, last) <=
               (uint64_t)status.st_size;
}

// libtiff drops a tag whose value lies past the end of the file, with only a warning.
static bool is_whole(const TiffFile *file)
{
    return !file->lost_a_tag && holds_last_block(file->handle);
}

bool header_read(TiffFile *file, Raster *raster, TileError *error)
{
    raster->scale = 1;
    raster->tags = json_object();
    if (!is_whole(file))
        return fail(error, "%s: is cut short; remove it and make it again", file->path);
    if (!read_shape(file, raster, error))
        return false;
    read_georeferencing(file->handle, raster);
    read_nodata(file->handle, raster);
    const char *xml = NULL;
    if (TIFFGetField(file->handle, GDAL_METADATA, &xml) && !gdal_metadata_parse(xml, raster))
        return fail(error, "%s: its metadata is damaged; remove it and make it again", file->path);
    if (tags_get_number(raster->tags, TAG_FORMAT) > TILE_FORMAT)
        return fail(error, "%s: its format is later than this program's; upgrade Decitile",
                    file->path);
    read_palette(file->handle, raster);
    return true;
}

// Returns NULL unless the file has the strips, and as many keys, as the tiles that we write.
static const uint16_t *keys_if_laid_out_by_us(TIFF *tiff)
{
    uint16_t count = 0;
    const uint16_t *keys = NULL;
    uint32_t strip_rows = 0;
    bool is_alike = TIFFGetField(tiff, GEOTIFF_KEYS, &count, &keys) && count == OUR_GEOKEY_WORDS &&
                    TIFFGetField(tiff, TIFFTAG_ROWSPERSTRIP, &strip_rows) &&
                    strip_rows == STRIP_ROWS;
    return is_alike ? keys : NULL;
}

// Damage can hide all of a tile's metadata, and its keys then tell it from a foreign file. No
// checksum covers the keys, so the metadata in turn tells that they should be ours.
static bool keys_agree_with_metadata(TIFF *tiff, const Raster *raster)
{
    const uint16_t *keys = keys_if_laid_out_by_us(tiff);
    if (!keys)
        return true;
    bool are_ours = memcmp(keys, OUR_GEOKEYS, sizeof OUR_GEOKEYS) == 0;
    return are_ours == (tags_get(raster->tags, TAG_CHECKSUM) != NULL);
}

bool header_check(const TiffFile *file, const Raster *raster, TileError *error)
{
    if (!keys_agree_with_metadata(file->handle, raster) || !integrity_header_is_sound(raster))
        return fail_as(error, TILE_ERROR_DAMAGED,
                       "%s: its header does not match its checksum; remove it and make it again",
                       file->path);
    return true;
}
