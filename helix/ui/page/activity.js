// What the hooks said lately, and how the jobs are doing.

import { ask } from "./api.js";
import { byId, card, html, quiet, show, table } from "./dom.js";

const injectionRow = ({ when, hook, why, tokens, entry }) =>
  [when, hook, why, String(tokens), entry ? card(entry) : "–"];

const jobRow = ({ job, store, backlog, last_run, error }) =>
  [job, store, backlog.toLocaleString(), last_run, error && html("span", { class: "error" }, error)];

export async function showActivity() {
  const answer = await ask("activity");
  if (!answer) return;
  const { injections, injected, tokens, daemon, jobs } = answer;
  show(
    byId("activity"),
    html("h2", {}, "Injected lately"),
    injections.length
      ? [
          quiet(`Injections: ${injected.toLocaleString()}. Tokens: about ${tokens.toLocaleString()}.`),
          table(["When", "Hook", "Why", "Tokens", "Entry"], injections.map(injectionRow)),
        ]
      : quiet("Nothing yet. An entry is injected when the agent touches the code that it is about."),
    html("h2", {}, "Jobs"),
    quiet(daemon ? "The daemon is running." : "The daemon is not running. The next write starts it."),
    jobs.length && table(["Job", "Store", "Backlog", "Last run", "Last error"], jobs.map(jobRow)),
  );
}
