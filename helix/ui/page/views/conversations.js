// The captured conversations: each episode under its own day, and the ways to forget them.

import { ask } from "../answers.js";
import { discardDraftsOf } from "../drafts.js";
import { noteFrom } from "../forms.js";
import { html, useState } from "../html.js";
import { Loading, Pages, rowsOf, usePages } from "../list.js";
import { Actions, Button, Card, Quiet } from "../parts.js";
import { openDialog } from "../state.js";
import { dateOf, timeOfDay } from "../words.js";
import { act, Agree, Write } from "../writes.js";

async function offerToForget(id) {
  const conversation = await ask("conversation", { id });
  if (!conversation) return;
  async function carryOut(action) {
    const reply = await act(action, [], { id });
    if (action === "erase" && reply?.message) discardDraftsOf(conversation.ids);
  }
  openDialog(
    "Forget the whole conversation?",
    html`
      <p>This removes ${conversation.extent}, and Helix captures no more of the conversation.</p>
      <p>
        <b>Forget it</b> hides the conversation from the agent and search. You can undo that, so its text stays on
        your disk.
      </p>
      <p>
        <b>Erase it for good</b> also removes its text, here and on your synced machines, and any draft
        made from it. That cannot be undone.
      </p>
      <${Actions}>
        <${Agree} kind="primary" write=${() => carryOut("forget")}>Forget it<//>
        <${Agree} kind="danger" write=${() => carryOut("erase")}>Erase it for good<//>
      <//>
    `,
  );
}

export const ForgetConversation = ({ id }) =>
  html`<${Button} kind="danger" onPress=${() => offerToForget(id)}>Forget the conversation…<//>`;

const Episode = ({ item }) => html`
  <${Card} entry=${item} />
  <${Actions}>
    <${Button} onPress=${() => noteFrom(item)}>Make a note<//>
    <${Write} kind="danger" action="delete" entry=${item}>Forget this episode<//>
    <${Quiet}>${timeOfDay(item.ended)}<//>
  <//>
`;

const Conversation = ({ id, items }) => html`
  <section class="conversation">
    <div class="heading">
      <h3>${[`Conversation ${id.slice(0, 8)}`, items[0].branch].filter(Boolean).join(" · ")}</h3>
      <${ForgetConversation} id=${id} />
    </div>
    ${rowsOf({ items }, Episode)}
  </section>
`;

function Day({ day, episodes }) {
  const conversations = [...Map.groupBy(episodes, (each) => each.conversation)];
  return html`
    <section class="day">
      <h2>${day}</h2>
      ${conversations.map(([id, items]) => html`<${Conversation} key=${id} id=${id} items=${items} />`)}
    </section>
  `;
}

/** The end of a local day, in seconds since 1970. */
function endOf(day) {
  const midnight = new Date(`${day}T00:00`);
  return midnight.setDate(midnight.getDate() + 1) / 1000;
}

export function Conversations() {
  const [lastDay, setLastDay] = useState("");
  const pages = usePages("episodes", { before: lastDay ? endOf(lastDay) : null });
  const days = [...Map.groupBy(pages?.items ?? [], (each) => dateOf(each.ended, "full"))];
  const none = lastDay
    ? "No conversation is from that day or before it."
    : "None is captured yet. `helix init` reads the past ones.";
  return html`
    <label class="inline">
      Go to a day
      <input type="date" max="2099-12-31" onInput=${({ target }) => setLastDay(target.value)} />
    </label>
    ${
      pages
        ? html`
          <${Pages} pages=${pages} label="the episodes" none=${none}>
            ${days.map(([day, episodes]) => html`<${Day} key=${day} day=${day} episodes=${episodes} />`)}
          <//>
        `
        : html`<${Loading} />`
    }
  `;
}
