"""The Python that sr.bats calls with `py`."""

import numpy as np
from osgeo import gdal
from retrievals import (
    VEGETATION, assert_close, cut, cut_ancillary, read, run, tag, through_haze, uniform,
    write_raster,
)


def own_response_serves(tile):
    theirs = run("sr", [tile], aod=0.1)["sr_red"]
    ours = run("sr", cut(uniform([0.1, 0.1, 0.07, 0.4])), aod=0.1)["sr_red"]
    assert read(theirs)[0, 0] == read(ours)[0, 0]
    assert tag(theirs, "RESPONSE_FINGERPRINT") == tag(ours, "RESPONSE_FINGERPRINT") is not None


def layers_are_described():
    layers = run("sr", cut(uniform([0.1, 0.1, 0.07, 0.4])), aod=0.1)
    assert sorted(layers) == ["sr_blue", "sr_green", "sr_nir", "sr_red"]
    names = ("QUANTITY", "ROLE", "AOD_SOURCE")
    assert [tag(layers["sr_red"], name) for name in names] == ["sr", "red", "given"]


def surface_reflectance_passes_through():
    planes = np.tile([-0.06, -0.04, 0.1234, 1.59, 1.7], (4, 4, 1))
    found = read(run("sr", cut(planes, quantity="sr"), mask="none")["sr_red"])
    assert_close(found[0, :5], [np.nan, -0.04, 0.1234, 1.59, np.nan], 1e-6)


def saturated_counts_are_nodata():
    planes = uniform([400, 400, 400, 600])
    planes[2, 0, 0] = 1023
    layers = run("sr", cut(planes, quantity="counts", data_type=gdal.GDT_UInt16), mask="none")
    red, nir = read(layers["sr_red"]), read(layers["sr_nir"])
    assert np.isnan(red[0, 0]) and red[0, 1] > 0 and nir[0, 0] == nir[0, 1]


def ancillary_data_equals_numbers():
    tiles = cut(uniform([0.15, 0.14, 0.12, 0.4]))
    cases = [(0.13, 0.4, 0.24, 30), (0.77, 4.3, 0.41, 2870), (0.3, 2, 0.3, np.nan)]
    for name, values in zip(("haze", "water", "o3", "dem"), zip(*cases)):
        cut_ancillary(name, np.tile(np.repeat(values, 10), (40, 1)))
    mapped = run("sr", tiles, aod="@haze", water_vapour="@water", ozone="@o3", altitude="@dem",
                 altitude_unit="m", mask="none")
    for place, (aod, water, ozone, metres) in zip((5, 15), cases):
        given = run("sr", tiles, aod=aod, water_vapour=water, ozone=ozone, altitude=metres / 1000,
                    mask="none")
        for band in given:
            assert_close(read(mapped[band])[5, place], read(given[band])[5, place], 0.00021)
    assert np.isnan(read(mapped["sr_red"])[5, 25])


def write_heights_in_metres():
    cut_ancillary("dem", np.full((40, 40), 850))


def aerosol_is_retrieved():
    surface = uniform([0.3 * 0.04 + 0.013, 0.06, 0.04, 0.4])
    air = dict(aerosol="maritime", altitude=2.5, ozone=0.25)
    tiles = cut(through_haze(surface, 0.45, **air))
    assert_close(read(run("sr", tiles, **air)["sr_blue"])[0, 0], surface[0, 0, 0], 0.001)
    cut_ancillary("dem", np.full((40, 40), 2.5))
    assert_close(read(run("aod", tiles, **air | dict(altitude="@dem"))["aod"])[0, 0], 0.45, 0.01)


def aod_follows_haze_across_a_scene():
    vegetation = uniform([0.3 * 0.04 + 0.013, 0.06, 0.04, 0.4], 8, 80)
    desert = uniform([0.15, 0.2, 0.28, 0.35], 8, 40)
    strips = [through_haze(vegetation, 0.1), desert, through_haze(vegetation, 0.6)]
    layers = run("aod", cut(np.concatenate(strips, 2), pixel=0.005), mask="none")
    depth, quality = read(layers["aod"])[50], read(layers["aod_quality"])[50]
    assert_close(depth[[100, 3900]], [0.1, 0.6], 0.015)
    assert np.abs(np.diff(depth[:4000])).max() < 0.0011
    assert list(quality[[100, 2000, 3900]]) == [0, 1, 0]


def fallback_serves_bare_ground():
    tiles = cut(uniform([0.19, 0.22, 0.28, 0.35]))
    layers = run("aod", tiles, fallback=0.35)
    assert_close([read(layers["aod"])[0, 0], read(layers["aod_quality"])[0, 0]], [0.35, 2], 1e-6)
    assert tag(run("albedo", tiles)["albedo"], "AOD_SOURCE") == "fallback"


def write_vegetation():
    print(write_raster(uniform(VEGETATION)))


def air_follows_place_and_season():
    def air_of(tiles):
        layer = run("sr", tiles, mask="none")["sr_blue"]
        return float(tag(layer, "ALTITUDE")), float(tag(layer, "WATER_VAPOUR")), tag(layer, "ALTITUDE_SOURCE")

    planes = uniform([0.12, 0.12, 0.14, 0.25])
    lhasa, manaus, argentina = (air_of(cut(planes, west=west, north=north)) for west, north in ((91, 29.75), (-60, -3), (-60, -36)))
    assert 3.6 < lhasa[0] < 5 and manaus[0] < 0.1 and manaus[1] > 4 and argentina[1] < 2.5, (lhasa, manaus, argentina)
    # In Henan, by McClatchey's standard atmospheres and Van Heuklon's formula.
    for date, water, ozone in ("2020-01-28", 1.48, 0.313), ("2020-04-29", 2.21, 0.333):
        layer = run("sr", cut(planes, date=date), mask="none")["sr_blue"]
        assert_close(float(tag(layer, "WATER_VAPOUR")), water, 0.03)
        assert_close(float(tag(layer, "OZONE")), ozone, 0.002)
    cut_ancillary("dem", np.full((40, 40), 2500))
    assert air_of(cut(planes))[::2] == (2.5, "dem")


def vapour_comes_from_the_scene():
    """The scene is made by reversing sr, which is checked against 6S."""
    roles, ramp = ("blue", "red", "nir", "nir08", "nir09"), np.linspace(0, 0.5, 1000)
    ramps = cut(np.tile(ramp, (5, 4, 1)), "S2A_MSI", roles)
    for water in 0.6, 3.5:
        layers = run("sr", ramps, aod=0.15, water_vapour=water, mask="none")
        curves = [read(layers[f"sr_{role}"])[0] for role in roles]
        seen = [np.interp(value, c[~np.isnan(c)], ramp[~np.isnan(c)]) for value, c in zip((0.05, 0.1, 0.3, 0.3, 0.3), curves)]
        layer = run("sr", cut(uniform(seen), "S2A_MSI", roles), mask="none")["sr_nir09"]
        assert tag(layer, "WATER_VAPOUR_SOURCE") == "scene"
        assert_close(float(tag(layer, "WATER_VAPOUR")), water, 0.05 * water)
