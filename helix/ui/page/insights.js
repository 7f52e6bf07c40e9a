// What needs tidying, each with the button that does it.

import { act, ask } from "./api.js";
import { button, byId, card, html, quiet, show } from "./dom.js";

const item = (title, entries, ...buttons) =>
  html("article", {}, title, entries.map((entry) => card(entry)), html("div", { class: "actions" }, buttons));

function insight({ kind, message, entries, tool, arguments: toolArguments }) {
  const call = `${tool} ${JSON.stringify(toolArguments)}`;
  return item(
    html("p", {}, html("mark", {}, kind), message),
    entries,
    button("Resolve", () => act(tool, toolArguments), "primary"),
    html("code", { title: call }, call),
  );
}

const staleEntry = (entry) =>
  item(
    null,
    [entry],
    // Saving the same text ties the entry to the code as it is now.
    button("Still true", () => act("edit", { action: "revise", id: entry.id, text: entry.text }), "primary"),
    button("Delete", () => act("edit", { action: "delete", id: entry.id }), "danger"),
  );

export async function showInsights() {
  const answer = await ask("insights");
  if (!answer) return;
  const { total, insights, stale } = answer;
  const hidden = total - insights.length - stale.length;
  show(
    byId("insights"),
    html("h2", {}, "Stale entries"),
    stale.length ? stale.map(staleEntry) : quiet("Every entry still matches its code."),
    html("h2", {}, "Insights"),
    insights.length ? insights.map(insight) : quiet("Nothing needs tidying."),
    hidden > 0 && quiet(`${hidden.toLocaleString()} more appear as these are resolved.`),
  );
}
