// The spiral: six rings, a dot for each entry, and lines to the open entry's relations.

import { useAnswer } from "../answers.js";
import { html } from "../html.js";
import { List, Loading } from "../list.js";
import { Button, Quiet } from "../parts.js";
import { go, place } from "../state.js";
import { count, sum } from "../words.js";
import { Legend } from "./chart.js";

const RING_WIDTH = 46;
const FIRST_RADIUS = 56;
const LABEL_GAP = 34; // the arc at each ring's top that its label takes

const radius = (level) => FIRST_RADIUS + (level - 1) * RING_WIDTH;

/** Entries of one topic stand together, around their level's ring. */
function positions({ entries, level }) {
  const gap = LABEL_GAP / radius(level);
  const crowded = entries.length * 12 > 2 * Math.PI * radius(level);
  return entries
    .toSorted((a, b) => a.topic.localeCompare(b.topic) || a.id.localeCompare(b.id))
    .map((entry, index) => {
      const share = (index + 0.3 + (level % 3) * 0.2) / entries.length;
      const angle = gap + share * (2 * Math.PI - 2 * gap);
      const distance = radius(level) + (crowded ? ((index % 3) - 1) * 10 : 0);
      return { ...entry, level, x: distance * Math.sin(angle), y: -distance * Math.cos(angle) };
    });
}

const DOT_SIZES = { chosen: 9, related: 6.5, "": 4.5 };

const dot = ({ id, topic, gist, level, role, x, y }) => html`
  <circle
    key=${id}
    class="dot level-${level} ${role}"
    cx=${x}
    cy=${y}
    r=${DOT_SIZES[role]}
    onClick=${() => go({ entry: id })}
  >
    <title>${topic}: ${gist}</title>
  </circle>
`;

const ring = ({ level }) => html`
  <g class="level-${level}">
    <circle class="ring" r=${radius(level)} stroke-width=${RING_WIDTH - 8} />
    <text y=${-radius(level)}>L${level}</text>
  </g>
`;

function Drawing({ levels }) {
  const dots = levels.flatMap(positions);
  const from = dots.find(({ role }) => role === "chosen");
  const line = ({ x, y }) =>
    html`<path class="relation" d="M${from.x} ${from.y}Q${(from.x + x) / 3} ${(from.y + y) / 3} ${x} ${y}" />`;
  return html`
    <svg viewBox="-310 -310 620 620" role="img" aria-label="Entries by level">
      ${levels.map(ring)}
      ${from && dots.filter(({ role }) => role === "related").map(line)}
      ${dots.map(dot)}
    </svg>
  `;
}

const Summary = ({ item }) =>
  html`<${Button} kind="card level-5 text" onPress=${() => go({ entry: item.id })}>${item.text}<//>`;

export function Spiral() {
  const spiral = useAnswer("spiral", { id: place().entry });
  if (!spiral) return html`<${Loading} />`;
  const { levels } = spiral;
  const totals = levels.map((level) => level.count);
  const drawn = sum(levels.map((level) => level.entries.length));
  const series = levels.map(({ level, name }) => ({ name: `L${level} ${name}`, colour: level }));
  return html`
    <div id="picture">
      <${Drawing} levels=${levels} />
      <${Legend} series=${series} totals=${totals} />
      ${
        drawn < sum(totals) &&
        html`<${Quiet}>A sample of ${drawn} of the ${count(sum(totals))} entries is drawn.<//>`
      }
      <${List} name="summaries" title="Summaries of the deep archive" row=${Summary} />
    </div>
  `;
}
