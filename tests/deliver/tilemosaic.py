"""The Python that tilemosaic.bats calls with `py`."""

import subprocess

import numpy as np
from gdal_tiles import assert_same, block, noise, read, tile, write
from osgeo import gdal


def make_inputs():
    pixels = noise(1, 2000, 2000)
    pixels[900:1100, 300:1200] = 0
    block("8_497_1173", pixels, nodata=0, scale=(0.0001, -0.1), ROLE="red", QUANTITY="sr", UNITS="1")
    write("whole.tif", pixels, 113.25, 34.75, 0.00025, nodata=0)


def geotiff_is_cloud_optimised():
    from osgeo_utils.samples.validate_cloud_optimized_geotiff import validate
    assert validate("out.tif", full_check=True)[:2] == ([], [])
    assert_same(read("out.tif"), read("whole.tif"))


def overviews_are_those_of_gdal():
    from osgeo_utils.samples.validate_cloud_optimized_geotiff import validate
    holes = noise(3, 1000, 1000) > 400
    cases = [("int16", 3, -9999, "deflate"), ("float32", 2, -9999, "zstd"), ("uint8", 1, None, "deflate"),
             ("uint16", 1, 0, "none")]
    for name, bands, nodata, compression in cases:
        layers = [noise(band, dtype="int16", low=1, high=250).astype(name) for band in range(bands)]
        for band, pixels in enumerate(layers):
            validity = dict(mask=holes) if nodata is None else dict(nodata=nodata)
            pixels[~holes] = nodata or 0
            tile("8_497_1173", pixels, band=str(band + 1), collection=name, QUANTITY="counts", **validity)
        subprocess.run(f"tilemosaic -o {name}.tif --compress {compression} --bbox 113.25,34.42475,113.40025,34.5 "
                       f"archive/{name}/*/*/*/*", shell=True, check=True)
        assert validate(f"{name}.tif", full_check=True)[:2] == ([], [])
        assert_same(read(f"{name}.tif"), np.ma.array([np.ma.array(each, mask=~holes)[:301, :601] for each in layers]).squeeze())
        gdal.Translate("gdal.tif", f"{name}.tif", format="COG", creationOptions=["RESAMPLING=AVERAGE", "OVERVIEWS=IGNORE_EXISTING"])
        files = gdal.Open(f"{name}.tif"), gdal.Open("gdal.tif")
        ours, theirs = (each.GetRasterBand(bands).GetOverview(0) for each in files)
        valid = theirs.GetMaskBand().ReadAsArray() > 0
        np.testing.assert_array_equal(ours.GetMaskBand().ReadAsArray() > 0, valid)
        differences = abs(ours.ReadAsArray().astype(float) - theirs.ReadAsArray())[valid]
        assert differences.max() <= 1 and differences.mean() < 1e-3, (name, differences.mean())


def large_mosaic_is_a_bigtiff():
    from osgeo_utils.samples.validate_cloud_optimized_geotiff import validate
    pixels, valid = noise(1, dtype="int64"), noise(2) > 1000
    path = tile("8_497_1173", pixels, mask=valid, QUANTITY="counts")
    subprocess.run(f"tilemosaic -o out.tif --bbox 113,34,116.5,37.5 {path}", shell=True, check=True)
    with open("out.tif", "rb") as file:
        assert file.read(4) == b"II+\0"
    assert validate("out.tif", full_check=True)[:2] == ([], [])
    raster = gdal.Open("out.tif")
    band, window = raster.GetRasterBand(1), (1000, 12000, 1000, 1000)
    found = np.ma.array(band.ReadAsArray(*window), mask=band.GetMaskBand().ReadAsArray(*window) == 0)
    assert_same(found, np.ma.array(pixels, mask=~valid))


def write_raster_on_grid():
    holes = noise(5, 700, 1300) > 200
    place = 113.45, 34.6, 0.00025
    write("nodata.tif", noise(6, 700, 1300, "int16", low=-9000) * holes, *place, nodata=0, scale=(0.5, 3))
    write("floats.tif", np.where(holes, noise(7, 700, 1300) / 7, np.nan).astype("float32"), *place)
    write("masked.tif", noise(8, 700, 1300, "uint8", low=0, high=256), *place, mask=holes)
    gdal.Translate("bands.tif", gdal.BuildVRT("", ["nodata.tif"] * 3, separate=True))


