#include "warp/layout.h"

#include <string.h>
#include <unistd.h>

#include "remote/file.h"
#include "scene/gdal_support.h"
#include "warp/fill.h"

// Algorithms compare with the limit in single precision.
static Saturation saturation_of(const SceneBand *band, SampleType type)
{
    const SampleTraits *traits = &SAMPLE_TRAITS[type];
    double limit = tags_get_number(band->tags, TAG_SATURATION);
    if (!(limit > traits->min + 1 && limit <= traits->max) || band->kind != VALUES_CONTINUOUS)
        return (Saturation){0};
    if (traits->is_float)
        return (Saturation){true, (float)limit, nextafterf((float)limit, -INFINITY)};
    return (Saturation){true, ceil(limit), ceil(limit) - 1};
}

bool layout_complete(Layout *layout, GDALDatasetH dataset, TileError *error)
{
    layout->width = GDALGetRasterXSize(dataset);
    layout->height = GDALGetRasterYSize(dataset);
    layout->mask_count = 0;
    for (int i = 0; i < layout->band_count; i++) {
        GDALRasterBandH band = GDALGetRasterBand(dataset, layout->bands[i].number);
        if (!band)
            return fail(error, "%s: has no band %d", layout->part->label, layout->bands[i].number);
        layout->saturations[i] = saturation_of(&layout->bands[i], layout->type);
        int flags = GDALGetMaskFlags(band);
        bool has_own = !(flags & (GMF_ALL_VALID | GMF_ALPHA)) && flags != GMF_NODATA;
        if (has_own)
            layout->alpha_number = 0;
        if (!has_own && !layout->alpha_number)
            layout->mask_of[i] = NO_MASK;
        else if (layout->mask_count > 0 && (layout->alpha_number || flags & GMF_PER_DATASET))
            layout->mask_of[i] = 0;
        else
            layout->mask_of[i] = layout->mask_count++;
    }
    return true;
}

size_t layout_pixel_bytes(const Layout *layout)
{
    return (size_t)layout->band_count * SAMPLE_TRAITS[layout->type].size +
           (size_t)layout->mask_count;
}

int layout_plane_count(const Layout *layout)
{
    return layout->band_count + layout->mask_count;
}

size_t layout_sample_bytes(const Layout *layout, int plane)
{
    return plane < layout->band_count ? SAMPLE_TRAITS[layout->type].size : 1;
}

size_t layout_offset(const Layout *layout, Rect rect, int plane, int column, int row)
{
    int bands_before = plane < layout->band_count ? plane : layout->band_count;
    size_t bytes_before =
        (size_t)bands_before * SAMPLE_TRAITS[layout->type].size + (size_t)(plane - bands_before);
    size_t pixel = (size_t)(row - rect.top) * (size_t)rect.width + (size_t)(column - rect.left);
    return bytes_before * (size_t)rect.width * (size_t)rect.height +
           pixel * layout_sample_bytes(layout, plane);
}

static uint8_t *plane_of(const Layout *layout, const SourcePlanes *planes, int plane)
{
    Rect rect = planes->rect;
    return planes->memory + layout_offset(layout, rect, plane, rect.left, rect.top);
}

static bool read_masks(const Layout *layout, GDALDatasetH dataset, Rect from,
                       const SourcePlanes *planes)
{
    for (int i = 0, next = 0; i < layout->band_count; i++) {
        if (layout->mask_of[i] != next)
            continue;
        GDALRasterBandH mask =
            layout->alpha_number
                ? GDALGetRasterBand(dataset, layout->alpha_number)
                : GDALGetMaskBand(GDALGetRasterBand(dataset, layout->bands[i].number));
        if (GDALRasterIO(mask, GF_Read, from.left, from.top, from.width, from.height,
                         plane_of(layout, planes, layout->band_count + next++), planes->rect.width,
                         planes->rect.height, GDT_Byte, 0, 0) != CE_None)
            return false;
    }
    return true;
}

bool layout_read(const Layout *layout, GDALDatasetH dataset, Rect from, const SourcePlanes *planes,
                 TileError *error)
{
    int numbers[MAX_BANDS_AT_ONCE] = {0};
    for (int i = 0; i < layout->band_count; i++)
        numbers[i] = layout->bands[i].number;
    // Only terrain and 16-bit floats are read as another type than its own.
    GDALDataType type = layout->type == SAMPLE_FLOAT32
                            ? GDT_Float32
                            : GDALGetRasterDataType(GDALGetRasterBand(dataset, numbers[0]));
    gdal_forget_errors();
    if (GDALDatasetRasterIOEx(dataset, GF_Read, from.left, from.top, from.width, from.height,
                              planes->memory, planes->rect.width, planes->rect.height, type,
                              layout->band_count, numbers, 0, 0, 0, NULL) != CE_None ||
        !read_masks(layout, dataset, from, planes))
        return fail_gdal(error, layout->part->label,
                         "cannot be read; if it is damaged, get it again");
    if (!remote_check(error))
        return false;
    for (int i = 0; i < layout->band_count; i++)
        fill_blank(&layout->bands[i], layout->type, plane_of(layout, planes, i),
                   (size_t)planes->rect.width * (size_t)planes->rect.height);
    return true;
}

void layout_arrange(const Layout *layout, Window *window)
{
    SourcePlanes planes = {window->rect, window->memory};
    window->step = 1;
    for (int i = 0; i < layout->band_count; i++) {
        int mask = layout->mask_of[i];
        window->bands[i] = plane_of(layout, &planes, i);
        window->masks[i] =
            mask == NO_MASK ? NULL : plane_of(layout, &planes, layout->band_count + mask);
    }
}

bool layout_copy(const Layout *layout, const SourcePlanes *planes, int descriptor, int64_t offset,
                 const Window *window)
{
    Rect shared = rect_overlap(planes->rect, window->rect);
    for (int plane = 0; plane < layout_plane_count(layout); plane++) {
        for (int row = shared.top; row < shared.top + shared.height; row++) {
            WindowSpan span = window->spans[row - window->rect.top];
            Rect part = rect_overlap(shared, (Rect){span.first, row, span.end - span.first, 1});
            if (part.width == 0)
                continue;
            size_t bytes = (size_t)part.width * layout_sample_bytes(layout, plane);
            size_t from = layout_offset(layout, planes->rect, plane, part.left, row);
            uint8_t *to =
                window->memory + layout_offset(layout, window->rect, plane, part.left, row);
            if (planes->memory)
                memcpy(to, planes->memory + from, bytes);
            else if (pread(descriptor, to, bytes, offset + (off_t)from) != (ssize_t)bytes)
                return false;
        }
    }
    return true;
}
