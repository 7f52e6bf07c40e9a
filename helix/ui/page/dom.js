// Builds the page's elements. Strings always become text nodes, so an entry can never be markup.

const SVG = "http://www.w3.org/2000/svg";

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else element.setAttribute(name, value);
  }
  return show(element, children);
}

export const html = (tag, attributes, ...children) =>
  fill(document.createElement(tag), attributes, children);

export const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS(SVG, tag), attributes, children);

/** Replace an element's children. Lists are flattened, and empty values are left out. */
export function show(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return element;
}

export const byId = (id) => document.getElementById(id);

export const button = (label, onclick, kind = "") =>
  html("button", { type: "button", class: kind, onclick }, label);

export const quiet = (...children) => html("p", { class: "quiet" }, children);

export const table = (headings, rows) =>
  html(
    "table",
    {},
    html("tr", {}, headings.map((heading) => html("th", {}, heading))),
    rows.map((cells) => html("tr", {}, cells.map((cell) => html("td", {}, cell)))),
  );

/** Ask the page to show an entry. */
export const choose = (id) => document.dispatchEvent(new CustomEvent("choose", { detail: id }));

/** An entry in a list. */
export const card = (entry, ...more) =>
  html(
    "button",
    { class: `card level-${entry.level}`, "data-id": entry.id, onclick: () => choose(entry.id) },
    html(
      "span",
      { class: "about" },
      entry.kind && html("em", {}, `${entry.kind} · `),
      html("b", {}, entry.topic),
      ` #${entry.id} · ${entry.age} `,
      entry.marks.map((mark) => html("mark", {}, mark)),
    ),
    html("span", { class: "gist" }, entry.gist),
    more,
  );
