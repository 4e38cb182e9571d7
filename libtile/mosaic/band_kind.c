#include "mosaic/band_kind.h"

#include <math.h>
#include <string.h>

enum { MAX_TILES_TO_JUDGE_KIND = 16 };

bool band_share_quantity(Tags *a, Tags *b)
{
    const char *first = tags_get(a, TAG_QUANTITY);
    const char *second = tags_get(b, TAG_QUANTITY);
    if (!first || !quantities_agree(first, second) || strcmp(first, second) == 0)
        return true;
    return quantity_kind(first) == VALUES_CONTINUOUS ? tags_set(a, TAG_QUANTITY, second)
                                                     : tags_set(b, TAG_QUANTITY, first);
}

void band_note_kind(MosaicBand *band, const Raster *header)
{
    if (raster_kind_is_presumed(header))
        band->may_be_codes = true;
    else if (band->kind == VALUES_CONTINUOUS)
        band->kind = raster_kind(header);
}

// The band holds codes if every tile of an even sample looks so.
static bool judge_by_pixels(MosaicBands *mosaic_bands, size_t band, TileError *error)
{
    size_t count = 0;
    for (size_t i = 0; i < mosaic_bands->tile_count; i++)
        count += mosaic_bands->tiles[i].band == band;
    size_t stride = count / MAX_TILES_TO_JUDGE_KIND + 1;
    ValueKind kind = VALUES_CODES;
    for (size_t i = 0, seen = 0; i < mosaic_bands->tile_count && kind == VALUES_CODES; i++) {
        if (mosaic_bands->tiles[i].band != band || seen++ % stride != 0)
            continue;
        Raster raster;
        if (!listed_tile_read(mosaic_bands->tiles[i].tile, 0, TILE_SIZE, &raster, error))
            return false;
        kind = raster_kind_by_pixels(&raster);
        raster_free(&raster);
    }
    mosaic_bands->bands[band].kind = kind;
    return true;
}

bool band_settle_kind(MosaicBands *mosaic_bands, size_t index, TileError *error)
{
    MosaicBand *band = &mosaic_bands->bands[index];
    if (band->may_be_codes && band->kind == VALUES_CONTINUOUS &&
        !judge_by_pixels(mosaic_bands, index, error))
        return false;
    Tags *tags = band->header.tags;
    return quantity_kind(tags_get(tags, TAG_QUANTITY)) == band->kind ||
           tags_set(tags, TAG_QUANTITY,
                    band->kind == VALUES_CODES ? QUANTITY_CLASSES : QUANTITY_AZIMUTH) ||
           fail_memory(error);
}

const MosaicBand *mosaic_bands_find_unblendable(const MosaicBands *mosaic_bands)
{
    for (size_t i = 0; i < mosaic_bands->band_count; i++)
        if (mosaic_bands->bands[i].kind != VALUES_CONTINUOUS)
            return &mosaic_bands->bands[i];
    return NULL;
}

bool band_stays_exact(const MosaicBand *band)
{
    return band->kind != VALUES_CONTINUOUS || band->may_be_codes;
}

bool mosaic_bands_stays_exact(const MosaicBands *mosaic_bands)
{
    for (size_t i = 0; i < mosaic_bands->band_count; i++)
        if (band_stays_exact(&mosaic_bands->bands[i]))
            return true;
    return false;
}

// Tells whether the mosaic's type has values that a 32-bit float cannot hold.
static bool exceeds_floats(const MosaicBands *mosaic_bands)
{
    return SAMPLE_TRAITS[mosaic_bands->type].size >= sizeof(float) &&
           mosaic_bands->type != SAMPLE_FLOAT32;
}

static bool has_large_value(const Raster *raster)
{
    for (size_t first = 0; first < raster_pixel_count(raster); first += TILE_SIZE) {
        double values[TILE_SIZE];
        raster_stored(raster, first, TILE_SIZE, values);
        for (size_t i = 0; i < TILE_SIZE; i++)
            if (fabs(values[i]) > MAX_EXACT_FLOAT)
                return true;
    }
    return false;
}

bool mosaic_bands_check_for_mode(const MosaicBands *mosaic_bands, TileError *error)
{
    for (size_t i = 0; exceeds_floats(mosaic_bands) && i < mosaic_bands->tile_count; i++) {
        Raster raster;
        if (!listed_tile_read(mosaic_bands->tiles[i].tile, 0, TILE_SIZE, &raster, error))
            return false;
        bool is_too_large = has_large_value(&raster);
        raster_free(&raster);
        if (is_too_large)
            return fail(error, "%s: -r mode would round its values above %d; use nearest",
                        mosaic_bands->tiles[i].tile->path, MAX_EXACT_FLOAT);
    }
    return true;
}
