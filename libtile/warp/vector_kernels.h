// Takes a run through the vector kernels. See vector_lanes.h for what to define first.
#ifndef WARP_VECTOR_KERNELS_H
#define WARP_VECTOR_KERNELS_H

#include <math.h>
#include <stdlib.h>

#include "warp/vector_average.h"
#include "warp/vector_interpolate.h"

// In pixels of the window; 0 if the run is the block's last, or its middle is not in the window.
static ptrdiff_t step_to_next_row(const KernelRun *run)
{
    const Positions *positions = run->positions;
    size_t middle = run->first + run->count / 2;
    if (middle / BLOCK_WIDTH + 1 >= (size_t)positions->block.height)
        return 0;
    ptrdiff_t across =
        (ptrdiff_t)positions->x.whole[middle + BLOCK_WIDTH] - positions->x.whole[middle];
    ptrdiff_t down =
        (ptrdiff_t)positions->y.whole[middle + BLOCK_WIDTH] - positions->y.whole[middle];
    bool is_near = labs(across) < run->window->rect.width && labs(down) < run->window->rect.height;
    return is_near ? down * run->window->rect.width + across : 0;
}

// The unsaturated values on the side of nodata that has more of them, the end excluded.
static WindowSpan ordinary_values(int min, int max_unsaturated, int nodata)
{
    if (nodata < min || nodata > max_unsaturated)
        return (WindowSpan){min, max_unsaturated + 1};
    return nodata - min > max_unsaturated - nodata ? (WindowSpan){min, nodata}
                                                   : (WindowSpan){nodata + 1, max_unsaturated + 1};
}

VECTOR_CODE static void prepare_band(const KernelRun *run, int index, const Plane *plane,
                                     LaneBand *band)
{
    const SampleTraits *traits = &SAMPLE_TRAITS[run->layout->type];
    const Saturation *saturation = &run->layout->saturations[index];
    double max_unsaturated = saturation->exists ? saturation->max_unsaturated : (double)traits->max;
    double nodata = plane->has_nodata ? (double)plane->nodata : NAN;
    band->source = run->window->bands[index];
    band->source_mask = run->window->masks[index];
    band->pixels = (uint8_t *)plane->pixels + run->target * traits->size;
    band->mask = plane->mask ? plane->mask + run->target : NULL;
    if (traits->is_float) {
        band->float_nodata = (float)nodata;
        band->tolerance = (float)nodata_tolerance(plane);
        band->float_max_unsaturated = (float)max_unsaturated;
        return;
    }
    const PairLanes zero = {0};
    int32_t whole_nodata = plane->has_nodata ? (int32_t)nodata : INT32_MIN;
    band->nodata = every_lane(whole_nodata);
    band->nodata_pairs = zero + (uint16_t)whole_nodata;
    band->lacks_nodata = plane->has_nodata ? zero : ~zero;
    band->min = every_lane((int32_t)(double)traits->min);
    band->max = every_lane((int32_t)(double)traits->max);
    band->max_unsaturated = every_lane((int32_t)max_unsaturated);
    band->max_unsaturated_pairs = zero + (uint16_t)(int32_t)max_unsaturated;
    WindowSpan ordinary = ordinary_values(band->min[0], band->max_unsaturated[0], whole_nodata);
    band->min_ordinary = zero + (uint16_t)ordinary.first;
    band->ordinary_span = zero + (uint16_t)(ordinary.end - 1 - ordinary.first);
}

// Inlining this gives each type and layout its own copy of the kernels.
INLINE void resample_as(SampleType type, bool is_interleaved, LaneRun lanes)
{
    lanes.type = type;
    lanes.is_interleaved = is_interleaved;
    if (is_interleaved) {
        lanes.band_count = INTERLEAVED_BANDS;
        lanes.stride = INTERLEAVED_BANDS * sizeof(uint16_t);
    }
    if (type == SAMPLE_FLOAT32 || lanes.resampling == RESAMPLE_BILINEAR)
        interpolate_run(&lanes, RESAMPLE_BILINEAR);
    else if (lanes.resampling == RESAMPLE_CUBIC)
        interpolate_run(&lanes, RESAMPLE_CUBIC);
    else
        average_run(&lanes);
}

static bool has_interleaved_bands(const Window *window, int band_count)
{
    bool matches = window->step == INTERLEAVED_BANDS && band_count == INTERLEAVED_BANDS;
    for (int i = 0; matches && i < band_count; i++)
        matches = !window->masks[i] && window->bands[i] == (const uint16_t *)window->bands[0] + i;
    return matches;
}

static bool has_vector_kernel(const KernelRun *run, Resampling resampling)
{
    SampleType type = run->layout->type;
    if (type == SAMPLE_FLOAT32)
        return resampling == RESAMPLE_BILINEAR;
    if (type != SAMPLE_UINT8 && type != SAMPLE_UINT16 && type != SAMPLE_INT16)
        return false;
    if (resampling == RESAMPLE_AVERAGE)
        return run->is_opening && run->is_closing;
    return resampling == RESAMPLE_BILINEAR || resampling == RESAMPLE_CUBIC;
}

INLINE bool resample_in_lanes(const KernelRun *run, Resampling resampling, const Plane *planes)
{
    if (run->count < LANES || !has_vector_kernel(run, resampling))
        return false;
    SampleType type = run->layout->type;
    LaneBand bands[MAX_BANDS_AT_ONCE];
    LaneRun lanes = {.band_count = run->layout->band_count,
                     .run = run,
                     .resampling = resampling,
                     .planes = planes,
                     .count = run->count,
                     .rect = run->window->rect,
                     .stride = run->window->step * (int)SAMPLE_TRAITS[type].size,
                     .bands = bands};
    lanes.ahead = step_to_next_row(run) * lanes.stride;
    for (int i = 0; i < lanes.band_count; i++)
        prepare_band(run, i, &planes[i], &bands[i]);
    if (type == SAMPLE_UINT16 && has_interleaved_bands(run->window, lanes.band_count))
        resample_as(SAMPLE_UINT16, true, lanes);
    else if (type == SAMPLE_UINT16)
        resample_as(SAMPLE_UINT16, false, lanes);
    else if (type == SAMPLE_INT16)
        resample_as(SAMPLE_INT16, false, lanes);
    else if (type == SAMPLE_UINT8)
        resample_as(SAMPLE_UINT8, false, lanes);
    else
        resample_as(SAMPLE_FLOAT32, false, lanes);
    return true;
}

#endif
