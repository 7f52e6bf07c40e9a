// The forms that can be opened, each with the fields that it starts from.

import { startDraft } from "./drafts.js";

const BLANK = { text: "", when: "", hold: false, source: "", topic: "", tags: "" };
const BLANK_DETAILS = { scope: "project", links: "", confidence: "1", date: "" };

const without = (fields, ...names) =>
  Object.fromEntries(Object.entries(fields).filter(([name]) => !names.includes(name)));

const about = (entry, action, title, fields, more) =>
  startDraft(entry.id, {
    action,
    title,
    fields,
    id: entry.id,
    shown: [{ id: entry.id, seen: entry.seen }],
    ...more,
  });

const add = (name, title, fields) =>
  startDraft(name, { action: "add", title, fields: { ...BLANK, ...fields, ...BLANK_DETAILS } });

export const newNote = () => add("new", "New note", { lesson: "" });
export const newRule = () => add("new-rule", "New rule", { when: "always" });
export const noteFrom = (episode) =>
  add(`from-${episode.id}`, "New note", { text: episode.conclusion, lesson: "" });

/** A lesson cannot hold a call, so its form does not offer that. */
const fieldsOf = ({ fields }) => without(fields, "lesson", fields.lesson && "hold");

export function edit(entry, suggested = {}) {
  const was = fieldsOf(entry);
  about(entry, "save", `Correct this ${entry.kind}`, { ...was, ...suggested }, { was });
}

export const supersede = (entry, title = "What is true now") =>
  about(entry, "supersede", title, fieldsOf(entry));

/** A lesson that came up again although it was told is offered as a rule that holds. */
export function makeRule(entry) {
  const { text, when } = entry.fields;
  const hold = entry.after_told > 0 && Boolean(entry.calls_to_hold);
  const fields = { text, when: hold ? entry.calls_to_hold : when || "always", hold };
  about(entry, "enforce", "Make it a rule", fields);
}

export const renameTopic = (entry) =>
  about(entry, "retopic", "Rename this whole topic, or merge it into another", { topic: entry.topic });

export const changeSource = (entry, title, source) => about(entry, "confirm", title, { source }, { was: {} });

/** A proposal's wording, which an order to accept it carries, so that no other can be stored. */
export const wordingOf = ({ text, when, scope }) => ({ text, when: when.join(", "), hold: false, scope });

export const editProposal = (proposal) =>
  startDraft(`proposal-${proposal.id}`, {
    action: "accept",
    title: "Accept this as a rule",
    id: proposal.id,
    fields: wordingOf(proposal),
  });
