// All that is stored: search as you type beside the spiral, and what was deleted.

import { html } from "../html.js";
import { List, Loading, Pages, rowsOf, usePages } from "../list.js";
import { Actions, Button, Card, FirstSteps } from "../parts.js";
import { go, place } from "../state.js";
import { act, askFirst, Write } from "../writes.js";
import { Spiral } from "./spiral.js";

function Score({ total, parts, boosts }) {
  const part = ([name, value]) =>
    html`<span>${name} <meter value=${value} aria-hidden="true" /> ${value.toFixed(2)}</span>`;
  const boost = ([name, factor]) => html`<span>${name} ×${factor.toFixed(2)}</span>`;
  return html`
    <span class="score">
      <b>${total.toFixed(2)}</b>${Object.entries(parts).map(part)}${Object.entries(boosts).map(boost)}
    </span>
  `;
}

const Hit = ({ item }) =>
  html`<${Card} entry=${item}>${item.score.total > 0 && html`<${Score} ...${item.score} />`}<//>`;

function Hits({ query, scope }) {
  const pages = usePages("search", { query, scope });
  if (!pages) return html`<${Loading} />`;
  const none = query && "Nothing matches. Try other words, or a filter such as `tag:gotcha`.";
  return html`
    ${pages.is_new_project && !query && html`<${FirstSteps} />`}
    <${Pages} pages=${pages} label="the entries" none=${none}>${rowsOf(pages, Hit)}<//>
  `;
}

export function Memory() {
  const { query, scope } = place();
  const openFirst = ({ key, isComposing }) =>
    key === "Enter" && !isComposing && document.querySelector("#hits .card")?.click();
  return html`
    <div id="finder">
      <input
        id="query"
        type="search"
        aria-label="Search"
        autocomplete="off"
        placeholder="Search by words or meaning  ( / )"
        value=${query}
        onInput=${({ target }) => go({ query: target.value })}
        onKeyDown=${openFirst}
      />
      <label class="check">
        <input
          type="checkbox"
          checked=${scope === "everywhere"}
          onChange=${({ target }) => go({ scope: target.checked ? "everywhere" : "" })}
        />
        All projects
      </label>
      <div id="hits"><${Hits} query=${query.trim()} scope=${scope} /></div>
    </div>
    <${Spiral} />
  `;
}

const DeletedEntry = ({ item }) => html`
  <${Card} entry=${item} />
  <${Actions}><${Write} action="restore" entry=${item}>Restore<//><//>
`;

const offerToErase = () =>
  askFirst(
    "Erase the deleted entries for good?",
    "This compacts the logs of this project and of the global store. It erases every deleted entry, " +
      "every earlier text, and the words that taught each lesson. That cannot be undone.",
    "Erase them",
    () => act("compact", []),
  );

export const Deleted = () => html`
  <${Actions}><${Button} kind="danger" onPress=${offerToErase}>Erase for good…<//><//>
  <${List}
    name="deleted"
    title="Deleted"
    row=${DeletedEntry}
    none="Nothing is here. A deleted entry can be restored until it is erased for good."
  />
`;
