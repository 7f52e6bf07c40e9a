// A list that the server gives a page at a time. Every list on the page is one of these.

import { keyOf, useStillAnswer } from "./answers.js";
import { html, useRef, useState } from "./html.js";
import { Button, Notices, Quiet, withCode } from "./parts.js";
import { count } from "./words.js";

/** The answer for the chosen page, with `turnTo` to choose another. A new question starts at the first. */
export function usePages(name, question = {}) {
  const key = JSON.stringify(question);
  const [chosen, setChosen] = useState({});
  const answer = useStillAnswer(name, { ...question, page: chosen.key === key ? chosen.page : 1 });
  return answer && { ...answer, turnTo: (page) => setChosen({ key, page }) };
}

function Pager({ pages: { page, pages, total, turnTo }, label, onTurn }) {
  function turn(wanted) {
    const next = Math.min(Math.max(1, Math.trunc(wanted) || 1), pages);
    if (next === page) return;
    turnTo(next);
    onTurn?.();
  }
  // A disabled button would drop the focus, so one at the list's end only says that it is.
  return html`
    <div class="pager" role="group" aria-label=${`Pages of ${label}`}>
      <${Button} aria-disabled=${page === 1} onPress=${() => turn(page - 1)}>Previous<//>
      <${Button} aria-disabled=${page === pages} onPress=${() => turn(page + 1)}>Next<//>
      <${PageNumber} page=${page} pages=${pages} onChoose=${turn} />
      <span>of ${count(pages)}, with ${count(total)} in all</span>
    </div>
  `;
}

function PageNumber({ page, pages, onChoose }) {
  const [typed, setTyped] = useState(null);
  function onChange({ target }) {
    setTyped(null);
    onChoose(target.valueAsNumber);
  }
  const onInput = ({ target }) => setTyped(target.value);
  return html`
    <label class="inline">
      Page
      <input type="number" min="1" max=${pages} value=${typed ?? page} ...${{ onInput, onChange }} />
    </label>
  `;
}

/** A page of a list, as `usePages` gave it. `children` are its rows. */
export function Pages({ pages, label, none, children }) {
  const top = useRef();
  const toTop = () => top.current.scrollIntoView();
  const hasMore = pages.pages > 1;
  return html`
    <div ref=${top}>
      <${Notices} of=${pages.notices} />
      ${hasMore && html`<${Pager} pages=${pages} label=${label} />`}
      ${pages.total > 0 && html`<div class="rows">${children}</div>`}
      ${!pages.total && none && html`<${Quiet}>${withCode(none)}<//>`}
      ${hasMore && html`<${Pager} pages=${pages} label=${`${label}, below`} onTurn=${toTop} />`}
    </div>
  `;
}

/** Each item of a page as an element of its own, which lasts for as long as the item is listed. */
export const rowsOf = ({ items }, Row, more) =>
  items.map(
    (item) =>
      html`<article key=${keyOf(item)} tabindex="-1" inert=${item.has_left}><${Row} item=${item} ...${more} /></article>`,
  );

/** A titled list. With no text for `none`, an empty one is left out. Each row gets `more`. */
export function List({ name, question, title, heading = "h2", row, none, ...more }) {
  const pages = usePages(name, question);
  if (!pages) return html`<${Loading} />`;
  if (!pages.total && !none) return null;
  return html`
    <section data-list=${name}>
      <${heading}>${title}<//>
      <${Pages} pages=${pages} label=${title} none=${none}>${rowsOf(pages, row, more)}<//>
    </section>
  `;
}

export const Loading = () => html`<div aria-busy="true"></div>`;
