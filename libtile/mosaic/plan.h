// A mosaic that is planned, and the steps that make it.
#ifndef MOSAIC_PLAN_H
#define MOSAIC_PLAN_H

#include <cpl_string.h>

#include "mosaic/bands.h"
#include "mosaic/frame.h"
#include "mosaic/staging.h"
#include "scene/gdal_support.h"

// The output's grid, when it is not the frame's.
typedef struct {
    bool is_needed;
    Box bounds; // in the units of its CRS, as is the resolution
    double resolution;
    double coarsening; // the frame's pixels along one of its own
} OutputGrid;

typedef struct {
    const MosaicRequest *request;
    MosaicBands mosaic_bands;
    MosaicFrame frame;
    OutputGrid target;
    Staging staging;
} MosaicPlan;

#define fail_output(plan, error) fail_gdal(error, (plan)->request->output, "cannot be written")

#define fail_staged(plan, error) fail_errno(error, "%s: cannot be written", (plan)->request->output)

// dataset.c

GDALDataType gdal_type_of(SampleType type);

// An empty dataset on the frame, with the mosaic's bands, type and nodata.
MUST_CHECK bool dataset_create(const MosaicPlan *plan, const char *driver, const char *path,
                               CSLConstList options, GDALDatasetH *dataset, TileError *error);

// The same with another size, from the same corner.
MUST_CHECK bool dataset_create_sized(const MosaicPlan *plan, const char *driver, const char *path,
                                     int width, int height, CSLConstList options,
                                     GDALDatasetH *dataset, TileError *error);

// Sets what gives the values their meaning: names, scales, units, palette and metadata.
void dataset_describe(const MosaicBands *mosaic_bands, GDALDatasetH dataset);

// Closes it, if not NULL. Passes on an earlier failure, or fails if GDAL has met an error.
MUST_CHECK bool dataset_finish(const MosaicPlan *plan, GDALDatasetH dataset, bool ok,
                               TileError *error);

// A GDALProgressFunc whose argument names the work.
int dataset_progress(double share, const char *message, void *what);

// paint.c

struct MosaicCanvas;

// Paints the tiles on a canvas of the frame. *is_full tells whether every pixel is valid.
MUST_CHECK bool paint_tiles(const struct MosaicCanvas *canvas, bool *is_full, TileError *error);

// virtual.c

// Checks the tiles, and writes a VRT that refers to them.
MUST_CHECK bool virtual_write(const MosaicPlan *plan, const char *path, TileError *error);

// target.c

// Sets the target, and reduces the frame of a quick-look to suit it.
MUST_CHECK bool target_plan(MosaicPlan *plan, TileError *error);

// The output's size in pixels, which may be absurd until it has been checked.
double target_width(const MosaicPlan *plan);
double target_height(const MosaicPlan *plan);

// Gives a dataset the target's CRS, corner and resolution.
void target_place(const MosaicPlan *plan, GDALDatasetH dataset);

// GDAL silently drops what a format cannot record of a CRS. So after --crs, give this the CRS that
// was read back from the file, or NULL if it has none.
MUST_CHECK bool target_check_stored_crs(const MosaicPlan *plan, OGRSpatialReferenceH stored,
                                        TileError *error);

// The method that was asked for, or else the default for this mosaic.
MosaicMethod target_method(const MosaicPlan *plan);

// Tells whether pixels may be averaged when the band is shrunk. A band of NULL stands for them all.
bool target_may_average(const MosaicPlan *plan, const MosaicBand *band);

// Tells whether warping to the target mixes the values of several pixels.
bool target_blends(const MosaicPlan *plan);

// Warps a dataset of the frame to the target. Without nodata, the result gains an alpha band.
// `extra` are further arguments for gdalwarp.
MUST_CHECK bool target_warp(const MosaicPlan *plan, GDALDatasetH source, const char *path,
                            CSLConstList extra, GDALDatasetH *warped, TileError *error);

// cube.c

// Writes the dataset, which is described, as netCDF by the CF conventions.
MUST_CHECK bool cube_write(const MosaicPlan *plan, GDALDatasetH source, const char *path,
                           TileError *error);

// quicklook.c

MUST_CHECK bool quicklook_write(const MosaicPlan *plan, GDALDatasetH source, const char *path,
                                TileError *error);

#endif
