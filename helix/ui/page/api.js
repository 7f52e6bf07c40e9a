// Talks to the server, and tells the user how it went.

import { button, byId, choose, html, openDialog, quiet, show, text, withCode } from "./dom.js";
import { place } from "./place.js";

const SILENT = "Helix does not answer. Is `helix ui` still running?";
const latest = new Map();
const undoable = [];
const pending = new Set();

export function say(message, kind = "", canUndo = true) {
  const region = byId("message");
  region.className = kind;
  const close = button("OK", () => say(""));
  show(region, message && [html("span", {}, withCode(message)), canUndo && undoable.length && button("Undo", undo), close]);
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

function showChanged(changed, shown, advice) {
  const before = (id) => shown.filter((entry) => entry.id === id).map((entry) => text(entry.text ?? entry.gist));
  openDialog(
    "This has changed",
    quiet(`Nothing was written. ${advice}`),
    changed.map(({ id, text: now, successor }) => [
      before(id).length && [html("h3", {}, `You saw #${id}`), before(id)],
      html("h3", {}, "It is now"),
      now ? text(now) : quiet("Deleted."),
      successor && [html("h3", {}, "Superseded by"), text(successor)],
    ]),
  );
}

async function send(order) {
  const key = JSON.stringify(order);
  if (pending.has(key)) return null;
  pending.add(key);
  const reply = await post("act", order);
  pending.delete(key);
  if (reply?.error && !reply.changed) say(reply.error, "error");
  dispatchEvent(new Event("changed"));
  return reply;
}

/** Have the server do something to these entries, as they were shown. The first is the one meant. */
export async function act(action, shown, more = {}) {
  const seen = Object.fromEntries(shown.map((entry) => [entry.id, entry.seen]));
  const { project } = place();
  const reply = await send({ action, project, id: shown[0]?.id, seen, ...more });
  if (reply?.changed) showChanged(reply.changed, shown, "What you typed is kept, and the same button now acts on the new version.");
  if (!reply || reply.error) return reply;
  if (reply.undo) undoable.push({ order: reply.undo, what: reply.message });
  say(reply.message, "", Boolean(reply.undo));
  if (reply.id && project === place().project) choose(reply.id);
  return reply;
}

/** An earlier step on the same entry can be undone in its turn, unless somebody wrote between the two. */
function followUndoing(undone, seenNow) {
  for (const { order } of undoable)
    for (const id in seenNow)
      if (order.seen[id]?.split(" ")[0] === undone.before[id]) order.seen[id] = seenNow[id];
}

export async function undo() {
  const step = undoable.at(-1);
  const reply = step && (await send(step.order));
  if (!reply || (reply.error && !reply.changed)) return;
  undoable.splice(undoable.indexOf(step), 1);
  if (reply.changed) {
    showChanged(reply.changed, [], "It cannot be undone now, but the entry's history has each version.");
    return say(`not undone: ${step.what}`);
  }
  followUndoing(step.order, reply.undo?.seen ?? {});
  say(`undone: ${step.what}`);
}

export const muteButton = (entry) =>
  button(entry.muted ? "Unmute" : "Mute", () => act(entry.muted ? "unmute" : "mute", [entry]), "", "mute");
