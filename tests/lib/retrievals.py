"""Makes small scenes, runs the real commands on them, and reads the products with GDAL."""

import itertools
import os
import subprocess

import numpy as np
from osgeo import gdal, osr

gdal.UseExceptions()

FOUR_BANDS = ("blue", "green", "red", "nir")
VEGETATION = (0.03, 0.06, 0.04, 0.40)

# Scenes lie pixel for pixel on the grid, from the north-west corner of one cell.
LEVEL, PIXEL, WEST, NORTH = "8", 0.00025, 113.25, 34.5

_numbers = itertools.count()


def command(*words):
    """The lines that a command prints; it must succeed."""
    words = [str(word) for word in words]
    return subprocess.run(words, check=True, stdout=subprocess.PIPE, text=True).stdout.splitlines()


def write_raster(planes, west=WEST, north=NORTH, pixel=PIXEL, data_type=gdal.GDT_Float32):
    planes = np.asarray(planes)
    path = f"raster{os.getpid()}x{next(_numbers)}.tif"
    count, height, width = planes.shape
    raster = gdal.GetDriverByName("GTiff").Create(
        path, width, height, count, data_type, ["PHOTOMETRIC=MINISBLACK"]
    )
    raster.SetGeoTransform((west, pixel, 0, north, 0, -pixel))
    raster.SetProjection(osr.SRS_WKT_WGS84_LAT_LONG)
    for number, plane in enumerate(planes, 1):
        raster.GetRasterBand(number).WriteArray(plane)
        if data_type == gdal.GDT_Float32:
            raster.GetRasterBand(number).SetNoDataValue(float("nan"))
    raster.FlushCache()
    return path


def cut(planes, sensor="GF1_WFV1", roles=FOUR_BANDS, quantity="toa", angles=(30, 10, 90), date="2020-06-01", **place):
    """Cuts planes as a scene. `angles` are the two zenith angles and the relative azimuth."""
    satellite, camera = sensor.split("_")
    sun, view, azimuth = angles
    return command(
        *("tilecut", "-l", LEVEL, "-r", "nearest", "--satellite", satellite, "--sensor", camera),
        *("--date", date, "--quantity", quantity, "--band-names", ",".join(roles)),
        *("--sun", f"{sun},180", "--view", f"{view},{180 - azimuth:g}"),
        write_raster(planes, **place),
    )


def cut_ancillary(name, plane):
    command("tilecut", "-l", LEVEL, "-r", "nearest", "--id", name, write_raster([plane]))


def uniform(spectrum, height=40, width=40):
    return np.tile(np.array(spectrum, float)[:, None, None], (1, height, width))


def run(algorithm, tiles, **parameters):
    """The paths that tilerun prints, by band."""
    options = [f"-p{key}={value}" for key, value in parameters.items()]
    layers = {}
    for path in command("tilerun", algorithm, *options, *tiles):
        layers.setdefault(band_of(path), []).append(path)
    return layers


def band_of(path):
    return path.removesuffix(".tif").rsplit("-", 1)[1]


def read(paths):
    """The physical values of tiles, joined, with NaN for nodata."""
    raster = gdal.BuildVRT("", paths) if len(paths) > 1 else gdal.Open(paths[0])
    band = raster.GetRasterBand(1)
    stored = band.ReadAsArray()
    values = stored * (band.GetScale() or 1.0) + (band.GetOffset() or 0.0)
    return np.where(stored == band.GetNoDataValue(), np.nan, values)


def tag(paths, name):
    return gdal.Open(paths[0]).GetMetadataItem(name)


def assert_close(found, expected, tolerance):
    np.testing.assert_allclose(found, expected, rtol=0, atol=tolerance)


def through_haze(surface, aod, sensor="GF1_WFV1", angles=(30, 10, 90), **parameters):
    """What the satellite sees of four planes, by reversing sr, which is checked against 6S."""
    ramp = np.linspace(0, 1, 1000)
    tiles = cut(np.tile(ramp, (4, 4, 1)), sensor, angles=angles)
    layers = run("sr", tiles, aod=aod, mask="none", **parameters)
    curves = [read(layers[f"sr_{role}"])[0] for role in FOUR_BANDS]
    return np.array(
        [np.interp(plane, c[~np.isnan(c)], ramp[~np.isnan(c)]) for plane, c in zip(surface, curves)]
    )


def warp_like(path, tiles, **options):
    grid = gdal.BuildVRT("", tiles)
    west, pixel, _, north, _, _ = grid.GetGeoTransform()
    bounds = (west, north - grid.RasterYSize * pixel, west + grid.RasterXSize * pixel, north)
    return gdal.Warp(
        *("", path),
        format="MEM",
        dstSRS="EPSG:4326",
        outputBounds=bounds,
        xRes=pixel,
        yRes=pixel,
        errorThreshold=0,
        outputType=gdal.GDT_Float32,
        dstNodata=np.nan,
        **options,
    ).ReadAsArray()
