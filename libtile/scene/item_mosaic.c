#include "scene/item_mosaic.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "archive/ancillary.h"
#include "base/array.h"
#include "base/json_support.h"
#include "base/text_buffer.h"
#include "base/utc.h"
#include "net/providers.h"
#include "remote/file.h"
#include "scene/item_files.h"
#include "scene/item_values.h"
#include "scene/pieces.h"

#define COLLECTION_KEY "collection"
#define ITEMS_KEY "items"

// No default level has cells of more source pixels than this.
enum { MAX_CELL_PIXELS = 3000 };

static bool is_image(const json_t *asset)
{
    const char *type = member_text(asset, "type");
    char *name = stac_asset_file_name(asset);
    bool is = type ? strstr(type, "tiff") || strstr(type, "jp2")
                   : name_matches(name, "\\.(tiff?|jp2)$", NULL);
    free(name);
    return is;
}

// Where no image has the role of data, all of them count.
static bool find_asset(const StacItem *item, const json_t **found, TileError *error)
{
    size_t counts[2] = {0};
    const json_t *assets[2] = {0};
    const char *key = NULL;
    const json_t *asset = NULL;
    json_object_foreach (json_object_get(item->json, "assets"), key, asset) {
        bool is_data = array_has_text(json_object_get(asset, "roles"), "data");
        if (!is_image(asset))
            continue;
        counts[is_data]++;
        assets[is_data] = asset;
    }
    bool has_data = counts[true] > 0;
    *found = assets[has_data];
    return counts[has_data] == 1 ||
           fail(error,
                "%s: has %zu images; only items of Sentinel-2, Landsat or HLS, or of one GeoTIFF, "
                "can be cut",
                item->label, counts[has_data]);
}

// The date of a DEM's items is that of its release, which means nothing to a scene.
static bool is_undated(const char *collection, const SceneOverrides *given)
{
    StringList undated = provider_words("collections", "undated");
    bool is = list_has(&undated, collection) || (given->id && strcmp(given->id, DEM_ID) == 0);
    list_free(&undated);
    return is;
}

static SceneName name_of(const StacItem *item, const char *collection, const SceneOverrides *given)
{
    SceneName name = {0};
    int64_t time = 0;
    int64_t end = 0;
    text_format(name.satellite, SHORT_FIELD_SIZE, "%s", given->satellite ? given->satellite : "NA");
    text_format(name.sensor, SHORT_FIELD_SIZE, "%s", given->sensor ? given->sensor : "NA");
    name_keep_field(given->id ? given->id : collection, name.id, ID_SIZE);
    if (given->date ? utc_parse(given->date, &time)
                    : !is_undated(collection, given) && stac_times(item, &time, &end))
        name.day = utc_day_of(time);
    return name;
}

static ItemMosaic *mosaic_for(ItemMosaics *mosaics, const SceneName *name, const char *collection)
{
    for (ItemMosaic *mosaic = mosaics->items; mosaic < mosaics->items + mosaics->count; mosaic++)
        if (mosaic->name.day == name->day && strcmp(mosaic->collection, collection) == 0)
            return mosaic;
    ItemMosaic *mosaic = ARRAY_APPEND(mosaics->items, mosaics->count);
    char text[SCENE_TEXT_SIZE];
    *mosaic = (ItemMosaic){*name, text_copy(collection), text_copy(scene_name_format(name, text)),
                           .pieces = json_object()};
    return mosaic;
}

// It leaves the host out, so that one piece is the same from any provider.
static json_t *stamp_of(const json_t *asset)
{
    char text[FINGERPRINT_TEXT_SIZE];
    const char *checksum = member_text(asset, "file:checksum");
    char *name = stac_asset_file_name(asset);
    Fingerprint stamp = {0};
    fingerprint_add_text(&stamp, name);
    fingerprint_add_text(&stamp, checksum ? checksum : "");
    free(name);
    return json_string(fingerprint_text(stamp, text));
}

bool item_mosaics_add(ItemMosaics *mosaics, const StacItem *item, const SceneOverrides *given,
                      TileError *error)
{
    const char *id = member_text(item->json, "id");
    const char *own_collection = member_text(item->json, "collection");
    const char *collection = own_collection ? own_collection : id;
    SceneName name = name_of(item, collection, given);
    const json_t *asset = NULL;
    char *url = NULL;
    Box box;
    if (!stac_box(item, &box))
        return fail(error, "%s: has no valid bbox", item->label);
    if (!name.id[0])
        return fail(error, "%s: its collection's name has no letter or digit; give --id",
                    item->label);
    if (!find_asset(item, &asset, error) || !stac_asset_url(item, asset, &url, error))
        return false;
    ItemMosaic *mosaic = mosaic_for(mosaics, &name, collection);
    if (!mosaic->asset)
        mosaic->asset = json_deep_copy(asset);
    if (!item_values_agree(mosaic->asset, asset)) {
        free(url);
        return fail(error,
                    "%s: states another scale, offset or nodata than the rest of its collection; "
                    "cut it with another --id",
                    item->label);
    }
    json_object_set_new(mosaic->pieces, id,
                        json_pack("{ss s[ffff] so}", "href", url, "bbox", box.west, box.south,
                                  box.east, box.north, "stamp", stamp_of(asset)));
    free(url);
    return true;
}

