// All that one scene's cut will write.
#ifndef CUT_PLAN_H
#define CUT_PLAN_H

#include "base/error.h"
#include "cut/georeferenced.h"
#include "grid/cell_set.h"

enum { OVERVIEW_MAX_SIDE = 1024 };

// Raised whenever the same package and options come to give other tiles; see earlier.h.
enum { CUT_REVISION = 2 };

// How the archive's tiles of a band were cut at one level, if more are to be cut alike.
typedef struct {
    int revision; // of the cutter; 0 if the present defaults apply
    Resampling resampling;
} RecordedCut;

typedef struct {
    SceneBand band; // with a nodata value that its type holds, or none
    const GeoreferencedImage *georeferenced;
    SampleType type;
    uint16_t *palette;
    int alpha_number; // 0 if none
    RecordedCut recorded[LEVEL_COUNT];
    Fingerprint adopted[LEVEL_COUNT]; // 0, or the fingerprint of its pixels; see other_route.h
} CutBand;

typedef enum {
    FILE_UNWANTED, // the band has nothing there
    FILE_WANTED,
    FILE_STAGED, // whole, in the work area
    FILE_EMPTY,  // no pixel is valid
    FILE_IN_PLACE,
} FileState;

// The files of all the bands on one grid: a cell's tiles, or a level's overviews.
typedef struct {
    Cell cell; // for overviews, only the level is set
    bool is_overview;
    Grid grid;
    double order;
    uint8_t *states;     // a FileState for each band
    bool is_handed_over; // see handover.h
    bool is_finished;
} CellJob;

typedef struct {
    Cutter *cutter;
    const Scene *scene;
    char name[SCENE_TEXT_SIZE];
    GeoreferencedImage *images; // one for each of the scene's
    CutBand *bands;             // those selected, image by image
    size_t band_count;
    CellJob *jobs; // cells, in the order that reads the source best; then overviews
    size_t cell_count, job_count;
    bool is_held; // it is made from what the archive holds, and borrows its images' parts
} CutPlan;

// The caller frees the plan whatever the result.
MUST_CHECK bool cut_plan_make(Cutter *cutter, const Scene *scene, CutPlan *plan, TileError *error);
void cut_plan_free(CutPlan *plan);

// The steps by which a plan gets its jobs: a call for each level, with a set of cells for each
// band, and then one to finish.
MUST_CHECK bool cut_plan_add_cells(CutPlan *plan, const CellSet *const *cells_of_band,
                                   TileError *error);
MUST_CHECK bool cut_plan_finish(CutPlan *plan, TileError *error);

void cut_plan_drop_level(CutPlan *plan, Level level);

// The position of a band in the plan, or -1.
int cut_plan_find_band(const CutPlan *plan, const char *name);

// The job for a level's overviews, or NULL if the plan has no cell at that level.
CellJob *cut_plan_overview(const CutPlan *plan, Level level);

// Adds the cells of a level in which the band has a file to make or keep. The set is settled.
void cut_plan_cells(const CutPlan *plan, Level level, size_t band, CellSet *cells);

bool cut_plan_uses_terrain(const CutPlan *plan);

// Tells whether no cell of the scene is left out.
bool cut_plan_is_everywhere(const CutPlan *plan);

Resampling cut_plan_resampling(const CutPlan *plan, const CutBand *band, Level level);

// The path of a cut tile of the plan's scene, whose band need not be in the plan.
MUST_CHECK bool cut_plan_tile_path(const CutPlan *plan, Cell cell, const char *band,
                                   char path[PATH_MAX], TileError *error);

MUST_CHECK bool cut_plan_final_path(const CutPlan *plan, const CellJob *job, size_t band,
                                    char path[PATH_MAX], TileError *error);
MUST_CHECK bool cut_plan_staged_path(const CutPlan *plan, const CellJob *job, size_t band,
                                     char path[PATH_MAX], TileError *error);

#endif
