// The preview of a cell: one of its scenes, in colour or one band at a time.

import { Source, address, ask } from "./api.js";
import { choose, chosen } from "./choices.js";
import { byId, h, render } from "./dom.js";
import * as format from "./format.js";
import { groupBy, note, select } from "./parts.js";

const REFRESH_SECONDS = 20;
const MIXES = { "true colour": ["red", "green", "blue"], "false colour": ["nir", "red", "green"] };

let place = { filter: null, box: null };
// Why the picture at an address did not load.
let refusal = { source: null, cause: null };

const redraw = () => drawTile(place.filter, place.box);
const listing = new Source("tiles", REFRESH_SECONDS, redraw);
const legend = new Source("legend", Infinity, redraw);

const sceneOf = (tile) => tile.name.split("_").slice(0, 4).join("_");

function sceneLabel([tile]) {
  const source = [tile.satellite, tile.sensor].filter((part) => !["NA", "MULTI"].includes(part));
  return [tile.date, ...source, tile.id].filter(Boolean).join(" ");
}

// The ways to show a scene, by name. Each is one tile or three; quality flags come last.
function looksOf(tiles) {
  const withRole = (role) => tiles.find((tile) => (tile.role ?? tile.band.split("_").at(-1)) === role);
  const isFlags = (tile) => /(^|_)qa$/.test(tile.role ?? tile.band);
  const bands = [...tiles].sort((a, b) => isFlags(a) - isFlags(b) || a.band.localeCompare(b.band, "en", { numeric: true }));
  return new Map([
    ...Object.entries(MIXES).map(([name, roles]) => [name, roles.map(withRole)]).filter(([, mix]) => mix.every(Boolean)),
    ...bands.map((tile) => [tile.band, [tile]])]);
}

function lookLabel([name, [tile, other]]) {
  return other || !tile.role || name.endsWith(tile.role) ? name : `${name} (${tile.role})`;
}

function picture(parameters) {
  const source = address("preview", parameters);
  if (refusal.source === source) return note(refusal.cause);
  const onerror = () => ask("preview", parameters).catch((error) => {
    refusal = { source, cause: error.message };
    redraw();
    setTimeout(() => (refusal = {}), 1000 * REFRESH_SECONDS);
  });
  return h("img", { id: "preview", src: source, alt: parameters.tile, title: parameters.tile, onerror });
}

function colourKey({ ramp, low, high, units, classes }) {
  return h("span.key", null, ramp
    ? [format.decimal(low), h("span.ramp", { style: `background: linear-gradient(90deg, ${ramp})` }),
      format.decimal(high), units && units !== "1" && ` ${units}`]
    : classes.map(({ label, colour }) => h("span.key", null, h("span.swatch", { style: `background: ${colour}` }), label)));
}

function describe(tile) {
  return [tile.quantity, tile.valid_fraction != null && `${format.percent(tile.valid_fraction)} valid`,
    tile.cloud_percent != null && `scene ${format.percent(tile.cloud_percent / 100)} cloudy`,
    tile.provisional && "provisional"].filter(Boolean).join(" · ");
}

function preview(collection, { tiles, complete }) {
  const scenes = groupBy(tiles, sceneOf);
  const scene = scenes.has(chosen("scene")) ? chosen("scene") : sceneOf(tiles[0]);
  const looks = looksOf(scenes.get(scene));
  const look = looks.has(chosen("look")) ? chosen("look") : [...looks.keys()][0];
  const [tile, green, blue] = looks.get(look);
  const parameters = { collection, tile: tile.name, green: green?.band, blue: blue?.band };
  const colours = legend.want(green ? null : parameters);
  return [
    h("div.line", null,
      select(complete ? "Scene" : "Scene (the newest; narrow the dates for others)",
        [...scenes].map(([name, bands]) => [name, sceneLabel(bands)]), scene, (name) => choose({ scene: name })),
      select("Band", [...looks].map((each) => [each[0], lookLabel(each)]), look, (name) => choose({ look: name }))),
    h("div.preview", null, picture(parameters)),
    h("div.caption.faint", null, h("span", null, describe(tile)), colours && colourKey(colours))];
}

// `filter` is null, or the parameters of api/tiles.
export function drawTile(filter, box) {
  place = { filter, box };
  const answer = listing.want(filter || null);
  const absence = !filter ? "Click a cell on the map to see its tiles."
    : listing.error ?? (answer ? "This cell has no tiles of this product and these dates." : "Loading…");
  render(byId("tile"),
    h("div.heading", null, h("h2", null, filter ? `Cell ${filter.cell}` : "Tile"),
      box && h("span.faint", { title: "Its south-west corner" }, `${format.longitude(box[0])} ${format.latitude(box[1])}`)),
    answer?.tiles.length > 0 ? preview(filter.collection, answer) : note(absence));
}
