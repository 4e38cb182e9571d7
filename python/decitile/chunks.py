"""Reads one cell of one variable at one time."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from rasterio.enums import Resampling
from rasterio.transform import Affine
from rasterio.warp import reproject

from .errors import Error
from .pixels import CODES, SIDE, Values, open_tile, read
from .search import Tile


class Chunk(NamedTuple):
    west: float
    north: float
    size: float
    rows: range
    columns: range
    value_type: np.dtype[Any]
    tiles: Sequence[Tile]  # the preferred first
    input_quantity: str | None

    def check(self, tile: Tile) -> None:
        """The index does not record this, so it is tested only when the tile is read."""
        with open_tile(tile.path) as file:
            own = file.tags().get("INPUT_QUANTITY")
        if own != self.input_quantity:
            raise Error(f"{tile.path}: was made from {own}, and the cube's first tile from {self.input_quantity}; load them apart")

    def read(self) -> Values:
        values: Values = np.full((1, len(self.rows), len(self.columns)), np.nan, self.value_type)
        for group in dict.fromkeys((tile.scene, tile.size) for tile in self.tiles):
            tiles = [tile for tile in self.tiles if (tile.scene, tile.size) == group]
            if self.input_quantity:
                self.check(tiles[0])
            part = read(tiles[0].path, self.rows) if tiles[0].size == self.size else self.coarsen(tiles)
            np.copyto(values[0], part[:, self.columns.start : self.columns.stop], where=np.isnan(values[0]))
        return values

    def coarsen(self, tiles: Sequence[Tile]) -> Values:
        """A pixel may lie in several finer tiles, so sums are gathered from all of them."""
        with open_tile(tiles[0].path) as first:
            # The mean of the directions 359 and 1 would be 180.
            stays_exact = tiles[0].quantity in (*CODES, "azimuth") or first.colorinterp[0].name == "palette"
        sums = np.zeros((2, len(self.rows), SIDE))
        step = self.size / SIDE
        for tile in tiles:
            # The frame of zeros makes a pixel on the tile's edge count only for its share inside.
            fine, frame = read(tile.path), int(np.ceil(self.size / tile.size))
            planes = np.pad([np.nan_to_num(fine), ~np.isnan(fine)], ((0, 0), (frame, frame), (frame, frame)))
            west = (tile.west - self.west + 180) % 360 - 180
            source = Affine(tile.size / SIDE, 0, west, 0, -tile.size / SIDE, tile.north - self.north) * Affine.translation(-frame, -frame)
            part = np.zeros_like(sums)
            reproject(planes, part, src_transform=source, dst_transform=Affine(step, 0, 0, 0, -step, -self.rows.start * step),
                      src_crs="EPSG:3857", dst_crs="EPSG:3857", resampling=Resampling.nearest if stays_exact else Resampling.average)
            sums += part
        means: Values = np.divide(sums[0], sums[1], out=np.full_like(sums[0], np.nan), where=sums[1] >= 0.5 - 1e-6)
        return means
