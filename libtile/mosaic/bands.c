#include "mosaic/bands.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/memory.h"
#include "base/report.h"
#include "base/text.h"
#include "mosaic/band_choice.h"
#include "mosaic/band_dates.h"
#include "mosaic/band_kind.h"

enum { MAX_BANDS = 1024 };

// Tiles that differ in one of these do not belong in one mosaic, or in one band.
static const char *const COLLECTION_TAGS[] = {TAG_ALGORITHM, TAG_ALGORITHM_VERSION,
                                              TAG_CHANGED_PARAMETERS};
static const char *const QUANTITY_TAGS[] = {TAG_QUANTITY, TAG_INPUT_QUANTITY, TAG_UNITS,
                                            TAG_FLAG_SCHEME};
// Stages of one measurement, which do not belong in neighbouring bands either.
static const char *const RADIOMETRIC_QUANTITIES[] = {"counts", "toa", "sr"};
static const char *const REFLECTANCE_TAGS[] = {TAG_REFLECTANCE_GAIN, TAG_REFLECTANCE_OFFSET};
static const char *const RADIANCE_TAGS[] = {TAG_RADIANCE_GAIN, TAG_RADIANCE_OFFSET};

bool mosaic_bands_check_names(const TileList *list, TileError *error)
{
    const ListedTile *first = list->tiles;
    const ListedTile *archived = NULL;
    for (const ListedTile *tile = first; tile < first + list->count; tile++) {
        if (tile->name.cell.level != first->name.cell.level)
            return fail(error, "%s: is of level %c, but %s of level %c; give tiles of one level",
                        tile->path, level_code(tile->name.cell.level), first->path,
                        level_code(first->name.cell.level));
        if (!tile->collection[0])
            continue;
        archived = archived ? archived : tile;
        if (strcmp(tile->collection, archived->collection) != 0)
            return fail(error,
                        "%s: is of collection %s, but %s of %s; give tiles of one collection",
                        tile->path, tile->collection, archived->path, archived->collection);
    }
    return true;
}

// The first of `names` in which the tags differ, or NULL.
static const char *differing_tag(const Tags *a, const Tags *b, const char *const *names,
                                 size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const char *value = tags_get(a, names[i]);
        if (value ? !tags_equal(b, names[i], value) : tags_get(b, names[i]) != NULL)
            return names[i];
    }
    return NULL;
}

static bool refuse_mixture(const ListedTile *tile, const Tags *tags, const MosaicBand *band,
                           const char *tag, const char *kind, TileError *error)
{
    const char *value = tags_get(tags, tag);
    const char *other = tags_get(band->header.tags, tag);
    return fail(error, "%s: its %s is %s, but that of %s is %s; give tiles of one %s", tile->path,
                tag, value ? value : "unknown", band->first->path, other ? other : "unknown", kind);
}

// Landsat's radiance gains follow the season, so that its reflectance gains can stay the same.
static bool calibrations_differ(const Tags *a, const Tags *b)
{
    if (tags_get(a, TAG_REFLECTANCE_GAIN) || tags_get(b, TAG_REFLECTANCE_GAIN))
        return differing_tag(a, b, REFLECTANCE_TAGS, COUNT_OF(REFLECTANCE_TAGS));
    return differing_tag(a, b, RADIANCE_TAGS, COUNT_OF(RADIANCE_TAGS));
}

static void keep_shared_tags(Tags *shared, const Tags *tags)
{
    bool is_provisional = tags_equal(shared, TAG_PROVISIONAL, "yes");
    const char *name = NULL;
    json_t *value = NULL;
    void *next = NULL;
    json_object_foreach_safe (shared, next, name, value) {
        if (!tags_equal(tags, name, json_string_value(value)))
            json_object_del(shared, name);
    }
    if (is_provisional || tags_equal(tags, TAG_PROVISIONAL, "yes"))
        tags_set(shared, TAG_PROVISIONAL, "yes");
}

