#include "common/canopy/inversion.h"
#include "oracle.h"

enum { TRIALS = 2000 };

static const Observer *observer_of(const OracleSensor *sensor)
{
    static Observer observer;
    TileError error;
    Response response;
    assert_done(response_read(sensor->satellite, sensor->sensor, &response, &error));
    assert_done(observer_init(&observer, &response, sensor->roles, sensor->band_count, &error));
    response_free(&response);
    return &observer;
}

static Sample simulate_case(const Observer *observer, const Oracle *oracle)
{
    static const char *const CONTENTS[] = {"cab", "car", "ant", "cbrown", "cw", "cm"};
    Leaf leaf = {.plates = oracle_number(oracle, "n")};
    for (int i = 0; i < LEAF_CONSTITUENTS; i++)
        leaf.contents[i] = oracle_number(oracle, CONTENTS[i]);
    LeafSpectrum spectrum;
    observe_leaf(observer, &leaf, &spectrum);
    Lighting lighting = lighting_of(oracle_geometry(oracle));
    Inclinations inclinations = inclinations_of(oracle_number(oracle, "ala"));
    Canopy canopy = canopy_of(&lighting, &inclinations, oracle_number(oracle, "lai"),
                              oracle_number(oracle, "hotspot"));
    Soil soils[SOILS_PER_CANOPY] = {
        {oracle_number(oracle, "soil_bright"), oracle_number(oracle, "soil_dry"), 0, 0}};
    Sample samples[SOILS_PER_CANOPY];
    observe_canopy(observer, &spectrum, &canopy, soils, samples);
    return samples[0];
}

static void matches_prosail(void **state)
{
    (void)state;
    Errors bands = {0};
    Errors traits = {0};
    for (size_t i = 0; i < COUNT_OF(ORACLE_SENSORS); i++) {
        const Observer *observer = observer_of(&ORACLE_SENSORS[i]);
        Oracle oracle;
        for (oracle_open(&oracle, "science/oracle/prosail.csv"); oracle_next(&oracle);) {
            Sample sample = simulate_case(observer, &oracle);
            for (int band = 0; band < observer->band_count; band++)
                errors_add(&bands, sample.bands[band],
                           oracle_band(&oracle, &ORACLE_SENSORS[i], band));
            errors_add(&traits, sample.traits[TRAIT_FVC], oracle_number(&oracle, "fvc"));
            errors_add(&traits, sample.traits[TRAIT_FAPAR], oracle_number(&oracle, "fapar"));
        }
    }
    errors_check("reflectance", bands, 0.0005, 0.002);
    errors_check("FVC and FAPAR", traits, 0.0005, 0.002);
}

static Inversion *invert(const Observer *observer, const ViewingMesh *mesh, Trait trait)
{
    Inversion *inversions[TRAIT_COUNT];
    FieldFit fits[TRAIT_COUNT] = {0};
    for (Trait each = 0; each < TRAIT_COUNT; each++) {
        inversions[each] = calloc(1, sizeof(Inversion));
        // The first terms are the traits themselves.
        fits[each].weights[each] = 1;
    }
    inversions_build(observer, mesh, fits, inversions);
    for (Trait each = 0; each < TRAIT_COUNT; each++)
        if (each != trait)
            free(inversions[each]);
    return inversions[trait];
}

static ViewingMesh uniform_mesh(Viewing geometry)
{
    ViewingMesh mesh = {.side = SHIFT_MESH_SIDE, .is_uniform = true};
    for (int i = 0; i < mesh.side * mesh.side; i++)
        mesh.nodes[i] = geometry;
    return mesh;
}

typedef struct {
    float mean, deviation, misfit;
} Estimate;

static Estimate estimate(const Inversion *inversion, const float *bands, double across)
{
    Estimate result;
    Transect pixel = {.count = 1,
                      .first_across = across,
                      .mean = &result.mean,
                      .deviation = &result.deviation,
                      .misfit = &result.misfit};
    for (int band = 0; band < inversion->axes.band_count; band++)
        pixel.bands[band] = &bands[band];
    inversion_apply(inversion, &pixel);
    return result;
}

// Canopies from far along the sequence, which no table has seen, with the noise that it assumes.
static void noisy_samples(const Observer *observer, Viewing geometry, Sample *samples)
{
    enum { UNSEEN_FROM = 1 << 20 };
    Population *population = population_new(observer);
    population_observe(population, geometry, UNSEEN_FROM, TRIALS, samples);
    free(population);
    uint64_t seed = 7;
    for (int i = 0; i < TRIALS; i++)
        for (int band = 0; band < observer->band_count; band++) {
            double normal = sqrt(-2 * log(random_between(&seed, 1e-12, 1))) *
                            cos(random_between(&seed, 0, 2 * M_PI));
            samples[i].bands[band] += (float)(normal * hypot(0.03 * samples[i].bands[band], 0.005));
        }
}

