// The keyboard. Each key is listed once, for its action and for the help.

import { undo } from "./api.js";
import { byId, choose, code, openDialog, table } from "./dom.js";
import { startNote } from "./entry.js";
import { go, place } from "./place.js";

export const VIEWS = ["memory", "insights", "activity", "rules", "conversations", "shared", "deleted"];

export function toggleTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  go({ theme: (place().theme || system) === "dark" ? "light" : "dark" });
}

function moveFocus(step) {
  const stops = [...byId(place().view).querySelectorAll("#query, .card")].filter((each) => each.checkVisibility());
  stops[Math.max(0, stops.indexOf(document.activeElement) + step)]?.focus();
}

function focusSearch() {
  go({ view: "memory" });
  byId("query").select();
}

const KEYS = {
  "/": ["Search", focusSearch],
  ArrowDown: ["The next entry of a list; in an open entry, scroll", () => moveFocus(1)],
  ArrowUp: ["The one before", () => moveFocus(-1)],
  e: ["Go to the open entry", () => byId("entry").focus()],
  Escape: ["Close it. What you typed is kept.", () => choose("")],
  n: ["A new note", () => startNote()],
  u: ["Undo", undo],
  t: ["Light or dark", toggleTheme],
  "?": ["These keys", showKeys],
  ...Object.fromEntries(VIEWS.map((view, number) => [number + 1, [`Show ${view}`, () => go({ view })]])),
};

export function showKeys() {
  const rows = Object.entries(KEYS).map(([key, [meaning]]) => [code(key), meaning]);
  openDialog("Keys", table(["Key", "Does"], [...rows, [code("Ctrl-Enter"), "Save"]]));
}

function isOurs({ key, target, ctrlKey, metaKey, altKey, isComposing }) {
  if (ctrlKey || metaKey || altKey || isComposing || byId("dialog").open) return false;
  if (key.startsWith("Arrow")) return !target.closest("#entry, form, select");
  return key === "Escape" || !target.matches("input, textarea, select");
}

document.addEventListener("keydown", (event) => {
  // A key that is held down must not press one button after another.
  if (event.repeat && !event.key.startsWith("Arrow") && !event.target.matches("input, textarea")) event.preventDefault();
  else if (Object.hasOwn(KEYS, event.key) && isOurs(event)) {
    event.preventDefault();
    KEYS[event.key][1]();
  }
});