def grid_raster_comes_back():
    for name in "nodata", "floats", "masked", "bands":
        assert_same(read(f"{name}-again.tif"), np.ma.masked_invalid(read(f"{name}.tif")))


def vrt_equals_geotiff():
    assert_same(read("elsewhere/out.vrt"), read("whole.tif"))


def write_overlapping_dates():
    def part(value, first, end):
        pixels = np.zeros((1000, 1000), "uint16")
        pixels[:, first:end] = value
        return pixels
    late = dict(nodata=0, ACQUISITION_TIME="2020-05-23T09:00:00Z")
    tile("8_497_1173", part(1, 0, 900), "Z_Z_20200101_Z", nodata=0)
    tile("8_497_1173", part(2, 0, 600), "Y_Y_20200523_Y", nodata=0, ACQUISITION_TIME="2020-05-23T03:00:00Z")
    tile("8_497_1173", part(3, 0, 400), "B_B_20200523_B", PROCESSING_TIME="2020-06-01", **late)
    tile("8_497_1173", part(4, 0, 200), "A_A_20200523_A", PROCESSING_TIME="2021-06-01", **late)


def newest_valid_pixel_wins():
    row = np.repeat([4, 3, 2, 1, 0], [200, 200, 200, 300, 100])
    for path in "a.tif", "c.vrt":
        assert_same(read(path), np.ma.masked_equal(np.tile(row, (1000, 1)), 0))


def write_bands():
    for band, role in ("10", "thermal"), ("2", "blue"), ("4", "red"):
        tile("8_497_1173", int(band), "L8_OLI_20200101_A", band, nodata=0, ROLE=role)
    tile("8_497_1174", 7, "S2A_MSI_20200102_A", "1", nodata=0, ROLE="blue")


def write_product_layers():
    for role in "nir", "green", "blue", "red":
        tile("8_497_1173", np.uint8(9), band="sr_" + role, collection="sr-1", ROLE=role, ALGORITHM="sr")


def every_type_keeps_its_extreme_values():
    for name in "uint8 int8 uint16 int16 uint32 int32 uint64 int64 float32 float64".split():
        limits = (np.finfo if name[0] == "f" else np.iinfo)(name)
        pixels = np.resize(np.array([limits.min, limits.max, 5, limits.max - 1], name), (1000, 1000))
        tile("8_497_1173", pixels, nodata=5)
        outputs = ["out.tif"] + ["out.vrt"] * (name[-5:] != "int64")
        for path in outputs:
            subprocess.run(f"tilemosaic -o {path} --bbox 113.25,34.49,113.26,34.5 archive/*/*/*/*/*", shell=True, check=True)
            assert_same(read(path), np.ma.masked_equal(pixels[:40, :40], 5))


def write_tiles_without_nodata():
    pixels = noise(2, dtype="uint8", low=0, high=256)
    tile("8_497_1173", pixels, "A_A_20200102_A", mask=np.indices(pixels.shape)[1] < 500)
    tile("8_497_1173", pixels.T, "A_A_20200101_A", mask=np.indices(pixels.shape)[0] < 500)


def tiles_without_nodata_give_a_mask():
    pixels = noise(2, dtype="uint8", low=0, high=256)
    rows, columns = np.indices(pixels.shape)
    expected = np.ma.array(np.where(columns < 500, pixels, pixels.T), mask=(rows >= 500) & (columns >= 500))
    assert_same(read("out.tif"), expected)
    assert_same(read("out.vrt"), expected)
    np.testing.assert_array_equal(read("coarse.tif").mask, expected.mask[::10, ::10])


