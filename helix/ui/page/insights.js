// What needs tidying, each with the buttons that settle it.

import { act } from "./api.js";
import { button, buttons, card, code, html, item, plural, quiet, withCode } from "./dom.js";
import { draftForm, startDraft } from "./drafts.js";

function choices({ id, kind, entries }) {
  const [first, second] = entries;
  const leave = (label) => button(label, () => act("dismiss", entries, { id }));
  const keep = (label, kept, other) => button(label, () => act("keep", [kept, other], { other: other.id }), "primary");
  if (kind === "merge") return [button("Merge", () => act("merge", entries, { id }), "primary"), leave("Keep apart")];
  if (kind === "link") return [button("Link", () => act("link", entries, { other: second.id }), "primary"), leave("Keep apart")];
  const [one, other] = kind === "conflict" ? ["first", "second"] : ["older", "newer"];
  return [keep(`Keep the ${one}`, first, second), keep(`Keep the ${other}`, second, first), leave("Both hold")];
}

export const insight = (found) =>
  item(
    found.id,
    found.entries,
    html("p", {}, html("mark", {}, found.kind), found.message),
    found.entries.map((entry) => card(entry)),
    buttons(choices(found)),
  );

function listing(title, excerpt, lack) {
  const numbered = excerpt?.lines.map((line, number) => `${String(excerpt.first + number).padStart(4)}  ${line}`);
  return html("div", {}, html("h3", {}, title), numbered ? html("pre", {}, numbered.join("\n")) : quiet(lack));
}

function staleEntry(entry) {
  const draft = `source-${entry.id}`;
  return item(
    entry.id,
    [entry, { seen: entry.code }],
    card(entry, code(entry.source)),
    html("div", { class: "pair" }, listing("Then", entry.then, "No commit has it."), listing("Now", entry.now, "The file is gone.")),
    draftForm(draft) ??
      buttons(
        entry.has_file && button("Still true", () => act("confirm", [entry], { code: entry.code }), "primary"),
        button("Change the source", () => startDraft(draft, "confirm", "Where its code is now", { source: entry.source }, entry)),
        button("Drop the source", () => act("confirm", [entry], { fields: { source: "" } })),
        button("Delete", () => act("delete", [entry]), "danger"),
      ),
  );
}

export function insights({ total, insights: found, stale, stale_fed }) {
  const hidden = total - found.length - stale.length;
  return [
    html("h2", {}, "Stale notes"),
    stale.length ? stale.map(staleEntry) : quiet("Every note still matches its code."),
    stale_fed > 0 && quiet(withCode(`Out of date too: ${plural(stale_fed, "fed piece")}. \`helix init\` feeds them again.`)),
    html("h2", {}, "Insights"),
    found.length ? found.map(insight) : quiet("The jobs have found nothing to tidy."),
    hidden > 0 && quiet(`${hidden.toLocaleString()} more appear as these are resolved.`),
  ];
}
