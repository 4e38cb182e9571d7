// Our own file holds the pieces as they were written, one after another. So no write has to wait
// for another, and empty ground takes no room.
#include "mosaic/canvas.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"

enum { READ_BYTES = 1 << 17 };

typedef struct CanvasPiece {
    Rect rect;
    size_t row_bytes;
    int64_t offset;
    struct CanvasPiece *next;
} CanvasPiece;

// A piece is listed in the square of CANVAS_MAX_PIECE pixels that holds its upper left corner.
typedef struct CanvasFile {
    char path[PATH_MAX];
    int descriptor;
    _Atomic int64_t size;
    size_t columns, rows;
    CanvasPiece **squares; // by plane, row and column
} CanvasFile;

bool canvas_create(const MosaicPlan *plan, const char *name, int width, int height,
                   MosaicCanvas *canvas, TileError *error)
{
    CanvasFile *file = memory_new(1, sizeof *file);
    *canvas = (MosaicCanvas){.plan = plan, .whole = {0, 0, width, height}, .file = file};
    file->descriptor = -1;
    file->columns = (size_t)width / CANVAS_MAX_PIECE + 1;
    file->rows = (size_t)height / CANVAS_MAX_PIECE + 1;
    file->squares = calloc(file->columns * file->rows * (size_t)canvas_plane_count(canvas),
                           sizeof(CanvasPiece *));
    if (!file->squares)
        return fail_memory(error);
    if (!path_format(file->path, error, "%s/%s", plan->staging.folder, name))
        return false;
    file->descriptor = open(file->path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    return file->descriptor >= 0 || fail_staged(plan, error);
}

MosaicCanvas canvas_of_dataset(const MosaicPlan *plan, GDALDatasetH dataset)
{
    Rect whole = {0, 0, GDALGetRasterXSize(dataset), GDALGetRasterYSize(dataset)};
    return (MosaicCanvas){.plan = plan, .whole = whole, .dataset = dataset};
}

static void free_pieces(CanvasPiece *piece)
{
    while (piece) {
        CanvasPiece *next = piece->next;
        free(piece);
        piece = next;
    }
}

void canvas_close(MosaicCanvas *canvas)
{
    CanvasFile *file = canvas->file;
    if (file && file->descriptor >= 0) {
        close(file->descriptor);
        unlink(file->path);
    }
    if (file && file->squares) {
        for (size_t i = 0; i < file->columns * file->rows * (size_t)canvas_plane_count(canvas); i++)
            free_pieces(file->squares[i]);
        free(file->squares);
    }
    free(file);
    *canvas = (MosaicCanvas){0};
}

int canvas_plane_count(const MosaicCanvas *canvas)
{
    const MosaicBands *mosaic_bands = &canvas->plan->mosaic_bands;
    return (int)mosaic_bands->band_count + !mosaic_bands->has_nodata;
}

SampleType canvas_plane_type(const MosaicCanvas *canvas, int plane)
{
    const MosaicBands *mosaic_bands = &canvas->plan->mosaic_bands;
    return plane < (int)mosaic_bands->band_count ? mosaic_bands->type : SAMPLE_UINT8;
}

void canvas_fill_blank(const MosaicCanvas *canvas, int plane, void *pixels, size_t count)
{
    const MosaicBands *mosaic_bands = &canvas->plan->mosaic_bands;
    sample_fill(canvas_plane_type(canvas, plane), pixels, count,
                mosaic_bands->has_nodata ? mosaic_bands->nodata : 0);
}

static bool transfer_through_gdal(const MosaicCanvas *canvas, GDALRWFlag direction, int plane,
                                  Rect rect, void *pixels, int stride, TileError *error)
{
    SampleType type = canvas_plane_type(canvas, plane);
    GSpacing size = (GSpacing)SAMPLE_TRAITS[type].size;
    CPLErr status = CE_None;
#pragma omp critical(canvas)
    {
        GDALRasterBandH band = plane < GDALGetRasterCount(canvas->dataset)
                                   ? GDALGetRasterBand(canvas->dataset, plane + 1)
                                   : GDALGetMaskBand(GDALGetRasterBand(canvas->dataset, 1));
        status =
            GDALRasterIOEx(band, direction, rect.left, rect.top, rect.width, rect.height, pixels,
                           rect.width, rect.height, gdal_type_of(type), size, stride * size, NULL);
    }
    return (status == CE_None && !gdal_has_failed()) || fail_output(canvas->plan, error);
}

static CanvasPiece **square_at(const CanvasFile *file, int plane, int column, int row)
{
    return &file->squares[((size_t)plane * file->rows + (size_t)row) * file->columns +
                          (size_t)column];
}

bool staged_write(const MosaicPlan *plan, int descriptor, const void *bytes, size_t size,
                  int64_t offset, TileError *error)
{
    return file_write_at(descriptor, bytes, size, offset) || fail_staged(plan, error);
}

bool canvas_write(const MosaicCanvas *canvas, int plane, Rect rect, const void *pixels, int stride,
                  TileError *error)
{
    if (canvas->dataset)
        return transfer_through_gdal(canvas, GF_Write, plane, rect, (void *)pixels, stride, error);
    CanvasFile *file = canvas->file;
    size_t size = SAMPLE_TRAITS[canvas_plane_type(canvas, plane)].size;
    size_t bytes = ((size_t)(rect.height - 1) * (size_t)stride + (size_t)rect.width) * size;
    CanvasPiece *piece = memory_new(1, sizeof *piece);
    piece->rect = rect;
    piece->row_bytes = (size_t)stride * size;
    piece->offset = atomic_fetch_add(&file->size, (int64_t)bytes);
    CanvasPiece **square =
        square_at(file, plane, rect.left / CANVAS_MAX_PIECE, rect.top / CANVAS_MAX_PIECE);
#pragma omp critical(canvas)
    {
        piece->next = *square;
        *square = piece;
    }
    return staged_write(canvas->plan, file->descriptor, pixels, bytes, piece->offset, error);
}

// The squares whose pieces may reach into a rectangle.
static Rect squares_near(const MosaicCanvas *canvas, Rect rect)
{
    rect = rect_overlap(rect, canvas->whole);
    int left = max_of(rect.left / CANVAS_MAX_PIECE - 1, 0);
    int top = max_of(rect.top / CANVAS_MAX_PIECE - 1, 0);
    return (Rect){left, top, (rect.left + rect.width - 1) / CANVAS_MAX_PIECE + 1 - left,
                  (rect.top + rect.height - 1) / CANVAS_MAX_PIECE + 1 - top};
}

// Copies what lies in `rect`. Several whole rows are read at once, which beats a call for each.
static bool read_piece(const MosaicCanvas *canvas, const CanvasPiece *piece, size_t size, Rect rect,
                       uint8_t *pixels)
{
    uint8_t rows[READ_BYTES];
    Rect part = rect_overlap(piece->rect, rect);
    size_t part_bytes = (size_t)part.width * size;
    int at_once = (int)(READ_BYTES / piece->row_bytes);
    for (int top = part.top; top < part.top + part.height; top += at_once) {
        size_t count = (size_t)min_of(at_once, part.top + part.height - top);
        size_t bytes = (count - 1) * piece->row_bytes + part_bytes;
        size_t skipped = (size_t)(top - piece->rect.top) * piece->row_bytes +
                         (size_t)(part.left - piece->rect.left) * size;
        errno = EIO; // for a read that ends early
        if (pread(canvas->file->descriptor, rows, bytes, piece->offset + (off_t)skipped) !=
            (ssize_t)bytes)
            return false;
        size_t first =
            (size_t)(top - rect.top) * (size_t)rect.width + (size_t)(part.left - rect.left);
        for (size_t i = 0; i < count; i++)
            memcpy(pixels + (first + i * (size_t)rect.width) * size, rows + i * piece->row_bytes,
                   part_bytes);
    }
    return true;
}

bool canvas_read(const MosaicCanvas *canvas, int plane, Rect rect, void *pixels, TileError *error)
{
    canvas_fill_blank(canvas, plane, pixels, (size_t)rect.width * (size_t)rect.height);
    if (canvas->dataset)
        return transfer_through_gdal(canvas, GF_Read, plane, rect_overlap(rect, canvas->whole),
                                     pixels, rect.width, error);
    size_t size = SAMPLE_TRAITS[canvas_plane_type(canvas, plane)].size;
    Rect near = squares_near(canvas, rect);
    for (int row = near.top; row < near.top + near.height; row++)
        for (int column = near.left; column < near.left + near.width; column++)
            for (CanvasPiece *at = *square_at(canvas->file, plane, column, row); at; at = at->next)
                if (!read_piece(canvas, at, size, rect, pixels))
                    return fail_staged(canvas->plan, error);
    return true;
}

static bool plane_is_blank(const MosaicCanvas *canvas, int plane, Rect rect)
{
    Rect near = squares_near(canvas, rect);
    for (int row = near.top; row < near.top + near.height; row++)
        for (int column = near.left; column < near.left + near.width; column++)
            for (CanvasPiece *at = *square_at(canvas->file, plane, column, row); at; at = at->next)
                if (rect_overlap(at->rect, rect).width > 0)
                    return false;
    return true;
}

bool canvas_is_blank(const MosaicCanvas *canvas, Rect rect)
{
    bool is_blank = !canvas->dataset;
    for (int plane = 0; is_blank && plane < canvas_plane_count(canvas); plane++)
        is_blank = plane_is_blank(canvas, plane, rect);
    return is_blank;
}

int canvas_part_count(const MosaicCanvas *canvas, int width, int height)
{
    return ((canvas->whole.width - 1) / width + 1) * ((canvas->whole.height - 1) / height + 1);
}

Rect canvas_part(const MosaicCanvas *canvas, int width, int height, int index)
{
    int columns = (canvas->whole.width - 1) / width + 1;
    Rect part = {index % columns * width, index / columns * height, width, height};
    return rect_overlap(part, canvas->whole);
}
