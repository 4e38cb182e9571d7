// The panel at the side, with the node or the order that is chosen.

import { Source } from "./api.js";
import { choose, chosen } from "./choices.js";
import { byId, h, render } from "./dom.js";
import { nodeDetails } from "./node_details.js";
import { orderDetails } from "./orders.js";
import { badge, button, note } from "./parts.js";

const REFRESH_SECONDS = 3;
const KINDS = [
  { choice: "node", parameter: "name", describe: nodeDetails },
  { choice: "order", parameter: "id", describe: orderDetails },
].map((kind) => ({ ...kind, source: new Source(kind.choice, REFRESH_SECONDS, () => drawDrawer()) }));

let now = null, opener = null;

const close = () => choose({ node: null, order: null });
addEventListener("keydown", (event) => event.key === "Escape" && close());

function reveal(drawer, isOpen) {
  if (drawer.hidden === !isOpen) return;
  if (isOpen) opener = document.activeElement;
  drawer.hidden = !isOpen;
  (isOpen ? drawer : opener).focus({ preventScroll: true });
}

// `time` is the catalogue's, since the reader's clock may be wrong.
export function drawDrawer(time = now) {
  now = time;
  const kind = KINDS.find(({ choice }) => chosen(choice));
  for (const each of KINDS) each.source.want(each === kind ? { [kind.parameter]: chosen(kind.choice) } : null);
  reveal(byId("drawer"), Boolean(kind));
  if (!kind) return;
  const { answer, error } = kind.source;
  const { title, body } = answer ? kind.describe(answer, now)
    : { title: `${kind.choice} ${chosen(kind.choice)}`, body: note(error ?? "Loading…") };
  const remark = answer?.waiting ?? answer?.reason;
  render(byId("drawer"),
    h("div.heading", null, h("h2", null, title), answer && badge(answer.state),
      button("×", close, { class: "close", "aria-label": "Close" })),
    h("div.scrolls", { key: `${kind.choice} ${chosen(kind.choice)}` },
      remark && h("p.reason", { "data-state": answer.state }, remark), body));
}
