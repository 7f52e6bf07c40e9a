// What other machines and the team have, and where that differs from what is here.

import { html } from "../html.js";
import { List, Loading, Pages, rowsOf, usePages } from "../list.js";
import { Actions, Card, Text } from "../parts.js";
import { Share, SharingState } from "../sharing.js";
import { Write } from "../writes.js";
import { Insight } from "./insights.js";

function SharedEntry({ item }) {
  if (item.file_text) return html`<${Text}>${item.file_text}<//><${SharingState} entry=${item} />`;
  const isDeleted = item.sharing.state === "deleted";
  return html`
    <${Card} entry=${item} />
    <${SharingState} entry=${item} />
    <${Actions}>
      ${
        isDeleted
          ? html`<${Write} action="restore" entry=${item}>Restore<//>`
          : html`<${Share} entry=${item} />`
      }
    <//>
  `;
}

export function Shared() {
  const conflicts = usePages("conflicts");
  if (!conflicts) return html`<${Loading} />`;
  const syncing = conflicts.folder
    ? `A job syncs with ${conflicts.folder}.`
    : "`helix sync FOLDER` joins your machines.";
  return html`
    <section data-list="conflicts">
      <h2>Conflicts</h2>
      <${Pages} pages=${conflicts} label="conflicts" none=${`There are none. ${syncing}`}>
        ${rowsOf(conflicts, Insight)}
      <//>
    </section>
    <${List}
      name="shared"
      title="Shared with the team"
      row=${SharedEntry}
      none="Nothing is shared. Open a note, a rule or a lesson, and choose Share."
    />
  `;
}
