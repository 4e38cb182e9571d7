"""The Python that lst.bats calls with `py`."""

import os

import numpy as np
from osgeo import gdal
from retrievals import assert_close, command, cut, cut_ancillary, read, run, tag


def lst_follows_the_single_channel_equations():
    count = 28000
    spectra = [(count, red, nir) for red, nir in ((15000, 17000), (10000, 15000), (7000, 25000), (7000, 6000))]
    planes = np.transpose(spectra)[:, None, :].repeat(4, 1)
    tiles = cut(planes, "L8_OLI", ("thermal", "red", "nir"), "counts", data_type=gdal.GDT_UInt16)

    def expected(water, emissivity):
        psi = [np.polyval(terms, water) for terms in (
            (0.04019, 0.02916, 1.01523), (-0.38333, -1.50294, 0.20324), (0.00918, 1.36072, -0.27514))]
        emitted = (psi[0] * (3.342e-4 * count + 0.1) + psi[1]) / np.array(emissivity) + psi[2]
        return 1321.0789 / np.log(774.8853 / emitted + 1)

    mixed = 0.971 + 0.016 * ((1 / 3 - 0.2) / 0.3) ** 2
    layer = run("lst", tiles, water_vapour=3, mask="none")["lst"]
    assert_close(read(layer)[0, :4], expected(3, [0.971, mixed, 0.987, 0.991]), 0.01)
    assert tag(layer, "UNITS") == "K"
    assert_close(read(run("lst", tiles, emissivity=0.98, mask="none")["lst"])[0, 0], 303.04, 0.01)
    cut_ancillary("water", np.full((4, 4), 0.5))
    layer = run("lst", tiles, water_vapour="@water", emissivity=0.9, mask="none")["lst"]
    assert_close(read(layer)[0, 0], expected(0.5, 0.9), 0.01)


def provider_surface_temperature_passes_through():
    tiles = command("tilecut", "-l", "D", "-b", "thermal,qa", os.environ["SCENE"])
    given = read([path for path in tiles if tag([path], "ROLE") == "thermal"])
    found, flags = read(run("lst", tiles)["lst"]), read(run("cloud", tiles)["cloud"])
    assert_close(found[flags == 0], given[flags == 0], 0.0051)
    assert (flags == 0).any() and (flags == 1).any() and np.isnan(found[flags == 1]).all()


def two_bands_give_the_split_window():
    planes = np.tile(np.array([28000, 25500])[:, None, None], (1, 4, 4))
    tiles = cut(planes, "L8_OLI", ("thermal", "thermal2"), "counts", data_type=gdal.GDT_UInt16)
    first, second = (k2 / np.log(k1 / (3.342e-4 * count + 0.1) + 1)
                     for count, k1, k2 in ((28000, 774.8853, 1321.0789), (25500, 480.8883, 1201.1442)))
    given = dict(water_vapour=4, emissivity=0.98, mask="none")
    expected = first + 1.378 * (first - second) + 0.183 * (first - second) ** 2 - 0.268 + (54.30 - 2.238 * 4) * 0.02
    layer = run("lst", tiles, **given)["lst"]
    assert_close(read(layer)[0, 0], expected, 0.01)
    assert (tag(layer, "LST_METHOD"), tag(layer, "PROVISIONAL")) == ("split-window", None)
    assert tag(run("lst", tiles, method="single", **given)["lst"], "PROVISIONAL") == "yes"
