#include "match/match.h"

#include <omp.h>

#include "base/first_error.h"
#include "base/memory.h"
#include "match/correlate.h"

// Each pass starts from the last one's correction. The first finds a shift of up to 44 pixels. The
// last finds almost none, and so is free of the bias that interpolating a peak has.
typedef struct {
    int zoom, search, side; // `side` windows each way
    int max_terms;
} MatchPass;

static const MatchPass COARSE = {4, MAX_SEARCH, 6, SHIFT_TERMS};
static const MatchPass TRIAL = {1, 7, 6, SHIFT_TERMS};
static const MatchPass FINE[] = {{1, 7, 24, CORRECTION_TERMS}, {1, 2, 24, CORRECTION_TERMS}};

enum { MIN_COARSE_POINTS = 3, MIN_POINTS = 12 };

// In pixels of the coarser raster.
static const double TOLERANCE = 1;
// Of the windows that matched, at least this share must agree.
static const double MIN_AGREEING_SHARE = 0.4;

typedef struct {
    TiePoint *points;
    size_t tried, count;
    double correlations; // their sum
} MatchedPoints;

static double pixel_of(const MatchPair *pair, const MatchPass *pass)
{
    return pass->zoom *
           fmax(pair->scene->ground.pixel_degrees, pair->reference->ground.pixel_degrees);
}

static Grid window_at(Point centre, double pixel, int side)
{
    return (Grid){centre.longitude - side * pixel / 2, centre.latitude + side * pixel / 2, pixel,
                  side, side};
}

// What the reference has at `place`, the scene as it is now corrected has at `seen`.
static TiePoint tie(const Geometry *geometry, Point place, Point seen, double height)
{
    double x[] = {place.longitude, seen.longitude};
    double y[] = {place.latitude, seen.latitude};
    geometry_to_pixels(geometry, 2, x, y, (double[]){height, height});
    correction_undo(&geometry->correction, geometry->width, geometry->height, &x[0], &y[0]);
    return (TiePoint){2 * x[0] / geometry->width - 1, 2 * y[0] / geometry->height - 1, x[1] - x[0],
                      y[1] - y[0]};
}

// The correlation is 0 if the window has no match, and NaN if either raster has nothing there.
static bool match_window(const MatchPair *pair, const MatchPass *pass, Point place, TiePoint *point,
                         double *correlation, TileError *error)
{
    Sampler *sampler = pair->samplers[omp_get_thread_num()];
    float patch[PATCH_WINDOW * PATCH_WINDOW];
    float area[MAX_WINDOW * MAX_WINDOW];
    double pixel = pixel_of(pair, pass);
    Grid patch_grid = window_at(place, pixel, PATCH_WINDOW);
    Grid area_grid = window_at(place, pixel, PATCH_WINDOW + 2 * pass->search);
    *correlation = NAN;
    if (!layer_read(pair->scene, sampler, &area_grid, area, error))
        return false;
    if (isnan(area[area_grid.width * (area_grid.height + 1) / 2]))
        return true;
    if (!layer_read(pair->reference, sampler, &patch_grid, patch, error))
        return false;
    if (isnan(patch[PATCH_WINDOW * (PATCH_WINDOW + 1) / 2]))
        return true;
    PatchMatch match;
    double height = 0;
    *correlation = 0;
    if (!correlate(patch, area, pass->search, &match))
        return true;
    if (!ground_height(&pair->scene->ground, sampler, place, &height, error))
        return false;
    Point seen = {place.longitude + match.across * pixel, place.latitude - match.down * pixel};
    *point = tie(pair->scene->ground.geometry, place, seen, height);
    *correlation = isnan(point->across + point->down) ? 0 : match.correlation;
    return true;
}

// Windows overlap by half at most, since more would repeat one chance match as many.
static int windows_along(double degrees, double pixel, int max)
{
    return (int)fmin(fmax((degrees / pixel - PATCH_WINDOW) / (PATCH_SIDE / 2.0) + 1, 0), max);
}

static double centre_along(double low, double high, double pixel, int index, int count)
{
    double inset = (PATCH_WINDOW / 2.0 + 1) * pixel;
    return low + inset + (high - low - 2 * inset) * (count > 1 ? index / (count - 1.0) : 0.5);
}

