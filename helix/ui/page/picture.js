// The spiral: six rings, a dot for each entry, and lines to the chosen entry's relations.

import { byId, choose, html, quiet, show, svg } from "./dom.js";

const RING_WIDTH = 46;
const FIRST_RADIUS = 56;
const LABEL_GAP = 34; // the arc at each ring's top that its label takes

const radius = (level) => FIRST_RADIUS + (level - 1) * RING_WIDTH;

/** Entries of one topic stand together, around their level's ring. */
function positions(entries, level) {
  const gap = LABEL_GAP / radius(level);
  const crowded = entries.length * 12 > 2 * Math.PI * radius(level);
  return entries
    .toSorted((a, b) => a.topic.localeCompare(b.topic) || a.id.localeCompare(b.id))
    .map((entry, index) => {
      const share = (index + 0.3 + (level % 3) * 0.2) / entries.length;
      const angle = gap + share * (2 * Math.PI - 2 * gap);
      const distance = radius(level) + (crowded ? ((index % 3) - 1) * 10 : 0);
      return { entry, x: distance * Math.sin(angle), y: -distance * Math.cos(angle) };
    });
}

function dot({ entry, x, y }, role) {
  const attributes = { cx: x, cy: y, r: role === "chosen" ? 9 : role ? 6.5 : 4.5 };
  return svg(
    "circle",
    { ...attributes, class: `dot level-${entry.level} ${role}`, onclick: () => choose(entry.id) },
    svg("title", {}, `${entry.topic}: ${entry.gist}`),
  );
}

const ring = ({ level }) =>
  svg(
    "g",
    { class: `level-${level}` },
    svg("circle", { class: "ring", r: radius(level), "stroke-width": RING_WIDTH - 8 }),
    svg("text", { y: -radius(level) }, `L${level}`),
  );

function drawing(levels, chosen) {
  const related = new Set(chosen?.relations.map((other) => other.id));
  // A sample may lack the chosen entry and its relations, which must be drawn all the same.
  const wanted = chosen && !chosen.deleted ? [{ ...chosen, gist: chosen.text }, ...chosen.relations] : [];
  const everyEntry = [...levels.flatMap((level) => level.entries), ...wanted];
  const entries = [...new Map(everyEntry.map((entry) => [entry.id, entry])).values()];
  const dots = levels.flatMap(({ level }) =>
    positions(entries.filter((entry) => entry.level === level), level),
  );
  const from = dots.find(({ entry }) => entry.id === chosen?.id);
  const role = ({ entry }) => (entry === from?.entry ? "chosen" : related.has(entry.id) ? "related" : "");
  const line = ({ x, y }) =>
    svg("path", { class: "relation", d: `M${from.x} ${from.y}Q${(from.x + x) / 3} ${(from.y + y) / 3} ${x} ${y}` });
  return svg(
    "svg",
    { viewBox: "-310 -310 620 620", role: "img", "aria-label": "Entries by level" },
    levels.map(ring),
    from && dots.filter((each) => role(each) === "related").map(line),
    dots.map((each) => dot(each, role(each))),
  );
}

const legend = (levels) =>
  html(
    "ul",
    { class: "legend" },
    levels.map(({ level, name, count }) =>
      html("li", { class: `level-${level}` }, `L${level} ${name} `, html("b", {}, count.toLocaleString())),
    ),
  );

const summaryList = (summaries) =>
  html(
    "details",
    {},
    html("summary", {}, "Summaries of the deep archive"),
    summaries.map(({ text, originals }) =>
      html("button", { class: "card level-5 text", onclick: () => choose(originals[0]) }, text),
    ),
  );

export function showPicture({ levels, summaries }, chosen) {
  const total = levels.reduce((sum, level) => sum + level.count, 0);
  const drawn = levels.reduce((sum, level) => sum + level.entries.length, 0);
  show(
    byId("picture"),
    drawing(levels, chosen),
    legend(levels),
    drawn < total && quiet(`A sample of ${drawn} of the ${total.toLocaleString()} entries is drawn.`),
    summaries.length && summaryList(summaries),
  );
}