void item_mosaics_free(ItemMosaics *mosaics)
{
    for (size_t i = 0; i < mosaics->count; i++) {
        free(mosaics->items[i].collection);
        free(mosaics->items[i].label);
        json_decref(mosaics->items[i].asset);
        json_decref(mosaics->items[i].pieces);
    }
    free(mosaics->items);
    *mosaics = (ItemMosaics){0};
}

Fingerprint item_mosaic_location(const ItemMosaic *mosaic)
{
    Fingerprint location = {0};
    fingerprint_add_text(&location, mosaic->collection);
    fingerprint_add_text(&location, mosaic->label);
    return location;
}

static Fingerprint piece_identity(const char *id, const json_t *piece)
{
    const char *stamp = member_text(piece, "stamp");
    Fingerprint identity = {0};
    fingerprint_add_text(&identity, id);
    fingerprint_add_text(&identity, stamp ? stamp : "");
    return identity;
}

Fingerprint item_mosaic_hash(const ItemMosaic *mosaic)
{
    Fingerprint hash = item_mosaic_location(mosaic);
    const char *id = NULL;
    const json_t *piece = NULL;
    json_object_foreach (mosaic->pieces, id, piece)
        hash.hash += piece_identity(id, piece).hash;
    return hash;
}

void item_mosaic_recall(const ItemMosaic *mosaic, const json_t *metadata, json_t *earlier)
{
    if (tags_equal(metadata, COLLECTION_KEY, mosaic->collection))
        json_object_update(earlier, json_object_get(metadata, ITEMS_KEY));
}

static Box box_of(const json_t *piece)
{
    Box box = {0};
    stac_box(&(StacItem){.json = (json_t *)piece}, &box);
    box.east += box.west > box.east ? 360 : 0;
    return box;
}

static bool lie_near(Box a, Box b, double reach)
{
    double between_middles = fabs(remainder((a.west + a.east - b.west - b.east) / 2, 360));
    return between_middles <= (a.east - a.west + b.east - b.west) / 2 + reach &&
           a.south <= b.north + reach && b.south <= a.north + reach;
}

static bool is_near_any(const json_t *piece, json_t *others, double reach)
{
    const char *id = NULL;
    const json_t *other = NULL;
    json_object_foreach (others, id, other)
        if (lie_near(box_of(piece), box_of(other), reach))
            return true;
    return false;
}

static void add_piece(PieceList *list, const char *id, const json_t *piece, bool is_asked)
{
    const char *href = member_text(piece, "href");
    char *url = href ? url_resolve(NULL, href) : NULL;
    if (!url)
        return;
    RemoteFile *file = remote_add(url, IMAGE_START_BYTES, false);
    remote_ask_start(file);
    *ARRAY_APPEND(list->items, list->count) =
        (PieceFile){id, remote_path(file), remote_label(file), piece_identity(id, piece), is_asked};
    free(url);
}

static bool list_pieces(const ItemMosaic *mosaic, const json_t *earlier, double cell_degrees,
                        PieceList *list, TileError *error)
{
    const char *id = NULL;
    const json_t *piece = NULL;
    json_object_foreach (mosaic->pieces, id, piece)
        add_piece(list, id, piece, true);
    double pixel_degrees = 0;
    if (list->count == 0)
        return fail(error, "none of its items has a sound address");
    if (!piece_pixel_degrees(&list->items[0], &pixel_degrees, error))
        return false;
    double reach = fmax(cell_degrees, MAX_CELL_PIXELS * pixel_degrees);
    json_object_foreach ((json_t *)earlier, id, piece)
        if (!json_object_get(mosaic->pieces, id) && is_near_any(piece, mosaic->pieces, reach))
            add_piece(list, id, piece, false);
    return true;
}

static bool describe_scene(const ItemMosaic *mosaic, const json_t *earlier, Scene *scene,
                           TileError *error)
{
    scene->name = mosaic->name;
    scene->is_plain = scene->is_mosaic = true;
    scene->location = item_mosaic_location(mosaic);
    fingerprint_add_text(&scene->identity, mosaic->collection);
    json_t *all = json_copy((json_t *)earlier);
    json_object_update(all, mosaic->pieces);
    json_t *items = json_pack("{so}", ITEMS_KEY, all);
    json_t *public = stac_without_secrets(items);
    json_object_update(scene->metadata, public);
    tags_set(scene->metadata, COLLECTION_KEY, mosaic->collection);
    json_decref(public);
    json_decref(items);
    return mosaic->name.day == 0 ||
           scene_set_time(scene, utc_start_of_day(mosaic->name.day), false, error);
}

bool item_mosaic_open(const ItemMosaic *mosaic, const json_t *earlier, double cell_degrees,
                      const PackageOptions *options, Package *package, TileError *error)
{
    *package = (Package){0};
    Scene *scene = ARRAY_APPEND(package->scenes, package->scene_count);
    scene_init(scene);
    PieceList pieces = {0};
    PieceStyle style = {0};
    SceneImage *image = scene_add_image(scene, NO_LEVEL);
    bool ok = describe_scene(mosaic, earlier, scene, error) &&
              list_pieces(mosaic, earlier, cell_degrees, &pieces, error) &&
              item_values_read(mosaic->asset, &pieces.items[0], &options->overrides, image, &style,
                               error) &&
              pieces_join(&pieces, &style, options->work_folder, image, error);
    if (style.colours)
        GDALDestroyColorTable(style.colours);
    free(pieces.items);
    if (remote_check(error) && ok)
        return true;
    package_close(package);
    return false;
}
