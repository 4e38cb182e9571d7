#include "cut/ancillary_view.h"

#include <gdal_utils.h>
#include <string.h>

#include "archive/ancillary.h"
#include "archive/record.h"
#include "archive/stored.h"
#include "base/file.h"
#include "base/text.h"
#include "scene/gdal_support.h"

enum { GRID_SIDE = 10000 };

static bool prefer_nir(const Archive *archive, TileName *name, TileError *error)
{
    SceneRecord record;
    if (!scene_record_read(archive, &name->scene, name->cell.level, &record, error))
        return false;
    for (size_t i = 0; i < record.band_count; i++)
        if (strcmp(record.bands[i].role, "nir") == 0)
            text_format(name->band, sizeof name->band, "%s", record.bands[i].name);
    scene_record_free(&record);
    return true;
}

// GDAL would read a damaged tile without a word, so each is checked here.
static bool list_tiles(const Archive *archive, TileName name, TileGrid grid, StringList *paths,
                       TileError *error)
{
    CellSet cells = cells_around_grid(grid, name.cell.level, level_pixel_degrees(name.cell.level));
    for (size_t i = 0; i < cells.count; i++) {
        char path[PATH_MAX];
        name.cell = cells.cells[i];
        if (stored_tile_path(archive, CUT_COLLECTION, &name, path, error) && file_exists(path))
            list_add(paths, path);
    }
    free(cells.cells);
    bool ok = true;
    for (size_t i = 0; ok && i < paths->count; i++)
        ok = raster_verify(paths->items[i], error);
    return ok;
}

static GDALDatasetH join_tiles(const StringList *paths, const char *path, char **arguments)
{
    GDALBuildVRTOptions *options = GDALBuildVRTOptionsNew(arguments, NULL);
    GDALDatasetH view = GDALBuildVRT(path, (int)paths->count, NULL,
                                     (const char *const *)paths->items, options, NULL);
    GDALBuildVRTOptionsFree(options);
    return view;
}

// If no tile has a nodata value or a mask, a cell without a tile reads as valid zeros.
static bool hides_gaps(GDALDatasetH view, size_t tile_count)
{
    size_t cell_count = (size_t)(GDALGetRasterXSize(view) / TILE_SIZE) *
                        (size_t)(GDALGetRasterYSize(view) / TILE_SIZE);
    return tile_count < cell_count && GDALGetMaskFlags(GDALGetRasterBand(view, 1)) == GMF_ALL_VALID;
}

static bool write_view(const StringList *paths, const char *path, TileError *error)
{
    GDALDatasetH view = join_tiles(paths, path, NULL);
    if (view && hides_gaps(view, paths->count)) {
        GDALClose(view);
        view = join_tiles(paths, path, (char *[]){"-addalpha", NULL});
    }
    if (!view)
        return fail_gdal(error, paths->items[0], "cannot be joined with its neighbours");
    Raster first;
    bool ok = raster_read_header(paths->items[0], &first, error);
    if (ok && tags_get(first.tags, TAG_UNITS))
        GDALSetRasterUnitType(GDALGetRasterBand(view, 1), tags_get(first.tags, TAG_UNITS));
    raster_free(&first);
    GDALClose(view);
    return ok;
}

bool ancillary_view_write(const Cutter *cutter, const char *id, Box box, int day,
                          char path[PATH_MAX], TileError *error)
{
    TileGrid grid = {GRID_SIDE,
                     GRID_SIDE,
                     box.west,
                     box.north,
                     (box.east - box.west) / GRID_SIDE,
                     (box.north - box.south) / GRID_SIDE};
    AncillaryQuery query = {id, grid, .day = day, .is_optional = true};
    TileName name = {.cell.level = NO_LEVEL};
    *path = '\0';
    if (cutter->has_archive && !ancillary_look_up(&cutter->archive, NULL, &query, &name, error))
        return false;
    if (name.cell.level == NO_LEVEL)
        return true;
    char text[FINGERPRINT_TEXT_SIZE];
    Fingerprint place = {0};
    fingerprint_add(&place, &box, sizeof box);
    StringList paths = {0};
    bool ok = prefer_nir(&cutter->archive, &name, error) &&
              list_tiles(&cutter->archive, name, grid, &paths, error);
    if (ok && paths.count > 0)
        ok = path_format(path, error, "%s/%s-%s.vrt", cutter->scratch, id,
                         fingerprint_text(place, text)) &&
             write_view(&paths, path, error);
    list_free(&paths);
    return ok;
}
