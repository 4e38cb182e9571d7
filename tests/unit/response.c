#include <glob.h>

#include "base/file.h"
#include "base/install.h"
#include "common/response.h"
#include "oracle.h"

static char folder[] = "/tmp/decitile-response.XXXXXX";

static int enter_folder(void **state)
{
    (void)state;
    char path[PATH_MAX];
    return !mkdtemp(folder) || !text_format(path, sizeof path, "/nowhere::%s", folder) ||
           setenv("TILE_SENSOR_PATH", path, 1);
}

static int leave_folder(void **state)
{
    (void)state;
    folder_remove(folder);
    return 0;
}

// The band's mean wavelength, or NaN.
static double centre_of(const char *satellite, const char *sensor, const char *role,
                        TileError *error)
{
    static const double ENDS[] = {MIN_WAVELENGTH, MAX_WAVELENGTH};
    Response response;
    double weights[2];
    bool ok = response_read(satellite, sensor, &response, error) &&
              response_weights(&response, role, ENDS, 2, weights, error);
    response_free(&response);
    return ok ? weights[0] * ENDS[0] + weights[1] * ENDS[1] : NAN;
}

static double centre_of_text(const char *text, TileError *error)
{
    char path[PATH_MAX];
    assert_true(path_format(path, error, "%s/X_Y.response", folder) &&
                file_write(path, text, strlen(text), error));
    return centre_of("X", "Y", "red", error);
}

static void reads_tables_as_people_save_them(void **state)
{
    (void)state;
    static const char *const TEXTS[] = {
        "wavelength red\n650 0\n660 1\n670 0\n",
        "red;wavelength\n0;650\n1;660\n0;670\n",
        "\xef\xbb\xbfWavelength,RED\r\n650,0\r\n660,100\r\n670,0",
        "# \xe7\xba\xa2\n\n  wavelength\tred # note\r650\t0\r\r660\t1e0\r670\t-0.001\r,,\r",
        "\"wavelength\",\"blue\",\"red\"\n300, 1, 0\n650, 0, 0\n660, 0, .5\n670, 0, 0\n",
    };
    TileError error;
    for (size_t i = 0; i < COUNT_OF(TEXTS); i++)
        assert_true(fabs(centre_of_text(TEXTS[i], &error) - 660) < 0.2);
}

static void names_what_is_wrong(void **state)
{
    (void)state;
    static const char *const CASES[][2] = {
        {"", "holds no numbers"},
        {"650 0\n660 1\n", ":1: '650' is no name"},
        {"nm red\n650 1\n", "no column is named 'wavelength'"},
        {"wavelength red RED\n650 0 0\n", "two columns are named"},
        {"wavelength red\n650 0\n660\n", ":3: 1 numbers under 2 names"},
        {"wavelength red\n650 0,5\n", "use decimal points"},
        {"wavelength red\n650 nan\n", "'nan' is not a number"},
        {"wavelength red\n660 1\n650 1\n", "sort the rows"},
        {"wavelength red\n0.65 1\n0.67 1\n", "give wavelengths in nm"},
        {"wavelength red\n650 1\n660 -999\n", "is negative"},
        {"wavelength B3\n650 1\n660 1\n", "no column is named 'red'"},
    };
    TileError error;
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        assert_true(isnan(centre_of_text(CASES[i][0], &error)));
        if (!strstr(error.message, CASES[i][1]) || !strstr(error.message, "X_Y.response"))
            fail_msg("%s", error.message);
    }
}

static void every_shipped_band_lies_where_its_role_says(void **state)
{
    (void)state;
    static const struct {
        const char *role;
        double min, max;
    } BANDS[] = {{"blue", 460, 500}, {"green", 540, 575}, {"red", 640, 670}, {"nir", 800, 870}};
    TileError error;
    char pattern[PATH_MAX];
    assert_done(install_path("share/decitile/sensors/*.response", pattern, &error));
    glob_t files;
    assert_int_equal(glob(pattern, 0, NULL, &files), 0);
    for (size_t i = 0; i < files.gl_pathc; i++) {
        char *rest = strrchr(files.gl_pathv[i], '/') + 1;
        const char *satellite = strsep(&rest, "_");
        const char *sensor = strsep(&rest, ".");
        // Landsat's MSS has no blue band, and its near infrared reaches to 1100 nm.
        bool is_mss = strcmp(sensor, "MSS") == 0;
        for (size_t band = is_mss; band < COUNT_OF(BANDS); band++) {
            double max = is_mss && strcmp(BANDS[band].role, "nir") == 0 ? 950 : BANDS[band].max;
            double centre = centre_of(satellite, sensor, BANDS[band].role, &error);
            if (!(centre > BANDS[band].min && centre < max))
                fail_msg("%s %s %s: %g nm", satellite, sensor, BANDS[band].role, centre);
        }
    }
    globfree(&files);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_tables_as_people_save_them),
        cmocka_unit_test(names_what_is_wrong),
        cmocka_unit_test(every_shipped_band_lies_where_its_role_says),
    };
    return cmocka_run_group_tests(tests, enter_folder, leave_folder);
}
