// The panel beside the view: the open entry, and the one form that can be open.

import { useAnswer } from "./answers.js";
import { detach, discard, draftNamed, isTyped } from "./drafts.js";
import { Form } from "./form.js";
import { edit, makeRule, noteFrom, renameTopic, supersede } from "./forms.js";
import { html, useLayoutEffect, useRef } from "./html.js";
import { List, Loading } from "./list.js";
import { Actions, Button, Card, Marks, Quiet, Text } from "./parts.js";
import { Share, SharingState } from "./sharing.js";
import { go, say, state } from "./state.js";
import { telling } from "./views/activity.js";
import { ForgetConversation } from "./views/conversations.js";
import { dateAndTime } from "./words.js";
import { act, askFirst, Mute, Write } from "./writes.js";

const ID = /^[0-9a-z]{8}$/;
const close = () => go({ entry: "" });

// Two drafts of one name are two forms.
const formKeys = new WeakMap();
const keyOf = (draft) => formKeys.get(draft) ?? formKeys.set(draft, Symbol()).get(draft);

/** `name` is an entry's id, or the name of a draft. */
export function Panel({ name }) {
  const panel = useRef();
  const draft = draftNamed(name);
  const id = draft ? draft.shown[0]?.id : ID.test(name) && name;

  useLayoutEffect(() => {
    if (!draft && !id) close();
    else if (!draft) panel.current.focus();
  }, [state.openings, Boolean(draft || id)]);

  // A form in which nothing was typed ends with the panel.
  useLayoutEffect(() => () => draft && !isTyped(draft) && discard(draft), [draft]);

  return html`
    <aside id="entry" ref=${panel} aria-label="Entry" tabindex="0">
      <div class="heading">
        <h2>${draft?.title ?? `#${name}`}</h2>
        <${Button} onPress=${close}>Close<//>
      </div>
      ${draft && html`<${Form} key=${keyOf(draft)} draft=${draft} openings=${state.openings} />`}
      ${id && html`<${Entry} key="entry" id=${id} draft=${draft} />`}
    </aside>
  `;
}

function Entry({ id, draft }) {
  const entry = useAnswer("entry", { id });
  useLayoutEffect(() => {
    if (!entry?.is_erased) return;
    const isKept = draft && detach(draft);
    close();
    say(`Helix no longer has #${id}.${isKept ? " What you typed is under Drafts." : ""}`);
  }, [entry?.is_erased]);
  if (!entry || entry.is_erased) return html`<${Loading} />`;

  const lists = { question: { id }, heading: "h3" };
  return html`
    <${Actions}><${EntryActions} entry=${entry} isTyping=${draft && isTyped(draft)} /><//>
    <${Marks} of=${entry.deleted ? ["deleted", ...entry.marks] : entry.marks} />
    <${Text}>${entry.text}<//>
    <${SharingState} entry=${entry} />
    <${Facts} entry=${entry} />
    ${entry.summary && html`<h3>Its summary</h3><${Text}>${entry.summary}<//>`}
    <${List} name="relations" title="Relations" row=${Relation} ...${lists} />
    <${List} name="history" title="History" row=${OldText} entry=${entry} ...${lists} />
    <${List} name="given" title="When the agent was told" row=${Telling} ...${lists} />
  `;
}

function EntryActions({ entry, isTyping }) {
  if (entry.deleted) return html`<${Write} kind="primary" action="restore" entry=${entry}>Restore<//>`;
  if (entry.current !== entry.id) {
    return html`
      <${Button} kind="primary" onPress=${() => go({ entry: entry.current })}>Open the current one<//>
      <${Share} entry=${entry} />
      <${Write} kind="danger" action="delete" entry=${entry}>Delete<//>
    `;
  }
  // One form at a time: another would take the place of what was typed.
  const opening = (label, open) =>
    html`<${Button} disabled=${isTyping} onPress=${() => open(entry)}>${label}<//>`;

  const isEpisode = entry.kind === "episode";
  return html`
    ${opening("Edit", edit)}
    <${Mute} entry=${entry} />
    ${
      isEpisode
        ? html`<${Button} onPress=${() => noteFrom(entry)}>Make a note<//>`
        : entry.kind !== "rule" && opening("Make it a rule", makeRule)
    }
    ${entry.is_unaccepted && html`<${Write} kind="primary" action="accept" entry=${entry}>Accept<//>`}
    <${Share} entry=${entry} />
    <${Write} kind="danger" action="delete" entry=${entry}>Delete<//>
    <details class="more">
      <summary>More actions</summary>
      <${Actions}>
        ${opening("Supersede", supersede)}
        ${entry.lesson && html`<${Write} action="repeat" entry=${entry}>It came up again<//>`}
        ${entry.can_move && html`<${Move} entry=${entry} />`}
        ${opening("Rename its topic", renameTopic)}
        <${Button} kind="danger" onPress=${() => offerToDeleteTopic(entry)}>Delete its topic…<//>
        ${entry.conversation && html`<${ForgetConversation} id=${entry.conversation} />`}
      <//>
    </details>
  `;
}

const offerToDeleteTopic = (entry) =>
  askFirst(
    `Delete every entry in ${entry.topic}?`,
    "You can undo that, or restore them under Deleted.",
    "Delete them",
    () => act("delete_topic", [entry]),
  );

function Move({ entry }) {
  const other = entry.scope === "global" ? "project" : "global";
  return html`<${Write} action="move" entry=${entry} more=${{ other }}>Move to the ${other} store<//>`;
}

function Facts({ entry }) {
  const facts = {
    Topic: entry.topic,
    Moments: entry.fields.when,
    Source: entry.source,
    Tags: entry.tags.join(", "),
    "Derived tags": entry.derived_tags.join(", "),
    Conversation: entry.conversation,
    Stored: `${dateAndTime(entry.date)}, ${entry.age}`,
    Level: `L${entry.level}`,
    Uses: entry.uses ? `${entry.uses}, last ${entry.last_use}` : "none yet",
  };
  const known = Object.entries(facts).filter(([, value]) => value);
  return html`<dl>${known.map(([name, value]) => html`<dt>${name}</dt><dd>${value}</dd>`)}</dl>`;
}

const Relation = ({ item }) => html`<${Card} entry=${item} />`;

const OldText = ({ item, entry }) => html`
  <${Quiet}>${dateAndTime(item.written)}<//>
  <${Text}>${item.text}<//>
  ${
    !entry.deleted &&
    html`<${Write} action="restore_text" entry=${entry} more=${{ revision: item.id }}>Restore this text<//>`
  }
`;

const Telling = ({ item }) => html`<${Quiet}>${telling(item)}<//>`;
