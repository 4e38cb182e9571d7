// The map of what the archive holds, by product, level and date.

import { Source } from "./api.js";
import { choose, chosen } from "./choices.js";
import { blockAt, boxOf, depthRange, extentOf, fullestBlock, paintCoverage } from "./coverage.js";
import { dateInputs, timeline } from "./dates.js";
import { byId, h, render } from "./dom.js";
import * as format from "./format.js";
import { WorldMap } from "./map.js";
import { button, clamp, select, showTip } from "./parts.js";
import { drawTile } from "./tile.js";

const REFRESH_SECONDS = 20, REACH_PIXELS = 5, BLOCK_ZOOM = 4, LEAST_MARKED_PIXELS = 8;

const source = (route) => new Source(route, REFRESH_SECONDS, drawArchive);
const collections = source("collections"), days = source("days");
// Where the whole is too large for single cells, the part in view is asked for too.
const whole = source("coverage"), part = source("coverage");

// What the map shows now.
let shown = { coverage: null, level: null, cell: null };
let fitted = null, firstCell = null;

const map = new WorldMap(byId("map"), { paint, onClick, onHover, onMove: drawArchive });

const cellName = (level, [row, column]) => `${level}_${row}_${column}`;
const blockUnder = (point) => point && shown.coverage && blockAt(shown.coverage, point, REACH_PIXELS / map.scale);

function cellBox({ coverage, level, cell }) {
  const [code, ...place] = cell?.split("_") ?? [];
  return coverage && code === level ? boxOf({ ...coverage, side: 1 }, place.map(Number)) : null;
}

function paint() {
  if (shown.coverage) paintCoverage(map, shown.coverage);
  const box = cellBox(shown);
  if (!box) return;
  Object.assign(map.context, { strokeStyle: map.colour("marker"), lineWidth: 2 });
  map.projector()(box, (x, y, width, height) => {
    const margin = Math.max((LEAST_MARKED_PIXELS - width) / 2, 0.5);
    map.context.strokeRect(x - margin, y - margin, width + 2 * margin - 1, height + 2 * margin - 1);
  });
}

function onClick(point) {
  const block = blockUnder(point);
  if (block && shown.coverage.side > 1) map.moveTo(point.longitude, point.latitude, map.scale * BLOCK_ZOOM);
  else if (block) choose({ cell: cellName(shown.level, block) });
}

function onHover(event, point) {
  const block = blockUnder(point);
  map.canvas.style.cursor = block ? "pointer" : "";
  showTip(event, block && [
    h("b", null, shown.coverage.side > 1 ? format.plural(block[2], "cell") : cellName(shown.level, block)),
    h("div.faint", null, format.plural(block[3], "tile"))]);
}

// The view with a margin, in steps, so that a small move asks nothing new. Null for half the world.
function boxInView() {
  const [west, south, east, north] = map.box;
  const step = 2 ** Math.ceil(Math.log2((east - west) / 8));
  const down = (degrees) => step * Math.floor(degrees / step), up = (degrees) => -down(-degrees);
  return east - west > 180 ? null : [format.wrapLongitude(down(west)), clamp(down(south), -90, 90),
    -format.wrapLongitude(-up(east)), clamp(up(north), -90, 90)].map((degrees) => degrees.toFixed(6)).join();
}

function labelOf({ name, parameters }) {
  const changed = Object.entries(parameters ?? {}).map(([key, value]) => `${key}=${value}`).join(" ");
  return name === "tiles" ? "cut tiles" : changed ? `${name} (${changed})` : name;
}

function drawFilters(all, collection, level) {
  render(byId("filters"), collection && [
    select("Product", all.map((each) => [each.name, labelOf(each)]), collection.name,
      (name) => choose({ collection: name })),
    select("Level", collection.levels.map((code) => [code, `level ${code}`]), level,
      (code) => choose({ level: code, cell: null })),
    dateInputs()]);
  render(byId("timeline"), timeline(days.want(collection && { collection: collection.name })?.days ?? []));
}

function drawKey() {
  const coverage = whole.answer, [least, most] = shown.coverage ? depthRange(shown.coverage) : [];
  render(byId("map-key"), collections.error ?? whole.error ?? (
    collections.answer?.collections.length === 0 ? "The index is empty. Add tiles with tileindex."
    : !coverage ? "Loading…"
    : coverage.cells === 0 ? "No tiles on these dates."
    : [h("b", null, coverage.complete ? "" : "The first ", format.plural(coverage.tiles, "tile")),
      `in ${format.plural(coverage.cells, "cell")} of ${coverage.degrees}°`,
      most > least && h("span.key", null, format.count(least), h("span.ramp.depth"), `${format.count(most)} a cell`)]));
}

const fit = () => whole.answer?.cells > 0 && map.fit(extentOf(whole.answer));

export function drawArchive() {
  const all = collections.want({})?.collections ?? [];
  const collection = all.find(({ name }) => name === chosen("collection")) ?? all[0] ?? null;
  const level = collection?.levels.find((code) => code === chosen("level")) ?? collection?.levels[0];
  const filter = collection && { collection: collection.name, from: chosen("from"), to: chosen("to") };
  const layer = `${collection?.name} ${level}`;

  const coverage = whole.want(filter && { ...filter, level }, { stillServes: layer === fitted });
  if (coverage?.cells > 0 && layer !== fitted) {
    fitted = layer;
    firstCell = coverage.side === 1 ? cellName(level, fullestBlock(coverage)) : null;
    fit();
  }
  const bbox = coverage && (coverage.side > 1 || !coverage.complete) && boxInView();
  const near = part.want(bbox ? { ...filter, level, bbox } : null, { stillServes: Boolean(bbox) });
  const latest = { coverage: near ?? coverage, level, cell: chosen("cell") ?? (coverage && firstCell) };
  if (latest.coverage !== shown.coverage || latest.cell !== shown.cell) map.redraw();
  shown = latest;

  drawFilters(all, collection, level);
  drawKey();
  drawTile(filter && shown.cell && { ...filter, cell: shown.cell }, cellBox(shown));
}

render(byId("map-buttons"), button("+", () => map.zoom(2), { "aria-label": "Zoom in" }),
  button("−", () => map.zoom(0.5), { "aria-label": "Zoom out" }), button("Fit", fit));
