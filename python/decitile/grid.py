"""A cube's grid, and which tiles fill each of its cells."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .errors import Error
from .pixels import SIDE
from .search import Tile, as_text

# In pixels. An edge that is this near a pixel's edge is on it.
TOLERANCE = 1e-6


class Axis(NamedTuple):
    """Pixels are counted from 180 W eastwards, or from 90 S northwards."""

    first: int
    end: int

    def cells(self) -> range:
        return range(self.first // SIDE, (self.end - 1) // SIDE + 1)

    def part_in(self, cell: int) -> range:
        return range(max(self.first - cell * SIDE, 0), min(self.end - cell * SIDE, SIDE))

    def centres(self, origin: float, step: float) -> NDArray[np.float64]:
        return np.round(origin + (np.arange(self.first, self.end) + 0.5) * step, 10)


class Grid(NamedTuple):
    size: float  # of a cell, in degrees
    across: Axis
    up: Axis
    seam: float  # Longitudes west of this are counted on past 180.

    def cells_of(self, tile: Tile) -> Iterator[tuple[int, int]]:
        west = tile.west + 360 * (tile.west + tile.size <= self.seam + TOLERANCE)
        for row in axis_between(tile.north - tile.size + 90, tile.north + 90, self.size / SIDE).cells():
            for column in axis_between(west + 180, west + tile.size + 180, self.size / SIDE).cells():
                yield row, column


def axis_between(low: float, high: float, step: float) -> Axis:
    first = math.floor(low / step + TOLERANCE)
    return Axis(first, max(math.ceil(high / step - TOLERANCE), first + 1))


def west_end(tiles: Sequence[Tile]) -> float:
    """It follows the widest span with no tiles, so that Fiji is not as wide as the world."""
    wests = sorted({tile.west for tile in tiles})
    gaps = np.diff(wests, prepend=wests[-1] - 360)
    return wests[int(np.argmax(np.round(gaps, 9)))]


def grid_of(tiles: Sequence[Tile], bbox: Sequence[float] | str | None) -> Grid:
    """At the coarsest level among the tiles."""
    size = max(tile.size for tile in tiles)
    if bbox is None:
        west = west_end(tiles)
        east = max(tile.west + tile.size + 360 * (tile.west < west) for tile in tiles)
        south, north = min(tile.north - tile.size for tile in tiles), max(tile.north for tile in tiles)
    else:
        sides = [float(side) for side in as_text(bbox).split(",")]
        if len(sides) != 4 or not sides[1] <= sides[3]:
            raise Error(f"bbox {bbox}: expected west, south, east and north")
        west, south, east, north = sides
        east += 360 * (east < west)
    goes_round = east > 180 and any(tile.west + tile.size <= west + TOLERANCE for tile in tiles)
    if goes_round and abs(math.remainder(360, size)) > TOLERANCE:
        # Cells of this size do not fit a whole turn, so they cannot go on past 180.
        if bbox is not None:
            raise Error(f"bbox {bbox}: cells of {size:g} degrees do not join at 180; load each side apart")
        west, east = min(tile.west for tile in tiles), max(tile.west + tile.size for tile in tiles)
    step = size / SIDE
    return Grid(size, axis_between(west + 180, east + 180, step), axis_between(south + 90, north + 90, step), west)
