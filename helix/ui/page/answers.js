// Asks the server, and keeps each answer current without moving what the user points at.

import { useLayoutEffect, useRef, useState } from "./html.js";
import { complain, place, state, update } from "./state.js";

const POLL_MILLISECONDS = 700;
const FORBIDDEN = 403; // the address has the token of an earlier `helix ui`
const DRIFTING = new Set(["age", "score"]); // these change with the clock alone

function noteConnection(connection) {
  if (connection !== state.connection) update({ connection, version: "" });
}

/** The server's answer, or null if it gave none. */
export async function post(name, body) {
  let response;
  try {
    response = await fetch(`api/${name}`, { method: "POST", body: JSON.stringify(body) });
  } catch {
    noteConnection("down");
    return null;
  }
  noteConnection(response.status === FORBIDDEN ? "restarted" : "up");
  if (response.status === FORBIDDEN) return null;
  return response.json().catch(() => ({ error: "Helix failed; the terminal of `helix ui` says why" }));
}

/** The answer to a question about the open project, or null once the user has been told why not. */
export async function ask(name, question = {}) {
  const answer = await post(name, { project: place().project, ...question });
  if (answer?.error) complain(answer.error);
  return answer?.error ? null : answer;
}

export async function pollForChanges() {
  const { project, scope } = place();
  const latest = document.hidden ? null : await post("changes", { project, scope });
  if (latest?.version && latest.version !== state.version) {
    const projects = await post("projects", {});
    update({ version: latest.version, projects: projects?.names ?? state.projects });
  }
  setTimeout(pollForChanges, POLL_MILLISECONDS);
}

/** The latest answer, with what it answered. One request is out at a time, so none overtakes another. */
function useLatest(name, question) {
  const [latest, setLatest] = useState({});
  const asker = useRef({}).current;
  const key = JSON.stringify({ project: place().project, ...question });

  async function askUntilCurrent() {
    asker.isAsking = true;
    for (let asked; asker.wanted && asker.wanted !== asked;) {
      asked = asker.wanted;
      const answer = await ask(name, JSON.parse(asked.key));
      if (answer) setLatest({ ...asked, answer });
    }
    asker.isAsking = false;
  }

  useLayoutEffect(() => {
    asker.wanted = { key, writes: state.writes };
    if (!asker.isAsking) askUntilCurrent();
    return () => (asker.wanted = null);
  }, [key, state.version, state.writes]);
  return latest;
}

/** The answer to a question, asked again whenever the stores change. Undefined until it has come. */
export const useAnswer = (name, question) => useLatest(name, question).answer;

export const keyOf = (item) => item.key ?? item.id;
const content = (answer) => JSON.stringify(answer, (name, value) => (DRIFTING.has(name) ? 0 : value));

/** The same, but a list's rows stay where they are for as long as the pointer is on a list. */
export function useStillAnswer(name, question) {
  const latest = useLatest(name, question);
  const shown = useRef(latest);
  const mayHold = state.isPointing && shown.current.key === latest.key;
  if (!mayHold || content(shown.current.answer) === content(latest.answer)) shown.current = latest;
  else if (shown.current.writes !== latest.writes) shown.current = inTheSamePlaces(shown.current, latest);

  const isHolding = mayHold && content(shown.current.answer) !== content(latest.answer);
  useLayoutEffect(() => {
    if (isHolding && !state.isHolding) update({ isHolding });
  });
  return shown.current.answer;
}

/** The user's own write shows at once, in the rows that are there. One that has left is marked. */
function inTheSamePlaces(shown, latest) {
  const now = (old) => latest.answer.items.find((each) => keyOf(each) === keyOf(old));
  const items = shown.answer.items?.map((old) => now(old) ?? { ...old, has_left: true });
  return { ...latest, answer: { ...shown.answer, items } };
}

function notePointing(isPointing) {
  if (isPointing !== state.isPointing) update({ isPointing, isHolding: false });
}

addEventListener("pointermove", ({ target }) => notePointing(Boolean(target.closest?.(".rows"))));
document.documentElement.addEventListener("pointerleave", () => notePointing(false));
addEventListener("keydown", () => notePointing(false));
addEventListener("blur", () => notePointing(false));