def warped_vrt_has_the_mask_of_all_bands():
    rows, columns = np.indices((1000, 1000))
    for band in "123":
        tile("8_497_1173", np.uint8(7), "A_A_20200102_A", band, mask=columns < (980 if band == "2" else 990))
    tile("8_497_1173", np.uint8(7), "A_A_20200101_A", "2", mask=rows < 10)
    tile("8_497_1174", np.uint8(7), "A_A_20200102_A", "1")
    subprocess.run("tilemosaic -o out.vrt --resolution 0.00025 --bbox 113.49,34.49,113.51,34.51 archive/*/*/*/*/*",
                   shell=True, check=True)
    valid = np.zeros((80, 80), bool)
    valid[40:, :20] = valid[40:50, :30] = True
    pixels = gdal.Open("out.vrt").ReadAsArray()
    np.testing.assert_array_equal(pixels[3] > 0, valid)
    assert (pixels[:3, valid] == 7).all()


def vrt_of_wide_integers_has_nodata():
    for name, nodata in ("int64", -9999), ("uint64", 9999):
        pixels = np.full((1000, 1000), 7, name)
        pixels[:5] = nodata
        path = tile("8_497_1173", pixels, nodata=nodata)
        expected = np.full((40, 80), nodata)
        expected[5:, :40] = 7
        for options in "", "--resolution 0.00025":
            subprocess.run(f"tilemosaic -o out.vrt {options} --bbox 113.49,34.49,113.51,34.5 {path}", shell=True, check=True)
            assert_same(read("out.vrt"), np.ma.masked_equal(expected, nodata))


def write_unlike_tiles():
    tile("8_497_1173", 1500, "S2A_MSI_20210101_A", nodata=0, scale=(0.0001, 0), QUANTITY="sr")
    tile("8_497_1174", 2500, "S2A_MSI_20230101_A", nodata=0, scale=(0.0001, -0.1), QUANTITY="sr")
    tile("8_497_1173", 0, "S2A_MSI_20210101_A", "qa", nodata=1, QUANTITY="flags")


def unlike_tiles_agree():
    for path in "out.tif", "out.vrt":
        reflectance, flags = read(path)
        assert reflectance.count() == 2e6 and abs(reflectance - 0.15).max() < 1e-7
        assert flags.count() == 1e6 and flags.max() == 0
        raster = gdal.Open(path)
        assert raster.GetRasterBand(1).GetScale() in (None, 1)


def write_mixed_tiles():
    tile("8_497_1173", 1, QUANTITY="toa")
    tile("8_497_1174", 1, QUANTITY="counts")
    tile("8_497_1175", 1, band="2", QUANTITY="sr")
    tile("7_1243_2933", 1, QUANTITY="toa")
    tile("8_497_1173", 1, band="ndvi", collection="ndvi-1", INPUT_QUANTITY="toa", ALGORITHM_VERSION=1)
    tile("8_497_1174", 1, band="ndvi", collection="ndvi-1", INPUT_QUANTITY="sr", ALGORITHM_VERSION=1)
    tile("8_497_1175", 1, band="ndvi", collection="ndvi-2", INPUT_QUANTITY="toa", ALGORITHM_VERSION=2)


def write_two_calibrations():
    for column, gain in (1173, 0.2), (1174, 0.2), (1175, 0.3):
        tile(f"8_497_{column}", 1, nodata=0, QUANTITY="counts", RADIANCE_GAIN=gain, RADIANCE_OFFSET=0)


def box_gives_exactly_its_pixels():
    assert_same(read("out.tif")[:, 200:], read("whole.tif")[800:1400, :1401])
    assert read("out.tif")[:, :200].count() == 0


def region_agrees_with_gdal():
    expected = np.ma.masked_where(read("inside.tif") == 0, read("whole.tif")[600:1400, 600:1440])
    assert_same(read("out.tif"), expected)
    assert_same(read("out.vrt"), expected)


def write_across_antimeridian():
    block("8_400_1439", noise(3, 1000, 2000), nodata=0)


def antimeridian_is_joined():
    assert_same(read("out.tif"), noise(3, 1000, 2000))
    for path in "box.tif", "region.tif", "region.vrt":
        assert_same(read(path), noise(3, 1000, 2000)[600:, 600:1200])
    assert_same(read("cgcs.tif"), read("out.tif"))
    inhabited = read("world.tif").count(axis=0) > 0
    assert inhabited[1:14].all() and inhabited[-14:-1].all() and not inhabited[16:-16].any()
    assert read("utm.tif").shape[1] < 190 and read("utm.tif").count() > 0.95 * 54800 * 27650 / 300**2


