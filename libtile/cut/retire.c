#include "cut/retire.h"

#include <stdlib.h>

#include "archive/removal.h"

// A worker's cutter may be confined. The tile's note then has index/removed.c remove its products.
bool retire_tile(const CutPlan *plan, Cell cell, const char *band, TileError *error)
{
    const Cutter *cutter = plan->cutter;
    StoredFile tile = stored_cut_tile(&plan->scene->name, cell, band);
    bool exists = stored_exists(&cutter->archive, &tile);
    // The note of a tile that is gone shows that an earlier run stopped before its products went.
    if (!exists && !removal_is_noted(&cutter->archive, &tile))
        return true;
    if (exists && !stored_remove(&cutter->archive, &tile, cutter->scratch, error))
        return false;
    return orphans_remove(&cutter->archive, &plan->scene->name, cell, cutter->scratch, error) ||
           cutter->options->attempt_folder;
}

// Tiles of another raster that was given the same name stay. *left receives their number.
static bool retire_band(const CutPlan *plan, const Holdings *holdings, const Origin *origin,
                        Level level, const char *band, const CellSet *covered, size_t *left,
                        TileError *error)
{
    CellSet cells = holdings_band(holdings, level, band)->cells;
    bool ok = true;
    *left = 0;
    for (size_t i = 0; ok && i < cells.count; i++) {
        Raster tile;
        if (cell_set_has(covered, cells.cells[i]))
            continue;
        if (holdings_read_tile(plan, cells.cells[i], band, &tile) && !origin_owns(origin, &tile))
            ++*left;
        else
            ok = retire_tile(plan, cells.cells[i], band, error);
        raster_free(&tile);
    }

    return ok;
}

bool retire_uncovered(const CutPlan *plan, const Holdings *holdings, const Origin *origin,
                      TileError *error)
{
    bool ok = true;
    for (size_t band = 0; band < plan->band_count; band++) {
        for (Level level = 0; ok && level < LEVEL_COUNT; level++) {
            if (!holdings->records[level].description ||
                !georeferenced_has_level(plan->bands[band].georeferenced, level))
                continue;
            CellSet covered = {0};
            size_t left = 0;
            cut_plan_cells(plan, level, band, &covered);
            ok = retire_band(plan, holdings, origin, level, plan->bands[band].band.name, &covered,
                             &left, error);
            free(covered.cells);
        }
    }
    return ok;
}

static bool retire_lost_band(const CutPlan *plan, const Holdings *holdings, const Origin *origin,
                             Level level, const char *band, TileError *error)
{
    const Cutter *cutter = plan->cutter;
    StoredFile overview = stored_overview(&plan->scene->name, level, band);
    size_t left = 0;
    if (!retire_band(plan, holdings, origin, level, band, &(CellSet){0}, &left, error))
        return false;
    return left > 0 || stored_remove(&cutter->archive, &overview, cutter->scratch, error);
}

bool retire_lost_bands(const CutPlan *plan, const Holdings *holdings, const Origin *origin,
                       TileError *error)
{
    for (size_t i = plan->cell_count; plan->scene->is_plain && i < plan->job_count; i++) {
        Level level = plan->jobs[i].cell.level;
        const SceneRecord *record = &holdings->records[level];
        for (size_t at = 0; at < record->band_count; at++)
            if (!scene_has_band(plan->scene, record->bands[at].name) &&
                !retire_lost_band(plan, holdings, origin, level, record->bands[at].name, error))
                return false;
    }
    return true;
}
