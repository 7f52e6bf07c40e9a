// Forms whose text outlives a redraw, a change of view and a reload, until it is saved or discarded.

import { act } from "./api.js";
import { button, buttons, html, quiet } from "./dom.js";
import { place } from "./place.js";

const LABELS = {
  text: "Text",
  topic: "Topic",
  source: "Source, as path:line",
  when: "Moments, if it is a rule: always, run:git push, edit:*.py",
};

const keyOf = (name) => `draft ${place().project} ${name}`;
const load = (key) => JSON.parse(localStorage.getItem(key));
const keep = (key, draft) => localStorage.setItem(key, JSON.stringify(draft));
const redraw = (focus) => dispatchEvent(new CustomEvent("changed", { detail: focus }));

export const hasDraft = (name) => load(keyOf(name)) !== null;

/** `entry` is the one that it is about, as it is now. */
export function startDraft(name, action, title, fields, entry) {
  const shown = entry ? [{ id: entry.id, seen: entry.seen, text: entry.text }] : [];
  if (!hasDraft(name)) keep(keyOf(name), { action, title, fields, shown, id: entry?.id ?? name });
  redraw(`form[data-id="${name}"] :is(textarea, input)`);
}

async function save(key) {
  const { action, shown, id, fields } = load(key);
  const reply = await act(action, shown, { id, fields });
  const draft = load(key);
  if (reply?.changed) keep(key, { ...draft, shown: reply.changed });
  // Whatever was typed while the write waited is still a draft.
  else if (reply && !reply.error && JSON.stringify(draft?.fields) === JSON.stringify(fields)) discard(key);
}

function discard(key) {
  localStorage.removeItem(key);
  redraw();
}

function field(key, name, value) {
  function oninput({ target }) {
    const draft = load(key);
    target.defaultValue = draft.fields[name] = target.value;
    keep(key, draft);
  }
  const control = name === "text" ? html("textarea", { name, rows: 9, oninput }, value) : html("input", { name, value, oninput });
  return html("label", {}, LABELS[name], control);
}

/** The form, if there is a draft of that name. */
export function draftForm(name) {
  const key = keyOf(name);
  const draft = load(key);
  const onkeydown = (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && save(key);
  function onsubmit(event) {
    event.preventDefault();
    save(key);
  }
  return (
    draft &&
    html(
      "form",
      { "data-id": name, onkeydown, onsubmit },
      quiet(draft.title),
      Object.entries(draft.fields).map(([each, value]) => field(key, each, value)),
      buttons(button("Save", () => save(key), "primary"), button("Discard", () => discard(key))),
    )
  );
}
