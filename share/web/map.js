// A map in longitude and latitude that can be dragged and zoomed. The world repeats east and west.

import * as format from "./format.js";
import { clamp } from "./parts.js";

const MOST_SCALE = 2e6, LEAST_FITTED_DEGREES = 0.0005, LEAST_GRID_PIXELS = 110, CLICK_PIXELS = 4;
const KEY_MOVES = { ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };
const KEY_ZOOMS = { "+": 2, "=": 2, "-": 0.5 };
const KEY_STEP_PIXELS = 40;
const FARTHEST_COAST = 200; // degrees; some run on past 180

// Boxes are [west, south, east, north], with west < east.
export class WorldMap {
  longitude = 0;
  latitude = 0;
  scale = 1; // pixels to a degree
  #land = { path: new Path2D(), steps: 1 };
  #isDue = false;

  // `layer` has paint(map), onClick(point), onHover(event, point) and onMove().
  constructor(canvas, layer) {
    Object.assign(this, { canvas, layer, context: canvas.getContext("2d") });
    this.#listen();
    new ResizeObserver(() => this.moveTo(this.longitude, this.latitude, this.scale)).observe(canvas);
    matchMedia("(prefers-color-scheme: dark)").onchange = () => this.redraw();
    fetch("static/land.json").then((response) => response.json()).then((land) => {
      this.#land = { path: new Path2D(land.path), steps: land.steps_per_degree };
      this.redraw();
    });
  }

  get width() { return this.canvas.clientWidth; }
  get height() { return this.canvas.clientHeight; }

  get box() {
    const across = this.width / this.scale / 2, up = this.height / this.scale / 2;
    return [this.longitude - across, this.latitude - up, this.longitude + across, this.latitude + up];
  }

  x(longitude) { return this.width / 2 + (longitude - this.longitude) * this.scale; }
  y(latitude) { return this.height / 2 - (latitude - this.latitude) * this.scale; }
  colour(name) { return getComputedStyle(this.canvas).getPropertyValue(`--${name}`); }

  moveTo(longitude, latitude, scale) {
    this.scale = clamp(scale, Math.min(this.width / 360, this.height / 180) || 1, MOST_SCALE);
    const farthest = Math.max(90 - this.height / this.scale / 2, 0);
    this.longitude = format.wrapLongitude(longitude);
    this.latitude = clamp(latitude, -farthest, farthest);
    this.redraw();
  }

  fit([west, south, east, north]) {
    const room = (pixels, degrees) => (0.82 * pixels) / Math.max(degrees, LEAST_FITTED_DEGREES);
    this.moveTo((west + east) / 2, (south + north) / 2,
      Math.min(room(this.width, east - west), room(this.height, north - south)));
  }

  // The point that is given stays where it is.
  zoom(factor, point = this) {
    const kept = this.scale / clamp(this.scale * factor, 0, MOST_SCALE);
    this.moveTo(point.longitude + (this.longitude - point.longitude) * kept,
      point.latitude + (this.latitude - point.latitude) * kept, this.scale / kept);
  }

  redraw() {
    if (this.#isDue) return;
    this.#isDue = true;
    requestAnimationFrame(() => {
      this.#isDue = false;
      this.#paint();
      this.layer.onMove();
    });
  }

  // Makes a function that calls visit(x, y, width, height) for each copy of a box that is in view.
  projector() {
    const [left, bottom, right, top] = this.box, { scale } = this;
    return ([west, south, east, north], visit) => {
      if (north < bottom || south > top) return;
      for (let shift = 360 * Math.ceil((left - east) / 360); west + shift < right; shift += 360)
        visit((west + shift - left) * scale, (top - north) * scale, (east - west) * scale, (north - south) * scale);
    };
  }

  #pointOf(event) {
    return {
      longitude: this.longitude + (event.offsetX - this.width / 2) / this.scale,
      latitude: this.latitude - (event.offsetY - this.height / 2) / this.scale,
    };
  }

