// Draws the place that the address names, and again whenever the stores change.

import { activity } from "./activity.js";
import { ask } from "./api.js";
import { button, byId, html, plural, show, withCode } from "./dom.js";
import { showEntry, showNewNote, startNote } from "./entry.js";
import { showHits } from "./finder.js";
import { insights } from "./insights.js";
import { showKeys, toggleTheme, VIEWS } from "./keys.js";
import { conversations, deleted, rules, shared } from "./lists.js";
import { showPicture } from "./picture.js";
import { defaults, go, NEW_NOTE, place } from "./place.js";

const POLL_MILLISECONDS = 700;
const TYPING_PAUSE_MILLISECONDS = 60;
const LISTS = { insights, activity, rules, conversations, shared, deleted };

let drawn = {};
let version, opener, typingTimer;

async function drawEntry() {
  const id = place().entry;
  if (id === NEW_NOTE) showNewNote();
  const entry = id && id !== NEW_NOTE && (await ask("entry", { id }));
  if (entry && id === place().entry) showEntry(entry);
  return entry || null;
}

async function drawView(chosen) {
  const { view, days } = place();
  const [answer] = await Promise.all([ask(view in LISTS ? view : "overview", { days: Number(days) }), view in LISTS || showHits()]);
  if (answer && view in LISTS) show(byId(view), LISTS[view](answer));
  else if (answer) showPicture(answer, await chosen);
}

const warning = ({ state, message, fix }) =>
  html("p", { class: state }, withCode(message), fix && [html("br", {}), html("b", {}, "Fix: "), withCode(fix)]);

async function drawWarnings() {
  const found = await ask("warnings");
  if (!found) return;
  const { problem = [], remark = [] } = Object.groupBy(found, ({ state }) => state);
  const remarks = html("details", {}, html("summary", {}, `${plural(remark.length, "remark")} from the doctor`), remark.map(warning));
  byId("warnings").hidden = !found.length;
  show(byId("warnings"), problem.map(warning), remark.length && remarks);
}

async function drawProjects() {
  const projects = Object.entries((await ask("projects")) ?? {});
  if (!projects.length) return;
  show(byId("project"), projects.map(([path, name]) => html("option", { value: path }, name)));
  byId("project").value = place().project;
}

/** `focus` selects what is to have the focus once it is there. */
async function draw(focus) {
  const chosen = drawEntry();
  await Promise.all([chosen, drawView(chosen)]);
  if (focus) document.querySelector(focus)?.focus();
}

function drawFrame({ view, query, scope, theme }) {
  document.documentElement.dataset.theme = theme;
  if (byId("query").value !== query) byId("query").value = query;
  byId("everywhere").checked = scope === "everywhere";
  for (const name of VIEWS) {
    byId(name).hidden = name !== view;
    document.querySelector(`nav [name=${name}]`).setAttribute("aria-pressed", name === view);
  }
}

function followEntry(now, asked) {
  const panel = byId("entry");
  const hadFocus = panel.contains(document.activeElement);
  if (now.entry !== drawn.entry) panel.replaceChildren();
  panel.hidden = !now.entry;
  if (now.entry && asked) {
    if (!hadFocus) opener = document.activeElement.name;
    panel.focus();
  } else if (!now.entry && hadFocus) {
    const view = byId(now.view);
    (view.querySelector(`[name="${CSS.escape(opener ?? "")}"]`) ?? view).focus();
  }
}

function move({ detail: changes }) {
  const now = place();
  if (!VIEWS.includes(now.view)) return go({ view: "" });
  // What one project held must never stand under another's name.
  if (now.project !== drawn.project) {
    for (const name of ["hits", "picture", "entry", ...Object.keys(LISTS)]) byId(name).replaceChildren();
    drawProjects();
  }
  const losesFocus = drawn.view !== now.view && byId(drawn.view)?.contains(document.activeElement);
  drawFrame(now);
  followEntry(now, "entry" in changes);
  if (losesFocus) byId(now.view).focus();
  drawn = now;
  clearTimeout(typingTimer);
  if ("query" in changes) typingTimer = setTimeout(showHits, TYPING_PAUSE_MILLISECONDS);
  else draw(changes.entry === NEW_NOTE && "#entry textarea");
}

async function poll() {
  const latest = document.hidden ? null : await ask("changes");
  if (latest && latest.version !== version) {
    version = latest.version;
    drawWarnings();
    await Promise.all([draw(), drawProjects()]);
  }
  setTimeout(poll, POLL_MILLISECONDS);
}

const tab = (view) => button(view[0].toUpperCase() + view.slice(1), () => go({ view }), "", view);
show(document.querySelector("nav"), VIEWS.map(tab));
byId("add").addEventListener("click", () => startNote());
byId("theme").addEventListener("click", toggleTheme);
byId("help").addEventListener("click", showKeys);
byId("query").addEventListener("input", ({ target }) => go({ query: target.value }));
byId("query").addEventListener("keydown", ({ key }) => key === "Enter" && byId("hits").querySelector(".card")?.click());
byId("everywhere").addEventListener("change", ({ target }) => go({ scope: target.checked ? "everywhere" : "" }));
byId("project").addEventListener("change", ({ target }) => go({ project: target.value, entry: "" }));
addEventListener("moved", move);
addEventListener("changed", ({ detail: focus }) => draw(focus));
addEventListener("storage", () => draw()); // a draft has changed in another tab
[defaults.project = ""] = Object.keys((await ask("projects")) ?? {});
move({ detail: {} });
poll();
