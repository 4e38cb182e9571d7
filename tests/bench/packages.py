"""The Python that packages.bench calls with `py`."""

import gzip
import hashlib
import re
import shutil
import tarfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from osgeo import gdal

gdal.UseExceptions()
gdal.SetConfigOption("GDAL_PAM_ENABLED", "NO")

SQUARE_METRES = 109800
BANDS_OF_METRES = {10: "B02 B03 B04 B08", 20: "B05 B06 B07 B8A B11 B12", 60: "B01 B09 B10"}

# The sides of ESA's tiles and precincts at each resolution.
CODING_OF_METRES = {10: (1024, 256), 20: (640, 256), 60: (192, 64)}


def encode(path, metres, model, texture):
    """Writes a band as ESA does: 15 bits, lossless, five resolutions, one layer."""
    side = SQUARE_METRES // metres
    tile, precinct = CODING_OF_METRES[metres]
    image = gdal.GetDriverByName("MEM").Create("", side, side, 1, gdal.GDT_UInt16)
    west, _, _, north, _, _ = model.GetGeoTransform()
    image.SetGeoTransform((west, metres, 0, north, 0, -metres))
    image.SetProjection(model.GetProjection())
    # With this much noise, a band takes about the seven bits a pixel that a real one does.
    noise = np.random.default_rng(metres).integers(0, 8, (side, side), np.uint16)
    image.WriteArray(1000 + 8 * texture.GetRasterBand(1).ReadAsArray(0, 0, side, side) + noise)
    gdal.GetDriverByName("JP2OpenJPEG").CreateCopy(str(path), image, options=[
        "REVERSIBLE=YES", "QUALITY=100", "NBITS=15", "RESOLUTIONS=5", "PROGRESSION=LRCP", "PLT=ON",
        f"BLOCKXSIZE={tile}", f"BLOCKYSIZE={tile}", "PRECINCTS=" + ",".join([f"{{{precinct},{precinct}}}"] * 5)])


def make_safe(real, texture, safe):
    """Gives a real product's metadata all 13 bands at full size. Bands of one size are copies."""
    shutil.copytree(real, safe, copy_function=shutil.copyfile, ignore=shutil.ignore_patterns("*_B??.jp2"))
    model = next(Path(real).glob("GRANULE/*/IMG_DATA/*_B01.jp2"))
    folder = Path(safe) / model.parent.relative_to(real)
    for path in Path(safe).glob("**"):
        path.chmod(0o755)
    manifest = Path(safe) / "manifest.safe"
    text = manifest.read_text()
    for metres, bands in BANDS_OF_METRES.items():
        first, *others = paths = [folder / model.name.replace("B01", band) for band in bands.split()]
        encode(first, metres, gdal.Open(str(model)), gdal.Open(texture))
        for path in others:
            shutil.copyfile(first, path)
        digest = hashlib.sha3_256(first.read_bytes()).hexdigest()
        for path in paths:
            text, count = re.subn(rf'({path.name}"[^>]*>\s*<checksum checksumName="SHA3-256">)\w+',
                                  rf"\g<1>{digest}", text)
            assert count == 1
    manifest.write_text(text)


def decode(safe):
    """Decodes every band on all cores, two at once so that none is idle at a band's end."""
    def read(path):
        gdal.Open(str(path)).ReadRaster()

    gdal.SetConfigOption("GDAL_NUM_THREADS", "ALL_CPUS")
    # GDAL decodes in parallel only what fits in its cache.
    gdal.SetCacheMax(1 << 30)
    paths = sorted(Path(safe).glob("GRANULE/*/IMG_DATA/*.jp2"), key=lambda path: -path.stat().st_size)
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(read, paths))


def pack_metadata(scene, number, path):
    """Writes the start of a .tar.gz, with the scene's metadata under another product number."""
    with gzip.open(path, "wb") as package:
        for file in (*Path(scene).glob("*.xml"), *Path(scene).glob("*.rpb")):
            data = re.sub(rb"(?<=<ProductID>)\d+", number.encode(), file.read_bytes())
            member = tarfile.TarInfo(f"{Path(scene).name}/{file.name}")
            member.size = len(data)
            package.write(member.tobuf() + data + bytes(-len(data) % tarfile.BLOCKSIZE))
