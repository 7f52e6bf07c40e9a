// Talks to the server, and tells the user how it went.

import { button, byId, choose, html, openDialog, quiet, show, text, withCode } from "./dom.js";
import { place } from "./place.js";

const SILENT = "Helix does not answer. Is `helix ui` still running?";
const latest = new Map();
const undoable = [];
const pending = new Set();

export function say(message, kind = "") {
  const region = byId("message");
  region.className = kind;
  const close = button("OK", () => say(""));
  show(region, message && [html("span", {}, withCode(message)), undoable.length && button("Undo", undo), close]);
}

async function post(name, body) {
  try {
    const response = await fetch(`api/${name}`, { method: "POST", body: JSON.stringify(body) });
    if (byId("message").className === "error silent") say("");
    return await response.json();
  } catch {
    say(SILENT, "error silent");
    return null;
  }
}

/** The answer, or null if it failed, or another question or project has overtaken it. */
export async function ask(name, question = {}) {
  const asked = { project: place().project, ...question };
  latest.set(name, asked);
  const answer = await post(name, asked);
  if (latest.get(name) !== asked || asked.project !== place().project) return null;
  if (answer?.error) say(answer.error, "error");
  return answer?.error ? null : answer;
}

function showChanged(changed, shown) {
  const before = (id) => shown.filter((entry) => entry.id === id).map((entry) => text(entry.text ?? entry.gist));
  openDialog(
    "This has changed",
    quiet("Nothing was written. What you typed is kept, and the same button now acts on the new version."),
    changed.map(({ id, text: now, successor }) => [
      before(id).length && [html("h3", {}, `You saw #${id}`), before(id)],
      html("h3", {}, "It is now"),
      now ? text(now) : quiet("Deleted."),
      successor && [html("h3", {}, "Superseded by"), text(successor)],
    ]),
  );
}

async function send(order, shown) {
  const key = JSON.stringify(order);
  if (pending.has(key)) return null;
  pending.add(key);
  const reply = await post("act", order);
  pending.delete(key);
  if (reply?.changed) showChanged(reply.changed, shown);
  else if (reply?.error) say(reply.error, "error");
  else if (reply) {
    if (reply.undo && !order.isUndo) undoable.push(reply.undo);
    // Earlier steps on the same entries can be undone in their turn.
    for (const step of order.isUndo ? undoable : [])
      for (const id in step.seen) step.seen[id] = reply.undo?.seen[id] ?? step.seen[id];
    say(reply.message);
    if (reply.id && order.project === place().project) choose(reply.id);
  }
  dispatchEvent(new Event("changed"));
  return reply;
}

/** Have the server do something to these entries, as they were shown. The first is the one meant. */
export function act(action, shown, more = {}) {
  const seen = Object.fromEntries(shown.map((entry) => [entry.id, entry.seen]));
  return send({ action, project: place().project, id: shown[0]?.id, seen, ...more }, shown);
}

export function undo() {
  if (undoable.length) send({ ...undoable.pop(), isUndo: true }, []);
}

export const muteButton = (entry) =>
  button(entry.muted ? "Unmute" : "Mute", () => act(entry.muted ? "unmute" : "mute", [entry]), "", "mute");
