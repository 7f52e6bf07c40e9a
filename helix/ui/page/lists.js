// The plain lists: rules, conversations, what is shared, and what was deleted.

import { act, ask, muteButton } from "./api.js";
import { button, buttons, card, html, item, plural, quiet, text, withCode } from "./dom.js";
import { draftForm, startDraft } from "./drafts.js";
import { startNote } from "./entry.js";
import { insight } from "./insights.js";

const list = (title, items, none) => [html("h2", {}, title), items.length ? items : quiet(withCode(none))];
const withButtons = (entry, ...controls) => item(entry.id, [entry], card(entry), buttons(controls));

function proposal({ id, text: said, when, file }) {
  const fields = { text: said, when: when.join(", ") };
  return item(
    id,
    [],
    text(said),
    quiet(`${fields.when} · ${file}`),
    draftForm(id) ??
      buttons(
        button("Accept", () => act("accept", [], { id }), "primary"),
        button("Edit", () => startDraft(id, "accept", "Saving makes it a rule", fields)),
        button("Dismiss", () => act("dismiss", [], { id })),
      ),
  );
}

const acceptButton = (rule) => rule.author !== "user" && button("Accept", () => act("accept", [rule], { id: rule.id }), "primary");

export const rules = ({ rules: standing, proposals }) => [
  list("Rules", standing.map((rule) => withButtons(rule, acceptButton(rule), muteButton(rule))), "None yet. A note with a moment is a rule."),
  list("Proposed", proposals.map(proposal), "No instruction file has a rule to offer."),
];

async function makeNote({ id }) {
  const episode = await ask("entry", { id });
  if (episode) startNote(episode.conclusion);
}

const conversation = ({ id, ended, branch, episodes }) =>
  item(
    id,
    episodes,
    quiet([new Date(ended).toLocaleTimeString([], { timeStyle: "short" }), branch].filter(Boolean).join(" · ")),
    episodes.map((episode) => card(episode)),
    buttons(
      button("Make a note", () => makeNote(episodes.at(-1))),
      button("Forget", () => act("forget", episodes, { id }), "danger"),
    ),
  );

export function conversations({ conversations: all, older }) {
  const days = Map.groupBy(all, ({ ended }) => new Date(ended).toLocaleDateString([], { dateStyle: "full" }));
  if (!all.length) return list("Conversations", [], "None is captured yet. `helix feed --conversations` reads past ones.");
  return [
    [...days].map(([day, held]) => list(day, held.map(conversation))),
    older > 0 && quiet(`Search finds the ${plural(older, "older episode")}.`),
  ];
}

export const shared = ({ entries, conflicts, folder }) => [
  list("Sync conflicts", conflicts.map(insight), folder ? `None. A job syncs with ${folder}.` : "None. `helix sync FOLDER` joins your machines."),
  list(
    "Shared with the team",
    entries.map((entry) => withButtons(entry, button("Unshare", () => act("unshare", [entry])))),
    "Nothing. Open a note, and choose Share.",
  ),
];

export const deleted = ({ entries }) =>
  list(
    "Deleted",
    entries.map((entry) => withButtons(entry, button("Restore", () => act("restore", [entry])))),
    "Nothing. A deleted entry is listed here until the log is compacted.",
  );
