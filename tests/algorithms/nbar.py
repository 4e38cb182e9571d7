"""The Python that nbar.bats calls with `py`."""

import numpy as np
from retrievals import NORTH, PIXEL, VEGETATION, WEST, assert_close, command, cut, read, run, tag, uniform, write_raster

METRES_A_DEGREE = 111195


def c_factors_are_the_published_ones():
    """Of two views under one sun, the sun's part of the factor is the same."""

    def seen(*angles):
        layers = run("nbar", cut(uniform(VEGETATION), quantity="sr", angles=angles), bandpass="no", mask="none")
        return np.array([read(layers[f"nbar_{role}"])[5, 5] for role in ("red", "nir")])

    for angles, factors in ((30, 24, 0), (0.8718, 0.8727)), ((30, 24, 180), (1.1255, 1.1236)), ((45, 30, 90), (1.0157, 1.0068)):
        ratios = seen(*angles) / seen(angles[0], 0, 0)
        assert_close(ratios[0], factors[0], 0.003)
        assert_close(ratios[1], factors[1], 0.0004)


def sun_is_that_of_the_day():
    """At 10:44 in Henan the sun is 21 degrees from the zenith in June, and 60 in December."""

    def seen(date, sun):
        tiles = cut(uniform(VEGETATION), quantity="sr", angles=(sun, 0, 0), date=date)
        return read(run("nbar", tiles, bandpass="no", mask="none")["nbar_nir"])[5, 5]

    assert_close([seen("2020-06-01", 20.8), seen("2020-12-21", 60.5)], 0.4, 0.001)
    assert seen("2020-06-02", 60.5) > 0.45 and seen("2020-12-22", 20.8) < 0.36


def steps_can_be_left_out():
    for sensor, steps, adjusted in ("L8_OLI", {}, "bandpass"), ("GF1_WFV1", {"bandpass": "no"}, "none"):
        layers = run("nbar", cut(uniform(VEGETATION), sensor, quantity="sr"), brdf="no", **steps)
        assert_close([read(layers[f"nbar_{role}"])[5, 5] for role in ("blue", "green", "red", "nir")], VEGETATION, 1e-4)
        assert tag(layers["nbar_red"], "ADJUSTED") == adjusted
        assert read(layers["nbar_shadow"])[5, 5] == 4, "with no DEM, nothing is known of shadows"


def cliff_casts_its_shadow():
    """The sun is due south at 45 degrees, so a cliff of 1000 m shades 36 pixels, 26 in the next tile."""
    north = NORTH + 100 * PIXEL
    heights = np.where(np.arange(200) < 110, 0, 1000)[:, None].repeat(60, 1)
    command("tilecut", "-l", "8", "-r", "nearest", "--id", "dem", "--quantity", "values", write_raster([heights], north=north))
    tiles = cut(uniform(VEGETATION, 200, 60), quantity="sr", angles=(45, 0, 0), north=north)
    layers = run("nbar", tiles, mask="none", brdf="no", bandpass="no")
    flags, nir = (read(layers[band])[900:1100, 30] for band in ("nbar_shadow", "nbar_nir"))
    assert list(flags[[20, 68, 80, 99, 100, 105, 109, 150]]) == [0, 0, 2, 2, 2, 2, 1, 0], flags
    assert_close(nir[[20, 150]], 0.4, 1e-4)
    assert nir[90] > 1


def coarse_dem_leaves_no_pattern():
    """A valley's side, sampled ten times as coarsely as the image, across a tile's edge."""
    north, step = NORTH + 200 * PIXEL, 10 * PIXEL
    metres = (np.arange(80)[:, None] + 0.5) * step * METRES_A_DEGREE
    heights = (metres**2 / 100000).repeat(60, 1)
    dem = write_raster([heights], west=WEST - 20 * step, north=north + 20 * step, pixel=step)
    command("tilecut", "-l", "B", "-r", "nearest", "--id", "dem", "--quantity", "values", dem)
    tiles = cut(uniform(VEGETATION, 400, 100), quantity="sr", angles=(45, 0, 0), north=north)
    nir = read(run("nbar", tiles, mask="none", brdf="no", bandpass="no")["nbar_nir"])[800:1200, :100]
    assert nir[-1, 0] > 1.2 * nir[0, 0] > 1.3 * 0.4, "the ground turns ever further from the sun"
    assert np.ptp(nir, axis=1).max() < 1.1e-4 and abs(np.diff(nir[:, 0], 2)).max() < 2.1e-4
