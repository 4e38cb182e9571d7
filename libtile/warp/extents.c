#include "warp/extents.h"

#include "base/cpu.h"

// A step this many times its neighbour is the source's own edge, where the world wraps round.
static const double JUMP_RATIO = 4;

// The box is that of the pixel's diagonal, as in gdalwarp. Turned by 45 degrees that has no width,
// so it is kept to this share of the pixel's side, which it reaches at 20 degrees.
static const double MIN_SHARE = 0.6;

static const double MIN_HALF_SIDE = 0.001;

// The loops here have no branches, so that the compiler makes vector code of them.
ALWAYS_INLINE void read_row(const AxisPositions *axis, int row, int count,
                            double *restrict positions)
{
    const int32_t *whole = axis->whole + (size_t)row * BLOCK_WIDTH;
    const uint16_t *fraction = axis->fraction + (size_t)row * BLOCK_WIDTH;
    for (int i = 0; i < count; i++) {
        double position = whole[i] + fraction[i] / (double)FRACTION_ONE;
        positions[i] = (double)whole[i] == NOWHERE ? NAN : position;
    }
}

// How far the position moves from one pixel to the next, at the middle one of three.
ALWAYS_INLINE double slope_through(double previous, double middle, double next)
{
    double before = middle - previous;
    double after = next - middle;
    bool before_is_unsound = isnan(before) | (fabs(before) > JUMP_RATIO * fabs(after) + 1);
    bool after_is_unsound = isnan(after) | (fabs(after) > JUMP_RATIO * fabs(before) + 1);
    double from_after = isnan(after) ? 0 : after;
    double from_before = after_is_unsound ? before : (before + after) / 2;
    return before_is_unsound ? from_after : from_before;
}

ALWAYS_INLINE void find_slopes(const double *previous, const double *middle, const double *next,
                               int count, double *restrict slopes)
{
    for (int i = 0; i < count; i++)
        slopes[i] = slope_through(previous[i], middle[i], next[i]);
}

// The pixels at the ends take the slopes of their neighbours.
ALWAYS_INLINE void find_slopes_across(const double *positions, int count, double *restrict slopes)
{
    find_slopes(positions, positions + 1, positions + 2, count - 2, slopes + 1);
    slopes[0] = count < 3 ? 0 : slopes[1];
    slopes[count - 1] = count < 3 ? 0 : slopes[count - 2];
}

ALWAYS_INLINE float half_side(double across, double down)
{
    double diagonal = fabs(across + down);
    double min = MIN_SHARE * sqrt(across * across + down * down);
    double half = (diagonal > min ? diagonal : min) / 2;
    return (float)(half > MIN_HALF_SIDE ? half : MIN_HALF_SIDE);
}

TILE_VECTOR_CLONES static void measure_axis(const AxisPositions *axis, Rect block, float *halves)
{
    double rows[3][BLOCK_WIDTH] = {0}; // row r is kept in rows[r % 3]
    for (int row = 0, rows_read = 0; row < block.height; row++, halves += BLOCK_WIDTH) {
        int centre = max_of(1, min_of(row, block.height - 2));
        for (; rows_read < min_of(centre + 2, block.height); rows_read++)
            read_row(axis, rows_read, block.width, rows[rows_read % 3]);
        double across[BLOCK_WIDTH];
        find_slopes_across(rows[row % 3], block.width, across);
        double down[BLOCK_WIDTH] = {0};
        if (block.height >= 3)
            find_slopes(rows[(centre - 1) % 3], rows[centre % 3], rows[(centre + 1) % 3],
                        block.width, down);
        for (int i = 0; i < block.width; i++)
            halves[i] = half_side(across[i], down[i]);
    }
}

void extents_measure(const Positions *positions, Extents *extents)
{
    measure_axis(&positions->x, positions->block, extents->x);
    measure_axis(&positions->y, positions->block, extents->y);
}
