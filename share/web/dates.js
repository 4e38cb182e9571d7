// The controls that narrow the map to some dates, and the strip that shows which dates there are.

import { choose, chosen } from "./choices.js";
import { h } from "./dom.js";
import { button, hideTip, showTip } from "./parts.js";

const WIDTH = 1000;

const chooseDay = (day) => day && choose({ from: day, to: day });

function dateInput(name, label) {
  return h("input", {
    type: "date", id: name, value: chosen(name) ?? "", "aria-label": label, title: label, max: "9999-12-31",
    // While a year is being typed, it passes through 0002 and 0020.
    onchange: ({ target: { value } }) => !value.startsWith("0") && choose({ [name]: value }),
  });
}

export const dateInputs = () =>
  h("span.line", null, dateInput("from", "First date"), h("span.faint", null, "to"), dateInput("to", "Last date"));

export function timeline(days) {
  if (days.length === 0) return null;
  const from = chosen("from"), to = chosen("to");
  const start = Date.parse(days[0]), span = Date.parse(days.at(-1)) - start;
  const x = (day) => (span > 0 ? (WIDTH * (Date.parse(day) - start)) / span : WIDTH / 2);
  const ticks = (some) => some.map((day) => `M${x(day).toFixed(1)} 0v1`).join("");
  const earlier = from ? days.findLast((day) => day < from) : days.at(-1);
  const later = to ? days.find((day) => day > to) : days[0];

  function dayAt(event) {
    const box = event.currentTarget.getBoundingClientRect();
    const distance = (day) => Math.abs(x(day) - (WIDTH * (event.clientX - box.left)) / box.width);
    return days.reduce((a, b) => (distance(b) < distance(a) ? b : a));
  }

  return [h("span.faint", null, days[0]),
    h("svg", {
      viewBox: `0 0 ${WIDTH} 1`, preserveAspectRatio: "none", "aria-hidden": true, onpointerleave: hideTip,
      onclick: (event) => chooseDay(dayAt(event)), onpointermove: (event) => showTip(event, dayAt(event)),
    },
      h("path", { d: ticks(days) }),
      h("path.within", { d: ticks(days.filter((day) => (!from || day >= from) && (!to || day <= to))) })),
    h("span.faint", null, days.at(-1)),
    h("div.switch", null,
      button("‹", () => chooseDay(earlier), { id: "earlier", "aria-label": "Earlier date", disabled: !earlier }),
      button("All dates", () => choose({ from: null, to: null }), { "aria-pressed": !from && !to }),
      button("›", () => chooseDay(later), { id: "later", "aria-label": "Later date", disabled: !later }))];
}
