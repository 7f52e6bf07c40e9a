// What needs tidying, each with the buttons that settle it.

import { changeSource } from "../forms.js";
import { html } from "../html.js";
import { List, Loading, Pages, rowsOf, usePages } from "../list.js";
import { Actions, Button, Card, Difference, Quiet } from "../parts.js";
import { plural } from "../words.js";
import { act, Write } from "../writes.js";

function Choices({ id, kind, entries }) {
  const choice = (label, action, shown, more) =>
    html`
      <${Button} kind=${action === "dismiss" ? "" : "primary"} onPress=${() => act(action, shown, more)}>
        ${label}
      <//>
    `;
  const [first, second] = entries;
  const keep = (kept, other) =>
    choice(`Keep ${kept.side.toLowerCase()}`, "keep", [kept, other], { other: other.id });
  const apart = choice("Keep apart", "dismiss", entries, { id });
  if (kind === "merge") return [choice("Merge", "merge", entries, { id }), apart];
  if (kind === "link") return [choice("Link", "link", entries, { other: second.id }), apart];
  return [keep(first, second), keep(second, first), choice("Keep both", "dismiss", entries, { id })];
}

/** Long texts can begin alike, so each side shows where it differs in place of its opening. */
const Side = ({ entry }) => html`
  <div>
    <h3>${entry.side}</h3>
    <${Card} entry=${{ ...entry, gist: "" }} />
    <${Difference} of=${entry.difference} />
  </div>
`;

export const Insight = ({ item }) => html`
  <p><mark>${item.kind}</mark>${item.message}</p>
  <div class="pair">${item.entries.map((entry) => html`<${entry.side ? Side : Card} entry=${entry} />`)}</div>
  <${Actions}><${Choices} ...${item} /><//>
`;

function Listing({ title, excerpt, lack }) {
  const numbered = excerpt?.lines.map(
    (line, number) => `${String(excerpt.first + number).padStart(4)}  ${line}`,
  );
  return html`
    <div>
      <h3>${title}</h3>
      ${numbered ? html`<pre>${numbered.join("\n")}</pre>` : html`<${Quiet}>${lack}<//>`}
    </div>
  `;
}

function Stale({ item: note }) {
  // Other code may stand on its line by now, so the form offers only the file.
  const askWhere = () =>
    changeSource(
      note,
      "Its code is gone. Which code is the note about now?",
      note.source.replace(/:[\d:-]+$/, ""),
    );
  const confirm = () => act("confirm", [note], { code: note.code });
  return html`
    <${Card} entry=${note}><code>${note.source}</code><//>
    <div class="pair">
      <${Listing} title="Then" excerpt=${note.then} lack="No commit has it." />
      <${Listing}
        title=${note.is_gone ? "Now in its place" : "Now"}
        excerpt=${note.now}
        lack="The file is gone."
      />
    </div>
    <${Actions}>
      <${Button} kind="primary" onPress=${note.is_gone ? askWhere : confirm}>Still true<//>
      <${Button} onPress=${() => changeSource(note, "Where its code is now", note.source)}>Change the source<//>
      <${Write} action="confirm" entry=${note} more=${{ fields: { source: "" } }}>Drop the source<//>
      <${Write} kind="danger" action="delete" entry=${note}>Delete<//>
    <//>
  `;
}

const StaleFed = ({ pieces }) => html`
  <${Quiet}>Out of date too: ${plural(pieces, "fed piece")}. <code>helix init</code> feeds them again.<//>
`;

export function Insights() {
  const stale = usePages("stale");
  if (!stale) return html`<${Loading} />`;
  return html`
    <section data-list="stale">
      <h2>Stale notes</h2>
      <${Pages} pages=${stale} label="stale notes" none="Every note still matches its code.">
        ${rowsOf(stale, Stale)}
      <//>
      ${stale.fed > 0 && html`<${StaleFed} pieces=${stale.fed} />`}
    </section>
    <${List} name="insights" title="Insights" row=${Insight} none="Helix has found nothing to tidy." />
  `;
}
