"""make_raster.py FILE EXPRESSION [KEY=VALUE]...

Writes a GeoTIFF whose pixels are a numpy expression of the columns x, the rows y and a seeded
`random`; a list of them gives several bands. Keys: size=W,H  type=GDAL's name  crs=  nodata=
affine=six numbers  mask=expression  co=creation options, with commas between.
By default it is 200 x 200 pixels of UInt16, 30 m each, in UTM, tilted against the grid.
"""

import sys

import numpy as np
from osgeo import gdal

gdal.UseExceptions()
gdal.SetConfigOption("GDAL_TIFF_INTERNAL_MASK", "YES")


def make_raster(path, expression, size="200,200", type="UInt16", crs="EPSG:32650", nodata=None,
                affine="250000,30,0,3818000,0,-30", mask=None, co=""):
    width, height = map(int, size.split(","))
    y, x = np.indices((height, width))
    names = {"np": np, "x": x, "y": y, "random": np.random.default_rng(1)}
    bands = eval(expression, names)
    bands = bands if isinstance(bands, list) else [bands]
    # GDAL has had a type for signed bytes only since 3.7.
    if type == "Int8" and not hasattr(gdal, "GDT_Int8"):
        type, co, bands = "Byte", f"PIXELTYPE=SIGNEDBYTE,{co}".rstrip(","), [values.astype("u1") for values in bands]
    raster = gdal.GetDriverByName("GTiff").Create(path, width, height, len(bands), gdal.GetDataTypeByName(type),
                                                  co.split(",") if co else [])
    raster.SetProjection(crs)
    raster.SetGeoTransform([float(number) for number in affine.split(",")])
    for number, values in enumerate(bands, 1):
        band = raster.GetRasterBand(number)
        band.WriteArray(np.ascontiguousarray(np.broadcast_to(values, x.shape)))
        if nodata is not None:
            band.SetNoDataValue(int(nodata) if "Int64" in type else float(nodata))
    if mask:
        raster.CreateMaskBand(gdal.GMF_PER_DATASET)
        raster.GetRasterBand(1).GetMaskBand().WriteArray(255 * eval(mask, names).astype(np.uint8))


if __name__ == "__main__":
    make_raster(*sys.argv[1:3], **dict(pair.split("=", 1) for pair in sys.argv[3:]))
