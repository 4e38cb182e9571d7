// A mosaic as a VRT, which holds no pixels but names the tiles.
#include <math.h>
#include <stdlib.h>

#include "base/report.h"
#include "base/text_buffer.h"
#include "mosaic/plan.h"
#include "region/shapes.h"
#include "warp/rect.h"

enum { BYTE_VALUES = 256 };

static const Rect WHOLE_TILE = {0, 0, TILE_SIZE, TILE_SIZE};

// GDAL before 3.7 reads signed bytes as unsigned ones.
static bool reads_as_unsigned(const MosaicTile *entry)
{
    return entry->type == SAMPLE_INT8 && GDAL_VERSION_NUM < GDAL_COMPUTE_VERSION(3, 7, 0);
}

static void print_values(TextBuffer *xml, const MosaicBands *mosaic_bands, const MosaicTile *entry)
{
    bool wraps = reads_as_unsigned(entry);
    double scale = mosaic_bands->bands[entry->band].is_rescaled ? entry->scale : 1;
    double offset = mosaic_bands->bands[entry->band].is_rescaled ? entry->offset : 0;
    buffer_add(xml, "<SourceBand>1</SourceBand>");
    if (entry->has_nodata)
        buffer_add(xml, "<NODATA>%.21Lg</NODATA>",
                   entry->nodata + (wraps && entry->nodata < 0 ? BYTE_VALUES : 0));
    else
        buffer_add(xml, "<UseMaskBand>true</UseMaskBand>");
    // Another GDAL may read the file, so this table serves both ways of reading.
    double min = offset + scale * INT8_MIN;
    if (entry->type == SAMPLE_INT8)
        buffer_add(xml, "<LUT>-128:%.17g,0:%.17g,127:%.17g,128:%.17g,255:%.17g</LUT>", min, offset,
                   offset + scale * INT8_MAX, min, offset - scale);
    else if (scale != 1 || offset != 0)
        buffer_add(xml, "<ScaleOffset>%.17g</ScaleOffset><ScaleRatio>%.17g</ScaleRatio>", offset,
                   scale);
}

static void open_source(TextBuffer *xml, const char *path)
{
    char *escaped = CPLEscapeString(path, -1, CPLES_XML);
    buffer_add(xml, "<ComplexSource><SourceFilename relativeToVRT='0'>%s</SourceFilename>",
               escaped);
    CPLFree(escaped);
}

static void close_source(TextBuffer *xml, Rect from, Rect to)
{
    buffer_add(xml,
               "<SrcRect xOff='%d' yOff='%d' xSize='%d' ySize='%d'/>"
               "<DstRect xOff='%d' yOff='%d' xSize='%d' ySize='%d'/></ComplexSource>",
               from.left, from.top, from.width, from.height, to.left, to.top, to.width, to.height);
}

// Closes the source, and frees its text.
static bool add_source(GDALRasterBandH band, TextBuffer *xml, Rect from, Rect to)
{
    close_source(xml, from, to);
    bool ok = GDALSetMetadataItem(band, "source", xml->text, "new_vrt_sources") == CE_None;
    free(xml->text);
    return ok;
}

// Adds the source wherever the cell shows in the frame, and frees its text.
static bool add_to_cell(const MosaicPlan *plan, GDALRasterBandH band, Cell cell, TextBuffer *xml)
{
    Patch patches[2];
    bool ok = true;
    for (int i = frame_patches(&plan->frame, cell, patches); ok && i-- > 0;) {
        Patch at = patches[i];
        TextBuffer copy = {0};
        buffer_add_bytes(&copy, xml->text, xml->length);
        ok = add_source(band, &copy, (Rect){at.column, at.row, at.width, at.height},
                        (Rect){at.frame_column, at.frame_row, at.width, at.height});
    }
    free(xml->text);
    return ok;
}

