// The chart that sets each week's repeats beside its tokens.

import { html } from "../html.js";
import { count, plural, shortDay, sum } from "../words.js";
import { Bar, Legend } from "./chart.js";

const TOKENS = [
  { name: "Tokens that hooks added", colour: 1, field: "hooks" },
  { name: "Tokens that the writer used", colour: 3, field: "writer" },
];
const REPEATS = [
  { name: "Repeats of a lesson that was told", colour: 6, field: "told" },
  { name: "Other repeats", colour: 5, field: "untold" },
];
const SERIES = [...TOKENS, ...REPEATS];
const compact = new Intl.NumberFormat([], { notation: "compact" });

const amountsOf = (week, series) => series.map(({ field }) => week[field] ?? 0);
const totalOf = (week, series) => sum(amountsOf(week, series));

const totalsOf = (weeks) => SERIES.map(({ field }) => sum(weeks.map((week) => week[field] ?? 0)));

/** Earlier weeks can have repeats, from conversations that Helix read afterwards, but have no cost. */
function verdict(weeks) {
  const recorded = weeks.filter((week) => week.hooks !== null || week.writer);
  const [hooks, writer, told, untold] = totalsOf(recorded);
  const since = shortDay(recorded[0].monday);
  const cost = `Since the week of ${since}, Helix has cost ${plural(hooks + writer, "token")}.`;
  if (!(told + untold)) return `${cost} No lesson has had to be learned again.`;
  return (
    `${cost} A lesson had to be learned again ${plural(told + untold, "time")}, and in ${count(told)} of ` +
    "those the agent had been told it. The fewer such repeats, the better."
  );
}

export function Weeks({ weeks }) {
  if (!weeks.length) return null;
  const most = (series) => Math.max(...weeks.map((week) => totalOf(week, series)));

  function column(week) {
    const [tokens, repeats] = [totalOf(week, TOKENS), totalOf(week, REPEATS)];
    const isUnknown = week.hooks === null && !tokens;
    const cost = isUnknown ? "no record of tokens" : plural(tokens, "token");
    const words = `Week of ${shortDay(week.monday)}: ${cost}, ${plural(repeats, "repeat")}`;
    return html`
      <li key=${week.monday} aria-label=${words}>
        <div class="bars">
          <${Bar}
            series=${TOKENS}
            amounts=${amountsOf(week, TOKENS)}
            most=${most(TOKENS)}
            label=${isUnknown ? "–" : compact.format(tokens)}
          />
          <${Bar} series=${REPEATS} amounts=${amountsOf(week, REPEATS)} most=${most(REPEATS)} />
        </div>
        ${shortDay(week.monday)}
      </li>
    `;
  }

  return html`
    <section id="weeks">
      <h2>Tokens and repeats, by week</h2>
      <p>${verdict(weeks)}</p>
      <ol class="chart">${weeks.map(column)}</ol>
      <${Legend} series=${SERIES} totals=${totalsOf(weeks)} />
    </section>
  `;
}
