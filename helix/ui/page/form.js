// A draft as a form. The browser owns its fields: nothing is written to them after they are made.

import { discard, draftNamed, isTyped, keep } from "./drafts.js";
import { html, useLayoutEffect, useRef, useState } from "./html.js";
import { Actions, Button } from "./parts.js";
import { go, place, update } from "./state.js";
import { act } from "./writes.js";

const KEPT = "What you typed is kept. Close this and save again, to make it the current fact.";
const LESSONS = ["trap", "preference", "procedure", "cause", "decision"];
const FIELDS = {
  text: { label: "Text" },
  when: {
    label: "Moments",
    hint: "When to tell the agent: always, run:git push, edit:*.py or error:TEXT. A note with one is a rule.",
  },
  hold: { label: "Hold the first matching call, so that the agent reads the rule before it acts" },
  source: { label: "Source", hint: "The code that it is about, as path:line" },
  topic: { label: "Topic" },
  tags: { label: "Tags", hint: "Separated by commas" },
};
const DETAILS = {
  lesson: {
    label: "Kind",
    options: {
      "": "A note or a rule",
      ...Object.fromEntries(LESSONS.map((each) => [each, `A lesson: ${each}`])),
    },
  },
  scope: { label: "Applies to", options: { project: "This project", global: "Every project" } },
  links: { label: "Links", hint: "The ids of related entries" },
  confidence: { label: "Confidence", hint: "From 0 to 1, and low for a guess" },
  date: { label: "Date", hint: "By default, now" },
};

function Field({ name, label, hint, options, first }) {
  const shared = { name, id: `field-${name}`, "aria-describedby": hint && `hint-${name}` };
  if (name === "hold") {
    const box = html`<input type="checkbox" defaultChecked=${first} ...${shared} />`;
    return html`<label class="check">${box}${label}</label>`;
  }
  const option = ([value, words]) =>
    html`<option value=${value} defaultSelected=${value === first}>${words}</option>`;
  let control = html`<input autocomplete="off" defaultValue=${first} ...${shared} />`;
  if (name === "text") control = html`<textarea rows="7" defaultValue=${first} ...${shared} />`;
  if (options) control = html`<select ...${shared}>${Object.entries(options).map(option)}</select>`;
  return html`
    <label for=${shared.id}>${label}</label>
    ${control}
    ${hint && html`<small id=${`hint-${name}`}>${hint}</small>`}
  `;
}

/** End a draft, and show the entry that has come of it, if the user has not gone elsewhere. */
function finish(draft, shown = "") {
  const isOpen = draftNamed(place().entry) === draft;
  discard(draft);
  if (isOpen) go({ entry: shown || (draft.shown[0]?.id ?? "") });
}

async function save(draft) {
  const { action, shown, id, was } = draft;
  const fields = { ...draft.fields };
  const reply = await act(action, shown, { id, fields, was }, KEPT);
  if (reply?.changed) {
    draft.shown = reply.changed.map(({ id, seen }) => ({ id, seen }));
    if (isTyped(draft)) keep(draft);
  }
  if (!reply || reply.error) return;
  const seen = reply.undo?.seen[reply.shown];
  if (!seen || JSON.stringify(fields) === JSON.stringify(draft.fields)) return finish(draft, reply.shown);
  // More was typed while the write waited. That is now a correction of what was written.
  keep(
    Object.assign(draft, {
      action: "save",
      id: reply.shown,
      shown: [{ id: reply.shown, seen }],
      was: fields,
    }),
  );
  update();
}

export function Form({ draft, openings }) {
  const form = useRef();
  const [first] = useState({ ...draft.fields });

  useLayoutEffect(() => {
    const [field] = form.current.elements;
    if (form.current.contains(document.activeElement)) return;
    field.focus();
    field.setSelectionRange(field.value.length, field.value.length);
  }, [openings]);

  function onInput({ target }) {
    const wasTyped = isTyped(draft);
    draft.fields[target.name] = target.type === "checkbox" ? target.checked : target.value;
    keep(draft);
    if (!wasTyped) update();
  }

  function onSubmit(event) {
    event.preventDefault();
    save(draft);
  }

  function onKeyDown(event) {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && !event.isComposing) onSubmit(event);
  }

  const fields = (table) =>
    Object.entries(table)
      .filter(([name]) => name in first)
      .map(([name, field]) => html`<${Field} key=${name} name=${name} first=${first[name]} ...${field} />`);
  const details = fields(DETAILS);
  return html`
    <form ref=${form} aria-label=${draft.title} ...${{ onInput, onSubmit, onKeyDown }}>
      ${fields(FIELDS)}
      ${details.length > 0 && html`<details><summary>More</summary>${details}</details>`}
      <${Actions}>
        <${Button} kind="primary" onPress=${() => save(draft)}>Save<//>
        <${Button} onPress=${() => finish(draft)}>Discard<//>
      <//>
    </form>
  `;
}