// GDAL starts a band of 64-bit integers from zeros, whatever its nodata. A source that is scaled by
// zero paints its offset.
static bool add_backgrounds(const MosaicPlan *plan, GDALDatasetH dataset)
{
    const MosaicBands *mosaic_bands = &plan->mosaic_bands;
    bool is_wide = mosaic_bands->type == SAMPLE_INT64 || mosaic_bands->type == SAMPLE_UINT64;
    if (!is_wide || !mosaic_bands->has_nodata || mosaic_bands->nodata == 0)
        return true;
    Rect whole = {0, 0, GDALGetRasterXSize(dataset), GDALGetRasterYSize(dataset)};
    bool ok = true;
    for (int i = 1; ok && i <= (int)mosaic_bands->band_count; i++) {
        TextBuffer xml = {0};
        open_source(&xml, mosaic_bands->tiles->tile->path);
        buffer_add(&xml,
                   "<SourceBand>1</SourceBand><ScaleOffset>%.21Lg</ScaleOffset>"
                   "<ScaleRatio>0</ScaleRatio>",
                   mosaic_bands->nodata);
        ok = add_source(GDALGetRasterBand(dataset, i), &xml, WHOLE_TILE, whole);
    }
    return ok;
}

// Later sources cover earlier ones, so the tiles go in from the bottom up.
static bool add_values(const MosaicPlan *plan, GDALDatasetH dataset)
{
    const MosaicBands *mosaic_bands = &plan->mosaic_bands;
    bool ok = add_backgrounds(plan, dataset);
    for (size_t i = mosaic_bands->tile_count; ok && i-- > 0;) {
        const MosaicTile *entry = &mosaic_bands->tiles[i];
        TextBuffer xml = {0};
        open_source(&xml, entry->tile->path);
        print_values(&xml, mosaic_bands, entry);
        ok = add_to_cell(plan, GDALGetRasterBand(dataset, (int)entry->band + 1),
                         entry->tile->name.cell, &xml);
    }
    return ok;
}

static void open_mask_source(TextBuffer *xml, const MosaicTile *entry)
{
    open_source(xml, entry->tile->path);
    buffer_add(xml, "<SourceBand>mask,1</SourceBand><NODATA>0</NODATA>");
}

// Gives each band a mask that is valid where any of its tiles is.
static bool add_band_masks(const MosaicPlan *plan, GDALDatasetH dataset)
{
    const MosaicBands *mosaic_bands = &plan->mosaic_bands;
    bool ok = true;
    for (int i = 1; ok && i <= (int)mosaic_bands->band_count; i++)
        ok = GDALCreateMaskBand(GDALGetRasterBand(dataset, i),
                                mosaic_bands->band_count == 1 ? GMF_PER_DATASET : 0) == CE_None;
    for (size_t i = mosaic_bands->tile_count; ok && i-- > 0;) {
        const MosaicTile *entry = &mosaic_bands->tiles[i];
        TextBuffer xml = {0};
        open_mask_source(&xml, entry);
        ok = add_to_cell(plan, GDALGetMaskBand(GDALGetRasterBand(dataset, (int)entry->band + 1)),
                         entry->tile->name.cell, &xml);
    }
    return ok;
}

// Returns the text of a VRT that is valid where any of the tiles is. The caller frees it.
static char *union_of_masks(const MosaicTile *first, const MosaicTile *end)
{
    TextBuffer xml = {0};
    buffer_add(&xml,
               "<VRTDataset rasterXSize='%d' rasterYSize='%d'>"
               "<VRTRasterBand dataType='Byte' band='1'>",
               TILE_SIZE, TILE_SIZE);
    for (const MosaicTile *entry = first; entry < end; entry++) {
        open_mask_source(&xml, entry);
        close_source(&xml, WHOLE_TILE, WHOLE_TILE);
    }
    buffer_add(&xml, "</VRTRasterBand></VRTDataset>");
    return buffer_take(&xml);
}

