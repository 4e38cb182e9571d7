#include "cut/image_match.h"

#include <string.h>

#include "base/text.h"
#include "match/match.h"

enum { MAX_CANDIDATES = 4, CACHE_BYTES = 64 << 20, SAMPLES_A_SIDE = 6, SAMPLE_SIDE = 4 };

// A raster, and those of its bands that are worth a trial.
typedef struct {
    Ground ground;
    const ImagePart *part;
    Box box;
    SceneBand bands[MAX_CANDIDATES];
    int band_count;
} MatchSide;

static int rank_of_band(const SceneBand *band)
{
    static const char *const ROLES[] = {"pan", "red", "nir"};
    const char *role = tags_get(band->tags, TAG_ROLE);
    if (band->kind != VALUES_CONTINUOUS)
        return 0;
    return 2 + (role ? text_choice(role, ROLES, COUNT_OF(ROLES)) : -1);
}

int image_match_rank(const SceneImage *image)
{
    int best = 0;
    for (size_t i = 0; i < image->band_count; i++)
        best = rank_of_band(&image->bands[i]) > best ? rank_of_band(&image->bands[i]) : best;
    return best;
}

static MatchSide side_of_image(GeoreferencedImage *image, int part)
{
    const SceneImage *from = image->image;
    MatchSide side = {{&image->geometries[part], image->is_on_terrain ? image->terrain : NULL,
                       image->height, georeferenced_pixel_metres(image) / METRES_PER_DEGREE},
                      &from->parts[part],
                      image->footprints[part].box,
                      .band_count = 0};
    // The red band goes with the near infrared, since a reference may have only visible light.
    int best = image_match_rank(from);
    for (size_t i = 0; i < from->band_count && side.band_count < MAX_CANDIDATES; i++)
        if (rank_of_band(&from->bands[i]) >= best - 1)
            side.bands[side.band_count++] = from->bands[i];
    return side;
}

static MatchSide side_of_reference(const ReferenceImage *reference)
{
    MatchSide side = {reference->ground, &reference->part, reference->box, .band_count = 0};
    for (; side.band_count < MAX_CANDIDATES && side.band_count < reference->band_count;
         side.band_count++)
        side.bands[side.band_count] = reference_band(reference, side.band_count + 1);
    return side;
}

static bool open_band(const Cutter *cutter, const MatchSide *side, int band, MatchLayer *layer,
                      TileError *error)
{
    SourceOptions options = {.threads = cutter->options->jobs,
                             .cache_bytes = CACHE_BYTES,
                             .work_folder = cutter->scratch};
    return layer_open(side->ground, side->part, side->bands[band], &options, layer, error);
}

static Box overlap_of(Box own, Box other)
{
    other = box_moved_near(other, (own.west + own.east) / 2);
    return (Box){fmax(own.west, other.west), fmax(own.south, other.south),
                 fmin(own.east, other.east), fmin(own.north, other.north)};
}

// Only rates the pair of bands unless there is a `result`.
static bool try_bands(const Cutter *cutter, const MatchSide *own, const MatchSide *other,
                      int choice, double *rating, MatchResult *result, TileError *error)
{
    MatchLayer scene = {0};
    MatchLayer reference = {0};
    MatchPair pair = {&scene, &reference, overlap_of(own->box, other->box), cutter->samplers,
                      cutter->options->jobs};
    bool ok = open_band(cutter, own, choice % own->band_count, &scene, error) &&
              open_band(cutter, other, choice / own->band_count, &reference, error) &&
              (result ? match_register(&pair, result, error) : match_rate(&pair, rating, error));
    layer_close(&scene);
    layer_close(&reference);
    return ok;
}

static bool match_sides(const Cutter *cutter, const MatchSide *own, const MatchSide *other,
                        MatchResult *result, TileError *error)
{
    int choices = own->band_count * other->band_count;
    int best = 0;
    double best_rating = 0;
    *result = (MatchResult){0};
    for (int choice = 0; choices > 1 && choice < choices; choice++) {
        double rating = 0;
        if (!try_bands(cutter, own, other, choice, &rating, NULL, error))
            return false;
        best = rating > best_rating ? choice : best;
        best_rating = fmax(rating, best_rating);
    }
    return choices == 0 || try_bands(cutter, own, other, best, NULL, result, error);
}

