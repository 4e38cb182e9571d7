#include "scene/recalibrate.h"

#include <string.h>

#include "base/text.h"
#include "raster/stamp.h"
#include "scene/calibration.h"

static bool update_tags(const Sensor *sensor, const SensorBand *band, Raster *raster, bool *changed,
                        TileError *error)
{
    *changed = false;
    if (!tags_equal(raster->tags, TAG_QUANTITY, "counts"))
        return true;
    Tags *before = json_copy(raster->tags);
    if (!before)
        return fail_memory(error);
    bool ok = calibration_apply(sensor, band, tags_get(before, TAG_ACQUIRED), raster->tags, error);
    *changed = !json_equal(before, raster->tags);
    json_decref(before);
    return ok;
}

static bool update_file(const Sensor *sensor, const SensorBand *band, const WorkArea *work,
                        const char *path, TileError *error)
{
    Raster raster = {0};
    bool changed = false;
    bool ok = raster_read_header(path, &raster, error) &&
              (!band || update_tags(sensor, band, &raster, &changed, error));
    raster_free(&raster);
    if (!ok || !changed)
        return ok;
    char staged[PATH_MAX];
    ok = path_format(staged, error, "%s/%s", work->folder, path_base(path)) &&
         raster_read(path, &raster, error) && update_tags(sensor, band, &raster, &changed, error) &&
         stamp_calibration(&raster, error) && raster_write(staged, &raster, error) &&
         file_publish(staged, path, error);
    raster_free(&raster);
    return ok;
}

bool recalibrate_tile(const Archive *archive, const WorkArea *work, const TileAddress *tile,
                      TileError *error)
{
    const TileName *name = &tile->name;
    char path[PATH_MAX];
    char overview[PATH_MAX];
    if (!archive_tile_path(archive, tile->collection, name, path, error) ||
        !archive_overview_path(archive, &name->scene, name->cell.level, name->band, overview,
                               error))
        return false;
    if (strcmp(tile->collection, CUT_COLLECTION) != 0)
        return fail(error, "%s: is a product; recalibrate its cut tiles, then run tilerun again",
                    path);
    char scene[SCENE_TEXT_SIZE];
    char key[sizeof "cut " + SCENE_TEXT_SIZE];
    text_format(key, sizeof key, "cut %s", scene_name_format(&name->scene, scene));
    Sensor sensor = {0};
    ArchiveLock lock = {0};
    bool ok = sensor_find(name->scene.satellite, name->scene.sensor, &sensor, error) &&
              archive_lock(archive, key, &lock, error);
    const SensorBand *band = sensor_band(&sensor, name->band);
    ok = ok && update_file(&sensor, band, work, path, error) &&
         (!file_exists(overview) || update_file(&sensor, band, work, overview, error));
    archive_unlock(&lock);
    sensor_free(&sensor);
    return ok;
}
