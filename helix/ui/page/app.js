// Ties the page together: the views, the chosen entry, the theme and the keys.

import { showActivity } from "./activity.js";
import { ask } from "./api.js";
import { byId, html, show } from "./dom.js";
import { showEntry } from "./entry.js";
import { showHits } from "./finder.js";
import { showInsights } from "./insights.js";
import { showPicture } from "./picture.js";

const TYPING_PAUSE_MILLISECONDS = 60;
const VIEWS = { memory: showMemory, insights: showInsights, activity: showActivity };

let view = "memory";
let overview = null;
let chosen = null;
let typingTimer;

async function showMemory() {
  showHits();
  overview = (await ask("overview")) ?? overview;
  if (overview) showPicture(overview, chosen);
}

function switchTo(name) {
  view = name;
  for (const tab of document.querySelectorAll("nav button")) {
    tab.setAttribute("aria-pressed", tab.dataset.view === name);
    byId(tab.dataset.view).hidden = tab.dataset.view !== name;
  }
  VIEWS[name]();
}

async function chooseEntry(id) {
  const entry = id && (await ask("entry", { id }));
  if (id && !entry) return;
  chosen = entry;
  showEntry(chosen);
  if (overview) showPicture(overview, chosen);
}

function toggleTheme() {
  const root = document.documentElement;
  const systemTheme = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  root.dataset.theme = (root.dataset.theme ?? systemTheme) === "dark" ? "light" : "dark";
}

function moveFocus(step) {
  const stops = [...byId(view).querySelectorAll("input, .card")];
  stops[stops.indexOf(document.activeElement) + step]?.focus();
}

function focusSearch() {
  if (view !== "memory") switchTo("memory");
  byId("query").select();
}

// These work while typing a query too.
const STEERING_KEYS = {
  ArrowDown: () => moveFocus(1),
  ArrowUp: () => moveFocus(-1),
  Escape: () => chooseEntry(null),
};
const KEYS = {
  ...STEERING_KEYS,
  "/": focusSearch,
  e: () => byId("entry").focus(),
  t: toggleTheme,
  1: () => switchTo("memory"),
  2: () => switchTo("insights"),
  3: () => switchTo("activity"),
};

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("textarea, select")) return;
  const action = (event.target.matches("input") ? STEERING_KEYS : KEYS)[event.key];
  if (!action) return;
  event.preventDefault();
  action();
});
document.addEventListener("choose", (event) => chooseEntry(event.detail));
document.addEventListener("changed", () => {
  VIEWS[view]();
  chooseEntry(chosen?.id);
});
for (const tab of document.querySelectorAll("nav button")) {
  tab.addEventListener("click", () => switchTo(tab.dataset.view));
}
byId("theme").addEventListener("click", toggleTheme);
byId("query").addEventListener("input", () => {
  clearTimeout(typingTimer);
  typingTimer = setTimeout(showHits, TYPING_PAUSE_MILLISECONDS);
});
byId("project").addEventListener("change", () => {
  chooseEntry(null);
  switchTo(view);
});

const projects = Object.entries((await ask("projects")) ?? {});
show(byId("project"), projects.map(([path, name]) => html("option", { value: path }, name)));
switchTo("memory");
