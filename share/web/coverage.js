// An answer of api/coverage: blocks of `side` by `side` cells, as [row, column, cells, tiles].

import { wrapLongitude } from "./format.js";
import { clamp } from "./parts.js";

const LEAST_PIXELS = 2.5, LEAST_PARTED_PIXELS = 7, FULL_STRENGTH_PIXELS = 20;

const tilesPerCell = ([, , cells, tiles]) => tiles / cells;

// The least and the most tiles of a cell.
export const depthRange = ({ blocks }) => blocks.map(tilesPerCell)
  .reduce(([least, most], depth) => [Math.min(least, depth), Math.max(most, depth)], [Infinity, 0]);

export function boxOf({ degrees, side }, [row, column]) {
  return [column * degrees - 180, row * degrees - 90,
    Math.min((column + side) * degrees - 180, 180), Math.min((row + side) * degrees - 90, 90)];
}

// The narrower of two boxes around all blocks: one that crosses 180 degrees, and one that does not.
export function extentOf(coverage) {
  const [plain, crossing] = [0, 360].map((shift) => coverage.blocks.reduce((extent, block) => {
    const [west, south, east, north] = boxOf(coverage, block), moved = west < 0 ? shift : 0;
    return [Math.min(extent[0], west + moved), Math.min(extent[1], south),
      Math.max(extent[2], east + moved), Math.max(extent[3], north)];
  }, [Infinity, Infinity, -Infinity, -Infinity]));
  return crossing[2] - crossing[0] < plain[2] - plain[0] - 1 ? crossing : plain;
}

// The block at a point, or else the nearest within `reach` degrees.
export function blockAt(coverage, { longitude, latitude }, reach) {
  let nearest = null;
  for (const block of coverage.blocks) {
    const [west, south, east, north] = boxOf(coverage, block);
    const distance = Math.max(Math.abs(wrapLongitude(longitude - (west + east) / 2)) - (east - west) / 2,
      south - latitude, latitude - north);
    if (distance <= reach) [nearest, reach] = [block, distance];
  }
  return nearest;
}

// Of the fullest blocks, the one in their midst.
export function fullestBlock(coverage) {
  const [, most] = depthRange(coverage), fullest = coverage.blocks.filter((block) => tilesPerCell(block) === most);
  const [row, column] = [0, 1].map((axis) => fullest.reduce((total, block) => total + block[axis], 0) / fullest.length);
  const distance = (block) => Math.hypot(block[0] - row, block[1] - column);
  return fullest.reduce((a, b) => (distance(b) < distance(a) ? b : a));
}

export function paintCoverage(map, coverage) {
  const { context } = map, [least, most] = depthRange(coverage), project = map.projector();
  const snap = (pixels) => Math.round(pixels * devicePixelRatio) / devicePixelRatio;
  // Large blocks let more of the land show through.
  const strength = clamp(FULL_STRENGTH_PIXELS / (coverage.side * coverage.degrees * map.scale), 0.5, 1);
  context.fillStyle = map.colour("accent");
  for (const block of coverage.blocks) {
    context.globalAlpha = strength * (most > least ? 0.22 + (0.73 * (tilesPerCell(block) - least)) / (most - least) : 0.7);
    project(boxOf(coverage, block), (x, y, width, height) => {
      const gap = width >= LEAST_PARTED_PIXELS ? 1 : 0;
      const length = (start, size) => Math.max(snap(start + size) - snap(start) - gap, LEAST_PIXELS);
      context.fillRect(snap(x), snap(y), length(x, width), length(y, height));
    });
  }
  context.globalAlpha = 1;
}