static bool join_band(MosaicBand *band, const ListedTile *tile, const Raster *header,
                      TileError *error)
{
    if (!band_share_quantity(header->tags, band->header.tags))
        return fail_memory(error);
    const char *tag =
        differing_tag(header->tags, band->header.tags, QUANTITY_TAGS, COUNT_OF(QUANTITY_TAGS));
    if (tag)
        return refuse_mixture(tile, header->tags, band, tag, "quantity", error);
    band_note_kind(band, header);
    band->is_rescaled |=
        header->scale != band->header.scale || header->offset != band->header.offset;
    band->mixes_calibrations |= tags_equal(header->tags, TAG_QUANTITY, "counts") &&
                                calibrations_differ(header->tags, band->header.tags);
    keep_shared_tags(band->header.tags, header->tags);
    return true;
}

// Finds or starts the tile's band. A new band takes the header over.
static bool place_in_band(MosaicBands *mosaic_bands, MosaicTile *entry, Raster *header,
                          TileError *error)
{
    const ListedTile *tile = entry->tile;
    const char *role = tags_get(header->tags, TAG_ROLE);
    char label[BAND_SIZE];
    text_format(label, sizeof label, "%s",
                role && !tags_get(header->tags, TAG_ALGORITHM) ? role : tile->name.band);
    for (entry->band = 0; entry->band < mosaic_bands->band_count; entry->band++)
        if (strcmp(mosaic_bands->bands[entry->band].label, label) == 0)
            return join_band(&mosaic_bands->bands[entry->band], tile, header, error);
    if (mosaic_bands->band_count == MAX_BANDS)
        return fail(error, "%s: a mosaic has at most %d bands; give fewer", tile->path, MAX_BANDS);
    MosaicBand *band = ARRAY_APPEND(mosaic_bands->bands, mosaic_bands->band_count);
    *band = (MosaicBand){.first = tile, .header = *header};
    band_note_kind(band, header);
    memcpy(band->label, label, sizeof label);
    *header = (Raster){0};
    return true;
}

static bool add_tile(MosaicBands *mosaic_bands, const ListedTile *tile, TileError *error)
{
    Raster header;
    if (!listed_tile_read(tile, 0, 0, &header, error))
        return false;
    MosaicTile *entry = &mosaic_bands->tiles[mosaic_bands->tile_count++];
    *entry = (MosaicTile){
        .tile = tile,
        .origin = origin_of_scene(&tile->name.scene, header.tags),
        .type = header.type,
        .has_nodata = header.has_nodata || SAMPLE_TRAITS[header.type].is_float,
        .nodata = header.has_nodata ? header.nodata : NAN,
        .scale = header.scale,
        .offset = header.offset,
    };
    const char *tag = mosaic_bands->band_count > 0
                          ? differing_tag(header.tags, mosaic_bands->bands->header.tags,
                                          COLLECTION_TAGS, COUNT_OF(COLLECTION_TAGS))
                          : NULL;
    bool ok = tag ? refuse_mixture(tile, header.tags, mosaic_bands->bands, tag, "collection", error)
                  : place_in_band(mosaic_bands, entry, &header, error);
    raster_free(&header);
    return ok;
}

// Drops the other bands and their tiles.
static void keep_bands(MosaicBands *mosaic_bands, const size_t *chosen, size_t count)
{
    MosaicBand *bands = memory_new(mosaic_bands->band_count, sizeof *bands);
    size_t new_places[MAX_BANDS] = {0}; // counted from 1
    for (size_t i = 0; i < count; i++) {
        bands[i] = mosaic_bands->bands[chosen[i]];
        new_places[chosen[i]] = i + 1;
    }
    for (size_t i = 0; i < mosaic_bands->band_count; i++)
        if (!new_places[i])
            raster_free(&mosaic_bands->bands[i].header);
    free(mosaic_bands->bands);
    mosaic_bands->bands = bands;
    mosaic_bands->band_count = count;
    size_t kept = 0;
    for (size_t i = 0; i < mosaic_bands->tile_count; i++) {
        size_t place = new_places[mosaic_bands->tiles[i].band];
        if (place) {
            mosaic_bands->tiles[kept] = mosaic_bands->tiles[i];
            mosaic_bands->tiles[kept++].band = place - 1;
        }
    }
    mosaic_bands->tile_count = kept;
}

