#include "upkeep/tile_info.h"

#include "archive/expired.h"
#include "archive/path.h"
#include "base/file.h"
#include "base/json_support.h"
#include "plan/band_file.h"
#include "plan/provenance.h"

// Sets *tags for a product that is still as it was when it was used.
static const char *state_of_input(const Archive *archive, const char *key, const char *fingerprint,
                                  Tags **tags)
{
    char path[PATH_MAX];
    StoredFile file;
    TileError ignored;
    if (!stored_parse_key(key, &file, &ignored) || !stored_path(archive, &file, path, &ignored))
        return NULL;
    if (!file_exists(path))
        return stored_is_cut_tile(&file) && expired_exists(archive, &file.name) ? "expired"
                                                                                : "not kept";
    Tags *found = raster_read_tags(path, NULL, &ignored);
    const char *present = tags_get(found, TAG_FINGERPRINT);
    if (!present || tags_equal(found, TAG_FINGERPRINT, fingerprint)) {
        *tags = found;
        return found ? NULL : "damaged";
    }
    json_decref(found);
    return "remade since";
}

// The layers of one job share their inputs, which are listed under the first of them only.
static json_t *inputs_of(const Archive *archive, const Tags *tags, KeyMap *seen_jobs)
{
    json_t *inputs = json_array();
    const char *job = tags_get(tags, TAG_FINGERPRINT);
    if (!job || !key_map_add(seen_jobs, job))
        return inputs;
    json_t *recorded = provenance_read_tag(tags, TAG_INPUTS);
    const char *key = NULL;
    const json_t *print = NULL;
    json_object_foreach (recorded, key, print) {
        const char *fingerprint = json_is_string(print) ? json_string_value(print) : "";
        Tags *own = NULL;
        const char *state = state_of_input(archive, key, fingerprint, &own);
        json_array_append_new(inputs, json_pack("{ss ss ss? so}", "name", key, "fingerprint",
                                                fingerprint, "state", state, "inputs",
                                                inputs_of(archive, own, seen_jobs)));
        json_decref(own);
    }
    json_decref(recorded);
    return inputs;
}

json_t *tile_info_read(FreshnessCheck *check, const char *path, TileError *error)
{
    TileAddress address;
    Tags *tags = raster_read_tags(path, NULL, error);
    if (!tags || !tile_address_of(path, &address, error)) {
        json_decref(tags);
        return NULL;
    }
    char scene[SCENE_TEXT_SIZE], cell[CELL_TEXT_SIZE];
    const TileName *name = &address.name;
    KeyMap seen_jobs = {0};
    Freshness freshness = freshness_of(check, &address.archive, address.collection, name);
    bool has_reason = freshness == FRESHNESS_STALE || freshness == FRESHNESS_UNKNOWN;
    json_t *info = json_pack(
        "{so ss ss ss? ss ss ss? ss? ss? sb ss? so? so? so? so so? so}", "path",
        string_of_bytes(path), "collection", address.collection, "scene",
        scene_name_format(&name->scene, scene), "time", tags_get(tags, TAG_ACQUIRED), "cell",
        cell_format(name->cell, cell), "band", name->band, "role", tags_get(tags, TAG_ROLE),
        "quantity", tags_get(tags, TAG_QUANTITY), "units", tags_get(tags, TAG_UNITS), "provisional",
        tags_equal(tags, TAG_PROVISIONAL, "yes"), "algorithm", tags_get(tags, TAG_ALGORITHM),
        "version", provenance_read_tag(tags, TAG_ALGORITHM_VERSION), "revision",
        provenance_read_tag(tags, TAG_ALGORITHM_REVISION), "parameters",
        provenance_read_tag(tags, TAG_PARAMETERS), "stale",
        freshness == FRESHNESS_UNKNOWN ? json_null() : json_boolean(freshness == FRESHNESS_STALE),
        "reason", has_reason ? string_of_bytes(check->reason.message) : NULL, "inputs",
        inputs_of(&address.archive, tags, &seen_jobs));
    key_map_free(&seen_jobs);
    json_decref(tags);
    if (!info)
        error_set(error, "%s: its name is not UTF-8", path);
    return info;
}
