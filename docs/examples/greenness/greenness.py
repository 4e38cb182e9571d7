#!/usr/bin/env python3
"""How much greener than red the ground is."""

import argparse

import numpy as np
import numpy.typing as npt
from osgeo import gdal


def physical(path: str) -> npt.NDArray[np.float32]:
    """A tile's physical values, with NaN where it is invalid."""
    tile = gdal.Open(path)
    band = tile.GetRasterBand(1)
    values = band.ReadAsArray() * (band.GetScale() or 1) + (band.GetOffset() or 0)
    return np.where(band.GetMaskBand().ReadAsArray(), values, np.nan).astype(np.float32)


parser = argparse.ArgumentParser()
parser.add_argument("--gain", type=float)
for name in ("green", "red", "output"):
    parser.add_argument(name)
arguments = parser.parse_args()
gdal.UseExceptions()

greenness = arguments.gain * (physical(arguments.green) - physical(arguments.red))

like = gdal.Open(arguments.red)
output = gdal.GetDriverByName("GTiff").Create(
    arguments.output, like.RasterXSize, like.RasterYSize, 1, gdal.GDT_Float32
)
output.SetGeoTransform(like.GetGeoTransform())
output.SetProjection(like.GetProjection())
output.GetRasterBand(1).SetNoDataValue(np.nan)
output.GetRasterBand(1).WriteArray(greenness)
output = None  # Closes the file.
