// The user's own unfinished and finished work: drafts, and the writes that can be undone.

import { discard, draftNamed, typedDrafts } from "../drafts.js";
import { html } from "../html.js";
import { Actions, Button, Quiet, Text, withCode } from "../parts.js";
import { go, state } from "../state.js";
import { timeOfDay } from "../words.js";
import { Undo, wordsOf } from "../writes.js";

const SHOWN_CHARACTERS = 300;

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

export function Drafts() {
  const drafts = typedDrafts();
  return html`
    <section data-list="drafts">
      <h2>Drafts</h2>
      ${drafts.length ? drafts.map(draft) : html`<${Quiet}>There are none. What you type into a form is kept here until you save or discard it.<//>`}
    </section>
    <section data-list="changes">
      <h2>Your changes</h2>
      ${state.changes.length ? state.changes.map(change) : html`<${Quiet}>You have changed nothing since this page was loaded.<//>`}
    </section>
  `;
}