// The first band marks its valid pixels, and each of the others clears its invalid ones.
static bool add_cell_to_shared_mask(const MosaicPlan *plan, const MosaicTile *first,
                                    const MosaicTile *end, GDALRasterBandH mask)
{
    const MosaicTile *next = first;
    bool ok = true;
    for (size_t band = 0; ok && band < plan->mosaic_bands.band_count; band++) {
        const MosaicTile *top = next;
        while (next < end && next->band == band)
            next++;
        char *own = union_of_masks(top, next);
        TextBuffer xml = {0};
        open_source(&xml, own);
        free(own);
        buffer_add(&xml, "<SourceBand>1</SourceBand><NODATA>%d</NODATA>",
                   band == 0 ? 0 : UINT8_MAX);
        ok = add_to_cell(plan, mask, first->tile->name.cell, &xml);
    }
    return ok;
}

// GDAL's warper heeds only a mask that all the bands share. It is valid where every band is.
static bool add_shared_mask(const MosaicPlan *plan, GDALDatasetH dataset)
{
    const MosaicBands *mosaic_bands = &plan->mosaic_bands;
    bool ok = GDALCreateDatasetMaskBand(dataset, GMF_PER_DATASET) == CE_None;
    for (size_t first = 0, end; ok && first < mosaic_bands->tile_count; first = end) {
        end = mosaic_bands_cell_end(mosaic_bands, first);
        ok = add_cell_to_shared_mask(plan, mosaic_bands->tiles + first, mosaic_bands->tiles + end,
                                     GDALGetMaskBand(GDALGetRasterBand(dataset, 1)));
    }
    return ok;
}

static bool add_masks(const MosaicPlan *plan, GDALDatasetH dataset, bool is_warped)
{
    if (plan->mosaic_bands.has_nodata)
        return true;
    return is_warped && plan->mosaic_bands.band_count > 1 ? add_shared_mask(plan, dataset)
                                                          : add_band_masks(plan, dataset);
}

static void print_ring(TextBuffer *wkt, const Outline *ring, double shift, const double *terms)
{
    // A ring around a pole is closed by way of the pole.
    Point first = ring->points[0];
    Point last = ring->points[ring->count - 1];
    Point closing[] = {{last.longitude, ring->pole}, {first.longitude, ring->pole}, first};
    size_t count = ring->count + (ring->pole ? COUNT_OF(closing) : 0);
    for (size_t i = 0; i < count; i++) {
        Point point = i < ring->count ? ring->points[i] : closing[i - ring->count];
        point = i + 1 == count ? first : point;
        buffer_add(wkt, "%c%.12g %.12g", i ? ',' : '(',
                   (point.longitude + shift - terms[0]) / terms[1],
                   (point.latitude - terms[3]) / terms[5]);
    }
    buffer_add(wkt, ")");
}

// Prints the polygon at each whole turn that brings it into the frame.
static void print_polygons(TextBuffer *wkt, const MosaicFrame *frame, const Shape *shape,
                           size_t *printed)
{
    double terms[GEOTRANSFORM_TERMS];
    frame_geotransform(frame, terms);
    double east = terms[0] + terms[1] * (double)frame_width(frame);
    Box outer = shape->outlines->extent;
    for (int turn = (int)ceil((terms[0] - outer.east) / FULL_TURN);
         outer.west + turn * FULL_TURN < east; turn++) {
        buffer_add(wkt, "%s", (*printed)++ ? "," : "");
        for (size_t i = 0; i < shape->count; i++) {
            Box ring = shape->outlines[i].extent;
            double to_outer =
                rint((outer.west + outer.east - ring.west - ring.east) / 2 / FULL_TURN);
            buffer_add(wkt, "%s", i ? "," : "(");
            print_ring(wkt, &shape->outlines[i], (turn + to_outer) * FULL_TURN, terms);
        }
        buffer_add(wkt, ")");
    }
}

// The warp option that clips to the region, in the frame's pixels. The caller frees it.
static char *cutline_option(const MosaicPlan *plan)
{
    const Region *region = plan->request->region;
    size_t printed = 0;
    TextBuffer *wkt = &(TextBuffer){0};
    buffer_add(wkt, "CUTLINE=MULTIPOLYGON(");
    for (const Feature *at = region->features; at < region->features + region->count; at++)
        for (size_t i = 0; i < at->count; i++)
            if (at->shapes[i].is_area)
                print_polygons(wkt, &plan->frame, &at->shapes[i], &printed);
    buffer_add(wkt, ")");
    return buffer_take(wkt);
}

