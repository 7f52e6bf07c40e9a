// Builds the page's elements. Strings always become text nodes, so an entry can never be markup.

import { go } from "./place.js";

const SVG = "http://www.w3.org/2000/svg";
const STOPS = "button, input, textarea, select, summary";

const flat = (children) => children.flat(Infinity).filter(Boolean);

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else element.setAttribute(name, value);
  }
  element.append(...flat(children));
  return element;
}

export const html = (tag, attributes, ...children) =>
  fill(document.createElement(tag), attributes, children);

export const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS(SVG, tag), attributes, children);

export const byId = (id) => document.getElementById(id);

/** What a control is known by from one drawing to the next: its item, and its name. */
const keyOf = (control) => `${control.closest("[data-id]")?.dataset.id} ${control.name || control.tagName}`;

/**
 * Replace a region's children, unless they are the same. Focus, caret and open details stay.
 * If the focused control is gone, the region takes the focus, so that Enter cannot hit the next item.
 */
export function show(region, ...children) {
  const drawn = html("div", {}, children);
  const isOpen = [...region.querySelectorAll("details")].map((each) => each.open);
  drawn.querySelectorAll("details").forEach((each, number) => (each.open = isOpen[number]));
  if (drawn.innerHTML === region.innerHTML) return;
  const focused = region !== document.activeElement && region.contains(document.activeElement) && document.activeElement;
  const [key, start, end] = focused ? [keyOf(focused), focused.selectionStart, focused.selectionEnd] : [];
  region.replaceChildren(...drawn.childNodes);
  if (!focused) return;
  const same = [...region.querySelectorAll(STOPS)].find((control) => keyOf(control) === key);
  (same ?? region.closest("[tabindex]"))?.focus({ preventScroll: true });
  same?.setSelectionRange?.(start, end);
}

/** The second click of a double click would press, and focus, whatever the first one brought there. */
export function button(label, action, kind = "", name = label) {
  const onclick = (click) => click.detail < 2 && action();
  const onmousedown = (click) => click.detail < 2 || click.preventDefault();
  return html("button", { type: "button", name, class: kind, onclick, onmousedown }, label);
}

export const buttons = (...children) => html("div", { class: "actions" }, children);
export const quiet = (...children) => html("p", { class: "quiet" }, children);
export const text = (content) => html("p", { class: "text" }, content);
export const code = (content) => html("code", {}, content);
export const plural = (count, noun) => `${count.toLocaleString()} ${noun}${count === 1 ? "" : "s"}`;
export const localTime = (stamp) => new Date(stamp).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });

/** The commands in a message stand between backticks. */
export const withCode = (message) => message.split("`").map((part, number) => (number % 2 ? code(part) : part));

/** One thing in a list, with its buttons. It is drawn anew when one of its entries has changed. */
export const item = (id, entries, ...children) =>
  html("article", { "data-id": id, "data-seen": entries.map((entry) => entry.seen) }, children);

export const table = (headings, rows) =>
  html(
    "table",
    {},
    html("tr", {}, headings.map((heading) => html("th", {}, heading))),
    rows.map((cells) => html("tr", {}, cells.map((cell) => html("td", {}, cell)))),
  );

export const choose = (id) => go({ entry: id });

/** An entry in a list. One that names another project opens there. */
export const card = (entry, ...more) =>
  html(
    "button",
    { class: `card level-${entry.level}`, name: entry.id, onclick: () => go({ entry: entry.id, ...(entry.project && { project: entry.project }) }) },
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

export function openDialog(title, ...children) {
  const dialog = byId("dialog");
  show(dialog, html("h2", { id: "dialog-title" }, title), children, buttons(button("Close", () => dialog.close())));
  if (!dialog.open) dialog.showModal();
}
