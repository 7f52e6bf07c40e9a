// Stacked bars. A series has a name and a colour, which is that of one of the spiral's levels.

import { html } from "../html.js";
import { count, sum } from "../words.js";

const HEIGHT = 100;

/** One bar, with its total above it. `amounts` follow the series, and `most` fills the height. */
export function Bar({ series, amounts, most, label = count(sum(amounts)) }) {
  let top = HEIGHT;
  const parts = series.map(({ name, colour }, number) => {
    const height = (HEIGHT * amounts[number]) / Math.max(1, most);
    top -= height;
    const title = html`<title>${name}: ${count(amounts[number])}</title>`;
    return html`<rect class="level-${colour}" y=${top} width="1" height=${height}>${title}</rect>`;
  });
  return html`
    <div class="bar">
      <b>${label}</b>
      <svg viewBox="0 0 1 ${HEIGHT}" preserveAspectRatio="none" aria-hidden="true">${parts}</svg>
    </div>
  `;
}

export const Legend = ({ series, totals }) => html`
  <ul class="legend">
    ${series.map(
      ({ name, colour }, number) =>
        html`<li class="level-${colour}">${name} <b>${count(totals[number])}</b></li>`,
    )}
  </ul>
`;
