// Describes elements, and makes the document match. What is unchanged is left alone, so focus,
// scrolling and selected text survive an update. Text is only ever set as text, never as HTML.

const SVG = "http://www.w3.org/2000/svg";
const PROPERTIES = new Set(["value", "selected", "disabled"]);

export const byId = (id) => document.getElementById(id);

// `name` is TAG.CLASS.CLASS. An element is made anew when its `key` changes.
export function h(name, attributes, ...children) {
  const [tag, ...classes] = name.split(".");
  const allClasses = [...classes, attributes?.class].filter(Boolean).join(" ");
  return { tag, attributes: { ...attributes, class: allClasses || null }, children };
}

function setAttribute(element, name, value) {
  if (name.startsWith("on") || PROPERTIES.has(name)) element[name] = value;
  else if (name === "style") element.style.cssText = value ?? "";
  else if (value == null) element.removeAttribute(name);
  else element.setAttribute(name, value);
}

function create(parent, wanted) {
  if (!wanted.tag) return document.createTextNode("");
  return wanted.tag === "svg" || parent.namespaceURI === SVG
    ? document.createElementNS(SVG, wanted.tag)
    : document.createElement(wanted.tag);
}

function update(node, wanted) {
  if (!wanted.tag) {
    if (node.data !== String(wanted)) node.data = wanted;
    return;
  }
  const before = node.described?.attributes ?? {};
  node.described = wanted;
  render(node, wanted.children);
  for (const name in { ...before, ...wanted.attributes })
    if (name !== "key" && before[name] !== wanted.attributes[name])
      setAttribute(node, name, wanted.attributes[name]);
}

// Children are descriptions, texts, numbers or arrays of them. False and null are left out.
export function render(parent, ...children) {
  let node = parent.firstChild;
  for (const wanted of children.flat(Infinity)) {
    if (wanted == null || wanted === false || wanted === "") continue;
    const held = node?.described;
    if (!node || held?.tag !== wanted.tag || held?.attributes.key !== wanted.attributes?.key) {
      const made = create(parent, wanted);
      if (node) node.replaceWith(made);
      else parent.append(made);
      node = made;
    }
    update(node, wanted);
    node = node.nextSibling;
  }
  while (node) {
    const next = node.nextSibling;
    node.remove();
    node = next;
  }
}
