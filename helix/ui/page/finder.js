// Search as you type, with the parts of each score.

import { ask } from "./api.js";
import { byId, card, code, html, quiet, show } from "./dom.js";
import { place } from "./place.js";

const nothingStored = () =>
  html(
    "div",
    { class: "empty" },
    html("h2", {}, "Nothing is stored here yet"),
    html("p", {}, "Claude Code stores what it learns as you work. For a head start:"),
    html("p", {}, code("helix init"), " reads this project's docs and history."),
    html("p", {}, code("helix import PATH"), " brings notes from another tool."),
    html("p", {}, code('helix store "…"'), " adds a note of your own."),
  );

const scoreParts = ({ score, parts, boosts }) =>
  html(
    "span",
    { class: "score" },
    html("b", {}, score.toFixed(2)),
    Object.entries(parts).map(([name, value]) =>
      html("span", {}, `${name} `, html("meter", { value, "aria-hidden": true }), ` ${value.toFixed(2)}`),
    ),
    Object.entries(boosts).map(([name, factor]) => html("span", {}, `${name} ×${factor.toFixed(2)}`)),
  );

export async function showHits() {
  const query = place().query.trim();
  const answer = await ask("search", { query, scope: place().scope });
  if (!answer) return;
  const hits = answer.hits.map((hit) => card(hit, hit.score > 0 && scoreParts(hit)));
  const none = query ? quiet("No matches. Try other words, or a filter such as tag:gotcha.") : nothingStored();
  show(
    byId("hits"),
    answer.notices.map((notice) => quiet(notice)),
    hits.length ? [!query && quiet("Latest entries"), hits] : none,
  );
}