static bool check_bands(const MosaicBands *mosaic_bands, TileError *error)
{
    const MosaicBand *radiometric = NULL;
    const MosaicBand *mixed = NULL;
    for (const MosaicBand *band = mosaic_bands->bands;
         band < mosaic_bands->bands + mosaic_bands->band_count; band++) {
        const char *quantity = tags_get(band->header.tags, TAG_QUANTITY);
        if (!quantity ||
            text_choice(quantity, RADIOMETRIC_QUANTITIES, COUNT_OF(RADIOMETRIC_QUANTITIES)) < 0)
            continue;
        radiometric = radiometric ? radiometric : band;
        if (!tags_equal(radiometric->header.tags, TAG_QUANTITY, quantity))
            return refuse_mixture(band->first, band->header.tags, radiometric, TAG_QUANTITY,
                                  "quantity", error);
        mixed = !mixed && band->mixes_calibrations ? band : mixed;
    }
    if (mixed)
        report_warning("band %s joins counts of different calibrations, which cannot be compared; "
                       "pipe the tiles through `tilerun toa` first",
                       mixed->label);
    return true;
}

static int compare_places(const MosaicTile *a, const MosaicTile *b)
{
    int order = cell_compare(a->tile->name.cell, b->tile->name.cell);
    return order ? order : (a->band > b->band) - (a->band < b->band);
}

static int compare_passes(const void *first, const void *second)
{
    const MosaicTile *a = first;
    const MosaicTile *b = second;
    int order = compare_places(a, b);
    return order ? order : origin_compare_passes(&a->origin, &b->origin);
}

static int compare_entries(const void *first, const void *second)
{
    const MosaicTile *a = first;
    const MosaicTile *b = second;
    int order = compare_places(a, b);
    order = order ? order : (a->observed < b->observed) - (a->observed > b->observed);
    order = order ? order : origin_compare_preference(&a->origin, &b->origin);
    return order ? order : tile_series_compare(b->tile, a->tile);
}

// The newest observation lies on top, and within each the preferred scene.
static void order_tiles(MosaicBands *mosaic_bands)
{
    MosaicTile *tiles = mosaic_bands->tiles;
    qsort(tiles, mosaic_bands->tile_count, sizeof *tiles, compare_passes);
    for (size_t i = 0; i < mosaic_bands->tile_count; i++) {
        bool continues = i > 0 && compare_places(&tiles[i - 1], &tiles[i]) == 0 &&
                         origin_same_observation(&tiles[i - 1].origin, &tiles[i].origin);
        tiles[i].observed = continues ? tiles[i - 1].observed : tiles[i].origin.acquired;
    }
    qsort(tiles, mosaic_bands->tile_count, sizeof *tiles, compare_entries);
}

static bool type_holds(SampleType wide, SampleType narrow)
{
    const SampleTraits *a = &SAMPLE_TRAITS[wide];
    const SampleTraits *b = &SAMPLE_TRAITS[narrow];
    if (a->is_float)
        return wide == narrow || a->size > b->size;
    return !b->is_float && a->min <= b->min && a->max >= b->max;
}

static bool holds_all_tiles(const MosaicBands *mosaic_bands, SampleType type)
{
    for (size_t i = 0; i < mosaic_bands->tile_count; i++)
        if (!type_holds(type, mosaic_bands->tiles[i].type))
            return false;
    // GDAL before 3.7 takes signed bytes for unsigned ones when it resamples.
    return type != SAMPLE_INT8;
}

// Tiles that agree keep their encoding. Otherwise only floating point has a value to spare.
static bool needs_floats(const MosaicBands *mosaic_bands)
{
    const MosaicTile *first = mosaic_bands->tiles;
    for (const MosaicTile *at = first; at < first + mosaic_bands->tile_count; at++)
        if (mosaic_bands->bands[at->band].is_rescaled || at->has_nodata != first->has_nodata ||
            (at->nodata != first->nodata && !(isnan(at->nodata) && isnan(first->nodata))))
            return true;
    return false;
}

