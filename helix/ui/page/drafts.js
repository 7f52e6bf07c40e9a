// What the open forms hold. Once something is typed into one, the browser keeps it until it is saved.

import { complain, go, place, update } from "./state.js";

const inThisTab = new Map();

const prefix = (project = place().project) => `draft ${project} `;
const stored = (key) => JSON.parse(localStorage.getItem(key));

/** The draft of that name in this project. A draft about an entry has the entry's id as its name. */
export function draftNamed(name) {
  const key = prefix() + name;
  if (!inThisTab.has(key) && stored(key)) inThisTab.set(key, { ...stored(key), key });
  return inThisTab.get(key);
}

export const isTyped = (draft) => localStorage.getItem(draft.key) !== null;

/** A project's drafts in which something was typed, by name. By default, the open project's. */
export const typedDrafts = (project) =>
  Object.keys(localStorage)
    .filter((key) => key.startsWith(prefix(project)))
    .sort()
    .map((key) => [key.slice(prefix(project).length), stored(key)]);

/** Open a form in the panel. If something was typed under that name before, that form comes back. */
export function startDraft(name, draft) {
  const earlier = draftNamed(name);
  if (!(earlier && isTyped(earlier))) {
    const key = prefix() + name;
    inThisTab.set(key, { shown: [], was: { ...draft.fields }, ...draft, key });
  }
  go({ entry: name });
}

export function keep(draft) {
  try {
    localStorage.setItem(draft.key, JSON.stringify(draft));
  } catch {
    complain("The browser has no room to keep this draft, so save it before you close the tab.");
  }
}

export function discard(draft) {
  if (inThisTab.get(draft.key) !== draft) return; // another has taken its place
  inThisTab.delete(draft.key);
  localStorage.removeItem(draft.key);
  update();
}

/** Discard the drafts that were made from these entries, and so may hold their text. */
export function discardDraftsOf(ids) {
  const drafts = ids.flatMap((id) => [id, `from-${id}`]).map(draftNamed);
  drafts.filter(Boolean).forEach(discard);
}

/** Once an entry is erased, a text that was typed for it can only become a new note. */
export function detach(draft) {
  const { text } = draft.fields;
  const isWorthKeeping = isTyped(draft) && text && text !== draft.was?.text;
  discard(draft);
  const title = "What you typed for an erased note";
  if (isWorthKeeping) keep({ key: `${draft.key}-erased`, action: "add", title, shown: [], fields: { text } });
  return isWorthKeeping;
}

addEventListener("storage", () => update()); // a draft has changed in another tab
