// The chosen entry: its text, source, history and uses, and what can be done with it.

import { act, muteButton } from "./api.js";
import { button, buttons, byId, card, choose, html, item, localTime, openDialog, quiet, show, text } from "./dom.js";
import { draftForm, hasDraft, startDraft } from "./drafts.js";
import { NEW_NOTE } from "./place.js";

const section = (title, children) => children.length && [html("h3", {}, title), children];
const heading = (title, id) => html("h2", {}, title, html("small", {}, id), button("Close", () => choose("")));

export function startNote(content = "") {
  startDraft(NEW_NOTE, "add", "One fact and its reason", { text: content, topic: "", source: "", when: "" });
  choose(NEW_NOTE);
}

function facts(entry) {
  const rows = {
    Source: entry.source,
    Tags: entry.tags.join(", "),
    "Derived tags": entry.derived_tags.join(", "),
    Stored: `${localTime(entry.date)}, ${entry.age}`,
    Level: `L${entry.level}`,
    Uses: entry.uses ? `${entry.uses}, last ${entry.last_use}` : "none yet",
  };
  const filled = Object.entries(rows).filter(([, value]) => value);
  return html("dl", {}, filled.map(([name, value]) => [html("dt", {}, name), html("dd", {}, value)]));
}

function offerToShare(entry) {
  function share() {
    byId("dialog").close();
    act("share", [entry]);
  }
  const warning = "This goes into the repository's .helix/, masked, for all who can read that once you commit it.";
  openDialog("Share with the team", quiet(warning), text(entry.text), buttons(button("Write the file", share, "primary")));
}

function actions(entry) {
  const { id, text: content, when } = entry;
  if (entry.deleted) return button("Restore", () => act("restore", [entry]), "primary");
  const repaired = { text: content, ...(when.length && { when: when.join(", ") }) };
  const canShare = entry.is_note && entry.scope !== "global";
  return [
    !hasDraft(id) && [
      button("Edit", () => startDraft(id, "save", "Repair this entry", repaired, entry)),
      button("Supersede", () => startDraft(id, "supersede", "What is true now", { text: content }, entry)),
    ],
    entry.kind === "episode" && button("Make a note", () => startNote(entry.conclusion)),
    muteButton(entry),
    canShare && (entry.shared ? button("Unshare", () => act("unshare", [entry])) : button("Share", () => offerToShare(entry))),
    button("Delete", () => act("delete", [entry]), "danger"),
  ];
}

const version = (entry, { written, topic, text: content, revision }) =>
  item(
    revision,
    [entry],
    quiet(`${localTime(written)} · ${topic}`),
    text(content),
    buttons(button("Restore this version", () => act("restore", [entry], { revision }))),
  );

export function showNewNote() {
  byId("entry").className = "";
  show(byId("entry"), heading("New note"), draftForm(NEW_NOTE) ?? buttons(button("Write one", () => startNote())));
}

export function showEntry(entry) {
  const marks = entry.deleted ? ["deleted", ...entry.marks] : entry.marks;
  byId("entry").className = `level-${entry.level}`;
  show(
    byId("entry"),
    heading(entry.topic, ` #${entry.id}`),
    marks.map((mark) => html("mark", {}, mark)),
    item("entry", [entry], text(entry.text), buttons(actions(entry))),
    draftForm(entry.id),
    facts(entry),
    section("Relations", entry.relations.map((other) => card(other))),
    entry.summary && [
      section("Its summary", [text(entry.summary.text)]),
      section("The summary's originals", entry.summary.originals.map((other) => card(other))),
    ],
    section("History", entry.history.map((old) => version(entry, old))),
  );
}