  #shift(right, down) {
    this.moveTo(this.longitude - right / this.scale, this.latitude + down / this.scale, this.scale);
  }

  #listen() {
    const { canvas, layer } = this;
    let drag = null;
    canvas.onpointerdown = (event) => {
      canvas.setPointerCapture(event.pointerId);
      drag = { last: event, pixels: 0 };
    };
    canvas.onpointermove = (event) => {
      layer.onHover(event, drag ? null : this.#pointOf(event));
      if (!drag) return;
      const right = event.clientX - drag.last.clientX, down = event.clientY - drag.last.clientY;
      drag = { last: event, pixels: drag.pixels + Math.hypot(right, down) };
      this.#shift(right, down);
    };
    canvas.onpointerup = (event) => {
      if (drag?.pixels < CLICK_PIXELS) layer.onClick(this.#pointOf(event));
      drag = null;
    };
    canvas.onpointercancel = () => (drag = null);
    canvas.onpointerleave = (event) => layer.onHover(event, null);
    // Until the map is clicked, the wheel scrolls the page.
    canvas.onwheel = (event) => {
      if (document.activeElement !== canvas && !event.ctrlKey) return;
      event.preventDefault();
      this.zoom(2 ** clamp(-event.deltaY / 200, -1, 1), this.#pointOf(event));
    };
    canvas.onkeydown = (event) => {
      if (event.ctrlKey || event.metaKey || event.altKey) return;
      if (event.key in KEY_MOVES) this.#shift(...KEY_MOVES[event.key].map((way) => way * KEY_STEP_PIXELS));
      else if (event.key in KEY_ZOOMS) this.zoom(KEY_ZOOMS[event.key]);
      else if (event.key === "Enter") layer.onClick(this);
      else return;
      event.preventDefault();
    };
  }

  #paint() {
    const { canvas, context } = this;
    canvas.width = Math.round(this.width * devicePixelRatio);
    canvas.height = Math.round(this.height * devicePixelRatio);
    context.scale(devicePixelRatio, devicePixelRatio);
    const land = this.#landInView();
    context.fillStyle = this.colour("land");
    context.fill(land);
    const step = this.#gridStep();
    this.#eachGridLine(step, (x) => context.rect(x, 0, 1, canvas.height), (y) => context.rect(0, y, canvas.width, 1));
    context.fillStyle = this.colour("graticule");
    context.fill();
    this.layer.paint(this);
    // The coast goes on top, to show where the tiles lie.
    Object.assign(context, { strokeStyle: this.colour("coast"), lineWidth: 0.7 });
    context.stroke(land);
    this.#labelGrid(step);
  }

  #landInView() {
    const step = this.scale / this.#land.steps;
    const land = new Path2D();
    for (const shift of [-720, -360, 0, 360, 720])
      if (Math.abs(this.longitude - shift) < FARTHEST_COAST + this.width / this.scale / 2)
        land.addPath(this.#land.path, new DOMMatrix([step, 0, 0, -step, this.x(shift), this.y(0)]));
    return land;
  }

  #gridStep() {
    const least = LEAST_GRID_PIXELS / this.scale, decade = 10 ** Math.floor(Math.log10(least));
    return (least > 10 ? [15, 30, 60] : [1, 2, 5, 10].map((step) => step * decade)).find((step) => step >= least) ?? 90;
  }

  #eachGridLine(step, onMeridian, onParallel) {
    const [west, south, east, north] = this.box;
    for (let i = Math.ceil(west / step); i * step < east; i++) onMeridian(Math.round(this.x(i * step)), i * step);
    for (let i = Math.ceil(Math.max(south, -90) / step); i * step <= Math.min(north, 90); i++)
      onParallel(Math.round(this.y(i * step)), i * step);
  }

  #labelGrid(step) {
    const { context } = this;
    context.font = `10px ${getComputedStyle(this.canvas).fontFamily}`;
    context.fillStyle = this.colour("faint");
    this.#eachGridLine(step, (x, degrees) => x > 40 && context.fillText(format.longitude(degrees), x + 4, 13),
      (y, degrees) => context.fillText(format.latitude(degrees), 6, y - 4));
  }
}
