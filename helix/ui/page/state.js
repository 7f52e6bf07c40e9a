// What the whole page shares. Where the user is stands in the address, so Back and reload keep it.

const DEFAULT_PLACE = { project: "", view: "lessons", query: "", scope: "", entry: "", days: "7" };

export const state = {
  projects: {}, // their names, by the paths of their stores; the first is the default
  version: "", // of the stores, as last polled
  writes: 0, // how many the user has made here
  openings: 0, // how often the panel was asked for, and so for the focus
  connection: "up", // or "down", or "restarted"
  message: null, // the one on show
  changes: [], // the messages of the user's writes, the latest first
  dialog: null,
  isPointing: false, // at a list's rows
  isHolding: false, // an answer back, for that reason
};

let redraw = () => {};

export const onUpdate = (listener) => (redraw = listener);

export function update(changes = {}) {
  Object.assign(state, changes);
  redraw();
}

const inAddress = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

export const place = () => ({
  ...DEFAULT_PLACE,
  project: Object.keys(state.projects)[0] ?? "",
  ...inAddress(),
});

export function go(changes) {
  const kept = Object.entries({ ...inAddress(), ...changes }).filter(([, value]) => value);
  const address = `#${new URLSearchParams(kept)}`;
  // Typing a query is not worth a step in the history.
  const step = "query" in changes ? "replaceState" : "pushState";
  if (address !== location.hash) history[step](null, "", address);
  if (changes.view) state.message = null; // its write can still be undone, under Drafts
  update({ openings: state.openings + Boolean(changes.entry) });
}

export const say = (text) => update({ message: { text } });
export const complain = (text) => update({ message: { text, isError: true } });
export const openDialog = (title, body) => update({ dialog: { title, body } });
export const closeDialog = () => update({ dialog: null });

addEventListener("popstate", () => update());
