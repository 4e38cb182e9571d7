// Lines over time.

import { h } from "./dom.js";
import { hideTip, showTip } from "./parts.js";

const WIDTH = 300, HEIGHT = 100;
const SILENT_STEPS = 5; // a pause of so many usual ones breaks a line

const clockTime = (time) => new Date(time).toISOString().slice(11, 19);

// Runs of points with no silence and no unknown value between them.
function stretches(points, valueOf) {
  const steps = points.slice(1).map((point, at) => point.time - points[at].time).sort((a, b) => a - b);
  const silence = SILENT_STEPS * steps[steps.length >> 1], runs = [];
  let last = null;
  for (const point of points) {
    if (valueOf(point) == null) {
      last = null;
      continue;
    }
    if (!last || point.time - last.time > silence) runs.push([]);
    runs.at(-1).push(point);
    last = point;
  }
  return runs;
}

// Each of `series` has a valueOf(point). Points have a `time` in milliseconds, and are in order.
export function plot(points, series, top, attributes) {
  const start = points[0]?.time, span = points.at(-1)?.time - start || 1;
  const x = (point) => ((WIDTH * (point.time - start)) / span).toFixed(1);
  return h("svg.plot", { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, preserveAspectRatio: "none", ...attributes },
    series.map(({ valueOf }, index) => h("g", { class: `series-${index}` }, stretches(points, valueOf).map((run) => {
      const line = run.map((point) => `${x(point)} ${(HEIGHT * (1 - valueOf(point) / (top || 1))).toFixed(1)}`).join("L");
      return [h("path.area", { d: `M${x(run[0])} ${HEIGHT}L${line}V${HEIGHT}z` }), h("path.line", { d: `M${line}h0` })];
    }))));
}

// The axis runs from zero to `top`, or to the greatest value if that is more.
export function chart(points, { title, series, format, top = 0 }) {
  const most = Math.max(top, ...series.flatMap(({ valueOf }) => points.map(valueOf)));
  const values = (point) => series.map(({ label, valueOf }, index) =>
    h("span.value", { class: `series-${index}` }, label && `${label} `, format(valueOf(point))));

  function onpointermove(event) {
    const box = event.currentTarget.getBoundingClientRect();
    const time = points[0].time + ((points.at(-1).time - points[0].time) * (event.clientX - box.left)) / box.width;
    const point = points.reduce((a, b) => (Math.abs(b.time - time) < Math.abs(a.time - time) ? b : a));
    showTip(event, [h("div.faint", null, `${clockTime(point.time)} UTC`), values(point)]);
  }

  return h("figure.chart", null,
    h("figcaption", null, h("b", null, title), h("span.top", null, `0 to ${format(most)}`), values(points.at(-1))),
    plot(points, series, most, { onpointermove, onpointerleave: hideTip, role: "img", "aria-label": `${title} over time` }));
}

export const timeAxis = (points) => h("div.line.faint", null,
  [points[0], points.at(-1)].map((point) => h("span", null, `${clockTime(point.time).slice(0, 5)} UTC`)));
