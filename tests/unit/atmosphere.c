#include "common/atmosphere/atmosphere.h"
#include "oracle.h"

static Atmosphere *atmosphere_of(const OracleSensor *sensor, int aerosol)
{
    TileError error;
    Response response;
    assert_done(response_read(sensor->satellite, sensor->sensor, &response, &error));
    Atmosphere *atmosphere =
        atmosphere_new(&response, sensor->roles, sensor->band_count, aerosol, &error);
    assert_done(atmosphere);
    response_free(&response);
    return atmosphere;
}

static void compare_case(const Oracle *oracle, const Atmosphere *atmosphere, int band,
                         Errors *errors)
{
    double state[STATE_COUNT] = {
        oracle_number(oracle, "aod550"), oracle_number(oracle, "water_gcm2"),
        oracle_number(oracle, "ozone_cmatm"), oracle_number(oracle, "alt_km")};
    BandEffect effects[ATMOSPHERE_MAX_BANDS];
    atmosphere_effects(atmosphere, oracle_geometry(oracle), state, effects);
    errors_add(errors, surface_reflectance(effects[band], (float)oracle_number(oracle, "rho_toa")),
               oracle_number(oracle, "rho_surf"));
}

static void recovers_the_surface_of_6s(void **state)
{
    (void)state;
    Errors errors = {0};
    for (size_t i = 0; i < COUNT_OF(ORACLE_SENSORS); i++)
        for (int aerosol = 0; aerosol < AEROSOL_COUNT; aerosol++) {
            const OracleSensor *sensor = &ORACLE_SENSORS[i];
            Atmosphere *atmosphere = atmosphere_of(sensor, aerosol);
            Oracle oracle;
            for (oracle_open(&oracle, "science/oracle/sixs.csv"); oracle_next(&oracle);)
                if (strcmp(oracle_text(&oracle, "sensor"), sensor->prefix) == 0 &&
                    strcmp(oracle_text(&oracle, "aerosol"), AEROSOL_NAMES[aerosol]) == 0)
                    compare_case(&oracle, atmosphere,
                                 text_choice(oracle_text(&oracle, "band"), sensor->bands,
                                             (size_t)sensor->band_count),
                                 &errors);
            atmosphere_free(atmosphere);
        }
    assert_int_equal(errors.count, 360);
    errors_check("surface reflectance", errors, 0.001, 0.015);
}

static Air hazy_air(double albedo)
{
    Air air = {.molecular_depth = 0.2, .aerosol_depth = 0.8, .aerosol_albedo = albedo};
    for (int l = 0; l <= PHASE_MOMENTS; l++)
        air.aerosol_moments[l] = pow(0.7, l);
    return air;
}

static void is_reciprocal(void **state)
{
    (void)state;
    Air air = hazy_air(0.9);
    Scattering result;
    scatter_solve(&air, &result);
    for (int sun = 0; sun < ZENITH_NODES; sun++)
        for (int view = 0; view < sun; view++)
            for (int order = 0; order < HARMONICS; order++)
                assert_float_equal(result.path[sun][view].harmonics[order],
                                   result.path[view][sun].harmonics[order], 1e-5);
}

// Van de Hulst (1980), table 12: isotropic scattering with no loss, optical depth 1.
static void matches_a_published_slab(void **state)
{
    (void)state;
    Air air = {.aerosol_depth = 1, .aerosol_albedo = 1, .aerosol_moments = {1}};
    Scattering result;
    scatter_solve(&air, &result);
    assert_float_equal(result.spherical_albedo, 0.44659, 2e-4);
    assert_float_equal(result.transmittance[0], 0.65867, 2e-4);
}

static void stays_physical_over_its_whole_range(void **state)
{
    (void)state;
    const OracleSensor *sensor = &ORACLE_SENSORS[2];
    uint64_t seed = 1;
    for (int aerosol = 0; aerosol < AEROSOL_COUNT; aerosol++) {
        Atmosphere *atmosphere = atmosphere_of(sensor, aerosol);
        for (int corner = 0; corner < 1 << (STATE_COUNT + 2); corner++) {
            double extreme[STATE_COUNT];
            for (int i = 0; i < STATE_COUNT; i++)
                extreme[i] = corner >> i & 1 ? STATE_RANGES[i].max : STATE_RANGES[i].min;
            Viewing geometry = {(corner >> STATE_COUNT & 1) * MAX_ZENITH,
                                (corner >> STATE_COUNT >> 1) * MAX_ZENITH,
                                random_between(&seed, 0, 180)};
            BandEffect effects[ATMOSPHERE_MAX_BANDS];
            atmosphere_effects(atmosphere, geometry, extreme, effects);
            for (int band = 0; band < sensor->band_count; band++) {
                assert_true(effects[band].path > 0);
                assert_true(effects[band].transmittance > 0 && effects[band].transmittance < 1);
                assert_true(effects[band].spherical_albedo > 0);
                assert_true(effects[band].spherical_albedo < 0.5);
            }
        }
        atmosphere_free(atmosphere);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(recovers_the_surface_of_6s),
        cmocka_unit_test(is_reciprocal),
        cmocka_unit_test(matches_a_published_slab),
        cmocka_unit_test(stays_physical_over_its_whole_range),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
