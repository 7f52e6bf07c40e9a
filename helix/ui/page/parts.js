// The small pieces that every view is made of.

import { html } from "./html.js";
import { go } from "./state.js";
import { capitalised } from "./words.js";

/** The second click of a double click would press, and focus, whatever the first one brought there. */
export const Button = ({ onPress, kind, children, ...more }) => html`
  <button
    type="button"
    class=${kind}
    onClick=${(click) => click.detail < 2 && onPress()}
    onMouseDown=${(click) => click.detail < 2 || click.preventDefault()}
    ...${more}
  >
    ${children}
  </button>
`;

export const Actions = ({ children }) => html`<div class="actions">${children}</div>`;
export const Quiet = ({ children }) => html`<p class="quiet">${children}</p>`;
export const Text = ({ children }) => html`<p class="text">${children}</p>`;
export const Marks = ({ of: marks }) => marks.map((mark) => html`<mark>${mark}</mark>`);

/** One of Helix's own messages, in which commands stand between backticks. */
export const withCode = (message) =>
  message.split("`").map((part, number) => (number % 2 ? html`<code>${part}</code>` : part));

/** One side of a comparison, with the words that the other side lacks marked. */
export const Difference = ({ of: stretches }) =>
  html`<${Text}>${stretches.map(({ text, differs }) => (differs ? html`<ins>${text}</ins>` : text))}<//>`;

/** An entry in a list. One that names another project opens there. */
export const Card = ({ entry, children }) => html`
  <button
    type="button"
    class="card level-${entry.level}"
    name=${entry.id}
    onClick=${() => go({ entry: entry.id, ...(entry.project && { project: entry.project }) })}
  >
    <span class="about">
      ${entry.as && html`<em>${entry.as} · </em>`}
      <b>${entry.topic}</b> #${entry.id} · ${entry.age} <${Marks} of=${entry.marks} />
    </span>
    <span class="gist">${entry.gist}</span>
    ${children}
  </button>
`;

/** What the doctor has found, with its fix. */
export const Diagnosis = ({ state, message, fix }) => html`
  <p class="diagnosis ${state}">
    ${withCode(message)}
    ${fix && html`<br /><b>Fix: </b>${withCode(fix)}`}
  </p>
`;

export const Notices = ({ of: notices = [] }) =>
  notices.map((notice) => html`<${Quiet}>${withCode(capitalised(notice))}<//>`);

export const Table = ({ headings, rows }) => html`
  <table>
    <thead><tr>${headings.map((heading) => html`<th>${heading}</th>`)}</tr></thead>
    <tbody>${rows.map((cells) => html`<tr>${cells.map((cell) => html`<td>${cell}</td>`)}</tr>`)}</tbody>
  </table>
`;

export const FirstSteps = () => html`
  <div class="first-steps">
    <h2>Nothing is stored in this project yet</h2>
    <p>Helix learns as you work with Claude Code. These commands give it a head start:</p>
    <p><code>helix init</code> reads this project's docs, history and past conversations.</p>
    <p><code>helix import PATH</code> brings notes from another tool.</p>
    <p><code>helix store "…"</code> adds a note of your own.</p>
  </div>
`;
