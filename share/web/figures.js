// The headline figures. Their small charts cover the time that the page has been open.

import { plot } from "./chart.js";
import { byId, h, render } from "./dom.js";
import * as format from "./format.js";
import { bar, countIn, healthBar, sum } from "./parts.js";

const MOST_POINTS = 300;
const past = [];

function remember(status) {
  const time = Date.parse(status.time);
  if (time !== past.at(-1)?.time) past.push({ time, ...status.queue });
  if (past.length > MOST_POINTS) past.shift();
}

function trend(key) {
  const valueOf = (point) => point[key];
  // The first point alone is a level line.
  const points = past.length > 1 ? past : [{ ...past[0], time: 0 }, past[0]];
  return plot(points, [{ valueOf }], 1.1 * Math.max(...past.map(valueOf)), { "aria-hidden": true });
}

function figure(id, title, value, detail, picture) {
  return h("section.card.figure", { id }, h("h2", null, title),
    h("div", null, h("strong", null, value), " ", h("span.faint", null, detail)), h("div.picture", null, picture));
}

export function drawFigures(status) {
  remember(status);
  const { nodes, queue } = status, cores = sum(nodes, "cores");
  const held = ["blocked", "paused"].filter((key) => queue[key] > 0)
    .map((key) => `${format.count(queue[key])} ${key}`).join(", ");
  render(byId("figures"),
    figure("alive", "Nodes alive", format.count(countIn(nodes, "alive")),
      `of ${format.count(nodes.length)}`, healthBar(nodes)),
    figure("running", "Jobs running", format.count(queue.running), `on ${format.plural(cores, "core")}`,
      bar([["running", queue.running]], Math.max(cores, queue.running))),
    figure("ready", "Jobs ready", format.count(queue.ready), held && `and ${held}`, trend("ready")),
    figure("wait", "Mean wait", format.duration(queue.mean_wait_seconds), "", trend("mean_wait_seconds")),
    figure("done", "Jobs done", format.count(60 * queue.done_per_second), "a minute", trend("done_per_second")));
}
