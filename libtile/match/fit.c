#include "match/fit.h"

#include <math.h>
#include <stdbool.h>

#include "base/error.h"

enum { FOLDS = 5, NO_FOLD = -1, ROUNDS = 12, POINTS_A_TERM = 6, STRIPS = 10 };

// The fit starts with this many times the tolerance, which lets it follow a distortion.
static const double FIRST_TOLERANCES = 6, NARROWING = 0.75;
// More terms must lower the error at other points to this share.
static const double MIN_GAIN = 0.9;
// Of the points along their narrowest direction. Points all over the raster have 0.58.
static const double MIN_SPREAD = 0.25;
static const double RIDGE = 1e-9;

typedef struct {
    const TiePoint *points;
    size_t count;
    double tolerance;
} TieSet;

static double distance_from(const TieFit *fit, const TiePoint *point)
{
    double terms[CORRECTION_TERMS];
    double across = point->across;
    double down = point->down;
    correction_terms(point->u, point->v, terms);
    for (int i = 0; i < fit->term_count; i++) {
        across -= fit->across[i] * terms[i];
        down -= fit->down[i] * terms[i];
    }
    return sqrt(across * across + down * down);
}

// The shift of the point that has the most others near it.
static TieFit most_common_shift(const TieSet *set)
{
    TieFit best = {0};
    for (size_t i = 0; i < set->count; i++) {
        const TiePoint *own = &set->points[i];
        size_t near = 0;
        for (const TiePoint *other = set->points; other < set->points + set->count; other++)
            near += fabs(other->across - own->across) < set->tolerance &&
                    fabs(other->down - own->down) < set->tolerance;
        if (near > best.inliers)
            best = (TieFit){SHIFT_TERMS, {own->across}, {own->down}, .inliers = near};
    }
    return best;
}

// Solves the normal equations, which have the two right-hand sides as their last columns.
static void solve(double rows[CORRECTION_TERMS][CORRECTION_TERMS + 2], int size, TieFit *fit)
{
    for (int pivot = 0; pivot < size; pivot++) {
        rows[pivot][pivot] += RIDGE;
        for (int row = 0; row < size; row++) {
            double factor = row == pivot ? 0 : rows[row][pivot] / rows[pivot][pivot];
            for (int i = pivot; i < size + 2; i++)
                rows[row][i] -= factor * rows[pivot][i];
        }
    }
    fit->term_count = size;
    for (int i = 0; i < size; i++) {
        fit->across[i] = rows[i][size] / rows[i][i];
        fit->down[i] = rows[i][size + 1] / rows[i][i];
    }
}

// One round of least squares with Tukey's weights.
static void refit(const TieSet *set, int size, int left_out, double tolerance, TieFit *fit)
{
    double rows[CORRECTION_TERMS][CORRECTION_TERMS + 2] = {{0}};
    for (size_t k = 0; k < set->count; k++) {
        const TiePoint *point = &set->points[k];
        double share = distance_from(fit, point) / tolerance;
        if (share >= 1 || (int)(k % FOLDS) == left_out)
            continue;
        double terms[CORRECTION_TERMS + 2];
        correction_terms(point->u, point->v, terms);
        terms[size] = point->across;
        terms[size + 1] = point->down;
        double weight = (1 - share * share) * (1 - share * share);
        for (int row = 0; row < size; row++)
            for (int i = 0; i < size + 2; i++)
                rows[row][i] += weight * terms[row] * terms[i];
    }
    if (rows[0][0] > 0)
        solve(rows, size, fit);
}

static TieFit fit_robustly(const TieSet *set, TieFit fit, int size, int left_out)
{
    double tolerance = size > SHIFT_TERMS ? FIRST_TOLERANCES * set->tolerance : set->tolerance;
    for (int round = 0; round < ROUNDS; round++) {
        refit(set, size, left_out, tolerance, &fit);
        tolerance = fmax(tolerance * NARROWING, set->tolerance);
    }
    return fit;
}

static double error_elsewhere(const TieSet *set, TieFit start, int size)
{
    double sum = 0;
    for (int fold = 0; fold < FOLDS; fold++) {
        TieFit fit = fit_robustly(set, start, size, fold);
        for (size_t k = (size_t)fold; k < set->count; k += FOLDS)
            sum += fmin(distance_from(&fit, &set->points[k]), set->tolerance);
    }
    return sum;
}

// Also counts the inliers. A fit must not be carried far beyond them: an affine one needs them
// spread both ways, and a distortion needs some in every strip of columns.
static bool is_supported(const TieSet *set, TieFit *fit)
{
    double u = 0, v = 0, uu = 0, uv = 0, vv = 0, squares = 0;
    unsigned strips = 0;
    fit->inliers = 0;
    for (const TiePoint *point = set->points; point < set->points + set->count; point++) {
        double distance = distance_from(fit, point);
        if (distance >= set->tolerance)
            continue;
        fit->inliers++;
        squares += distance * distance;
        u += point->u;
        v += point->v;
        uu += point->u * point->u;
        uv += point->u * point->v;
        vv += point->v * point->v;
        strips |= 1U << (int)fmin(fmax((point->u + 1) / 2 * STRIPS, 0), STRIPS - 1);
    }
    double count = fmax((double)fit->inliers, 1);
    fit->residual = sqrt(squares / count);
    uu = (uu - u * u / count) / count;
    uv = (uv - u * v / count) / count;
    vv = (vv - v * v / count) / count;
    double narrowest = (uu + vv) / 2 - hypot((uu - vv) / 2, uv);
    return fit->inliers >= (size_t)fit->term_count * POINTS_A_TERM &&
           narrowest >= MIN_SPREAD * MIN_SPREAD &&
           (fit->term_count <= AFFINE_TERMS || strips == (1U << STRIPS) - 1);
}

TieFit fit_tie_points(const TiePoint *points, size_t count, int max_terms, double tolerance)
{
    static const int SIZES[] = {AFFINE_TERMS, CUBIC_TERMS, CORRECTION_TERMS};
    TieSet set = {points, count, tolerance};
    TieFit start = most_common_shift(&set);
    TieFit best = fit_robustly(&set, start, SHIFT_TERMS, NO_FOLD);
    is_supported(&set, &best);
    double min_error = error_elsewhere(&set, start, SHIFT_TERMS);
    for (size_t i = 0; i < COUNT_OF(SIZES) && SIZES[i] <= max_terms; i++) {
        TieFit fit = fit_robustly(&set, start, SIZES[i], NO_FOLD);
        double error = error_elsewhere(&set, start, SIZES[i]);
        if (is_supported(&set, &fit) && error < MIN_GAIN * min_error) {
            best = fit;
            min_error = error;
        }
    }
    return best;
}
