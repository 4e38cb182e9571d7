#include "scene/pieces.h"

#include <cpl_string.h>
#include <math.h>
#include <ogr_srs_api.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/array.h"
#include "base/memory.h"
#include "base/text.h"
#include "base/text_buffer.h"

// Pieces share a grid if their pixels line up to within one of these steps.
enum { PHASE_STEPS = 1000, MAX_SIDE = 1 << 30 };

// Near the poles a degree of longitude is short, so a projected pixel may span many.
static const double MAX_DEGREES_PER_METRE = 1 / 20000.0;

typedef struct {
    const PieceFile *file;
    char *lattice; // equal for pieces that share a grid
    char *crs;
    double grid[IMAGE_GRID_TERMS];
    int width, height;
    bool has_own_nodata;
    SampleValue nodata;
    Fingerprint scaling;
} PlacedPiece;

static bool read_grid(GDALDatasetH dataset, const char *label, double *grid, TileError *error)
{
    return (GDALGetGeoTransform(dataset, grid) == CE_None && GDALGetSpatialRef(dataset) &&
            grid[1] > 0 && grid[5] < 0 && grid[2] == 0 && grid[4] == 0 &&
            isfinite(grid[0] / grid[1] + grid[3] / grid[5])) ||
           fail(error, "%s: has no map grid with north up; fetch it, and cut it as a file", label);
}

bool piece_pixel_degrees(const PieceFile *piece, double *degrees, TileError *error)
{
    GDALDatasetH dataset = NULL;
    double grid[IMAGE_GRID_TERMS];
    if (!gdal_open_raster(piece->path, piece->label, &dataset, error))
        return false;
    bool ok = read_grid(dataset, piece->label, grid, error);
    if (ok)
        *degrees =
            -grid[5] * (OSRIsGeographic(GDALGetSpatialRef(dataset)) ? 1 : MAX_DEGREES_PER_METRE);
    GDALClose(dataset);
    return ok;
}

static long phase_of(double origin, double step)
{
    return lround((origin / step - floor(origin / step)) * PHASE_STEPS) % PHASE_STEPS;
}

static Fingerprint scaling_of(GDALDatasetH dataset)
{
    Fingerprint print = {0};
    for (int number = 1; number <= GDALGetRasterCount(dataset); number++) {
        GDALRasterBandH band = GDALGetRasterBand(dataset, number);
        const double terms[] = {GDALGetRasterScale(band, NULL), GDALGetRasterOffset(band, NULL)};
        fingerprint_add(&print, terms, sizeof terms);
    }
    return print;
}

static bool place_piece(const PieceStyle *style, PlacedPiece *piece, TileError *error)
{
    GDALDatasetH dataset = NULL;
    const double *grid = piece->grid;
    if (!gdal_open_raster(piece->file->path, piece->file->label, &dataset, error))
        return false;
    bool ok = read_grid(dataset, piece->file->label, piece->grid, error) &&
              ((GDALGetRasterCount(dataset) == style->band_count &&
                GDALGetRasterDataType(GDALGetRasterBand(dataset, 1)) == style->type) ||
               fail(error,
                    "%s: has other bands than the rest of its collection; cut it with "
                    "another --id",
                    piece->file->label));
    if (ok) {
        piece->width = GDALGetRasterXSize(dataset);
        piece->height = GDALGetRasterYSize(dataset);
        piece->has_own_nodata =
            !style->is_nodata_given && gdal_nodata(GDALGetRasterBand(dataset, 1), &piece->nodata);
        piece->scaling = scaling_of(dataset);
        piece->crs = CPLEscapeString(GDALGetProjectionRef(dataset), -1, CPLES_XML);
        piece->lattice =
            text_new("%.9e %.9e %ld %ld %s", grid[1], -grid[5], phase_of(grid[0], grid[1]),
                     phase_of(grid[3], grid[5]), piece->crs);
    }
    GDALClose(dataset);
    return ok;
}

static int compare_pieces(const void *first, const void *second)
{
    const PlacedPiece *a = first;
    const PlacedPiece *b = second;
    int order = strcmp(a->lattice, b->lattice);
    return order ? order : strcmp(a->file->id, b->file->id);
}

static bool lay_out(const PlacedPiece *pieces, size_t count, ImagePart *part, TileError *error)
{
    double *grid = part->geotransform;
    memcpy(grid, pieces[0].grid, sizeof pieces[0].grid);
    for (size_t i = 1; i < count; i++) {
        grid[0] = fmin(grid[0], pieces[i].grid[0]);
        grid[3] = fmax(grid[3], pieces[i].grid[3]);
    }
    for (const PlacedPiece *piece = pieces; piece < pieces + count; piece++) {
        double left = round((piece->grid[0] - grid[0]) / grid[1]);
        double top = round((piece->grid[3] - grid[3]) / grid[5]);
        if (left + piece->width > MAX_SIDE || top + piece->height > MAX_SIDE)
            return fail(error, "%s: lies too far from the other items", piece->file->label);
        *ARRAY_APPEND(part->pieces, part->piece_count) =
            (ImagePiece){piece->file->path,    (int)left,     (int)top,
                         piece->width,         piece->height, piece->file->identity,
                         piece->file->is_asked};
        part->width = MAX(part->width, (int)left + piece->width);
        part->height = MAX(part->height, (int)top + piece->height);
    }
    return true;
}

