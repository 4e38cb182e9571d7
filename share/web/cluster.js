// The card that shows the nodes, as rings or as a tree, and narrows them by name and state.

import { choose, chosen } from "./choices.js";
import { byId, h, render } from "./dom.js";
import * as format from "./format.js";
import { icon } from "./nodes.js";
import { NODE_STATES, button, countIn, note } from "./parts.js";
import { rings } from "./rings.js";
import { tree } from "./tree.js";

const VIEWS = { rings, tree };

byId("search").oninput = (event) => choose({ find: event.target.value });

function stateButton(nodes, state) {
  const isChosen = chosen("state") === state;
  return button([icon(state), state, h("b", null, format.count(countIn(nodes, state)))],
    () => choose({ state: isChosen ? null : state }),
    { class: "chip", "aria-pressed": isChosen, "data-filter": state });
}

export function drawCluster(nodes) {
  document.body.classList.toggle("no-nodes", nodes.length === 0);
  const view = chosen("view") === "tree" ? "tree" : "rings";
  const search = chosen("find") ?? "", state = chosen("state");
  if (byId("search").value !== search) byId("search").value = search;
  const sought = search.trim().toLowerCase();
  const isWanted = (node) => (!state || node.state === state) &&
    [node.name, node.host ?? "", ...node.tags].some((text) => text.toLowerCase().includes(sought));

  render(byId("views"), Object.keys(VIEWS).map((name) =>
    button(name, () => choose({ view: name }), { "aria-pressed": name === view, "data-view": name })));
  render(byId("nodes"), nodes.length > 0
    ? VIEWS[view](nodes, isWanted, () => drawCluster(nodes))
    : note("No node has joined yet. Start one with ", h("code", null, "tilework"), "."));
  render(byId("states"), NODE_STATES.map((name) => stateButton(nodes, name)),
    h("span.key", null, "idle", h("span.ramp.load"), "busy"));
}
