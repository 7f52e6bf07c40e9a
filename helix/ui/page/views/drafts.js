// The user's own unfinished and finished work: drafts, and the writes that can be undone.

import { discard, draftNamed, typedDrafts } from "../drafts.js";
import { html } from "../html.js";
import { Actions, Button, Quiet, Text, withCode } from "../parts.js";
import { go, place, state } from "../state.js";
import { plural, timeOfDay } from "../words.js";
import { Undo, wordsOf } from "../writes.js";

const SHOWN_CHARACTERS = 300;
const NO_DRAFTS = "This project has none. What you type into a form is kept here until you save it.";
const NO_CHANGES = "You have changed nothing since this page was loaded.";

const draft = ([name, { title, shown, fields }]) => html`
  <article key=${name}>
    <${Quiet}>${[title, ...shown.map(({ id }) => `#${id}`)].join(" · ")}<//>
    <${Text}>${(fields.text ?? fields.source ?? fields.topic).slice(0, SHOWN_CHARACTERS)}<//>
    <${Actions}>
      <${Button} kind="primary" onPress=${() => go({ entry: name })}>Open<//>
      <${Button} onPress=${() => discard(draftNamed(name))}>Discard<//>
    <//>
  </article>
`;

const change = (message) => html`
  <article key=${message} class="heading">
    <p>${`${timeOfDay(message.at)} · `}${withCode(wordsOf(message))}</p>
    <${Undo} message=${message} />
  </article>
`;

function elsewhere([project, name]) {
  const drafts = project === place().project ? 0 : typedDrafts(project).length;
  const open = () => go({ project, entry: "" });
  return drafts > 0 && html`<p><${Button} onPress=${open}>Show ${plural(drafts, "draft")} of ${name}<//></p>`;
}

export function Drafts() {
  const drafts = typedDrafts();
  return html`
    <section data-list="drafts">
      <h2>Drafts</h2>
      ${drafts.length ? drafts.map(draft) : html`<${Quiet}>${NO_DRAFTS}<//>`}
      ${Object.entries(state.projects).map(elsewhere)}
    </section>
    <section data-list="changes">
      <h2>Your changes</h2>
      ${state.changes.length ? state.changes.map(change) : html`<${Quiet}>${NO_CHANGES}<//>`}
    </section>
  `;
}
