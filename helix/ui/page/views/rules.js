// The rules, and those that instruction files suggest.

import { edit, editProposal, newRule, wordingOf } from "../forms.js";
import { html } from "../html.js";
import { List } from "../list.js";
import { Actions, Button, Card, Quiet, Text } from "../parts.js";
import { Share } from "../sharing.js";
import { plural } from "../words.js";
import { act, Mute, Write } from "../writes.js";

/** A rule with no call among its moments cannot hold one, until its form has named one. */
function Hold({ rule }) {
  const { hold } = rule.fields;
  const toggle = () => act("save", [rule], { fields: { hold: !hold } });
  const onPress = rule.can_hold ? toggle : () => edit(rule, { hold: true });
  return html`<${Button} onPress=${onPress}>${hold ? "Stop holding" : "Make it hold"}<//>`;
}

/** A rule that can be accepted is shown whole. */
const Rule = ({ item: rule }) => html`
  <${Card} entry=${rule.is_unaccepted ? { ...rule, gist: rule.fields.text } : rule} />
  <${Actions}>
    ${
      rule.is_unaccepted
        ? html`<${Write} kind="primary" action="accept" entry=${rule}>Accept<//>`
        : html`<${Hold} rule=${rule} />`
    }
    <${Button} onPress=${() => edit(rule)}>Edit<//>
    <${Mute} entry=${rule} />
    <${Share} entry=${rule} />
    ${rule.fields.when !== "always" && html`<${Quiet}>Given at ${plural(rule.came, "recent call")}.<//>`}
  <//>
`;

const Proposal = ({ item }) => html`
  <${Text}>${item.text}<//>
  <${Quiet}>${item.when.join(", ")} · ${item.file}<//>
  <${Actions}>
    <${Button} kind="primary" onPress=${() => act("accept", [], { id: item.id, fields: wordingOf(item) })}>
      Accept
    <//>
    <${Button} onPress=${() => editProposal(item)}>Edit<//>
    <${Button} onPress=${() => act("dismiss", [], { id: item.id })}>Dismiss<//>
  <//>
`;

export const Rules = () => html`
  <${Actions}><${Button} kind="primary" onPress=${newRule}>New rule<//><//>
  <${List}
    name="rules"
    title="Rules"
    row=${Rule}
    none="There are none yet. A rule is your instruction, which the agent gets at the moment when it matters."
  />
  <${List}
    name="proposals"
    title="Proposed from instruction files"
    row=${Proposal}
    none="No file such as CLAUDE.md has a rule to offer."
  />
`;