static bool choose_encoding(MosaicBands *mosaic_bands, MosaicFormat format, TileError *error)
{
    bool is_picture = format == MOSAIC_PNG;
    for (size_t i = 0; is_picture && i < mosaic_bands->band_count; i++)
        mosaic_bands->bands[i].is_rescaled = true;
    // A cube has no mask, and one for all the dates would hide what any of them lacks.
    bool floats = needs_floats(mosaic_bands) || (!mosaic_bands->tiles->has_nodata &&
                                                 (mosaic_bands->days || format == MOSAIC_NETCDF));
    mosaic_bands->type = floats ? SAMPLE_FLOAT32 : SAMPLE_UINT8;
    while (!is_picture && !holds_all_tiles(mosaic_bands, mosaic_bands->type))
        if (++mosaic_bands->type == SAMPLE_TYPE_COUNT)
            return fail(error, "no data type holds these tiles' 64-bit integers along with the "
                               "others' values; give tiles of one type and nodata");
    mosaic_bands->has_nodata = floats || mosaic_bands->tiles->has_nodata;
    mosaic_bands->nodata = floats ? NAN : mosaic_bands->tiles->nodata;
    return true;
}

static bool has_any_date(const TileList *list)
{
    for (size_t i = 0; i < list->count; i++)
        if (list->tiles[i].name.scene.day)
            return true;
    return false;
}

bool mosaic_bands_plan(const MosaicRequest *request, const TileList *list,
                       MosaicBands *mosaic_bands, TileError *error)
{
    *mosaic_bands = (MosaicBands){.tiles = memory_new(list->count, sizeof *mosaic_bands->tiles)};

    for (size_t i = 0; i < list->count; i++) {
        report_progress("reading headers", i, list->count);
        if (!add_tile(mosaic_bands, &list->tiles[i], error))
            return false;
    }
    size_t chosen[MAX_BANDS];
    size_t count = 0;
    if (!bands_choose(request, mosaic_bands, chosen, &count, error))
        return false;
    keep_bands(mosaic_bands, chosen, count);
    if (!check_bands(mosaic_bands, error))
        return false;
    order_tiles(mosaic_bands);
    for (size_t i = 0; i < mosaic_bands->band_count; i++)
        if (!band_settle_kind(mosaic_bands, i, error))
            return false;
    mosaic_bands->variable_count = mosaic_bands->band_count;
    if (request->is_by_date || (request->format == MOSAIC_NETCDF && has_any_date(list))) {
        if (!bands_split_by_date(mosaic_bands, error))
            return false;
        order_tiles(mosaic_bands);
    }
    return choose_encoding(mosaic_bands, request->format, error);
}

void mosaic_bands_free(MosaicBands *mosaic_bands)
{
    for (size_t i = 0; i < mosaic_bands->band_count; i++)
        raster_free(&mosaic_bands->bands[i].header);
    free(mosaic_bands->bands);
    free(mosaic_bands->tiles);
    free(mosaic_bands->days);
    *mosaic_bands = (MosaicBands){0};
}

bool mosaic_bands_period(const MosaicBands *mosaic_bands, int64_t *first, int64_t *last)
{
    *first = INT64_MAX;
    *last = INT64_MIN;
    for (const MosaicTile *at = mosaic_bands->tiles;
         at < mosaic_bands->tiles + mosaic_bands->tile_count; at++) {
        *first = at->origin.acquired < *first ? at->origin.acquired : *first;
        *last = at->origin.acquired > *last ? at->origin.acquired : *last;
    }
    return *first != INT64_MIN;
}

size_t mosaic_bands_cell_end(const MosaicBands *mosaic_bands, size_t first)
{
    Cell cell = mosaic_bands->tiles[first].tile->name.cell;
    while (first < mosaic_bands->tile_count &&
           cell_compare(mosaic_bands->tiles[first].tile->name.cell, cell) == 0)
        first++;
    return first;
}
