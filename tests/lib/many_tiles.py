"""Fills an archive with tiles for a benchmark: one small file a cell, under many names.

Usage: many_tiles.py ROOT SIDE DATES [MODEL]
SIDE x SIDE cells of level 8 from 100 E, 20 N get four bands on each date, in scenes of 10 x 10
cells. On every fifth date they get an NDVI too. The metadata is that of the tile MODEL.
"""

import datetime
import os
import sys

from osgeo import gdal

from tiny_tiles import write_tile

FIRST_ROW, FIRST_COLUMN, SCENE_SIDE = 440, 1120, 10
SUMS_OF_HEADER = ("HEADER_CHECKSUM", "STRIP_CHECKSUMS", "CALIBRATION_FINGERPRINT")


def scene_names(row, column, dates):
    place = row // SCENE_SIDE * 1000 + column // SCENE_SIDE
    for i in range(dates):
        day = datetime.date(2014, 1, 1) + datetime.timedelta(days=i * 40 + place % 37)
        yield f"GF1_WFV{1 + i % 4}_{day:%Y%m%d}_L1A{i:04}{place:06}_8_{row}_{column}"


def fill_cell(root, row, column, dates, tags):
    scenes = list(scene_names(row, column, dates))
    first = write_tile(root, "tiles", f"{scenes[0]}-1", tags)
    cut = os.path.dirname(first)
    product = os.path.join(root, "ndvi-1", "8", str(row), str(column))
    os.makedirs(product)
    paths = [f"{cut}/{scene}-{band}.tif" for scene in scenes for band in "1234"]
    for path in paths[1:] + [f"{product}/{scene}-ndvi.tif" for scene in scenes[::5]]:
        os.link(first, path)


def tags_of(model):
    """Less what would not match another file."""
    tags = gdal.Open(model).GetMetadata()
    return {name: value for name, value in tags.items() if name not in SUMS_OF_HEADER}


def main(root, side, dates, model=None):
    gdal.UseExceptions()
    tags = tags_of(model) if model else {}
    tags.pop("CHECKSUM", None)
    # Scenes of one acquisition would supersede each other.
    tags.pop("ACQUISITION", None)
    for row in range(FIRST_ROW, FIRST_ROW + int(side)):
        for column in range(FIRST_COLUMN, FIRST_COLUMN + int(side)):
            fill_cell(root, row, column, int(dates), tags)


if __name__ == "__main__":
    main(*sys.argv[1:])
