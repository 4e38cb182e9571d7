import datetime
import glob
import os
import pickle
import subprocess
import sys
import warnings
from contextlib import contextmanager

import decitile
import numpy as np
import rioxarray
from gdal_tiles import block, noise, tile
from osgeo import gdal
from retrievals import cut, read, uniform
from stack_tiles import CELL, run, start_archive, tiles


@contextmanager
def refused(text):
    try:
        yield
    except decitile.Error as error:
        assert text in str(error), error
    else:
        raise AssertionError(f"no error with {text}")


def values_and_places():
    start_archive()
    for seed, day in enumerate(("20200301", "20200415", "20201001")):
        for role in ("red", "nir")[: 2 - (seed == 1)]:
            block(CELL, noise(seed + len(role), 2000, 2000, low=0, high=50), scene=f"L8_OLI_{day}_a", band=role, ROLE=role, nodata=0,
                  scale=(0.01, -0.1), QUANTITY="sr")
    os.remove(tiles("*0301*498_1174-red")[0])
    run("tileindex", "archive")
    box = 113.4, 34.45, 113.6, 34.6
    filters = dict(bbox=box, start="2020-03", end=datetime.date(2020, 9, 30), bands=["red", "nir"])
    assert len(decitile.find(**filters)) == 11
    cube = decitile.load(**filters)
    assert cube.red.dims == ("time", "lat", "lon") and cube.red.chunks and cube.red.quantity == "sr"
    assert list(cube.time.dt.strftime("%m%d")) == ["0301", "0415"] and cube.nir[1].isnull().all()
    for time, day in enumerate(("0301", "0415")):
        expected = gdal.Warp("expected.tif", tiles(f"*{day}*-red"), outputBounds=box, xRes=0.00025, yRes=0.00025)
        stored = expected.ReadAsArray()
        np.testing.assert_allclose(cube.red[time], np.where(stored, stored * 0.01 - 0.1, np.nan), atol=1e-7)
        np.testing.assert_allclose(cube.rio.transform(recalc=True).to_gdal(), expected.GetGeoTransform(), atol=1e-10)
    assert cube.identical(decitile.load(decitile.find(**filters), bbox=box))
    cube.red.mean("time").rio.to_raster("mean.tif")
    assert rioxarray.open_rasterio("mean.tif").rio.crs.to_epsg() == 4326
    assert pickle.loads(pickle.dumps(cube)).identical(cube)


def passes_and_levels():
    west = np.full((1000, 1000), 0, "uint16")
    west[:, :600] = 1
    fine = noise(1)
    paths = [tile(CELL, west, "GF1_WFV1_20200301_a", nodata=0, ACQUISITION_TIME="2020-03-01T03:00:00Z"),
             tile(CELL, 2 * west[:, ::-1], "GF1_WFV2_20200301_b", nodata=0, ACQUISITION_TIME="2020-03-01T03:00:20Z"),
             tile("7_1244_2933", fine, "S2A_MSI_20200301_c", ACQUISITION_TIME="2020-03-01T03:10:00Z"),
             tile(CELL, 5, "MULTI_MULTI_20200401_P1M")]
    cube = decitile.load(paths)["1"]
    assert cube.shape == (3, 1000, 1000) and str(cube.middle.values[2])[:13] == "2020-04-16T00"
    np.testing.assert_array_equal(cube[0, 0], [1] * 400 + [2] * 600)
    expected = np.full((1000, 1000), np.nan)
    expected[:400, 200:600] = fine.repeat(2, 0).repeat(2, 1).reshape(400, 5, 400, 5).mean((1, 3))
    np.testing.assert_allclose(cube[1], expected, rtol=1e-6)

    north = np.tile(np.array([359, 1], "uint16"), (1000, 500))
    paths = [tile(cell, north, f"NA_NA_2020050{day}_d", QUANTITY="azimuth") for day, cell in enumerate((CELL, "7_1244_2933"), 1)]
    assert set(np.unique(decitile.load(paths)["1"][1, :400, 200:600])) == {1, 359}


def antimeridian():
    pixels = noise(1, 1000, 2000)
    block("8_290_1439", pixels)
    paths = tiles()
    whole = decitile.load(paths)["1"]
    np.testing.assert_array_equal(whole[0], pixels)
    assert 179.75 < whole.lon[0] < whole.lon[-1] < 180.25
    np.testing.assert_array_equal(decitile.load(paths, bbox=(179.9, -17.5, -179.9, -17.25))["1"][0], pixels[:, 600:1400])

    # Cells of 25 degrees do not fit a whole turn.
    ends = [tile("E_4_0", 1, collection="wide-1"), tile("E_4_13", 2, collection="wide-1")]
    wide = decitile.load(ends)["1"][0]
    assert [float(wide.sel(lon=lon, lat=20, method="nearest")) for lon in (-179.9, -155.1, 145.1, 169.9)] == [1, 1, 2, 2]
    with refused("load each side apart"):
        decitile.load(ends, bbox=(160, 15, -170, 20))


def refusals():
    made = cut(uniform([0.1, 0.1, 0.1, 0.4]))
    plain = {"from": "toa", "mask": "none"}
    [ndvi] = run("tilerun", "ndvi", "-pfrom=toa", "-pmask=none", made[0]).stdout.split()
    run("tileindex", "archive")
    np.testing.assert_allclose(decitile.load(product="ndvi", parameters=plain).ndvi[0], read([ndvi]), atol=1e-7)
    with refused("no tile matches start=2030"):
        decitile.load(start="2030")
    with refused("--colour"):
        decitile.find(colour="red")
    with refused("not named like a tile"):
        decitile.load(glob.glob("*.tif"))
    with refused("quantity of its red is"):
        decitile.load([made[2], tile(CELL, 1, "L8_OLI_20200101_a", "4", ROLE="red", QUANTITY="counts")])
    with refused("was made from toa"):
        decitile.load([tile(CELL, 1, f"L8_OLI_20200202_{source}", "ndvi", INPUT_QUANTITY=source) for source in ("sr", "toa")]).compute()
    raster = gdal.Open(made[2], gdal.GA_Update)
    raster.WriteArray(np.ones((1, 1)), 5, 5)
    del raster
    with refused("is damaged"):
        decitile.load(made[2]).compute()
    os.environ["TILE_ALGORITHM_PATH"] = os.path.abspath("newer")
    subprocess.run(f"mkdir newer && cp -rL {os.environ['BUILD']}/lib/decitile/algorithms/ndvi newer && sed -i 's/^revision.*/revision = 99/' newer/ndvi/algorithm.ini", shell=True, check=True)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        decitile.load(product="ndvi", parameters=plain)
    assert any("1 of the tiles are stale" in str(each.message) for each in caught), [each.message for each in caught]


MEAN = """
import decitile, glob, resource
cube = decitile.load(glob.glob("archive/tiles/*/*/*/*.tif"))["1"]
print(float(cube.mean().compute(num_workers=2)), cube.nbytes, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024)
"""


def larger_than_memory():
    """Each date is a link to the tiles of the first."""
    block(CELL, np.repeat(np.arange(4000, dtype="uint16")[:, None], 4000, 1), scene="NA_NA_20200101_a0")
    for path in tiles():
        for number in range(1, 60):
            os.link(path, path.replace("_a0_", f"_a{number}_"))
    mean, size, peak = map(float, subprocess.run([sys.executable, "-c", MEAN], check=True, stdout=subprocess.PIPE).stdout.split())
    print(f"{size / 1e6:.0f} MB in {peak / 1e6:.0f} MB")
    assert abs(mean - 1999.5) < 0.01 and size > 10 * peak, (mean, size, peak)
