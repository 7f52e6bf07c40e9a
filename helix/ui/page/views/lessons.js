// The first view: what Helix has learned, and whether that is worth its tokens.

import { useStillAnswer } from "../answers.js";
import { edit, makeRule } from "../forms.js";
import { html } from "../html.js";
import { List, Loading, Pages, rowsOf, usePages } from "../list.js";
import { Actions, Button, Card, FirstSteps, Quiet, withCode } from "../parts.js";
import { Share } from "../sharing.js";
import { go } from "../state.js";
import { dateOf, plural } from "../words.js";
import { Mute } from "../writes.js";
import { Weeks } from "./weeks.js";

const LATEST_DATES = 4;
const NO_PLAYBOOK =
  "It is empty. A command that fails in two conversations becomes a lesson, " +
  "and so does a correction that the agent stores.";

function Occurrences({ occurrences }) {
  const days = [...new Set(occurrences.map(({ at }) => dateOf(at)))];
  const lead = `It came up in ${plural(occurrences.length || 1, "conversation")}`;
  if (!days.length) return html`<p>${lead}.</p>`;
  if (days.length <= LATEST_DATES) return html`<p>${lead}, on ${days.join("; ")}.</p>`;
  return html`<details><summary>${lead}, last on ${days.at(-1)}.</summary>${days.join("; ")}</details>`;
}

function Outcome({ lesson: { told, after_told, occurrences } }) {
  const tellings = told ? `The agent was told in ${plural(told, "recent conversation")}` : "";
  if (after_told) {
    const last = occurrences.findLast(({ was_told }) => was_told);
    const times = plural(after_told, "time");
    const words = `It came up ${times} although the agent had been told, last on ${dateOf(last.at)}.`;
    return html`<p class="ignored">${words} As a rule, it could stop the call first.</p>`;
  }
  if (told) return html`<p class="heeded">${tellings}, and it did not come up again there.</p>`;
  return html`<p>No recent conversation was told this beforehand.</p>`;
}

const Teaching = ({ label, words, conversation }) => html`
  <figure>
    <figcaption>${label} in conversation ${conversation.slice(0, 8)}:</figcaption>
    <blockquote class="text">${words}</blockquote>
  </figure>
`;

const Lesson = ({ item: lesson }) => html`
  <${Card} entry=${lesson} />
  <div class="record">
    ${
      lesson.teaching
        ? html`<${Teaching} ...${lesson.teaching} />`
        : html`<p>Helix has no words that taught it. It reads a conversation a minute after its last turn.</p>`
    }
    <${Occurrences} occurrences=${lesson.occurrences} />
    <${Outcome} lesson=${lesson} />
    ${lesson.why_left_out && html`<p>${lesson.why_left_out}</p>`}
  </div>
  <${Actions}>
    <${Button} onPress=${() => edit(lesson)}>Correct<//>
    <${Mute} entry=${lesson} />
    <${Button} kind=${lesson.after_told ? "primary" : ""} onPress=${() => makeRule(lesson)}>Make it a rule<//>
    <${Share} entry=${lesson} />
  <//>
`;

function Playbook({ pages }) {
  const verb = pages.silence ? "would get" : "gets";
  const amount = `${plural(pages.total, "lesson")}, in ${plural(pages.tokens, "token")}`;
  const summary = `At the start of each conversation the agent ${verb} ${amount}. Show the exact text.`;
  return html`
    <section data-list="playbook">
      <h2>The playbook</h2>
      ${pages.silence && html`<p class="diagnosis problem">${withCode(pages.silence)}</p>`}
      ${pages.text && html`<details><summary>${summary}</summary><pre>${pages.text}</pre></details>`}
      <${Pages} pages=${pages} label="the playbook" none=${NO_PLAYBOOK}>${rowsOf(pages, Lesson)}<//>
    </section>
  `;
}

const WriterLine = ({ name, trouble }) => html`
  ${trouble && html`<p class="diagnosis problem">The writer is not working: ${withCode(trouble)}</p>`}
  <${Actions}>
    <${Quiet}>
      ${name ? `The writer is ${name}.` : "No writer is chosen, so no model reads your conversations."}
    <//>
    <${Button} onPress=${() => go({ view: "writer" })}>${name ? "See the writer" : "Choose a writer"}<//>
  <//>
`;

export function Lessons() {
  const playbook = usePages("playbook");
  const record = useStillAnswer("weeks");
  // Both at once, or the later would push the other's buttons down.
  if (!playbook || !record) return html`<${Loading} />`;
  return html`
    ${playbook.is_new_project && html`<${FirstSteps} />`}
    <${Weeks} weeks=${record.weeks} />
    <${WriterLine} name=${record.writer} trouble=${record.trouble} />
    <${Playbook} pages=${playbook} />
    <${List} name="other_lessons" title="Other lessons" row=${Lesson} />
  `;
}
