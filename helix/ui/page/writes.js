// Sends the user's writes. Each one's message carries the order that undoes it, and no other.

import { post } from "./answers.js";
import { html } from "./html.js";
import { Button, Difference, Quiet, Text } from "./parts.js";
import { closeDialog, complain, openDialog, place, state, update } from "./state.js";

const FIELDS_SHOWN = { when: "Moments", hold: "Holds", source: "Source", topic: "Topic" };
const pending = new Set();

function Changed({ change: { id, current, fields, difference } }) {
  if (!current) return html`<h3>#${id} has been deleted</h3>`;
  const title = current === id ? `#${id} is now` : `#${id} is superseded by #${current}`;
  const facts = Object.entries(FIELDS_SHOWN)
    .filter(([name]) => fields[name])
    .map(([name, label]) => (fields[name] === true ? label : `${label}: ${fields[name]}`));
  return html`
    ${difference && html`<h3>You saw</h3><${Difference} of=${difference[0]} />`}
    <h3>${title}</h3>
    ${difference ? html`<${Difference} of=${difference[1]} />` : html`<${Text}>${fields.text}<//>`}
    <${Quiet}>${facts.join(" · ")}<//>
  `;
}

async function send(order, advice) {
  const key = JSON.stringify(order);
  if (pending.has(key)) return null;
  pending.add(key);
  const reply = await post("act", order);
  pending.delete(key);
  if (reply?.changed) {
    const changes = reply.changed.map((change) => html`<${Changed} change=${change} />`);
    openDialog("This has changed", html`<p>Nothing was written. ${advice}</p>${changes}`);
  } else if (!reply || reply.error) {
    complain(reply?.error ?? "Helix does not answer, so that was not saved.");
  }
  update({ writes: state.writes + 1 });
  return reply;
}

/** Have the server do something to these entries, as they were shown. The first is the one meant. */
export async function act(action, shown, more = {}, advice = "The same button now acts on the new version.") {
  const seen = Object.fromEntries(shown.map((entry) => [entry.id, entry.seen]));
  const { project } = place();
  const reply = await send({ action, project, id: shown[0]?.id, seen, ...more }, advice);
  if (!reply || reply.error) return reply;
  const message = { text: reply.message, project, undo: reply.undo, at: Date.now() };
  update({ message, changes: [message, ...state.changes] });
  if (reply.details.length) openDialog(reply.message, html`<${Text}>${reply.details.join("\n")}<//>`);
  return reply;
}

export async function undo(message) {
  if (!message?.undo) return;
  const reply = await send(message.undo, "It cannot be undone now, but the entry's history has each text.");
  if (!reply || reply.error) return;
  Object.assign(message, { undo: null, text: `Undone: ${message.text}` });
  update({ message });
}

/** A dialog's button. The dialog closes before the write, whose reply may open another. */
export function Agree({ kind, write, children }) {
  function agree() {
    closeDialog();
    write();
  }
  return html`<${Button} kind=${kind} onPress=${agree}>${children}<//>`;
}

/** Ask before a write that reaches further than its button shows. */
export function askFirst(question, consequence, label, write) {
  openDialog(question, html`<p>${consequence}</p><${Agree} kind="danger" write=${write}>${label}<//>`);
}

/** A message, which names its project if another is open. */
export function wordsOf({ text, project }) {
  const isElsewhere = project && project !== place().project;
  return isElsewhere ? `${text} (project ${state.projects[project]})` : text;
}

export const Undo = ({ message }) =>
  message.undo &&
  html`<${Button} title=${`Undo: ${wordsOf(message)}`} onPress=${() => undo(message)}>Undo<//>`;

/** A button that is one write to one entry. */
export const Write = ({ action, entry, more, kind, children }) =>
  html`<${Button} kind=${kind} onPress=${() => act(action, [entry], more)}>${children}<//>`;

export const Mute = ({ entry }) =>
  entry.muted
    ? html`<${Write} action="unmute" entry=${entry}>Unmute<//>`
    : html`<${Write} action="mute" entry=${entry}>Mute<//>`;
