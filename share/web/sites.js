// The sites as a tree that grows to the right from this one.

import { byId, h, render } from "./dom.js";
import * as format from "./format.js";
import { mark } from "./nodes.js";
import { badge, countIn, facts, groupBy, hideTip, name, showTip } from "./parts.js";
import { shorten } from "./rings.js";

const WIDTH = 860, MARGIN = 70, ROW = 48, LEAST_ROW = 20, ROOMY_ROWS = 8;
const LINK_KINDS = { tree: "in the tree", spare: "in reserve", down: "down" };

const kindOf = (link) => (!link.is_up ? "down" : link.in_tree ? "tree" : "spare");

// Gives each site its children. Sites that the tree does not reach hang on any other link.
function growTree(sites, links) {
  const branches = new Map(sites.map((site) => [site.name, { site, children: [] }]));
  const ends = links.flatMap((link) => [{ link, from: link.a, to: link.b }, { link, from: link.b, to: link.a }]);
  const leaving = groupBy(ends, (end) => end.from);
  const roots = [], reached = [];
  const attach = (branch, siblings, depth) => {
    branch.depth = depth;
    siblings.push(branch);
    reached.push(branch);
  };
  for (const root of branches.values()) {
    if ("depth" in root) continue;
    reached.length = 0;
    attach(root, roots, 0);
    for (const serves of [(link) => link.in_tree, (link) => !link.is_backup, () => true])
      for (const parent of reached)
        for (const { link, to } of leaving.get(parent.site.name) ?? [])
          if (serves(link) && branches.has(to) && !("depth" in branches.get(to)))
            attach(branches.get(to), parent.children, parent.depth + 1);
  }
  return { branches, roots };
}

// Leaves take a row each, and a parent is level with the middle of its children.
function assignRows(branches, firstRow) {
  return branches.reduce((row, branch) => {
    const next = Math.max(assignRows(branch.children, row), row + 1);
    branch.row = (row + next - 1) / 2;
    return next;
  }, firstRow);
}

function siteTip(site, now) {
  return [h("div.line", null, name(site.name), badge(site.state)), site.reason && h("p", null, site.reason),
    facts([["Hops", site.hops ?? "no route"], ["Last heard", site.heard && format.ago(site.heard, now)]])];
}

function linkPath(a, b) {
  const bend = a.x === b.x ? 50 : (b.x - a.x) / 2;
  return `M${a.x} ${a.y}C${a.x + bend} ${a.y} ${a.x + bend} ${b.y} ${b.x} ${b.y}`;
}

export function drawSites({ sites, links, time, site_agent_runs: isFresh }) {
  byId("site-card").hidden = sites.length < 2;
  if (sites.length < 2) return;
  const { branches, roots } = growTree(sites, links);
  const rows = assignRows(roots, 0), isRoomy = rows <= ROOMY_ROWS, row = isRoomy ? ROW : LEAST_ROW;
  const deepest = Math.max(1, ...[...branches.values()].map((branch) => branch.depth));
  for (const branch of branches.values()) {
    branch.x = MARGIN + ((WIDTH - 3 * MARGIN) * branch.depth) / deepest;
    branch.y = ROW / 2 + row * branch.row;
  }
  const drawSite = ({ site, x, y }) => h("g.site", {
    transform: `translate(${x} ${y})`, "data-site": site.name, class: site.is_self ? "here" : null,
    onpointermove: (event) => showTip(event, siteTip(site, time)), onpointerleave: hideTip,
  },
    h("circle", { r: isRoomy ? 14 : 8 }), mark(site.state, 1, { transform: `scale(${isRoomy ? 8 : 5})` }),
    h("text", isRoomy ? { y: 27, "text-anchor": "middle" } : { x: 12, y: 4 }, shorten(site.name, 18)));

  render(byId("site-counts"), [...new Set(sites.map((site) => site.state))]
    .map((state) => `${format.count(countIn(sites, state))} ${state}`).join(" · "),
    !isFresh && h("span.alarm", null, " · out of date, since tilesite run is not running"));
  render(byId("sites"),
    h("div.scrolls", null, h("svg", { viewBox: `0 0 ${WIDTH} ${(rows - 1) * row + ROW + 10}` },
      h("g", null, links.filter((link) => branches.has(link.a) && branches.has(link.b)).map((link) =>
        h("path.site-link", { class: kindOf(link), d: linkPath(branches.get(link.a), branches.get(link.b)) }))),
      h("g", null, [...branches.values()].map(drawSite)))),
    h("div.key", null, Object.entries(LINK_KINDS).map(([kind, text]) =>
      [h("svg", { viewBox: "0 0 26 8" }, h("path.site-link", { class: kind, d: "M0 4H26" })), text])));
}