// The plain mosaic's text stands in for a file name, so that the result is still one file.
static bool write_warped(const MosaicPlan *plan, GDALDatasetH plain, const char *path,
                         TileError *error)
{
    char *cutline = plan->request->region ? cutline_option(plan) : NULL;

    char *extra[] = {"-of", "VRT", cutline ? "-wo" : NULL, cutline, NULL};
    GDALDatasetH source = GDALOpen(GDALGetMetadata(plain, "xml:VRT")[0], GA_ReadOnly);
    GDALDatasetH warped = NULL;
    bool ok =
        source ? target_warp(plan, source, path, extra, &warped, error) : fail_output(plan, error);
    if (ok) {
        dataset_describe(&plan->mosaic_bands, warped);
        ok = dataset_finish(plan, warped, true, error);
    }
    if (source)
        GDALClose(source);
    free(cutline);
    return ok;
}

// A VRT's source can leave out only one value.
static bool has_stray_value(const Raster *raster)
{
    bool nan_is_nodata = !raster->has_nodata || isnan(raster->nodata);
    size_t count = SAMPLE_TRAITS[raster->type].is_float ? raster_pixel_count(raster) : 0;
    for (size_t i = 0; i < count; i++) {
        double value = raster->type == SAMPLE_FLOAT32 ? ((const float *)raster->pixels)[i]
                                                      : ((const double *)raster->pixels)[i];
        if (isnan(value) ? !nan_is_nodata
                         : isinf(value) && !(raster->has_nodata && value == raster->nodata))
            return true;
    }
    return false;
}

static bool check_tile(const MosaicPlan *plan, size_t index, TileError *error)
{
    const MosaicBands *mosaic_bands = &plan->mosaic_bands;
    const MosaicTile *entry = &mosaic_bands->tiles[index];
    bool hides_another = index + 1 < mosaic_bands->tile_count && entry[1].band == entry->band &&
                         cell_compare(entry[1].tile->name.cell, entry->tile->name.cell) == 0;
    Raster raster;
    if (!listed_tile_read(entry->tile, 0, TILE_SIZE, &raster, error))
        return false;
    bool spreads = (hides_another || target_blends(plan)) && has_stray_value(&raster);
    raster_free(&raster);
    return !spreads ||
           fail(error,
                "%s: holds values that are not finite, which a VRT would spread; write a .tif",
                entry->tile->path);
}

// GDAL will read the tiles without regard to their checksums, so they are checked here.
static bool check_tiles(const MosaicPlan *plan, TileError *error)
{
    size_t count = plan->mosaic_bands.tile_count;
    size_t first_failure = count;
#pragma omp parallel for schedule(dynamic) num_threads(plan->request->jobs)
    for (size_t i = 0; i < count; i++) {
        TileError own;
        report_progress("checking tiles", i, count);
        if (check_tile(plan, i, &own))
            continue;
#pragma omp critical(failure)
        if (i < first_failure) {
            first_failure = i;
            *error = own;
        }
    }
    return first_failure == count;
}

bool virtual_write(const MosaicPlan *plan, const char *path, TileError *error)
{
    if (!check_tiles(plan, error))
        return false;
    bool is_warped = plan->target.is_needed || plan->request->region;
    GDALDatasetH plain = NULL;
    if (!dataset_create(plan, "VRT", is_warped ? "" : path, NULL, &plain, error))
        return false;
    bool ok =
        (add_values(plan, plain) && add_masks(plan, plain, is_warped)) || fail_output(plan, error);
    if (ok && is_warped)
        ok = write_warped(plan, plain, path, error);
    else if (ok)
        dataset_describe(&plan->mosaic_bands, plain);
    return dataset_finish(plan, plain, ok, error);
}
