// The chosen entry: its text, source, history and uses, and what can be done with it.

import { act } from "./api.js";
import { button, byId, card, choose, html, quiet, show } from "./dom.js";

const section = (title, children) => children.length && [html("h3", {}, title), children];
const text = (content) => html("p", { class: "text" }, content);

function facts(entry) {
  const rows = {
    Source: entry.source,
    Tags: entry.tags.join(", "),
    "Derived tags": entry.derived_tags.join(", "),
    Stored: `${entry.date.slice(0, 10)}, ${entry.age}`,
    Level: `L${entry.level}`,
    Uses: entry.uses ? `${entry.uses}, last ${entry.last_use}` : "none yet",
  };
  const filled = Object.entries(rows).filter(([, value]) => value);
  return html("dl", {}, filled.map(([name, value]) => [html("dt", {}, name), html("dd", {}, value)]));
}

function openEditor(entry, label, save) {
  const field = html("textarea", { rows: 9, "aria-label": label }, entry.text);
  const submit = () => save(field.value);
  field.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) submit();
    if (event.key === "Escape") showEntry(entry);
  });
  const buttons = [button("Save", submit, "primary"), button("Cancel", () => showEntry(entry))];
  show(byId("entry").querySelector(".content"), quiet(label), field, html("div", { class: "actions" }, buttons));
  field.focus();
}

function actions(entry) {
  const { id, topic, tags, source, scope } = entry;
  const edit = (action, more) => act("edit", { action, id, scope, ...more });
  async function supersede(newText) {
    const reply = await act("store", { text: newText, topic, tags, source, scope, supersedes: [id] });
    if (reply) choose(reply.entries[0].id);
  }
  if (entry.deleted) return button("Restore", () => edit("restore"), "primary");
  return [
    button("Edit", () => openEditor(entry, "Repair this entry", (text) => edit("revise", { text }))),
    button("Supersede", () => openEditor(entry, "What is true now", supersede)),
    entry.history.length && button("Undo last edit", () => edit("restore")),
    button("Delete", () => edit("delete"), "danger"),
  ];
}

export function showEntry(entry) {
  const panel = byId("entry");
  panel.hidden = !entry;
  if (!entry) return;
  const marks = entry.deleted ? ["deleted", ...entry.marks] : entry.marks;
  panel.className = `level-${entry.level}`;
  show(
    panel,
    html("h2", {}, entry.topic, html("small", {}, ` #${entry.id}`), button("Close", () => choose(null))),
    marks.map((mark) => html("mark", {}, mark)),
    html("div", { class: "content" }, text(entry.text), html("div", { class: "actions" }, actions(entry))),
    facts(entry),
    section("Relations", entry.relations.map((other) => card(other))),
    entry.summary && [
      section("Its summary", [text(entry.summary.text)]),
      section("The summary's originals", entry.summary.originals.map((other) => card(other))),
    ],
    section("History", entry.history.map((old) => [quiet(`${old.written} · ${old.topic}`), text(old.text)])),
  );
}
