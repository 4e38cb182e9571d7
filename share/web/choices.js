// What the reader has chosen. It lives in the address, so that a view can be bookmarked or sent.

export const chosen = (name) => new URLSearchParams(location.hash.slice(1)).get(name);

function addressWith(changes) {
  const choices = new URLSearchParams(location.hash.slice(1));
  for (const [name, value] of Object.entries(changes))
    if (value == null || value === "") choices.delete(name);
    else choices.set(name, value);
  return `#${choices}`;
}

// Null forgets a choice.
export function choose(changes) {
  history.replaceState(null, "", addressWith(changes));
  dispatchEvent(new Event("hashchange"));
}

export const openNode = (node) => choose({ node, order: null });
export const openOrder = (order) => choose({ order, node: null });