def write_coarsest_cells():
    for column in range(8):
        tile(f"F_3_{column}", column + 1, nodata=0)


def reprojection_agrees_with_an_exact_gdalwarp():
    found = gdal.Open("out.tif")
    west, step, _, north, _, _ = found.GetGeoTransform()
    box = west, north - step * found.RasterYSize, west + step * found.RasterXSize, north
    gdal.Warp("exact.tif", "whole.tif", dstSRS="EPSG:32649", outputBounds=box, xRes=step, yRes=step,
              resampleAlg="bilinear", errorThreshold=0, warpOptions=["XSCALE=1", "YSCALE=1"])
    inner = np.s_[20:-20, 20:-20]
    for path in "out.tif", "out.vrt":
        # Neighbours differ by up to 4000, so this is a hundredth of a pixel.
        assert np.percentile(abs(read(path).astype(int) - read("exact.tif"))[inner].compressed(), 99.9) <= 40
        assert (read(path).mask != read("exact.tif").mask)[inner].mean() < 1e-3


def coarse_pixels_are_means():
    means = read("whole.tif").reshape(250, 8, 250, 8).mean(axis=(1, 3))
    np.testing.assert_array_equal(read("out.tif").mask, means.mask)
    assert abs(read("out.tif") - means).max() <= 0.501


def write_classes():
    pixels = noise(4, dtype="uint8", low=1, high=3) * 10
    tile("8_497_1173", pixels, nodata=0, palette={10: (255, 0, 0), 20: (0, 0, 255)})


def classes_keep_their_palette():
    assert set(np.unique(read("out.tif"))) == {10, 20}
    np.testing.assert_array_equal(read("out.png")[0, :1000] == 255, noise(4, low=1, high=3) == 1)


def write_colour_bands():
    for band, role in enumerate(["blue", "green", "red", "nir"]):
        pixels = np.full((1000, 1000), 100, "uint16")
        pixels[:, band * 200 : band * 200 + 200] = 900
        pixels[:, 800:] = 0
        tile("8_497_1173", pixels, band=str(band + 1), nodata=0, ROLE=role, QUANTITY="counts")


def write_ndvi():
    ramp = np.tile(np.linspace(-2000, 10000, 3000).astype("int16"), (1000, 1))
    block("8_497_1173", ramp, band="ndvi", collection="ndvi-1", scale=(0.0001, 0), QUANTITY="ndvi")


def quick_look_has_its_colours():
    picture = read("out.png").data[:3].astype(int)
    assert picture.shape[2] == 1500 and 550 < picture.shape[1] < 750
    red, green, blue = picture[:, 0, 1300]
    assert green > red and green > blue
    legend = picture[:, 500:]
    bar = legend[:, legend[0].std(axis=1).argmax()]
    inked = np.flatnonzero(bar.min(axis=0) < 250)
    for share in 0.1, 0.5, 0.9:
        in_bar = bar[:, int(inked[0] + share * (inked[-1] - inked[0]))]
        assert abs(in_bar - picture[:, 0, int(share * 1500)]).max() <= 4
    assert (legend[:, :60, :300].max(axis=0) < 64).sum() > 200, "no title"


def write_small_scene():
    tile("8_497_1173", np.pad(noise(9, 100, 200), ((300, 600), (500, 300))), nodata=0)


def small_scene_quick_look_is_cropped():
    opaque = read("out.png")[3] == 255
    assert opaque.shape[1] == 630 and opaque[:330].sum() == 600 * 300


def undated_quick_look_says_provisional():
    for name in "yes", "no":
        write("in.tif", noise(9, 1000, 1000), 113.25, 34.5, 0.00025, nodata=0)
        path = f"NA_NA_00000000_{name}_8_497_1173-1.tif"
        gdal.Translate(path, "in.tif", metadataOptions=[f"PROVISIONAL={name}"])
        subprocess.run(["tilemosaic", "-o", f"{name}.png", path], check=True)
    assert (read("yes.png") != read("no.png")).any()


def write_distant_tiles():
    tile("8_497_1173", 1, nodata=0)
    tile("8_100_500", 1, nodata=0)


def write_many_tiles():
    block("8_400_100", np.ones((6000, 8000), "uint8"), nodata=0)