static json_t *describe_fit(const TieFit *fit)
{
    json_t *across = json_array();
    json_t *down = json_array();
    for (int i = 0; i < fit->term_count; i++) {
        json_array_append_new(across, json_real(fit->across[i]));
        json_array_append_new(down, json_real(fit->down[i]));
    }
    const char *model = fit->term_count == SHIFT_TERMS    ? "shift"
                        : fit->term_count == AFFINE_TERMS ? "affine"
                                                          : "distortion";
    return json_pack("{ss sI sf so so}", "model", model, "points", (json_int_t)fit->inliers,
                     "residual", round(fit->residual * 100) / 100, "across", across, "down", down);
}

static json_t *describe_failure(const MatchResult *result)
{
    json_t *reason = result->tried == 0
                         ? json_string("it and the reference have no pixels in common")
                         : json_sprintf("of %zu windows, %zu matched the reference and %zu of "
                                        "those agree, which is too few; "
                                        "it may be cloudy, featureless, changed or too far off",
                                        result->tried, result->matched, result->fit.inliers);
    return json_pack("{ss so}", "model", "none", "failure", reason);
}

// The first part stands for the image, and has the others as its `parts`.
static void note_result(GeoreferencedImage *image, const MatchResult *result)
{
    if (!result->is_accepted) {
        json_decref(image->registration);
        image->registration = describe_failure(result);
        image->has_failed_to_register = true;
        for (int part = 0; part < image->image->part_count; part++)
            image->geometries[part].correction = (PixelCorrection){0};
    } else if (!image->registration) {
        image->registration = describe_fit(&result->fit);
    } else {
        if (!json_object_get(image->registration, "parts"))
            json_object_set_new(image->registration, "parts", json_array());
        json_array_append_new(json_object_get(image->registration, "parts"),
                              describe_fit(&result->fit));
    }
}

// The places are rounded, so that they do not follow the last bits of the image's footprint.
static bool sample_reference(const Cutter *cutter, const MatchSide *side, Box box,
                             Fingerprint *print, TileError *error)
{
    static const double STEP = 1e-4;
    MatchLayer layer = {0};
    bool ok = open_band(cutter, side, 0, &layer, error);
    for (int i = 0; ok && i < SAMPLES_A_SIDE * SAMPLES_A_SIDE; i++) {
        int row = i / SAMPLES_A_SIDE;
        double west =
            box.west + (box.east - box.west) * (i % SAMPLES_A_SIDE + 0.5) / SAMPLES_A_SIDE;
        double north = box.south + (box.north - box.south) * (row + 0.5) / SAMPLES_A_SIDE;
        Grid grid = {round(west / STEP) * STEP, round(north / STEP) * STEP, STEP, SAMPLE_SIDE,
                     SAMPLE_SIDE};
        float values[SAMPLE_SIDE * SAMPLE_SIDE];
        ok = layer_read(&layer, cutter->samplers[0], &grid, values, error);
        for (size_t at = 0; ok && at < COUNT_OF(values); at++) {
            char text[NUMBER_TEXT_SIZE];
            text_format(text, sizeof text, "%.4g", isnan(values[at]) ? 0 : values[at]);
            fingerprint_add_text(print, text);
        }
    }
    layer_close(&layer);
    return ok;
}

bool image_match_to_reference(const Cutter *cutter, GeoreferencedImage *image,
                              const ReferenceImage *reference, Fingerprint *print, TileError *error)
{
    MatchSide other = side_of_reference(reference);
    for (int part = 0; part < image->image->part_count && !image->has_failed_to_register; part++) {
        MatchSide own = side_of_image(image, part);
        MatchResult result;
        if (!match_sides(cutter, &own, &other, &result, error))
            return false;
        note_result(image, &result);
    }
    Box common = overlap_of(image->box, reference->box);
    return common.west >= common.east || common.south >= common.north ||
           sample_reference(cutter, &other, common, print, error);
}

bool image_match_to_image(const Cutter *cutter, GeoreferencedImage *image,
                          GeoreferencedImage *other, TileError *error)
{
    for (int part = 0; part < image->image->part_count && !image->has_failed_to_register; part++) {
        MatchSide own = side_of_image(image, part);
        MatchSide others = side_of_image(other, part < other->image->part_count ? part : 0);
        MatchResult result;
        if (!match_sides(cutter, &own, &others, &result, error))
            return false;
        note_result(image, &result);
    }
    return true;
}