// The caller frees the points.
static bool find_points(const MatchPair *pair, const MatchPass *pass, MatchedPoints *found,
                        TileError *error)
{
    Box box = pair->box;
    double pixel = pixel_of(pair, pass);
    int columns = windows_along(box.east - box.west, pixel, pass->side);
    int rows = windows_along(box.north - box.south, pixel, pass->side);
    int count = columns * rows;
    *found = (MatchedPoints){.points = memory_new((size_t)count, sizeof(TiePoint))};
    double *correlations = memory_new((size_t)count, sizeof *correlations);
    FirstError first = {0};
#pragma omp parallel for schedule(dynamic) num_threads(pair->threads)
    for (int i = 0; i < count; i++) {
        TileError own;
        Point place = {centre_along(box.west, box.east, pixel, i % columns, columns),
                       centre_along(box.north, box.south, -pixel, i / columns, rows)};
        if (!match_window(pair, pass, place, &found->points[i], &correlations[i], &own))
            first_error_set(&first, &own);
    }
    for (int i = 0; i < count; i++) {
        found->tried += !isnan(correlations[i]);
        if (correlations[i] > 0) {
            found->points[found->count++] = found->points[i];
            found->correlations += correlations[i];
        }
    }
    free(correlations);
    return first_error_check(&first, error);
}

bool match_rate(const MatchPair *pair, double *rating, TileError *error)
{
    MatchedPoints coarse = {0};
    MatchedPoints fine = {0};
    bool ok = find_points(pair, &COARSE, &coarse, error) && find_points(pair, &TRIAL, &fine, error);
    *rating = coarse.correlations + fine.correlations;
    free(coarse.points);
    free(fine.points);
    return ok;
}

// The terms are rounded, so that the last bits of a projection do not show in the tiles.
static void correct(Geometry *geometry, TieFit *fit)
{
    static const double STEPS_A_PIXEL = 1000;
    geometry->correction = (PixelCorrection){.term_count = fit->term_count};
    for (int i = 0; i < fit->term_count; i++) {
        fit->across[i] = round(fit->across[i] * STEPS_A_PIXEL) / STEPS_A_PIXEL;
        fit->down[i] = round(fit->down[i] * STEPS_A_PIXEL) / STEPS_A_PIXEL;
        geometry->correction.across[i] = fit->across[i] * 2 / geometry->width;
        geometry->correction.down[i] = fit->down[i] * 2 / geometry->height;
    }
}

static bool run_pass(const MatchPair *pair, const MatchPass *pass, size_t min_points,
                     MatchResult *result, TileError *error)
{
    const Ground *ground = &pair->scene->ground;
    MatchedPoints found;
    bool ok = find_points(pair, pass, &found, error);
    *result = (MatchResult){.tried = found.tried, .matched = found.count};
    // Only a camera's own image has its lens's distortion along the rows.
    bool has_lens = ground->geometry->placement == PLACED_BY_RPC;
    int max_terms = has_lens || pass->max_terms < AFFINE_TERMS ? pass->max_terms : AFFINE_TERMS;
    if (ok && found.count > 0)
        result->fit = fit_tie_points(found.points, found.count, max_terms,
                                     TOLERANCE * pixel_of(pair, pass) / ground->pixel_degrees);
    result->is_accepted = result->fit.inliers >= min_points &&
                          (double)result->fit.inliers >= MIN_AGREEING_SHARE * (double)found.count;
    if (result->is_accepted)
        correct(ground->geometry, &result->fit);
    free(found.points);
    return ok;
}

bool match_register(const MatchPair *pair, MatchResult *result, TileError *error)
{
    bool ok = run_pass(pair, &COARSE, MIN_COARSE_POINTS, result, error);
    for (size_t i = 0; ok && i < COUNT_OF(FINE) && (i == 0 || result->is_accepted); i++)
        ok = run_pass(pair, &FINE[i], MIN_POINTS, result, error);
    if (!result->is_accepted)
        pair->scene->ground.geometry->correction = (PixelCorrection){0};
    return ok;
}
