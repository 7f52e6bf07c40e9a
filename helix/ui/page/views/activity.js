// What the hooks cost by day, which entries cost most, and how the jobs are doing.

import { useStillAnswer } from "../answers.js";
import { html } from "../html.js";
import { List, Loading } from "../list.js";
import { Actions, Button, Card, Quiet, Table } from "../parts.js";
import { go, place } from "../state.js";
import { count, dateAndTime, plural, shortDay, sum } from "../words.js";
import { Mute } from "../writes.js";
import { Bar, Legend } from "./chart.js";

const PERIODS = { 1: "Today", 7: "7 days", 14: "14 days" };
const CHARACTERS_PER_TOKEN = 4;
const KINDS = [
  { name: "Rules", colour: 4, nouns: ["rule"] },
  { name: "Lessons", colour: 2, nouns: ["lesson"] },
  { name: "Notes", colour: 1, nouns: ["note", "checkpoint"] },
  { name: "Episodes", colour: 3, nouns: ["episode"] },
  { name: "Fed and web", colour: 6, nouns: ["document", "commit", "page"] },
  { name: "Helix's own wording", colour: 5, nouns: ["frame"] },
];

const tokensIn = (days, nouns) =>
  Math.ceil(
    sum(days.flatMap((day) => nouns.map((noun) => day.characters[noun] ?? 0))) / CHARACTERS_PER_TOKEN,
  );
const byKind = (days) => KINDS.map(({ nouns }) => tokensIn(days, nouns));

function Days({ days }) {
  const most = Math.max(...days.map((day) => sum(byKind([day]))));
  const column = (day) => html`
    <li key=${day.day}>
      <${Bar}
        series=${KINDS}
        amounts=${byKind([day])}
        most=${most}
        label=${count(tokensIn([day], Object.keys(day.characters)))}
      />
      ${shortDay(day.day)}
    </li>
  `;
  return html`
    <ol class="chart" aria-label="Tokens by day">${days.map(column)}</ol>
    <${Legend} series=${KINDS} totals=${byKind(days)} />
  `;
}

const Costly = ({ item }) => html`
  <${Card} entry=${item} />
  <${Actions}>
    <${Mute} entry=${item} />
    <${Quiet}>${plural(item.tokens, "token")}, given ${plural(item.times, "time")}<//>
  <//>
`;

export const telling = ({ given, hook, why, tokens }) =>
  [dateAndTime(given), hook, why, plural(tokens, "token")].filter(Boolean).join(" · ");

const Given = ({ item }) => html`<${Card} entry=${item}><span class="score">${telling(item)}</span><//>`;

const JOB_COLUMNS = ["Job", "Store", "Backlog", "Last run"];
const jobRow = ({ job, store, backlog, last_run, error }) => [
  job,
  store,
  count(backlog),
  error ? html`<span class="error">Fails: ${error}</span>` : last_run,
];

export function Activity() {
  const question = { days: Number(place().days) };
  const activity = useStillAnswer("activity", question);
  if (!activity) return html`<${Loading} />`;
  const { tokens, conversations, days, daemon, jobs } = activity;
  const period = ([value, label]) =>
    html`<${Button} aria-pressed=${value === place().days} onPress=${() => go({ days: value })}>${label}<//>`;
  return html`
    <h2>What the hooks cost</h2>
    <${Actions}>${Object.entries(PERIODS).map(period)}<//>
    <p id="cost">
      The hooks added ${plural(tokens, "token")} in ${plural(conversations, "conversation")}, at four
      characters to a token.
    </p>
    <${Days} days=${days} />
    <${List}
      name="costliest"
      question=${question}
      title="The entries that cost most"
      row=${Costly}
      none="None was given in this period."
    />
    <${List} name="given" title="What the agent was told lately, and why" row=${Given} />
    <h2>Jobs</h2>
    <${Quiet}>${daemon ? "The daemon is running." : "The daemon is at rest. The next write starts it."}<//>
    ${jobs.length > 0 && html`<${Table} headings=${JOB_COLUMNS} rows=${jobs.map(jobRow)} />`}
  `;
}
