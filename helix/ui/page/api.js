// Talks to the server, and tells the user how it went.

import { byId } from "./dom.js";

const MESSAGE_MILLISECONDS = 6000;
const latest = new Map();
let messageTimer;

export function say(text, kind = "") {
  const message = byId("message");
  message.textContent = text;
  message.className = kind;
  clearTimeout(messageTimer);
  messageTimer = setTimeout(() => (message.textContent = ""), MESSAGE_MILLISECONDS);
}

async function post(name, question) {
  const body = JSON.stringify({ project: byId("project").value, ...question });
  try {
    const response = await fetch(`api/${name}`, { method: "POST", body });
    const answer = await response.json();
    if (response.ok) return answer;
    say(answer.error, "error");
  } catch {
    say("Helix does not answer. Is `helix ui` still running?", "error");
  }
  return null;
}

/** The answer, or null if it failed or a later question of its kind has overtaken it. */
export async function ask(name, question = {}) {
  latest.set(name, question);
  const answer = await post(name, question);
  return latest.get(name) === question ? answer : null;
}

/** Call one of the agent's own tools, and have the page catch up. */
export async function act(tool, toolArguments) {
  const reply = await post("tool", { tool, arguments: toolArguments });
  if (reply) {
    say([reply.text.split("\n")[0], ...reply.notices].join(" · "));
    document.dispatchEvent(new Event("changed"));
  }
  return reply;
}