static void states_its_own_error(void **state)
{
    (void)state;
    static Sample samples[TRIALS];
    Viewing geometry = {40, 10, 100};
    ViewingMesh mesh = uniform_mesh(geometry);
    for (size_t sensor = 0; sensor < COUNT_OF(ORACLE_SENSORS); sensor++) {
        const Observer *observer = observer_of(&ORACLE_SENSORS[sensor]);
        Inversion *inversion = invert(observer, &mesh, TRAIT_LAI);
        noisy_samples(observer, geometry, samples);
        Errors actual = {0};
        Errors stated = {0};
        for (int i = 0; i < TRIALS; i++) {
            Estimate found = estimate(inversion, samples[i].bands, 0);
            errors_add(&actual, found.mean, samples[i].traits[TRAIT_LAI]);
            errors_add(&stated, found.deviation, 0);
        }
        free(inversion);
        print_message("# LAI: RMSE %.3f, stated %.3f\n", sqrt(actual.squares / TRIALS),
                      sqrt(stated.squares / TRIALS));
        assert_float_equal(sqrt(stated.squares / actual.squares), 1, 0.15);
    }
}

// The edge of a wide scene against a table made for that edge alone.
static void follows_the_geometry_across_a_scene(void **state)
{
    (void)state;
    static Sample samples[TRIALS];
    const Observer *observer = observer_of(&ORACLE_SENSORS[0]);
    ViewingMesh wide = {.side = SHIFT_MESH_SIDE};
    for (int i = 0; i < wide.side * wide.side; i++)
        wide.nodes[i] = (Viewing){40 - i % wide.side * 0.5, 32 - i % wide.side * 3, 30};
    ViewingMesh edge = uniform_mesh(wide.nodes[0]);
    Inversion *whole = invert(observer, &wide, TRAIT_FAPAR);
    Inversion *own = invert(observer, &edge, TRAIT_FAPAR);
    noisy_samples(observer, edge.nodes[0], samples);
    Errors shifted = {0};
    Errors unshifted = {0};
    for (int i = 0; i < TRIALS; i++) {
        float expected = estimate(own, samples[i].bands, 0).mean;
        errors_add(&shifted, estimate(whole, samples[i].bands, 0).mean, expected);
        errors_add(&unshifted, estimate(whole, samples[i].bands, 0.5).mean, expected);
    }
    free(whole);
    free(own);
    errors_check("FAPAR at the edge", shifted, 0.008, 0.08);
    errors_check("FAPAR with no shift", unshifted, 1, 1);
    assert_true(shifted.squares < unshifted.squares / 3);
}

static void rejects_what_is_no_canopy(void **state)
{
    (void)state;
    static const float WHITE_CLOUD[] = {0.8F, 0.8F, 0.8F, 0.8F};
    static const float BLUE_ROOF[] = {0.35F, 0.15F, 0.08F, 0.3F};
    static const float NEGATIVE[] = {-0.05F, -0.05F, -0.05F, -0.05F};
    static const float UNKNOWN[] = {0.03F, NAN, 0.03F, 0.4F};
    ViewingMesh mesh = uniform_mesh((Viewing){30, 0, 0});
    Inversion *inversion = invert(observer_of(&ORACLE_SENSORS[0]), &mesh, TRAIT_LAI);
    assert_true(estimate(inversion, WHITE_CLOUD, 0).misfit > HOPELESS_MISFIT);
    assert_true(estimate(inversion, BLUE_ROOF, 0).misfit > HOPELESS_MISFIT);
    assert_true(estimate(inversion, NEGATIVE, 0).misfit > HOPELESS_MISFIT);
    assert_true(isnan(estimate(inversion, UNKNOWN, 0).mean));
    // Whatever is kept must rest on some canopy, not on an empty corner of the table.
    uint64_t seed = 3;
    for (int i = 0; i < 50 * TRIALS; i++) {
        float bands[AXES];
        for (int band = 0; band < AXES; band++)
            bands[band] = (float)(pow(random_between(&seed, 0, 1), 3) - 0.01);
        Estimate found = estimate(inversion, bands, 0);
        assert_true(found.misfit > HOPELESS_MISFIT || found.mean + found.deviation > 0);
    }
    free(inversion);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(matches_prosail),
        cmocka_unit_test(states_its_own_error),
        cmocka_unit_test(follows_the_geometry_across_a_scene),
        cmocka_unit_test(rejects_what_is_no_canopy),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