// `band` is a number, or "mask,1". `nodata` is NULL if every pixel is copied.
static void add_source(TextBuffer *xml, const ImagePiece *piece, const char *band,
                       const SampleValue *nodata)
{
    const char *kind = nodata ? "ComplexSource" : "SimpleSource";
    buffer_add(xml,
               "<%s><SourceFilename shared='0'>%s</SourceFilename><SourceBand>%s</SourceBand>"
               "<SrcRect xOff='0' yOff='0' xSize='%d' ySize='%d'/>"
               "<DstRect xOff='%d' yOff='%d' xSize='%d' ySize='%d'/>",
               kind, piece->path, band, piece->width, piece->height, piece->left, piece->top,
               piece->width, piece->height);
    if (nodata)
        buffer_add(xml, "<NODATA>%.21Lg</NODATA>", *nodata);
    buffer_add(xml, "</%s>\n", kind);
}

static void add_colours(TextBuffer *xml, GDALColorTableH colours)
{
    buffer_add(xml, "<ColorInterp>Palette</ColorInterp><ColorTable>");
    for (int i = 0; i < GDALGetColorEntryCount(colours); i++) {
        const GDALColorEntry *entry = GDALGetColorEntry(colours, i);
        buffer_add(xml, "<Entry c1='%d' c2='%d' c3='%d' c4='255'/>", entry->c1, entry->c2,
                   entry->c3);
    }
    buffer_add(xml, "</ColorTable>\n");
}

// The files of one collection may mark their gaps with different values.
static void add_band(TextBuffer *xml, const ImagePart *part, const PlacedPiece *pieces,
                     const PieceStyle *style, const SceneBand *band)
{
    char number[NUMBER_TEXT_SIZE];
    text_format(number, sizeof number, "%d", band->number);
    buffer_add(xml, "<VRTRasterBand dataType='%s' band='%s'>\n", GDALGetDataTypeName(style->type),
               number);
    if (band->has_nodata)
        buffer_add(xml, "<NoDataValue>%.21Lg</NoDataValue>\n", band->nodata);
    if (style->colours)
        add_colours(xml, style->colours);
    for (size_t i = 0; i < part->piece_count; i++) {
        const SampleValue *nodata = pieces[i].has_own_nodata ? &pieces[i].nodata : &band->nodata;
        add_source(xml, &part->pieces[i], number, band->has_nodata ? nodata : NULL);
    }
    buffer_add(xml, "</VRTRasterBand>\n");
}

// Without nodata, a mask marks the gaps between the pieces.
static char *describe_part(const SceneImage *image, const ImagePart *part, const PieceStyle *style,
                           const PlacedPiece *pieces)
{
    TextBuffer xml = {0};
    const double *grid = part->geotransform;
    buffer_add(&xml,
               "<VRTDataset rasterXSize='%d' rasterYSize='%d'>\n<SRS>%s</SRS>\n"
               "<GeoTransform>%.17g,%.17g,0,%.17g,0,%.17g</GeoTransform>\n",
               part->width, part->height, pieces[0].crs, grid[0], grid[1], grid[3], grid[5]);
    for (size_t i = 0; i < image->band_count; i++)
        add_band(&xml, part, pieces, style, &image->bands[i]);
    if (!image->bands[0].has_nodata) {
        buffer_add(&xml, "<MaskBand><VRTRasterBand dataType='Byte'>\n");
        for (size_t i = 0; i < part->piece_count; i++)
            add_source(&xml, &part->pieces[i], "mask,1", &(SampleValue){0});
        buffer_add(&xml, "</VRTRasterBand></MaskBand>\n");
    }
    buffer_add(&xml, "</VRTDataset>\n");
    return buffer_take(&xml);
}

static bool add_part(const PlacedPiece *pieces, size_t count, const PieceStyle *style,
                     const char *folder, SceneImage *image, TileError *error)
{
    char path[PATH_MAX];
    if (image->part_count == IMAGE_MAX_PARTS)
        return fail(error, "its items lie on more than %d grids; cut fewer at a time",
                    IMAGE_MAX_PARTS);
    if (!path_format(path, error, "%s/part-%d.vrt", folder, image->part_count))
        return false;
    ImagePart *part = &image->parts[image->part_count++];
    *part = (ImagePart){.path = CPLStrdup(path), .label = CPLStrdup(pieces[0].file->label)};
    if (!lay_out(pieces, count, part, error))
        return false;
    char *xml = describe_part(image, part, style, pieces);
    bool ok = file_write(path, xml, strlen(xml), error);
    free(xml);
    return ok;
}

bool pieces_join(const PieceList *pieces, const PieceStyle *style, const char *folder,
                 SceneImage *image, TileError *error)
{
    PlacedPiece *placed = memory_new(pieces->count, sizeof *placed);
    bool ok = true;
    for (size_t i = 0; ok && i < pieces->count; i++) {
        placed[i].file = &pieces->items[i];
        ok = place_piece(style, &placed[i], error);
        if (ok && placed[i].scaling.hash != placed[0].scaling.hash)
            ok = fail(error, "%s: has another scale or offset than %s; cut it with another --id",
                      placed[i].file->label, placed[0].file->label);
    }
    if (ok)
        qsort(placed, pieces->count, sizeof *placed, compare_pieces);
    for (size_t first = 0, end = 0; ok && first < pieces->count; first = end) {
        while (end < pieces->count && strcmp(placed[end].lattice, placed[first].lattice) == 0)
            end++;
        ok = add_part(placed + first, end - first, style, folder, image, error);
    }
    for (size_t i = 0; i < pieces->count; i++) {
        free(placed[i].lattice);
        CPLFree(placed[i].crs);
    }
    free(placed);
    image->is_remote = true;
    image->overview = OVERVIEW_NONE;
    return ok;
}
