// The model that turns conversations into lessons: its state, its cost, its trial, and the choice of one.

import { useAnswer } from "../answers.js";
import { html, useState } from "../html.js";
import { Loading } from "../list.js";
import { Actions, Button, Diagnosis, Quiet, Table, withCode } from "../parts.js";
import { capitalised, plural } from "../words.js";
import { act } from "../writes.js";

const VERDICTS = { right: "Right", wrong: "Wrong", "": "Not asked" };

function Trial({ has_passed, cases }) {
  const right = cases.filter(({ verdict }) => verdict === "right").length;
  const asked = cases.filter(({ verdict }) => verdict).length;
  const score = `${right} right answers to ${asked} cases`;
  let summary = "It takes the trial before it reads its first conversation.";
  if (has_passed !== null) summary = `It ${has_passed ? "passed" : "failed"}, with ${score}.`;
  const rows = cases.map(({ name, verdict }) => [capitalised(name), VERDICTS[verdict]]);
  return html`
    <h2>Its trial</h2>
    <details id="trial">
      <summary>${summary}</summary>
      <${Table} headings=${["Case", "Answer"]} rows=${rows} />
    </details>
  `;
}

const Backlog = ({ queued, unqueued, unqueued_tokens }) => html`
  <h2>What it has not read</h2>
  <p>${queued ? `Waiting to be read: ${plural(queued, "conversation")}.` : "Nothing is waiting."}</p>
  ${
    unqueued > 0 &&
    html`
    <p>
      It reads the ${plural(unqueued, "earlier conversation")} of this project only if you ask. That
      takes about ${plural(unqueued_tokens, "token")}.
    </p>
    <${Actions}><${Button} onPress=${() => act("read_past", [])}>Read the earlier conversations<//><//>
  `
  }
`;

function Choice({ settings, offers, terms }) {
  const [first] = useState(settings);
  function onSubmit(event) {
    event.preventDefault();
    act("choose_writer", [], { settings: Object.fromEntries(new FormData(event.target)) });
  }
  const offer = ({ name, cost, lack }) => html`
    <label class="check" key=${name}>
      <input
        type="radio"
        name="writer"
        value=${name}
        defaultChecked=${name === first.writer}
        disabled=${lack && name !== first.writer}
      />
      <span><b>${name}</b>${`: ${cost}.`}${lack && html`<br />${withCode(`Not available: ${lack}.`)}`}</span>
    </label>
  `;
  return html`
    <h2>Choose a writer</h2>
    <p>${withCode(`A writer reads each conversation once it has gone quiet, in every project. ${terms}`)}</p>
    <form onSubmit=${onSubmit} aria-label="Choose a writer">
      ${offers.map(offer)}
      <label>
        Model, if not the default. For an endpoint, name a large one: the default is far too small.
        <input name="model" autocomplete="off" defaultValue=${first.model} />
      </label>
      <label>
        Most tokens in a day
        <input name="daily_tokens" type="number" min="1" defaultValue=${first.daily_tokens} />
      </label>
      <${Actions}><button class="primary">Use this writer</button><//>
    </form>
  `;
}

export function Writer() {
  const writer = useAnswer("writer");
  if (!writer) return html`<${Loading} />`;
  const isChosen = writer.settings.writer !== "none";
  return html`
    <h2>The writer</h2>
    <${Quiet}>A writer is a language model that finds a lesson the first time that it comes up.<//>
    ${
      isChosen
        ? writer.state.map((each) => html`<${Diagnosis} ...${each} />`)
        : html`<p>None is chosen, so no model reads your conversations.</p>`
    }
    ${
      writer.bill &&
      html`
      <h2>Its cost in this project, over ${writer.billed_days} days</h2>
      <p id="writer-cost">${writer.bill}</p>
    `
    }
    ${isChosen && html`<${Trial} ...${writer} /><${Backlog} ...${writer} />`}
    <${Choice} key="choice" ...${writer} />
  `;
}
