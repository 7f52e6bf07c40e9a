// The keyboard. Each key is listed once, for its action and for the help.

import { newNote } from "./forms.js";
import { html } from "./html.js";
import { Table } from "./parts.js";
import { go, openDialog, state } from "./state.js";
import { toggleTheme } from "./theme.js";
import { VIEWS } from "./views/index.js";
import { undo } from "./writes.js";

const TYPING_PAUSE_MILLISECONDS = 1000;
const FIELDS = "input, textarea, select";

function moveFocus(step) {
  const stops = [...document.querySelectorAll("main :is(#query, .card)")];
  stops[Math.max(0, stops.indexOf(document.activeElement) + step)]?.focus();
}

function focusSearch() {
  go({ view: "memory" });
  queueMicrotask(() => document.getElementById("query").select()); // once the view is drawn
}

// These work even while the panel covers the view.
const KEYS = {
  n: ["Write a new note", newNote],
  e: ["Go to the open entry", () => document.getElementById("entry")?.focus()],
  Escape: ["Close the entry. What you typed is kept as a draft.", () => go({ entry: "" })],
  u: ["Undo the write whose message is shown", () => undo(state.message)],
  t: ["Switch between light and dark", toggleTheme],
  "?": ["Show these keys", showKeys],
};
const KEYS_OF_VIEWS = {
  "/": ["Search", focusSearch],
  ArrowDown: ["Go to the next entry of a list", () => moveFocus(1)],
  ArrowUp: ["Go to the entry before", () => moveFocus(-1)],
  ...Object.fromEntries(
    Object.entries(VIEWS).map(([view, { key, title }]) => [key, [`Show ${title}`, () => go({ view })]]),
  ),
};

export function showKeys() {
  const keys = [["Ctrl-Enter", ["Save a form"]], ...Object.entries(KEYS), ...Object.entries(KEYS_OF_VIEWS)];
  const rows = keys.map(([key, [meaning]]) => [html`<code>${key}</code>`, meaning]);
  openDialog("Keys", html`<${Table} headings=${["Key", "What it does"]} rows=${rows} />`);
}

let typing = { field: null, until: 0 };

/** Whether a key continues typing whose field has gone from under it, as when its note is erased. */
function isStrayTyping({ key, target, timeStamp }) {
  const isStray = key.length === 1 && typing.field?.isConnected === false && timeStamp < typing.until;
  const field = target.matches(FIELDS) && key.length === 1 ? target : isStray && typing.field;
  typing = { field: field || null, until: timeStamp + TYPING_PAUSE_MILLISECONDS };
  return isStray && !target.matches(FIELDS);
}

function isOurs({ key, target, ctrlKey, metaKey, altKey, isComposing }) {
  // `state.dialog` would not do: it outlasts the dialog, until the browser reports the closing.
  if (ctrlKey || metaKey || altKey || isComposing || document.querySelector("dialog[open]")) return false;
  if (key.startsWith("Arrow")) return target.id === "query" || !target.closest(`#entry, ${FIELDS}`);
  return key === "Escape" || !target.matches(FIELDS);
}

addEventListener("pointerdown", () => (typing.field = null));
addEventListener("keydown", (event) => {
  // A key that is held down must not press one button after another.
  const isHeld =
    event.repeat && !event.key.startsWith("Arrow") && event.key !== "Tab" && !event.target.matches(FIELDS);
  if (isStrayTyping(event) || isHeld) return event.preventDefault();
  const keys = document.querySelector("main")?.inert ? KEYS : { ...KEYS, ...KEYS_OF_VIEWS };
  if (Object.hasOwn(keys, event.key) && isOurs(event)) {
    event.preventDefault();
    keys[event.key][1]();
  }
});
