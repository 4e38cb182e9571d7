#include "upkeep/remover.h"

#include <string.h>

#include "archive/expired.h"
#include "archive/scene_lock.h"
#include "archive/withdrawn.h"
#include "base/fingerprint.h"
#include "base/report.h"
#include "plan/band_file.h"
#include "plan/inventory.h"

bool remover_open(Remover *remover, TileError *error)
{
    return remover->is_dry_run || work_area_open(&remover->archive, &remover->work, error);
}

void remover_close(Remover *remover)
{
    work_area_close(&remover->work);
    key_map_free(&remover->withdrawn);
}

bool remover_remove(Remover *remover, const StoredFile *file, TileError *error)
{
    char path[PATH_MAX];
    if (!remover->is_dry_run)
        return stored_remove(&remover->archive, file, remover->work.folder, error);
    if (stored_exists(&remover->archive, file) && stored_path(&remover->archive, file, path, error))
        report_result(path);
    return true;
}

static bool replace_by_header(Remover *remover, const StoredFile *tile, TileError *error)
{
    if (!stored_exists(&remover->archive, tile))
        return true;
    Subject subject = {&remover->archive, tile->name.scene, tile->name.cell, false};
    SceneInventory inventory = {0};
    const KnownBands *bands = inventory_bands(&inventory, &subject, error);
    bool ok = bands != NULL;
    for (size_t i = 0; ok && i < bands->count; i++) {
        const KnownBand *band = &bands->items[i];
        Fingerprint content;
        if (strcmp(band->name, tile->name.band) == 0)
            ok = known_band_content(&subject, band, &content, error) &&
                 expired_replace_tile(&remover->archive, &tile->name, band->tags, content,
                                      remover->work.folder, error);
    }
    inventory_close(&inventory);
    return ok;
}

// The scene's lock keeps a cutter from replacing the tile after its header has been read.
bool remover_expire(Remover *remover, const StoredFile *tile, TileError *error)
{
    if (remover->is_dry_run || !stored_is_cut_tile(tile) ||
        scene_is_withdrawn(&remover->archive, &tile->name.scene))
        return remover_remove(remover, tile, error);
    SceneLock lock;
    if (!scene_lock(&remover->archive, &tile->name.scene, NULL, &lock, error))
        return false;
    bool ok = replace_by_header(remover, tile, error);
    scene_unlock(&lock);
    return ok;
}

bool remover_readmit(Remover *remover, const SceneName *scene, TileError *error)
{
    char name[SCENE_TEXT_SIZE];
    bool is_withdrawn = false;
    if (!withdrawn_look_up(&remover->archive, scene, &is_withdrawn, error))
        return false;
    if (!is_withdrawn)
        return fail(error, "%s: is not withdrawn; tileremove --list shows those that are",
                    scene_name_format(scene, name));
    return remover->is_dry_run ||
           withdrawn_unmark(&remover->archive, scene, remover->work.folder, error);
}
